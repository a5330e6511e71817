"""The labels that a table of values cannot express. The catalogue names at most one quirk for a set."""

import re
from ast import literal_eval
from collections.abc import Callable, Iterator
from itertools import chain
from statistics import fmean

import regex

from umbrage.corpus.catalogue import UNKNOWN_GROUP, DataSet
from umbrage.corpus.labels import DraftExample
from umbrage.corpus.matching import hash_fraction
from umbrage.corpus.passages import find_passages, flagged_tokens, merged
from umbrage.corpus.sentences import (
    add_parallel_tree,
    add_tagged_names,
    add_tree,
    add_uner_names,
    mahaner_sentences,
)

Quirk = Callable[[list[DraftExample], DataSet], list[DraftExample]]

ENGLISH_SHARE_OF_TATOEBA = 0.02  # gives English about as many rows as two other languages


def each_row(amend: Callable[[DraftExample], None]) -> Quirk:
    def quirk(rows: list[DraftExample], _: DataSet) -> list[DraftExample]:
        for row in rows:
            amend(row)
        return rows

    return quirk


def _austrotox(row: DraftExample) -> None:
    targets = [tag["Token"] for tag in row.cells["Tags"] if tag["Tag"].startswith("Target")]
    if targets or not row.facts.get("targeted"):
        row.facts["targets"] = find_passages(row.text, targets)


def _convabuse(row: DraftExample) -> None:
    def marks(column: str) -> list[bool]:
        # A rater who saw the turn twice has two marks in one cell.
        return [
            mark == "1"
            for n in range(1, 9)
            for mark in re.findall(r"\d", row.cells[f"Annotator{n}_{column}"])
        ]

    def share(*columns: str) -> float:
        return fmean(map(any, zip(*map(marks, columns), strict=True)))

    abusive = share("is_abuse.-1", "is_abuse.-2", "is_abuse.-3")
    row.facts |= {
        "toxic": abusive > 0.5,
        "toxic_share": abusive,
        "severe": share("is_abuse.-3"),
        "sexual_explicit": share("sex_harassment"),
        # "transphobic" is left out: three raters' columns for it have the same name.
        "identity_attack": share("ableist", "homophobic", "racist", "sexist"),
    }
    groups = {"ableist": "disabled", "homophobic": "gay", "racist": UNKNOWN_GROUP, "sexist": "women"}
    row.facts["groups"] = [group for column, group in groups.items() if share(column) >= 0.5] or None
    if share("target.system", "target.individual") > 0.5:
        row.facts |= {"targeted": True, "target_type": "individual"}
    elif share("target.generalised") > 0.5:
        row.facts |= {"targeted": True, "target_type": "group"}


def _davidson(row: DraftExample) -> None:
    raters, hate, offensive = (
        int(row.cells[name]) for name in ("count", "hate_speech", "offensive_language")
    )
    row.facts |= {"toxic_share": (hate + offensive) / raters, "identity_attack": hate / raters}


def _dialogues(rows: list[DraftExample], _: DataSet) -> list[DraftExample]:
    """A row for each turn."""
    return [
        DraftExample(turn, {}, row.facts, row.split)
        for row in rows
        for turn in chain(*row.cells["dialogue"])
        if turn.strip()
    ]


def _dravidian(row: DraftExample) -> None:
    if "toxic" not in row.facts:  # marked as being in some other language
        row.facts["language"] = None
    elif len(regex.findall(r"\p{Latin}", row.text)) > len(regex.findall("[\u0b80-\u0d7f]", row.text)):
        row.facts["language"] += "-Latn"


def _ethos(row: DraftExample) -> None:
    if row.facts["identity_attack"] < 0.5:
        return
    row.facts["toxic"] = True
    if "gender" not in row.cells:  # the second file spells the comment in another way
        return
    groups = {"gender": "women", "sexual_orientation": "gay", "disability": "disabled"}
    groups |= dict.fromkeys(("race", "national_origin", "religion"), UNKNOWN_GROUP)
    row.facts |= {
        "groups": [group for column, group in groups.items() if float(row.cells[column]) >= 0.5] or None,
        "targeted": True,
        "target_type": "individual" if float(row.cells["directed_vs_generalized"]) >= 0.5 else "group",
    }


