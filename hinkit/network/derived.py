"""Relations that are computed from the target, and so differ from view to view."""

from collections.abc import Mapping

import numpy as np
from scipy.sparse import diags_array, eye_array

from hinkit.network.merging import merge_rows
from hinkit.network.parts import Edges, Nodes, Pairs
from hinkit.network.schema import NodeType, Relation, Schema
from hinkit.progress import progress

_BLOCK_CELLS = 4_000_000


def derive(
    relation: Relation, interactions: Pairs, schema: Schema, nodes: Mapping[NodeType, Nodes]
) -> Edges:
    """Join each node to its nearest neighbours by the cosine of their interactions."""
    from hinkit.ranking.topk import NO_ITEM, top_k  # numba takes a while to import

    assert relation.derivation
    profiles = interactions.matrix((len(nodes[schema.user]), len(nodes[schema.item])))
    if relation.source == schema.item:
        profiles = profiles.T.tocsr()
    profiles = diags_array(np.maximum(profiles.sum(axis=1), 1) ** -0.5) @ profiles
    transposed, keys = profiles.T.tocsr(), nodes[relation.source].keys
    themselves = eye_array(len(keys), format="csr")
    height = max(1, _BLOCK_CELLS // len(keys))
    lists = []
    with progress(f"Deriving {relation.name}", len(keys)) as advance:
        for start in range(0, len(keys), height):
            block = slice(start, start + height)
            cosines = (profiles[block] @ transposed).toarray()
            cosines[cosines == 0] = -np.inf
            lists.append(
                top_k(cosines, relation.derivation.k, keys[block], keys, themselves[block])
            )
            advance(len(cosines))
    neighbours, similarity = (np.concatenate(part) for part in zip(*lists, strict=True))
    found = neighbours != NO_ITEM
    ends = np.array([found.nonzero()[0], neighbours[found]], np.int32)
    pairs = Pairs(*(np.sort(ends, axis=0) if relation.symmetric else ends))
    return merge_rows(pairs, None, similarity[found])[0]
