"""Random walks along a meta-path, on any torch device."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import torch
from torch import Tensor

from hinkit.embed.graph import PADDING, WalkGraph
from hinkit.embed.settings import EmbedSettings

BLOCK_TOKENS = 2**26


@dataclass(frozen=True)
class TorchWalks:
    """Blocks of walks, a row each. They are drawn anew, and alike, at every iteration."""

    graph: WalkGraph
    settings: EmbedSettings
    device: torch.device

    def __iter__(self) -> Iterator[Tensor]:
        settings, device = self.settings, self.device
        generator = torch.Generator(device).manual_seed(settings.seed)
        ends, hops = self._tables()
        starts = torch.as_tensor(self.graph.starts, device=device)
        order = starts[torch.randperm(len(starts), generator=generator, device=device)]
        total, size = len(order) * settings.walks, BLOCK_TOKENS // settings.walk_length
        for first in range(0, total, size):
            rows = torch.arange(first, min(first + size, total), device=device)
            # Each place holds a random number until the hop that it decides overwrites it.
            places = torch.empty(settings.walk_length, len(rows), dtype=torch.int64, device=device)
            places.random_(generator=generator)
            places[0] = order[rows % len(order)]
            for hop, (here, there) in enumerate(pairwise(places)):
                first_edge, degree = hops[hop % len(hops)]
                edge = (there % degree.take(here)).add_(first_edge.take(here))
                torch.take(ends, edge, out=there)
            yield places.T

    def _tables(self) -> tuple[Tensor, list[tuple[Tensor, ...]]]:
        """Where edges end, and for each hop of the cycle every node's first edge and degree.

        A dead end, and PADDING (which indexes the last node), get one edge, to PADDING.
        """
        graph, device = self.graph, self.device
        indptr = torch.as_tensor(graph.indptr, device=device)
        indices = torch.as_tensor(graph.indices, device=device)
        ends = torch.cat([indices, indices.new_tensor([PADDING])]).long()
        dead_end = indptr.new_tensor([[len(indices)], [1]])
        rows = torch.stack([indptr[:-1], indptr.diff()])
        rows = torch.where(rows[1] > 0, rows, dead_end)
        nodes = torch.arange(int(graph.bounds[-1]), device=device)
        # A hop never starts from a node of another type, so any row will do for those.
        tables = {
            shift: torch.cat([rows[:, (nodes + shift) % rows.shape[1]], dead_end], dim=1).unbind()
            for shift in set(graph.row_shifts.tolist())
        }
        return ends, [tables[shift] for shift in graph.row_shifts.tolist()]
