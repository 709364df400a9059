"""A batch of sources, and a binary tree over each."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from hinkit.translation.inside import Forest, Level, all_splits
from hinkit.translation.tokens import Tokens


class Sources:
    """`tokens`, `is_token` and `from_end` are by source and position, padded on the right."""

    def __init__(self, sequences: Sequence[Tokens], vocabulary_size: int) -> None:
        self._sequences = sequences
        self._vocabulary_size = vocabulary_size
        lengths = [len(tokens) for tokens in sequences]
        width = max(lengths)
        padded = [tokens + (0,) * (width - len(tokens)) for tokens in sequences]
        self.tokens = torch.from_numpy(np.array(padded, dtype=np.int64))
        self.lengths = torch.tensor(lengths)
        after = self.lengths[:, None] - 1 - torch.arange(width)
        self.is_token = after >= 0
        # The number of tokens that follow.
        self.from_end = after.clamp(min=0)

    @cached_property
    def spans(self) -> Forest:
        return all_splits(self._sequences, self._vocabulary_size)


class Trees(NamedTuple):
    """A tree over n tokens has one inner node for each of the n - 1 gaps between them.

    The leaves of `forest` are the sources' padded tokens, flattened. The other fields are by
    source and gap: the number of that gap's node, and the tokens [start, end) under it.
    """

    forest: Forest
    node: Tensor
    start: Tensor
    end: Tensor

    @classmethod
    def of(cls, depths: list[Tensor], sources: Sources) -> "Trees":
        """Each of `depths`, from the roots down, has a column (source, start, cut, end) a node."""
        count, width = sources.tokens.shape
        upward = [depth.numpy() for depth in reversed(depths)]
        source, start, cut, end = np.concatenate(upward, axis=1)
        node = np.arange(len(source)) + count * width
        number = np.zeros((count, width, width + 1), dtype=np.int64)
        places = np.arange(width)
        number[:, places, places + 1] = np.arange(count * width).reshape(count, width)
        number[source, start, end] = node
        parts = torch.from_numpy(np.stack([number[source, start, cut], number[source, cut, end]]))
        levels = parts[..., None].split([depth.shape[1] for depth in upward], dim=1)
        roots = torch.from_numpy(number[np.arange(count), 0, sources.lengths.numpy()])
        by_gap = np.zeros((3, count, width - 1), dtype=np.int64)
        by_gap[:, source, cut - 1] = node, start, end
        return cls(Forest([Level(*level) for level in levels], roots), *torch.from_numpy(by_gap))
