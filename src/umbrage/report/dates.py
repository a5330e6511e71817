"""Dates as people spell them.

A cell is first split into its day, as spelt, and its hour. That is quick, and leaves few distinct days for
the slow part, which also has to see them all before it can tell whether the day or the month comes first.
"""

import re
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta
from functools import cache
from typing import Any, Literal, NamedTuple

from umbrage.extras import needs_extra
from umbrage.tables.values import cell_text, is_blank

Order = Literal["dmy", "mdy", "ymd"]
Period = Literal["hour", "day", "week", "month", "year"]

YEARS = range(1900, 2100)  # outside them, a date is a placeholder or a slip
_LONGEST_SPELLING = 100
_UNIX_EPOCH, _SPREADSHEET_EPOCH = datetime(1970, 1, 1), datetime(1899, 12, 30)

_NUMBER = re.compile(r"(\d+)(?:[.,](\d+))?")
_EXPONENT_FORM = re.compile(r"\d\.\d{6,20}[eE]\+?\d\d?")  # with fewer digits, a spreadsheet has lost the day
_DOTTED_CLOCK = re.compile(r"([./]\d{4},? (?:klo |kl\.? )?\d\d?)\.(\d\d)(?:\.\d\d)?$")
_HAS_A_VALUE = re.compile(r"[^\D0]")  # 0 and 0000-00-00 are how databases spell a missing date
_CLOCK = re.compile(
    r"""
    (?: (?<=\d)[T:_] | (?P<before>[上下]午|午[前後]|오[전후])\s* )?
    (?<!\d) (?P<hour>\d\d?) (?= [:h]\d\d(?!\d) | \s*[ap]\.?\s?m\b )
    (?: [:h](?P<minute>\d\d) (?::\d\d (?:[.,]\d+)? )? )?
    (?: \s* (?P<after>[ap])\.?\s?m\b\.? )?
    (?: \s* (?:Z|UTC|[A-Z]{2,4}T) (?= [+-]\d | (?:\ \d{4})?$ ) )?
    (?: \s* (?P<sign>[+-]) (?P<zone_hours>\d\d?) (?::?(?P<zone_minutes>\d\d))? (?![\d/.-]) )?
    (?: \ [A-Z]{3,5}$ | \s*\([^()]*\)$ )?
    """,
    re.VERBOSE | re.IGNORECASE,
)
_AFTERNOON = ("p", "P", "下午", "午後", "오후")
_THREE_NUMBERS = re.compile(r"\D*(\d{1,4})[-/. 年년]+(\d\d?)[-/. 月월]+(\d{1,4})\D*")
_YEAR_AND_MONTH = re.compile(r"(?P<year>\d{4})[-/. 年년]+(?P<month>\d\d?)[月월]?")
_MONTH_AND_YEAR = re.compile(r"(?P<month>\d\d?)[-/. ]+(?P<year>\d{4})")


class Stamp(NamedTuple):
    """`hour` is in UTC where the cell has an offset, so it may lie outside 0 to 23."""

    day: date | str
    hour: int | None = None


class Day(NamedTuple):
    start: date
    precision: Period = "day"


