"""Which schema and which pairs a translator works with, in a workspace with a network or none."""

from dataclasses import replace
from pathlib import Path

import msgspec

from hinkit.api.mining import current_pairs
from hinkit.api.mining_settings import mining_settings
from hinkit.api.project import Project
from hinkit.core.fingerprint import fingerprint
from hinkit.core.frames import Frame
from hinkit.errors import InputError
from hinkit.network.schema import Schema
from hinkit.runtime.progress import log
from hinkit.translation.pairs import Task, read_pairs
from hinkit.translation.schemas import SchemaSource, read_schema
from hinkit.workspace.artifacts import Stamp

# The schema and the pairs that were last given to a workspace with no network.
_WITHOUT_NETWORK = "schema-and-pairs"


def translator_schema(project: Project) -> Schema:
    """The network's schema or, with no network, the one that a translator was trained with."""
    if given := _without_network(project):
        return msgspec.convert(given.details["schema"], Schema)
    return project.network.schema


def can_measure(project: Project) -> bool:
    if _without_network(project):
        log.info("This workspace has a schema but no network, so no fidelity is measured.")
        return False
    return True


def read_task(
    project: Project,
    pairs: str | Path | Frame | None,
    source: SchemaSource | None,
    seed: int,
) -> Task:
    """The task for `train`, from whichever of the pairs and the schema the user gave."""
    if pairs is None:
        if source is not None:
            raise InputError("Pairs cannot be mined from a schema. Give them with --pairs.")
        return default_task(project)
    if source is None and project.workspace.is_empty and not _without_network(project):
        raise InputError(
            f"No network is loaded in {str(project.workspace.folder)!r}. Run `hinkit load`, or "
            "describe the pairs' node types and relations with --schema network.toml."
        )
    schema = translator_schema(project) if source is None else read_schema(source)
    if not project.workspace.is_empty and schema != project.network.schema:
        raise InputError(
            f"The network in {str(project.workspace.folder)!r} has another schema. Leave out "
            "--schema to use that one, or name a new folder with --workspace."
        )
    return _given_task(project, schema, read_pairs(pairs, schema, seed))


def keep_task(project: Project, task: Task) -> None:
    if project.workspace.is_empty:
        details = {"schema": msgspec.to_builtins(task.schema), "pairs": task.rows}
        stamp = Stamp(fingerprint(details), {}, details)
        project.artifacts.write(_WITHOUT_NETWORK, {}, stamp)


def saved_task(project: Project, name: str) -> Task | None:
    """The user's own pairs, if the translator has some that still fit the schema."""
    saved = project.artifacts.read(translator_artifact(name))
    if saved and (rows := saved.stamp.details["given_pairs"]):
        schema = translator_schema(project)
        try:
            return _given_task(project, schema, rows)
        except InputError:
            others = "the latest" if project.workspace.is_empty else "mined"
            log.warning(f"The pairs given to {name} do not fit the schema. Using {others} ones.")
    return default_task(project) if _without_network(project) else None


def default_task(project: Project) -> Task:
    """The mined pairs or, with no network, those that were given last."""
    if given := _without_network(project):
        return _given_task(project, translator_schema(project), given.details["pairs"])
    pairs, rule = current_pairs(project), mining_settings(project).explainability
    lengths = range(rule.short_length + 1, pairs.stamp.details["max_length"] + 1)
    return replace(Task.mined(project.network.schema, pairs.content, rule), mined_lengths=lengths)


def _given_task(project: Project, schema: Schema, rows: list[list[str]]) -> Task:
    return Task.of_rows(schema, rows, mining_settings(project).explainability)


def _without_network(project: Project) -> Stamp | None:
    saved = project.workspace.is_empty and project.artifacts.read(_WITHOUT_NETWORK)
    return saved.stamp if saved else None


def translator_artifact(name: str) -> str:
    return f"translator-{name}"
