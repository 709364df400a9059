"""Beam search, for any model that writes a sequence one token at a time."""

import math
from collections.abc import Callable

import torch
from torch import Tensor

from hinkit.translation.neural import Outputs


def beam_search(
    next_token: Callable[[Tensor, Tensor], Tensor], count: int, end: int, width: int, longest: int
) -> list[Outputs]:
    """For each of `count` sources, up to `width` sequences of at most `longest` tokens.

    `next_token(sources, prefixes)` gives, for each row, the log-probabilities of the tokens up to
    `end`, which closes a sequence. A closed sequence keeps its place until likelier ones push it
    out, and lengths are not normalised, so each result has its exact probability.
    """
    rows = torch.arange(count)[:, None]
    tokens = torch.zeros((count, 1, 0), dtype=torch.int64)
    scores = torch.zeros((count, 1), dtype=torch.float64)
    is_open = torch.ones((count, 1), dtype=torch.bool)
    while is_open.any():
        steps = torch.full((*scores.shape, end + 1), -math.inf, dtype=torch.float64)
        steps[..., end] = 0
        steps[is_open] = next_token(is_open.nonzero()[:, 0], tokens[is_open]).double()
        if tokens.shape[-1] == longest:
            steps[..., :end] = -math.inf
        extended = (scores[..., None] + steps).flatten(1)
        scores, chosen = extended.topk(min(width, extended.shape[1]))
        added = chosen % (end + 1)
        tokens = torch.cat([tokens[rows, chosen // (end + 1)], added[..., None]], dim=-1)
        is_open = (added != end) & scores.isfinite()
    return [
        [
            (tuple(sequence[: sequence.index(end)]), math.exp(score))
            for sequence, score in zip(*beam, strict=True)
            if score > -math.inf
        ]
        for beam in zip(tokens.tolist(), scores.tolist(), strict=True)
    ]
