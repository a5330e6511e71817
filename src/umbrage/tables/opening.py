"""Opening a file, a stream, an archive or a folder as one table."""

import shutil
import tempfile
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, closing, contextmanager
from dataclasses import replace
from functools import partial
from os import PathLike
from pathlib import Path, PurePosixPath
from typing import IO

from umbrage.errors import UmbrageError
from umbrage.tables.archives import Archive, Folder, Zip, contents
from umbrage.tables.columns import find_column
from umbrage.tables.exports.folders import SLACK_USERS, is_slack_day, with_slack_names
from umbrage.tables.exports.layouts import SLACK
from umbrage.tables.formats import FORMATS, FileType, Source, input_type, load, type_of_file
from umbrage.tables.formats.packing import decompressed
from umbrage.tables.questions import Question
from umbrage.tables.table import NoTableError, ReadOptions, Row, Table, peek


@contextmanager
def open_table(source: Source, options: ReadOptions | None = None) -> Iterator[Table]:
    """`source` is a path, or a binary stream, which is left open."""
    options = options or ReadOptions()
    with ExitStack() as stack:
        if not isinstance(source, str | PathLike):
            yield stack.enter_context(_read(source, input_type(source, options), options))
        elif Path(source).is_dir():
            yield stack.enter_context(_Files(Folder(Path(source)), options).as_one_table())
        else:
            # A day of Slack's finds its users' names two folders up.
            path = Path(source).absolute()
            files = _Files(Folder(path.parent.parent), options)
            name = path.relative_to(path.parent.parent).as_posix()
            yield stack.enter_context(files.table(name, input_type(source, options)))


@contextmanager
def reopenable(
    source: Source, options: ReadOptions | None = None
) -> Iterator[Callable[[], AbstractContextManager[Table]]]:
    """Gives an `open_table` that can be called several times, even where the source is a pipe."""
    options = options or ReadOptions()
    if isinstance(source, str | PathLike) and (Path(source).is_file() or Path(source).is_dir()):
        yield partial(open_table, source, options)
        return
    file_type = input_type(source, options)
    with ExitStack() as stack:
        stream = (
            stack.enter_context(Path(source).open("rb")) if isinstance(source, str | PathLike) else source
        )
        stream = stack.enter_context(_seekable(stream))

        def from_the_start() -> AbstractContextManager[Table]:
            stream.seek(0)
            return _read(stream, file_type, options)

        yield from_the_start


@contextmanager
def _read(
    stream: IO[bytes], file_type: FileType, options: ReadOptions, *, packed: bool = False
) -> Iterator[Table]:
    """A `packed` stream can go back to its start, but only slowly to any other place."""
    entry = FORMATS[file_type.format]
    with ExitStack() as stack:
        if file_type.compression:
            stream = stack.enter_context(_seekable(stream))
            stream, packed = stack.enter_context(decompressed(stream, file_type.compression)), True
        if entry.access != "once":
            stream = stack.enter_context(_seekable(stream, copy=packed and entry.access == "anywhere"))
        if entry.reader:
            yield stack.enter_context(load(entry.reader)(stream, replace(options, format=file_type.format)))
        else:
            yield stack.enter_context(_Files(Zip(stream), replace(options, format=None)).as_one_table())


@contextmanager
def _seekable(stream: IO[bytes], *, copy: bool = False) -> Iterator[IO[bytes]]:
    """A pipe is copied to a nameless temporary file."""
    if stream.seekable() and stream.tell() == 0 and not copy:
        yield stream
        return
    with tempfile.TemporaryFile() as file:
        shutil.copyfileobj(stream, file)
        file.seek(0)
        yield file


