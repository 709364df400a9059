"""Which shorter meta-paths may explain a long one. Each long one is measured once for a network."""

from collections.abc import Callable
from functools import cache
from threading import Lock
from typing import Any

import numpy as np
from msgspec.structs import replace

from hinkit.api.mining import PAIRS, Mining
from hinkit.errors import InputError
from hinkit.fingerprint import fingerprint
from hinkit.mining.settings import MiningSettings
from hinkit.network.measures import candidates
from hinkit.network.metapath import MetaPath
from hinkit.network.notation import long_form, parse_path
from hinkit.network.view import View
from hinkit.paths.matrix_engine import MatrixEngine
from hinkit.workspace.artifacts import Stamp

# On a large network fewer users are measured: no more than keeps users times edges under this.
_MOST_WORK = 10**9
_FEWEST_USERS = 100
# With no faithful short path, longer ones are tried: this many steps longer, and this many paths.
_MOST_EXTRA_STEPS = 2
_MOST_CANDIDATES = 200

_Lookup = Callable[[MetaPath], list[MetaPath]]


class FaithfulPaths(Mining):
    _faithful_held: tuple[View, Any, _Lookup] | None = None

    def _faithful(self, view: View) -> _Lookup:
        """Gives a meta-path's faithful translations, the most faithful first. Threads can share it.

        The thresholds are those of the last mining. The rule is always the faithful one, on
        counts, since the paper's says nothing of which items are recommended.
        """
        version, held = self.workspace.artifacts.version(PAIRS), self._faithful_held
        if held is None or held[0] is not view or held[1] != version:
            settings = self._mining_settings()
            edges = sum(len(view.edges(relation)) for relation in view.schema.relations)
            users = min(settings.users, max(_FEWEST_USERS, _MOST_WORK // max(edges, 1)))
            settings = replace(
                settings, rule="faithful", recommender="pathcount", model={}, users=users
            )
            lock = Lock()

            @cache
            def lookup(source: MetaPath) -> list[MetaPath]:
                if len(source) <= settings.short_length:
                    return []
                with lock:
                    return self._saved_translations(view, settings, source)

            held = self._faithful_held = view, version, lookup
        return held[2]

    def _saved_translations(
        self, view: View, settings: MiningSettings, source: MetaPath
    ) -> list[MetaPath]:
        name = f"faithful-{fingerprint(long_form(source))}"
        saved = self.workspace.artifacts.read_arrays(name)
        stamp = Stamp(view.fingerprint, settings.as_dict() | {"extra_steps": _MOST_EXTRA_STEPS})
        if saved and (saved.stamp.inputs, saved.stamp.settings) == (stamp.inputs, stamp.settings):
            return [parse_path(text, view.schema) for text in saved.stamp.details["targets"]]
        found = _shortest_faithful(view, settings, source)
        stamp.details.update(source=long_form(source), targets=list(map(long_form, found)))
        self.workspace.artifacts.write_arrays(
            name, {"fidelity": np.array([*found.values()])}, stamp
        )
        return list(found)


def _shortest_faithful(
    view: View, settings: MiningSettings, source: MetaPath
) -> dict[MetaPath, float]:
    """The short translations, or else those of the least length at which the rule accepts any."""
    longest = min(settings.short_length + _MOST_EXTRA_STEPS, len(source) - 1)
    tried: list[MetaPath] = []
    for length in range(settings.short_length, longest + 1):
        relaxed = replace(settings, short_length=length)
        try:
            targets = candidates(source, relaxed.explainability.targets(view.schema))
        except InputError:
            # Too many even to list.
            break
        if length > settings.short_length and len(targets) > _MOST_CANDIDATES:
            break
        if targets != tried and (found := _measure(view, relaxed, source, targets)):
            return found
        tried = targets
    return {}


def _measure(
    view: View, settings: MiningSettings, source: MetaPath, targets: list[MetaPath]
) -> dict[MetaPath, float]:
    """The fidelity of each target that mining's rule accepts, the highest first."""
    from hinkit.mining.miner import Miner

    limits = settings.map_delta, settings.recall_delta
    checks = Miner(view, settings, MatrixEngine).check(source, targets, limits)
    accepted = {
        target: check.fidelity or 0.0
        for target, check in zip(targets, checks, strict=True)
        if check.comparable
    }
    return dict(sorted(accepted.items(), key=lambda pair: -pair[1]))
