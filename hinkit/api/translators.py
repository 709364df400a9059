"""Training, keeping and scoring translators."""

import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from hinkit.api.mining import Mining
from hinkit.errors import InputError
from hinkit.progress import counted, log
from hinkit.translation.base import Decode
from hinkit.translation.pairs import Task, read_pairs
from hinkit.translation.results import TranslatorTraining
from hinkit.translation.scoring import score
from hinkit.translation.table import BASELINE
from hinkit.translation.trained import Trained, inputs_of, translator_class

_MINE_MORE = "Run `hinkit mine-pairs` with a higher --max-length, or give pairs with --pairs."


class Translators(Mining):
    def _train_translator(
        self, name: str, pairs: str | Path | pd.DataFrame | None, settings: Mapping[str, Any]
    ) -> TranslatorTraining:
        """Train on the given pairs, or else on the mined ones, and save the result."""
        seed = translator_class(name).Settings.build(settings).seed
        if pairs is None:
            task = self._mined_task()
        else:
            task = self._given_task(read_pairs(pairs, self.network.schema, seed))
        _require("train", task)
        return self._train(name, task, settings)[1]

    def _evaluate_translators(
        self, names: Sequence[str], seed: int | None = None, decode: Decode = "exact"
    ) -> pd.DataFrame:
        """A row of scores for each translator, all on the same pairs. Saved ones are not replaced.

        `attrs["protocol"]` says how the scores were measured.
        """
        for name in names:
            translator_class(name).Settings.build({"seed": seed})
        task = next(filter(None, map(self._saved_task, names)), None) or self._mined_task()
        _require("train", task)
        _require("test", task)
        held_out, rows = task.examples("test"), []
        for name in names:
            trained, settings = self._saved_translator(name, task, seed)
            translator = (trained or Trained.fit(name, task, settings)).translator
            scores = score(translator, held_out, decode)
            rows.append({"model": name, **scores, "seed": translator.settings.seed})
        results = pd.DataFrame(rows)
        results.attrs["protocol"] = {
            "pairs": "given" if task.given else "mined",
            "split": "by source",
            "training_sources": len(task.examples("train")),
            "held_out_sources": len(held_out),
            "decode": decode,
            "ranked": "each source's candidates" if decode == "exact" else "all sampled outputs",
            "metrics": "HR@N: a right target is among the first N; Recall@N: the share that are",
            "seed": rows[0]["seed"] if results["seed"].nunique() == 1 else "each model's own",
        }
        return results

    def _translator(self, name: str, seed: int | None = None) -> Trained:
        """The saved translator, trained first if there is none or its pairs have changed."""
        task = self._saved_task(name) or self._mined_task()
        trained, settings = self._saved_translator(name, task, seed)
        if trained:
            return trained
        if not _has("train", task):
            log.info("Mining found no pairs to learn from, so all short paths are equally likely.")
            return Trained.fit(BASELINE, task, {})
        sources = counted(len(task.examples("train")), "source")
        log.info(f"Training the translator {name} on {sources}.")
        trained, training = self._train(name, task, settings)
        if training.scores:
            log.info(
                f"HR@1 on {counted(training.held_out_sources, 'held-out source')}: "
                f"{training.scores['hr@1']:.3f}, against {training.baseline['hr@1']:.3f} by "
                "frequency alone."
            )
        return trained

    def _train(
        self, name: str, task: Task, settings: Mapping[str, Any]
    ) -> tuple[Trained, TranslatorTraining]:
        start = time.perf_counter()
        trained = Trained.fit(name, task, settings)
        seconds, stamp = time.perf_counter() - start, trained.saved.stamp
        held_out = task.examples("test")
        scores, baseline = (
            score(model.translator, held_out, "exact") if held_out else {}
            for model in (trained, Trained.fit(BASELINE, task, {}))
        )
        self.workspace.artifacts.write_arrays(_artifact(name), trained.saved.content, stamp)
        sources = len(task.examples("train")), len(held_out)
        return trained, TranslatorTraining(
            name, stamp.settings, *sources, seconds, scores, baseline
        )

    def _saved_translator(
        self, name: str, task: Task, seed: int | None
    ) -> tuple[Trained | None, dict[str, Any]]:
        """The saved translator if it has these pairs and this seed, and the settings to use."""
        saved = self.workspace.artifacts.read_arrays(_artifact(name))
        settings = (saved.stamp.settings if saved else {}) | (
            {} if seed is None else {"seed": seed}
        )
        if saved and (saved.stamp.inputs, saved.stamp.settings) == (inputs_of(task), settings):
            return Trained(name, task, saved), settings
        return None, settings

    def _saved_task(self, name: str) -> Task | None:
        """The user's own pairs, if the translator was trained on some that still fit the schema."""
        saved = self.workspace.artifacts.read_arrays(_artifact(name))
        if not (saved and (rows := saved.stamp.details["given_pairs"])):
            return None
        try:
            return self._given_task(rows)
        except InputError:
            log.warning(f"The pairs given to {name} do not fit this network. Using mined pairs.")
            return None

    def _given_task(self, rows: list[list[str]]) -> Task:
        return Task.of_rows(self.network.schema, rows, self._mining_settings().explainability)

    def _mined_task(self) -> Task:
        pairs = self._current_pairs().content
        return Task.mined(self.network.schema, pairs, self._mining_settings().explainability)


def _artifact(name: str) -> str:
    return f"translator-{name}"


def _has(split: str, task: Task) -> bool:
    return any(side == split for _, _, side in task.rows)


def _require(split: str, task: Task) -> None:
    if not _has(split, task):
        remedy = f"Mark some sources {split!r} in the column 'split'." if task.given else _MINE_MORE
        raise InputError(f"There are no pairs to {split} a translator on. {remedy}")
