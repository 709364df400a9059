"""From a source and its tree to a vector for every node of the tree."""

import math
from abc import ABC, abstractmethod
from itertools import pairwise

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
        return self.from_start[: sources.tokens.shape[1]] + self.from_end[sources.from_end]


class TokenLeaves(nn.Module):
    """Each leaf's input is its token's vector."""

    def __init__(self, vocabulary_size: int, dim: int) -> None:
        super().__init__()
        self.scale = dim**0.5
        self.tokens = embeddings(vocabulary_size, dim)

    def forward(self, sources: Sources) -> Tensor:
        return self.tokens[sources.tokens] * self.scale


class LatentLeaves(TokenLeaves, ABC):
    """Each leaf's input is the sum of its token, position and latent vectors."""

    def __init__(self, vocabulary_size: int, dim: int) -> None:
        super().__init__(vocabulary_size, dim)
        self.positions = Positions(dim)

    @abstractmethod
    def latent(self, inputs: Tensor, sources: Sources) -> Tensor:
        """By source and position. Padding changes no token's vector."""

    def inputs(self, sources: Sources) -> Tensor:
        return super().forward(sources) + self.positions(sources) * self.scale

    def forward(self, sources: Sources) -> Tensor:
        inputs = self.inputs(sources)
        return inputs + self.latent(inputs, sources)


class TransformerLeaves(LatentLeaves):
    def __init__(
        self, vocabulary_size: int, dim: int, layers: int, heads: int, dropout: float
    ) -> None:
        super().__init__(vocabulary_size, dim)
        self.heads = heads
        self.layers = nn.ModuleList(
            nn.TransformerEncoderLayer(dim, heads, dim, dropout, batch_first=True)
            for _ in range(layers)
        )

    def latent(self, inputs: Tensor, sources: Sources) -> Tensor:
        mask = padding_mask(sources.is_token, self.heads, inputs.shape[1])
        for layer in self.layers:
            inputs = layer(inputs, mask)
        return inputs


def padding_mask(is_token: Tensor, heads: int, queries: int) -> Tensor:
    """What keeps attention off the padding."""
    # A key padding mask would do the same, but checking one makes torch import sympy.
    unseen = torch.where(is_token, 0.0, -math.inf).repeat_interleave(heads, dim=0)
    return unseen[:, None].expand(-1, queries, -1)


class ConvolutionLeaves(LatentLeaves):
    def __init__(
        self, vocabulary_size: int, dim: int, channels: int, kernel: int, dropout: float
    ) -> None:
        super().__init__(vocabulary_size, dim)
        self.convolutions = nn.ModuleList(
            nn.Conv1d(*sizes, kernel, padding=kernel // 2)
            for sizes in pairwise([dim, channels, 2 * channels])
        )
        self.last = nn.Sequential(nn.Dropout(dropout), nn.Linear(2 * channels, dim))

    def latent(self, inputs: Tensor, sources: Sources) -> Tensor:
        features, is_token = inputs.mT, sources.is_token[:, None]
        for convolution in self.convolutions:
            # An even kernel gives one position too many.
            features = convolution(features * is_token)[..., : inputs.shape[1]].relu()
        return self.last(features.mT)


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
