"""JSON Lines, and JSON: an array of records, or an object that holds one, as exports and APIs give."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import islice
from typing import IO, Any

from umbrage.errors import UmbrageError
from umbrage.tables.columns import names_the_text
from umbrage.tables.exports import as_export, export_table, message_row, recognise
from umbrage.tables.exports.layouts import EACH_ITEM, LAYOUTS, Layout, Route
from umbrage.tables.formats.json_cursor import UNREADABLE, JsonCursor, check_nesting, not_json
from umbrage.tables.formats.read_lines import decoded, filled_lines
from umbrage.tables.table import (
    DamagedRow,
    NoTableError,
    Part,
    ReadOptions,
    Row,
    Table,
    choose_part,
    table_of,
)
from umbrage.tables.values import JSON_DECODER

UNREAD_COLUMN = "umbrage_unread_line"
_X_ASSIGNMENT = re.compile(r"window\.YTD\.[\w.]+\s*=")
_OUTLINE_ITEMS = 30
_OUTLINE_FIELDS = 1000


@contextmanager
def read_json_lines(stream: IO[bytes], options: ReadOptions) -> Iterator[Table]:
    with decoded(stream, options.encoding) as text:
        table = table_of(_line_records(text), options)
        damaged = [row for row in table.sample if isinstance(row, DamagedRow)]
        if len(damaged) * 2 > len(table.sample):
            raise UmbrageError(
                f"{damaged[0].problem} JSON Lines has one record a line; for other JSON, pass --format json."
            )
        yield as_export(table)


@contextmanager
def read_json(stream: IO[bytes], options: ReadOptions) -> Iterator[Table]:
    with decoded(stream, options.encoding) as text:
        outline = _outline_of_lone_object(JsonCursor(text))
        text.seek(0)
        cursor = JsonCursor(text)
        if layout := _layout_of(outline, options):
            found = _follow(cursor, layout.route, outline)
            yield export_table(
                layout, (message_row(layout, _row(item), context) for item, context in found), options
            )
        elif (key := _list_of_records(outline, options)) is not None:
            rows = (_row(item) for item, _ in _follow(cursor, (frozenset([key]), EACH_ITEM), {}))
            notes = [f"Read the list {key!r} and left out the rest of the file."]
            yield as_export(table_of(rows, options, notes=notes))
        else:
            yield as_export(table_of(map(_row, _top_records(cursor)), options))


@contextmanager
def read_script(stream: IO[bytes], options: ReadOptions) -> Iterator[Table]:
    """An X archive's files are JSON arrays, each assigned to a variable."""
    with decoded(stream, options.encoding) as text:
        cursor = JsonCursor(text)
        if not cursor.skip(_X_ASSIGNMENT):
            raise NoTableError("The only scripts that Umbrage reads are an X archive's, such as tweets.js.")
        yield as_export(table_of(map(_row, cursor.items()), options))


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
            check_nesting(record, line)
        except UNREADABLE as error:
            yield DamagedRow({UNREAD_COLUMN: line}, not_json(number, error))
            continue
        if isinstance(record, list):
            yield DamagedRow({UNREAD_COLUMN: line}, f"Line {number} is a list, not a record.")
        else:
            yield _row(record)


def _top_records(cursor: JsonCursor) -> Iterator[Any]:
    if cursor.next_character() == "[":
        yield from cursor.items()
        cursor.expect_end()
    while cursor.next_character():  # one record, or JSON Lines under the name .json
        yield cursor.value()


def _outline_of_lone_object(cursor: JsonCursor) -> Row:
    """Empty unless the file is one object."""
    if cursor.next_character() != "{":
        return {}
    outline = _outline(cursor, [layout.route for layout in LAYOUTS])
    return {} if cursor.next_character() else outline


def _outline(cursor: JsonCursor, routes: Sequence[Route]) -> Any:
    """A value with its lists cut short. What lies on one of the `routes` may be too large to read at once."""
    if cursor.next_character() == "[":
        inner = [route[1:] for route in routes if len(route) > 1 and route[0] == EACH_ITEM]
        items = (_outline(cursor, inner) if inner else cursor.value() for _ in cursor.positions())
        first = list(islice(items, _OUTLINE_ITEMS))
        _skip(items)
        return first
    if cursor.next_character() != "{" or not any(routes):
        return cursor.value()
    fields: Row = {}
    for key in cursor.member_names():
        value = _outline(cursor, [route[1:] for route in routes if route and key in route[0]])
        if len(fields) < _OUTLINE_FIELDS:
            fields[key] = value
    return fields


def _layout_of(outline: Row, options: ReadOptions) -> Layout | None:
    layout = recognise([outline], [layout for layout in LAYOUTS if layout.route])
    return layout if layout and (options.sheet is None or options.sheet.lower() in layout.route[0]) else None


def _list_of_records(outline: Row, options: ReadOptions) -> str | None:
    """The key that holds the records, or None where the object is itself the only one."""
    wanted = options.text_columns
    lists = {}
    for key, items in outline.items():
        if isinstance(items, list):
            names = [key, *(name for item in items if isinstance(item, dict) for name in item)]
            is_named = any(names_the_text(name, wanted) for name in names)
            lists[key] = Part(bool(items) * (1 + is_named), items[:1])
    has_own_text = any(
        isinstance(value, str) and names_the_text(key, wanted) for key, value in outline.items()
    )
    best = max((part.likelihood for part in lists.values()), default=0)
    holds_records = any(isinstance(value, dict) and value for value in outline.values())
    if not lists or (options.sheet is None and (best < 2 if has_own_text else best == 0 and holds_records)):
        return None
    return choose_part(lists, options.sheet, "list")


def _follow(cursor: JsonCursor, route: Route, context: Row) -> Iterator[tuple[Any, Row]]:
    """Each value at the end of the route, with the fields of the objects that it lies in."""
    opening = cursor.next_character()
    if not route:
        yield cursor.value(), context
    elif route[0] == EACH_ITEM and opening == "[":
        for _ in cursor.positions():
            yield from _follow(cursor, route[1:], context)
    elif route[0] != EACH_ITEM and opening == "{":
        context = dict(context)
        for key in cursor.member_names():
            if key in route[0]:
                yield from _follow(cursor, route[1:], context)
            else:
                context[key] = _outline(cursor, [])
    else:
        _outline(cursor, [])


def _skip(items: Iterable[Any]) -> None:
    for _ in items:
        pass
