"""The hidden folder beside an output, where a scan keeps its results until the output is whole.

A scan that was stopped reads its input again, takes the results that it finds here, and writes the output
anew. So every format resumes in the same way, even those that cannot be appended to.
"""

import errno
import json
import os
import shutil
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from hashlib import blake2b
from pathlib import Path
from typing import IO, Any

from filelock import FileLock, Timeout

from umbrage.errors import UmbrageError
from umbrage.tables.table import Row

JOURNAL_FORMAT = 1
_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


class Journal:
    """One line a row: a digest of its text, and its results. The first line says what made them."""

    def __init__(self, file: IO[bytes], fingerprint: str, columns: Sequence[str]) -> None:
        self._file, self._columns = file, columns
        first_line = _line({"format": JOURNAL_FORMAT, "columns": columns, "fingerprint": fingerprint})
        if file.readline() != first_line:
            self.clear()
            file.write(first_line)

    def recall(self, texts: Iterable[str]) -> list[Row]:
        """The next saved results, as far as they are these texts'. From a mismatch on, all are dropped."""
        saved = []
        for text in texts:
            start = self._file.tell()
            if (cells := self._next_cells(text)) is None:
                self._file.seek(start)
                self._file.truncate()
                break
            saved.append(cells)
        return saved

    def record(self, text: str, cells: Row) -> None:
        self._file.write(_line([_digest(text), *cells.values()]))

    def clear(self) -> None:
        self._file.seek(0)
        self._file.truncate()

    def _next_cells(self, text: str) -> Row | None:
        line = self._file.readline()
        with suppress(ValueError, TypeError):  # a line that the stop cut short
            digest, *cells = json.loads(line)
            if line.endswith(b"\n") and digest == _digest(text):
                return dict(zip(self._columns, cells, strict=True))
        return None


def _line(value: Any) -> bytes:
    return f"{json.dumps(value, check_circular=False)}\n".encode()


def _digest(text: str) -> str:
    return blake2b(text.encode(errors="surrogatepass"), digest_size=12).hexdigest()


def workspace_folder(output: Path) -> Path:
    output = output.resolve()
    # File names are limited to 255 bytes.
    name = output.name if len(os.fsencode(output.name)) < 200 else _digest(output.name)
    return output.with_name(f".{name}.partial")


def discard_workspace(output: Path) -> None:
    shutil.rmtree(workspace_folder(output), ignore_errors=True)


@contextmanager
def workspace(
    output: Path, fingerprint: str, columns: Sequence[str], *, lock_wait: float = 0
) -> Iterator[tuple[Journal, Path]]:
    """Gives the journal and a draft's path. The draft becomes `output` only if the block ends well."""
    folder = workspace_folder(output)
    drafts, results = folder / "draft", folder / "results.jsonl"
    try:
        folder.mkdir(mode=0o700, exist_ok=True)
        with FileLock(folder / "lock", timeout=lock_wait):
            shutil.rmtree(drafts, ignore_errors=True)
            try:
                drafts.mkdir()
                results.touch()
                with results.open("r+b") as file:
                    yield Journal(file, fingerprint, columns), drafts / "output"
                _publish(drafts / "output", output.resolve())
            finally:
                shutil.rmtree(drafts, ignore_errors=True)
                if not _holds_results(results):
                    discard_workspace(output)
    except Timeout:
        raise UmbrageError(
            f"Another scan is writing {output}. Wait for it, or choose another output."
        ) from None
    except OSError as error:
        if error.errno not in _NO_ROOM:
            raise
        raise UmbrageError(
            f"There is no room to write {output} ({error.strerror}). The input and any earlier output are "
            "unchanged. Free some space and run the same command again: it resumes where it stopped."
        ) from error


def _holds_results(path: Path) -> bool:
    with suppress(FileNotFoundError), path.open("rb") as file:
        return bool(file.readline() and file.readline())
    return False


def _publish(draft: Path, output: Path) -> None:
    # Without this, a power cut could leave an empty file under the output's name.
    with draft.open("r+b") as file:
        os.fsync(file.fileno())
    if output.exists():
        shutil.copymode(output, draft)
    draft.replace(output)
