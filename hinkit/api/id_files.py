"""Reading a file of ids: one on each line, or any table that has a column of them."""

from contextlib import suppress
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from msgspec.structs import replace

from hinkit.core.arrays import Ints
from hinkit.errors import InputError
from hinkit.ingest.report import examples
from hinkit.ingest.tables.columns import EmptyFileError, Table
from hinkit.ingest.tables.formats import parts_of
from hinkit.ingest.tables.layout import Layout
from hinkit.ingest.tables.reading import read_table
from hinkit.network.columns import UNKNOWN, Nodes
from hinkit.network.network import Network
from hinkit.network.schema import NodeType
from hinkit.runtime.progress import log


def numbers_in_file(
    network: Network, kind: NodeType, path: Path, left_out: list[str] | None = None
) -> Ints:
    """Unknown ids join `left_out`, or else a warning counts them."""
    role, nodes = "user" if kind == network.schema.user else "item", network.nodes[kind]
    usual = [f"{word}{ending}" for word in (role, kind.name) for ending in ("", "_id")]
    # The first that the file has wins.
    headings = [*network.id_columns.get(kind.name, ()), *usual, "id"]
    try:
        if len(parts := parts_of(path.expanduser())) > 1:
            ids = _in_one_part(path, parts, headings)
        else:
            ids = _under_a_heading(path, headings, Layout())
        if ids is None:
            ids = _without_a_heading(path, nodes, headings[0])
    except EmptyFileError:
        return np.zeros(0, np.int32)
    numbers = nodes.find(ids)
    unknown = ids.filter(numbers == UNKNOWN)
    if left_out is not None:
        left_out += unknown.to_pylist()
    elif len(unknown):
        log.warning(
            f"{len(unknown):,} of the ids in {str(path)!r} are not in the network, such as "
            f"{examples(unknown)}. They are ignored. Its ids are such as {examples(nodes.ids)}."
        )
    return numbers[numbers != UNKNOWN]


def _in_one_part(path: Path, parts: dict[str, Layout], headings: list[str]) -> pa.Array:
    """Orders, stock and withdrawn items all have ids, and to guess would invert a rule."""
    read = {name: _under_a_heading(path, headings, layout) for name, layout in parts.items()}
    found = {name: ids for name, ids in read.items() if ids is not None}
    if len(found) != 1:
        raise InputError(
            f"The ids in {str(path)!r} could be in {' or '.join(map(repr, found or parts))}. "
            f"Save the right one as a file of its own, with the heading {headings[0]!r}."
        )
    return found.popitem()[1]


def _under_a_heading(path: Path, headings: list[str], layout: Layout) -> pa.Array | None:
    # What is wrong with a file shows again when it is read without a header.
    with suppress(InputError):
        table = read_table(path, headings, replace(layout, header=True))
        found = [heading for heading in headings if heading in table]
        # A word further down, such as "item", may be an id or a note.
        if found and not table.skipped["above the header"]:
            return _ids(table, found[0])
    return None


def _without_a_heading(path: Path, nodes: Nodes, heading: str) -> pa.Array:
    def known(ids: pa.Array) -> pa.Array:
        return ids.filter(nodes.find(ids) != UNKNOWN)

    # Ids may hold what would pass for a separator.
    with suppress(InputError):
        lines = read_table(path, layout=Layout(header=False, separator="\t"))
        if len(lines.header) == 1 and len(known(ids := _ids(lines, 1))):
            return ids
    table = read_table(path, layout=Layout(header=False))
    columns = [_ids(table, place) for place in range(1, len(table.header) + 1)]
    ids, *others = [ids for ids in columns if len(known(ids))] or columns[:1]
    # Where ids are numbers, quantities pass for ids as well.
    if others or (columns[1:] and pc.all(pc.utf8_is_digit(known(ids))).as_py()):
        raise InputError(
            f"Several columns of {str(path)!r} could hold the ids. Head the right one "
            f"{heading!r}, or list one id a line."
        )
    # In a table, a first row that names no known id is its header.
    return ids[1:] if columns[1:] and table.layout.separator and not len(known(ids[:1])) else ids


def _ids(table: Table, column: str | int) -> pa.Array:
    ids = table[column].explode(None)[0].ids().dropna()
    return pa.array(ids.categories).take(ids.codes)
