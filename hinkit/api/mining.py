"""Mining pairs of meta-paths."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import pandas as pd
from msgspec import Meta

from hinkit.api.mining_settings import PAIRS, mining_settings
from hinkit.api.project import Project
from hinkit.api.results import MinedPairs
from hinkit.cluster.opening import open_workers
from hinkit.core.fingerprint import fingerprint
from hinkit.errors import InputError
from hinkit.mining.rules import Check
from hinkit.mining.settings import PAPER_EMBEDDING, MiningSettings
from hinkit.network.metapath import MetaPath
from hinkit.paths.engine import EngineName
from hinkit.runtime.devices import DeviceName
from hinkit.runtime.parallel import Workers
from hinkit.runtime.progress import log
from hinkit.settings import Settings
from hinkit.workspace.artifacts import Saved, Stamp
from hinkit.workspace.atomic import output_path, replacing

SCORES = "metapath-scores"

_PAPER = {"recommender": "metapath2vec", "rule": "paper"}


class _RunSettings(Settings, frozen=True):
    engine: EngineName | None = None
    jobs: Annotated[int, Meta(ge=1, le=1024)] | None = None
    device: DeviceName = "cpu"

    @property
    def gpu(self) -> DeviceName | None:
        return None if self.device == "cpu" else self.device


def mine_pairs(
    project: Project,
    *,
    max_length: int | None = None,
    recommender: str | None = None,
    rule: str | None = None,
    paper: bool = False,
    users: int | None = None,
    seed: int | None = None,
    engine: EngineName | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    device: DeviceName | None = None,
    out: str | Path | None = None,
    **settings: Any,
) -> MinedPairs:
    """Pair each long meta-path with the short ones that recommend most alike, and save them.

    Args:
        max_length: Steps in the longest meta-path (8).
        recommender: What is built on each meta-path: "pathcount" (the default) or "metapath2vec".
        rule: Pair paths whose lists overlap most ("faithful", the default), or that are as
            accurate ("paper").
        paper: Choose "metapath2vec" and "paper" together.
        users: With more users than this (2,000), a sample is scored.
        seed: The same seed gives the same result.
        engine: "matrix" or "cypher". By default "cypher" on Neo4j.
        jobs: How many threads. By default one for each core.
        scheduler: The address of a Dask cluster to run on.
        device: Where the model runs: "cpu" (the default) or "cuda".
        out: A CSV file to write the pairs to as well.
        **settings: Those of the rule or of the recommender.

    Returns:
        The pairs, and each meta-path's scores.
    """
    from hinkit.mining.scorers import build_settings, check_runnable

    values: dict[str, Any] = {
        "max_length": max_length,
        "recommender": recommender,
        "rule": rule,
    }
    if paper:
        values |= _paper_choices(values) | PAPER_EMBEDDING
    running = _RunSettings.build(
        {"engine": engine, "jobs": None if jobs == -1 else jobs, "device": device}
    )
    chosen = build_settings(values | {"users": users, "seed": seed} | settings, device)
    file = None if out is None else output_path(out, ".csv")
    if scheduler is None:
        # On a cluster it is the workers who need the GPU or DGL.
        check_runnable(chosen, running.device)
    with open_workers(scheduler, running.jobs) as workers:
        mined = _mine(project, chosen, running.engine, workers, running.gpu)[0]
    if file:
        with replacing(file) as scratch:
            mined.pairs.to_csv(scratch, index=False)
    return mined


def _mine(
    project: Project,
    settings: MiningSettings,
    engine: EngineName | None = None,
    workers: Workers | None = None,
    gpu: DeviceName | None = None,
) -> tuple[MinedPairs, Stamp]:
    from hinkit.mining.miner import Miner

    view = project.view
    inputs = fingerprint(view.fingerprint, settings.as_dict())
    checkpoint = project.workspace.checkpoint(view.network, inputs)
    miner = Miner(view, settings, partial(project.engine, engine), gpu)
    mined = MinedPairs(*miner.mine(workers, checkpoint))
    stamp = Stamp(inputs, settings.as_dict(), mined.protocol)
    project.artifacts.write(SCORES, mined.scores, stamp)
    project.artifacts.write(PAIRS, mined.pairs, stamp)
    checkpoint.clear()
    if leak := view.network.conventions.leak:
        log.warning(leak)
    if stand_ins := view.schema.stand_ins:
        log.info(stand_ins)
    return mined, stamp


def last_mining(project: Project) -> MinedPairs | None:
    """Get the latest result of `mine_pairs`.

    Returns:
        The result, or None if there is none for this network.
    """
    pairs = None if project.workspace.is_empty else _saved_pairs(project)
    scores = pairs and project.saved(SCORES, pairs.stamp.inputs)
    return (
        MinedPairs(pairs.content, scores.content, pairs.stamp.details) if pairs and scores else None
    )


def current_pairs(project: Project) -> Saved[pd.DataFrame]:
    """The saved pairs, mined first if there are none or the network has changed."""
    if saved := _saved_pairs(project):
        return saved
    project.before_training("the mined pairs", "hinkit mine-pairs")
    is_stale = project.settings_of(PAIRS)
    log.info("The network has changed: mining again." if is_stale else "Mining pairs first.")
    mined, stamp = _mine(project, mining_settings(project))
    return Saved(mined.pairs, stamp)


def _saved_pairs(project: Project) -> Saved[pd.DataFrame] | None:
    """Appended rows leave them standing."""
    settings = project.settings_of(PAIRS)
    return project.saved(
        PAIRS, [fingerprint(one, settings) for one in project.lineage(project.view)]
    )


def check_targets(project: Project, source: MetaPath, targets: list[MetaPath]) -> list[Check]:
    """Measure each target against any source, as mining would."""
    from hinkit.mining.miner import Miner

    settings = mining_settings(project)
    limits = settings.map_delta, settings.recall_delta
    if settings.rule == "paper" and settings.mean_deltas:
        limits = tuple(current_pairs(project).stamp.details["deltas"])
    miner = Miner(project.view, settings, partial(project.engine, "matrix"))
    return miner.check(source, targets, limits)


def measure_fidelities(
    project: Project, sources: Sequence[MetaPath], targets: Sequence[MetaPath]
) -> dict[tuple[MetaPath, MetaPath], float]:
    from hinkit.mining.miner import Miner

    miner = Miner(project.view, mining_settings(project), partial(project.engine, "matrix"))
    return miner.fidelities(sources, targets)


def _paper_choices(values: dict[str, Any]) -> dict[str, str]:
    for name, choice in _PAPER.items():
        if values[name] not in (None, choice):
            raise InputError(
                f"--paper means the {name} {choice!r}, and {values[name]!r} was asked for too. "
                "Leave out one of the two."
            )
    return _PAPER
