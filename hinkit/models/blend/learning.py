"""Choosing terms and their weights on a hold-out of the view's own data."""

import numpy as np

from hinkit.models.blend.examples import draw_examples
from hinkit.models.blend.mixture import Mixture, prior_weights
from hinkit.models.blend.pruning import prune, work
from hinkit.models.blend.softmax import fit_weights
from hinkit.models.blend.terms import Term
from hinkit.network.splits import validation_split
from hinkit.network.view import View

# On a large network fewer users are measured, to keep the work about this, but never too few.
_WORK = 4e10
_FEWEST_USERS = 512
# Added to the traits' spreads, so that one that hardly varies is not blown up.
_LEAST_SPREAD = 0.2


def learn(view: View, terms: list[Term], most_users: int, price: float, seed: int) -> Mixture:
    affordable = max(int(_WORK / work(view, terms)), _FEWEST_USERS)
    split = validation_split(view, seed, min(most_users, affordable))
    if not len(split.users):
        return Mixture.unlearned(terms)
    blocks = draw_examples(split, terms, seed)
    traits = np.concatenate([block.traits for block in blocks])
    typical = np.array([traits.mean(axis=0), traits.std(axis=0) + _LEAST_SPREAD])
    prior = prior_weights(terms)
    kept, start = prune(view, terms, fit_weights(blocks, typical, prior, prior), price)
    blocks = [block._replace(values=block.values[..., kept]) for block in blocks]
    weights = fit_weights(blocks, typical, prior[:, kept], start).weights
    return Mixture([terms[number] for number in kept], weights, typical)
