"""An audit: fitting a mixture on some users' lists, and measuring it on other users'."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from hinkit.audit.fidelity import as_scores, fidelity
from hinkit.audit.learning import learn, with_lists
from hinkit.audit.mixture import Mixture, MixtureSettings
from hinkit.audit.results import Audit, GroupFidelity, MixtureFidelity, PathFidelity
from hinkit.audit.terms import Source
from hinkit.audit.verdict import verdict
from hinkit.core.arrays import Floats, Ints
from hinkit.errors import InputError
from hinkit.evaluation.significance import estimate
from hinkit.explain.path_sentences import describe_path
from hinkit.models.base import Recommender
from hinkit.models.user_batch import UserBatch
from hinkit.network.notation import format_path
from hinkit.network.schema import Step
from hinkit.ranking.topk import NO_ITEM
from hinkit.runtime.parallel import Workers, gathered

MIN_USERS = 10
MAX_PATHS = 2_000
# For the fit and for the test alike. Fewer are taken where their number times the edges is large.
_FEWEST, _MOST, _WORK = 100, 1_000, 10**9
# Of more meta-paths than this, only those that do best as `pathcount` are weighed in every way.
_PATHS_TRIED = 12

# Sources, and which terms of each.
_Terms = list[tuple[Source, slice]]


class TooFewListsError(InputError):
    """There are not enough users to fit a mixture on some, and measure it on others."""


@dataclass(frozen=True, eq=False)
class Auditor:
    """`model` gives the lists of the `users`."""

    model: Recommender
    users: Ints
    top: int
    include_seen: bool
    settings: MixtureSettings
    workers: Workers

    def run(self, subject: str) -> tuple[Audit, Mixture]:
        view, mixture = self.model.view, Mixture(self.model.view, self.settings)
        mixture.include_seen = self.include_seen
        if len(mixture.paths) > MAX_PATHS:
            raise InputError(
                f"This schema has {len(mixture.paths):,} meta-paths of up to "
                f"{self.settings.max_length} steps, and an audit takes {MAX_PATHS:,}. "
                "Lower --max-length."
            )
        (fitted, known), (tested, lists) = self._halves()
        alone = learn(
            mixture, self._worth_trying(mixture, fitted, known), fitted, known, self.workers
        )
        # Each source alone, by the term that did best for the fitted users. Popularity stays plain.
        best = {mixture.all_sources[number]: int(own.argmax()) for number, own in alone.items()}
        best = dict.fromkeys(mixture.all_sources, 0) | best | {"popularity": 0}
        names = {source: _name(source, mixture) for source in best}
        terms = [(source, slice(term, term + 1)) for source, term in best.items()]
        by_user = pd.DataFrame(
            self._fidelities(mixture, terms, tested, lists, with_mixture=True),
            columns=[*names.values(), "mixture"],
        )
        candidates = len(view.network.items) - np.diff(tested.excluded(self.include_seen).indptr)
        by_user["chance"] = (lists != NO_ITEM).sum(axis=1) / candidates
        means = {name: float(value) for name, value in by_user.mean().items()}
        paths = [
            PathFidelity(
                names[path],
                means[names[path]],
                describe_path(path, view.schema),
                mixture.terms.weighings(path)[best[path]].words,
            )
            for path in sorted(mixture.paths, key=lambda path: -means[names[path]])
        ]
        shares = zip(mixture.sources, mixture.learned["shares"].tolist(), strict=True)
        weights = {_name(one, mixture): share for one, share in sorted(shares, key=_by_size)}
        _, low, high, _ = estimate(by_user["mixture"].to_numpy())
        mixed = MixtureFidelity(means["mixture"], max(low, 0.0), min(high, 1.0), weights)
        groups = list(_groups(by_user, np.diff(tested.history.indptr), paths))
        top = int((lists != NO_ITEM).sum(axis=1).max())
        protocol = {
            "top": top,
            "include_seen": self.include_seen,
            "max_length": self.settings.max_length,
            "fit_users": len(fitted),
            "test_users": len(tested),
            "seed": self.settings.seed,
        }
        mixture.learned["fidelity"] = np.array(mixed.fidelity)
        words = verdict(
            {n: means[n] for n in names.values()}, means["mixture"], means["chance"], top
        )
        others = means["popularity"], means.get("trend"), means["chance"]
        return Audit(subject, words, paths, *others, mixed, groups, protocol), mixture

    def _halves(self) -> list[tuple[UserBatch, Ints]]:
        """The users to fit on and those to test on, each with their lists."""
        view, workers = self.model.view, self.workers
        users = self.users[view.degrees(Step(view.schema.target))[self.users] > 0]
        users = np.random.default_rng(self.settings.seed).permutation(users)
        edges = sum(len(view.edges(relation)) for relation in view.schema.relations)
        most, halves = np.clip(_WORK // max(edges, 1), _FEWEST, _MOST), []
        for half in np.split(users, [len(users) // 2]):
            lists = np.full((len(half := half[:most]), 1), NO_ITEM)
            if len(half):
                blocks = UserBatch(view, half).blocks(self.model.block_users)
                rank = partial(_lists, self.model, self.top, self.include_seen)
                lists = np.concatenate(gathered(workers.map(rank, blocks), len(blocks), "Ranking"))
            has_list = lists[:, 0] != NO_ITEM
            halves.append((UserBatch(view, half[has_list]), lists[has_list]))
        if min(sizes := [len(batch) for batch, _ in halves]) < MIN_USERS // 2:
            raise TooFewListsError(
                f"An audit needs about {MIN_USERS} users who have both a history and a list, and "
                f"there are {sum(sizes):,}. Give it more."
            )
        return halves

    def _worth_trying(self, mixture: Mixture, batch: UserBatch, lists: Ints) -> Ints:
        """The sources, by number."""
        paths, sources = mixture.paths, np.arange(len(mixture.all_sources))
        if len(paths) <= _PATHS_TRIED:
            return sources
        firsts: _Terms = [(path, slice(1)) for path in paths]
        merits = self._fidelities(mixture, firsts, batch, lists).mean(axis=0)
        # How well a walk through other users does depends most on how it is weighed.
        target = mixture.view.schema.target
        merits[[all(step.relation == target for step in path.steps) for path in paths]] = 2
        return np.delete(sources, np.argsort(-merits, kind="stable")[_PATHS_TRIED:])

    def _fidelities(
        self,
        mixture: Mixture,
        terms: _Terms,
        batch: UserBatch,
        lists: Ints,
        with_mixture: bool = False,
    ) -> Floats:
        """Users by terms, each on its own."""
        tasks = with_lists(batch, lists, mixture.block_users)
        with self.workers.sharing(mixture) as workers:
            found = workers.map(partial(_block_fidelities, mixture, terms, with_mixture), tasks)
            return np.concatenate(gathered(found, len(tasks), "Comparing"))


def _lists(model: Recommender, top: int, include_seen: bool, block: UserBatch) -> Ints:
    return model.top(block, top, None, include_seen).items


def _block_fidelities(
    mixture: Mixture, terms: _Terms, with_mixture: bool, task: tuple[UserBatch, Ints]
) -> Floats:
    block, lists = task
    found = partial(fidelity, block=block, lists=lists, include_seen=mixture.include_seen)
    columns = [
        found(as_scores(source, values).T)
        for source, which in terms
        for values in mixture.terms.values(source, block, which)
    ]
    return np.column_stack(columns + ([found(mixture.scores(block))] if with_mixture else []))


def _groups(
    by_user: pd.DataFrame, sizes: Ints, paths: list[PathFidelity]
) -> Iterator[GroupFidelity]:
    """Users with equal histories stay together."""
    is_light = sizes <= min(np.median(sizes), sizes.max() - 1)
    for name, rows in (("light", is_light), ("heavy", ~is_light)) if is_light.any() else ():
        means = {key: float(value) for key, value in by_user[rows].mean().items()}
        yield GroupFidelity(
            group=name,
            history_from=int(sizes[rows].min()),
            history_to=int(sizes[rows].max()),
            users=int(rows.sum()),
            paths={one.path: means[one.path] for one in paths},
            popularity=means["popularity"],
            trend=means.get("trend"),
            chance=means["chance"],
            mixture=means["mixture"],
        )


def _name(source: Source, mixture: Mixture) -> str:
    return source if isinstance(source, str) else format_path(source, mixture.view.schema)


def _by_size(pair: tuple[Source, float]) -> float:
    return -abs(pair[1])
