"""What is known about each data set: one TOML file a set, in this folder. See docs/data.md."""

import tomllib
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from itertools import chain
from pathlib import Path
from typing import Literal, cast

import msgspec

from umbrage.detection.analysis import CATEGORIES, GROUPS
from umbrage.errors import UmbrageError

FACT_NAMES = ("toxic", "toxic_share", "groups", "targeted", "target_type", *CATEGORIES)
UNKNOWN_GROUP = "unknown"  # for a class such as "religion", which does not tell our groups apart

Facts = Mapping[str, bool | float | str | tuple[str, ...]]
Task = Literal["toxicity", "text", "names", "syntax"]


class _Declaration(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    pass


class DataFile(_Declaration, frozen=True, kw_only=True):
    """Where one file is published and how its rows are laid out."""

    name: str
    repo: str
    commit: str
    path: str
    member: str | None = None  # the file inside the zip at `path`
    sha256: str  # of the published file, or of the member
    format: Literal[
        "csv",
        "semicolon-csv",
        "tsv",
        "unquoted-tsv",
        "lines",
        "json",
        "jsonl",
        "xlsx",
        "parquet",
        "conllu",
        "tagged-words",
    ]
    header: bool = True
    columns: tuple[str, ...] = ()  # for a file with no usable header
    split: Literal["train", "dev", "test", "all", "halves"]
    split_column: str | None = None
    split_by: str | None = None  # rows that agree in this column fall on the same side of a split
    text: str = "text"
    rewrite: str | None = None  # the column with a harmless rewording of the text
    language: str | None = None
    language_column: str | None = None
    adds_to: str | None = None  # this file holds more columns for those that fit this name or pattern...
    join_on: str | None = None  # ...matched by this column, or else by row order


class Votes(_Declaration, frozen=True, kw_only=True):
    """A graded label: the highest of these columns, as a share of `out_of`."""

    columns: tuple[str, ...]
    out_of: float = 1


class DataSet(_Declaration, frozen=True, kw_only=True):
    name: str
    title: str
    credit: str
    labelled_by: str
    licence: str
    licence_checked: bool  # at the makers' own source, as opposed to a copy
    terms: Literal["open", "unstated", "non-commercial", "research-only"]
    languages: tuple[str, ...]
    task: Task = "toxicity"
    role: Literal["training", "kept-out", "test-only"] = "training"
    familiar: bool = False  # counts towards the scorecard's mean over familiar sets
    hate_only: bool = False  # a negative is free of hate, but may be toxic in other ways
    dev_rows: int = 1000  # what is left of a dev split that is too large; with 0, no split is made
    repairs: tuple[str, ...] = ()
    quirk: str | None = None
    identity_terms: tuple[str, ...] = ()
    always: Facts = {}
    labels: Mapping[str, Mapping[str, Facts]] = {}  # column -> value, in lower case -> what it says
    label_separator: str | None = None
    votes: Mapping[str, Votes] = {}
    copies: Mapping[Literal["kind", "identity", "translation"], str] = {}
    clean_of: tuple[str, ...] = ()  # the categories that "not toxic" rules out
    files: tuple[DataFile, ...]

    def __post_init__(self) -> None:
        stated = [self.always, *(facts for values in self.labels.values() for facts in values.values())]
        _check_names(chain(*stated, self.votes), FACT_NAMES)
        # Self-harm is not toxic, so a text that is "not toxic" may well speak of it.
        _check_names(self.clean_of, [name for name in CATEGORIES if name != "self_harm"])
        for facts in stated:
            _check_names(cast(tuple[str, ...], facts.get("groups", ())), (*GROUPS, UNKNOWN_GROUP))

    @property
    def restricted(self) -> bool:
        return self.terms in ("non-commercial", "research-only")


def _check_names(names: Iterable[str], known: Sequence[str]) -> None:
    for name in names:
        if name not in known:
            raise ValueError(f"{name!r} is not one of {', '.join(known)}")


@cache
def catalogue() -> Mapping[str, DataSet]:
    """Every data set, by name."""
    return {path.stem: read_declaration(path) for path in sorted(Path(__file__).parent.glob("*.toml"))}


def sets_for(*tasks: Task) -> list[DataSet]:
    return [data_set for data_set in catalogue().values() if data_set.task in tasks]


def read_declaration(path: Path) -> DataSet:
    fields = tomllib.loads(path.read_text(encoding="utf-8"))
    shared = fields.pop("every_file", {})
    fields["files"] = [shared | file for file in fields["files"]]
    return msgspec.convert(fields | {"name": path.stem}, DataSet)


def find_set(name: str) -> DataSet:
    if name not in catalogue():
        raise UmbrageError(f"There is no data set called {name!r}. The sets are: {', '.join(catalogue())}.")
    return catalogue()[name]
