"""Training a recommender or a translator, and getting the current recommender."""

import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from hinkit.api.faithful import faithful_lookup
from hinkit.api.project import Project
from hinkit.core.fingerprint import fingerprint
from hinkit.errors import InputError
from hinkit.models.table import DEFAULT_MODEL, MODELS
from hinkit.network.notation import format_path, parse_path
from hinkit.network.view import View
from hinkit.runtime.imports import load_class
from hinkit.runtime.progress import log
from hinkit.settings import Settings
from hinkit.translation.table import TRANSLATORS
from hinkit.workspace.artifacts import Stamp
from hinkit.workspace.damage import DamagedError

if TYPE_CHECKING:
    import pandas as pd

    from hinkit.api.results import Training
    from hinkit.models.base import Recommender
    from hinkit.translation.results import TranslatorTraining
    from hinkit.translation.schemas import SchemaSource

PATH_MODEL = "pathcount"


def train(
    project: Project,
    model: str = DEFAULT_MODEL,
    /,
    *,
    pairs: "str | Path | pd.DataFrame | None" = None,
    schema: "SchemaSource | None" = None,
    include_seen: bool = False,
    reset: bool = False,
    **settings: Any,
) -> "Training | TranslatorTraining":
    """Train a recommender or a translator, and save it with its settings.

    Args:
        model: A recommender or a translator, by name or as `module:Class`.
        pairs: A translator's examples, in place of the mined ones.
        schema: The types and relations of `pairs`, such as a `network.toml`, in place of a network.
        include_seen: Fit a recommender to find repeats too. It is saved beside the other one.
        reset: Start from the default settings and the mined pairs, and not from those saved.
        **settings: The model's, such as `seed`. Each is kept until it is given again, or as None.

    Returns:
        What was trained, and for a translator its held-out scores.

    Raises:
        InputError: The model or a setting is unknown, or the workspace cannot be written to.
    """
    from hinkit.api.results import Training
    from hinkit.api.translator_pairs import translator_artifact
    from hinkit.api.translators import train_translator
    from hinkit.translation.trained import translator_class

    project.workspace.require_writable()
    if is_translator(model):
        if include_seen:
            raise InputError(f"--include-seen is for a recommender, and {model!r} is not one.")
        artifact, known = translator_artifact(model), translator_class(model).Settings
        saved = _kept(known, reset, partial(project.settings_of, artifact))
        return train_translator(project, model, pairs, saved | settings, schema, bool(saved))
    if pairs is not None or schema is not None:
        raise InputError(
            f"--pairs and --schema are for a translator, and {model!r} is a recommender. "
            f"Leave them out, or train one of: {', '.join(TRANSLATORS)}."
        )
    from hinkit.models.fitting import fit_model, model_class, tuned_settings

    view, start = project.view, time.perf_counter()
    repeats = include_seen and view.has_repeats
    known = model_class(model).Settings
    saved = _kept(known, reset, partial(saved_settings, project, model, repeats))
    try:
        fitted = fit_model(model, view, saved | settings, project.engine, repeats)
    except InputError as error:
        if saved and not settings:
            raise _under_saved_settings(error, model, repeats) from None
        raise
    seconds = time.perf_counter() - start
    _save(project, _artifact(model, {}, repeats), fitted)
    measure_translations(project, fitted)
    users, items = view.interactions.shape
    sizes = users, items, view.interactions.nnz
    return Training(model, fitted.settings.as_dict(), tuned_settings(fitted), *sizes, seconds)


def _kept(known: type[Settings], reset: bool, read: Callable[[], dict[str, Any]]) -> dict[str, Any]:
    """The saved settings that the model still has. Training is also what mends a damaged one."""
    with suppress(DamagedError):
        return {} if reset else {k: v for k, v in read().items() if k in known.__struct_fields__}
    return {}


def saved_settings(project: Project, model: str, include_seen: bool = False) -> dict[str, Any]:
    """Those that a recommender was last trained with for this task, or else for the other."""
    own, other = (_artifact(model, {}, repeats) for repeats in (include_seen, not include_seen))
    return project.settings_of(own) or project.settings_of(other)


