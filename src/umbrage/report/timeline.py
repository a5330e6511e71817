"""Counted dates into periods, once the whole column has shown how it spells them."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from itertools import accumulate
from typing import get_args

from umbrage.errors import UmbrageError
from umbrage.report.dates import Day, Order, Period, Stamp, read_day

MOST_PERIODS = 2000
MOST_UNREAD_SHARE = 0.01
MOST_UNREAD_SPELLINGS = 200  # each can cost a search through every language
_MOST_UNREAD_FIRST_ROWS = 100  # of the 200 that a table shows at first
# The period that is picked is the shortest that gives few enough points, with enough rows in each.
_PLEASANT_PERIODS = range(31, 101)
_PLEASANT_ROWS = 100
# At most one row in this many, at each end, can be set apart as a stray; or one row, if there are enough.
_ROWS_FOR_A_STRAY, _ROWS_FOR_THE_FIRST_STRAY = 100, 20
_UNIX_ZERO = (date(1969, 12, 31), date(1970, 1, 1))  # in any time zone

PERIOD_LENGTHS: dict[Period, timedelta] = {
    "hour": timedelta(hours=1),
    "day": timedelta(days=1),
    "week": timedelta(weeks=1),
    "month": timedelta(days=31),
    "year": timedelta(days=366),
}
PERIOD_FORMATS = {
    "hour": "%Y-%m-%d %H:00",
    "day": "%Y-%m-%d",
    "week": "%Y-%m-%d",
    "month": "%Y-%m",
    "year": "%Y",
}


@dataclass(frozen=True)
class Timeline:
    period: Period
    starts: dict[Stamp, datetime]  # the start of each readable stamp's period
    unread: list[str]  # the spellings that are no date
    strays: dict[Stamp, datetime]  # dated so far from the rest that they would flatten the chart


def timeline(rows: Mapping[Stamp | None, int], order: Order | None, period: Period | None) -> Timeline:
    """`rows` counts the rows of each stamp. An `order` or `period` of None is worked out from them."""
    stamps = [each for each in rows if each]
    spellings: Counter[date | str] = Counter()
    for each in stamps:
        spellings[each.day] += rows[each]
    if not spellings:
        raise UmbrageError("The --time column holds no dates.")
    days = _read_days(spellings, order)
    moments = {
        each: datetime.combine(day.start, time()) + timedelta(hours=each.hour or 0)
        for each in stamps
        if (day := days[each.day])
    }
    strays = _strays(moments, rows)
    moments = {each: moment for each, moment in moments.items() if each not in strays}
    precisions = {day.precision for each in moments if (day := days[each.day])}
    # Spreadsheets give a plain date the time 00:00.
    if all(each.hour is not None for each in moments) and any(each.hour for each in moments):
        precisions.discard("day")
    periods = list(PERIOD_LENGTHS)
    usable = periods[max(map(periods.index, precisions), default=0) :]
    if period and period not in usable:
        raise UmbrageError(f"Some dates give only the {usable[0]}, so --period cannot be {period}.")

    span = max(moments.values()) - min(moments.values())
    most = min(max(spellings.total() // _PLEASANT_ROWS, _PLEASANT_PERIODS[0]), _PLEASANT_PERIODS[-1])
    fitting = (each for each in usable if span <= most * PERIOD_LENGTHS[each])
    period = period or next(fitting, usable[-1])
    starts = {each: _start(moment, period) for each, moment in moments.items()}
    if len(set(starts.values())) > MOST_PERIODS:
        raise UmbrageError(f"The dates fill over {MOST_PERIODS:,} {period}s. Choose a longer --period.")
    return Timeline(period, starts, [str(spelling) for spelling, day in days.items() if not day], strays)


def refuse_if_no_dates(stamps: Iterable[Stamp | None]) -> None:
    """A look at a column's first rows, since counting a long column of other values would fill the memory."""
    spellings = Counter(each.day for each in stamps if each)
    unread = [day for day in spellings if not any(read_day(day, order) for order in get_args(Order))]
    if (count := sum(map(spellings.__getitem__, unread))) > _MOST_UNREAD_FIRST_ROWS:
        raise _not_dates(unread[0], f"{count:,} of the first {spellings.total():,} rows", None)


