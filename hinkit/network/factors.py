"""Visual factors: clusters of item features, and the cluster that suits each user."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
from scipy.sparse import csr_array, diags_array, hstack

from hinkit.core.arrays import Floats, Ints
from hinkit.network.columns import Nodes, Pairs
from hinkit.network.events import Edges, Memberships
from hinkit.network.kmeans import kmeans, remoteness
from hinkit.network.schema import Factors
from hinkit.runtime.parallel import thread_limit

_STAND_IN_SIZE = 64
_BLOCK_CELLS = 4_000_000


@dataclass(frozen=True, eq=False)
class ItemFeatures:
    """The items that have features, in rising order, and a row of `vectors` for each."""

    items: Ints
    vectors: Floats


def cluster_items(
    features: ItemFeatures, factors: Factors, items: Nodes
) -> tuple[Nodes, Memberships]:
    """The factors and the one that each item belongs to.

    They are numbered from the largest, and each is named after the item nearest its centre.
    """

    # Centring spares float32 the common part of the vectors, which distances do not depend on.
    points = features.vectors - features.vectors.mean(axis=0, dtype=float).astype(np.float32)
    points = points.astype(np.float32, copy=False)
    # The last digits enter the fingerprint, so they must not depend on the number of threads.
    with thread_limit():
        centres = kmeans(points, factors.clusters, factors.seed)
        height = max(1, _BLOCK_CELLS // points.shape[1])
        blocks = (points[start : start + height] for start in range(0, len(points), height))
        remote = np.vstack([remoteness(block, centres) for block in blocks])
    sizes = np.bincount(remote.argmin(axis=1))
    remote = remote[:, np.argsort(-sizes, kind="stable")[: np.count_nonzero(sizes)]]
    prefix = "stand-in " if factors.are_stand_ins else ""
    ids = pa.array([f"{prefix}{n + 1}" for n in range(remote.shape[1])], pa.large_string())
    labels = remote.argmin(axis=1)
    order = np.lexsort((remote.min(axis=1) + np.einsum("ij,ij->i", points, points), labels))
    central = features.items[order[np.searchsorted(labels[order], np.arange(len(ids)))]]
    names = pa.array([f"typified by {name}" for name in items.names_of(central)], ids.type)
    return Nodes(ids, names), Memberships(
        source=features.items.astype(np.int32),
        target=labels.astype(np.int32),
        count=np.ones(len(remote), np.int32),
        remoteness=np.ascontiguousarray(remote),
    )


def nearest_factors(interactions: csr_array, members: Memberships) -> Edges:
    """Join each user to the factor nearest the mean feature of those items of theirs that have any.

    The mean remoteness of some points from a centre is the remoteness of their mean, so the
    features themselves are not needed.
    """
    owned = interactions[:, members.source].astype(np.float32)
    users = np.flatnonzero(np.diff(owned.indptr))
    height = max(1, _BLOCK_CELLS // members.remoteness.shape[1])
    nearest = np.empty(len(users), np.int32)
    for start in range(0, len(users), height):
        block = slice(start, start + height)
        nearest[block] = (owned[users[block]] @ members.remoteness).argmin(axis=1)
    return Edges(users.astype(np.int32), nearest, np.ones(len(users), np.int32))


def stand_in_features(attributes: Sequence[Pairs], items: int, seed: int) -> ItemFeatures:
    """Features that take the place of pictures: the leading directions of the attributes' TF-IDF.

    Each of `attributes` pairs items with one kind of value, and each kind has an equal say.
    """
    from scipy.sparse.linalg import svds

    blocks = []
    for pairs in attributes:
        holders = np.bincount(pairs.target, minlength=1)
        # A value that only one item has makes it like no other.
        rarity = np.where(holders > 1, np.log1p(items / np.maximum(holders, 1)), 0)
        block = pairs.matrix((items, len(holders)), rarity[pairs.target])[:, holders > 1]
        lengths = np.sqrt((block * block).sum(axis=1))
        blocks.append(diags_array(1 / np.where(lengths > 0, lengths, 1)) @ block)
    table = csr_array(hstack(blocks))
    with thread_limit():
        if min(table.shape) > _STAND_IN_SIZE:
            start = np.random.default_rng(seed).standard_normal(min(table.shape))
            vectors = table @ svds(table, _STAND_IN_SIZE, v0=start)[2].T
        else:
            vectors = table.toarray()
    lengths = np.linalg.norm(vectors, axis=1)
    kept = np.flatnonzero(lengths > 1e-6)
    return ItemFeatures(kept, (vectors[kept] / lengths[kept, None]).astype(np.float32))
