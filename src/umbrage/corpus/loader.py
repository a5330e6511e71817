"""The one loader: a set's files, as the catalogue declares them, to Examples."""

from collections.abc import Iterator
from fnmatch import fnmatchcase
from pathlib import Path

from umbrage.corpus.catalogue import DataFile, DataSet, find_set
from umbrage.corpus.example import Example
from umbrage.corpus.formats import Cells, read_rows
from umbrage.corpus.labels import DraftExample, declared_facts, to_example
from umbrage.corpus.quirks import QUIRKS
from umbrage.corpus.repairs import REPAIRS
from umbrage.corpus.sources import locate, read_file
from umbrage.corpus.splits import assign_splits


def load_set(name: str, folder: Path | None = None, *, accept_terms: bool = False) -> list[Example]:
    """Every row of a set that has text, read from `folder` or, with none, downloaded to a cache.

    Sets overlap with each other and with their own test rows: to train, use `training_examples`.
    """
    data_set = find_set(name)
    return read_set(data_set, locate([data_set], folder, accept_terms=accept_terms))


def read_set(data_set: DataSet, folder: Path) -> list[Example]:
    # One set's languages may be published with different splits, so each is split by itself.
    by_language: dict[str | None, list[DraftExample]] = {}
    for file in data_set.files:
        if not file.adds_to:
            table = _joined_table(data_set, file, folder)
            by_language.setdefault(file.language, []).extend(_rows(table, file, data_set))
    examples = []
    for rows in by_language.values():
        if data_set.quirk:
            rows = QUIRKS[data_set.quirk](rows, data_set)
        splits = assign_splits(rows, data_set)
        examples += [to_example(row, split, data_set) for row, split in zip(rows, splits, strict=True)]
    return examples


def _joined_table(data_set: DataSet, file: DataFile, folder: Path) -> list[Cells]:
    table = read_rows(read_file(data_set, file, folder), file)
    for other in data_set.files:
        if not other.adds_to or not fnmatchcase(file.name, other.adds_to):
            continue
        additions = _joined_table(data_set, other, folder)
        if other.join_on:
            by_key = {cells[other.join_on]: cells for cells in additions}
            additions = [by_key.get(cells[other.join_on], {}) for cells in table]
        table = [added | cells for cells, added in zip(table, additions, strict=True)]
    return table


def _rows(table: list[Cells], file: DataFile, data_set: DataSet) -> Iterator[DraftExample]:
    for number, cells in enumerate(table):
        text = _repaired(cells.get(file.text), data_set)
        if not text.strip():
            continue
        split = cells[file.split_column] if file.split_column else file.split
        if split == "halves":
            split = "first-half" if number < len(table) // 2 else "test"
        language = {"language": cells[file.language_column] if file.language_column else file.language}
        paired_with = str(cells[file.split_by]) if file.split_by else None
        yield DraftExample(text, cells, declared_facts(cells, data_set) | language, split, paired_with)
        if file.rewrite:
            yield DraftExample(
                _repaired(cells[file.rewrite], data_set), cells, {"toxic": False} | language, split, text
            )


def _repaired(cell: object, data_set: DataSet) -> str:
    text = "" if cell is None else str(cell)
    for repair in data_set.repairs:
        text = REPAIRS[repair](text)
    return text
