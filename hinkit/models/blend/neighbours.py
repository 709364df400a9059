"""The stages that go from items to those which share their users or baskets, or come next."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array, vstack

from hinkit.core.arrays import Bools, Floats, Ints
from hinkit.models.blend import kernels, sparse_kernels
from hinkit.models.blend.scorer import NODE_WORK, SPARSE_WORK, Scorer, Stage
from hinkit.models.blend.tables import Tables
from hinkit.models.blend.values import Rows
from hinkit.models.blend.walks import Own, push
from hinkit.network.columns import Pairs
from hinkit.network.schema import Step
from hinkit.network.similarity import nearest_rows
from hinkit.network.view import View, damping
from hinkit.paths.products import WIDE, zero_block
from hinkit.ranking.sparse import keep_top, row_bands
from hinkit.runtime.parallel import in_threads

NEIGHBOURS = 200
SHORTLIST_LENGTH = 100
_SHRINK = 5.0
# A table of nearest items takes a cosine for every two items that share a user.
_MAX_COSINES = 3e8
# A jump to another user's history waits for memory, once the edges outgrow the processor's cache.
_JUMP_WORK = 300
_CACHED_EDGES = 500_000
# Most of a walk to the next items starts from a few popular ones, whose walks are kept in a table.
_MAX_TABLE_CELLS = 2**22
_BAND_EDGES = 2**15


@dataclass(frozen=True)
class Similar(Stage):
    """To the nearest items, by the squared cosine of their users or of their baskets."""

    by_basket: bool = False

    @property
    def key(self) -> str:
        return "same basket" if self.by_basket else "similar"

    def apply(self, scorer: Scorer, before: Rows) -> Floats:
        return push(before, self._table(scorer.tables))

    def cost(self, view: View, before: Stage | None) -> float:
        users, items = view.interactions.shape
        activity = view.degrees(Step(view.schema.target)).astype(float)
        if min(activity @ activity, items**2) > _MAX_COSINES:
            return np.inf
        return SPARSE_WORK * NEIGHBOURS * view.interactions.nnz / users + NODE_WORK * items

    def _table(self, tables: Tables) -> csr_array:
        view = tables.view

        def build() -> csr_array:
            profiles = view.matrix(tables.target.flip())
            if self.by_basket:
                profiles = view.events(view.schema.target).baskets(tables.items).T.tocsr()
            return nearest_rows(profiles, NEIGHBOURS, view.network.items.keys, _SHRINK).power(2)

        return tables.kept_links(self.key, build)


@dataclass(frozen=True)
class NextItems(Stage):
    """To the items that any user had within `reach` places after their basket (if < 0, before)."""

    reach: int

    @property
    def key(self) -> str:
        return f"next {self.reach}"

    def apply(self, scorer: Scorer, before: Rows) -> Floats:
        tables = scorer.tables
        row_of, is_filled, table = tables.cached(self, lambda: _empty_table(tables))
        rows = row_of[before.nodes]
        hubs = np.unique(before.nodes[(rows >= 0) & (before.weights > 0) & ~is_filled[rows]])
        for some in (hubs[start : start + WIDE] for start in range(0, len(hubs), WIDE)):
            each = Rows(np.arange(len(some) + 1, dtype=np.int32), some, np.ones(len(some), "f4"))
            self._walk(tables, each, walked := zero_block(tables.items, len(some), np.float32))
            table[row_of[some]] = walked.T
            is_filled[row_of[some]] = True
        block = push(Rows(before.starts, np.maximum(rows, 0), before.weights * (rows >= 0)), table)
        self._walk(tables, before._replace(weights=before.weights * (rows < 0)), block)
        block *= _item_damping(tables)[:, None]
        return block

    def cost(self, view: View, before: Stage | None) -> float:
        assert isinstance(before, Own)
        jump = _JUMP_WORK * (view.interactions.nnz > _CACHED_EDGES)
        visits = before.edges_from(view, Step(view.schema.target, backward=True))
        return (SPARSE_WORK * abs(self.reach) + jump) * visits + NODE_WORK * view.size(
            view.schema.item
        )

    def _walk(self, tables: Tables, rows: Rows, block: Floats) -> None:
        line = timeline(tables)
        edge = line.basket_last if self.reach > 0 else line.basket_first
        weights = rows.weights * _item_damping(tables)[rows.nodes]
        kernels.push_next(rows.starts, rows.nodes, weights, *line[:4], edge, self.reach, block)


@dataclass(frozen=True)
class Shortlist(Stage):
    """To the few items that most often stand near in a history, read from a table.

    Near is within `earlier` places before or `later` places after. Its work does not grow with
    the network, as that of a walk through users does.
    """

    earlier: int
    later: int

    @property
    def key(self) -> str:
        return f"shortlist {self.earlier} {self.later}"

    def apply(self, scorer: Scorer, before: Rows) -> Rows:
        links = self.table(scorer.tables)
        return Rows(*sparse_kernels.push(*before, links.indptr, links.indices, links.data))

    def cost(self, view: View, before: Stage | None) -> float:
        users, items = view.interactions.shape
        reached = (
            view.interactions.nnz / users * (1 if isinstance(before, Own) else SHORTLIST_LENGTH)
        )
        return 2 * SPARSE_WORK * SHORTLIST_LENGTH * min(reached, items)

    def summing_cost(self, view: View, own_cost: float) -> float:
        return min(own_cost, 2 * super().summing_cost(view, own_cost))

    def table(self, tables: Tables) -> csr_array:
        return tables.kept_links(self.key, lambda: self._build(tables))

    def _build(self, tables: Tables) -> csr_array:
        """Only a window of each history is read, so a heavy user costs no more than their edges."""
        line, keys = timeline(tables), tables.view.network.items.keys
        by_user = damping(tables.view.degrees(tables.target), 0.5).astype(np.float32)
        cells = np.minimum(np.diff(line.starts) * np.int64(self.earlier + self.later), len(keys))
        # A window on one side says what comes next, and so starts after the basket.
        edge = (
            line.basket_last if not self.earlier else np.arange(len(line.item_at), dtype=np.int32)
        )

        def band(rows: slice) -> csr_array:
            room = cells[rows].sum()
            near = np.empty(room, np.float32), np.empty(room, np.int32)
            starts = np.zeros(rows.stop - rows.start + 1, np.int32)
            walked = rows.start, self.earlier, self.later, *line[:4], edge
            sparse_kernels.count_near(*walked, by_user, _item_damping(tables), *near, starts)
            counted = csr_array((*near, starts), (len(starts) - 1, len(keys)))
            return keep_top(counted, SHORTLIST_LENGTH, keys[rows], keys)

        return csr_array(vstack(in_threads(band, row_bands(cells), "Making shortlists"), "csr"))


class Timeline(NamedTuple):
    """All interactions by user and time. `starts` and `places` list each item's places, as CSR."""

    starts: Ints
    places: Ints
    item_at: Ints
    user_at: Ints
    # The first and the last place of each place's basket.
    basket_first: Ints
    basket_last: Ints


