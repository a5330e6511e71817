"""JSON Lines, and JSON: an array of records, or an object that holds one, as exports and APIs give."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, Any

from umbrage.errors import UmbrageError
from umbrage.tables.columns import names_the_text
from umbrage.tables.formats.json_cursor import UNREADABLE, JsonCursor, not_json
from umbrage.tables.formats.read_lines import decoded, filled_lines
from umbrage.tables.table import DamagedRow, ReadOptions, Row, Table, choose_part, peek
from umbrage.tables.values import JSON_DECODER

UNREAD_COLUMN = "umbrage_unread_line"


@contextmanager
def read_json_lines(stream: IO[bytes], options: ReadOptions) -> Iterator[Table]:
    with decoded(stream, options.encoding) as text:
        yield _table(_line_records(text), options)


@contextmanager
def read_json(stream: IO[bytes], options: ReadOptions) -> Iterator[Table]:
    with decoded(stream, options.encoding) as text:
        key = _find_records(JsonCursor(text), options)
        text.seek(0)
        table = _table(map(_row, _records(JsonCursor(text), key)), options)
        if key is not None:
            table.notes.append(f"Read the list {key!r} and left out the rest of the file.")
        yield table


def _table(rows: Iterator[Row], options: ReadOptions) -> Table:
    sample, rows = peek(rows)
    whole = [row for row in sample if not isinstance(row, DamagedRow)]
    if len(whole) * 2 < len(sample):
        problem = next(row.problem for row in sample if isinstance(row, DamagedRow))
        raise UmbrageError(f"{problem} JSON Lines has one record a line; for other JSON, pass --format json.")
    return Table(columns=list({key: None for row in whole for key in row}), rows=rows, options=options)


def _row(record: Any) -> Row:
    if isinstance(record, dict):
        return record
    if isinstance(record, list):
        return {f"column_{position}": cell for position, cell in enumerate(record, 1)}
    return {"text": record}


def _line_records(text: IO[str]) -> Iterator[Row]:
    for number, line in filled_lines(text):
        try:
            record = JSON_DECODER.decode(line)
        except UNREADABLE as error:
            yield DamagedRow({UNREAD_COLUMN: line}, not_json(number, error))
            continue
        if isinstance(record, list):
            yield DamagedRow({UNREAD_COLUMN: line}, f"Line {number} is a list, not a record.")
        else:
            yield _row(record)


def _find_records(cursor: JsonCursor, options: ReadOptions) -> str | None:
    """The key that holds the records, or None where they are at the top of the file."""
    if cursor.next_character() != "{":
        return None
    likelihoods = {}
    has_own_text = False
    for key in cursor.member_names():
        named = names_the_text(key, options.column)
        if cursor.next_character() != "[":
            has_own_text |= isinstance(cursor.value(), str) and named
            continue
        likelihoods[key] = 0
        for position, item in enumerate(cursor.items()):
            if position < 20:
                holds_text = isinstance(item, dict) and any(
                    names_the_text(name, options.column) for name in item
                )
                likelihoods[key] = max(likelihoods[key], 2 if named or holds_text else 1)
    if cursor.next_character():
        return None  # JSON Lines under the name .json
    if not likelihoods or (has_own_text and options.sheet is None and max(likelihoods.values()) < 2):
        return None  # a single record
    return choose_part(likelihoods, options.sheet, "list")


def _records(cursor: JsonCursor, wanted: str | None) -> Iterator[Any]:
    if wanted is not None:
        for key in cursor.member_names():
            for item in cursor.items() if cursor.next_character() == "[" else [cursor.value()]:
                if key == wanted:
                    yield item
    elif cursor.next_character() == "[":
        yield from cursor.items()
        cursor.expect_end()
    else:
        while cursor.next_character():
            yield cursor.value()
