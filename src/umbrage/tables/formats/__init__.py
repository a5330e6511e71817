"""The file formats, and opening a table in any of them. A format's libraries load only when it is used."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from pkgutil import resolve_name
from typing import IO, Any

from umbrage.errors import UmbrageError
from umbrage.tables.table import ReadOptions, Table

Source = str | PathLike[str] | IO[bytes]


@dataclass(frozen=True)
class Format:
    reader: str
    writer: str | None
    seeks: bool = False


FORMATS = {
    "csv": Format("read_csv:read_csv", "write_text:write_csv"),
    "tsv": Format("read_csv:read_csv", "write_text:write_tsv"),
    "jsonl": Format("read_json:read_json_lines", "write_text:write_json_lines"),
    "json": Format("read_json:read_json", "write_text:write_json", seeks=True),
    "parquet": Format("read_parquet:read_parquet", "write_parquet:write_parquet", seeks=True),
    "xlsx": Format("read_xlsx:read_xlsx", "write_xlsx:write_xlsx", seeks=True),
    "txt": Format("read_lines:read_lines", None),
}
WRITABLE = [name for name, entry in FORMATS.items() if entry.writer]
_OTHER_SUFFIXES = {"ndjson": "jsonl", "tab": "tsv", "pq": "parquet", "xlsm": "xlsx"}


def format_named(name: str) -> str | None:
    """The format that a word such as `CSV` or `.ndjson` stands for."""
    name = name.lower().removeprefix(".")
    return name if name in FORMATS else _OTHER_SUFFIXES.get(name)


def input_format(source: Source, options: ReadOptions) -> str:
    name = str(source if isinstance(source, str | PathLike) else getattr(source, "name", "the input"))
    found = format_named(options.format or Path(name).suffix)
    if found is None:
        problem = (
            f"There is no format {options.format!r}"
            if options.format
            else f"Cannot tell the format of {name}"
        )
        raise UmbrageError(f"{problem}. Umbrage reads {', '.join(FORMATS)}: name one with --format.")
    return found


def output_format(output: Path, named: str | None) -> str:
    found = format_named(named or output.suffix)
    if found not in WRITABLE:
        raise UmbrageError(
            f"Umbrage writes {', '.join(WRITABLE)}; not {named or output.name!r}. "
            "End the output's name in one of them, or name one with --output-format."
        )
    return found


def load(function: str | None) -> Any:
    """A reader or writer, by its entry in FORMATS."""
    return resolve_name(f"umbrage.tables.formats.{function}")


@contextmanager
def open_bytes(source: Source, *, seekable: bool) -> Iterator[IO[bytes]]:
    """Where it has to be `seekable`, a pipe is copied to a nameless temporary file."""
    with ExitStack() as stack:
        stream = (
            stack.enter_context(Path(source).open("rb")) if isinstance(source, str | PathLike) else source
        )
        if seekable and not (stream.seekable() and stream.tell() == 0):
            copy = stack.enter_context(tempfile.TemporaryFile())
            shutil.copyfileobj(stream, copy)
            copy.seek(0)
            stream = copy
        yield stream


@contextmanager
def open_table(source: Source, options: ReadOptions | None = None) -> Iterator[Table]:
    """`source` is a path, or a binary stream, which is left open."""
    options = options or ReadOptions()
    name = input_format(source, options)
    with (
        open_bytes(source, seekable=FORMATS[name].seeks) as stream,
        load(FORMATS[name].reader)(stream, replace(options, format=name)) as table,
    ):
        yield table
