"""The file formats, and telling them by a file's name. A format's libraries load only when it is used."""

from dataclasses import dataclass
from os import PathLike
from pathlib import Path, PurePath
from pkgutil import resolve_name
from typing import IO, Any, Literal, NamedTuple

from umbrage.errors import UmbrageError
from umbrage.tables.formats.packing import COMPRESSIONS
from umbrage.tables.table import ReadOptions

Source = str | PathLike[str] | IO[bytes]


@dataclass(frozen=True)
class Format:
    reader: str | None
    writer: str | None = None
    # How the reader goes through the bytes.
    access: Literal["once", "twice", "anywhere"] = "once"


FORMATS = {
    "csv": Format("read_csv:read_csv", "write_text:write_csv"),
    "tsv": Format("read_csv:read_csv", "write_text:write_tsv"),
    "jsonl": Format("read_json:read_json_lines", "write_text:write_json_lines"),
    "json": Format("read_json:read_json", "write_text:write_json", "twice"),
    "parquet": Format("read_parquet:read_parquet", "write_parquet:write_parquet", "anywhere"),
    "xlsx": Format("read_xlsx:read_xlsx", "write_xlsx:write_xlsx", "anywhere"),
    "txt": Format("read_lines:read_lines"),
    "xml": Format("read_xml:read_xml"),
    "js": Format("read_json:read_script"),
    "zip": Format(None, access="anywhere"),  # its files have formats of their own
}
WRITABLE = [name for name, entry in FORMATS.items() if entry.writer]
_OTHER_SUFFIXES = {
    "ndjson": "jsonl",
    "tab": "tsv",
    "pq": "parquet",
    "xlsm": "xlsx",
    "gzip": "gz",
    "zstd": "zst",
}


class FileType(NamedTuple):
    format: str
    compression: str | None = None

    def __str__(self) -> str:
        return f"{self.format}.{self.compression}" if self.compression else self.format


def type_of_file(name: str | PurePath) -> FileType | None:
    """What a file's name says. Reddit's dumps, such as `RC_2024-01.zst`, name only their compression."""
    name = PurePath(name)
    last = _suffix(name)
    if last not in COMPRESSIONS:
        return FileType(last) if last in FORMATS else None
    inner = _suffix(PurePath(name.stem))
    inner = inner if inner.isalpha() else "jsonl"
    return FileType(inner, last) if inner in FORMATS else None


def _suffix(name: PurePath) -> str:
    suffix = name.suffix.lower().removeprefix(".")
    return _OTHER_SUFFIXES.get(suffix, suffix)


def _type_named(word: str) -> FileType | None:
    """What a word such as `CSV`, `.ndjson` or `jsonl.gz` stands for."""
    return type_of_file(f"file.{word.removeprefix('.')}")


def input_type(source: Source, options: ReadOptions) -> FileType:
    """`--format csv` does not undo the compression that a name such as `dump.gz` tells of."""
    name = str(source if isinstance(source, str | PathLike) else getattr(source, "name", "the input"))
    found = _type_named(options.format) if options.format else type_of_file(name)
    if found is None:
        problem = (
            f"There is no format {options.format!r}"
            if options.format
            else f"Cannot tell the format of {name}"
        )
        raise UmbrageError(
            f"{problem}. Umbrage reads {', '.join(FORMATS)}, also packed as {', '.join(COMPRESSIONS)}: "
            "name one with --format."
        )
    return _with_compression_of(name, found)


def output_type(output: Path, named: str | None) -> FileType:
    found = _type_named(named) if named else type_of_file(output)
    if found is None or found.format not in WRITABLE:
        raise UmbrageError(
            f"Umbrage writes {', '.join(WRITABLE)}; not {named or output.name!r}. "
            "End the output's name in one of them, or name one with --output-format."
        )
    found = _with_compression_of(output.name, found)
    if found.compression and FORMATS[found.format].access == "anywhere":
        raise UmbrageError(f"A .{found.format} file is compressed already. Leave out .{found.compression}.")
    return found


def _with_compression_of(name: str, found: FileType) -> FileType:
    last = _suffix(PurePath(name))
    return found._replace(compression=last) if last in COMPRESSIONS and not found.compression else found


def load(function: str | None) -> Any:
    """A reader or writer, by its entry in FORMATS."""
    return resolve_name(f"umbrage.tables.formats.{function}")
