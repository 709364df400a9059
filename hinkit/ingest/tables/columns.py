"""Tables and their columns, which can say where in the user's file each cell stands."""

import unicodedata
from collections import Counter
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from hinkit.core.arrays import Bools, Ints
from hinkit.errors import InputError, choices
from hinkit.ingest.tables.layout import ColumnName, Layout, is_position, plain_name, setting

# Padding, the end mark of DOS, the marks of glued files, and what comes with text from the web.
INVISIBLE = "\0\x1a\ufeff\u200b\u200e\u200f"


class MissingColumnError(InputError):
    """A table lacks a column that was asked for."""


class EmptyFileError(InputError):
    """A file holds not even a header."""


@dataclass(frozen=True, eq=False)
class Column:
    name: str
    cells: pa.Array | pa.ChunkedArray
    layout: Layout
    # From a row's number to words such as "'sales.csv', line 12".
    place: Callable[[int], str]
    # The column and the rows that this one was taken from.
    origin: tuple["Column", pa.Array] | None = None
    _ids: dict[Hashable, pd.Categorical] = field(default_factory=dict, init=False)

    def take(self, rows: Ints) -> "Column":
        """The given rows, in that order. A negative number gives a blank cell."""
        taken = pa.array(rows, mask=rows < 0)
        cells = _whole(self.cells).take(taken)
        return replace(self, cells=cells, place=self._place_of(rows), origin=(self, taken))

    def refuse(self, bad: Bools, problem: str) -> InputError:
        """The error that shows the first of the `bad` cells."""
        row, count = int(bad.argmax()), int(bad.sum())
        value = str(self.cells[row].as_py())
        more = f" (and {count - 1:,} more)" if count > 1 else ""
        where = f"{self.place(row)}, column {self.name!r}"
        return InputError(f"The value {value[:80]!r} in {where}{more} {problem}")

    def strings(self, missing: Sequence[str] = ()) -> pa.Array:
        """The trimmed text of each cell, or null where it is blank or means nothing."""
        return _tidy(self.as_text(), (*self.layout.missing, *missing))

    def coded_strings(self, missing: Sequence[str] = ()) -> pa.DictionaryArray:
        """Like `strings`, with each distinct text kept and tidied once."""
        coded = self._encode()
        tidy = _tidy(coded.dictionary, (*self.layout.missing, *missing))
        return tidy.dictionary_encode().take(coded.indices)

    def ids(self, missing: Sequence[str] = (), lowercase: bool = False) -> pd.Categorical:
        """Like `coded_strings`, with accents composed. Several relations may ask for the same."""
        if self.origin and (whole := self.origin[0]).layout == self.layout:
            rows = self.origin[1].fill_null(-1).to_numpy()
            return whole.ids(missing, lowercase).take(rows, allow_fill=True)
        if (key := (*missing, lowercase)) not in self._ids:
            coded = self._coded
            texts = _composed(_tidy(coded.dictionary, (*self.layout.missing, *missing)))
            cleaned = (pc.utf8_lower(texts) if lowercase else texts).dictionary_encode()
            codes = cleaned.indices.take(coded.indices).fill_null(-1).to_numpy()
            names = pd.Index(pd.arrays.ArrowExtensionArray(cleaned.dictionary))
            self._ids[key] = pd.Categorical.from_codes(codes, names)
        return self._ids[key]

    def is_filled(self) -> Bools:
        if self.holds_lists or not (self.holds_text or self.layout.missing):
            return ~mask(self.cells.is_null(nan_is_null=True))
        coded = self._coded
        texts = _tidy(coded.dictionary, self.layout.missing)
        if not (texts.null_count or coded.null_count):
            return np.ones(len(coded), bool)
        return mask(texts.is_valid().take(coded.indices))

    def explode(self, separator: str | None) -> tuple["Column", Ints]:
        """A cell for each entry of a list or of a split text, and the row it is from."""
        if separator is None and not self.holds_lists:
            return self, np.arange(len(self.cells))
        lists = (
            _whole(self.cells) if self.holds_lists else pc.split_pattern(self.strings(), separator)
        )
        # A blank or empty cell stays as one blank entry, so that it is counted.
        sizes = pc.list_value_length(lists).fill_null(0).to_numpy()
        rows = np.repeat(np.arange(len(sizes)), np.maximum(sizes, 1))
        is_filled = sizes[rows] > 0
        cells = pc.list_flatten(lists).take(pa.array(is_filled.cumsum() - 1, mask=~is_filled))
        return Column(self.name, cells, self.layout, self._place_of(rows)), rows

    def packed(self) -> pa.Array:
        """The cells to store: coded, if they are texts that have been hashed already."""
        return self._coded if self.holds_text and "_coded" in vars(self) else _whole(self.cells)

    @property
    def holds_lists(self) -> bool:
        return pa.types.is_list(self.cells.type) or pa.types.is_large_list(self.cells.type)

    @property
    def holds_text(self) -> bool:
        return self.cells.type in (pa.string(), pa.large_string(), pa.binary(), pa.large_binary())

    @cached_property
    def _coded(self) -> pa.DictionaryArray:
        """Hashing every cell is the costly step of a load, so it is done once for a column."""
        if self.origin:
            return self.origin[0]._coded.take(self.origin[1])
        return self._encode()

    def _encode(self) -> pa.DictionaryArray:
        cells = self.cells
        if isinstance(cells, pa.ChunkedArray) and pa.types.is_string(cells.type) and len(cells):
            # Joining the codes is quicker than joining the texts.
            return cells.cast(pa.large_string()).dictionary_encode().combine_chunks()
        return self.as_text().dictionary_encode()

    def _place_of(self, rows: Ints) -> Callable[[int], str]:
        return lambda row: self.place(int(rows[row]))

    def as_text(self) -> pa.Array:
        cells = _whole(self.cells)
        if pa.types.is_floating(cells.type):
            # Whole numbers turn into floats in a frame as soon as one is missing.
            numbers = cells.to_numpy(zero_copy_only=False)
            if (inexact := np.abs(numbers) > 2 ** (np.finfo(numbers.dtype).nmant + 1)).any():
                raise self.refuse(
                    inexact, "is a float too large to be an exact id. Store the column as text."
                )
            is_whole = numbers == np.floor(numbers)
            whole = pa.array(np.where(is_whole, numbers, 0).astype(np.int64)).cast(pa.string())
            others = pa.array(numbers, mask=is_whole | np.isnan(numbers)).cast(pa.string())
            cells = pc.if_else(is_whole, whole, others)
        try:
            return cells.cast(pa.large_string())
        except (pa.ArrowNotImplementedError, pa.ArrowInvalid):
            raise self.refuse(
                mask(cells.is_valid()),
                f"has the type {cells.type}. Store the column as text or numbers.",
            ) from None


