"""A scan of many files into a folder: which file goes where, and scanning one of them."""

import glob
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple

from umbrage.detection.detector import Detector
from umbrage.errors import UmbrageError
from umbrage.tables.archives import Folder, contents
from umbrage.tables.formats import FORMATS, WRITABLE, FileType, input_type, output_type, type_of_file
from umbrage.tables.opening import open_table
from umbrage.tables.scanning import Progress, ScanOptions, ScanSummary, check_output_path, scan_file
from umbrage.tables.scanning.paths import refuse_output_inside
from umbrage.tables.scanning.workspace import discard_workspace
from umbrage.tables.table import NoTableError, ReadOptions

Outcome = ScanSummary | str  # or what went wrong
_NOT_ALWAYS_TABLES = ("xml", "js", "zip")


@dataclass(frozen=True)
class FileTask:
    source: Path
    output: Path
    options: ReadOptions
    scan: ScanOptions
    to_format: str

    def run(self, detector: Detector, progress: Progress | None = None) -> Outcome:
        """A file that fails does so alone."""
        try:
            return scan_file(
                self.source,
                self.output,
                detector,
                self.options,
                scan=self.scan,
                to_format=self.to_format,
                progress=progress,
                part_of_job=True,
            )
        except (UmbrageError, OSError) as error:
            return str(error)


class Job(NamedTuple):
    tasks: list[FileTask]
    skipped: list[Path]  # every file of a folder or pattern that is not scanned


class _Found(NamedTuple):
    source: Path
    name: Path | None  # in the output; None for a file to skip


def is_pattern(source: Path) -> bool:
    return glob.has_magic(str(source)) and not source.exists()


def matches(pattern: Path) -> list[Path]:
    found = sorted(glob.glob(str(pattern), recursive=True))  # noqa: PTH207 (Path.glob takes no absolute pattern)
    if not found:
        raise UmbrageError(f"No file matches {pattern}.")
    return list(map(Path, found))


def names_a_file(output: Path) -> bool:
    return output.is_file() or (type_of_file(output) is not None and not output.is_dir())


def plan(
    sources: Sequence[Path], output: Path, options: ReadOptions, scan: ScanOptions, to_format: str | None
) -> Job:
    """Each file keeps its name inside the folder `output`, and each folder or pattern its layout."""
    if len(sources) == 1 and sources[0].is_file() and not output.is_dir():
        check_output_path(output)
        wanted = output_type(output, to_format)
        return Job([FileTask(sources[0].absolute(), output.resolve(), options, scan, str(wanted))], [])
    if names_a_file(output):
        raise UmbrageError(f"With several files, the output is a folder, and {output} names a file.")

    found = [file for source in sources for file in files_of(source, options, output)]
    files = [(source, name) for source, name in found if name]
    inputs = {_identity(source) for source, _ in files}
    tasks: dict[Path, FileTask] = {}
    for source, name in files:
        wanted = output_type(Path(), to_format) if to_format else _writable(input_type(source, options))
        target = (output / _renamed(name, wanted)).resolve()
        if target in tasks:
            raise UmbrageError(f"{tasks[target].source} and {source} would both be written to {target}.")
        if target.exists() and _identity(target) in inputs:
            raise UmbrageError(f"The output {target} is one of the inputs. Choose another folder.")
        tasks[target] = FileTask(source.absolute(), target, options, scan, str(wanted))
    for target in tasks:
        target.parent.mkdir(parents=True, exist_ok=True)
    return Job(list(tasks.values()), [source for source, name in found if name is None])


def finish(tasks: Iterable[FileTask]) -> None:
    """Drops the results that were kept in case the job had to be run again."""
    for task in tasks:
        discard_workspace(task.output)


def files_of(source: Path, options: ReadOptions, output: Path | None = None) -> list[_Found]:
    """The files of a folder or pattern, with no name for those that hold no table; or the file itself."""
    if not is_pattern(source) and not source.is_dir():
        return [_Found(source, Path(source.name))]
    # What stands before a pattern's first wildcard is a folder like any other.
    root = (
        source if source.is_dir() else Path(*takewhile(lambda part: not glob.has_magic(part), source.parts))
    )
    names = sorted(set(_names(source, root, output)))
    tables = set(contents(names, any_name=bool(options.format)).tables)
    tables = {name for name in tables if _holds_a_table(root / name, options)}
    if not tables:
        raise UmbrageError(f"{source} holds no tables.")
    return [_Found(root / name, Path(name) if name in tables else None) for name in names]


def _names(source: Path, root: Path, output: Path | None) -> Iterator[str]:
    for path in [source] if source.is_dir() else matches(source):
        if not path.is_dir():
            yield path.relative_to(root).as_posix()
        else:
            if output:
                refuse_output_inside(path, output)
            inside = "" if path == root else f"{path.relative_to(root).as_posix()}/"
            yield from (inside + name for name in Folder(path).names)


def _holds_a_table(path: Path, options: ReadOptions) -> bool:
    """Any other fault is for the scan to report."""
    if input_type(path, options).format in _NOT_ALWAYS_TABLES:
        with suppress(UmbrageError, OSError):
            try:
                with open_table(path, options):
                    pass
            except NoTableError:
                return False
    return True


def _writable(own: FileType) -> FileType:
    if own.format not in WRITABLE:
        return own._replace(format="jsonl")
    return FileType(own.format) if FORMATS[own.format].access == "anywhere" else own


def _renamed(name: Path, wanted: FileType) -> Path:
    own = type_of_file(name)
    if own == wanted:
        return name
    if own and own.compression:
        name = name.with_suffix("")
    return name.with_name(f"{name.stem if type_of_file(name) or not own else name.name}.{wanted}")


def _identity(path: Path) -> tuple[int, int]:
    status = path.stat()
    return status.st_dev, status.st_ino
