"""The arrays that a network is made of. Nodes are numbered from 0 within their type."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, fields
from functools import cached_property
from typing import Any, Self

import numpy as np
import pyarrow as pa
from scipy.sparse import csr_array

from hinkit.core.arrays import Bools, Floats, Ints, Keys, NamedArrays
from hinkit.core.text_keys import offsets_and_bytes, text_keys

UNKNOWN = -1
# For so few ids, a scan for each is quicker than hashing all of a type's.
_MAX_SCANS = 8
_MAX_BISECTED = 100


@dataclass(frozen=True, eq=False)
class Nodes:
    """The nodes of one type. A node's name is its id unless it was given another.

    `properties` has, by name, a number for each node, or NaN.
    """

    ids: pa.LargeStringArray
    names: pa.LargeStringArray
    properties: dict[str, Floats] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.ids)

    def table(self) -> pa.Table:
        """A row for each node, with null for a property that it lacks."""
        numbers = {key: pa.array(own, from_pandas=True) for key, own in self.properties.items()}
        return pa.table({"id": self.ids, "name": self.names, **numbers})

    def find(self, ids: Sequence[str] | Iterator[str] | pa.Array) -> Ints:
        """The number of each id, or UNKNOWN."""
        ids, is_indexed = list(ids) if isinstance(ids, Iterator) else ids, "_by_id" in vars(self)
        if len(ids) <= (_MAX_BISECTED if is_indexed else _MAX_SCANS):
            texts = ids.to_pylist() if isinstance(ids, pa.Array | pa.ChunkedArray) else ids
            return np.array([*map(self._bisect if is_indexed else self._scan, texts)], np.int32)
        import pyarrow.compute as pc

        wanted = pa.array(ids, pa.large_string())
        return pc.index_in(wanted, self.ids).fill_null(UNKNOWN).to_numpy().copy()

    def index(self) -> None:
        """Sort the ids once, for a caller who will look up a few of them again and again."""
        if "_by_id" not in vars(self):
            import pyarrow.compute as pc

            vars(self)["_by_id"] = pc.sort_indices(self.ids).to_numpy()

    def _scan(self, id_: str | None) -> int:
        """In numpy, since Arrow imports pandas for any Python value that it is given."""
        if id_ is None:
            return UNKNOWN
        (offsets, data), wanted = offsets_and_bytes(self.ids), id_.encode(errors="surrogatepass")
        found = np.flatnonzero(np.diff(offsets) == len(wanted))
        # Ids differ most at their ends.
        for place in reversed(range(len(wanted))):
            found = found[data[offsets[found] + place] == wanted[place]]
        return int(found[0]) if len(found) else UNKNOWN

    def _bisect(self, id_: str | None) -> int:
        by_id = vars(self)["_by_id"]
        place = bisect_left(by_id, id_ or "", key=lambda number: self.ids[int(number)].as_py())
        is_there = place < len(by_id) and self.ids[int(by_id[place])].as_py() == id_
        return int(by_id[place]) if is_there else UNKNOWN

    def ids_of(self, numbers: Ints | list[int]) -> list[str]:
        return self.ids.take(np.asarray(numbers, np.int64)).to_pylist()

    def names_of(self, numbers: Ints | list[int]) -> list[str]:
        return self.names.take(np.asarray(numbers, np.int64)).to_pylist()

    @cached_property
    def keys(self) -> Keys:
        """A stable hash of each id, which breaks ties in rankings."""
        return text_keys(self.ids)


@dataclass(frozen=True, eq=False)
class Columns:
    """Arrays of one length, a row to an index. An optional column may be None."""

    def columns(self) -> NamedArrays:
        values = {part.name: getattr(self, part.name) for part in fields(self)}
        return {name: column for name, column in values.items() if column is not None}

    def __len__(self) -> int:
        return len(getattr(self, fields(self)[0].name))

    def __getitem__(self, rows: Bools | Ints) -> Self:
        if isinstance(rows, np.ndarray) and rows.dtype == bool and len(rows) == len(self):
            # Searching a mask again for each column takes longer.
            rows = np.flatnonzero(rows)
        return type(self)(**{name: column[rows] for name, column in self.columns().items()})


@dataclass(frozen=True, eq=False)
class Pairs(Columns):
    """Pairs of node numbers: a user and an item, or an edge's two ends."""

    source: Ints
    target: Ints

    @property
    def keys(self) -> Ints:
        """One integer a pair, which sorts by source and then target."""
        keys = self.source.astype(np.int64)
        keys <<= 32
        keys += self.target
        return keys

    def isin(self, others: "Pairs") -> Bools:
        """Which of these pairs are among the `others`."""
        if not len(others):
            return np.zeros(len(self), bool)
        keys, known = self.keys, others.keys
        # They are nearly always in order already, and this sort then only checks that.
        known.sort(kind="stable")
        return known[known.searchsorted(keys).clip(max=len(known) - 1)] == keys

    def matrix(self, shape: tuple[int, int], values: Any = 1.0) -> csr_array:
        data = np.broadcast_to(values, len(self))
        return csr_array((data, (self.source, self.target)), shape=shape)


def distinct_pairs(*groups: Pairs) -> Pairs:
    """The pairs of all groups, sorted and without repeats."""
    keys = np.concatenate([np.empty(0, np.int64), *(group.keys for group in groups)])
    # `np.unique` hashes, which takes many times as long as sorting keys that are nearly in order.
    keys.sort(kind="stable")
    keys = keys[np.append(True, keys[1:] != keys[:-1])[: len(keys)]]
    return Pairs((keys >> 32).astype(np.int32), keys.astype(np.int32))
