"""Measuring recommenders, or translators, side by side."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, get_args

import numpy as np
import pandas as pd

from hinkit.api.training import PATH_MODEL, Trainer, is_translator
from hinkit.errors import InputError, choices
from hinkit.evaluation.given_pairs import GivenPairs, given_split
from hinkit.evaluation.results import Evaluation
from hinkit.evaluation.settings import EvaluationSettings, deal_settings
from hinkit.models.table import DEFAULT_MODEL
from hinkit.network.splits import split_view
from hinkit.network.view import SplitKind
from hinkit.progress import log
from hinkit.translation.base import Decode
from hinkit.workspace.artifacts import Stamp

if TYPE_CHECKING:
    from hinkit.evaluation.recommenders import Entry

Kind = Literal["recommenders", "translators"]


class Evaluating(Trainer):
    def evaluate(
        self,
        models: str | Sequence[str] = (),
        *,
        paths: str | Sequence[str] = (),
        top: int | Sequence[int] | None = None,
        split: SplitKind | None = None,
        test: str | Path | pd.DataFrame | None = None,
        user: str | None = None,
        item: str | None = None,
        header: bool = True,
        negatives: int | None = None,
        contributions: bool = False,
        settings: Mapping[str, Any] | None = None,
        decode: Decode | None = None,
        seed: int | None = None,
    ) -> Evaluation:
        """Measure models on held-out data. With none named, the default recommender.

        A recommender is fitted afresh on the training view, with the settings that `train` saved
        and then `settings`, whose keys are "model.setting", or "setting" for all that have it.
        Each of `paths` adds a row for `pathcount` along it. `test` is a table of pairs to hold
        out, with its columns named by `user` and `item`. `negatives` ranks each held-out item
        among so many sampled ones, and not among all. Translators take `decode` and `seed` only.
        """
        names, paths = _distinct(models), _distinct(paths)
        depths = None if top is None else _distinct(top)
        options: dict[str, Any] = {"top": depths, "split": split, "negatives": negatives}
        chosen = EvaluationSettings.build(options | {"seed": seed})
        if test is None and (user or item or not header):
            raise InputError("--user, --item and --no-header describe a test file. Add --test.")
        if translators := [name for name in names if is_translator(name)]:
            if others := [name for name in names if name not in translators] + paths:
                raise InputError(
                    f"{translators[0]!r} translates meta-paths and {others[0]!r} recommends items, "
                    "so no one table compares them. Evaluate each kind in a command of its own."
                )
            options |= {"test": test, "set": settings or None}
            _refuse_for("translators", options | {"contributions": contributions or None})
            table = self._evaluate_translators(names, seed, decode or "exact")
            return self._keep("translators", Evaluation(table.attrs["protocol"], table))
        _refuse_for("recommenders", {"decode": decode})
        entries = self._entries(names, paths, settings or {}, seed)
        given = None if test is None else GivenPairs(test, user, item, header)
        return self._keep("recommenders", self._compare(entries, chosen, given, contributions))

    def last_evaluation(self, kind: Kind = "recommenders") -> Evaluation | None:
        """The latest result of `evaluate`, unless the network has changed since."""
        if kind not in get_args(Kind):
            raise InputError(f"Unknown kind {kind!r}. {choices(kind, get_args(Kind))}")
        saved = self.workspace.artifacts.read_arrays(f"evaluation-{kind}")
        if saved is None or saved.stamp.inputs != self.view.fingerprint:
            return None
        return Evaluation.from_dict(saved.stamp.details)

    def _keep(self, kind: Kind, evaluation: Evaluation) -> Evaluation:
        stamp = Stamp(self.view.fingerprint, evaluation.protocol, evaluation.as_dict())
        try:
            self.workspace.artifacts.write_arrays(f"evaluation-{kind}", {}, stamp)
        except OSError as error:
            log.warning(f"The result was not saved in the workspace: {error}")
        return evaluation

    def _entries(
        self, names: list[str], paths: list[str], given: Mapping[str, Any], seed: int | None
    ) -> list["Entry"]:
        from hinkit.evaluation.recommenders import Entry
        from hinkit.models.fitting import model_class

        if not names and not paths:
            names = [DEFAULT_MODEL]
        known = {name: model_class(name).Settings.__struct_fields__ for name in names}
        dealt, seeded = deal_settings(given, known), {} if seed is None else {"seed": seed}
        entries = [
            Entry(name, name, self._saved_settings(name) | seeded | dealt[name], self._engine)
            for name in names
        ]
        return entries + [
            Entry(f"{PATH_MODEL} {path}", PATH_MODEL, {"path": path}) for path in paths
        ]

    def _compare(
        self,
        entries: list["Entry"],
        chosen: EvaluationSettings,
        given: GivenPairs | None,
        contributions: bool,
    ) -> Evaluation:
        from hinkit.evaluation.protocol import describe
        from hinkit.evaluation.recommenders import compare
        from hinkit.evaluation.trial import Trial

        if given is None:
            split, account = split_view(self.view, chosen.split, chosen.seed), None
        else:
            split, account = given_split(self.view, given, chosen.split)
        trial = Trial(split, chosen.top, chosen.negatives, chosen.seed)
        return compare(entries, trial, describe(trial, account), contributions)


def _distinct(values: Any) -> list[Any]:
    """One value or several, without repeats."""
    return list(dict.fromkeys(np.atleast_1d(values).tolist()))


def _refuse_for(kind: Kind, options: Mapping[str, Any]) -> None:
    for option, value in options.items():
        if value is not None:
            raise InputError(f"The option --{option} does not apply to {kind}. Leave it out.")
