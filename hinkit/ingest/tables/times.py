"""Times as people write them, as seconds since 1970. A time with no zone counts as UTC."""

import re
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from hinkit.core.arrays import Floats
from hinkit.errors import InputError, choices
from hinkit.ingest.tables.columns import Column, mask
from hinkit.ingest.tables.layout import setting
from hinkit.ingest.tables.numbers import NOTHING, as_floats, is_numeric, read_numbers, remedy

_DAY = 86_400
_PER_SECOND = {"s": 1, "ms": 1e3, "us": 1e6, "ns": 1e9}
# Spreadsheets count days from 30 December 1899.
_SERIAL_OF_1970 = 25_569
_EARLIEST_UNIX_TIME = 1e8
# Databases write 0001-01-01 and 9999-12-31 for "unknown". Ages would be counted from the latter.
_FIRST_DAY, _LAST_DAY = -62_135_596_800, 253_402_214_400
_UNITS = ("seconds", "milliseconds", "spreadsheet")

# Where the year, the month and the day stand in a date.
_ORDERS = {"day-first": (2, 1, 0), "month-first": (2, 0, 1), "year-first": (0, 1, 2)}
_MONTH_NAMES = (
    "january february march april may june july august september october november december"
)
_MONTHS = {
    name[:length]: str(number)
    for number, name in enumerate(_MONTH_NAMES.split(), 1)
    for length in range(3, len(name) + 1)
}
# Far more than centuries have, so such a column holds something else and need not be read whole.
_MAX_DAYS = 100_000
_WEEKDAY_OR_ORDINAL = re.compile(r"^(mon|tue|wed|thu|fri|sat|sun)[a-z]*|(?<=\d)(st|nd|rd|th)\b")
_D, _M = "(0[1-9]|[12][0-9]|3[01])", "(0[1-9]|1[0-2])"
# A number may have lost its first zero.
_RUN_TOGETHER = (
    rf"^((([1-9]|{_D}){_M}|([1-9]|{_M}){_D})(19|20)?\d\d|([1-9]|{_M})\.?(19|20)\d\d"
    rf"|\d\d{_M}{_D}|(19|20)\d\d{_M})(\.0)?$"
)
_DAY_AND_CLOCK = (
    r"(?is)^(?P<day>.*?)(?:[T\s,]+(?:at )?(?P<hour>[01]?\d|2[0-3]):(?P<minute>[0-5]\d)"
    r"(?::(?P<second>[0-6]\d(?:[.,]\d+)?))?[\s\x{202f}]?(?P<half>[ap]m)?\s?(?:Z|UTC|GMT)?"
    r"(?:(?P<zone_hour>[+-]\d\d):?(?P<zone_minute>\d\d)?)?)?$"
)


def read_times(column: Column) -> Floats:
    """NaN stands for a blank cell. The whole column decides whether the day or month is first."""
    seconds = _as_written(column)
    is_unknown = (seconds >= _LAST_DAY) & (seconds <= _LAST_DAY + _DAY) | (seconds == _FIRST_DAY)
    return np.where(is_unknown, np.nan, seconds) if is_unknown.any() else seconds


def _as_written(column: Column) -> Floats:
    cells, stated = column.cells, column.layout.time_format
    if pa.types.is_date(cells.type):
        cells = cells.cast(pa.timestamp("s"))
    if pa.types.is_timestamp(cells.type) or pa.types.is_duration(cells.type):
        return _seconds(cells)
    if stated and "%" in stated:
        return _by_pattern(column, stated)
    if stated and stated not in (known := (*_ORDERS, *_UNITS)):
        raise InputError(
            f"Unknown time_format {stated!r}. {choices(stated, known)} "
            "A pattern such as '%d/%m/%Y %H:%M' also works."
        )
    if is_numeric(cells.type) or stated in _UNITS:
        return _from_numbers(column, read_numbers(column))
    # Cells that a program wrote need no tidying, which would take longer than reading them.
    is_bare = pa.types.is_string(cells.type) and not column.layout.missing
    if is_bare and (seconds := _as_standard(column, cells)) is not None:
        return seconds
    texts = column.strings(NOTHING)
    if (seconds := _as_standard(column, texts)) is not None:
        return seconds
    if mask(pc.match_substring_regex(texts.drop_null()[:100], r"^[\d,]+(\.\d+)?$")).mean() > 0.5:
        return _from_numbers(column, read_numbers(column))
    return _from_dates(column, texts)


