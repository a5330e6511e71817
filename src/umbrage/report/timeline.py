"""Counted dates into periods, once the whole column has shown how it spells them."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from typing import get_args

from umbrage.errors import UmbrageError
from umbrage.report.dates import Day, Order, Period, Stamp, read_day

MOST_PERIODS = 2000
MOST_UNREAD_SHARE = 0.01
MOST_UNREAD_SPELLINGS = 200  # each can cost a search through every language
# The period that is picked is the shortest that gives few enough points, with enough rows in each.
_PLEASANT_PERIODS = range(31, 101)
_PLEASANT_ROWS = 100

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
    precisions = {day.precision for day in days.values() if day}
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
    return Timeline(period, starts, [str(spelling) for spelling, day in days.items() if not day])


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
