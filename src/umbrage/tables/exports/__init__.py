"""Services' exports as tables with one row a message. `layouts` declares them, and this reads any of them."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from umbrage.tables.columns import is_scanned, simplified
from umbrage.tables.exports.layouts import EACH_ITEM, LAYOUTS, Layout, Route
from umbrage.tables.table import DamagedRow, ReadOptions, Row, Table, table_of
from umbrage.tables.values import nested_value

Message = tuple[Row, Row]  # its own fields, and its context


def recognise(records: Sequence[Row], layouts: Iterable[Layout] = LAYOUTS) -> Layout | None:
    """The first layout that most of these records fit. A scan's own output is never an export."""
    if any(is_scanned(record) for record in records if not isinstance(record, DamagedRow)):
        return None
    for layout in layouts:
        fitting = sum(
            any(layout.fits(*found) for found in _messages(record, layout.route)) for record in records
        )
        if fitting and 2 * fitting >= len(records):
            return layout
    return None


def as_export(table: Table, layouts: Iterable[Layout] = LAYOUTS) -> Table:
    """The messages in the table's rows if it is an export, or else the table itself."""
    layout = recognise(table.sample, layouts)
    if layout is None or (layout.route and _has_own_texts(table)):
        return table
    return export_table(layout, _rows_of_records(table, layout), table.options, table.notes)


def export_table(
    layout: Layout, rows: Iterable[Row], options: ReadOptions, notes: Sequence[str] = ()
) -> Table:
    return table_of(rows, options, export=layout.name, notes=[*notes, f"Read it as {layout.name} messages."])


def message_row(layout: Layout, message: Row, context: Row) -> Row:
    """The message's own columns come first and stay as they are, but for `text`."""
    if layout.repair:
        message = layout.repair(message)
    added = (name for name in layout.columns if name == "text" or name not in message)
    return message | {name: layout.columns[name](message, context) for name in added}


def _has_own_texts(table: Table) -> bool:
    """Whether the texts to judge lie beside the messages, as the user or a column called `text` says."""
    wanted = table.options.text_columns or ["text"]
    own = {simplified(name): name for name in table.columns}
    column, *keys = wanted[0].split(".")
    path = [own.get(simplified(column), ""), *keys]
    return any(isinstance(nested_value(row, path), str) for row in table.sample)


def _rows_of_records(records: Iterable[Row], layout: Layout) -> Iterator[Row]:
    for number, record in enumerate(records, 1):
        if isinstance(record, DamagedRow):
            yield record
            continue
        rows = [message_row(layout, *found) for found in _messages(record, layout.route)]
        if layout.keeps_context:
            shared = {key: value for key, value in record.items() if not isinstance(value, dict | list)}
            rows = [{"record": number} | shared | row for row in rows]
        yield from rows or [DamagedRow(record, f"Record {number} holds no {layout.name} messages.")]


def _messages(value: Any, route: Route, context: Row | None = None) -> Iterator[Message]:
    if not route:
        yield value if isinstance(value, dict) else {"text": value}, context or {}
    elif route[0] == EACH_ITEM:
        for item in value if isinstance(value, list) else ():
            yield from _messages(item, route[1:], context)
    elif isinstance(value, dict):
        for key in sorted(route[0] & value.keys()):
            yield from _messages(value[key], route[1:], (context or {}) | value)
