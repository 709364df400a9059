"""The two reductions over derivations: their total probability, and the best one's."""

import math
from collections.abc import Callable
from typing import NamedTuple

import torch
from torch import Tensor


class Semiring(NamedTuple):
    zero: float
    # From probabilities to values.
    lift: Callable[[Tensor], Tensor]
    times: Callable[[Tensor, Tensor], Tensor]
    reduce: Callable[[Tensor, int], Tensor]
    # `times`, then `reduce`, in the pattern of a matrix product.
    product: Callable[[Tensor, Tensor], Tensor]
    # One column of each row: a draw in proportion to the values, or the best.
    choose: Callable[[Tensor], Tensor]


def draw(weights: Tensor) -> Tensor:
    """A column of each row, in proportion to its weight."""
    # torch.multinomial makes a random number for every column, and this makes one a row.
    totals = weights.cumsum(-1)
    marks = (1 - torch.rand_like(totals[:, -1:])) * totals[:, -1:]
    return torch.searchsorted(totals, marks).squeeze(-1)


def _max_product(left: Tensor, right: Tensor) -> Tensor:
    # Several times as fast with the longer of the two dimensions last.
    if right.shape[-1] >= right.shape[-2]:
        return (left.unsqueeze(-1) + right.unsqueeze(-3)).amax(-2)
    return (left.unsqueeze(-2) + right.mT.contiguous().unsqueeze(-3)).amax(-1)


# Plain probabilities make every sum a matrix product. In float64 the longest meta-path is far
# from underflow.
SUM = Semiring(0.0, Tensor.double, torch.mul, torch.sum, torch.matmul, draw)
MAX = Semiring(
    -math.inf, torch.log, torch.add, torch.amax, _max_product, lambda rows: rows.argmax(-1)
)
