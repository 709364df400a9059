"""The inside recursion, and the forests of spans that it runs over."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from hinkit.translation.tokens import Tokens


class Level(NamedTuple):
    """The numbers of the left and right parts of some spans: a row a span, a column a split."""

    left: Tensor
    right: Tensor


class Forest(NamedTuple):
    """Spans numbered from the leaves up, level by level, so that parts precede their wholes."""

    levels: list[Level]
    # The span of each whole sequence.
    roots: Tensor


def all_splits(sequences: Iterable[Tokens], vocabulary_size: int) -> Forest:
    """Every way to split the sequences in two, again and again. The leaves are the tokens.

    A span's inside value depends only on its tokens, and meta-paths have most of their spans in
    common. So equal spans are one node, within a sequence and across all of them.
    """
    sequences = list(sequences)
    number: dict[Tokens, int] = {(token,): token for token in range(vocabulary_size)}
    levels = []
    for width in range(2, max(map(len, sequences)) + 1):
        spans = dict.fromkeys(
            tokens[start : start + width]
            for tokens in sequences
            for start in range(len(tokens) - width + 1)
        )
        lefts = [[number[span[:cut]] for cut in range(1, width)] for span in spans]
        rights = [[number[span[cut:]] for cut in range(1, width)] for span in spans]
        levels.append(Level(*torch.from_numpy(np.array([lefts, rights]))))
        number.update({span: n for n, span in enumerate(spans, len(number))})
    return Forest(levels, torch.tensor([number[tokens] for tokens in sequences]))


def inside(forest: Forest, leaves: Tensor, join: Callable[[Tensor, Tensor], Tensor]) -> Tensor:
    """The chart: a value for each span of the forest, made from the values of its parts.

    `join` gets the left and the right parts, by span and split, and reduces over the splits.
    """
    chart = leaves
    for level in forest.levels:
        left, right = (
            chart.index_select(0, parts.flatten()).unflatten(0, parts.shape) for parts in level
        )
        chart = torch.cat([chart, join(left, right)])
    return chart
