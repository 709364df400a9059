"""From the text cells below a header to a table, less the rows that hold no data."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hinkit.core.arrays import Ints
from hinkit.errors import InputError
from hinkit.ingest.tables.columns import INVISIBLE, Table, mask
from hinkit.ingest.tables.layout import ColumnName, Layout, plain_name

_PADDING = f" \t\xa0{INVISIBLE}"
TOTAL = re.compile(r"((grand )?totals?|sum):?", re.IGNORECASE)
# What a database's console or Markdown puts around a table.
_DECORATION = re.compile(r"[-=+:| ]*(---|===)[-=+:| ]*|```|\(\d+ rows?( affected)?\)")


def grid_table(
    name: str,
    header: list[str],
    cells: pa.Table,
    locate: Callable[[int], str],
    layout: Layout,
    wanted: Sequence[ColumnName],
) -> Table:
    """Empty rows go without a word; repeated headers, rules and totals are counted."""
    header = [text.strip() for text in header]
    is_data = np.ones(len(cells), bool)
    names = [text.lower() for text in header]
    spellings = [*header, *names, *map(str.upper, header)]
    suspects = _rows_made_of(cells, ["", *spellings])
    is_data[suspects[_rows_made_of(cells.take(suspects), [""])]] = False
    skipped: Counter[str] = Counter()

    def texts(row: int) -> list[str]:
        return [column[row].as_py().strip(_PADDING) for column in cells.columns]

    if layout.has_header_row and len(header) > 1:
        for row in suspects[is_data[suspects]]:
            if (found := [text.lower() for text in texts(row)]) == names:
                is_data[row] = False
                skipped["repeated header"] += 1
            elif sorted(found) == sorted(names):
                raise InputError(
                    f"{name}, {locate(row)} repeats the header in another order, so the rows "
                    "below it would be misread. Put their columns in the same order."
                )
    rows, named = np.flatnonzero(is_data), {plain_name(str(column)) for column in wanted}

    def is_footer(row: list[str]) -> bool:
        """A row that merely starts with the word has text, or all that is asked for."""
        blank = {plain_name(column) for column, text in zip(header, row, strict=True) if not text}
        is_sums = bool(named & blank) and not any(map(str.isalpha, "".join(row[1:])))
        return is_decoration(row) or (is_sums and bool(TOTAL.fullmatch(row[0])))

    for edge, reason, applies in (
        (rows[:1], "a rule", is_decoration),
        (rows[::-1], "totals or footer", is_footer),
    ):
        for row in edge:
            if not is_data[row] or not applies(texts(row)):
                break
            is_data[row] = False
            skipped[reason] += 1
    if is_data.all():
        return Table(name, header, cells.column, locate, layout)
    rows = np.flatnonzero(is_data)
    return Table(
        name, header, cells.filter(is_data).column, lambda row: locate(rows[row]), layout, skipped
    )


def text_cells(rows: list[list[str]], width: int) -> pa.Table:
    """`rows` all have `width` cells."""
    columns = zip(*rows, strict=True) if rows else [[]] * width
    return pa.table({str(n): pa.array(cells, pa.string()) for n, cells in enumerate(columns)})


def is_decoration(row: Sequence[str]) -> bool:
    return bool(_DECORATION.fullmatch("".join(row).strip()))


def full_rows_above(rows: Sequence[Sequence[str]], header: Sequence[str]) -> Counter[str]:
    """Titles go without a word, but a row as full as the header may be data, and is counted."""

    def filled(row: Sequence[str]) -> int:
        return sum(bool(cell.strip()) for cell in row)

    return +Counter({"above the header": sum(filled(row) >= filled(header) for row in rows)})


def _rows_made_of(cells: pa.Table, texts: Iterable[str]) -> Ints:
    allowed = pa.array(list(texts), pa.string())

    def matches(column: pa.ChunkedArray) -> Ints:
        return np.flatnonzero(mask(pc.is_in(pc.utf8_trim(column, _PADDING), allowed)))

    rows = matches(cells.column(0))
    for column in cells.columns[1:]:
        if len(rows):
            rows = rows[matches(column.take(rows))]
    return rows
