"""Delimited text: finding its separator and its header."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from statistics import mode

import msgspec

from hinkit.errors import InputError
from hinkit.ingest.tables.columns import EmptyFileError, Table
from hinkit.ingest.tables.delimited_rows import read_rows
from hinkit.ingest.tables.grid import full_rows_above, text_cells
from hinkit.ingest.tables.layout import (
    ColumnName,
    Layout,
    find_header,
    given_names,
    header_rank,
    is_position,
    require_header_stated,
)
from hinkit.ingest.tables.records import Text
from hinkit.ingest.tables.text_files import read_as_utf8

# Where several fit, the first wins: a comma also turns up in numbers, and a bar in lists.
_SEPARATORS = ("\t", ";", "::", ",", "|", " ")
_SPELLED_OUT = {"tab": "\t", "\\t": "\t", "space": " "}
# Both parsers want a separator of one byte, so this stands in for any other.
_STAND_IN = "\x1f"
_HEAD_BYTES = 2**18


def read_delimited(path: Path, name: str, wanted: Sequence[ColumnName], layout: Layout) -> Table:
    require_header_stated(name, wanted, layout)
    data = read_as_utf8(path, name, layout.encoding)
    stated = layout.separator and _SPELLED_OUT.get(layout.separator, layout.separator)
    if stated and set(stated) & set('"\r\n' + "\\" * layout.escapes):
        raise InputError(
            f"The separator {stated!r} of {name} holds a quote, an escape or a line break."
        )
    if layout.escapes:
        # Only marks are escaped, so that \N still means nothing.
        data = re.sub(rb"\\(?:(\w)|\W)", lambda found: b"\\" * bool(found[1]) + found[0], data)
    start = data[:_HEAD_BYTES].decode(errors="ignore").encode()

    def split_by(separator: str, part: bytes) -> Text:
        found = msgspec.structs.replace(layout, separator=separator)
        if len(separator.encode()) == 1:
            return Text(name, part, separator, found)
        return Text(name, part.replace(separator.encode(), _STAND_IN.encode()), _STAND_IN, found)

    texts = {each: split_by(each, start) for each in ([stated] if stated else _SEPARATORS)}
    # Most files begin with their header, and weighing 50 rows takes longer than a small file does.
    sure = next((each for each in texts if _starts_with_header(texts[each], wanted, layout)), None)
    heads = {each: texts[each].head() for each in ([sure] if sure else texts)}
    if not all(heads.values()):
        raise EmptyFileError(f"{name} is empty. Export it again, or name another file.")
    separator = sure or max(heads, key=lambda each: _fit(each, heads[each], wanted, layout))
    text, (lines, rows) = split_by(separator, data), zip(*heads[separator], strict=True)
    del data
    above: Counter[str] = Counter()
    if layout.has_header_row:
        number = 0 if sure else find_header(rows, wanted)
        text.refuse_stray_quotes_above(heads[separator], number)
        header = rows[number]
        above = full_rows_above(rows[:number], header)
        text = text.below_record(lines[number])
        width = max(position for position, cell in enumerate(header, 1) if cell.strip())
        header = [cell.strip() for cell in header[:width]]
    else:
        positions = [int(column) for column in wanted if is_position(column)]
        widest = max(map(len, rows))
        width = max([mode(map(len, rows)), *(each for each in positions if each <= widest)])
        header = given_names(layout, width)
    bare = Table(name, header, text_cells([], width).column, str, text.layout)
    if wanted and not any(column in bare for column in wanted):
        # The rows would not fit such a header, and that would hide the real cause.
        raise bare.lacks(wanted[0])
    table = read_rows(text, bare, wanted)
    return replace(table, skipped=table.skipped + above)


def _starts_with_header(text: Text, wanted: Sequence[ColumnName], layout: Layout) -> bool:
    """Whether the first row holds every wanted name. One name alone would show no separator."""
    _, first = next(text.records(strict=False), (0, []))
    # A space also splits a title that mentions the columns.
    may_tell = layout.has_header_row and text.separator != " "
    return may_tell and header_rank(first, wanted)[0] == len(set(wanted)) > 1


def _fit(
    separator: str, head: list[tuple[int, list[str]]], wanted: Sequence[ColumnName], layout: Layout
) -> tuple[float, ...]:
    """How well a separator splits the first rows: into the wanted names, or else evenly."""
    rows = [row for _, row in head]
    named = max(header_rank(row, wanted)[0] for row in rows) if layout.has_header_row else 0
    splits = sum(len(row) > 1 for row in rows) / len(rows) > 0.8
    # A space also splits titles and the names of columns, so it must do better to be chosen.
    if separator == " ":
        return named * (named == len(set(wanted))) * splits, splits - 0.5
    return named, splits
