"""A scan of many files into a folder: which file goes where, and scanning one of them."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from umbrage.detection.detector import Detector
from umbrage.errors import UmbrageError
from umbrage.tables.formats import WRITABLE, format_named, input_format, output_format
from umbrage.tables.scanning import Progress, ScanSummary, check_output_path, scan_file
from umbrage.tables.scanning.workspace import discard_workspace
from umbrage.tables.table import ReadOptions


@dataclass(frozen=True)
class FileTask:
    source: Path
    output: Path
    options: ReadOptions
    to_format: str

    def run(self, detector: Detector, progress: Progress | None = None) -> "Outcome":
        """A file that fails does so alone."""
        try:
            return scan_file(
                self.source,
                self.output,
                detector,
                self.options,
                to_format=self.to_format,
                progress=progress,
                part_of_job=True,
            )
        except (UmbrageError, OSError) as error:
            return str(error)


Outcome = ScanSummary | str  # or what went wrong


def plan(
    sources: Sequence[Path], output: Path, options: ReadOptions, to_format: str | None
) -> list[FileTask]:
    """Each file keeps its name inside the folder `output`, and each folder its layout."""
    if len(sources) == 1 and not sources[0].is_dir() and not output.is_dir():
        check_output_path(output)
        return [FileTask(sources[0].absolute(), output.resolve(), options, output_format(output, to_format))]
    if output.is_file() or (format_named(output.suffix) and not output.is_dir()):
        raise UmbrageError(f"With several files, the output is a folder, and {output} names a file.")

    tasks: dict[Path, FileTask] = {}
    files = list(_files(sources, output, options))
    inputs = {_identity(source) for source, _ in files}
    for source, name in files:
        own_format = input_format(source, options)
        wanted = output_format(name, to_format or (own_format if own_format in WRITABLE else "jsonl"))
        target = (
            output / (name if format_named(name.suffix) == wanted else name.with_suffix(f".{wanted}"))
        ).resolve()
        if target in tasks:
            raise UmbrageError(f"{tasks[target].source} and {source} would both be written to {target}.")
        if target.exists() and _identity(target) in inputs:
            raise UmbrageError(f"The output {target} is one of the inputs. Choose another folder.")
        tasks[target] = FileTask(source.absolute(), target, options, wanted)
    for target in tasks:
        target.parent.mkdir(parents=True, exist_ok=True)
    return list(tasks.values())


def finish(tasks: Iterable[FileTask]) -> None:
    """Drops the results that were kept in case the job had to be run again."""
    for task in tasks:
        discard_workspace(task.output)


def _files(sources: Sequence[Path], output: Path, options: ReadOptions) -> Iterator[tuple[Path, Path]]:
    """Each file, with its name in the output."""
    for source in sources:
        if not source.is_dir():
            yield source, Path(source.name)
            continue
        if output.resolve().is_relative_to(source.resolve()):
            raise UmbrageError(f"The output lies in the input folder {source}. Choose a folder outside it.")
        names = [path.relative_to(source) for path in sorted(source.rglob("*")) if path.is_file()]
        # Hidden files, Spark's markers and Excel's lock files are not tables.
        names = [name for name in names if not any(part.startswith((".", "~$")) for part in name.parts)]
        names = [
            name
            for name in names
            if format_named(name.suffix) or (options.format and name.name != "_SUCCESS")
        ]
        if not names:
            raise UmbrageError(f"The folder {source} holds no tables.")
        yield from ((source / name, name) for name in names)


def _identity(path: Path) -> tuple[int, int]:
    status = path.stat()
    return status.st_dev, status.st_ino