@dataclass(frozen=True, eq=False)
class Table:
    # The file or frame, as messages name it.
    name: str
    header: list[str]
    # From a column's number to its cells, so that only what is used gets converted.
    read: Callable[[int], pa.Array | pa.ChunkedArray]
    # From a row's number to words such as "line 12".
    locate: Callable[[int], str]
    layout: Layout = field(default_factory=Layout)
    # How many rows the reader left out, and how many it mended, by reason.
    skipped: Counter[str] = field(default_factory=Counter)
    mended: Counter[str] = field(default_factory=Counter)
    # A frame's columns may be labelled 0, 1, 2, and a number then means the label.
    has_number_labels: bool = False
    # For some columns, by their name: the row that each row's cell is taken from.
    taken: Mapping[str, Ints] = field(default_factory=dict)
    _columns: dict[tuple[ColumnName, Layout], Column] = field(default_factory=dict)

    def __contains__(self, name: ColumnName) -> bool:
        return bool(self.numbers_of(name))

    def __getitem__(self, name: ColumnName) -> Column:
        column = self._column(name)
        return column.take(self.taken[column.name]) if column.name in self.taken else column

    def _column(self, name: ColumnName) -> Column:
        found = self.numbers_of(name)
        if not found:
            raise self.lacks(name)
        if len(found) > 1:
            raise InputError(
                f"{self.name} has {len(found)} columns named {name!r}. Rename all but one."
            )
        key = (found[0], self.layout)
        if key not in self._columns:
            # A bound method here would make a cycle, and keep the whole file in memory.
            place = partial(_place, self.name, self.locate)
            self._columns[key] = Column(
                self.header[found[0]], self.read(found[0]), self.layout, place
            )
        return self._columns[key]

    def place(self, row: int) -> str:
        return _place(self.name, self.locate, row)

    def lacks(self, name: ColumnName) -> MissingColumnError:
        if isinstance(name, int) and not self.has_number_labels:
            remedy = f"Use a position from 1 to {len(self.header)}."
        else:
            remedy = choices(str(name), (known[:60] for known in self.header if known), most=20)
        is_numbered = any(map(str.isdigit, self.header)) and not self.has_number_labels
        if any("\0" in known for known in self.header):
            remedy += f" It looks like UTF-16: set {setting('encoding', 'utf-16')}."
        elif self.layout.separator and len(self.header) == 1:
            remedy += " If it should have more columns, state its separator and its encoding."
        elif self.layout.has_header_row and is_numbered:
            remedy += " If it has no header, set header = false (or --no-header)."
        return MissingColumnError(f"{self.name} has no column {name!r}. {remedy}")

    def numbers_of(self, name: ColumnName) -> list[int]:
        if isinstance(name, int) and not self.has_number_labels:
            return [name - 1] if 0 < name <= len(self.header) else []
        name = str(name)
        exact = [number for number, known in enumerate(self.header) if known == name]
        plain = plain_name(name)
        found = exact or [n for n, known in enumerate(self.header) if plain_name(known) == plain]
        if not found and self.layout.header is True and is_position(name):
            return [int(name) - 1] if 0 < int(name) <= len(self.header) else []
        return found