def current_recommender(
    project: Project,
    view: View,
    model: str | None,
    path: str | None = None,
    seed: int | None = None,
    include_seen: bool = False,
) -> "Recommender":
    """The saved model, trained first if there is none or the network has changed.

    With a `path` or a `seed` of its own it is kept apart, so the saved settings stay.
    """
    from hinkit.models.fitting import model_class

    name = model_name(model, path)
    if name in TRANSLATORS:
        raise InputError(f"{name!r} is a translator. Recommend with: {', '.join(MODELS)}.")
    changes: dict[str, Any] = {}
    if path is not None:
        if "path" not in model_class(name).Settings.__struct_fields__:
            raise InputError(
                f"The model {name!r} takes no single meta-path. Leave out --path, or leave "
                f"out --model to count the walks of {path!r}."
            )
        changes["path"] = format_path(parse_path(path, view.schema), view.schema)
    if seed is not None:
        changes["seed"] = model_class(name).Settings.build({"seed": seed}).seed

    repeats = include_seen and view.has_repeats
    files = _artifact(name, {}, repeats), _artifact(name, changes, repeats)
    make = partial(_restore_or_fit, project, name, changes, view, repeats)
    return project.cached(view, files, list(map(project.artifacts.version, files)), make)


def model_name(model: str | None, path: str | None) -> str:
    return model or (DEFAULT_MODEL if path is None else PATH_MODEL)


def _restore_or_fit(
    project: Project, name: str, changes: Mapping[str, Any], view: View, repeats: bool
) -> "Recommender":
    from hinkit.models.base import Recommender
    from hinkit.models.fitting import restore_model

    trained = saved_settings(project, name, repeats)
    settings = {**trained, **changes}
    artifact = _artifact(name, {} if settings == trained else changes, repeats)
    try:
        model = restore_model(name, view, settings, {}, project.engine, repeats)
        saved = project.saved(artifact, project.lineage(view, any_schema=True), model.settings)
        if saved and model.can_restore(saved.content):
            is_current = saved.stamp.inputs == view.fingerprint
            learned = saved.content if is_current else model.after_append(saved.content)
            if learned is not None:
                model.learned = learned
                return model
        if type(model).fit is not Recommender.fit:
            model.require_room()
            project.before_training(f"the model {name}", _command(name, repeats))
            old = project.artifacts.read(artifact)
            is_stale = old and old.stamp.inputs != view.fingerprint
            log.info(f"{'The network has changed. ' if is_stale else ''}Training {name}.")
        model.learned = model.fit()
    except InputError as error:
        if not trained or changes:
            raise
        raise _under_saved_settings(error, name, repeats) from None
    if model.learned:
        _save(project, artifact, model)
    return model


def _command(name: str, repeats: bool) -> str:
    return f"hinkit train {name}{' --include-seen' * repeats}"


def _under_saved_settings(error: InputError, name: str, repeats: bool) -> InputError:
    remedy = f"`{_command(name, repeats)} --reset` drops them"
    return InputError(f"{error} That is under the saved settings of {name}: {remedy}.")


def measure_translations(project: Project, model: "Recommender") -> None:
    """Now, so that the first recommendation need not wait for it."""
    translations = faithful_lookup(project, model.view)
    for path in model.metapaths():
        translations(path)


def _artifact(name: str, changes: Mapping[str, Any], repeats: bool) -> str:
    return f"model-{name}{'-repeats' * repeats}" + (f"-{fingerprint(changes)}" if changes else "")


def is_translator(name: str) -> bool:
    if name in MODELS or name in TRANSLATORS:
        return name in TRANSLATORS
    from hinkit.translation.base import Translator

    return issubclass(load_class(name, MODELS | TRANSLATORS, object), Translator)


def _save(project: Project, artifact: str, model: "Recommender") -> None:
    stamp = Stamp(model.view.fingerprint, model.settings.as_dict())
    project.artifacts.write(artifact, model.learned, stamp)
