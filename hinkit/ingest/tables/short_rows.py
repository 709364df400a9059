"""Rows with too few fields. Many exports leave out the blank ones at the end, which is harmless."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hinkit.core.arrays import Bools, Ints
from hinkit.errors import InputError
from hinkit.ingest.tables.columns import mask
from hinkit.ingest.tables.layout import HEAD_ROWS, setting
from hinkit.ingest.tables.records import Text


def broken_rows(text: Text, cells: pa.Table, lacking: Ints) -> Bools:
    """Which rows have lost more than their last blanks. `lacking` counts each row's lost fields.

    The whole rows show how each column is written. A short row has moved if its last field that
    fits only one place belongs where it would be had the row lacked earlier fields.
    """
    is_whole, moved = lacking == 0, np.zeros(len(cells), int)
    usual = [pc.unique(_shapes(pc.unique(column))) for column in cells.filter(is_whole).columns]
    # A few whole rows do not show what a column may hold.
    for shift in np.unique(lacking[~is_whole]).tolist() if is_whole.mean() >= 0.5 else ():
        rows = np.flatnonzero(lacking == shift)
        for column, own, later in zip(cells.take(rows).columns, usual, usual[shift:], strict=False):
            shapes = _shapes(column)
            stays, moves = (mask(pc.is_in(shapes, known)) for known in (own, later))
            tells = (stays != moves) & mask(pc.not_equal(shapes, ""))
            moved[rows[tells]] = (moved[rows[tells]] + 1) * moves[tells]
    # In an export that plainly leaves out blanks, one odd field is chance.
    is_broken = moved > int(np.count_nonzero(moved[~is_whole] == 0) > HEAD_ROWS)
    # A file that was cut off ends in its only short row, with no line break.
    is_unended = text.data[-1:] not in b"\r\n"
    is_broken[-1] |= len(cells) > HEAD_ROWS and is_whole[:-1].all() and is_unended
    # One field makes no pair, and is often a footer.
    return is_broken & (lacking < cells.num_columns - 1)


def too_few_fields(text: Text, row: int, width: int) -> InputError:
    line, fields = text.record(row)
    return InputError(
        f"{text.name}, line {line} has only {len(fields)} of {width} fields, and seems to be cut "
        f"off or to have moved: {text.separator.join(fields)[:60]!r}. Mend it, or set "
        f"{setting('extra_fields', 'skip')}. If it merely lacks blanks at its end, give 'keep'."
    )


def _shapes(cells: pa.Array | pa.ChunkedArray) -> pa.Array | pa.ChunkedArray:
    """Words become `a`, and numbers `0`: `p12` is `a0`, and a date is `0-0-0`."""
    words = pc.replace_substring_regex(pc.utf8_trim_whitespace(cells), r"\pL[\pL\pM ]*", "a")
    return pc.replace_substring_regex(words, r"^-?\d+\.\d+$|^-\d+$|\d+", "0")
