"""Spreadsheets. Every cell becomes the text that a CSV export in ISO style would hold."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from python_calamine import CalamineError, CalamineWorkbook, MergedCellsNotSupported

from hinkit.errors import InputError, choices
from hinkit.ingest.tables.columns import EmptyFileError, Table
from hinkit.ingest.tables.grid import full_rows_above, grid_table, text_cells
from hinkit.ingest.tables.layout import (
    HEAD_ROWS,
    ColumnName,
    Layout,
    find_header,
    given_names,
    header_rank,
    require_header_stated,
)


def read_sheet(path: Path, name: str, wanted: Sequence[ColumnName], layout: Layout) -> Table:
    """The stated sheet, or else the one that holds the most of the wanted columns."""
    require_header_stated(name, wanted, layout)
    try:
        with path.open("rb") as file:
            book = CalamineWorkbook.from_filelike(file)
        sheet = layout.sheet or _choose_sheet(book, name, wanted)
        if sheet not in book.sheet_names:
            raise InputError(f"{name} has no sheet {sheet!r}. {choices(sheet, book.sheet_names)}")
        rows = _rows(book, sheet, decimal=layout.decimal or ".")
    except CalamineError as error:
        raise InputError(
            f"{name} cannot be read as a spreadsheet ({error}). Save it again, with no password."
        ) from None
    if len(book.sheet_names) > 1:
        name = f"{name}, sheet {sheet!r}"
    if not any(map(any, rows)):
        raise EmptyFileError(f"{name} is empty. Export it again, or name another file.")
    start, header = 0, given_names(layout, len(rows[0]))
    if layout.has_header_row:
        blank = next(number for number, row in enumerate(rows) if any(row))
        start = blank + find_header(rows[blank : blank + HEAD_ROWS], wanted) + 1
        header = rows[start - 1]
    cells = text_cells(rows[start:], len(rows[0]))
    width = min(len(header), cells.num_columns)
    table = grid_table(
        name,
        header[:width],
        cells.select(range(width)),
        lambda row: f"row {start + row + 1}",
        layout,
        wanted,
    )
    named = max((place for place, text in enumerate(header, 1) if text), default=width)
    # Notes often stand beside a table, but so does the end of a row that was shifted.
    beside = sum(any(row[named:]) for row in rows[start:])
    return replace(
        table,
        skipped=table.skipped + full_rows_above(rows[:start][:-1], header),
        mended=+Counter({"cells to the right of the last named column": beside}),
    )


def sheet_names(path: Path) -> list[str]:
    """Of those that hold anything. What is wrong with a file shows when it is read."""
    with suppress(CalamineError), path.open("rb") as file:
        book = CalamineWorkbook.from_filelike(file)
        return [sheet for sheet in book.sheet_names if _rows(book, sheet, HEAD_ROWS)]
    return []


def _choose_sheet(book: CalamineWorkbook, name: str, wanted: Sequence[ColumnName]) -> str:
    if len(book.sheet_names) == 1:
        return book.sheet_names[0]
    found = {}
    for sheet in book.sheet_names:
        ranks = [header_rank(row, wanted) for row in _rows(book, sheet, HEAD_ROWS)]
        named, cells = max(ranks, default=(0, 0))
        found[sheet] = (named, cells > 0)
    best = [sheet for sheet in found if found[sheet] == max(found.values())]
    if len(best) > 1 and found[best[0]][0] > 0:
        raise InputError(
            f"The sheets {' and '.join(map(repr, best))} of {name} all have the wanted columns. "
            f'Name one with sheet = "{best[0]}" (for a flat table, --sheet).'
        )
    return best[0]


def _rows(
    book: CalamineWorkbook, sheet: str, limit: int | None = None, decimal: str = "."
) -> list[list[str]]:
    cells = book.get_sheet_by_name(sheet, load_merged_cells=True)
    values = cells.to_python(skip_empty_area=False, nrows=limit)
    rows = [[_text(cell, decimal) for cell in row] for row in values]
    with suppress(MergedCellsNotSupported):
        # A cell that is merged downwards speaks for each of its rows.
        for (top, left), (bottom, right) in cells.merged_cell_ranges:
            for row in rows[top + 1 : bottom + 1]:
                if left == right < len(row):
                    row[left] = rows[top][left]
    return rows


def _text(cell: object, decimal: str) -> str:
    """A number gets the stated decimal mark, under which it is read again."""
    if isinstance(cell, bool):
        return "TRUE" if cell else "FALSE"
    if isinstance(cell, float):
        return str(int(cell)) if cell.is_integer() else str(cell).replace(".", decimal)
    return str(cell).strip()