def period_number(start: datetime, period: Period) -> int:
    """Periods that follow each other have numbers that do."""
    if period in ("month", "year"):
        return start.year if period == "year" else 12 * start.year + start.month
    return (start - datetime.min) // PERIOD_LENGTHS[period]


def _strays(moments: Mapping[Stamp, datetime], rows: Mapping[Stamp | None, int]) -> dict[Stamp, datetime]:
    """A zero written as a date, and the few rows beyond a gap that is longer than the rest's whole span."""
    real = [each for each in moments if moments[each].date() not in _UNIX_ZERO] or list(moments)
    real.sort(key=moments.__getitem__)
    times, reached = [moments[each] for each in real], list(accumulate(rows[each] for each in real))
    spare = max(reached[-1] // _ROWS_FOR_A_STRAY, reached[-1] >= _ROWS_FOR_THE_FIRST_STRAY)
    first, last = bisect_right(reached, spare), bisect_right(reached, reached[-1] - spare - 1)
    gap = max(times[last] - times[first], PERIOD_LENGTHS["month"])
    while first > 0 and times[first] - times[first - 1] <= gap:
        first -= 1
    while last < len(times) - 1 and times[last + 1] - times[last] <= gap:
        last += 1
    low, high = times[first] - PERIOD_LENGTHS["day"], times[last] + PERIOD_LENGTHS["day"]
    return {each: moment for each, moment in moments.items() if not low <= moment <= high}


def _read_days(spellings: Counter[date | str], order: Order | None) -> dict[date | str, Day | None]:
    """By the order that reads most rows. Where two do equally well and disagree, the user must choose."""
    orders = [order] if order else get_args(Order)
    readings: dict[Order, dict[date | str, Day | None]] = {each: {} for each in orders}
    hopeless = []
    for spelling in spellings:
        for each, days in readings.items():
            days[spelling] = read_day(spelling, each)
        if not any(days[spelling] for days in readings.values()):
            hopeless.append(spelling)
            if len(hopeless) > MOST_UNREAD_SPELLINGS:
                raise _not_dates(hopeless[0], f"over {MOST_UNREAD_SPELLINGS} values", order)

    unread = {
        each: sum(spellings[spelling] for spelling, day in days.items() if not day)
        for each, days in readings.items()
    }
    best, *rivals = [each for each in orders if unread[each] == min(unread.values())]
    days = readings[best]
    if unread[best] > MOST_UNREAD_SHARE * spellings.total():
        example = next(spelling for spelling, day in days.items() if not day)
        if example not in hopeless:
            raise UmbrageError(
                f"The dates mix orders of day and month: {example!r} does not fit the others, which are "
                f"{best}. Spell them all one way, such as 2024-01-31."
            )
        raise _not_dates(example, f"{unread[best]:,} of {spellings.total():,} rows", order)
    for rival in rivals:
        for spelling, day in days.items():
            if (other := readings[rival][spelling]) != day:
                meanings = " or ".join(f"{each.start:%d %B %Y}".lstrip("0") for each in (day, other) if each)
                raise UmbrageError(
                    f"The date {spelling!r} could be {meanings}, and no other date settles the order of day "
                    f"and month. Pass --date-order {best} or --date-order {rival}."
                )
    return days


def _not_dates(example: date | str, amount: str, order: Order | None) -> UmbrageError:
    return UmbrageError(
        f"Cannot read {amount} of the --time column as dates{f' in the order {order}' if order else ''}, "
        f"such as {str(example)!r}. Name another column, or spell the dates like 2024-01-31."
    )


def _start(moment: datetime, period: Period) -> datetime:
    day = moment.replace(hour=0)
    match period:
        case "hour":
            return moment
        case "day":
            return day
        case "week":
            return day - timedelta(days=day.weekday())
        case "month":
            return day.replace(day=1)
        case "year":
            return day.replace(month=1, day=1)
