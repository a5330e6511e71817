"""From a row's cells to an Example, by the label mapping that the catalogue declares."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from umbrage.corpus.catalogue import UNKNOWN_GROUP, DataSet
from umbrage.corpus.example import Example, Split, ordered_groups
from umbrage.corpus.formats import Cells
from umbrage.detection.analysis import CATEGORIES


@dataclass(slots=True)
class DraftExample:
    """An Example in the making. `facts` holds its fields and its categories side by side."""

    text: str
    cells: Cells
    facts: dict[str, Any]
    split: str  # as published, until `assign_splits` has run
    paired_with: str | None = None  # the text whose side of a split this one must share


def declared_facts(cells: Cells, data_set: DataSet) -> dict[str, Any]:
    facts: dict[str, Any] = dict(data_set.always)
    for column, meanings in data_set.labels.items():
        cell = str(cells.get(column, ""))
        for value in cell.split(data_set.label_separator) if data_set.label_separator else [cell]:
            bare = value.strip().strip("[]'")  # a cell may be a printed Python list
            add_facts(facts, meanings.get(bare.lower().removesuffix(".0"), {}))
    for name, votes in data_set.votes.items():
        if votes.columns[0] in cells:
            facts[name] = max(float(cells[column]) for column in votes.columns) / votes.out_of
    for name, column in data_set.copies.items():
        facts[name] = cells[column].strip() or None
    return facts


def add_facts(facts: dict[str, Any], more: Mapping[str, Any]) -> None:
    """Where several labels speak of one fact, a yes outweighs a no, and groups add up."""
    for name, value in more.items():
        known = facts.get(name, value)
        facts[name] = (*known, *value) if name == "groups" else max(known, value)


def to_example(row: DraftExample, split: Split, data_set: DataSet) -> Example:
    facts = dict(row.facts)
    categories = {name: float(facts.pop(name)) for name in CATEGORIES if name in facts}
    groups = facts.pop("groups", None)
    if facts.get("toxic") is False:
        categories = dict.fromkeys(data_set.clean_of, 0.0) | categories
        facts |= {"targeted": None, "targets": None, "spans": () if "spans" in facts else None}
    elif facts.get("spans") == () and split == "train":
        # Raters who agree on no word have not said that every word is harmless.
        facts["spans"] = None
    if not facts.get("targeted"):
        facts["target_type"] = None
    example = Example(row.text, data_set.name, split, categories=categories, **facts)
    if groups is None or UNKNOWN_GROUP in groups or not example.is_hateful:
        return example
    return replace(example, groups=ordered_groups(groups))
