"""From a manifest to a network."""

from dataclasses import replace
from functools import partial

import pandas as pd

from hinkit.core.frames import Frame
from hinkit.errors import InputError
from hinkit.ingest.building.bands import band_rows
from hinkit.ingest.building.event_log import split_logs
from hinkit.ingest.building.k_core import keep_core
from hinkit.ingest.building.rows import RelationRows, node_rows, relation_rows
from hinkit.ingest.building.sources import Sources
from hinkit.ingest.building.warnings import unmatched_ids
from hinkit.ingest.building.words import word_rows
from hinkit.ingest.images.features import item_features
from hinkit.ingest.manifest.descriptions import Bands, Words
from hinkit.ingest.manifest.spec import Manifest, manifest_schema
from hinkit.ingest.report import Report
from hinkit.ingest.tables.columns import Table
from hinkit.ingest.tables.file_sets import listed_paths, set_name
from hinkit.network.assemble import PROPERTY, assemble
from hinkit.network.events import Memberships
from hinkit.network.network import Conventions, Network
from hinkit.network.schema import Factors, NodeType, Relation
from hinkit.runtime.progress import progress

# From this share of repeats on, finding them is likely to be the task.
_MANY_REPEATS = 0.1


def build_network(manifest: Manifest, sources: Sources, report: Report) -> Network:
    schema = manifest_schema(manifest)
    names = [r.name for r in dict.fromkeys((schema.target, *schema.relations)) if not r.derivation]
    kinds = [kind for kind in schema.node_types if manifest.nodes[kind.name].id is not None]
    read: dict[str, RelationRows] = {}
    listed = {}

    def read_relation(name: str) -> None:
        read[name] = relation_rows(name, manifest, sources, report, read.get(names[0]))
        if read[name].frame.empty:
            _report_empty(name, manifest, report)

    # The target has a bar of its own if it is in many files.
    read_relation(names[0])
    with progress("Reading", len(names) - 1 + len(kinds)) as advance:
        for name in names[1:]:
            read_relation(name)
            advance(1)
        for kind in kinds:
            listed[kind] = node_rows(kind.name, manifest.nodes[kind.name], sources, report)
            advance(1)
    sources.close()
    also_seen, varying = read[names[0]].also_seen, [name for name in read if read[name].varies]
    manifest, frames = split_logs(manifest, {name: read.pop(name).frame for name in names})
    # Only now is it known what kinds of event there are, and what follows the target unasked.
    schema = manifest_schema(manifest, following=varying)
    rows = {r: frames.pop(r.name) for r in schema.relations if not r.derivation}
    if manifest.k_core:
        keep_core(manifest.k_core, schema, rows, listed, report)
    _describe(manifest, rows, listed, report)
    report.warnings += unmatched_ids(schema, rows, listed)
    conventions = Conventions(manifest.hide_cold_items, manifest.leak)
    features = partial(item_features, manifest, sources, report)
    network = assemble(schema, rows, listed, also_seen, conventions, features)
    network = replace(network, id_columns=manifest.id_columns)
    _check_factors(network, report)
    _check_events(network, report)
    return network


def _describe(
    manifest: Manifest,
    rows: dict[Relation, pd.DataFrame],
    listed: dict[NodeType, pd.DataFrame],
    report: Report,
) -> None:
    """Turn texts into words and numbers into bands, by the nodes that are left."""
    for relation, frame in rows.items():
        end = manifest.relations[relation.name].end
        if isinstance(end, Bands):
            rows[relation], numbers = band_rows(frame)
            ids = listed[relation.source]["id"].cat
            own = {f"{PROPERTY}{end.column}": numbers.reindex(ids.categories).to_numpy()[ids.codes]}
            listed[relation.source] = listed[relation.source].assign(**own)
        elif isinstance(end, Words) and not frame.empty:
            rows[relation] = words = word_rows(frame)
            if words.empty or ("idle" in words and words["idle"].all()):
                report.warnings.append(
                    f"Every word of {end.column!r} belongs to just one {relation.source.name} or "
                    f"to too many, so {relation.name} has no edges."
                )


def _check_events(network: Network, report: Report) -> None:
    schema = network.schema
    for relation in schema.interaction_relations:
        events = network.events_of(relation)
        pairs, edges = len(events.pair_starts()), len(network.edges[relation])
        if relation == schema.target and not edges:
            problem = "adds up to zero or less, as a return does" if pairs else "passes the filters"
            raise InputError(
                f"{'Every' if pairs else 'No'} pair of {relation.name} {problem}, so there is "
                "nothing to recommend from. Check the value column and the filters."
            )
        if relation == schema.target and (repeats := events.repeats):
            share = repeats / len(events)
            note = f"Rows of {relation.name} that repeat a pair: {repeats:,} ({share:.0%})."
            advice = " To recommend and evaluate repeats too, add --include-seen."
            report.notes.append(note + advice * (share >= _MANY_REPEATS))
        if undone := pairs - edges:
            report.notes.append(
                f"Pairs of {relation.name} that have a negative value and add up to zero or less, "
                f"as a return does: {undone:,}. They are no edges."
            )


def _check_factors(network: Network, report: Report) -> None:
    for relation, edges in network.edges.items():
        if isinstance(factors := relation.derivation, Factors) and isinstance(edges, Memberships):
            if factors.are_stand_ins:
                bare = len(network.items) - len(edges)
                report.skip(relation.name, "item with no shared attribute", bare)
            if len(edges) < 2 * (found := len(network.nodes[relation.target])):
                report.warnings.append(
                    f"{relation.name} puts {len(edges):,} items in {found:,} clusters, so few "
                    "items share one. Lower 'clusters'."
                )
            elif found < factors.clusters:
                report.notes.append(
                    f"The features for {relation.name} differ enough for only {found:,} clusters."
                )


def _report_empty(name: str, manifest: Manifest, report: Report) -> None:
    spec = manifest.relations[name]
    file = "The frame" if isinstance(spec.file, Frame) else repr(str(spec.file))
    if isinstance(spec.file, list):
        file = set_name(listed_paths(spec.file))
    if isinstance(spec.file, Table):
        file = f"The table of {spec.file.name}"
    problem = f"{file} has no rows with both {spec.start.column!r} and {spec.end.column!r}"
    if not spec.target:
        report.warnings.append(f"{problem}, so {name} has no edges.")
        return
    causes = "".join(f" {note}" for note in report.warnings)
    raise InputError(f"{problem}, so there is nothing to load.{causes} Check the file and columns.")