def _as_standard(column: Column, texts: pa.Array) -> Floats | None:
    """None unless all are plain numbers, or all are in ISO 8601."""
    # Trying a sample first spares a pass over a column that is of another kind.
    sample = texts.drop_null()[:100]
    for kind in (pa.float64(), pa.timestamp("us"), pa.timestamp("us", "UTC")):
        try:
            sample.cast(kind)
            cells = texts.cast(kind)
        except pa.ArrowInvalid:
            continue
        if kind != pa.float64():
            return _seconds(cells)
        return _from_numbers(column, read_numbers(replace(column, cells=cells)))
    return None


def _seconds(stamps: pa.Array) -> Floats:
    return as_floats(stamps.cast(pa.int64())) / _PER_SECOND[stamps.type.unit]


def _by_pattern(column: Column, pattern: str) -> Floats:
    texts = column.strings(NOTHING)
    if re.fullmatch(r"(%[YymdHMS])+", pattern):
        # As a number, 010124 loses its first zero, and may gain a fraction.
        digits = len(pattern) + 2 * pattern.count("%Y")
        texts = pc.replace_substring_regex(texts, r"\.0$", "")
        texts = pc.if_else(pc.match_substring_regex(texts, "^(0+|-1)$"), None, texts)
        texts = pc.replace_substring_regex(texts, rf"^\d{{{digits - 1}}}$", r"0\0")
    try:
        stamps = pd.to_datetime(texts.to_pandas(), format=pattern, errors="coerce", utc=True)
    except (ValueError, re.error) as error:
        raise InputError(f"The time_format {pattern!r} cannot be used: {error}.") from None
    seconds = _seconds(pa.array(stamps))
    if (bad := np.isnan(seconds) & mask(texts.is_valid())).any():
        raise column.refuse(bad, f"does not fit the time_format {pattern!r}. Mend one of them.")
    return seconds


def _from_numbers(column: Column, numbers: Floats) -> Floats:
    unit = column.layout.time_format
    # Among dates, these stand for "unknown".
    dates = np.where((numbers == 0) | (numbers == -1), np.nan, numbers)
    if unit not in _UNITS:
        for pattern, scale in (("%Y%m%d", 1), ("%Y%m%d%H%M", 10**4), ("%Y%m%d%H%M%S", 10**6)):
            if _all_between(column, dates, 1900_01_01 * scale, 2100_00_00 * scale, pattern):
                return _by_pattern(column, pattern)
        if _all_between(column, dates, 20_000, 60_000, "spreadsheet"):
            unit = "spreadsheet"
        if (dates < 10**8).any():
            _refuse_run_together(column, dates, is_serial=unit == "spreadsheet")
    if unit == "spreadsheet":
        return np.round((dates - _SERIAL_OF_1970) * _DAY, 3)
    if unit in _UNITS:
        return numbers / (1e3 if unit == "milliseconds" else 1)
    # Ten billion seconds is the year 2286, so a larger number counts a finer unit.
    scales = 1e3 ** np.searchsorted([1e10, 1e13, 1e16], np.nan_to_num(np.abs(numbers)))
    # Rows may differ in their unit only if all are dates. A counter must keep its order.
    is_counter = ((numbers > 0) & (numbers / scales < _EARLIEST_UNIX_TIME)).any()
    return numbers / (scales.max() if is_counter else scales)


def _all_between(column: Column, numbers: Floats, low: int, high: int, form: str) -> bool:
    """If only a few are outside, such as 99999999 for "never", those are refused."""
    fits = (low <= numbers) & (numbers < high)
    odd = ~fits & ~np.isnan(numbers)
    if odd.any() and _are_few(numbers[odd], numbers[fits]):
        raise column.refuse(
            odd,
            f"is no date, though the other rows look like dates ({form}). {remedy(column, odd)} "
            f"If none is a date, set {setting('time_format', 'seconds')}.",
        )
    return bool(fits.any() and not odd.any())


def _are_few(odd: Floats, others: Floats) -> bool:
    usual = len(pd.unique(others))
    return usual > 0 and len(pd.unique(odd)) <= max(min(usual, 3), usual / 20)


def _refuse_run_together(column: Column, numbers: Floats, is_serial: bool) -> None:
    """As numbers, 311223 and 12.2023 would come after 010124 and 01.2024."""
    written = column.strings(NOTHING)
    fits = mask(pc.match_substring_regex(written, _RUN_TOGETHER))
    if is_serial:
        # A spreadsheet's days have no zero in front.
        fits &= mask(pc.starts_with(written, "0"))
    if _are_few(numbers[~fits & ~np.isnan(numbers)], numbers[fits]):
        pattern = "%d%m%y" if len(str(written[int(fits.argmax())])) < 7 else "%d%m%Y"
        raise column.refuse(
            fits,
            "may be a date with its parts run together. State its pattern, such as "
            f"{setting('time_format', pattern)}, or 'seconds' if it is a plain number.",
        )


