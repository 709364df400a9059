"""Losses on a block of scores whose first column is the observed item, and the rest negatives."""

from torch import Tensor
from torch.nn.functional import softplus


def bpr_loss(scores: Tensor) -> Tensor:
    return softplus(scores[:, 1:] - scores[:, :1]).mean()


def log_loss(scores: Tensor) -> Tensor:
    """The scores are logits."""
    return (softplus(-scores[:, 0]).sum() + softplus(scores[:, 1:]).sum()) / scores.numel()


def mean_square(*vectors: Tensor) -> Tensor:
    """The sum over the arguments of their vectors' mean squared length."""
    first, *rest = (block.square().sum() / block[..., 0].numel() for block in vectors)
    return sum(rest, first)
