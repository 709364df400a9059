"""The recommenders that mining builds on each meta-path."""

import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple, Protocol

from msgspec.structs import replace

from hinkit.embed import metapath2vec
from hinkit.errors import InputError, choices
from hinkit.mining.block_ranking import BlockRanker
from hinkit.mining.settings import MiningSettings
from hinkit.mining.user_sample import Lists, UserSample
from hinkit.models.metapath2vec import Metapath2Vec
from hinkit.models.user_batch import UserBatch
from hinkit.network.metapath import MetaPath
from hinkit.network.notation import long_form
from hinkit.network.view import View
from hinkit.paths.blocks import BlockCounter
from hinkit.paths.engine import Engine
from hinkit.paths.segments import Segments
from hinkit.runtime.devices import DeviceName, torch_device

_MAX_SCORES_AT_ONCE = 2**22


class Workload(NamedTuple):
    """What a scorer does besides ranking, for the estimate of a run's time."""

    # Users who are carried over every edge of every prefix.
    counted_users: int = 0
    # Updates to one number of a vector, for each meta-path.
    updates: int = 0


class ScorerInputs(NamedTuple):
    """What a scorer is built from. With a `gpu`, torch does the counting there."""

    view: View
    settings: MiningSettings
    engine_for: Callable[[View], Engine]
    gpu: DeviceName | None


class Scorer(Protocol):
    """Knows meta-paths by their place in the list that it was made with."""

    paths_per_task: int
    users_per_task: int
    # A GPU is filled by one task.
    runs_alone: bool

    def lists(self, path_numbers: Sequence[int], sample: UserSample) -> Lists: ...


class CountScorer:
    """`pathcount` for many meta-paths at once: a task takes a few users along all of them."""

    paths_per_task = 1024
    runs_alone = False
    setting_names: tuple[str, ...] = ()
    quicker = "fewer --users"

    def __init__(
        self, engine: Engine, paths: Sequence[MetaPath], built: Segments | None = None
    ) -> None:
        self._counter = BlockCounter(engine, paths, built)
        self.users_per_task = self._counter.width

    @classmethod
    def build(cls, inputs: ScorerInputs, paths: Sequence[MetaPath]) -> Scorer:
        if inputs.gpu is None:
            return cls(inputs.engine_for(inputs.view), paths)
        from hinkit.mining.torch_counts import TorchCountScorer

        return TorchCountScorer(inputs.engine_for(inputs.view), paths, inputs.gpu)

    @staticmethod
    def model_settings(values: dict[str, Any], device: DeviceName | None) -> dict[str, Any]:
        """The device changes no count, so it is not saved with the pairs."""
        return {}

    @staticmethod
    def check_runnable(settings: MiningSettings, device: DeviceName) -> None:
        if device != "cpu":
            torch_device(device)

    @staticmethod
    def work(settings: MiningSettings, all_users: int) -> Workload:
        return Workload(counted_users=min(settings.users, all_users))

    def lists(self, path_numbers: Sequence[int], sample: UserSample) -> Lists:
        distinct, places = self._counter.distinct(path_numbers)
        lists, ranker = Lists.empty(len(distinct), len(sample)), BlockRanker(sample)
        first_hops = {step: hop[sample.users] for step, hop in self._counter.first_hops.items()}
        for counts, top, hits in zip(
            self._counter.count(distinct, first_hops), *lists, strict=True
        ):
            ranker.rank(counts, top, hits)
        return Lists(lists.top[places], lists.hits[places])


class EmbeddingScorer:
    """`metapath2vec`: a task fits one meta-path, and asks about every user."""

    paths_per_task = 1
    # Mining gives the model its path and its seed.
    setting_names = tuple(
        name for name in Metapath2Vec.Settings.__struct_fields__ if name not in ("path", "seed")
    )
    quicker = "the recommender pathcount, fewer --walks"

    def __init__(self, view: View, paths: Sequence[MetaPath], settings: MiningSettings) -> None:
        self._view = view
        self._settings = [
            Metapath2Vec.Settings.build(
                {**settings.model, "path": long_form(path), "seed": settings.seed}
            )
            for path in paths
        ]
        self.users_per_task = settings.users
        self.runs_alone = settings.model.get("device", "cpu") != "cpu"

    @classmethod
    def build(cls, inputs: ScorerInputs, paths: Sequence[MetaPath]) -> Scorer:
        return cls(inputs.view, paths, inputs.settings)

    @classmethod
    def model_settings(cls, values: dict[str, Any], device: DeviceName | None) -> dict[str, Any]:
        """The device changes the embeddings, so it is saved with the pairs."""
        checked = Metapath2Vec.Settings.build(values | ({"device": device} if device else {}))
        return {name: getattr(checked, name) for name in cls.setting_names}

    @staticmethod
    def check_runnable(settings: MiningSettings, device: DeviceName) -> None:
        metapath2vec.check_runnable(Metapath2Vec.Settings.build(settings.model))

    @staticmethod
    def work(settings: MiningSettings, all_users: int) -> Workload:
        factors = "walks", "walk_length", "epochs", "window", "dim"
        return Workload(updates=all_users * math.prod(settings.model[name] for name in factors))

    def lists(self, path_numbers: Sequence[int], sample: UserSample) -> Lists:
        lists = Lists.empty(len(path_numbers), len(sample))
        width = max(1, _MAX_SCORES_AT_ONCE // len(sample.item_keys))
        for place, number in enumerate(path_numbers):
            model = Metapath2Vec(self._view, self._settings[number])
            model.learned = model.fit()
            for start in range(0, len(sample), width):
                rows = slice(start, start + width)
                scores = model.scores(UserBatch(self._view, sample.users[rows]))
                sample[rows].rank(scores, lists.top[place, rows], lists.hits[place, rows])
        return lists


SCORERS: dict[str, type[CountScorer | EmbeddingScorer]] = {
    "pathcount": CountScorer,
    "metapath2vec": EmbeddingScorer,
}


def build_settings(values: Mapping[str, Any], device: DeviceName | None = None) -> MiningSettings:
    """Names that mining does not know are the recommender's. None stands for the default."""
    own = MiningSettings.__struct_fields__
    settings = MiningSettings.build({name: values.get(name) for name in own})
    given = {name: value for name, value in values.items() if name not in own and value is not None}
    scorer, model = SCORERS[settings.recommender], settings.model | given
    for name in model:
        owners = [key for key, other in SCORERS.items() if name in other.setting_names]
        if not owners:
            names = [*own, *(one for other in SCORERS.values() for one in other.setting_names)]
            names.remove("model")
            raise InputError(f"Unknown setting {name!r}. {choices(name, names, len(names))}")
        if name not in scorer.setting_names:
            raise InputError(
                f"The setting {name!r} belongs to the recommender {owners[0]!r}. "
                f"Use --recommender {owners[0]} or --paper, or leave the setting out."
            )
    settings = replace(settings, model=scorer.model_settings(model, device))
    settings.refuse_idle_settings()
    return settings


def check_runnable(settings: MiningSettings, device: DeviceName) -> None:
    """Refuse a device or a library that this machine lacks, before any long work."""
    SCORERS[settings.recommender].check_runnable(settings, device)
