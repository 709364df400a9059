"""From clues to reasons with their sentences, a column at a time."""

import math
from collections.abc import Iterable
from functools import cache, partial
from itertools import pairwise, repeat
from typing import Any

import numpy as np

from hinkit.core.arrays import Floats, Ints
from hinkit.explain.evidence import Clues
from hinkit.explain.listing import Listing
from hinkit.explain.phrases import Phrases
from hinkit.explain.ratings import OwnRatings
from hinkit.explain.reasons import Reason
from hinkit.explain.templates import Templates, filled
from hinkit.explain.term_sentences import TermSentences
from hinkit.explain.tracing import NONE
from hinkit.models.user_batch import UserBatch
from hinkit.network.events import Events

_AGAINST = " The model counts such links against it."


class Teller:
    """Words the clues of one listing."""

    def __init__(
        self, listing: Listing, phrases: Phrases, terms: TermSentences, ratings: OwnRatings,
        templates: Templates | None, with_ids: bool,
    ) -> None:  # fmt: skip
        self._listing, self._phrases, self._terms, self._ratings = listing, phrases, terms, ratings
        self._templates, self._with_ids = templates, with_ids
        self._code = phrases.view.schema.item.code
        events = cache(partial(_occasions, listing.batch))
        self._events = [partial(events, user) for user in range(len(listing.batch))]

    def tell(self, clues: Clues, rows: Ints) -> tuple[list[str], Iterable[Reason]]:
        """The rows' reasons, after what they say in hinkit's words, which no template changes."""
        way, shares = clues.way, clues.shares[rows].tolist()
        items, users = self._listing.items[rows].tolist(), self._listing.owners[rows]
        own = np.full((len(rows), 2), NONE) if clues.own is None else clues.own[rows]
        if way:
            own[way.sentences.room(walks := clues.walks[rows, 0])[:, None] <= [0, 1]] = NONE
        given = self._ratings.given(users[:, None], own)
        names, named = self._names(own, given), (own != NONE).sum(axis=1)
        if way:
            texts, facts = way.sentences.tell(walks, own, names)
        else:
            events = [self._events[user] for user in users.tolist()]
            asked = items, names, named.tolist(), [share > 0 for share in shares], events
            told = list(map(self._terms.tell, repeat(clues.label), *asked))
            texts, facts = [one.text for one in told], (one.facts for one in told)
        title, against = self._phrases.title, _AGAINST if way else ""
        sentences = [
            f"{title(item)}: {text}{'' if text[-1] == '.' else '.'}{against if share < 0 else ''}"
            for item, text, share in zip(items, texts, shares, strict=True)
        ]
        if templates := self._templates:
            for row, known in enumerate(facts):
                keys = (clues.label, "other") if shares[row] > 0 else ("against",)
                known = known | self._facts(items[row], own[row].tolist(), given[row].tolist())
                sentences[row] = filled(templates, keys, known) or sentences[row]
        path, term = (clues.label, None) if way else (None, clues.label)
        origin = map(repeat, (clues.source, term, None, bool(clues.source), clues.fidelity))
        ids: list[Iterable[Any]] = [repeat([]), repeat([])]
        if self._with_ids:
            cited = map(self._phrases.ids[self._code], own[own != NONE].tolist())
            ids = [self._instances(clues, rows), _in_turn(list(cited), named)]
        return texts, map(Reason, repeat(path), shares, sentences, *ids, *origin)

    def _names(self, own: Ints, given: Floats) -> list[str]:
        columns = map(partial(map, self._terms.own_name), own.T.tolist(), given.T.tolist())
        return [f"{one} and {other}" if other else one for one, other in zip(*columns, strict=True)]

    def _instances(self, clues: Clues, rows: Ints) -> list[list[list[str | None]]]:
        if not clues.way:
            return [[] for _ in range(len(rows))]
        sizes = clues.sizes[rows]
        places = clues.walks[rows][np.arange(clues.walks.shape[1]) < sizes[:, None]].T.tolist()
        return _in_turn(list(map(list, zip(*map(map, clues.way.ids, places), strict=True))), sizes)

    def _facts(self, item: int, own: list[int], given: list[float]) -> dict[str, object]:
        facts: dict[str, object] = {"item": self._phrases.node(self._code, item).name}
        for number, rating, suffix in zip(own, given, ("", "2"), strict=True):
            if number != NONE:
                facts[f"own{suffix}"] = self._phrases.node(self._code, number).name
                facts |= {f"rating{suffix}": f"{rating:.3g}"} if math.isfinite(rating) else {}
        return facts


def _in_turn(values: list[Any], sizes: Ints) -> list[list[Any]]:
    """Cut into lists of these sizes."""
    return [values[start:end] for start, end in pairwise([0, *sizes.cumsum().tolist()])]


def _occasions(batch: UserBatch, user: int) -> Events:
    return batch[user : user + 1].events(batch.view.schema.target).occasions()
