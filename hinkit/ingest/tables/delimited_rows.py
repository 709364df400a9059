"""The rows below a header. Arrow reads those of plain text, and `csv` all others."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from statistics import multimode
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from hinkit.core.arrays import Ints
from hinkit.errors import InputError, choices
from hinkit.ingest.tables.columns import INVISIBLE, Table, mask
from hinkit.ingest.tables.grid import TOTAL, grid_table, is_decoration, text_cells
from hinkit.ingest.tables.layout import ColumnName, setting
from hinkit.ingest.tables.records import Text
from hinkit.ingest.tables.short_rows import broken_rows, too_few_fields
from hinkit.ingest.tables.values import BATCH_ROWS

_CHOICES = ("stop", "skip", "keep")
_FILLED = "too few fields, filled up with blanks"
_BLOCK_BYTES = 2**24


def read_rows(text: Text, bare: Table, wanted: Sequence[ColumnName]) -> Table:
    """`bare` has the header and no rows."""
    rows = _Rows(text, bare, wanted)
    cells, misfits = rows.parse()
    text.refuse_stray_quotes(cells, rows.usual)
    skipped, choice = Counter[str](), text.layout.extra_fields
    is_long, is_left_out = misfits > 0, np.zeros(len(cells), bool)
    if choice != "keep" and (misfits < 0).any():
        is_left_out = broken_rows(text, cells, -misfits.clip(max=0))
        if choice == "stop" and is_left_out.any():
            raise too_few_fields(text, int(is_left_out.argmax()), len(bare.header))
        skipped["too few fields"] = int(is_left_out.sum())
        rows.mended[_FILLED] -= skipped["too few fields"]
    if long_rows := int(is_long.sum()):
        if choice == "skip":
            is_left_out, skipped["too many fields"] = is_left_out | is_long, long_rows
        elif rows.owner is not None:
            rows.mended[f"too many fields, joined in {bare.header[rows.owner]!r}"] = long_rows
        elif choice == "keep" and rows.named_come_first:
            rows.mended["too many fields, kept without the extra ones"] = long_rows
        else:
            raise _too_many_fields(text, int(is_long.argmax()), bare.header, rows.unnamed)
    kept: Ints | range = range(len(cells))
    if is_left_out.any():
        cells = cells.take(kept := np.flatnonzero(~is_left_out))
    if (separator := text.layout.separator) != text.separator:
        restored = [pc.replace_substring(each, text.separator, separator) for each in cells.columns]
        cells = pa.table(restored, cells.column_names)

    def locate(row: int) -> str:
        return f"line {text.record(kept[row])[0]}"

    table = grid_table(text.name, bare.header, cells, locate, text.layout, wanted)
    return replace(table, skipped=table.skipped + skipped, mended=+rows.mended)


class _Rows:
    """Cuts or fills each row to the header's width, and tells which did not fit."""

    def __init__(self, text: Text, bare: Table, wanted: Sequence[ColumnName]) -> None:
        self._text, self._width = text, len(bare.header)
        self.mended = Counter[str]()
        # The column that extra fields are a part of, if one is stated.
        self.owner: int | None = None
        if (choice := text.layout.extra_fields) not in _CHOICES:
            if choice not in bare:
                remedy = choices(choice, [*_CHOICES, *bare.header])
                raise InputError(
                    f"Bad value {choice!r} for 'extra_fields' of {text.name}. {remedy}"
                )
            self.owner = bare.numbers_of(choice)[0]
        head = [fields for _, fields in text.head() if _holds_data(fields)]
        # In some exports every row but the header ends in empty fields.
        sizes = multimode(len(row) for row in head if not self._spills(row))
        self.usual = max(self._width, min(sizes, default=0))
        named = {number for name in wanted for number in bare.numbers_of(name)}
        self.unnamed = [name for n, name in enumerate(bare.header) if name and n not in named]
        are_first = named == set(range(len(named)))
        # Then a separator in an unnamed column moves no named one.
        self.named_come_first = are_first and len(named) < self._width
        # An extra field that is blank may be the last column's, pushed out by a separator.
        last = [row[self._width - 1] for row in head if len(row) == self.usual]
        may_be_pushed = not (are_first and all(map(str.strip, last)))
        self._doubts_blanks = may_be_pushed and self.owner != self._width - 1

    def parse(self) -> tuple[pa.Table, Ints]:
        """The cells, and each row's misfit: 1 for too many fields, or minus how many it lacks."""
        if self._text.is_plain and (self.owner is None or self.usual == self._width):
            # Arrow cannot read a row that is longer than its blocks.
            with suppress(pa.ArrowInvalid):
                return self._by_arrow()
        return self._by_csv(fields for _, fields in self._text.records())

    def _by_arrow(self) -> tuple[pa.Table, Ints]:
        text, ragged = self._text, dict[int, str]()

        def set_aside(row: pa.csv.InvalidRow) -> str:
            ragged[row.number - 1] = row.text
            return "skip"

        names = [str(number) for number in range(self.usual)]

        def read(handler: Callable[[Any], str] | None, **options: Any) -> pa.Table:
            return pa.csv.read_csv(
                pa.BufferReader(text.data or b"\n"),
                pa.csv.ReadOptions(column_names=names, **options),
                pa.csv.ParseOptions(
                    delimiter=text.separator,
                    quote_char='"' if text.has_quotes else False,
                    newlines_in_values=text.has_quotes,
                    invalid_row_handler=handler,
                ),
                pa.csv.ConvertOptions(
                    check_utf8=False, column_types=dict.fromkeys(names, pa.string())
                ),
            )

        try:
            cells = read(None)
        except pa.ArrowInvalid:
            # With threads, Arrow cannot tell a ragged row's number.
            cells = read(set_aside, use_threads=False, block_size=_BLOCK_BYTES)
        is_long = np.zeros(len(cells), bool)
        for extra in cells.columns[self._width :]:
            is_long |= mask(pc.not_equal(pc.utf8_trim_whitespace(extra), ""))
        cells = cells.select(range(self._width))
        if not ragged:
            return cells, is_long.astype(np.int8)
        others, misfits = self._by_csv(text.reader(ragged.values()))
        is_ragged = np.zeros(len(cells) + len(ragged), bool)
        is_ragged[list(ragged)] = True
        order = np.where(is_ragged, len(cells) + is_ragged.cumsum(), (~is_ragged).cumsum()) - 1
        return pa.concat_tables([cells, others]).take(order), np.r_[is_long, misfits][order]

    def _by_csv(self, records: Iterator[list[str]]) -> tuple[pa.Table, Ints]:
        tables, flags = [text_cells([], self._width)], [np.zeros(0, np.int32)]
        while rows := list(islice(records, BATCH_ROWS)):
            flags.append(np.zeros(len(rows), np.int32))
            for number, row in enumerate(rows):
                if len(row) != self._width:
                    rows[number], flags[-1][number] = self._fitted(row)
            tables.append(text_cells(rows, self._width))
        return pa.concat_tables(tables), np.concatenate(flags)

    def _fitted(self, row: list[str]) -> tuple[list[str], int]:
        width, surplus = self._width, len(row) - self.usual
        if len(row) < width:
            self.mended[_FILLED] += (is_data := _holds_data(row))
            is_data &= not TOTAL.fullmatch(row[0].strip())
            return row + [""] * (width - len(row)), (len(row) - width) * is_data
        is_pushed = surplus > 0 and self._doubts_blanks and bool(row[width - 1].strip())
        is_long = is_pushed or self._spills(row)
        if is_long and self.owner is not None:
            end = self.owner + 1 + (surplus if surplus > 0 else len(row) - width)
            row[self.owner : end] = [self._text.separator.join(row[self.owner : end])]
        return row[:width], is_long

    def _spills(self, row: list[str]) -> bool:
        return bool("".join(row[self._width :]).strip())


def _holds_data(fields: list[str]) -> bool:
    return bool("".join(fields).strip(f" \t{INVISIBLE}")) and not is_decoration(fields)


def _too_many_fields(text: Text, row: int, header: list[str], unnamed: list[str]) -> InputError:
    (line, fields), width = text.record(row), len(header)
    extra = next(filter(None, map(str.strip, fields[width:])), "")
    problem = f"{extra[:40]!r} is in no column, and " if extra else ""
    ending = "" if extra else f" If the row merely ends in a separator, name {header[-1]!r} there."
    return InputError(
        f"{text.name}, line {line} has {len(fields)} fields where {width} are expected, so "
        f"{problem}its columns may have moved.{text.escape_advice()} Put quotes around values that "
        "hold the separator, or name the column that holds it, as in "
        f"{setting('extra_fields', (unnamed or header)[-1])}, or give 'skip'.{ending}"
    )
