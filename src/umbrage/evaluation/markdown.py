"""Results as Markdown tables, padded so that they also read well in a terminal."""

from collections.abc import Sequence

import regex

from umbrage.evaluation.verdicts import Line

_HEADINGS = {"auc": "AUC", "f1": "F1", "macro_f1": "Macro F1", "known_to_xlm_r": "Known to XLM-R"}


def markdown_table(lines: Sequence[Line]) -> str:
    columns = [_column(name, [line[name] for line in lines]) for name in lines[0]]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in zip(*columns, strict=True))


def _column(name: str, values: list[object]) -> list[str]:
    heading = _HEADINGS.get(name, name.replace("_", " ").capitalize())
    cells = [heading, *map(_cell, values)]
    width = max(3, *map(len, cells))
    if any(isinstance(value, str | bool) for value in values):
        cells, rule = [cell.ljust(width) for cell in cells], "-" * width
    else:
        cells, rule = [cell.rjust(width) for cell in cells], "-" * (width - 1) + ":"
    return [cells[0], rule, *cells[1:]]


def _cell(value: object) -> str:
    match value:
        case None:
            return "–"
        case bool():
            return "yes" if value else "no"
        case int():
            return f"{value:,}"
        case float():
            return f"{value:.3f}"
    # File names and languages are the user's text: they must not steer the terminal or break the table.
    return regex.sub(r"[\\|<\[]", r"\\\g<0>", regex.sub(r"[\p{Cc}\p{Cs}]", " ", str(value)))
