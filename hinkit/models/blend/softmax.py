"""Fitting the weights by a softmax loss, with Newton's method."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from hinkit.core.arrays import Floats
from hinkit.models.blend.examples import Examples
from hinkit.models.blend.mixture import GATES, SHAPES, gates, prior_weights, shaped
from hinkit.models.blend.scorer import Term
from hinkit.runtime.parallel import in_threads

# The pull towards the prior weights, in users' worth of evidence, for each gate.
_PENALTIES = np.array([1.5, 7.5, 7.5, 7.5, 7.5])
_LOOSE = 0.05
_FOCUS = 0.4
# Of the loss. A step that promises less is the last.
_TOLERANCE = 2e-3
_MAX_STEPS = 25


class Fit(NamedTuple):
    # Gates by terms by shapes.
    weights: Floats
    # The loss's second derivatives there, by the flattened weights.
    curvature: Floats


def fit_weights(
    blocks: Sequence[Examples], typical: Floats, terms: Sequence[Term], start: Floats
) -> Fit:
    loss, weights = _Loss(blocks, typical, terms), start.ravel().astype(float)
    step, lowest = np.zeros_like(weights), np.inf
    for _ in range(_MAX_STEPS):
        value, gradient, hessian = loss.at(weights + step)
        if not value < lowest:
            step /= 2
            continue
        weights, lowest, curvature = weights + step, value, hessian
        step = -np.linalg.solve(hessian, gradient)
        # Twice the fall that the step promises. Far from the lowest point, it promises too much.
        promise = -gradient @ step
        if promise < _TOLERANCE:
            weights += step
            break
        step /= 1 + promise / 2
    return Fit(weights.reshape(start.shape).astype(np.float32), curvature)


def focused(block: Examples, typical: Floats, weights: Floats) -> Examples:
    """Count each held-out item by a power of its chance under these weights.

    Many are surprises that no list would hold, and a plain softmax works hardest on just those.
    """
    scores = _scores(block, typical, weights.reshape(GATES, -1))[1]
    log_chances = scores - _softmax(scores + block.corrections)[1]
    return block._replace(targets=block.targets * np.exp(_FOCUS * log_chances.clip(-30, 0)))


def _softmax(logits: Floats) -> tuple[Floats, Floats]:
    """Each row's chances, and the log of what they were divided by."""
    peaks = logits.max(axis=1, keepdims=True)
    # The floor keeps subnormal numbers, which are slow, out of the products.
    chances = np.exp((logits - peaks).clip(-30))
    sums = chances.sum(axis=1, keepdims=True)
    return chances / sums, peaks + np.log(sums)


def _scores(block: Examples, typical: Floats, weights: Floats) -> tuple[Floats, Floats]:
    """Users by features by items, and users by items."""
    features = shaped(block.values).reshape(len(block.values), weights.shape[1], -1)
    return features, ((gates(block.traits, typical) @ weights)[:, None] @ features)[:, 0]


class _Loss:
    def __init__(self, blocks: Sequence[Examples], typical: Floats, terms: Sequence[Term]) -> None:
        self.blocks = blocks
        self.typical = typical
        self.prior = prior_weights(terms).ravel()
        users = sum(len(block.targets) for block in blocks)
        # The level of a user's own items against all others can be anything.
        firmness = [_LOOSE if term.is_for_repeats and term.prior else 1 for term in terms]
        self.penalties = np.outer(_PENALTIES, firmness).repeat(SHAPES) / users
        self.total_say = sum(block.targets.sum() for block in blocks)

    def at(self, weights: Floats) -> tuple[float, Floats, Floats]:
        """The loss, its gradient and its Hessian."""
        by_gate = weights.reshape(GATES, -1).astype(np.float32)
        parts = in_threads(lambda block: self._of(block, by_gate), self.blocks, "Weighing")
        value, gradient, hessian = (
            np.asarray(sum(part)) / self.total_say for part in zip(*parts, strict=True)
        )
        size = by_gate.shape[1]
        hessian = hessian.reshape(GATES, GATES, size, size).swapaxes(1, 2)
        pull = self.penalties * (weights - self.prior)
        return (
            value + pull @ (weights - self.prior) / 2,
            gradient.ravel() + pull,
            hessian.reshape(len(weights), -1) + np.diag(self.penalties),
        )

    def _of(self, block: Examples, weights: Floats) -> tuple[float, Floats, Floats]:
        gate, say = gates(block.traits, self.typical), block.targets.sum(axis=1)
        targets = block.targets / say[:, None]
        features, scores = _scores(block, self.typical, weights)
        chances, log_sums = _softmax(scores + block.corrections)
        losses = log_sums[:, 0] - (targets * scores).sum(axis=1)
        expected, observed = (features @ by_item[..., None] for by_item in (chances, targets))
        errors = (expected - observed)[..., 0]
        features -= expected
        features *= np.sqrt(chances)[:, None]
        covariances = (features @ features.swapaxes(1, 2)).reshape(len(say), -1)
        said = gate * say[:, None]
        gate_pairs = (said[:, :, None] * gate[:, None]).reshape(len(say), -1)
        return float(say @ losses), said.T @ errors, gate_pairs.T @ covariances
