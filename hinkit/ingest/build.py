"""From a manifest to a network."""

from functools import partial

import pandas as pd
from pandas.api.types import union_categoricals

from hinkit.errors import InputError
from hinkit.ingest.columns import Table
from hinkit.ingest.doubts import unmatched_ids
from hinkit.ingest.features import item_features
from hinkit.ingest.k_core import keep_core
from hinkit.ingest.manifest import Manifest, manifest_schema
from hinkit.ingest.report import Report
from hinkit.ingest.rows import node_rows, relation_rows
from hinkit.ingest.sources import Sources
from hinkit.network.assemble import assemble
from hinkit.network.network import Conventions, Network
from hinkit.network.parts import Memberships
from hinkit.network.schema import Factors, Relation
from hinkit.progress import progress


def build_network(manifest: Manifest, sources: Sources, report: Report) -> Network:
    schema = manifest_schema(manifest)
    relations = [relation for relation in schema.relations if not relation.derivation]
    kinds = [kind for kind in schema.node_types if manifest.nodes[kind.name].id is not None]
    rows, listed, filtered = {}, {}, []
    with progress("Reading", len(relations) + len(kinds)) as advance:
        for relation in relations:
            read = relation_rows(relation.name, manifest, sources, report)
            rows[relation] = read.frame
            filtered += read.filtered
            if read.frame.empty:
                _mind_emptiness(relation, manifest, report)
            advance(1)
        for kind in kinds:
            listed[kind] = node_rows(kind.name, manifest.nodes[kind.name], sources, report)
            advance(1)
    sources.close()
    # Only now is it known which relations follow the target unasked.
    manifest_schema(manifest, following=[one.name for one in rows if "user" in rows[one]])
    if manifest.k_core:
        keep_core(manifest.k_core, schema, rows, listed, report)
    report.warnings += unmatched_ids(schema, rows, listed)
    conventions = Conventions(manifest.hide_cold_items, manifest.leak)
    features = partial(item_features, manifest, sources, report)
    network = assemble(schema, rows, listed, _stacked(filtered), conventions, features)
    _mind_factors(network, report)
    if repeats := len(rows[schema.target]) - len(network.edges[schema.target]):
        report.notes.append(
            f"Rows of {schema.target.name} that repeat a pair: {repeats:,}. A pair is one "
            "edge, which keeps its latest time and value, and a count."
        )
    return network


def _mind_factors(network: Network, report: Report) -> None:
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


def _mind_emptiness(relation: Relation, manifest: Manifest, report: Report) -> None:
    spec = manifest.relations[relation.name]
    file = "The frame" if isinstance(spec.file, pd.DataFrame) else repr(str(spec.file))
    if isinstance(spec.file, Table):
        file = f"The table of {spec.file.name}"
    problem = f"{file} has no rows with both {spec.start.column!r} and {spec.end.column!r}"
    if not spec.target:
        report.warnings.append(f"{problem}, so {relation.name} has no edges.")
        return
    causes = "".join(f" {note}" for note in report.warnings)
    raise InputError(f"{problem}, so there is nothing to load.{causes} Check the file and columns.")


def _stacked(frames: list[pd.DataFrame]) -> pd.DataFrame | None:
    if not frames:
        return None
    ends = ("source", "target")
    return pd.DataFrame({end: union_categoricals([each[end] for each in frames]) for end in ends})
