"""Looking at the network."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from hinkit.api.ids import as_id
from hinkit.api.project import Project
from hinkit.api.results import DescribedPath, Info, Paths, TrainingCounts
from hinkit.core.arrays import Floats, Ints
from hinkit.errors import HinkitError, InputError
from hinkit.evaluation.cutoffs import cutoff_text
from hinkit.explain.path_sentences import describe_path
from hinkit.network.measures import Explainability, credibility, diversity, readability
from hinkit.network.metapath import MetaPath, list_metapaths
from hinkit.network.notation import format_path, parse_path, parse_user_item_path
from hinkit.network.splits import evaluation_splits
from hinkit.network.view import View
from hinkit.paths.engine import EngineName, exact
from hinkit.paths.instances import WalkFinder
from hinkit.paths.queries import PathQueries
from hinkit.runtime.progress import log
from hinkit.settings import NonNegative, Settings
from hinkit.store.opening import store_kind, store_naming, store_uri
from hinkit.store.query import Query
from hinkit.store.store import TIMEOUT_SECONDS, MismatchError

MAX_INSTANCES = 10_000
_INSTANCES = 10
_ITEMS_DRAWN = 10
_WALKS_DRAWN_AN_ITEM = 3


class _Thresholds(Settings, frozen=True):
    readability: NonNegative = Explainability.readability
    credibility: NonNegative = Explainability.credibility
    diversity: NonNegative = Explainability.diversity


def info(project: Project) -> Info:
    """Summarise the workspace.

    Returns:
        The network's source, store and sizes.

    Raises:
        InputError: No network is loaded.
    """
    return summary(project, training_counts(project.local_view))


def summary(project: Project, training: TrainingCounts) -> Info:
    record, view = project.record, project.local_view
    schema, uri = view.schema, store_uri(record)
    in_sync, problem = _store_state(project) if uri else (True, None)
    return Info(
        source=record.source,
        store=store_kind(record),
        uri=uri,
        in_sync=in_sync,
        store_problem=problem,
        nodes={kind.name: view.size(kind) for kind in schema.node_types},
        relations=_edge_counts(view),
        codes={kind.name: kind.code for kind in schema.node_types},
        joins={r.name: f"{r.source.code}-{r.target.code}" for r in schema.relations},
        target=schema.target.name,
        training=training,
        leak=view.network.conventions.leak,
        stand_ins=schema.stand_ins,
    ).from_network(view.network)


def training_counts(view: View) -> TrainingCounts:
    schema, split = view.schema, evaluation_splits(view)[0]
    train, values = split.train, view.network.interactions.value
    hidden = len(view.edges(schema.target)) - len(train.edges(schema.target))
    if values is not None and (values < 0).any():
        # A purchase is an edge until it is returned.
        hidden += len(train.added_edges(schema.target))
    return TrainingCounts(
        split.kind,
        hidden,
        {kind.name: int(train.linked_nodes(kind).sum()) for kind in schema.node_types},
        _edge_counts(train),
        cutoff_text(train.now, view.network.interactions) if split.kind == "cutoff" else None,
    )


def _store_state(project: Project) -> tuple[bool | None, str | None]:
    try:
        project.store()
    except HinkitError as error:
        return (False if isinstance(error, MismatchError) else None), str(error)
    return True, None


def metapaths(project: Project, *, max_length: int = 8, **thresholds: float) -> pd.DataFrame:
    """List the meta-paths from users to items, from length 2, with how explainable each is.

    Args:
        max_length: The most steps in a meta-path.
        **thresholds: What an explainable one exceeds: `readability` (0.25), `credibility` (0) and
            `diversity` (0.25).

    Returns:
        A row for each meta-path: `path`, `length`, the three measures and `explainable`.
    """
    schema, rule = project.view.schema, Explainability(**_Thresholds.build(thresholds).as_dict())
    if schema.stand_ins:
        log.info(schema.stand_ins)
    return pd.DataFrame(
        [
            (format_path(path, schema), *_measures(path, rule))
            for path in list_metapaths(schema, max_length)
        ],
        columns=["path", "length", "readability", "credibility", "diversity", "explainable"],
    )


def metapath(project: Project, path: str) -> DescribedPath:
    """Describe one meta-path in words and measures. A notebook draws it.

    Args:
        path: A meta-path from users to items, such as "UPCP".

    Returns:
        Its sentence and its measures.
    """
    network = project.network
    parsed = parse_user_item_path(path, network.schema)
    text, words = format_path(parsed, network.schema), describe_path(parsed, network.schema)
    described = DescribedPath(text, words, *_measures(parsed, Explainability()))
    return described.from_network(network)


def paths(
    project: Project,
    path: str,
    user: str | int,
    item: str | int | None = None,
    *,
    top: int | None = None,
    weighted: bool = False,
    engine: EngineName = "cypher",
    show_cypher: bool = False,
    timeout: float = TIMEOUT_SECONDS,
) -> Paths:
    """Count the walks along a meta-path from a user to each item, or show those to one item.

    Args:
        path: Any meta-path. `user` and `item` are ids of the types at its two ends.
        user: Where the walks start.
        item: Show the walks that end here.
        top: How many items (all by default) or walks (10 by default).
        weighted: Weigh each walk down by the degrees along it.
        engine: What counts: "cypher" in the database, or "matrix" in memory.
        show_cypher: Also give a query that draws the walks in Neo4j Browser.
        timeout: Seconds after which a query is stopped.

    Returns:
        The counts, or with an `item` the count and its walks.

    Raises:
        InputError: An id or the meta-path is unknown.
    """
    # `project.view` warns of a database that does not match. The Cypher engine refuses one.
    view = project.local_view if engine == "cypher" else project.view
    network = view.network
    metapath = parse_path(path, view.schema)
    _check_top(top, MAX_INSTANCES if item is not None else None)
    start = int(network.numbers(metapath.start, [as_id(user)])[0])
    end = None if item is None else int(network.numbers(metapath.end, [as_id(item)])[0])
    counter = project.engine(engine, view, timeout)
    counts = counter.counts(metapath, start, weighted)
    ends = _ranked(view, metapath, start, counts, top, weighted) if end is None else [end]
    shown = counts[ends] if weighted else exact(counts[ends])
    found: dict[str, Any]
    if end is None:
        nodes = network.nodes[metapath.end]
        columns = {"item": nodes.ids_of(ends), "count": shown, "name": nodes.names_of(ends)}
        found = {"counts": pd.DataFrame(columns)}
        finder, drawn = WalkFinder(view, start), ends[: _ITEMS_DRAWN if show_cypher else 0]
        best = (finder.best(metapath, int(node), _WALKS_DRAWN_AN_ITEM) for node in drawn)
        walks = [walk.nodes for group in best for walk in group]
    else:
        walks = [w.nodes for w in counter.instances(metapath, start, end, top or _INSTANCES)]
        tables = [network.nodes[kind] for kind in metapath.node_types]
        places = [list(zip(tables, walk, strict=True)) for walk in walks]
        found = {
            "count": shown.item(),
            "instances": [[t.ids[n].as_py() for t, n in walk] for walk in places],
            "names": [[t.names[n].as_py() for t, n in walk] for walk in places],
        }
    if show_cypher:
        queries = PathQueries(network, store_naming(project.record, view.schema))
        found["cypher"] = queries.drawing(metapath, walks)
    return Paths(format_path(metapath, view.schema), **found).from_network(network)


def cypher(
    project: Project,
    query: str,
    parameters: Mapping[str, Any] | None = None,
    *,
    timeout: float = TIMEOUT_SECONDS,
) -> pd.DataFrame:
    """Run one read-only query on the graph database.

    Args:
        query: The Cypher text.
        parameters: The value of each `$name` in it.
        timeout: Seconds after which a query is stopped.

    Returns:
        The rows.

    Raises:
        HinkitError: The query is wrong, writes or takes too long.
    """
    columns, rows = project.store(timeout).ask(Query(query, dict(parameters or {})))
    frame = pd.DataFrame(rows, columns=columns, dtype=object)
    # A column with nulls stays as it is, since pandas would round its integers to floats.
    return frame.apply(lambda column: column if column.hasnans else column.infer_objects())


def _measures(path: MetaPath, rule: Explainability) -> tuple[int, float, float, float, bool]:
    return len(path), readability(path), credibility(path), diversity(path), rule.holds(path)


def _edge_counts(view: View) -> dict[str, int]:
    return {relation.name: len(view.edges(relation)) for relation in view.schema.relations}


def _check_top(top: int | None, limit: int | None) -> None:
    if top is not None and not 1 <= top <= (limit or top):
        allowed = f"1 to {limit:,}" if limit else "1 or more"
        raise InputError(f"The value {top} for top is out of range. Use {allowed}.")


def _ranked(
    view: View, path: MetaPath, start: int, counts: Floats, top: int | None, weighted: bool
) -> Ints:
    """The nodes that walks reach, highest count first."""
    from hinkit.ranking.topk import top_k

    reached = counts.nonzero()[0]
    # Large plain counts can differ by less than what passes for rounding; their ranks cannot.
    scores = counts[reached] if weighted else np.unique(counts[reached], return_inverse=True)[1]
    nodes = view.network.nodes
    keys = nodes[path.start].keys[[start]], nodes[path.end].keys[reached]
    return reached[top_k(scores[None].astype(float), top or len(reached), *keys).items[0]]
