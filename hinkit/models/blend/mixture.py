"""A weighted sum of terms. Each term's two weights vary with a few traits of the user."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress

import numpy as np

from hinkit.core.arrays import Bools, Floats, Ints
from hinkit.models.blend.scorer import Scorer, Term
from hinkit.network.columns import UNKNOWN
from hinkit.paths.products import zero_block

# A term's scaled value v enters twice: as it is, and as its fourth root.
SHAPES = 2
# A constant, and the traits.
GATES = 5
_MAX_DEVIATIONS = 3.0
# As a share of all events. Below it, a user counts as here now.
_MIN_ABSENCE = 1e-3


def shaped(values: Floats) -> Floats:
    """Users by terms by shapes by items: the forms of each value, as `add_term` computes them."""
    forms = np.empty((*values.shape[:2], SHAPES, values.shape[2]), values.dtype)
    forms[:, :, 0] = values
    np.sqrt(np.sqrt(values, out=forms[:, :, 1]), out=forms[:, :, 1])
    return forms


def term_values(scorer: Scorer, terms: Sequence[Term], items: Ints) -> Floats:
    """Users by terms by items, scaled to 0..1. `items` has a row of item numbers for each user."""
    values = np.stack([values.at(items) for values in scorer.values(terms)], axis=1).clip(0, 1)
    if scorer.tables.finds_repeats:
        is_seen = scorer.seen_values.at(items) > 0
        values *= is_seen[:, None] == np.array([term.is_for_repeats for term in terms])[:, None]
    return values


def traits(scorer: Scorer) -> Floats:
    """For each user, in logs: their items, those items' popularity, their absence and repeats."""
    history, tables = scorer.history(), scorer.tables
    sizes = np.maximum(history.sizes, 1)
    popularity = history.rows @ tables.log_popularity / sizes
    absence = _MIN_ABSENCE + 1 - history.highest(1 - history.ages)
    # A newcomer's items may be any time's, and weights for those just seen would suit few of them.
    absence[(scorer.batch.users == UNKNOWN) & (not tables.view.counts_by_user)] = np.nan
    repeats = np.bincount(history.owners, history.frequency(), len(sizes)).clip(1) / sizes
    return np.column_stack([np.log(sizes), popularity, np.log(absence), 3 * np.log(repeats)])


def gates(user_traits: Floats, typical: Floats) -> Floats:
    """`typical` has the traits' means and spreads among the users that were learned from."""
    deviations = ((user_traits - typical[0]) / typical[1]).clip(-_MAX_DEVIATIONS, _MAX_DEVIATIONS)
    return np.column_stack([np.ones(len(deviations)), np.nan_to_num(deviations)]).astype(np.float32)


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
        return cls(terms, prior_weights(terms), np.array([[0.0], [1.0]]).repeat(GATES - 1, 1))

    def user_weights(self, scorer: Scorer) -> Floats:
        """Terms by shapes by users. Nothing was learned of users with no history."""
        weights = np.einsum("ug,gts->tsu", gates(traits(scorer), self.typical), self.weights)
        weights[..., scorer.history().sizes == 0] = prior_weights(self.terms)[0, ..., None]
        return np.ascontiguousarray(weights)

    def scores(self, scorer: Scorer) -> Floats:
        """Items by users."""
        tables = scorer.tables
        total = direct = zero_block(tables.items, len(scorer.batch), np.float32)
        if tables.new_items:
            direct = zero_block(tables.items, len(scorer.batch), np.float32)
        _, terms, weights = self._in_use(scorer)
        of_repeats = []
        for term, values, shapes in zip(terms, scorer.values(terms), weights, strict=True):
            if term.is_for_repeats:
                of_repeats.append((values, shapes))
            else:
                values.add_to(total if term.needs_users(tables.target) else direct, *shapes)
        if tables.new_items:
            tables.new_items.borrow(total)
            total += direct
        if tables.finds_repeats:
            total[scorer.seen_cells] = 0
        for values, shapes in of_repeats:
            values.add_to(total, *shapes)
        return total

    def shares(self, scorer: Scorer, items: Ints) -> Floats:
        """Users by terms by each user's `items`: the score, less what a new item borrows."""
        is_used, terms, weights = self._in_use(scorer)
        shares = np.zeros((len(items), len(is_used), items.shape[1]))
        if terms:
            values = shaped(term_values(scorer, terms, items))
            shares[:, is_used] = np.einsum("utsi,tsu->uti", values, weights, dtype=float)
        return shares

    def _in_use(self, scorer: Scorer) -> tuple[Bools, list[Term], Floats]:
        """Which terms have a weight for any of these users, those terms, and their weights."""
        if (weights := scorer.weights.get(self)) is None:
            weights = scorer.weights[self] = self.user_weights(scorer)
        is_used = np.asarray(weights.any(axis=(1, 2)))
        return is_used, list(compress(self.terms, is_used)), weights[is_used]