class _Files:
    """The tables in a folder or an archive."""

    def __init__(self, archive: Archive, options: ReadOptions) -> None:
        self._archive, self._options = archive, options
        self._slack_users: dict[str, dict[str, str]] = {}

    @contextmanager
    def table(self, name: str, file_type: FileType | None = None) -> Iterator[Table]:
        file_type = file_type or input_type(name, self._options)
        packed = isinstance(self._archive, Zip)
        with (
            self._archive.open(name) as stream,
            _read(stream, file_type, self._options, packed=packed) as table,
        ):
            if table.export == SLACK.name and is_slack_day(name):
                channel = PurePosixPath(name).parent
                table = with_slack_names(table, channel.name, self._users(str(channel.parent / SLACK_USERS)))
            yield table

    @contextmanager
    def as_one_table(self) -> Iterator[Table]:
        """An export's messages, or else the rows of tables that have the same columns."""
        names, is_export = self._chosen_names()
        skipped = sorted(set(self._archive.names) - set(names))
        notes = [f"Skipped {', '.join(skipped)}."] if skipped else []
        if len(names) == 1:
            with ExitStack() as stack:
                with _blamed_on(names[0]):
                    table = stack.enter_context(self.table(names[0]))
                table.notes += notes
                yield table
            return
        columns, export = self._shared_columns(names, is_export)
        notes.insert(
            0, f"Read {len(names):,} files{f' of {export} messages' if export else ''} as one table."
        )
        with closing(self._rows(names)) as rows:
            yield Table(columns=columns, rows=rows, options=self._options, export=export, notes=notes)

    def _chosen_names(self) -> tuple[list[str], bool]:
        tables, messages = contents(self._archive.names, any_name=bool(self._options.format))
        if isinstance(self._archive, Zip):  # what is packed twice would multiply the limit on its size
            tables = [name for name in tables if (found := type_of_file(name)) and not _is_packed(found)]
        if not tables:
            raise NoTableError("The folder or archive holds no tables.")
        sheet = self._options.sheet
        if sheet is not None and type_of_file(sheet):  # the name of a file, not of a workbook's sheet
            self._options = replace(self._options, sheet=None)
            return [find_column(sheet, tables, "file")], False
        return messages or tables, bool(messages)

    def _shared_columns(self, names: Sequence[str], is_export: bool) -> tuple[list[str], str | None]:
        """An export has too many files to look into them all, and needs no check."""
        if is_export:
            with closing(self._rows(names)) as rows:
                sample, _ = peek(rows)
            return list({column: None for row in sample for column in row}), self._export_name(names)
        columns: dict[str, None] = {}
        kinds, samples = set(), []
        doubts: dict[str, Question] = {}
        for name in names:
            try:
                with _blamed_on(name), self.table(name) as table:
                    columns |= dict.fromkeys(table.columns)
                    samples.append((name, ", ".join(table.columns)))
                    if table.sample:
                        kinds.add(table.export or frozenset(table.columns))
            except Question as question:
                doubts[name] = question
                samples.append((name, ""))
        # An answer holds for every file, so it is asked for only where they all raise the same question.
        if len(doubts) == len(names) and len({question.option for question in doubts.values()}) == 1:
            raise doubts[names[0]]
        if doubts:
            raise self._which_file(f"{next(iter(doubts))} cannot be read like the other files.", samples)
        if len(kinds) > 1 and not all(isinstance(kind, str) for kind in kinds):
            raise self._which_file("The files have different columns.", samples)
        return list(columns), " and ".join(sorted(kind for kind in kinds if isinstance(kind, str))) or None

    def _which_file(self, reason: str, samples: Sequence[tuple[str, str]]) -> Question:
        each = "unpack them and scan" if isinstance(self._archive, Zip) else "scan"
        return Question(f"{reason} Choose one with --sheet, or {each} them into a folder.", "sheet", samples)

    def _export_name(self, names: Sequence[str]) -> str | None:
        for name in names:
            with _blamed_on(name), self.table(name) as table:
                if table.export:
                    return table.export
        return None

    def _rows(self, names: Sequence[str]) -> Generator[Row, None, None]:
        for name in names:
            with _blamed_on(name), self.table(name) as table:
                yield from table

    def _users(self, name: str) -> dict[str, str]:
        if name not in self._slack_users and self._archive.has(name):
            with self._archive.open(name) as stream, _read(stream, FileType("json"), ReadOptions()) as users:
                self._slack_users[name] = {
                    str(user.get("id")): user["name"] for user in users if "name" in user
                }
        return self._slack_users.get(name, {})


@contextmanager
def _blamed_on(name: str) -> Iterator[None]:
    """Names the file in any error, since the user gave only its folder or archive."""
    try:
        yield
    except UmbrageError as error:
        error.args = (f"{name}: {error}",)
        raise


def _is_packed(file_type: FileType) -> bool:
    return bool(file_type.compression) or file_type.format == "zip"
