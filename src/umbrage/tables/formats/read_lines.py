"""Text files: decoding them, and the format of one text a line."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO

from umbrage.errors import UmbrageError
from umbrage.tables.table import MAX_ROW_CHARACTERS, ReadOptions, Table, row_too_long

BYTE_ORDER_MARK = "\ufeff"


@contextmanager
def decoded(stream: IO[bytes], encoding: str) -> Iterator[IO[str]]:
    try:
        text = io.TextIOWrapper(stream, encoding=encoding, newline="")
    except LookupError:
        raise UmbrageError(f"--encoding {encoding!r} is unknown. Try utf-8, utf-16 or cp1252.") from None
    try:
        yield text
    except UnicodeError as error:
        if isinstance(error, UnicodeEncodeError):
            raise
        raise UmbrageError(
            f"The input is not {encoding} text. Name its encoding with --encoding, "
            "such as --encoding cp1252 or --encoding utf-16, or save it as UTF-8."
        ) from error
    finally:
        text.detach()


def bounded_lines(text: IO[str]) -> Iterator[str]:
    """Lines with their ends."""
    for number, line in enumerate(iter(lambda: text.readline(MAX_ROW_CHARACTERS + 1), ""), 1):
        if len(line) > MAX_ROW_CHARACTERS:
            raise row_too_long(f"Line {number}")
        yield line


def filled_lines(text: IO[str]) -> Iterator[tuple[int, str]]:
    """Numbered lines without their ends. Files that were joined have a byte order mark at each joint."""
    for number, line in enumerate(bounded_lines(text), 1):
        line = line.removeprefix(BYTE_ORDER_MARK).rstrip("\r\n")
        if line and not line.isspace():
            yield number, line


@contextmanager
def read_lines(stream: IO[bytes], options: ReadOptions) -> Iterator[Table]:
    with decoded(stream, options.encoding) as text:
        yield Table(
            columns=["text"], rows=({"text": line} for _, line in filled_lines(text)), options=options
        )
