"""The files of a corpus, raw or already scanned, and their rows with a verdict each."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from os.path import commonpath
from pathlib import Path
from typing import Any

from umbrage.detection.detector import Detector
from umbrage.errors import UmbrageError
from umbrage.tables import ReadOptions, Row, RowError, Table, reopenable
from umbrage.tables.columns import listed, simplified
from umbrage.tables.results import RESULT_COLUMNS, TOXIC_COLUMN
from umbrage.tables.scanning import job, scan_rows


@dataclass
class Judge:
    """A `Detector` that loads only if some text needs it."""

    arguments: Mapping[str, Any] = field(default_factory=dict)

    @property
    def threshold(self) -> float | None:
        """The user's own, which overrules a scanned file's verdicts."""
        return self.arguments.get("threshold")

    @cached_property
    def detector(self) -> Detector:
        return Detector(**self.arguments)


@dataclass(frozen=True)
class Source:
    name: str
    reopen: Callable[[], AbstractContextManager[Table]]
    is_alone: bool

    @contextmanager
    def open(self) -> Iterator[Table]:
        """Among several files, an error says which one it is about."""
        try:
            with self.reopen() as table:
                yield table
        except UmbrageError as error:
            if not self.is_alone:
                error.args = (f"{self.name}: {error}",)
            raise


@contextmanager
def open_sources(
    paths: Sequence[Path], options: ReadOptions, *, leave_out: Iterable[Path | None] = ()
) -> Iterator[tuple[list[Source], list[str]]]:
    """Each file of these files, folders and patterns once, and a note of any that are skipped.

    `leave_out` are the command's other files, such as its labelled sample, which may lie in the same folder.
    """
    others = {path.resolve() for path in leave_out if path}
    files: dict[Path, Path] = {}
    skipped = []
    for path in paths:
        for file, name in job.files_of(path, options):
            if name is None or (file != path and file.resolve() in others):
                skipped.append(str(file))
            else:
                files.setdefault(file.resolve(), file.absolute())
    if not files:
        raise UmbrageError(f"There is no table of texts in {listed(list(map(str, paths)))}.")
    root = commonpath([file.parent for file in files.values()])
    with ExitStack() as stack:
        sources = [
            Source(
                file.relative_to(root).as_posix(),
                stack.enter_context(reopenable(file, options)),
                is_alone=len(files) == 1,
            )
            for file in files.values()
        ]
        names = [Path(file).name for file in skipped]
        yield sources, [f"Skipped {counted(len(names), 'file')}: {listed(names)}."] if names else []


def has_verdicts(table: Table) -> bool:
    return {TOXIC_COLUMN, "umbrage_score"} <= set(_result_columns(table))


def judged_rows(table: Table, judge: Judge) -> Iterable[Row]:
    """The rows with a scan's columns: their own, or else new ones."""
    if not has_verdicts(table):
        return scan_rows(table, judge.detector)
    if judge.arguments.get("allow") or judge.arguments.get("block"):
        raise UmbrageError("The file is scanned already. Scan it again with --allow and --block first.")
    renamed = {name: own for name, own in _result_columns(table).items() if name not in table.columns}
    if not renamed:
        return table
    return (row | {name: row.get(own) for name, own in renamed.items()} for row in table)


def text_or_nothing(table: Table, row: Row) -> str:
    try:
        return table.text(row)
    except RowError:
        return ""


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def _result_columns(table: Table) -> dict[str, str]:
    """The table's own spelling of each of a scan's columns that it has."""
    own = {simplified(column): column for column in table.columns}
    return {name: own[simplified(name)] for name in RESULT_COLUMNS if simplified(name) in own}
