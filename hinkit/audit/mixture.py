"""The model that stands in for another: a sum with one addend for each source of terms."""

from collections.abc import Iterator
from functools import cached_property
from typing import Annotated

import msgspec
import numpy as np

from hinkit.audit.kernels import highest
from hinkit.audit.terms import Source, Terms
from hinkit.core.arrays import Floats, Ints
from hinkit.models.base import Part, Recommender
from hinkit.models.user_batch import UserBatch
from hinkit.network.metapath import MetaPath, list_metapaths
from hinkit.network.schema import Step
from hinkit.network.view import View
from hinkit.paths.products import block_width
from hinkit.settings import SeededSettings

# A term counts by its logarithm and by its value.
SHAPES = 2
# A term's values are in units of the mean of a user's so many highest.
_HIGHEST = 10
# In those units. It bounds what the lack of any walk can cost an item.
_FLOOR = 0.03


class MixtureSettings(SeededSettings, frozen=True):
    max_length: Annotated[int, msgspec.Meta(ge=2, le=5)] = 3


class Mixture(Recommender):
    """`learned` has the `sources` in use, by their numbers, and the `weights` of their features.

    Those change with the logarithm of a user's history, whose mean and spread are `typical`.
    """

    Settings = MixtureSettings
    settings: MixtureSettings

    def __init__(self, view: View, settings: MixtureSettings) -> None:
        super().__init__(view, settings)
        self.terms = Terms(view)
        self.block_users = block_width(max(view.interactions.shape))

    @cached_property
    def paths(self) -> list[MetaPath]:
        """All that it may use. The user's own items are a way only to repeats."""
        schema = self.view.schema
        own = None if self.include_seen else MetaPath((Step(schema.target),))
        return [path for path in list_metapaths(schema, self.settings.max_length, 1) if path != own]

    @cached_property
    def all_sources(self) -> list[Source]:
        return [*self.paths, *self.terms.popularities]

    @property
    def sources(self) -> list[Source]:
        return [self.all_sources[number] for number in self.learned["sources"]]

    def scaled(self, source: Source, batch: UserBatch) -> Iterator[Floats]:
        """The source's terms, in units that mean the same for every user."""
        excluded = batch.excluded(self.include_seen).T.nonzero()
        for values in self.terms.values(source, batch):
            own, values[excluded] = values[excluded], 0
            units = highest(values, _HIGHEST).mean(axis=1)
            values[excluded] = own
            values /= np.where(units > 0, units, 1)
            yield values.T

    def gates(self, batch: UserBatch) -> Floats:
        mean, spread = self.learned["typical"]
        sizes = np.log(np.maximum(np.diff(batch.history.indptr), 1))
        return np.column_stack([np.ones(len(batch)), (sizes - mean) / spread])

    def scores(self, batch: UserBatch) -> Floats:
        return sum(self._addends(batch), np.zeros((len(batch), len(self.view.network.items))))

    def parts(self, batch: UserBatch, items: Ints) -> list[Part]:
        return self.parts_by_user(batch, [items])[0]

    def parts_by_user(
        self, batch: UserBatch, items: list[Ints], with_sources: bool = True
    ) -> list[list[Part]]:
        parts: list[list[Part]] = [[] for _ in items]
        for source, addend in zip(self.sources, self._addends(batch), strict=True):
            for own, row, asked in zip(parts, addend, items, strict=True):
                shares = row[asked]
                own.append(
                    Part(shares, label=source) if isinstance(source, str) else Part(shares, source)
                )
        return parts

    def _addends(self, batch: UserBatch) -> Iterator[Floats]:
        """For each source. It is 0 for an item that the source does not reach."""
        weights = iter((self.gates(batch) @ self.learned["weights"]).T[:, :, None])
        for source in self.sources:
            features = (one for term in self.scaled(source, batch) for one in shaped(term))
            yield sum((feature * next(weights) for feature in features), np.zeros(1))


def shaped(values: Floats) -> tuple[Floats, Floats]:
    return np.log1p(values / _FLOOR), values
