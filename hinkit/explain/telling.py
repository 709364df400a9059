"""From clues to reasons with their sentences, a column at a time."""

import math
from collections.abc import Iterable, Iterator
from functools import cache, partial
from itertools import repeat
from operator import call

import numpy as np

from hinkit.core.arrays import Ints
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


class Teller:
    """Words the clues of one listing."""

    def __init__(
        self, listing: Listing, phrases: Phrases, terms: TermSentences, ratings: OwnRatings,
        templates: Templates | None, with_instances: bool,
    ) -> None:  # fmt: skip
        self._listing, self._phrases, self._terms, self._ratings = listing, phrases, terms, ratings
        self._templates, self._with_instances = templates, with_instances
        self._code = phrases.view.schema.item.code
        events = cache(partial(_occasions, listing.batch))
        self._events = [partial(events, user) for user in range(len(listing.batch))]

    def tell(self, clues: Clues, rows: Ints) -> tuple[list[str], Iterable[Reason]]:
        """What each row's reason says in hinkit's own words, which no template changes, and it."""
        way, shares = clues.way, clues.shares[rows].tolist()
        items, users = self._listing.items[rows].tolist(), self._listing.owners[rows]
        own = np.full((len(rows), 2), NONE) if clues.own is None else clues.own[rows]
        if way and clues.walks is not None:
            walks = clues.walks[rows, 0]
            own[way.sentences.room(walks)[:, None] <= [0, 1]] = NONE
        given = self._ratings.given(users[:, None], own).T.tolist()
        firsts, seconds = own.T.tolist()
        names, cites = self._named(firsts, seconds, given)
        if way:
            texts, facts = way.sentences.tell(walks, own, names)
        else:
            events = [self._events[user] for user in users.tolist()]
            asked = items, names, map(len, cites), [share > 0 for share in shares], events
            told = list(map(self._terms.tell, repeat(clues.label), *asked))
            texts, facts = [one.text for one in told], (one.facts for one in told)
        against = " The model counts such links against it." if way else ""
        sentences = [
            f"{title}: {text}{'' if text[-1] == '.' else '.'}{against if share < 0 else ''}"
            for title, text, share in zip(
                map(self._phrases.title, items), texts, shares, strict=True
            )
        ]
        for row, known in enumerate(facts if self._templates else ()):
            keys = (clues.label, "other") if shares[row] > 0 else ("against",)
            known = known | self._facts(items[row], own[row], given[0][row], given[1][row])
            sentences[row] = filled(self._templates or {}, keys, known) or sentences[row]
        path, term = (clues.label, None) if way else (None, clues.label)
        origin = map(repeat, (clues.source, term, None, bool(clues.source), clues.fidelity))
        instances = self._instances(clues, rows)
        return texts, map(Reason, repeat(path), shares, sentences, instances, cites, *origin)

    def _named(
        self, firsts: list[int], seconds: list[int], given: list[list[float]]
    ) -> tuple[list[str], list[list[str]]]:
        """The user's own items in words, and by their ids."""
        name, id_of = self._terms.own_name, self._phrases.ids[self._code]
        both = zip(map(name, firsts, given[0]), map(name, seconds, given[1]), strict=True)
        cites = [
            []
            if first == NONE
            else [id_of(first)]
            if second == NONE
            else [id_of(first), id_of(second)]
            for first, second in zip(firsts, seconds, strict=True)
        ]
        return [f"{first} and {second}" if second else first for first, second in both], cites

    def _instances(self, clues: Clues, rows: Ints) -> Iterator[list[list[str | None]]]:
        if not (clues.way and self._with_instances):
            return ([] for _ in range(len(rows)))
        assert clues.walks is not None and clues.sizes is not None
        ids = clues.way.ids
        return (
            [list(map(call, ids, walk)) for walk in walks[:size]]
            for walks, size in zip(
                clues.walks[rows].tolist(), clues.sizes[rows].tolist(), strict=True
            )
        )

    def _facts(self, item: int, own: Ints, *given: float) -> dict[str, object]:
        facts: dict[str, object] = {"item": self._phrases.node(self._code, item).name}
        for number, rating, suffix in zip(
            own[own != NONE].tolist(), given, ("", "2"), strict=False
        ):
            facts[f"own{suffix}"] = self._phrases.node(self._code, number).name
            if math.isfinite(rating):
                facts[f"rating{suffix}"] = f"{rating:.3g}"
        return facts


def _occasions(batch: UserBatch, user: int) -> Events:
    return batch[user : user + 1].events(batch.view.schema.target).occasions()
