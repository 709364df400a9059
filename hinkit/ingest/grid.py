"""From the text cells below a header to a table, less the rows that hold no data."""

from collections import Counter
from collections.abc import Callable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hinkit.arrays import Ints
from hinkit.ingest.columns import Table, mask
from hinkit.ingest.layout import Layout

_FOOTERS = {"total", "totals", "grand total", "sum", "```"}


def grid_table(
    name: str, header: list[str], cells: pa.Table, locate: Callable[[int], str], layout: Layout
) -> Table:
    """Empty rows go without a word; repeated headers, units and totals are counted."""
    header = [text.strip() for text in header]
    is_data = np.ones(len(cells), bool)
    is_data[_rows_that_read(cells, [""] * len(header))] = False
    skipped: Counter[str] = Counter()
    if layout.has_header_row and len(header) > 1:
        repeats = _rows_that_read(cells, header)
        is_data[repeats] = False
        skipped["repeated header"] = len(repeats)
    for row, reason, applies in ((0, "units", _is_units), (-1, "totals or footer", _is_footer)):
        if len(rows := np.flatnonzero(is_data)) and applies(
            [column[rows[row]].as_py().strip() for column in cells.columns]
        ):
            is_data[rows[row]] = False
            skipped[reason] = 1
    if is_data.all():
        return Table(name, header, cells.column, locate, layout)
    rows = np.flatnonzero(is_data)
    return Table(
        name, header, cells.filter(is_data).column, lambda row: locate(rows[row]), layout, +skipped
    )


def text_cells(rows: list[list[str]], width: int) -> pa.Table:
    """`rows` all have `width` cells."""
    columns = zip(*rows, strict=True) if rows else [[]] * width
    return pa.table({str(n): pa.array(cells, pa.string()) for n, cells in enumerate(columns)})


def _is_units(row: list[str]) -> bool:
    return row[0] in ("-", "–") and not any(map(str.isdigit, "".join(row)))


def _is_footer(row: list[str]) -> bool:
    return row[0].casefold().rstrip(":") in _FOOTERS and "" in row


def _rows_that_read(cells: pa.Table, texts: list[str]) -> Ints:
    def matches(column: pa.ChunkedArray, text: str) -> Ints:
        trimmed = pc.utf8_trim(column, " \t\xa0\ufeff")
        return np.flatnonzero(mask(pc.equal(trimmed, text)))

    rows = matches(cells.column(0), texts[0])
    for column, text in zip(cells.columns[1:], texts[1:], strict=True):
        if len(rows):
            rows = rows[matches(column.take(rows), text)]
    return rows
