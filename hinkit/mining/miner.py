"""Mining a network's pairs, and checking one source by the same protocol."""

from collections.abc import Callable
from typing import Any

import pandas as pd

from hinkit.errors import InputError
from hinkit.mining.measuring import Measuring, in_working_order
from hinkit.mining.pair_split import split_by_source
from hinkit.mining.panel import ACCURACY_DEPTH, FIDELITY_DEPTH, Panel
from hinkit.mining.rules import Check, comparable, deltas
from hinkit.mining.scorers import CountScorer, EmbeddingScorer, Scorer
from hinkit.mining.settings import MiningSettings, paths_to_mine
from hinkit.mining.tables import Measurements
from hinkit.network.measures import candidates
from hinkit.network.metapath import MetaPath
from hinkit.network.splits import split_view
from hinkit.network.view import View
from hinkit.paths.engine import Engine
from hinkit.workspace.checkpoint import Checkpoint


class Miner:
    """Every figure, fidelity too, is measured on the training view of one split."""

    def __init__(
        self, view: View, settings: MiningSettings, engine_for: Callable[[View], Engine]
    ) -> None:
        self.settings = settings
        self._engine_for = engine_for
        self._split = split_view(view, settings.split, settings.seed)
        self._panel = Panel.draw(self._split, settings.users, settings.seed)
        self._sampled = len(self._panel) < self._panel.population
        self._targets = settings.explainability.targets(view.schema)
        if settings.rule == "paper" and not self._panel.held_out.nnz:
            raise InputError(
                "The paper's rule compares accuracy, and no user has the five interactions that "
                "it takes to hold one out. Use the rule 'faithful'."
            )

    def mine(
        self, jobs: int | None = None, checkpoint: Checkpoint | None = None
    ) -> tuple[pd.DataFrame, pd.DataFrame, dict[str, Any]]:
        """The pairs, the scores of the meta-paths, and the protocol."""
        settings, network = self.settings, self._split.train.network
        max_length, paths = paths_to_mine(network.schema, settings)
        measured = self._measure(paths, self._targets, jobs, checkpoint)
        sources = [path for path in paths if len(path) > settings.short_length]
        table = measured.candidates(sources, self._targets)
        limits = deltas(table, settings)
        pairs = split_by_source(table[comparable(table, settings, limits)], settings.seed)
        protocol = {
            "split": self._split.kind,
            "users": len(self._panel),
            "all_users": self._panel.population,
            "users_with_held_out": int((self._panel.held_out_counts > 0).sum()),
            "seed": settings.seed,
            "max_length": max_length,
            "sources": len(sources),
            "ranked": "all unseen items",
            "fidelity_at": FIDELITY_DEPTH,
            "accuracy_at": ACCURACY_DEPTH,
            "deltas": list(limits) if settings.rule == "paper" else None,
            "settings": settings.as_dict(),
            "warning": network.conventions.leak,
        }
        return pairs, measured.scores(paths, settings.explainability), protocol

    def check(
        self, source: MetaPath, targets: list[MetaPath], limits: tuple[float, float]
    ) -> list[Check]:
        """Every candidate is measured, since the faithful rule compares each with the best."""
        is_long = len(source) > self.settings.short_length
        allowed = candidates(source, self._targets) if is_long else []
        measured = self._measure([source], list(dict.fromkeys([*allowed, *targets])))
        verdicts = comparable(measured.candidates([source], allowed), self.settings, limits)
        accepted = {target for target, holds in zip(allowed, verdicts, strict=True) if holds}
        return [Check(measured.fidelity(source, target), target in accepted) for target in targets]

    def _measure(
        self,
        paths: list[MetaPath],
        targets: list[MetaPath],
        jobs: int | None = None,
        checkpoint: Checkpoint | None = None,
    ) -> Measurements:
        view, paths = self._split.train, in_working_order(paths, targets)
        scorer: Scorer = (
            CountScorer(self._engine_for(view), paths)
            if self.settings.recommender == "pathcount"
            else EmbeddingScorer(view, paths, self.settings)
        )
        estimates = Measuring(scorer, self._panel, len(paths), len(targets), jobs, checkpoint).run()
        return Measurements(view.schema, paths, estimates, self._sampled)
