"""From the parts of a model's scores to reasons, with evidence and sentences."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import accumulate, groupby
from typing import Any

import numpy as np

from hinkit.core.arrays import Floats, Ints
from hinkit.explain.evidence import Clues, Evidence, Translations, cited
from hinkit.explain.listing import Listing
from hinkit.explain.ordering import ordered
from hinkit.explain.phrases import Phrases
from hinkit.explain.ratings import OwnRatings, Ratings
from hinkit.explain.reasons import Reason
from hinkit.explain.records import Recommendation
from hinkit.explain.telling import Teller
from hinkit.explain.templates import Templates
from hinkit.explain.term_sentences import OF_THE_ITEM, TermSentences
from hinkit.models.base import Part
from hinkit.models.user_batch import UserBatch
from hinkit.network.view import View

# About so many items are explained together. Each takes a number for every link of its user.
_ROWS = 512
_NO_REASON = "Nothing in the network speaks for this item."


class Explainer:
    """Explains any model's scores on one view. Threads can share it."""

    def __init__(
        self, view: View, translations: Translations, templates: Templates | None = None
    ) -> None:
        self.view, self.translations, self.templates = view, translations, templates

    def __reduce__(self) -> tuple[Any, ...]:
        return Explainer, (self.view, self.translations, self.templates)

    @cached_property
    def phrases(self) -> Phrases:
        return Phrases(self.view)

    @cached_property
    def ratings(self) -> Ratings | None:
        return Ratings.of(self.phrases)

    @cached_property
    def terms(self) -> TermSentences:
        return TermSentences(self.phrases, self.ratings)

    @cached_property
    def evidence(self) -> Evidence:
        return Evidence(self.phrases, self.translations)

    def recommendations(
        self,
        batch: UserBatch,
        items: list[Ints],
        scores: Sequence[Floats] | Floats,
        parts: list[list[Part]],
        limit: int,
        in_full: bool = False,
        with_ids: bool = True,
    ) -> list[Recommendation]:
        """Each user's `items` in turn, ranked as they stand, each with up to `limit` reasons.

        Unless `in_full`, the remainder takes what is weak or counts against an item, if it has
        anything better. Either way the first reasons are the same.
        """
        told: list[list[Reason]] = []
        for run in _runs(items, parts):
            listing = Listing(batch[run], items[run])
            pieces = list(zip(*parts[run], strict=True)) if limit else []
            told += self._reasons(listing, pieces, limit, in_full, with_ids)
        schema, records, each = self.view.schema, [], iter(told)
        users = map(self.phrases.ids[schema.user.code], batch.users.tolist())
        node, code = self.phrases.node, schema.item.code
        for user, own, own_scores in zip(users, items, scores, strict=True):
            listed = zip(own.tolist(), own_scores.tolist(), each, strict=False)
            for rank, (item, score, reasons) in enumerate(listed, 1):
                rest = score - math.fsum([reason.share or 0 for reason in reasons])
                note = _NO_REASON if limit and not reasons else None
                item_id, name, _ = node(code, item)
                records.append(
                    Recommendation(user, item_id, name, rank, score, reasons, rest, note)
                )
        return records

    def _reasons(
        self, listing: Listing, pieces: Sequence[Sequence[Part]], limit: int, in_full: bool,
        with_ids: bool,
    ) -> list[list[Reason]]:  # fmt: skip
        """A piece is the same part of each user's scores."""
        ratings = OwnRatings(listing.batch, self.ratings if pieces else None)
        attended = [piece for piece in pieces if piece[0].attention is not None]
        every = [clues for piece in attended for clues in self.evidence.attended(listing, piece)]
        if not (every := every if attended else list(self._clues(listing, pieces, ratings))):
            return [[] for _ in range(len(listing))]
        teller = Teller(listing, self.phrases, self.terms, ratings, self.templates, with_ids)
        places, counts = ordered(every, in_full, by_size=bool(attended))
        told = _distinct(teller, every, places, np.minimum(counts, limit))
        # A walk that only circles back would repeat a sentence. The next reason takes its place.
        if any(len(told[row]) < limit for row in np.flatnonzero(counts > limit).tolist()):
            told = _distinct(teller, every, places, counts)
        if attended:
            return [
                [replace(r, share=None, attention=r.share) for r in own[:limit]] for own in told
            ]
        return [own[:limit] for own in told]

    def _clues(
        self, listing: Listing, pieces: Sequence[Sequence[Part]], ratings: OwnRatings
    ) -> Iterator[Clues]:
        """The later pieces shun the items that the first one names."""
        named = None
        for piece in pieces:
            part, shares = piece[0], np.concatenate([one.shares for one in piece], dtype=float)
            if not shares.any():
                continue
            if part.path or part.links:
                first, *rest = self.evidence.traced(listing, piece, shares, ratings, named)
                if piece is pieces[0] and first.way and first.way.is_from_history:
                    named = first.own
                yield from (first, *rest)
            elif part.sources is not None:
                yield cited(listing, piece, shares, ratings)
            else:
                is_weak = self.terms.is_obscure[listing.items] & (part.label in OF_THE_ITEM)
                yield Clues(part.label, shares, is_weak)


def _runs(items: list[Ints], parts: list[list[Part]]) -> Iterator[slice]:
    """Users in a row whose scores have the same parts, and whose lists are not too long."""
    kinds = [
        [
            (p.path, p.label, p.longer, p.links is None, p.sources is None, p.attention is None)
            for p in own
        ]
        for own in parts
    ]
    pages, start = (rows // _ROWS for rows in accumulate(map(len, items))), 0
    for _, run in groupby(zip(pages, kinds, strict=True)):
        yield slice(start, start := start + len(list(run)))


def _distinct(teller: Teller, every: list[Clues], places: Ints, wanted: Ints) -> list[list[Reason]]:
    """Each row's first `wanted` reasons, less those that say what an earlier one did."""
    is_told = places < wanted
    texts: list[str] = []
    reasons: list[Reason] = []
    for clues, is_its in zip(every, is_told, strict=True):
        if len(rows := is_its.nonzero()[0]):
            said, told = teller.tell(clues, rows)
            texts += said
            reasons += told
    rows = is_told.nonzero()[1]
    order = np.lexsort((places[is_told], rows))
    by_row: list[dict[str, Reason]] = [{} for _ in range(len(wanted))]
    for row, number in zip(rows[order].tolist(), order.tolist(), strict=True):
        by_row[row].setdefault(texts[number], reasons[number])
    return [list(own.values()) for own in by_row]
