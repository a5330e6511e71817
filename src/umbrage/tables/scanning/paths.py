"""Checks on where a command is about to write."""

import os
import stat
from contextlib import suppress
from pathlib import Path

from umbrage.errors import UmbrageError
from umbrage.tables.formats import Source


def refuse_to_overwrite(source: Source, output: Source) -> None:
    """Compares the files and not their names, which links and redirection can disguise."""
    with suppress(OSError, AttributeError):  # no such output yet, or a stream that is no file
        ours, theirs = (
            Path(file).stat() if isinstance(file, str | os.PathLike) else os.fstat(file.fileno())
            for file in (source, output)
        )
        if stat.S_ISREG(ours.st_mode) and os.path.samestat(ours, theirs):
            raise UmbrageError("The output is the same file as the input. Choose another name for it.")


def refuse_output_inside(source: Source, output: Path) -> None:
    """The next scan of a folder would take the output for an input."""
    if isinstance(source, str | os.PathLike) and output.resolve().is_relative_to(Path(source).resolve()):
        raise UmbrageError(f"The output lies in the input folder {source}. Choose a place outside it.")


def check_output_path(output: Path) -> None:
    folder = output.resolve().parent
    if output.exists() and not output.is_file():
        raise UmbrageError(f"The output {output} is a folder or a device. Name a file.")
    if not folder.is_dir():
        raise UmbrageError(f"The output's folder {folder} does not exist.")
    for place in (folder, output):
        if place.exists() and not os.access(place, os.W_OK):
            raise UmbrageError(f"There is no permission to write to {place}.")
