"""Which columns a report breaks a corpus down by: those asked for, or else a chat's own."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from operator import methodcaller
from typing import Any, NamedTuple

from umbrage.errors import UmbrageError
from umbrage.report.dates import Stamp, stamp
from umbrage.report.sources import Source, has_verdicts
from umbrage.report.timeline import refuse_if_no_dates
from umbrage.tables import Row, Table
from umbrage.tables.columns import find_column, simplified
from umbrage.tables.values import nested_value

Cell = Callable[[Row], Any]

FILE = "file"  # as a column, the name of each row's file


class Cells(NamedTuple):
    """What gets each breakdown's value from one file's rows."""

    by: Mapping[str, Cell]
    time: Cell | None


@dataclass
class Breakdowns:
    """What a first look at every file found. Columns go by the name that the report shows."""

    by: list[str] = field(default_factory=list)
    time: str | None = None
    unasked: set[str] = field(default_factory=set)
    files: list[tuple[Source, Cells]] = field(default_factory=list)
    # Raw files are read through, so that a fault shows before the long scan and not after it.
    raw_stamps: Counter[Stamp | None] = field(default_factory=Counter)
    has_scanned_files: bool = False
    notes: list[str] = field(default_factory=list)


def find_breakdowns(
    sources: Sequence[Source], by: Sequence[str] | None, time: str | None, *, needs_time: bool
) -> Breakdowns:
    """A `by` or `time` of None stands for the columns that exports have. A file may lack a column."""
    found = Breakdowns()
    wanted = ["channel", "author"] if by is None else list(by)
    own_names: dict[str, str] = {}  # of the wanted columns that some file has
    columns: dict[str, None] = {}
    files = []
    for source in sources:
        with source.open() as table:
            if not table.columns:
                continue
            columns |= dict.fromkeys(table.columns)
            cells = {name: _cell(table, name, is_role=by is None) for name in wanted}
            own_names = {name: cell[0] for name, cell in cells.items() if cell} | own_names
            dates = _dates(table, time, found, is_asked=needs_time or time is not None)
            found.has_scanned_files |= has_verdicts(table)
            if not has_verdicts(table):
                found.raw_stamps.update(stamp(dates(row)) if dates else None for row in table)
            files.append((has_verdicts(table), source, cells, dates))
    if not files:
        raise UmbrageError(f"{sources[0].name} is empty." if len(sources) == 1 else "The files are empty.")
    if time and not found.time:
        find_column(time, list(columns))
    if needs_time and not found.time:
        raise UmbrageError("The use of --date-order or --period needs --time.")

    by_file = by is None and "channel" not in own_names
    for name in [name for name in by or () if name not in own_names]:
        by_file = simplified(name) == FILE or bool(find_column(name, list(columns)))
    own_names = {name: own_names[name] for name in wanted if name in own_names}
    found.by = [FILE] * by_file + list(dict.fromkeys(own_names.values()))
    found.unasked = set(found.by if by is None else ())
    # Scanned files go first: if they do not match the model, no time has gone into the raw ones.
    for _, source, cells, dates in sorted(files, key=lambda file: not file[0]):
        getters = {own_names[name]: cell[1] for name, cell in cells.items() if cell}
        if by_file:
            getters[FILE] = partial(lambda name, _row: name, source.name)
        found.files.append((source, Cells(getters, dates)))
    return found


def _dates(table: Table, wanted: str | None, found: Breakdowns, *, is_asked: bool) -> Cell | None:
    column = _cell(table, wanted or "time", is_role=not wanted)
    if column is None:
        return None
    name, cell = column
    try:
        refuse_if_no_dates(stamp(cell(row)) for row in table.sample)
    except UmbrageError:
        if is_asked:
            raise
        found.notes = [f"The column {name!r} does not hold dates, so it is not in a timeline."]
        return None
    found.time = found.time or name
    return cell


def _cell(table: Table, wanted: Any, *, is_role: bool) -> tuple[str, Cell] | None:
    """A column's name, and what gets its cell. `user.name` looks inside the records of `user`."""
    if is_role:
        name = table.message_column(wanted)
        return (wanted, methodcaller("get", name)) if name else None
    keys = wanted.split(".")
    if len(keys) > 1 and any(nested_value(row, keys) is not None for row in table.sample):
        return wanted, partial(nested_value, keys=keys)
    with suppress(UmbrageError):
        name = table.column(wanted)
        return name, methodcaller("get", name)
    return None
