"""Joining the network of the new rows to the stored one, where that gives what a load would.

It does if no new row changes what the earlier rows mean. A k-core, telling words, bands and
derived relations depend on all rows, and so does whether a brand is a fixed fact of its item.
"""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from hinkit.core.arrays import Ints
from hinkit.ingest.building.following import may_be_fixed
from hinkit.ingest.building.joins import Rows
from hinkit.ingest.building.owners import with_owners
from hinkit.ingest.building.rows import stays_seen
from hinkit.ingest.building.sources import Sources
from hinkit.ingest.manifest.descriptions import Bands, Words
from hinkit.ingest.manifest.filters import Condition
from hinkit.ingest.manifest.spec import Manifest, NodeSpec, RelationSpec
from hinkit.network.columns import UNKNOWN, Pairs
from hinkit.network.events import EVERY, NO_BASKET, Events
from hinkit.network.joining import Joining, plain_rows
from hinkit.network.network import Network
from hinkit.network.schema import NodeType, Relation

Sections = Mapping[str, NodeSpec | RelationSpec]


def is_row_by_row(manifest: Manifest, sections: Sections) -> bool:
    """What the manifest alone says. `sections` are those that read the new rows."""
    relations = [spec for spec in sections.values() if isinstance(spec, RelationSpec)]
    # A row that only counts as seen is dropped while its user or its item is unknown.
    tests = map(Condition.parse, manifest.target.filter)
    return not (
        manifest.k_core
        or any(spec.derive or spec.join for spec in manifest.relations.values())
        or any(isinstance(spec.end, Words | Bands) for spec in relations)
        or any(stays_seen(manifest.target, test) for test in tests)
    )


def joined(
    network: Network, small: Network, manifest: Manifest, sections: Sections, sources: Sources
) -> Network | None:
    """`small` is from the new rows, and samples of the other tables. None if it cannot be done."""
    relations = [r for r in small.schema.relations if r.name in sections]
    if any(isinstance(spec, RelationSpec) and spec.event for spec in sections.values()):
        if sum(spec.event is not None for spec in manifest.relations.values()) > 1:
            return None
        relations += [r for r in small.schema.relations if r.name not in manifest.relations]
    if not set(relations) <= set(network.schema.relations):
        return None
    join = Joining(network, small)
    new = {relation: join.new_rows(relation) for relation in relations}
    tables = [*network.events.values(), *new.values()]
    if (
        join.names_an_unnamed_node
        or any((o == UNKNOWN).any() for t in tables for o in (t.user, t.item) if o is not None)
        or any(new[r].columns().keys() - plain_rows(network, r).columns().keys() for r in new)
        or _continues_a_basket(join, new)
    ):
        return None
    events = {r: rows for r, rows in new.items() if r in network.schema.interaction_relations}
    for relation in relations:
        if _may_be_facts(relation.name, manifest, sources):
            if (facts := _new_facts(join, relation, new[relation], events)) is None:
                return None
            new[relation] = facts
    return join.with_rows(new)


def _continues_a_basket(join: Joining, new: Mapping[Relation, Events]) -> bool:
    """All rows of a basket count as happening when its last one did."""

    def baskets(relation: Relation, rows: Events) -> set[tuple[int, int]]:
        assert rows.basket is not None
        users = rows.source if relation.source == join.network.schema.user else rows.target
        return set(zip(users.tolist(), rows.basket.tolist(), strict=True))

    named = {
        r: rows[rows.basket != NO_BASKET] for r, rows in new.items() if rows.basket is not None
    }
    opened = set().union(*(baskets(relation, rows) for relation, rows in named.items()))
    for relation in join.network.schema.interaction_relations if opened else ():
        if (ids := join.network.events_of(relation).basket) is not None:
            is_alike = pd.Series(ids).isin([basket for _, basket in opened]).to_numpy()
            if opened & baskets(relation, join.old_rows(relation, is_alike)):
                return True
    return False


def _may_be_facts(name: str, manifest: Manifest, sources: Sources) -> bool:
    if (spec := manifest.relations.get(name)) is None or not may_be_fixed(spec):
        return False
    table = sources.table(spec, [c for c in (spec.start.column, spec.end.column) if c is not None])
    return bool(with_owners(name, Rows([(table, None)]), manifest, sources)[1])


def _new_facts(
    join: Joining, relation: Relation, new: Events, events: Mapping[Relation, Events]
) -> Events | None:
    """Those of new users or items, if all rows of each, old and new, state the same facts."""
    schema, old = join.network.schema, join.old_rows(relation)
    is_of_items = new.user is not None and (new.user == EVERY).all()
    kind = schema.item if is_of_items else schema.user

    def owners(rows: Events) -> Ints:
        return rows.source if relation.source == kind else rows.target

    def are_shared(rows: Events) -> np.ndarray:
        others = rows.user if is_of_items else rows.item
        return np.zeros(len(rows), bool) if others is None else others == EVERY

    if schema.target not in events or not (len(new) and are_shared(new).all()):
        return None
    is_met = np.zeros(len(join.nodes[kind]), bool)
    for nodes in (owners(new), *(_ends(r, rows, kind) for r, rows in events.items())):
        is_met[nodes] = True
    is_known = join.is_known(kind)[owners(new)]
    stated, restated = old[is_met[owners(old)]], new[is_known]
    is_same = np.array_equal(stated.keys, Pairs(restated.source, restated.target).keys)
    return (
        new[~is_known] if is_same and are_shared(old).any() and are_shared(stated).all() else None
    )


def _ends(relation: Relation, rows: Events, kind: NodeType) -> Ints:
    return rows.source if relation.source == kind else rows.target
