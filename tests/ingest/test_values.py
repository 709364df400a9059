"""Numbers and times, as people write them."""

from datetime import UTC, datetime
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest

from hinkit import InputError
from hinkit.ingest.manifest.filters import Condition
from hinkit.ingest.tables.layout import Layout
from hinkit.ingest.tables.numbers import read_numbers
from hinkit.ingest.tables.reading import read_table
from hinkit.ingest.tables.times import read_times

MOMENT = datetime(2024, 1, 31, 13, 5, tzinfo=UTC).timestamp()
DAY = datetime(2024, 1, 31, tzinfo=UTC).timestamp()


def column(*cells, **layout):
    return read_table(pd.DataFrame({"x": list(cells)}), layout=Layout(**layout))["x"]


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["1.234", "+2", ".5", "1E3", "−4"], [1.234, 2, 0.5, 1000, -4]),
        (["1,234", "2.5"], [1234, 2.5]),
        (["1,234", "2,5"], [1.234, 2.5]),
        (["1.234", "1.234,5", "1\u00a0234,5"], [1234, 1234.5, 1234.5]),
        (["0,125"], [0.125]),
        (["", "n/a", None, "3"], [np.nan, np.nan, np.nan, 3]),
        ([True, False], [1, 0]),
    ],
)
def test_numbers(cells, expected):
    np.testing.assert_array_equal(read_numbers(column(*cells)), expected)


def test_a_stated_decimal_mark_settles_doubt():
    for doubtful in (column("3", "1,234"), column("3", "1.234", separator=";")):
        with pytest.raises(InputError, match=r"row 2.*decimal ="):
            read_numbers(doubtful)
    assert read_numbers(column("1,234", decimal=",")) == [1.234]
    assert read_numbers(column("1,234", decimal=".")) == [1234]


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        (["1", "about 2"], r"'about 2' in the frame, row 2, column 'x' is no number"),
        (["none", "none", "2"], r'missing = \["none"\]'),
        (list("abcdefg"), "Check that this is the right column"),
        (["1,5", "2,5", "3.5"], "'3.5'.* another decimal mark"),
        ([1.0, np.inf], "no finite number"),
    ],
)
def test_bad_numbers(cells, message):
    with pytest.raises(InputError, match=message):
        read_numbers(column(*cells))


@pytest.mark.parametrize(
    "cell",
    [
        *("2024-01-31T13:05:00", "2024-01-31 13:05", "2024-01-31T14:05:00+01:00"),
        *("2024-01-31 13:05:00.0000000 UTC", "2024/01/31 09:35 -0330", "31.01.2024 13:05"),
        *("1/31/2024 1:05 PM", "1/31/24 1:05:00\u202fpm", "Wed, 31 Jan 2024 13:05:00 GMT"),
        *("January 31st, 2024 at 1:05pm", "20240131130500", "45322.54513888889"),
        *("1706706300", "1706706300000", "1.7067063E+15", "1,706,706,300", 1706706300 * 10**9),
        pd.Timestamp("2024-01-31 08:05", tz="America/New_York"),
    ],
)
def test_moments(cell):
    np.testing.assert_array_equal(read_times(column(cell, None)), [MOMENT, np.nan])


@pytest.mark.parametrize("cell", ["2024-01-31", "31-Jan-24", "31/1/24 12:00 AM", 20240131, "45322"])
def test_days(cell):
    assert read_times(column(cell)) == [DAY]


def test_units_may_differ_between_dates_and_a_counter_keeps_its_order():
    assert list(read_times(column(int(MOMENT), int(MOMENT) * 1000))) == [MOMENT, MOMENT]
    assert (np.diff(read_times(column(5, 9 * 10**9, 11 * 10**9))) > 0).all()


def test_a_databases_decimals_are_numbers_whatever_mark_the_text_files_have():
    prices = column(Decimal("1.200"), Decimal("0.300"), Decimal("4.350"), None, decimal=",")
    np.testing.assert_array_equal(read_numbers(prices), [1.2, 0.3, 4.35, np.nan])


@pytest.mark.parametrize(
    ("value", "other"), [("1234567890123456789", "1234567890123456790"), ("cafe\u0301", "cafe")]
)
def test_a_filter_leaves_out_just_the_id_that_it_names(value, other):
    assert Condition.parse(f"x != {value}").holds(column(value, other)).tolist() == [False, True]


def test_a_number_can_mean_nothing():
    for cells in ([-1, 2], ["-1", "2"]):
        numbers = read_numbers(column(*cells, missing=("NULL", "-1")))
        np.testing.assert_array_equal(numbers, [np.nan, 2])


def test_bands_are_named_as_pandas_prints_them():
    bands = read_table(pd.DataFrame({"x": pd.cut([3, 9], [0, 5])}))["x"]
    assert bands.strings().to_pylist() == ["(0, 5]", None]


def test_zones_may_differ_between_rows():
    cells = ("2024-01-31T13:05:00", "2024-01-31T15:05:00+02", "2024-01-31")
    assert list(read_times(column(*cells))) == [MOMENT, MOMENT, DAY]


def test_the_column_decides_the_order_of_day_and_month():
    next_day = DAY + 86_400
    assert list(read_times(column("01/02/2024", "31/01/2024"))) == [next_day, DAY]
    assert list(read_times(column("02/01/2024", "01/31/2024"))) == [next_day, DAY]
    with pytest.raises(InputError, match=r"'01/02/2024' .*row 2.*time_format = \"day-first\""):
        read_times(column("03/03/2024", "01/02/2024"))
    for stated in ("day-first", "%d/%m/%Y"):
        assert read_times(column("01/02/2024", time_format=stated)) == [next_day]


@pytest.mark.parametrize(
    ("cells", "stated", "message"),
    [
        (["31/01/2024", "30/01/2024", "01/31/2024"], None, "row 3.* is not day-first"),
        (["24-01-31"], None, "day-first or year-first"),
        (["2024-01-31", "2024-02-30"], None, "'2024-02-30'.* is no date"),
        (["2024-01-31 13:05 EST"], None, "is no date"),
        (["2024-01-31"], "%d/%m/%Y", "does not fit"),
        (["2024-01-31"], "dayfirst", "Did you mean 'day-first'"),
    ],
)
def test_bad_times(cells, stated, message):
    with pytest.raises(InputError, match=message):
        read_times(column(*cells, time_format=stated))


@pytest.mark.parametrize("unknown", ["9999-12-31 23:59:59", "0001-01-01"])
def test_a_placeholder_is_no_time(load, unknown):
    text = f"u,i,t\na,x,2024-01-02\na,y,{unknown}\n"
    network, report = load("t.csv", {"t.csv": text}, user="u", item="i", time="t")
    assert network.interactions.span == (1704153600, 1704153600)
    assert "kept with no time: 1" in report.notes[0]
