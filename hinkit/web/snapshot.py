"""One state of a workspace, ready for a server's requests."""

from contextlib import suppress
from copy import copy
from functools import lru_cache, partial
from pathlib import Path

from hinkit.api.project import NotReadyError, Project
from hinkit.api.recommending import recommend
from hinkit.api.training import current_recommender, measure_translations
from hinkit.api.translating import translate
from hinkit.api.translators import current_translator
from hinkit.browser.examples import typical_user
from hinkit.errors import HinkitError, InputError, choices
from hinkit.models.table import MODELS
from hinkit.translation.table import DEFAULT_TRANSLATOR

# Each meta-path that is asked about leaves a little in memory. After so many, it starts afresh.
_MAX_EXTRA_RESULTS = 100
_WARM_UP_USERS = 4


class Snapshot:
    """A pinned project. Making one readies `model`, and fits it in memory if need be.

    From then on nothing is trained or mined, except by `ready_repeats`. What has not changed since
    the `earlier` snapshot is taken over. `problem` says why `model` could not be readied.
    """

    def __init__(self, workspace: Path, model: str, earlier: "Snapshot | None" = None) -> None:
        self.model = model
        self.project = project = Project(workspace, pinned=True)
        if earlier:
            project.take_over(earlier.project, earlier._essential)
        self.record, self.network = project.record, project.network
        for nodes in self.network.nodes.values():
            nodes.index()
        self.typical_user = self.network.users.ids_of([typical_user(project.view)])[0]
        # Measuring a translation takes far longer than anything else on its page.
        self.translate = lru_cache(_MAX_EXTRA_RESULTS)(partial(translate, project))
        self.problem = self._warm_up()
        project.may_train = False
        with suppress(HinkitError):
            current_translator(project, DEFAULT_TRANSLATOR)
        self._essential: set[str] = set(project.artifacts.watched)
        self.ranks_repeats = self._wants_repeats = False
        if earlier and earlier._wants_repeats:
            # The first request for repeats meets the fault again, and reports it.
            with suppress(Exception):
                self.ready_repeats()

    def ready_repeats(self) -> None:
        """Ready `model` for `include_seen`. It is a second fit, so it waits until someone asks."""
        self._wants_repeats = True
        if not (self.ranks_repeats or self.problem):
            # The copy shares all results, and leaves other threads without the right to train.
            project, before = copy(self.project), set(self.project.artifacts.watched)
            project.may_train = True
            recommend(project, self.typical_user, model=self.model, include_seen=True)
            self._essential = self._essential | (set(project.artifacts.watched) - before)
        self.ranks_repeats = True

    @property
    def is_outdated(self) -> bool:
        artifacts = self.project.artifacts
        has_changed = self.project.workspace.record() != self.record or bool(artifacts.changed())
        return has_changed or len(artifacts.watched) - len(self._essential) > _MAX_EXTRA_RESULTS

    def model_for(self, model: str | None = None, path: str | None = None) -> str | None:
        """The model that answers a request, which by default is the served one."""
        # Any other name would be a module to import.
        known = dict.fromkeys((self.model, *MODELS))
        if model is not None and model not in known:
            raise InputError(f"Unknown model {model!r}. {choices(model, known, len(known))}")
        model = model or (None if path else self.model)
        if self.problem and model == self.model:
            raise NotReadyError(self.problem)
        return model

    def _warm_up(self) -> str | None:
        project = self.project
        try:
            measure_translations(project, current_recommender(project, project.view, self.model))
            # One user and several take different kernels, which load on first use.
            for users in (self.typical_user, self.network.users.ids[:_WARM_UP_USERS].to_pylist()):
                recommend(project, users, model=self.model)
        except HinkitError as error:
            return str(error)
        # A user's own model can raise anything, and the rest of the snapshot is still of use.
        except Exception as error:
            return f"The model {self.model} failed: {error!r}"
        return None
