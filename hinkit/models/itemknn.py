"""Item-based nearest neighbours, by cosine with shrinkage."""

from functools import cache, cached_property

import numpy as np
from scipy.sparse import csr_array

from hinkit.arrays import Floats, Ints, NamedArrays
from hinkit.models.history import HistoryModel
from hinkit.models.pathcount import default_path
from hinkit.models.tuning import Axis, Validation, climb, noise_level, pinned
from hinkit.network.schema import Step
from hinkit.network.similarity import nearest_rows
from hinkit.network.view import View
from hinkit.settings import Count, NonNegative, SeededSettings

_MOST_TUNED_PAIRS = 40_000_000


class ItemKnnSettings(SeededSettings, frozen=True):
    neighbours: Count | None = None
    # Added to the cosine's denominator, so that a similarity on little evidence counts for less.
    shrink: NonNegative | None = None
    # Whose neighbours count: the candidate's, or those of each item in the history.
    of_candidate: bool | None = None


class ItemKnn(HistoryModel):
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
        asked = items * self.settings.neighbours if self.settings.neighbours else _MOST_TUNED_PAIRS
        return 3 * 12 * min(asked, items**2, activity @ activity)

    def fit(self) -> NamedArrays:
        given, items = self.settings, len(self.view.network.items)
        validation = cache(lambda: Validation(self.view, given.seed))
        ways = [False, True] if given.of_candidate is None else [given.of_candidate]

        @cache
        def ndcgs(**values: float) -> list[float]:
            nearest, found = _nearest(validation().train, **values), []
            for of_candidate in ways:
                trial = ItemKnn(validation().train, given)
                trial.learned = _arrays(nearest, of_candidate)
                found.append(validation().ndcg(trial))
            return found

        axes = {
            "neighbours": Axis(160, 2, 5, max(min(items, _MOST_TUNED_PAIRS // items), 5)),
            "shrink": Axis(2 ** round(np.log2(noise_level(self.view) / 4)), 4, 1 / 16, 2**16),
        }
        best = climb(lambda values: max(ndcgs(**values)), pinned(axes, given))
        of_candidate = ways[int(np.argmax(ndcgs(**best))) if len(ways) > 1 else 0]
        return _arrays(_nearest(self.view, **best), of_candidate) | {
            "neighbours": np.array(int(best["neighbours"])),
            "shrink": np.array(best["shrink"]),
            "of_candidate": np.array(of_candidate),
        }

    def history_scores(self, history: csr_array) -> Floats:
        scores = (history @ self._similar).toarray()
        scores[scores == 0] = -np.inf
        return scores

    def history_shares(self, own: Ints, items: Ints) -> csr_array:
        return self._similar[own][:, items]

    @cached_property
    def _similar(self) -> csr_array:
        arrays = tuple(self.learned[name] for name in ("data", "indices", "indptr"))
        return csr_array(arrays, shape=(len(self.view.network.items),) * 2)


def _nearest(view: View, neighbours: float, shrink: float) -> csr_array:
    profiles = view.matrix(Step(view.schema.target, backward=True))
    return nearest_rows(profiles, int(neighbours), view.network.items.keys, shrink)


def _arrays(nearest: csr_array, of_candidate: bool) -> NamedArrays:
    similar = nearest.T.tocsr() if of_candidate else nearest
    return {"data": similar.data, "indices": similar.indices, "indptr": similar.indptr}
