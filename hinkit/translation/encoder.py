"""From a source and its tree to a vector for every node of the tree."""

import math

import torch
from torch import Tensor, nn

from hinkit.network.metapath import MAX_LENGTH
from hinkit.translation.inside import inside
from hinkit.translation.layers import embeddings
from hinkit.translation.trees import Sources, Trees


class Positions(nn.Module):
    """A token's position vector: one for its distance from each end of the source, summed."""

    def __init__(self, dim: int) -> None:
        super().__init__()
        # They start at zero, so that a position which training never saw adds no noise.
        self.from_start = nn.Parameter(torch.zeros(MAX_LENGTH + 1, dim))
        self.from_end = nn.Parameter(torch.zeros(MAX_LENGTH + 1, dim))

    def forward(self, sources: Sources) -> Tensor:
        places = torch.arange(sources.tokens.shape[1])
        from_end = (sources.lengths[:, None] - 1 - places).clamp(min=0)
        return self.from_start[places] + self.from_end[from_end]


class TransformerLeaves(nn.Module):
    """Each leaf's input: the sum of its token, position and latent vectors."""

    def __init__(
        self, vocabulary_size: int, dim: int, layers: int, heads: int, dropout: float
    ) -> None:
        super().__init__()
        self.heads = heads
        self.tokens = embeddings(vocabulary_size, dim)
        self.positions = Positions(dim)
        self.layers = nn.ModuleList(
            nn.TransformerEncoderLayer(dim, heads, dim, dropout, batch_first=True)
            for _ in range(layers)
        )

    def forward(self, sources: Sources) -> Tensor:
        inputs = (self.tokens[sources.tokens] + self.positions(sources)) * self.tokens.shape[
            1
        ] ** 0.5
        # A key padding mask would do the same, but checking one makes torch import sympy.
        unseen = torch.where(sources.is_token, 0.0, -math.inf).repeat_interleave(self.heads, dim=0)
        mask = unseen[:, None].expand(-1, inputs.shape[1], -1)
        latent = inputs
        for layer in self.layers:
            latent = layer(latent, mask)
        return inputs + latent


class TreeLSTM(nn.Module):
    """A binary TreeLSTM, with one forget gate for each child."""

    def __init__(self, dim: int) -> None:
        super().__init__()
        self.from_leaf = nn.Linear(dim, 3 * dim)
        self.from_leaf.weight = embeddings(3 * dim, dim, length=1.7)
        self.from_children = nn.Linear(2 * dim, 5 * dim)

    def forward(self, leaves: Tensor, trees: Trees) -> tuple[Tensor, Tensor]:
        """The vectors of the inner nodes, by source and gap, and of the leaves, by position."""
        leaf_states = _state(self.from_leaf(leaves), torch.zeros(()))
        states = inside(trees.forest, leaf_states.flatten(0, 1), self._join)
        return states[trees.node, 0], leaf_states[:, :, 0]

    def _join(self, left: Tensor, right: Tensor) -> Tensor:
        hidden, cells = torch.cat([left, right], dim=1).unbind(2)
        dim = hidden.shape[-1]
        gates, forget = self.from_children(hidden.flatten(1)).split([3 * dim, 2 * dim], dim=1)
        return _state(gates, (forget.sigmoid().view_as(cells) * cells).sum(1))


def _state(gates: Tensor, remembered: Tensor) -> Tensor:
    """The hidden vector and the cell, stacked."""
    input_gate, output_gate, candidate = gates.chunk(3, dim=-1)
    cell = input_gate.sigmoid() * candidate.tanh() + remembered
    return torch.stack([output_gate.sigmoid() * cell.tanh(), cell], dim=-2)
