"""Text files: decoding them, and the format of one text a line."""

import codecs
import io
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import IO

from umbrage.errors import UmbrageError
from umbrage.tables.exports import whatsapp
from umbrage.tables.questions import Question
from umbrage.tables.table import MAX_ROW_CHARACTERS, ReadOptions, Table, peek, row_too_long

BYTE_ORDER_MARK = "\ufeff"
# What Windows saves text in, by its language: Unicode, western and central Europe, Cyrillic, Greek, Turkish,
# Hebrew, Arabic, Japanese, Chinese and Korean.
_USUAL_ENCODINGS = "utf-8 utf-16 cp1252 cp1250 cp1251 cp1253 cp1254 cp1255 cp1256 cp932 gb18030 big5 cp949"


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
        raise Question(
            f"The input is not {encoding} text. Save it as UTF-8, or name its encoding with --encoding.",
            "encoding",
            _readings(error) if isinstance(error, UnicodeDecodeError) else (),
        ) from error
    finally:
        text.detach()


def _readings(error: UnicodeDecodeError) -> Iterator[tuple[str, str]]:
    """The words around the fault in each encoding that can read them, for the user to pick from."""
    before = error.object[max(0, error.start - 20) : error.start].rpartition(b"\n")[2]
    passage = before + error.object[error.start : error.start + 200]
    for encoding in _USUAL_ENCODINGS.split():
        with suppress(UnicodeError):
            text = codecs.getincrementaldecoder(encoding)().decode(passage)
            if text and "\0" not in text:
                yield encoding, text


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
        sample, lines = peek(
            line.removeprefix(BYTE_ORDER_MARK).rstrip("\r\n") for line in bounded_lines(text)
        )
        if whatsapp.is_chat(sample):
            yield whatsapp.chat_table(lines, options)
        else:
            rows = ({"text": line} for line in lines if line.strip())
            yield Table(columns=["text"], rows=rows, options=options)
