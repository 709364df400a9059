"""The recommender `blend`."""

from functools import cached_property

import numpy as np

from hinkit.core.arrays import Bools, Floats, Ints, NamedArrays
from hinkit.models.base import Part, Recommender, best_of
from hinkit.models.blend.costs import MILLION
from hinkit.models.blend.mixture import Mixture
from hinkit.models.blend.scorer import Scorer, Term
from hinkit.models.blend.splitting import split_scores
from hinkit.models.blend.tables import Tables, renumbered
from hinkit.models.blend.terms import Data, candidate_terms, in_order, shortlist_terms
from hinkit.models.user_batch import UserBatch
from hinkit.network.view import View
from hinkit.paths.products import NARROW, WIDE
from hinkit.ranking.topk import TopLists
from hinkit.settings import Count, NonNegative, SeededSettings

# Up to this many users and items, Python's work on a block counts for more than the block's size.
_MAX_SMALL = 8192
# In a saved model, this and its key name a term's weights.
_TERM = "term: "
# The keys of the items that its tables are of, since an append gives them other numbers.
_ITEMS = "items"


class BlendSettings(SeededSettings, frozen=True):
    # The most users to learn the weights from.
    users: Count = 4000
    # How much loss a million units of work for each user must save. 0 keeps every term.
    price: NonNegative = 0.008
    # The most work for each user, in millions of units.
    budget: NonNegative = 30.0


class Blend(Recommender):
    Settings = BlendSettings
    settings: BlendSettings

    def __init__(self, view: View, settings: BlendSettings) -> None:
        super().__init__(view, settings)
        is_small = max(view.network.shape(view.schema.target)) <= _MAX_SMALL
        self.block_users = 2 * WIDE if is_small else WIDE

    def fit(self) -> NamedArrays:
        from hinkit.models.blend.learning import learn  # a saved model does without it

        given = self.settings
        mixture = learn(self, given.users, given.price, given.budget * MILLION)
        # Walking the kept terms for anyone builds just the tables that they need.
        tables = Tables(self.view, {}, self.include_seen)
        list(Scorer(tables, UserBatch(self.view, np.zeros(1, np.int32))).values(mixture.terms))
        weights = zip(mixture.terms, mixture.weights.swapaxes(0, 1), strict=True)
        learned = {"typical": mixture.typical} | {_TERM + term.key: own for term, own in weights}
        return tables.saved | learned | {_ITEMS: self.view.network.items.keys}

    def after_append(self, learned: NamedArrays) -> NamedArrays:
        """The weights stay, and so do the slow tables of items. The rest is read anew."""
        import pandas as pd

        kept = {key: own for key, own in learned.items() if key.startswith((_TERM, "typical"))}
        numbers = pd.Index(self.view.network.items.keys).get_indexer(learned.get(_ITEMS, []))
        if _ITEMS not in learned or (numbers < 0).any():
            return kept
        return kept | renumbered(learned, numbers, len(self.view.network.items))

    def can_restore(self, learned: NamedArrays) -> bool:
        saved = {name.removeprefix(_TERM) for name in learned if name.startswith(_TERM)}
        return bool(saved) and saved <= {term.key for term in self._every_term}

    @cached_property
    def mixture(self) -> Mixture:
        terms = [term for term in self._every_term if _TERM + term.key in self.learned]
        weights = np.stack([self.learned[_TERM + term.key] for term in terms], axis=1)
        return Mixture(terms, weights, self.learned["typical"])

    @cached_property
    def _every_term(self) -> list[Term]:
        schema = self.view.schema
        kinds = Data(schema), Data(schema, frozenset(schema.relations), has_cutoff=False)
        terms = (
            term for data in kinds for term in (*candidate_terms(data), *shortlist_terms(data))
        )
        return in_order({term.key: term for term in terms}.values())

    @cached_property
    def _tables(self) -> Tables:
        return Tables(self.view, dict(self.learned), self.include_seen)

    def scores(self, batch: UserBatch) -> Floats:
        batches = (Scorer(self._tables, block) for block in batch.blocks(self.block_users))
        blocks = [self.mixture.scores(scorer) for scorer in batches]
        return (blocks[0] if len(blocks) == 1 else np.hstack(blocks)).T

    def parts(self, batch: UserBatch, items: Ints) -> list[Part]:
        return self.parts_by_user(batch, [items])[0]

    def parts_by_user(
        self, batch: UserBatch, items: list[Ints], with_sources: bool = True
    ) -> list[list[Part]]:
        return split_scores(self.mixture, Scorer(self._tables, batch), items, with_sources)

    def top_and_parts(
        self, block: UserBatch, k: int, allowed: Bools | None, include_seen: bool
    ) -> tuple[TopLists, list[list[Part]]]:
        # A busy server's blocks are of any size, and 8 users take less time than 7.
        size, rest = len(block), len(block) % NARROW
        if rest & (rest - 1):
            block = UserBatch(
                self.view, np.resize(block.users, size - rest + 2 ** rest.bit_length())
            )
        scorer = Scorer(self._tables, block, keep=self.mixture.terms)
        lists = best_of(self.mixture.scores(scorer).T, block, k, allowed, include_seen)
        parts = split_scores(self.mixture, scorer, lists.listed(), True, lists.scores)
        return TopLists(lists.items[:size], lists.scores[:size]), parts[:size]
