"""Item-based nearest neighbours, by cosine with shrinkage."""

from functools import cached_property, lru_cache, partial

import numpy as np
from scipy.sparse import csr_array

from hinkit.core.arrays import Floats, Ints, NamedArrays
from hinkit.models.decay import decayed
from hinkit.models.history import FadingHistoryModel, FadingSettings
from hinkit.models.pathcount import default_path
from hinkit.models.tuning import Axis, Validation, Values, climb, noise_level, pinned
from hinkit.network.schema import Step
from hinkit.network.similarity import nearest_rows
from hinkit.network.splits import MAX_CUTOFFS
from hinkit.network.view import View
from hinkit.paths.products import dense_product
from hinkit.settings import Count, NonNegative

_MAX_TUNED_PAIRS = 40_000_000


class ItemKnnSettings(FadingSettings, frozen=True):
    neighbours: Count | None = None
    # Added to the cosine's denominator, so that a similarity on little evidence counts for less.
    shrink: NonNegative | None = None
    # Whose neighbours count: the candidate's, or those of each item in the history.
    of_candidate: bool | None = None


class ItemKnn(FadingHistoryModel):
    """An item's score is its summed similarity to the user's items, where they are neighbours."""

    Settings = ItemKnnSettings
    settings: ItemKnnSettings

    def __init__(self, view: View, settings: ItemKnnSettings) -> None:
        super().__init__(view, settings)
        self.path = default_path(view.schema)

    def fit_bytes(self) -> float:
        """Two items can be neighbours only if they share a user. Three copies of the table meet."""
        items = len(self.view.network.items)
        activity = self.view.degrees(Step(self.view.schema.target)).astype(float)
        asked = items * self.settings.neighbours if self.settings.neighbours else _MAX_TUNED_PAIRS
        return 3 * 12 * min(asked, items**2, activity @ activity)

    def fit(self) -> NamedArrays:
        given, items, validation = self.settings, len(self.view.network.items), Validation(self)
        nearest = lru_cache(maxsize=MAX_CUTOFFS)(_nearest)

        def learned(view: View, point: Values) -> NamedArrays:
            neighbours = int(point["neighbours"])
            similar = nearest(view, point["half_life"], neighbours, point["shrink"])
            similar = similar.T.tocsr() if point["of_candidate"] else similar
            arrays = {"data": similar.data, "indices": similar.indices, "indptr": similar.indptr}
            chosen = point | {"neighbours": neighbours}
            return arrays | {name: np.array(value) for name, value in chosen.items()}

        def trial(point: Values, view: View) -> ItemKnn:
            model = ItemKnn(view, given)
            model.learned = learned(view, point)
            return model

        shrink = 2 ** round(np.log2(noise_level(self.view) / 4))
        limit = max(min(items, _MAX_TUNED_PAIRS // items), 5)
        axes = {"of_candidate": Axis.among([False, True]), **self.fading_axes()} | {
            "neighbours": Axis.geometric(160, 2, 5, limit),
            "shrink": Axis.geometric(shrink, 4, 1 / 16, 2**16),
        }
        best = climb(lambda point: validation.ndcg(partial(trial, point)), pinned(axes, given))
        return learned(self.view, best)

    def history_scores(self, history: csr_array) -> Floats:
        return dense_product(history, self._similar, blank=-np.inf)

    def history_shares(self, own: Ints, items: Ints) -> csr_array:
        return self._similar[own][:, items]

    @cached_property
    def _similar(self) -> csr_array:
        arrays = tuple(self.learned[name] for name in ("data", "indices", "indptr"))
        return csr_array(arrays, shape=(len(self.view.network.items),) * 2)


def _nearest(view: View, half_life: float, neighbours: int, shrink: float) -> csr_array:
    profiles = decayed(view, half_life).T.tocsr()
    return nearest_rows(profiles, neighbours, view.network.items.keys, shrink)
