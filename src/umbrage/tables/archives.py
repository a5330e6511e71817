"""Folders and ZIP archives, seen alike as files with names."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from functools import cached_property
from pathlib import Path
from typing import IO, NamedTuple, Protocol
from zipfile import ZipFile

from umbrage.errors import UmbrageError
from umbrage.tables.exports.folders import export_files
from umbrage.tables.formats import type_of_file
from umbrage.tables.formats.packing import check_unpacked_size, damage_explained, guarded, size_in_bytes

MAX_ZIP_FILES = 500_000
_ZIP = "a ZIP archive"
# Hidden files, Excel's lock files, and what macOS adds to an archive.
_HIDDEN = (".", "~$", "__MACOSX")
# What comes with a data set, and would be taken for a file of texts.
_ABOUT_THE_DATA = re.compile(r"(?i)(?:^|/)(?:read_?me|licen[cs]e|copying|notice|citation|changelog)\.txt$")


class Archive(Protocol):
    @property
    def names(self) -> list[str]:
        """Of all its files, in order, with `/` between the parts."""

    def has(self, name: str) -> bool: ...

    def open(self, name: str) -> AbstractContextManager[IO[bytes]]: ...


class Folder:
    def __init__(self, path: Path) -> None:
        self._path = path

    @cached_property
    def names(self) -> list[str]:
        """A folder that is not entered, being hidden or a link, stands for its files as `name/`."""
        names = []
        for place, folders, files in os.walk(self._path, onerror=_raise):
            inside = Path(place).relative_to(self._path)
            closed = [name for name in folders if name.startswith(_HIDDEN) or Path(place, name).is_symlink()]
            folders[:] = [name for name in folders if name not in closed]
            names += [(inside / name).as_posix() for name in files]
            names += [f"{(inside / name).as_posix()}/" for name in closed]
        return sorted(names)

    def has(self, name: str) -> bool:
        return (self._path / name).is_file()

    def open(self, name: str) -> IO[bytes]:
        return (self._path / name).open("rb")


class Zip:
    """Its files are only ever read, so their names cannot lead outside it."""

    def __init__(self, stream: IO[bytes]) -> None:
        size = size_in_bytes(stream)
        with damage_explained(_ZIP):
            self._archive = ZipFile(stream)
        self._members = {
            member.filename.replace("\\", "/"): member
            for member in self._archive.infolist()
            if not member.is_dir()
        }
        if len(self._members) > MAX_ZIP_FILES:
            raise UmbrageError(f"The archive holds more than {MAX_ZIP_FILES:,} files, which is the limit.")
        check_unpacked_size(self._archive, size)
        self.names = sorted(self._members)

    def has(self, name: str) -> bool:
        return name in self._members

    @contextmanager
    def open(self, name: str) -> Iterator[IO[bytes]]:
        member = self._members[name]
        if member.flag_bits & 1:
            raise UmbrageError("The archive is locked with a password. Unpack it, and scan the folder.")
        with damage_explained(_ZIP):
            file = self._archive.open(member)
        with file:
            yield guarded(file, _ZIP, member.file_size)


class Contents(NamedTuple):
    tables: list[str]
    messages: list[str]  # those of the tables that are part of a service's export


def contents(names: Sequence[str], *, any_name: bool) -> Contents:
    """Which files to read. With `any_name`, the user has said what format they all have."""
    visible = [
        name
        for name in names
        if not name.endswith(("/", "_SUCCESS"))
        and not _ABOUT_THE_DATA.search(name)
        and not any(part.startswith(_HIDDEN) for part in name.split("/"))
    ]
    messages, records = export_files(visible)
    return Contents(
        [name for name in visible if (any_name or type_of_file(name)) and name not in records], messages
    )


def _raise(error: OSError) -> None:
    raise error