def stamp(cell: Any) -> Stamp | None:
    """None where the cell does not even try to give a date."""
    if isinstance(cell, datetime):
        if cell.tzinfo and cell.year in YEARS:
            cell = cell.astimezone(UTC)
        return Stamp(cell.date(), cell.hour)
    if isinstance(cell, date):
        return Stamp(cell)
    text = "" if is_blank(cell) else cell_text(cell).strip().removeprefix("'")[:_LONGEST_SPELLING]
    if not _HAS_A_VALUE.search(text):
        return None
    if _EXPONENT_FORM.fullmatch(text):
        text = f"{float(text):f}"
    with suppress(ValueError):
        if number := _NUMBER.fullmatch(text):
            return _counted(number[1], number[2] or "0") or Stamp(text)
        return stamp(datetime.fromisoformat(text) if len(text) > 10 else date.fromisoformat(text))
    clock = _CLOCK.search(text)
    if clock is None:
        return stamp(_DOTTED_CLOCK.sub(r"\1:\2", text)) if _DOTTED_CLOCK.search(text) else Stamp(text)
    hour = int(clock["hour"])
    if half := clock["before"] or clock["after"]:
        hour = hour % 12 + 12 * (half in _AFTERNOON or hour > 12)
    offset = 60 * int(clock["zone_hours"] or 0) + int(clock["zone_minutes"] or 0)
    minutes = 60 * hour + int(clock["minute"] or 0) + (offset if clock["sign"] == "-" else -offset)
    if hour > 24 or offset > 14 * 60:
        return Stamp(text)
    return Stamp(f"{text[: clock.start()]} {text[clock.end() :]}".strip(" ,"), minutes // 60)


def _counted(whole: str, fraction: str) -> Stamp | None:
    """A date that is one number. Its count of digits tells the kinds apart."""
    match len(whole):
        case 4 if not int(fraction):
            return Stamp(whole)
        case 5:
            moment = _SPREADSHEET_EPOCH + timedelta(seconds=round(float(f"{whole}.{fraction}") * 86_400))
            return stamp(moment if int(fraction) else moment.date())
        case 8:
            return stamp(date.fromisoformat(whole))
        case 10 | 12 | 14 if whole.startswith(("19", "20")):  # as Unix time, these would be after 2030
            with suppress(ValueError):
                return stamp(datetime.fromisoformat(f"{whole[:8]}T{whole[8:]}"))
    if len(whole) in (9, 10, 12, 13, 15, 16, 18, 19):  # seconds, or their thousandths, millionths and so on
        return stamp(_UNIX_EPOCH + timedelta(seconds=int(whole[: 9 + len(whole) % 3])))
    return None


def read_day(spelling: date | str, order: Order) -> Day | None:
    """None where it is no date. `order` matters only where the spelling leaves it open."""
    with suppress(ValueError):
        day = Day(spelling) if isinstance(spelling, date) else _parsed(" ".join(spelling.split()), order)
        if day and day.start.year in YEARS:
            return day
    return None


def _parsed(text: str, order: Order) -> Day | None:
    if numbers := _THREE_NUMBERS.fullmatch(text):
        return Day(_ordered(numbers.groups(), order))
    if month := _YEAR_AND_MONTH.fullmatch(text) or _MONTH_AND_YEAR.fullmatch(text):
        return Day(date(int(month["year"]), int(month["month"]), 1), "month")
    if text.isdecimal():
        return Day(date(int(text[:5]), 1, 1), "year") if len(text) == 4 else None
    return _with_month_name(text)


def _ordered(numbers: tuple[str, ...], order: Order) -> date:
    parts = dict(zip("ymd" if len(numbers[0]) == 4 else order, numbers, strict=True))
    if len(parts["y"]) not in (2, 4) or len(parts["d"]) > 2:
        raise ValueError(numbers)
    year = int(parts["y"])
    if len(parts["y"]) == 2:
        year += 1900 if year >= 69 else 2000
        # Posts are not from the future, which tells 31/01/24 from 24 January 2031.
        if year > date.today().year + 1:
            raise ValueError(numbers)
    return date(year, int(parts["m"]), int(parts["d"]))


@cache
def _with_month_name(text: str) -> Day | None:
    numbers = [len(number) for number in re.findall(r"\d+", text)]
    if not (numbers == [4] or len(numbers) == 2):
        return None
    # The library would drop a dash before a year as if it began a time zone.
    found = _name_parser(numbers[0] == 4).get_date_data(text.replace("-", " "))
    if found.date_obj is None or found.period != ("day" if len(numbers) == 2 else "month"):
        return None
    return Day(found.date_obj.date(), found.period)


@cache
def _name_parser(year_first: bool) -> Any:
    with needs_extra("report"):
        from dateparser.date import DateDataParser  # slow to import, and seldom needed

    settings: Any = {
        "PARSERS": ["absolute-time"],
        "REQUIRE_PARTS": ["month", "year"],
        "PREFER_DAY_OF_MONTH": "first",
        "DATE_ORDER": "YMD" if year_first else "DMY",
    }
    return DateDataParser(settings=settings, try_previous_locales=True)
