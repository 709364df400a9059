"""The shortest meta-paths that recommend what a long one does, found by measuring them."""

from collections.abc import Iterable, Iterator, Sequence
from copy import copy
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from hinkit.core.arrays import Ints
from hinkit.mining.measuring import in_working_order
from hinkit.mining.rules import Check, comparable
from hinkit.mining.scorers import CountScorer
from hinkit.mining.settings import MiningSettings
from hinkit.mining.tally import CHANCE, FIDELITY, estimates, tally
from hinkit.mining.user_sample import FIDELITY_DEPTH, Lists, UserSample
from hinkit.network.measures import candidates
from hinkit.network.metapath import MetaPath, count_metapaths, list_metapaths
from hinkit.network.schema import Schema
from hinkit.network.splits import split_pairs
from hinkit.network.view import View
from hinkit.paths.matrix_engine import MatrixEngine
from hinkit.paths.segments import Segments
from hinkit.ranking.topk import NO_ITEM
from hinkit.runtime.parallel import in_threads

# Every meta-path is tried up to the length at which there are this many.
MAX_CANDIDATES = 500
# The lists of this many meta-paths are kept, since sources share most of their candidates.
_MAX_KEPT = 1_000
# With fewer users than this, any list is much like the common one.
_MIN_USERS = 20


class FaithfulSearch:
    """Applies the overlap rule to `pathcount`, on the split and the users that mining takes."""

    def __init__(self, view: View, settings: MiningSettings) -> None:
        self._settings = settings
        split = split_pairs(view, settings.split, settings.seed)
        self._schema, self._engine = view.schema, MatrixEngine(split.train)
        self._segments = Segments(self._engine)
        self._sample = UserSample.draw(split, settings.users, settings.seed)
        self._targets = settings.explainability.targets(view.schema)
        self._kept: dict[MetaPath, Ints] = {}

    def afresh(self) -> "FaithfulSearch":
        """A search on the same split and users with lists of its own, as each thread needs."""
        search = copy(self)
        search._kept = {}
        return search

    def prepare(self, paths: Iterable[MetaPath]) -> None:
        """Rank along several meta-paths at once, which shares the work on their prefixes."""
        if distinct := list(set(paths)):
            self._tops(distinct)

    def check_short(self, source: MetaPath, targets: Sequence[MetaPath]) -> dict[MetaPath, Check]:
        """The source's short candidates, and any other `targets`, which the rule never accepts."""
        allowed = candidates(source, self._targets)
        others = self._check(source, [target for target in targets if target not in allowed])
        refused = {path: replace(check, comparable=False) for path, check in others.items()}
        return self._check(source, allowed) | refused

    def shortest(self, source: MetaPath) -> dict[MetaPath, float]:
        """The accepted short paths, or else those of the least length that has any: best first."""
        if not self.recommends(source):
            return {}
        for level in self._levels(source):
            checks = self._check(source, level).items()
            if found := {path: one.fidelity or 0.0 for path, one in checks if one.comparable}:
                return dict(sorted(found.items(), key=lambda pair: -pair[1]))
        return {}

    def recommends(self, source: MetaPath) -> bool:
        return bool((self._tops([source]) != NO_ITEM).any())

    def sameness(self, source: MetaPath) -> float | None:
        """The fidelity of one list for everyone, scaled so that chance gives 0.

        That list has the items that `source` recommends most often, less what each user has seen.
        """
        top, seen = self._tops([source])[0], self._sample.seen
        if np.count_nonzero(top[:, 0] != NO_ITEM) < _MIN_USERS:
            return None
        counts = np.bincount(top[top != NO_ITEM], minlength=seen.shape[1])
        common = _first_unseen(np.argsort(-counts, kind="stable"), seen)
        chance, (fidelity,) = self._fidelities(source, common[None])
        return None if chance == 1 else max(0.0, (fidelity - chance) / (1 - chance))

    def _levels(self, source: MetaPath) -> Iterator[list[MetaPath]]:
        """The short candidates, and then those of each further length."""
        yield candidates(source, self._targets)
        # Readability falls with length, so its threshold would end the search at five steps.
        explainable = replace(self._settings.explainability, readability=0)
        schema, types = self._schema, set(source.node_types)
        relations = tuple(r for r in schema.relations if types >= {r.source, r.target})
        within = Schema(schema.node_types, relations, schema.target)
        for length in range(explainable.short_length + 1, len(source)):
            if sum(count_metapaths(within, length)) <= MAX_CANDIDATES:
                paths = list_metapaths(within, length, min_length=length)
            else:
                paths = _without_a_loop(source, length)
            yield [path for path in paths if explainable.holds(path)]

    def _check(self, source: MetaPath, targets: list[MetaPath]) -> dict[MetaPath, Check]:
        if not targets:
            return {}
        chance, fidelities = self._fidelities(source, self._tops(targets))
        table = pd.DataFrame({"source": 0, "fidelity": fidelities, "chance": chance})
        verdicts = comparable(table, self._settings, limits=(0, 0))
        return {
            target: Check(None if np.isnan(fidelity) else fidelity, bool(verdict))
            for target, fidelity, verdict in zip(targets, fidelities, verdicts, strict=True)
        }

    def _fidelities(self, source: MetaPath, tops: Ints) -> tuple[float, list[float]]:
        """What chance gives, and the fidelity of each set of lists."""
        lists = Lists.empty(1, len(self._sample))._replace(top=self._tops([source]))
        means = estimates(tally(lists, tops, self._sample)).mean[0]
        return float(means[CHANCE]), means[FIDELITY:].tolist()

    def _tops(self, paths: list[MetaPath]) -> Ints:
        """By meta-path and user, the first items."""
        if len(self._kept) > _MAX_KEPT:
            self._kept.clear()
        if new := in_working_order((path for path in paths if path not in self._kept), []):
            scorer = CountScorer(self._engine, new, self._segments)
            width = scorer.users_per_task
            blocks = in_threads(
                lambda row: scorer.lists(range(len(new)), self._sample[row : row + width]).top,
                range(0, len(self._sample), width),
                "Measuring meta-paths",
            )
            self._kept.update(zip(new, np.concatenate(blocks, axis=1), strict=True))
        return np.stack([self._kept[path] for path in paths])


def _first_unseen(order: Ints, seen: csr_array) -> Ints:
    """For each user, the first items of `order` that they have not seen."""
    places = seen[:, order].sorted_indices()
    users = np.repeat(np.arange(seen.shape[0]), np.diff(places.indptr))
    unseen_before = places.indices - (np.arange(places.nnz) - places.indptr[users])
    # Each seen item moves the rest of its user's list one place down `order`.
    moves = np.zeros((seen.shape[0], FIDELITY_DEPTH + 1), int)
    np.add.at(moves, (users, np.minimum(unseen_before, FIDELITY_DEPTH)), 1)
    taken = np.arange(FIDELITY_DEPTH) + moves[:, :-1].cumsum(axis=1)
    return np.append(order, NO_ITEM).astype(np.int32)[np.minimum(taken, len(order))]


def _without_a_loop(source: MetaPath, length: int) -> list[MetaPath]:
    """The meta-paths of `length` steps that leave out one stretch from a node type back to it."""
    types, cut = source.node_types, len(source) - length
    starts = (start for start in range(length + 1) if types[start] == types[start + cut])
    return list(dict.fromkeys(source[:start] + source[start + cut :] for start in starts))
