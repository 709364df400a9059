"""A weighted sum of terms. Each term's two weights vary with two traits of the user."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from hinkit.arrays import Floats, Ints
from hinkit.models.blend.kernels import add_term
from hinkit.models.blend.stages import Batch
from hinkit.models.blend.terms import Term
from hinkit.paths.products import zero_block

# A term's scaled value v enters twice: as it is, and as its fourth root.
SHAPES = 2
# A constant, and the two traits.
GATES = 3
_MOST_DEVIATIONS = 3.0


def shaped(values: Floats) -> Floats:
    """Adds a last axis with the SHAPES forms of each value, as `add_term` computes them."""
    return np.stack([values, np.sqrt(np.sqrt(values))], axis=-1)


def term_values(batch: Batch, terms: Sequence[Term], items: Ints) -> Floats:
    """Users by items by terms, scaled to 0..1. `items` has a row of item numbers for each user."""
    users = np.arange(len(items))[:, None]
    values = [block[items, users] * scale[:, None] for block, scale in batch.values(terms)]
    return np.stack(values, axis=-1).clip(0, 1)


def traits(batch: Batch) -> Floats:
    """For each user, in logs: how active they are, and how popular their items are."""
    sizes = np.maximum(batch.own.history_sizes, 1)
    popularity = batch.own.edges(batch.tables.target) @ np.log1p(batch.tables.fact("popularity"))
    return np.column_stack([np.log(sizes), popularity / sizes])


def gates(user_traits: Floats, typical: Floats) -> Floats:
    """`typical` has the traits' means and spreads among the users that were learned from."""
    deviations = ((user_traits - typical[0]) / typical[1]).clip(-_MOST_DEVIATIONS, _MOST_DEVIATIONS)
    return np.column_stack([np.ones(len(deviations)), deviations]).astype(np.float32)


def prior_weights(terms: Sequence[Term]) -> Floats:
    weights = np.zeros((GATES, len(terms), SHAPES), np.float32)
    weights[0] = np.array([term.prior for term in terms])[:, None]
    return weights


@dataclass(frozen=True, eq=False)
class Mixture:
    terms: Sequence[Term]
    # Gates by terms by shapes.
    weights: Floats
    typical: Floats

    @classmethod
    def unlearned(cls, terms: Sequence[Term]) -> "Mixture":
        terms = [term for term in terms if term.prior]
        return cls(terms, prior_weights(terms), np.array([[0.0, 0.0], [1.0, 1.0]]))

    def user_weights(self, batch: Batch) -> Floats:
        """Terms by shapes by users. Nothing was learned of users with no history."""
        weights = np.einsum("ug,gts->tsu", gates(traits(batch), self.typical), self.weights)
        weights[..., batch.own.history_sizes == 0] = prior_weights(self.terms)[0, ..., None]
        return np.ascontiguousarray(weights)

    def scores(self, batch: Batch) -> Floats:
        """Items by users."""
        total = zero_block(batch.tables.items, len(batch.audience), np.float32)
        weights = self.user_weights(batch)
        for (block, scale), (linear, root) in zip(batch.values(self.terms), weights, strict=True):
            add_term(block, scale, linear, root, total)
        return total

    def shares(self, batch: Batch, items: Ints) -> Floats:
        """Users by terms by each user's `items`. The terms sum to the score."""
        values = shaped(term_values(batch, self.terms, items))
        return np.einsum("uits,tsu->uti", values, self.user_weights(batch), dtype=float)
