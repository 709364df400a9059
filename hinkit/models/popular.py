"""The items that the most users have, for everyone."""

import numpy as np

from hinkit.arrays import Floats, Ints
from hinkit.models.audience import Audience
from hinkit.models.base import Part, Recommender
from hinkit.network.schema import Step


class Popular(Recommender):
    def scores(self, audience: Audience) -> Floats:
        return np.tile(self._users_per_item(), (len(audience), 1))

    def parts(self, audience: Audience, items: Ints) -> list[Part]:
        return [Part(self._users_per_item()[items], label="popularity")]

    def _users_per_item(self) -> Floats:
        return self.view.degrees(Step(self.view.schema.target, backward=True)).astype(float)
