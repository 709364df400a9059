"""The records of delimited text as `csv` splits them, and what can be wrong with their quotes."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice
from statistics import mode
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hinkit.errors import InputError
from hinkit.ingest.tables.columns import mask
from hinkit.ingest.tables.layout import HEAD_ROWS, Layout

LINE_BREAK = re.compile(r"\r\n|\r|\n")
_NO_QUOTES = "set quotes = false (for a flat table, --no-quotes)"


@dataclass(frozen=True)
class Text:
    """UTF-8 text with a separator of one byte. Its first line has the number `first_line`."""

    name: str
    data: bytes
    separator: str
    layout: Layout
    first_line: int = 1

    @cached_property
    def has_quotes(self) -> bool:
        return self.layout.quotes is not False and b'"' in self.data

    def reader(self, lines: Iterable[str], strict: bool = True) -> Any:
        csv.field_size_limit(2**31 - 1)
        return csv.reader(
            lines,
            delimiter=self.separator,
            quoting=csv.QUOTE_MINIMAL if self.has_quotes else csv.QUOTE_NONE,
            escapechar="\\" if self.layout.escapes else None,
            skipinitialspace=self._is_indented,
            strict=strict,
        )

    def records(self, strict: bool = True) -> Iterator[tuple[int, list[str]]]:
        """Each record that is not an empty line, with the line that it starts on."""
        reader = self.reader(io.TextIOWrapper(io.BytesIO(self.data), "utf-8", newline=""), strict)
        line = self.first_line
        try:
            for fields in reader:
                if fields:
                    yield line, fields
                line = self.first_line + reader.line_num
        except csv.Error:
            raise InputError(
                f"A field in {self.name}, line {line} starts with a quote but does not end with "
                f"one.{self.escape_advice()} Leave nothing after the closing quote, and double "
                f"each quote inside. If quotes are ordinary characters here, {_NO_QUOTES}."
            ) from None

    def record(self, number: int) -> tuple[int, list[str]]:
        return next(islice(self.records(), number, None))

    def head(self) -> list[tuple[int, list[str]]]:
        filled = (record for record in self.records(strict=False) if "".join(record[1]).strip())
        return list(islice(filled, HEAD_ROWS))

    def below_record(self, line: int) -> "Text":
        """The text after the record that starts on this line."""
        line = next((start for start, _ in self.records(strict=False) if start > line), 0)
        starts = (end.end() for end in re.finditer(LINE_BREAK.pattern.encode(), self.data))
        start = next(islice(starts, line - 2, None)) if line else len(self.data)
        return replace(self, data=self.data[start:], first_line=line)

    def escape_advice(self) -> str:
        marks = b'\\"', f"\\{self.separator}".encode()
        if self.layout.escapes or not any(mark in self.data for mark in marks):
            return ""
        return " If a backslash escapes marks, set escapes = true (for a flat table, --escapes)."

    @cached_property
    def is_plain(self) -> bool:
        """Whether Arrow can read it: it knows no indent, and lets a stray quote swallow rows."""
        if self.layout.escapes or (self.separator == " " and self._is_indented):
            return False
        ends = rf"\x{ord(self.separator):02x}\r\n"
        field = rf'(?:"(?:[^"]|"")*"| *(?:[^" {ends}][^{ends}]*)?)'
        return not self.has_quotes or self._holds(rf"\A(?:{field}[{ends}])*{field}\z")

    def _lines(self) -> int:
        count = self.data.count
        returns = count(b"\r") - count(b"\r\n") if b"\r" in self.data else 0
        return count(b"\n") + returns + (not self.data.endswith((b"\n", b"\r")))

    def _holds(self, pattern: str) -> bool:
        whole = pa.array([self.data], pa.large_binary())
        return pc.match_substring_regex(whole, pattern)[0].as_py()

    @cached_property
    def _is_indented(self) -> bool:
        """Whether spaces before a field must be passed over, and not merely trimmed later."""
        if self.separator == " ":
            return self._holds(r"(?:\A|[ \r\n]) ")
        # Often only the header has quotes, and searching for two bytes is slow.
        end = self.data.rfind(b'"') + 1 if self.has_quotes else 0
        return self.data.find(b' "', 0, end) >= 0 and not self.is_plain

    def refuse_stray_quotes(self, cells: pa.Table, width: int) -> None:
        """A quote at the start of one title and at the end of another joins all between them.

        That is valid CSV, and shows only in that each line is `width` fields wide.
        """
        if not self.has_quotes or self.layout.quotes or self._lines() <= len(cells):
            return
        has_break = [mask(pc.match_substring_regex(each, "[\r\n]")) for each in cells.columns]
        spanning = np.flatnonzero(np.any(has_break, axis=0))
        for number, row in zip(spanning, cells.take(spanning).to_pylist(), strict=True):
            sizes = self._line_sizes([*row.values()] + [""] * (width - len(row)))
            # If the quote ends in a later column, the row has been filled up with blanks.
            last = sizes and sizes[-1] > width and not [*row.values()][-1]
            # The rows between two whole ones may have too few fields, or too many.
            is_ragged = len(sizes) > 2 and sizes[0] == sizes[-1] == width and min(sizes) > 1
            if is_ragged or sizes.count(width) + bool(last) > max(1, len(sizes) / 2):
                raise self._swallows(self.record(int(number))[0])

    def refuse_stray_quotes_above(self, head: list[tuple[int, list[str]]], header: int) -> None:
        """Likewise in the record `header` of the `head`, and in the titles above it."""
        below = [len(fields) for _, fields in head[header + 1 :]]
        for line, fields in () if self.layout.quotes else head[: header + 1]:
            sizes = self._line_sizes(fields)
            width = mode(below or sizes)
            if sum(size >= width for size in sizes) > 1:
                raise self._swallows(line)

    def _line_sizes(self, fields: list[str]) -> list[int]:
        """How many fields each line of a record would have, if no quote ran over lines."""
        whole = self.separator.join(one if LINE_BREAK.search(one) else "x" for one in fields)
        return [one.count(self.separator) + 1 for one in LINE_BREAK.split(whole) if one]

    def _swallows(self, line: int) -> InputError:
        return InputError(
            f"A quote in {self.name}, line {line} runs over lines that look like rows."
            f"{self.escape_advice()} If they are rows, {_NO_QUOTES}; if they are one field, set "
            "quotes = true (--quotes)."
        )
