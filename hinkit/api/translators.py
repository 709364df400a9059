"""Training and keeping translators."""

import time
from collections.abc import Mapping
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from hinkit.api.mining_settings import PAIRS
from hinkit.api.project import NotReadyError, Project
from hinkit.api.translator_pairs import (
    default_task,
    keep_task,
    read_task,
    saved_task,
    translator_artifact,
)
from hinkit.core.frames import Frame
from hinkit.runtime.progress import counted, log
from hinkit.translation.pairs import Task
from hinkit.translation.results import TranslatorTraining
from hinkit.translation.schemas import SchemaSource
from hinkit.translation.scoring import HARD, hard_sources, score
from hinkit.translation.table import BASELINE
from hinkit.translation.trained import Trained, fit_translator, inputs_of, translator_class


def train_translator(
    project: Project,
    name: str,
    pairs: str | Path | Frame | None,
    settings: Mapping[str, Any],
    schema: SchemaSource | None = None,
    keeps_pairs: bool = False,
) -> TranslatorTraining:
    """Train on the given pairs, or else on the kept or the mined ones, and save the result."""
    seed = translator_class(name).Settings.build(settings).seed
    task = saved_task(project, name) if keeps_pairs and pairs is None and schema is None else None
    task = task or read_task(project, pairs, schema, seed)
    task.require("train")
    training = _train(project, name, task, settings)[1]
    keep_task(project, task)
    return training


def current_translator(project: Project, name: str, seed: int | None = None) -> Trained:
    """The saved translator, trained first if there is none or its pairs have changed."""
    artifact, make = translator_artifact(name), partial(_restore_or_train, project, name, seed)
    if not project.is_pinned:
        if project.workspace.is_empty:
            return make()
        versions = seed, *map(project.artifacts.version, (artifact, PAIRS))
        return project.cached(project.local_view, artifact, versions, make)

    def latest() -> Trained:
        # Until it is trained again, an earlier one will do: the current network checks it.
        with suppress(NotReadyError):
            project.translators[name] = _restore_or_train(project, name, None)
        if name not in project.translators:
            # This one command also mines, if need be.
            project.before_training(f"the translator {name}", f"hinkit train {name}")
        return project.translators[name]

    return project.cached(project.view, artifact, None, latest)


def _restore_or_train(project: Project, name: str, seed: int | None) -> Trained:
    task = saved_task(project, name) or default_task(project)
    settings = translator_settings(project, name, seed)
    if trained := saved_translator(project, name, task, settings):
        return trained
    if not task.has("train"):
        log.info("Mining found no pairs to learn from, so no short path is likely.")
        return Trained.fit(BASELINE, task, {})
    project.before_training(f"the translator {name}", f"hinkit train {name}")
    sources = counted(len(task.examples("train")), "source")
    log.info(f"Training the translator {name} on {sources}.")
    trained, training = _train(project, name, task, settings)
    if training.scores:
        log.info(
            f"HR@1 on {counted(training.held_out_sources, 'held-out source')}: "
            f"{training.scores['hr@1']:.3f}, against {training.baseline['hr@1']:.3f} by "
            "frequency alone."
        )
    if training.hard_sources:
        log.info(
            f"On the {training.hard_sources:,} where frequency is wrong: "
            f"{training.scores[HARD]:.3f}."
        )
    return trained


def _train(
    project: Project, name: str, task: Task, settings: Mapping[str, Any]
) -> tuple[Trained, TranslatorTraining]:
    start = time.perf_counter()
    trained = Trained.fit(name, task, settings)
    seconds, stamp = time.perf_counter() - start, trained.saved.stamp
    held_out, hard = task.examples("test"), hard_sources(task)
    scores, baseline = (
        score(model, held_out, "exact", hard) if held_out else {}
        for model in (trained.translator, fit_translator(BASELINE, task, {}))
    )
    project.artifacts.write(translator_artifact(name), trained.saved.content, stamp)
    sources = len(task.examples("train")), len(held_out)
    none = len(task.unpaired("train")), trained.none_model.auc(task) if trained.none_model else None
    return trained, TranslatorTraining(
        name, stamp.settings, *sources, seconds, scores, baseline, len(hard), *none
    )


def translator_settings(project: Project, name: str, seed: int | None) -> dict[str, Any]:
    """Those that it was last trained with, under the seed if one is given."""
    return project.settings_of(translator_artifact(name)) | ({} if seed is None else {"seed": seed})


def saved_translator(
    project: Project, name: str, task: Task, settings: Mapping[str, Any]
) -> Trained | None:
    """The saved translator, if it has these pairs and these settings."""
    saved = project.saved(translator_artifact(name), inputs_of(task), settings)
    return Trained(name, task, saved) if saved else None
