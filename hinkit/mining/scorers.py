"""The recommenders that mining builds on each meta-path."""

from collections.abc import Sequence
from typing import Protocol

from hinkit.errors import InputError
from hinkit.mining.panel import Lists, Panel
from hinkit.mining.settings import MiningSettings
from hinkit.models.audience import Audience
from hinkit.models.base import Recommender
from hinkit.network.metapath import MetaPath
from hinkit.network.notation import long_form
from hinkit.network.view import View
from hinkit.paths.blocks import BlockCounter
from hinkit.paths.engine import Engine
from hinkit.settings import SeededSettings

_MOST_SCORES_AT_ONCE = 2**22


class Scorer(Protocol):
    """Knows meta-paths by their place in the list that it was made with."""

    paths_per_task: int
    users_per_task: int

    def lists(self, path_numbers: Sequence[int], panel: Panel) -> Lists: ...


class CountScorer:
    """`pathcount` for many meta-paths at once: a task takes a few users along all of them."""

    paths_per_task = 256

    def __init__(self, engine: Engine, paths: Sequence[MetaPath]) -> None:
        self._counter = BlockCounter(engine, paths)
        self.users_per_task = self._counter.width

    def lists(self, path_numbers: Sequence[int], panel: Panel) -> Lists:
        lists = Lists.empty(len(path_numbers), len(panel))
        first_hops = {step: hop[panel.users] for step, hop in self._counter.first_hops.items()}
        for place, counts in enumerate(self._counter.count(path_numbers, first_hops)):
            panel.rank(counts, lists.top[place], lists.hits[place], above=0.0)
        return lists


class ModelScorer:
    """A model that has to be fitted: a task fits one meta-path and asks about every user."""

    paths_per_task = 1

    def __init__(self, view: View, paths: Sequence[MetaPath], settings: MiningSettings) -> None:
        self._view = view
        self._model = _fitted_model()
        self._settings = [model_settings(settings, long_form(path)) for path in paths]
        self.users_per_task = settings.users

    def lists(self, path_numbers: Sequence[int], panel: Panel) -> Lists:
        lists = Lists.empty(len(path_numbers), len(panel))
        width = max(1, _MOST_SCORES_AT_ONCE // len(panel.item_keys))
        for place, number in enumerate(path_numbers):
            model = self._model(self._view, self._settings[number])
            model.learned = model.fit()
            for start in range(0, len(panel), width):
                rows = slice(start, start + width)
                scores = model.scores(Audience(self._view, panel.users[rows]))
                panel[rows].rank(scores, lists.top[place, rows], lists.hits[place, rows])
        return lists


def model_settings(settings: MiningSettings, path: str) -> SeededSettings:
    if "path" in settings.model:
        raise InputError("Mining tries every meta-path, so 'path' cannot be set. Leave it out.")
    return _fitted_model().Settings.build({**settings.model, "path": path, "seed": settings.seed})


def _fitted_model() -> type[Recommender]:
    from hinkit.models.metapath2vec import Metapath2Vec

    return Metapath2Vec
