"""Splitting `blend`'s scores into one part for each meta-path, however many terms walk it."""

from collections import defaultdict

import numpy as np
from scipy.sparse import csr_array

from hinkit.arrays import Floats, Ints
from hinkit.models.base import Part
from hinkit.models.blend.mixture import Mixture
from hinkit.models.blend.stages import Batch
from hinkit.models.blend.tables import Tables
from hinkit.models.blend.terms import Own
from hinkit.network.metapath import MetaPath


def split_scores(
    mixture: Mixture, batch: Batch, items: list[Ints], with_sources: bool
) -> list[list[Part]]:
    """For each user of the batch, the parts of the scores of their own `items`."""
    padded = np.zeros((len(items), max(map(len, items))), np.intp)
    for row, own in zip(padded, items, strict=True):
        row[: len(own)] = own
    shares = mixture.shares(batch, padded)
    by_source = defaultdict(list)
    for number, term in enumerate(mixture.terms):
        by_source[term.source].append(number)
    parts: list[list[Part]] = [[] for _ in items]
    for source, numbers in by_source.items():
        firsts = [mixture.terms[number].stages[0] for number in numbers]
        starts = [stage for stage in firsts if with_sources and isinstance(stage, Own)]
        for user, own in enumerate(items):
            own_shares = shares[user, numbers, : len(own)]
            total = own_shares.sum(axis=0)
            edges = _edges_at_work(batch, user, starts, own_shares)
            if isinstance(source, MetaPath):
                parts[user].append(Part(total, path=source, sources=edges))
            else:
                sources = None if edges is None else _by_ridge(batch.tables, edges, own)
                parts[user].append(Part(total, label=source, sources=sources))
    return parts


def _edges_at_work(batch: Batch, user: int, starts: list[Own], shares: Floats) -> csr_array | None:
    """One row: the user's edges, weighed as by the terms that raised these scores."""
    if not starts:
        return None
    # Terms with one source start on the same edges, and differ in their weights.
    rows = batch.own.edges(starts[0].step)
    span = slice(*rows.indptr[user : user + 2])
    mixed = np.zeros(span.stop - span.start)
    for start, gain in zip(starts, shares.clip(0).sum(axis=1) + 1e-9, strict=True):
        weights = batch.own.weighted(start).weights[span]
        mixed += weights * (gain / (weights.sum() or 1))
    return csr_array((mixed + 1e-30, rows.indices[span], [0, len(mixed)]), (1, rows.shape[1]))


def _by_ridge(tables: Tables, history: csr_array, items: Ints) -> csr_array:
    """Items by items: what each of the user's items adds to each of `items`."""
    if len(tables.ridge) == 1:
        weights = tables.ridge[0][np.ix_(history.indices, items)].T
    else:
        to_users, inverse, to_items = tables.ridge
        weights = (to_users[history.indices] @ (to_items.T[items] @ inverse).T).T
    starts = np.arange(len(items) + 1) * history.nnz
    cells = (weights * history.data).ravel(), np.tile(history.indices, len(items)), starts
    return csr_array(cells, (len(items), tables.items))
