"""The recommender `blend`."""

from functools import cached_property

import numpy as np

from hinkit.arrays import Floats, Ints, NamedArrays
from hinkit.models.audience import Audience
from hinkit.models.base import Part, Recommender
from hinkit.models.blend.mixture import Mixture
from hinkit.models.blend.splitting import split_scores
from hinkit.models.blend.stages import Batch
from hinkit.models.blend.tables import Tables
from hinkit.models.blend.terms import candidate_terms
from hinkit.paths.products import WIDE
from hinkit.settings import Count, NonNegative, SeededSettings


class BlendSettings(SeededSettings, frozen=True):
    # The most users to learn the weights from.
    users: Count = 4000
    # How much loss a million units of work for each user must save. 0 keeps every term.
    price: NonNegative = 0.008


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
        return self.parts_by_user(audience, [items])[0]

    def parts_by_user(
        self, audience: Audience, items: list[Ints], with_sources: bool = True
    ) -> list[list[Part]]:
        return split_scores(self.mixture, self._batch(audience), items, with_sources)

    def _batch(self, audience: Audience) -> Batch:
        batch = self._last_batch
        if batch is None or batch.audience is not audience:
            batch = self._last_batch = Batch(self._tables, audience)
        return batch
