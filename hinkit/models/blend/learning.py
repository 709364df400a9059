"""Choosing terms and their weights on a hold-out of the view's own data."""

import numpy as np

from hinkit.models.base import Recommender
from hinkit.models.blend.costs import affordable_terms, work
from hinkit.models.blend.examples import draw_examples
from hinkit.models.blend.mixture import Mixture, prior_weights
from hinkit.models.blend.pruning import prune
from hinkit.models.blend.softmax import fit_weights, focused
from hinkit.models.blend.terms import Data
from hinkit.models.tuning import Validation
from hinkit.runtime.parallel import thread_limit

# Users are measured until the work is about this, or this much an interaction, but never too few.
_WORK = 4e10
_WORK_AN_EDGE = 2e4
_MIN_USERS = 512
# Added to the traits' spreads, so that one that hardly varies is not blown up.
_MIN_SPREAD = 0.2


def learn(model: Recommender, max_users: int, price: float, budget: float) -> Mixture:
    view, seed = model.view, model.settings.seed
    splits = Validation(model, max_users).splits
    terms = affordable_terms(view, Data.of(view, splits[0].kind, model.include_seen), budget)
    total_work = max(_WORK, _WORK_AN_EDGE * view.interactions.nnz)
    affordable = max(int(total_work / work(view, terms)), _MIN_USERS)
    rng, blocks = np.random.default_rng(seed), []
    while splits:
        # One at a time, since each has matrices of its own.
        split = splits.pop(0)
        blocks += draw_examples(split.only(rng.permutation(split.users)[:affordable]), terms, seed)
    if not blocks:
        return Mixture.unlearned(terms)
    traits = np.concatenate([block.traits for block in blocks])
    typical = np.array([traits.mean(axis=0), traits.std(axis=0) + _MIN_SPREAD])
    prior = prior_weights(terms)
    # These matrices are so small that threads only get in each other's way.
    with thread_limit():
        kept, start = prune(view, terms, fit_weights(blocks, typical, terms, prior), price, budget)
        start = start.astype(np.float32)
        blocks = [
            focused(b._replace(values=b.values.take(kept, axis=1)), typical, start) for b in blocks
        ]
        weights = np.zeros_like(prior)
        weights[:, kept] = fit_weights(blocks, typical, [terms[n] for n in kept], start).weights
    for term, own in zip(terms, weights.swapaxes(0, 1), strict=True):
        if term.is_never_negative:
            # Between 0 and 1, a value's root is at least the value.
            root = max(own[0, 1], 0)
            own[0], own[1:] = (max(own[0, 0], -root), root), 0
    # A term that the budget pruned keeps its prior, and is walked only for users with no history.
    listed = [number for number, term in enumerate(terms) if term.prior or number in kept]
    return Mixture([terms[n] for n in listed], np.ascontiguousarray(weights[:, listed]), typical)
