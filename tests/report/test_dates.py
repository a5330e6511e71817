from collections import Counter
from datetime import UTC, date, datetime, timedelta, timezone

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from umbrage import UmbrageError
from umbrage.report.dates import stamp
from umbrage.report.timeline import timeline


def read(cells, order=None, period="day"):
    stamps = [stamp(cell) for cell in cells]
    starts = timeline(Counter(stamps), order, period).starts
    return [starts.get(each) for each in stamps]


def period_of(cells):
    return timeline(Counter(map(stamp, cells)), None, None).period


# fmt: off
DAYS = [
    "2024-01-31", " 2024/1/31 ", "2024.01.31.", "20240131", 20240131, "31/01/2024", "1/31/2024",
    "31.1.2024", "31. 1. 2024", "31-01-24", "1/31/24", "31 January 2024", "Jan 31, 2024",
    "January 31st, 2024", "31-Jan-24", "31-JAN-2024", "31JAN2024", "2024-Jan-31",
    "Wednesday, January 31, 2024", "Wed 31/01/2024", "31. Januar 2024", "mercredi 31 janvier 2024",
    "31 de enero de 2024", "31 января 2024 г.", "2024年1月31日", "2024년 1월 31일", "٣١/٠١/٢٠٢٤", "45322",
    45322, 45322.0, date(2024, 1, 31), "31\u00a0Jan\u00a02024", "2024-W05-3",
]
HOURS = [
    "2024-01-31T14:05:09Z", "2024-01-31 14:05:09.123456789", "2024-01-31T09:05:00-05:00",
    "2024-01-31 14:05 UTC", "2024-02-01T00:05:00+1000", "2024-01-31 19:35:00 +0530",
    "2024-01-31 15:05:00 +0100 CET", "20240131T140509Z", "20240131140509",
    "Wed Jan 31 14:05:09 +0000 2024", "Wed, 31 Jan 2024 09:05:09 -0500",
    "Wed Jan 31 14:05:09 UTC 2024",
    "Wed Jan 31 2024 15:05:09 GMT+0100 (Central European Standard Time)",
    "31/Jan/2024:14:05:09 +0000", "1/31/2024 2:05 PM", "1/31/24, 2:05\u202fp.m.",
    "Jan 31, 2024 at 2pm", "2:05 PM · Jan 31, 2024", "14:05 31.01.2024", "31.01.2024, 14:05 Uhr",
    "31/01/2024 à 14h05", "2024/1/31 下午2:05", "2024-01-31 02:05 PM", "31.1.2024 14.05.09", 1706709909,
    "1706709909.5", 1706709909000, "1706709909000000000", "1.706709909E+09", "45322,587",
    datetime(2024, 1, 31, 14, 5), datetime(2024, 1, 31, 15, tzinfo=timezone(timedelta(hours=1))),
]
# fmt: on


@pytest.mark.parametrize("cell", DAYS)
def test_spellings_of_a_day(cell):
    assert read([cell]) == [datetime(2024, 1, 31)]


@pytest.mark.parametrize("cell", HOURS)
def test_spellings_of_an_hour(cell):
    assert read([cell], period="hour") == [datetime(2024, 1, 31, 14)]


@settings(derandomize=True, max_examples=150, deadline=None)
@given(
    st.datetimes(datetime(1995, 1, 1), datetime(2025, 1, 1)),
    st.integers(-44, 56),
    st.sampled_from(
        ["%d/%m/%Y %H:%M %z", "%a %b %d %H:%M:%S %z %Y", "%d.%m.%y %I:%M %p %z", "%Y-%m-%dT%H:%M%z"]
    ),
)
def test_a_moment_in_any_zone_comes_back_in_utc(moment, quarters, pattern):
    local = moment.replace(tzinfo=UTC).astimezone(timezone(timedelta(minutes=15 * quarters)))
    cells = [local.strftime(pattern), "2000-01-01 01:00"]
    assert read(cells, "dmy", "hour")[0] == moment.replace(minute=0, second=0, microsecond=0)


def test_one_plain_date_settles_the_order_for_the_whole_column():
    assert read(["01/02/2024", "13/02/2024"])[0] == datetime(2024, 2, 1)
    assert read(["01/02/2024", "02/13/2024"])[0] == datetime(2024, 1, 2)
    assert read(["01/01/2024", "02/02/2024"])[1] == datetime(2024, 2, 2)


def test_an_open_order_is_named_and_never_guessed():
    with pytest.raises(
        UmbrageError, match=r"'01/02/2024' could be 1 February 2024 or 2 January.*--date-order"
    ):
        read(["01/02/2024 10:00", "03/04/2024 11:00", "2024-05-20"])
    assert read(["01/02/2024"], "mdy") == [datetime(2024, 1, 2)]
    assert read(["21/02/03"], "ymd") == [datetime(2021, 2, 3)]


def test_mixed_orders_are_refused():
    with pytest.raises(UmbrageError, match="mix orders"):
        read(["13/01/2024", "01/13/2024"])


@pytest.mark.parametrize(
    "cell", ["3 days ago", "Jan 31", "31 Jan", "Jan-24", "14:05", "17", "2024-02-30", "9999-12-31", "1.7E+09"]
)
def test_what_is_no_whole_date_is_not_made_into_one(cell):
    with pytest.raises(UmbrageError, match="Cannot read 1 of 1 rows"):
        read([cell])


def test_missing_dates_and_a_rare_slip_are_left_out():
    missing = [None, "", " ", "n/a", "0000-00-00 00:00:00", 0, float("nan"), "2024-13-45"]
    assert read(missing + ["2024-01-31"] * 100)[: len(missing) + 1] == [None] * 8 + [datetime(2024, 1, 31)]


@pytest.mark.parametrize(
    ("cells", "period"),
    [
        (["2024-01-31 08:00", "2024-01-31 20:00"], "hour"),
        (["2024-01-30 00:00", "2024-01-31 00:00"], "day"),
        (["2024-01-01", "2024-05-01"], "week"),
        (["2024-01", "02/2024", "March 2024"], "month"),
        (["2023", 2024.0], "year"),
    ],
)
def test_the_period_suits_the_dates(cells, period):
    assert period_of(cells) == period


def test_a_period_finer_than_the_dates_is_refused():
    with pytest.raises(UmbrageError, match="only the month"):
        read(["2024-01"], period="day")


def test_weeks_start_on_monday():
    assert read(["2024-01-28", "2024-01-29"], period="week") == [datetime(2024, 1, 22), datetime(2024, 1, 29)]


@pytest.mark.parametrize(
    ("others", "strays"),
    [
        (["1970-01-01"] * 900, 1),
        (["1905", "2099-01-01"], 2),
        (["2023-12-20", "2024-02-25"], 0),  # near enough
        (["2010-01-01"] * 100, 0),  # too many to be slips
    ],
)
def test_only_a_few_far_dates_and_the_unix_zero_are_set_apart(others, strays):
    cells = [f"2024-01-{1 + n % 30:02}" for n in range(3000)] + others
    assert len(timeline(Counter(map(stamp, cells)), None, None).strays) == strays