def mask(flags: pa.Array | pa.ChunkedArray) -> Bools:
    """Arrow's booleans for numpy, with null as false."""
    return np.asarray(flags.fill_null(False))


def _place(name: str, locate: Callable[[int], str], row: int) -> str:
    return f"{name}, {locate(row)}"


def _whole(cells: pa.Array | pa.ChunkedArray) -> pa.Array:
    if isinstance(cells, pa.Array):
        return cells
    is_text = pa.types.is_string(cells.type)
    return (cells.cast(pa.large_string()) if is_text else cells).combine_chunks()


def _tidy(texts: pa.Array, missing: Sequence[str]) -> pa.Array:
    texts = pc.utf8_trim_whitespace(pc.utf8_trim(texts, f" {INVISIBLE}"))
    # Exports write ="00123", so that a spreadsheet keeps the zeros.
    if pc.any(pc.starts_with(texts, '="')).as_py():
        texts = pc.replace_substring_regex(texts, r'^="\s*([^"]*?)\s*"$', r"\1")
    is_blank = pc.is_in(texts, pa.array(["", *missing], texts.type))
    return pc.if_else(is_blank, None, texts) if pc.any(is_blank).as_py() else texts


def _composed(texts: pa.Array) -> pa.Array:
    """An accent typed as a character of its own, as macOS does, makes no second node."""
    accented = pc.invert(pc.string_is_ascii(texts)).fill_null(False)
    composed = [unicodedata.normalize("NFC", text) for text in texts.filter(accented).to_pylist()]
    return pc.replace_with_mask(texts, accented, pa.array(composed, texts.type))


def row_number(row: int) -> str:
    """A table's `locate`, where rows have no lines."""
    return f"row {row + 1}"
