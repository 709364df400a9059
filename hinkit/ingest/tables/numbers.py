"""Numbers as people write them: `1234.5`, `1,234.5`, `1.234,5` or `1 234,5`."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from hinkit.core.arrays import Bools, Floats
from hinkit.errors import InputError
from hinkit.ingest.tables.columns import Column, mask
from hinkit.ingest.tables.layout import setting

# In a column of numbers or times these can only mean that there is none.
NOTHING = ("NaN", "nan", "NaT", "NA", "N/A", "n/a", "#N/A", "NULL", "null", "None", "\\N", "-")

_GAPS = " '’\u00a0\u202f"
_MAX_WORDS_FOR_NOTHING = 5


class NoNumberError(InputError):
    """A cell is no number in any spelling."""


def read_numbers(column: Column) -> Floats:
    """NaN stands for a blank cell. The whole column decides what a comma or a point means."""
    kind = column.cells.type
    if is_numeric(kind):
        numbers = as_floats(column.cells)
        nothing = pd.to_numeric(list(column.layout.missing), errors="coerce")
        numbers = np.where(np.isin(numbers, nothing), np.nan, numbers)
    else:
        numbers = _parse(column)
    if np.isinf(numbers).any():
        raise column.refuse(
            np.isinf(numbers), f"is no finite number. {remedy(column, np.isinf(numbers))}"
        )
    return numbers


def is_numeric(kind: pa.DataType) -> bool:
    tests = pa.types.is_integer, pa.types.is_floating, pa.types.is_decimal, pa.types.is_boolean
    return any(test(kind) for test in tests)


def as_floats(cells: pa.Array) -> Floats:
    if pa.types.is_decimal(cells.type):
        # Arrow's own conversion can miss the nearest float, and then `price <= 0.3` fails on 0.30.
        cells = cells.cast(pa.string())
    return cells.cast(pa.float64(), safe=False).to_numpy(zero_copy_only=False)


def remedy(column: Column, bad: Bools) -> str:
    """What to do about cells that cannot be read."""
    values = column.cells.filter(bad)
    if bad.mean() > 0.5 and len(set(values[:1000].to_pylist())) > _MAX_WORDS_FOR_NOTHING:
        return "Check that this is the right column, and that its cells hold no units."
    word = str(values[0]).strip()[:40]
    return f"Mend it or, if it means nothing, set {setting('missing', word)}."


def _parse(column: Column) -> Floats:
    coded = column.coded_strings(NOTHING)
    texts = _undressed(coded.dictionary)

    def rows_where(flags: pa.Array) -> np.ndarray:
        return mask(flags.take(coded.indices))

    stated = column.layout.decimal
    fits = {point: pc.match_substring_regex(texts, _pattern(point)) for point in stated or ".,"}
    readings = {
        point: _convert(texts, point) for point in fits if pc.all(fits[point], min_count=0).as_py()
    }
    if not readings:
        never = np.logical_and.reduce([rows_where(pc.invert(fit)) for fit in fits.values()])
        if never.any():
            raise NoNumberError(
                *column.refuse(never, f"is no number. {remedy(column, never)}").args
            )
        rarer = min((rows_where(pc.invert(fit)) for fit in fits.values()), key=np.sum)
        raise column.refuse(rarer, "has another decimal mark than the other rows. Use one mark.")
    if len(readings) == 2:
        marks = "[.,]" if _points_may_group(texts, column.layout.separator) else ","
        if (doubtful := rows_where(pc.match_substring_regex(texts, marks))).any():
            raise column.refuse(
                doubtful,
                "may have a decimal mark or a thousands mark, and no row decides. State the "
                f"decimal mark: {setting('decimal', ',')}, or '.'.",
            )
    return as_floats(next(iter(readings.values())).take(coded.indices))


def _undressed(texts: pa.Array) -> pa.Array:
    """Without what accounting formats add: one currency's sign, brackets, a minus at the end."""
    if not pc.any(pc.match_substring_regex(texts, r"[^0-9.,+-]|-$")).as_py():
        return texts
    texts = pc.replace_substring(pc.utf8_normalize(texts, "NFKC"), "−", "-")
    signs = pc.extract_regex(texts, r"(?P<sign>\p{Sc})").drop_null().field("sign")
    if len(signs.unique()) == 1:
        texts = pc.replace_substring_regex(texts, r" *\p{Sc} *", "")
    return pc.replace_substring_regex(texts, r"^\((.+)\)$|^(.+)-$", r"-\1\2")


def _points_may_group(texts: pa.Array, separator: str | None) -> bool:
    """1.234 is taken at face value, except beside semicolons, which go with decimal commas.

    Nor would a program that writes 950 write 1.200 for 1.2.
    """
    is_padded, is_whole = (pc.match_substring_regex(texts, form) for form in (r"\.\d*0$", r"^\d+$"))
    return separator == ";" or bool(pc.any(is_padded).as_py() and pc.any(is_whole).as_py())


def _pattern(point: str) -> str:
    group = "," if point == "." else "."
    whole = rf"(\d+|[1-9]\d{{0,2}}([{group}{_GAPS}]\d{{3}})+)"
    return rf"^[+-]?({whole}([{point}]\d*)?|[{point}]\d+)([eE][+-]?\d+)?$"


def _convert(texts: pa.Array, point: str) -> pa.Array:
    bare = pc.replace_substring_regex(texts, rf"^\+|[{_GAPS}{',' if point == '.' else '.'}]", "")
    return pc.replace_substring(bare, ",", ".").cast(pa.float64())
