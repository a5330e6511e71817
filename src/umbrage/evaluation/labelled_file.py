"""A user's own labelled table, as Examples."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

import regex

from umbrage.corpus.example import Example
from umbrage.detection.inputs import check_text
from umbrage.errors import TextTooLongError, UmbrageError
from umbrage.tables import ReadOptions, RowError, Table, open_table
from umbrage.tables.columns import listed, simplified
from umbrage.tables.values import cell_text, is_blank

# fmt: off
# Each second line has TRUE or FALSE as spreadsheets in other languages save them.
YES = {
    "1", "true", "t", "yes", "y", "ja", "oui", "si", "sí", "sì", "sim", "да",
    "wahr", "vrai", "verdadero", "verdadeiro", "vero", "waar", "истина",
}
NO = {
    "0", "false", "f", "no", "n", "nein", "non", "não", "nee", "нет",
    "falsch", "faux", "falso", "onwaar", "ложь",
}
TOXIC = {
    "toxic", "toxicity", "offensive", "offense", "offence", "abusive", "abuse", "harmful", "harassment",
    "hate", "hateful", "hatespeech", "insult", "threat", "profanity", "unsafe", "off", "hof",
}
CLEAN = {
    "clean", "ok", "okay", "fine", "safe", "harmless", "normal", "neutral", "neither", "not", "approved",
    *(prefix + word for prefix in ("not", "non", "no") for word in TOXIC),
}
# fmt: on
LABEL_COLUMNS = {"label", "labels", "class", "gold", "goldlabel"} | TOXIC | {"is" + word for word in TOXIC}
LANGUAGE_COLUMNS = {"language", "lang", "languagecode"}


@dataclass(frozen=True)
class LabelledFile:
    examples: list[Example]
    notes: list[str]  # what was chosen or left out, for the user to see


def read_labelled_file(
    path: Path, options: ReadOptions | None = None, *, label: str | None = None, language: str | None = None
) -> LabelledFile:
    """`label` and `language` name columns. An unclear label is an error, never a guess."""
    examples: list[Example] = []
    skipped: Counter[str] = Counter()
    unclear: Counter[str] = Counter()
    with open_table(path, options) as table:
        label = table.column(label) if label else _find_label_column(table)
        language = table.column(language) if language else next(iter(_named(table, LANGUAGE_COLUMNS)), None)
        if table.text_column == label:
            raise UmbrageError(
                f"{label!r} cannot hold both the texts and the labels. See --column and --label."
            )
        for row in table:
            try:
                text = check_text(table.text(row))
            except RowError as error:
                skipped[str(error)] += 1
                continue
            except TextTooLongError:
                skipped["The text is past the length limit."] += 1
                continue
            if is_blank(row.get(label)):
                skipped["The row has no label."] += 1
            elif (toxic := meaning(cell_text(row[label]), label)) is None:
                unclear[cell_text(row[label])] += 1
            else:
                code = _language_code(row.get(language)) if language else None
                examples.append(Example(text, str(path), language=code, toxic=toxic))
        notes = [*table.notes, f"Read texts from {table.text_column!r} and labels from {label!r}."]
    if unclear:
        raise UmbrageError(
            f"Cannot tell whether these labels in column {label!r} of {path} mean toxic: "
            f"{listed([value for value, _ in unclear.most_common(10)])}. "
            "Use 1 and 0, true and false, or toxic and clean; or name another column with --label."
        )
    notes += [f"Left out {count:,} row{'s' * (count > 1)}. {why}" for why, count in skipped.items()]
    if not examples:
        raise UmbrageError(" ".join([f"{path} has no row with both a text and a label.", *notes]))
    return LabelledFile(examples, notes)


def meaning(label: str, column: str = "") -> bool | None:
    """Whether a label says toxic, or None if it is unclear, as `2`, `0.7`, `-1` and `positive` are."""
    if regex.fullmatch(r"[01]([.,]0+)?", label.strip()):
        word = label.strip()[0]
    elif regex.search(r"\d", label):
        return None
    else:
        word = simplified(label)
    if word in YES or word in NO:
        # In a column called `is_clean`, yes means not toxic.
        return (word in YES) != (simplified(column).removeprefix("is") in CLEAN)
    return word in TOXIC if word in TOXIC or word in CLEAN else None


def _find_label_column(table: Table) -> str:
    if not table.columns:
        raise UmbrageError("The file is empty.")
    candidates = _named(table, LABEL_COLUMNS)
    if len(candidates) != 1:
        columns = listed(table.columns)
        raise UmbrageError(f"Say which column holds the labels with --label. The columns are: {columns}.")
    return candidates[0]


def _named(table: Table, names: Collection[str]) -> list[str]:
    return [column for column in table.columns if simplified(column) in names]


def _language_code(cell: object) -> str | None:
    return None if is_blank(cell) else cell_text(cell).strip().lower().replace("_", "-")
