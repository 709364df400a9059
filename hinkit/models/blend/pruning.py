"""Dropping the terms that do not add enough for the time that they take."""

from collections.abc import Sequence

import numpy as np

from hinkit.arrays import Floats
from hinkit.models.blend.softmax import Fit
from hinkit.models.blend.tables import NEIGHBOURS
from hinkit.models.blend.terms import Hop, Own, Peers, Ridge, Sequel, Similar, Stage, Term, Trend
from hinkit.network.schema import Step
from hinkit.network.view import View

# Work is counted in edges walked for one user. Writing or reading a node's value takes as long
# as this many edges, and so does an edge that is walked for one user rather than for a block.
_NODE_WORK = 6
_SPARSE_WORK = 10


def work(view: View, terms: Sequence[Term]) -> float:
    """About how much work it is to score one user."""
    return sum(_costs(view, terms).values())


def prune(view: View, terms: Sequence[Term], fit: Fit, price: float) -> tuple[list[int], Floats]:
    """The numbers of the terms to keep, and their weights once the others are gone.

    A term goes while the loss would rise by less than `price` for each million units of work
    saved. The rise, after the other weights adjust, is read from the loss's curvature.
    """
    costs = _costs(view, terms)
    by_term = np.arange(fit.weights.size).reshape(fit.weights.shape).swapaxes(0, 1)
    places = by_term.reshape(len(terms), -1)
    weights, inverse = fit.weights.ravel().astype(float), np.linalg.inv(fit.curvature)
    needs = {number: set(_pieces(term)) for number, term in enumerate(terms)}

    def worth(number: int) -> float:
        own = places[number]
        rise = weights[own] @ np.linalg.solve(inverse[np.ix_(own, own)], weights[own]) / 2
        alone = needs[number].difference(*(needs[other] for other in needs if other != number))
        return rise / sum(costs[piece] for piece in alone) * 1e6

    while worths := {number: worth(number) for number in needs if not terms[number].prior}:
        weakest = min(worths, key=worths.__getitem__)
        if worths[weakest] >= price:
            break
        own = places[weakest]
        spread = inverse[:, own] @ np.linalg.inv(inverse[np.ix_(own, own)])
        weights -= spread @ weights[own]
        inverse -= spread @ inverse[own]
        del needs[weakest]
    return list(needs), weights.reshape(fit.weights.shape)[:, list(needs)]


def _pieces(term: Term) -> list[int]:
    """Names for each prefix of the term's stages, which others may share, and for the term."""
    return [*(hash(term.stages[: end + 1]) for end in range(len(term.stages))), hash(term)]


def _costs(view: View, terms: Sequence[Term]) -> dict[int, float]:
    costs: dict[int, float] = {}
    for term in terms:
        befores = (None, *term.stages[:-1])
        stages = [_stage_work(view, *pair) for pair in zip(befores, term.stages, strict=True)]
        summing = 2 * _NODE_WORK * view.size(view.schema.item)
        costs.update(zip(_pieces(term), [*stages, summing], strict=True))
    return costs


def _stage_work(view: View, before: Stage | None, stage: Stage) -> float:
    target = Step(view.schema.target)
    users, items = view.interactions.shape

    def from_own(step: Step) -> float:
        """The edges of `step` that leave the nodes next to an average user."""
        assert isinstance(before, Own)
        return view.degrees(before.step.flip()).astype(float) @ view.degrees(step) / users

    match stage:
        case Own():
            return 0
        case Hop(step) if isinstance(before, Own):
            return _SPARSE_WORK * from_own(step) + _NODE_WORK * view.size(step.end)
        case Hop(step):
            return view.matrix(step).nnz + _NODE_WORK * view.size(step.end)
        case Peers(exponents):
            return _stage_work(view, before, Hop(target.flip(), exponents))
        case Sequel(reach):
            return _SPARSE_WORK * abs(reach) * from_own(target.flip()) + _NODE_WORK * items
        case Similar():
            return _SPARSE_WORK * NEIGHBOURS * view.interactions.nnz / users + _NODE_WORK * items
        case Ridge() | Trend():
            return view.interactions.nnz + _NODE_WORK * items
    return _NODE_WORK * max(users, items)
