"""Which shorter meta-paths may explain a long one. Each long one is measured once for a load."""

from collections.abc import Callable
from functools import cache
from threading import Lock

import numpy as np
from msgspec.structs import replace

from hinkit.api.mining_settings import PAIRS, mining_settings
from hinkit.api.project import Project
from hinkit.core.fingerprint import fingerprint
from hinkit.mining.settings import MiningSettings
from hinkit.network.metapath import MetaPath
from hinkit.network.notation import long_form, parse_path
from hinkit.network.view import View
from hinkit.workspace.artifacts import Stamp

# On a large network fewer users are measured: no more than keeps users times edges under this.
_MAX_WORK = 10**9
_MIN_USERS = 100


def faithful_lookup(project: Project, view: View) -> Callable[[MetaPath], dict[MetaPath, float]]:
    """Gives a meta-path's translations and their fidelity, the best first. Threads can share it.

    The thresholds are those of the last mining. The rule is always the default one, on
    counts, since the paper's says nothing of which items are recommended.
    """

    def make() -> Callable[[MetaPath], dict[MetaPath, float]]:
        settings, lock = mining_settings(project), Lock()
        edges = sum(len(view.edges(relation)) for relation in view.schema.relations)
        users = min(settings.users, max(_MIN_USERS, _MAX_WORK // max(edges, 1)))
        settings = replace(
            settings, rule="faithful", recommender="pathcount", model={}, users=users
        )

        @cache
        def lookup(source: MetaPath) -> dict[MetaPath, float]:
            if len(source) <= settings.short_length:
                return {}
            with lock:
                return _saved_translations(project, view, settings, source)

        return lookup

    return project.cached(view, "faithful", project.artifacts.version(PAIRS), make)


def _saved_translations(
    project: Project, view: View, settings: MiningSettings, source: MetaPath
) -> dict[MetaPath, float]:
    name = f"faithful-{fingerprint(long_form(source))}"
    if saved := project.saved(name, project.lineage(view), settings.as_dict()):
        targets = [parse_path(text, view.schema) for text in saved.stamp.details["targets"]]
        return dict(zip(targets, saved.content["fidelity"].tolist(), strict=True))

    from hinkit.translation.faithful_search import FaithfulSearch

    found = FaithfulSearch(view, settings).shortest(source)
    details = {"source": long_form(source), "targets": list(map(long_form, found))}
    stamp = Stamp(view.fingerprint, settings.as_dict(), details)
    project.artifacts.write(name, {"fidelity": np.array([*found.values()])}, stamp)
    return found
