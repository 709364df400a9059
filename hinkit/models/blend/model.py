"""The recommender `blend`."""

from functools import cached_property

import numpy as np
from scipy.sparse import csr_array, issparse

from hinkit.arrays import Floats, Ints, NamedArrays
from hinkit.models.audience import Audience
from hinkit.models.base import Part, Recommender
from hinkit.models.blend.mixture import Mixture
from hinkit.models.blend.stages import Batch
from hinkit.models.blend.tables import Tables
from hinkit.models.blend.terms import Own, Term, candidate_terms
from hinkit.network.metapath import MetaPath
from hinkit.network.view import DEGREE_WEIGHTED
from hinkit.paths.products import WIDE
from hinkit.settings import Count, NonNegative, SeededSettings


class BlendSettings(SeededSettings, frozen=True):
    # The most users to learn the weights from.
    users: Count = 4000
    # How much loss a million units of work for each user must save. 0 keeps every term.
    price: NonNegative = 0.004


class Blend(Recommender):
    Settings = BlendSettings
    settings: BlendSettings
    _last_batch: Batch | None = None

    def fit(self) -> NamedArrays:
        from hinkit.models.blend.learning import learn  # scipy's optimisers are slow to import

        terms, settings = candidate_terms(self.view), self.settings
        mixture = learn(self.view, terms, settings.users, settings.price, settings.seed)
        # Scoring anyone builds just the tables that the kept terms need.
        tables = Tables(self.view, {})
        mixture.scores(Batch(tables, Audience(self.view, np.zeros(1, np.int32))))
        kept = np.array([term.key for term in mixture.terms])
        return tables.saved | {"kept": kept, "weights": mixture.weights, "typical": mixture.typical}

    @cached_property
    def mixture(self) -> Mixture:
        terms = {term.key: term for term in candidate_terms(self.view)}
        kept = [terms[key] for key in self.learned["kept"].tolist()]
        return Mixture(kept, self.learned["weights"], self.learned["typical"])

    @cached_property
    def _tables(self) -> Tables:
        return Tables(self.view, dict(self.learned))

    def scores(self, audience: Audience) -> Floats:
        batches = map(self._batch, audience.blocks(WIDE))
        blocks = [self.mixture.scores(batch) for batch in batches]
        return (blocks[0] if len(blocks) == 1 else np.hstack(blocks)).T

    def parts(self, audience: Audience, items: Ints) -> list[Part]:
        """One part for each meta-path, however many terms walk it, and one for each label."""
        batch = self._batch(audience)
        terms, shares = self.mixture.terms, self.mixture.shares(batch, items)
        parts = []
        for source in dict.fromkeys(term.source for term in terms):
            own = [number for number, term in enumerate(terms) if term.source == source]
            total = shares[own].sum(axis=0)
            sources = _sources(batch, [terms[number] for number in own], shares[own])
            if isinstance(source, MetaPath):
                parts.append(Part(total, path=source, sources=sources))
            elif source == "ridge" and sources is not None:
                parts.append(Part(total, label=source, sources=self._by_ridge(sources, items)))
            else:
                parts.append(Part(total, label=source))
        return parts

    def _batch(self, audience: Audience) -> Batch:
        batch = self._last_batch
        if batch is None or batch.audience is not audience:
            batch = self._last_batch = Batch(self._tables, audience)
        return batch

    def _by_ridge(self, history: csr_array, items: Ints) -> csr_array:
        """Items by items: what each of the user's items adds to each of `items`."""
        *first, last = self._tables.ridge
        columns = last[:, items].toarray() if issparse(last) else last[:, items]
        for matrix in reversed(first):
            columns = matrix @ columns
        return csr_array(history * columns.T)


def _sources(batch: Batch, terms: list[Term], shares: Floats) -> csr_array | None:
    """The user's edges, weighed as by the terms that raised these scores."""
    mixed = None
    for term, gain in zip(terms, shares.clip(0).sum(axis=1) + 1e-9, strict=True):
        if isinstance(start := term.stages[0], Own):
            row = batch.own(Own(start.step, DEGREE_WEIGHTED, start.emphasis))
            row = row * (gain / (row.sum() or 1))
            mixed = row if mixed is None else mixed + row
    return mixed