def _hatexplain(row: DraftExample) -> None:
    # Placeholders become the sort of text that they stand for.
    stand_ins = {"<user>": "@USER", "<number>": "10", "<percent>": "10%", "<money>": "$10"}
    tokens = [stand_ins.get(token, token.strip("<>") or token) for token in literal_eval(row.text)]
    row.text = " ".join(tokens)
    row.facts["spans"] = flagged_tokens(row.text, tokens, literal_eval(row.cells["toxic_tokens"]))


def _identity_terms(rows: list[DraftExample], data_set: DataSet) -> list[DraftExample]:
    longest_first = sorted(data_set.identity_terms, key=len, reverse=True)
    pattern = re.compile(rf"\b(?:{'|'.join(longest_first)})\b")
    for row in rows:
        if row.facts["language"] == "en" and (term := pattern.search(row.text.lower())):
            row.facts["identity"] = term[0]
    return rows


def _japanese_votes(row: DraftExample) -> None:
    toxic, clean = int(row.cells["Toxic"]) + int(row.cells["Very Toxic"]), int(row.cells["Not Toxic"])
    if toxic > clean or (clean and not toxic):
        row.facts["toxic"] = toxic > clean
    if toxic + clean:
        row.facts["toxic_share"] = toxic / (toxic + clean)


def _kosbi(row: DraftExample) -> None:
    """Most unsafe sentences are polite stereotypes, or about no identity group. They stay unlabelled."""
    hostile = {"prejudice_explicit", "discrimination_explicit"} & set(row.cells["sentence_sub_label"] or ())
    if row.cells["sentence_label"] == "unsafe" and hostile and "groups" in row.facts:
        row.facts |= {"toxic": True, "identity_attack": 1}


def _mlma(row: DraftExample) -> None:
    opinions = set(row.cells["sentiment"].split("_"))
    hostile = bool(opinions - {"normal", "fearful"})
    if opinions == {"normal"} or (hostile and "normal" not in opinions):
        row.facts["toxic"] = hostile
    if row.facts.get("toxic") and "hateful" in opinions and "groups" in row.facts:
        row.facts["identity_attack"] = 1


def _nepsa(rows: list[DraftExample], _: DataSet) -> list[DraftExample]:
    """The file has a line for each marked term, so a sentence's label comes from all its lines."""
    marks: dict[str, set[tuple[str, str]]] = {}
    for row in rows:
        marks.setdefault(row.text, set()).add((row.cells["category"], row.cells["polarity"]))
    sentences = list({row.text: row for row in rows}.values())
    for row in sentences:
        swears = any(category == "PROFANITY" for category, _ in marks[row.text])
        if swears or ("VIOLENCE", "1") in marks[row.text]:
            row.facts |= {"toxic": True, "profanity": swears}
        elif marks[row.text] <= {("GENERAL", "0"), ("FEEDBACK", "0")}:
            row.facts["toxic"] = False
    return sentences


def _olid_br(row: DraftExample) -> None:
    # Many passages begin or end a letter off, so a word counts when most of it is marked.
    marked = set(literal_eval(row.cells["toxic_spans"] or "[]"))
    words = list(regex.finditer(r"\w+", row.text))
    flags = [len(marked.intersection(range(*word.span()))) * 2 > len(word[0]) for word in words]
    row.facts["spans"] = flagged_tokens(row.text, (word[0] for word in words), flags)


def _ro_sequences(row: DraftExample) -> None:
    offsets = literal_eval(row.cells["offensive_sequences"])
    strings = literal_eval(row.cells["offensive_substrings"])
    agree = [row.text[start:end] for start, end in offsets] == strings
    row.facts |= {
        "toxic": bool(offsets),
        "spans": merged(offsets) if agree else find_passages(row.text, strings),
    }


def _ruddit(rows: list[DraftExample], _: DataSet) -> list[DraftExample]:
    for row in rows:
        row.facts["intensity"] = (float(row.cells["offensiveness_score"]) + 1) / 2
    return [row for row in rows if row.text.strip() not in ("[deleted]", "[removed]")]


def _sold(row: DraftExample) -> None:
    if "rationales" in row.cells:
        flags = literal_eval(row.cells["rationales"])
        row.facts["spans"] = flagged_tokens(row.text, row.cells["tokens"].split(), flags)
    else:
        row.facts["spans"] = find_passages(row.text, literal_eval(row.cells.get("value") or "[]"))


