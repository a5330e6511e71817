"""Reads a JSON document of any size in bounded memory, with the json module doing the parsing.

Streaming parsers such as ijson refuse a whole file for one NaN or half an emoji, which real exports have.
"""

import json
import re
from collections.abc import Iterator
from typing import IO, Any

from umbrage.errors import UmbrageError
from umbrage.tables.table import MAX_NESTING, MAX_ROW_CHARACTERS, row_too_long
from umbrage.tables.values import JSON_DECODER

_CHUNK_CHARACTERS = 65_536
_NOT_SPACE = re.compile(r"[^ \t\r\n\ufeff]")
# Besides bad syntax: nesting too deep, and numbers too long for Python.
UNREADABLE = (ValueError, RecursionError, ArithmeticError)


def not_json(line: int, error: Exception) -> str:
    if isinstance(error, RecursionError):
        return f"Line {line} is too deeply nested: the limit is {MAX_NESTING} levels."
    cause = error.msg if isinstance(error, json.JSONDecodeError) else "a number is too long"
    return f"Line {line} is not valid JSON ({cause.removesuffix(' at')})."


def check_nesting(value: Any, spelling: str) -> None:
    """Refuses, as the parser does at a greater depth, what later steps would recurse into too far."""
    if spelling.count("{") + spelling.count("[") <= MAX_NESTING:
        return
    level = [value]
    for _ in range(MAX_NESTING + 1):
        level = [item for item in level if isinstance(item, dict | list)]
        if not level:
            return
        level = [child for item in level for child in (item.values() if isinstance(item, dict) else item)]
    raise RecursionError


class JsonCursor:
    """Walks a JSON document one record at a time. Each is parsed just as a line of JSON Lines is."""

    def __init__(self, text: IO[str]) -> None:
        self._text = text
        self._buffer = ""
        self._position = 0
        self._lines_before = 0

    def next_character(self) -> str:
        """Skips white space, and gives '' at the end of the file."""
        while not (match := _NOT_SPACE.search(self._buffer, self._position)):
            self._position = len(self._buffer)
            if not self._read_more():
                return ""
        self._position = match.start()
        return match[0]

    def value(self) -> Any:
        self.next_character()
        while True:
            try:
                value, end = JSON_DECODER.raw_decode(self._buffer, self._position)
                check_nesting(value, self._buffer[self._position : end])
            except UNREADABLE as error:
                # Only an open string, or a fault at the buffer's very end, may be mended by what follows.
                position = getattr(error, "pos", self._position)
                cut_short = "Unterminated" in str(error) or len(self._buffer) - position < 16
                line = self._line(position)
                if not (cut_short and self._read_more()):
                    raise UmbrageError(not_json(line, error)) from None
            else:
                # A number may go on past the buffer's end.
                if len(self._buffer) - end > 2 or not self._read_more():
                    self._position = end
                    return value

    def items(self) -> Iterator[Any]:
        return (self.value() for _ in self.positions())

    def positions(self) -> Iterator[None]:
        """The caller reads each item of the list."""
        return self._members("[", "]")

    def skip(self, pattern: re.Pattern[str]) -> bool:
        """Moves past the pattern, if the file starts with it."""
        self.next_character()
        if match := pattern.match(self._buffer, self._position):
            self._position = match.end()
        return bool(match)

    def member_names(self) -> Iterator[str]:
        """The caller reads each key's value."""
        for _ in self._members("{", "}"):
            key = self.value()
            self._expect(":")
            yield str(key)

    def expect_end(self) -> None:
        if self.next_character():
            raise UmbrageError(f"More follows the end of the JSON, on line {self._line(self._position)}.")

    def _members(self, opening: str, closing: str) -> Iterator[None]:
        self._expect(opening)
        while self.next_character() != closing:
            yield
            if self.next_character() != closing:
                self._expect(",")
        self._expect(closing)

    def _expect(self, character: str) -> None:
        found = self.next_character()
        if found != character:
            cause = f"expected {character!r}, found {found!r}" if found else "the file is cut short"
            raise UmbrageError(f"Line {self._line(self._position)} is not valid JSON ({cause}).")
        self._position += 1

    def _line(self, position: int) -> int:
        return self._lines_before + self._buffer.count("\n", 0, position) + 1

    def _read_more(self) -> bool:
        unread = len(self._buffer) - self._position
        if unread > MAX_ROW_CHARACTERS:
            raise row_too_long(f"The record on line {self._line(self._position)}")
        chunk = self._text.read(max(_CHUNK_CHARACTERS, unread))
        if chunk:
            self._lines_before = self._line(self._position) - 1
            self._buffer, self._position = self._buffer[self._position :] + chunk, 0
        return bool(chunk)
