"""Convolution and max-pooling over instances, by look-up.

A window's convolution is the sum of one term for each of its nodes. The node vectors are frozen,
so a table can hold each node's term for each position, and no instance is convolved afresh.
"""

from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import embedding_bag

from hinkit.core.arrays import Floats, Ints
from hinkit.runtime.compiling import compiled

WIDTH = 3


def pooled(terms: Tensor, walks: Tensor, windows: Tensor) -> Tensor:
    """For each pair and meta-path, the maximum over all windows of all instances.

    `terms` is nodes by WIDTH by filters. `walks` is pairs by meta-paths by instances by nodes, and
    has no gaps. `windows` says how many windows each meta-path has.
    """
    if terms.is_cuda:
        return pooled_by_torch(terms, walks, windows)
    return _Pooled.apply(terms, walks, windows)


def pooled_by_torch(terms: Tensor, walks: Tensor, windows: Tensor) -> Tensor:
    slots = torch.arange(WIDTH, device=walks.device)
    rows = walks.unfold(3, WIDTH, 1) * WIDTH + slots
    # A short meta-path repeats its first window, which cannot change a maximum.
    is_real = torch.arange(rows.shape[3], device=walks.device) < windows[:, None]
    rows = rows.where(is_real[:, None, :, None], rows[:, :, :, :1])
    sums = embedding_bag(rows.reshape(-1, WIDTH), terms.flatten(0, 1), mode="sum")
    return sums.view(*walks.shape[:2], -1, terms.shape[2]).max(2).values


class _Pooled(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, terms: Tensor, walks: Tensor, windows: Tensor) -> Tensor:
        out = terms.new_empty(*walks.shape[:2], terms.shape[2])
        nodes = walks.contiguous().numpy().reshape(*walks.shape[:2], -1)
        winners = np.empty(out.shape, np.int32)
        _pool(terms.detach().numpy(), nodes, walks.shape[3], windows.numpy(), out.numpy(), winners)
        context.saved = terms.shape, nodes, winners
        return out

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, None, None]:
        shape, nodes, winners = context.saved
        out = gradient.new_zeros(shape)
        _spread(gradient.contiguous().numpy(), nodes, winners, out.numpy())
        return out, None, None


@compiled(fastmath=True)
def _pool(
    terms: Floats, nodes: Ints, length: int, windows: Ints, out: Floats, winners: Ints
) -> None:
    """`nodes` has a meta-path's instances end to end. A winner is where its window starts."""
    for pair in range(nodes.shape[0]):
        for path in range(nodes.shape[1]):
            own, best, winner = nodes[pair, path], out[pair, path], winners[pair, path]
            best[:], winner[:] = -1e30, 0
            for instance in range(0, len(own), length):
                for at in range(instance, instance + windows[path]):
                    left, middle, right = own[at], own[at + 1], own[at + 2]
                    start = np.int32(at)
                    for n in range(len(best)):
                        value = terms[left, 0, n] + terms[middle, 1, n] + terms[right, 2, n]
                        winner[n] = start if value > best[n] else winner[n]
                        best[n] = max(value, best[n])


@compiled
def _spread(gradient: Floats, nodes: Ints, winners: Ints, out: Floats) -> None:
    for pair in range(nodes.shape[0]):
        for path in range(nodes.shape[1]):
            for n in range(gradient.shape[2]):
                at, share = np.uint32(winners[pair, path, n]), gradient[pair, path, n]
                for slot in range(WIDTH):
                    out[np.uint32(nodes[pair, path, at + slot]), slot, n] += share
