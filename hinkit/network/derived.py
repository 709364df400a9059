"""Relations that are computed from the target, and so differ from view to view."""

from collections.abc import Mapping

import numpy as np

from hinkit.network.merging import merge_rows
from hinkit.network.parts import Edges, Nodes, Pairs
from hinkit.network.schema import NodeType, Relation, Schema


def derive(
    relation: Relation, interactions: Pairs, schema: Schema, nodes: Mapping[NodeType, Nodes]
) -> Edges:
    """Join each node to its nearest neighbours by the cosine of their interactions."""
    from hinkit.network.similarity import nearest_rows  # numba takes a while to import

    assert relation.derivation
    profiles = interactions.matrix((len(nodes[schema.user]), len(nodes[schema.item])))
    if relation.source == schema.item:
        profiles = profiles.T.tocsr()
    nearest = nearest_rows(profiles, relation.derivation.k, nodes[relation.source].keys).tocoo()
    ends = np.array([nearest.row, nearest.col], np.int32)
    pairs = Pairs(*(np.sort(ends, axis=0) if relation.symmetric else ends))
    return merge_rows(pairs, None, nearest.data)[0]
