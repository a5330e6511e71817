"""Compressed files and ZIP archives, and the limit on what they may unpack to."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any
from zipfile import ZipFile

from umbrage.errors import UmbrageError

COMPRESSIONS = ("gz", "zst", "bz2", "xz")
# Text packs to a fifth or a twentieth of its size. A file made to fill a disk packs far smaller.
MAX_UNPACKED_RATIO = 200
ALWAYS_UNPACKED_BYTES = 100_000_000
_CHUNK_BYTES = 1 << 20


def unpacked_limit(packed_bytes: int) -> int:
    return max(ALWAYS_UNPACKED_BYTES, MAX_UNPACKED_RATIO * packed_bytes)


def _too_large() -> UmbrageError:
    return UmbrageError(
        f"The input unpacks to more than {ALWAYS_UNPACKED_BYTES // 10**6} MB and more than "
        f"{MAX_UNPACKED_RATIO} times its size, which is the limit. If you trust it, unpack it yourself."
    )


def size_in_bytes(stream: IO[bytes]) -> int:
    size = stream.seek(0, io.SEEK_END)
    stream.seek(0)
    return size


def check_unpacked_size(archive: ZipFile, packed_bytes: int) -> None:
    """The sizes that an archive states can be trusted, since `zipfile` never reads past them."""
    if sum(member.file_size for member in archive.infolist()) > unpacked_limit(packed_bytes):
        raise _too_large()


@contextmanager
def decompressed(stream: IO[bytes], compression: Any) -> Iterator[IO[bytes]]:
    """`stream` must be seekable."""
    from xopen import xopen

    limit = unpacked_limit(size_in_bytes(stream))
    with xopen(stream, "rb", format=compression, threads=0) as file:
        unpacked = guarded(file, f"a .{compression} file", limit)
        # Unpacking is far quicker than parsing, so a small file that is past the limit is refused at once.
        if limit == ALWAYS_UNPACKED_BYTES:
            while unpacked.read(_CHUNK_BYTES):
                pass
            unpacked.seek(0)
        yield unpacked


def open_output(path: Path, compression: Any) -> IO[bytes]:
    if compression is None:
        return path.open("wb")
    from xopen import xopen

    # At its default level, xz takes as long as a tenth of the scan.
    return xopen(path, "wb", format=compression, threads=0, compresslevel=1 if compression == "xz" else None)


def guarded(file: IO[bytes], kind: str, limit: int) -> IO[bytes]:
    """The unpacked bytes, with a plain error where they are damaged or too many."""
    return io.BufferedReader(_Guard(file, kind, limit), _CHUNK_BYTES // 16)


@contextmanager
def damage_explained(kind: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # each library has errors of its own
        if isinstance(error, UmbrageError | MemoryError) or getattr(error, "errno", None):
            raise  # the machine's fault, not the file's
        raise UmbrageError(f"The input is not {kind}, or is damaged or cut short ({error}).") from error


class _Guard(io.RawIOBase):
    def __init__(self, file: IO[bytes], kind: str, limit: int) -> None:
        self._file, self._kind, self._limit = file, kind, limit
        self._position = 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def tell(self) -> int:
        return self._position

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        self._position = self._file.seek(offset, whence)
        return self._position

    def readinto(self, buffer: Any) -> int:
        with damage_explained(self._kind):
            data = self._file.read(len(buffer))
        self._position += len(data)
        if self._position > self._limit:
            raise _too_large()
        buffer[: len(data)] = data
        return len(data)
