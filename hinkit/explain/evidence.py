"""Which of a user's links, and which walks from them, stand behind each part of their scores."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from hinkit.core.arrays import Bools, Floats, Ints, ranges
from hinkit.explain.listing import Listing, end_to_end
from hinkit.explain.phrases import Phrases
from hinkit.explain.ratings import OwnRatings
from hinkit.explain.stacked import StackedSteps
from hinkit.explain.tracing import NEARLY, NEGLIGIBLE, NONE, PAGE, Traced, Tracer, freshness
from hinkit.explain.walk_sentences import WalkSentences
from hinkit.models.base import Attended, Links, Part
from hinkit.models.pathcount import default_path
from hinkit.models.user_batch import UserBatch
from hinkit.network.columns import Pairs
from hinkit.network.metapath import MetaPath
from hinkit.network.notation import format_path
from hinkit.network.view import DEGREE_WEIGHTED

# A meta-path's translations and their fidelity, the highest first. A short one has none.
Translations = Callable[[MetaPath], Mapping[MetaPath, float]]


class Way:
    """A meta-path, with all that its walks have in common."""

    def __init__(self, phrases: Phrases, tracer: Tracer, path: MetaPath) -> None:
        self.path, self.route = path, tracer.route(path)
        self.spelling = format_path(path, phrases.view.schema)
        self.sentences = WalkSentences(phrases, tracer.graph, path)
        self.ids = [phrases.ids[kind.code] for kind in path.node_types]
        self.is_from_history = (
            len(path) > 1 and path.steps[0].relation == phrases.view.schema.target
        )


class Clues(NamedTuple):
    """One piece of evidence, with an entry for each row of a listing. A share of 0 is no reason."""

    label: str
    shares: Floats
    # Whether it is true, but would persuade nobody.
    is_weak: Bools
    # Two of the user's own nodes to name, or NONE.
    own: Ints | None = None
    way: Way | None = None
    # With a `way`, as in `Traced`.
    walks: Ints = np.zeros((0, 0, 0), np.int64)
    sizes: Ints = np.zeros(0, np.int64)
    # The scored meta-path and the fidelity, if `way` is its translation.
    source: str | None = None
    fidelity: float | None = None


class Evidence:
    """Threads can share one. `parts` has the same part for each user of a listing."""

    def __init__(self, phrases: Phrases, translations: Translations) -> None:
        self._translations, self._tracer = translations, Tracer(StackedSteps(phrases.view))
        self.way = cache(lambda path: Way(phrases, self._tracer, path))

    def traced(
        self, listing: Listing, parts: Sequence[Part], shares: Floats, ratings: OwnRatings,
        named: Ints | None,
    ) -> Iterator[Clues]:  # fmt: skip
        """A share that no walk stands behind is left out. `named` are told of each row already."""
        part, batch, whole = parts[0], listing.batch, shares
        way = self.way(part.path or default_path(batch.view.schema))
        by_user = [one.links for one in parts if one.links] or _links(parts, batch, way)
        starts, owners = end_to_end([links.nodes for links in by_user])
        nodes = np.concatenate([links.nodes for links in by_user], dtype=np.int64)
        weights = np.concatenate([links.weights for links in by_user], None, dtype=float)
        is_walked, is_rated = by_user[0].weights.ndim == 1, way.is_from_history and part.path
        links = starts, nodes, ratings.favour(owners, nodes) if is_rated else np.ones(len(nodes))

        def trace(way: Way, weights: Floats, is_walked: bool, shares: Floats) -> Traced:
            asked = shares != 0, named if is_rated else None
            return self._tracer.trace(way.route, listing, links, weights, is_walked, *asked)

        def told(way: Way, shares: Floats, traced: Traced) -> Clues:
            found = shares * (traced.sizes > 0), traced.is_weak, traced.named
            if part.path is None:
                return Clues(part.label, *found)
            return Clues(way.spelling, *found, way, traced.walks, traced.sizes)

        traced = trace(way, weights, is_walked, whole)
        for short, fidelity in dict(self._translations(way.path)).items():
            # It earns what comes from those of the user's links that it also joins to the item.
            if short.steps[0].end == way.path.steps[0].end:
                sizes = np.diff(starts)[listing.owners]
                rows = np.arange(len(listing)).repeat(sizes)
                own = Pairs(*batch.first_hop(short.steps[0]).nonzero())
                is_own = Pairs(owners, nodes).isin(own)
                is_open = is_own[ranges(starts[listing.owners], sizes)] & (shares == whole)[rows]
                joined = trace(self.way(short), traced.counts * is_open, False, whole)
                rest = traced.counts - joined.counts
                left, before = (np.bincount(rows, one, len(whole)) for one in (rest, traced.counts))
                kept = np.where(joined.sizes, shares * (left / np.maximum(before, 1e-300)), shares)
                clues = told(self.way(short), shares - kept, joined)
                yield clues._replace(source=way.spelling, fidelity=fidelity)
                shares, traced = kept, traced._replace(counts=rest)
        if shares is not whole:
            traced = trace(way, traced.counts, False, whole)
        yield told(way, shares, traced)
        for longer in map(self.way, part.longer):
            if not (shares := shares * (traced.sizes == 0)).any():
                break
            yield told(longer, shares, traced := trace(longer, weights, is_walked, shares))

    def attended(self, listing: Listing, parts: Sequence[Part]) -> Iterator[Clues]:
        """The weights stand in the place of shares."""
        by_path: dict[tuple[int, MetaPath], dict[int, Attended]] = {}
        for row, every in enumerate(every for part in parts for every in part.attention or ()):
            for place, one in enumerate(every):
                by_path.setdefault((place, one.path), {})[row] = one
        for (_, path), by_row in by_path.items():
            weights, sizes = np.zeros(len(listing)), np.zeros(len(listing), int)
            most = max(len(one.walks) for one in by_row.values())
            walks = np.zeros((len(listing), most, len(path) + 1), np.int64)
            for row, one in by_row.items():
                weights[row], sizes[row] = one.weight, len(one.walks)
                walks[row, : sizes[row]] = one.walks
            own, way = np.column_stack([walks[:, 0, 1], np.full_like(sizes, NONE)]), self.way(path)
            yield Clues(way.spelling, weights, np.zeros(len(own), bool), own, way, walks, sizes)


def cited(listing: Listing, parts: Sequence[Part], shares: Floats, ratings: OwnRatings) -> Clues:
    """For a term with sources: the user's items that pull the way that the whole share does."""
    own, is_weak = np.full((len(listing), 2), NONE), np.zeros(len(listing), bool)
    for user, (part, first) in enumerate(zip(parts, listing.starts, strict=False)):
        nodes, weights = _sources(part)
        items, signs = listing.items[first : first + len(weights)], np.sign(part.shares)[:, None]
        favour, times = ratings.favour(np.array(user), nodes), np.zeros(len(nodes))
        pulls = weights * signs * np.where(signs > 0, favour, 1) * (nodes != items[:, None])
        for place, pull in enumerate(pulls):
            times *= place % PAGE > 0
            best = np.argsort(-(pull := pull * freshness(times)), kind="stable")[:2]
            best = best[pull[best] > NEARLY * pull.max(initial=0)]
            times[best] += 1
            own[first + place, : len(best)] = nodes[best]
            is_weak[first + place] = (favour[best] < NEGLIGIBLE).any()
    return Clues(parts[0].label, shares, is_weak, own)


def _links(parts: Sequence[Part], batch: UserBatch, way: Way) -> list[Links]:
    if parts[0].sources is not None:
        return list(map(_sources, parts))
    rows = batch.first_hop(way.path.steps[0], DEGREE_WEIGHTED)
    return list(
        map(Links, *(np.split(one, rows.indptr[1:-1]) for one in (rows.indices, rows.data)))
    )


def _sources(part: Part) -> Links:
    """As items by the nodes that have any."""
    assert part.sources is not None
    nodes, columns = np.unique(part.sources.indices, return_inverse=True)
    sizes = np.diff(part.sources.indptr)
    weights = np.zeros((len(sizes), len(nodes)))
    weights[np.arange(len(sizes)).repeat(sizes), columns] = part.sources.data
    return Links(nodes, np.broadcast_to(weights, (len(part.shares), len(nodes))))