def timeline(tables: Tables) -> Timeline:
    def build() -> Timeline:
        edges = tables.view.edges(tables.target.relation)
        # A basket is shuffled, so that a window which ends inside it takes a fair sample.
        keys = np.random.default_rng(0).random(len(edges)), edges.lateness, edges.source
        # Whole users at a time, as a sort that stays in the processor's cache is far faster.
        ends = np.unique(np.searchsorted(edges.source, edges.source[::_BAND_EDGES]))
        bands = np.split(np.arange(len(edges), dtype=np.int32), ends[1:])
        order = np.concatenate([band[np.lexsort([key[band] for key in keys])] for band in bands])
        lateness, users, items = keys[1][order], edges.source, edges.target[order]
        is_first = np.ones(len(edges), bool)
        is_first[1:] = (users[1:] != users[:-1]) | (lateness[1:] != lateness[:-1])
        firsts = np.flatnonzero(is_first).astype(np.int32)
        sizes = np.diff(firsts, append=len(edges)).astype(np.int32)
        places = Pairs(items, np.arange(len(edges), dtype=np.int32))
        by_item = places.matrix((tables.items, max(len(edges), 1)), True)
        spans = firsts.repeat(sizes), (firsts + sizes - 1).repeat(sizes)
        return Timeline(by_item.indptr, by_item.indices, items, users, *spans)

    return tables.cached("timeline", build)


def _empty_table(tables: Tables) -> tuple[Ints, Bools, Floats]:
    """For the most popular items' walks: each item's row or -1, which are filled, and the rows."""
    size = min(max(_MAX_TABLE_CELLS // tables.items, 1), tables.items)
    row_of = np.full(tables.items, -1, np.int32)
    row_of[np.argsort(-tables.popularity, kind="stable")[:size]] = np.arange(size)
    return row_of, np.zeros(size, bool), np.zeros((size, tables.items), np.float32)


def _item_damping(tables: Tables) -> Floats:
    return tables.cached("damping", lambda: damping(tables.popularity, 0.5).astype(np.float32))