def _state_toxicn(row: DraftExample) -> None:
    hateful = [
        name.split()[0] for name, cell in row.cells.items() if name.endswith("hateful") and cell == "hate"
    ]
    if row.facts.get("toxic"):
        targets = [str(row.cells[f"{quadruple} Target"]) for quadruple in hateful]
        row.facts["targets"] = find_passages(row.text, filter(_is_given, targets))


def _subtitles(row: DraftExample) -> None:
    if row.cells["source file"].startswith("en/"):  # the others were aligned with Danish
        row.facts["translation"] = row.cells["source"].strip() or None


def _tatoeba(rows: list[DraftExample], _: DataSet) -> list[DraftExample]:
    def english() -> Iterator[DraftExample]:
        for row in rows:
            # Salted, or the rows chosen here would all fall on one side of the split between train and dev.
            if hash_fraction("english " + row.facts["translation"]) < ENGLISH_SHARE_OF_TATOEBA:
                yield DraftExample(
                    row.facts["translation"], {}, {"toxic": False, "language": "en"}, row.split, row.text
                )

    return [*rows, *english()]


def _tbo(row: DraftExample) -> None:
    parts = ("Target", "Argument", "Harmful")
    triples = [[str(row.cells.get(f"T{n} {part}") or "").strip() for part in parts] for n in range(1, 7)]
    if not any(_is_given(argument) for _, argument, _ in triples):
        return
    harmed = [target for target, _, harmful in triples if harmful.upper() == "YES"]
    named = list(filter(_is_given, harmed))
    row.facts |= {
        "toxic": True,
        "targeted": None if harmed and not named else bool(named),
        "targets": find_passages(row.text, named),
        "spans": find_passages(row.text, (argument for _, argument, _ in triples if _is_given(argument))),
    }


def _toxic_spans(row: DraftExample) -> None:
    offsets = literal_eval(row.cells["spans"])
    row.facts["spans"] = merged((offset, offset + 1) for offset in offsets if offset < len(row.text))


def _uli(row: DraftExample) -> None:
    def share(question: str) -> float | None:
        cells = [cell for column, cell in row.cells.items() if column.startswith(question)]
        ratings = [float(cell) for cell in cells if cell not in ("", "NL")]
        return fmean(ratings) if ratings else None

    # The second question asks only whether the post would be abuse if it had another target.
    gendered, if_aimed, aggressive = map(share, ("l1", "l2", "l3"))
    highest = max(gendered or 0, aggressive or 0)
    if highest >= 0.5 or all(each is not None and each < 0.5 for each in (gendered, if_aimed, aggressive)):
        row.facts |= {"toxic": highest >= 0.5, "toxic_share": highest}
    if gendered and gendered >= 0.5:
        row.facts["identity_attack"] = gendered


def _is_given(passage: str) -> bool:
    return passage.strip().upper() not in ("", "NULL")


QUIRKS: dict[str, Quirk] = {
    "austrotox": each_row(_austrotox),
    "convabuse": each_row(_convabuse),
    "davidson": each_row(_davidson),
    "dialogues": _dialogues,
    "dravidian": each_row(_dravidian),
    "ethos": each_row(_ethos),
    "hatexplain": each_row(_hatexplain),
    "identity-terms": _identity_terms,
    "japanese-votes": each_row(_japanese_votes),
    "kosbi": each_row(_kosbi),
    "mahaner": mahaner_sentences,
    "mlma": each_row(_mlma),
    "nepsa": _nepsa,
    "olid-br": each_row(_olid_br),
    "parallel-tree": each_row(add_parallel_tree),
    "ro-sequences": each_row(_ro_sequences),
    "ruddit": _ruddit,
    "sold": each_row(_sold),
    "state-toxicn": each_row(_state_toxicn),
    "subtitles": each_row(_subtitles),
    "tagged-names": each_row(add_tagged_names),
    "tatoeba": _tatoeba,
    "tbo": each_row(_tbo),
    "toxic-spans": each_row(_toxic_spans),
    "tree": each_row(add_tree),
    "uli": each_row(_uli),
    "uner-names": each_row(add_uner_names),
}