def _from_dates(column: Column, texts: pa.Array) -> Floats:
    coded = texts.dictionary_encode()
    parts = pc.extract_regex(coded.dictionary, _DAY_AND_CLOCK)
    days = parts.field("day").dictionary_encode()
    day_of_row = days.indices.take(coded.indices)
    written, stated = days.dictionary[:_MAX_DAYS].to_pylist(), column.layout.time_format
    orders = [stated] if stated else list(_ORDERS)
    is_filled = mask(texts.is_valid())
    readings = {}
    for order in orders:
        unread = [None] * (len(days.dictionary) - len(written))
        starts = pa.array([*(_midnight(day, order) for day in written), *unread], pa.float64())
        readings[order] = as_floats(starts.take(day_of_row))
    if not stated and not _may_be_year_first(written, readings):
        orders.remove("year-first")
        del readings["year-first"]
    failures = {order: np.isnan(seconds) & is_filled for order, seconds in readings.items()}
    fitting = [order for order in orders if not failures[order].any()]
    if not fitting:
        if (never := np.logical_and.reduce(list(failures.values()))).any():
            raise column.refuse(
                never,
                f"is no {stated + ' ' if stated else ''}date or time that hinkit knows. "
                f"{remedy(column, never)} Another spelling can be "
                'stated as a pattern, such as time_format = "%d/%m/%Y %H.%M".',
            )
        order = min(orders, key=lambda each: failures[each].sum())
        raise column.refuse(failures[order], f"is not {order}, as other rows are. Use one order.")
    for other in fitting[1:]:
        if (differs := (readings[other] != readings[fitting[0]]) & is_filled).any():
            raise column.refuse(
                differs,
                f"may be {fitting[0]} or {other}, and no row decides. "
                f"Set {setting('time_format', fitting[0])}, or {other!r}.",
            )
    return readings[fitting[0]] + as_floats(pa.array(_clock(parts)).take(coded.indices))


def _may_be_year_first(written: list[str], readings: dict[str, Floats]) -> bool:
    """Two-digit years often stand first with dashes, as in 24-01-31, and seldom otherwise.

    Taken for a year, the day in 24/01/31 would scatter a short period over decades.
    """
    if all("-" in day for day in written if day):
        return True
    spans = {order: np.fmax.reduce(at) - np.fmin.reduce(at) for order, at in readings.items()}
    return bool(spans["year-first"] < spans["day-first"] / 2)


def _midnight(date: str, order: str) -> float | None:
    parts = re.findall(r"\d+|[^\W\d]+", _WEEKDAY_OR_ORDINAL.sub("", date.lower()))
    if named := [part for part in parts if part in _MONTHS]:
        parts.remove(named[0])
        parts.insert(1, _MONTHS[named[0]])
        order = "day-first"
    if parts and len(parts[0]) == 4:
        order = "year-first"
        parts += ["1"] * (len(parts) == 2)
    if len(parts) != 3 or not "".join(parts).isdecimal():
        return None
    year, month, day = (parts[place] for place in _ORDERS[order])
    with suppress(ValueError, OverflowError):
        if len(year) in (2, 4):
            century = 0 if len(year) == 4 else 1900 if int(year) >= 69 else 2000
            return datetime(century + int(year), int(month), int(day), tzinfo=UTC).timestamp()
    return None


def _clock(parts: pa.StructArray) -> Floats:
    """The seconds from the day's midnight in UTC."""

    def number(name: str) -> Floats:
        text = pc.replace_substring(pc.utf8_ltrim(parts.field(name), "+-"), ",", ".")
        return as_floats(pc.utf8_lpad(text, 1, "0"))

    hour, half = number("hour"), pc.utf8_lower(parts.field("half"))
    hour = np.where(mask(pc.equal(half, "")), hour, hour % 12 + 12 * mask(pc.equal(half, "pm")))
    east = np.where(mask(pc.starts_with(parts.field("zone_hour"), "-")), -1, 1)
    zone = east * (60 * number("zone_hour") + number("zone_minute"))
    return 3600 * hour + 60 * (number("minute") - zone) + number("second")
