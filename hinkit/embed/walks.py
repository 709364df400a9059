"""Random walks along a meta-path, on the CPU."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numba import njit

from hinkit.core.arrays import Ints
from hinkit.core.hashing import pair_hash
from hinkit.embed.graph import PADDING, WalkGraph
from hinkit.embed.settings import EmbedSettings
from hinkit.runtime.compiling import compiled

BLOCK_TOKENS = 2**18
# Walks that advance together, so that their cache misses overlap.
_ABREAST = 64


@dataclass(frozen=True)
class Walks:
    """Blocks of walks, a row each. They are drawn anew, and alike, at every iteration."""

    graph: WalkGraph
    settings: EmbedSettings

    def __iter__(self) -> Iterator[Ints]:
        graph, settings = self.graph, self.settings
        for first, starts in graph.start_blocks(settings, BLOCK_TOKENS):
            block = np.full((len(starts), settings.walk_length), PADDING, np.int32)
            block[:, 0] = starts
            _fill_walks(graph.indptr, graph.indices, graph.row_shifts, settings.seed, first, block)
            yield block


@njit(inline="always")
def below(draw: np.uint64, limit: int) -> int:
    """Turn a random 64-bit word into a whole number under `limit`."""
    return np.int64(((draw >> np.uint64(32)) * np.uint64(limit)) >> np.uint64(32))  # type: ignore[return-value]


@compiled
def _fill_walks(
    indptr: Ints, indices: Ints, row_shifts: Ints, seed: int, first_row: int, walks: Ints
) -> None:
    for group in range(0, len(walks), _ABREAST):
        for hop in range(walks.shape[1] - 1):
            shift = row_shifts[hop % len(row_shifts)]
            hop_key = pair_hash(np.uint64(seed), np.uint64(hop))
            for row in range(group, min(group + _ABREAST, len(walks))):
                node = walks[row, hop]
                if node == PADDING:
                    continue
                first = indptr[shift + node]
                degree = indptr[shift + node + 1] - first
                if degree:
                    draw = pair_hash(hop_key, np.uint64(first_row + row))
                    walks[row, hop + 1] = indices[first + below(draw, degree)]
