"""From the parts of a model's scores to reasons, with evidence and sentences."""

import math
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache, cached_property

import numpy as np

from hinkit.arrays import Floats, Ints
from hinkit.explain.phrases import Phrases
from hinkit.explain.records import Reason, Recommendation
from hinkit.explain.term_sentences import tell_term
from hinkit.explain.tracing import Links, Tracer
from hinkit.explain.walk_sentences import tell_walk, without_loops
from hinkit.models.audience import Audience
from hinkit.models.base import Attended, Part
from hinkit.network.metapath import MetaPath
from hinkit.network.notation import format_path
from hinkit.network.parts import UNKNOWN
from hinkit.network.schema import NodeType, Step
from hinkit.network.view import DEGREE_WEIGHTED, View

INSTANCES = 3
_ITEMS_NAMED = 2
# A reason from the user's own links leads, if its share is at least this much of the largest.
_WORTH_LEADING = 0.1

# The faithful short translations of a meta-path, the most faithful first. A short one has none.
Translations = Callable[[MetaPath], list[MetaPath]]


class Explainer:
    """Explains any model's scores on one view. Threads can share it."""

    def __init__(self, view: View, translations: Translations) -> None:
        self.view = view
        self.translations = translations
        self.spell = cache(lambda path: format_path(path, view.schema))

    @cached_property
    def tracer(self) -> Tracer:
        return Tracer(self.view)

    @cached_property
    def phrases(self) -> Phrases:
        return Phrases(self.view)

    def recommendations(
        self,
        one: Audience,
        items: Ints,
        scores: Floats,
        parts: list[Part],
        most: int,
        against: bool = False,
    ) -> list[Recommendation]:
        """One user's `items`, ranked as they stand, each with up to `most` reasons.

        What counts `against` an item is left in the remainder unless it is asked for.
        """
        case, nodes = _Case(self, one, parts), self.view.network.items
        columns = items.tolist(), nodes.ids_of(items), nodes.names_of(items), scores.tolist()
        records = []
        for place, (item, item_id, name, score) in enumerate(zip(*columns, strict=True)):
            reasons = case.reasons(place, item, most, against)
            remainder = score - math.fsum(reason.share or 0 for reason in reasons)
            note = "Nothing in the network speaks for this item." if most and not reasons else None
            ranked = case.user_id, item_id, name, place + 1, score
            records.append(Recommendation(*ranked, reasons, remainder, note))
        return records


class _Case:
    """One user, and the parts of their scores. `place` is an item's index in the parts."""

    def __init__(self, explainer: Explainer, one: Audience, parts: list[Part]) -> None:
        self._explainer, self._one, self._parts = explainer, one, parts
        self._user = int(one.users[0])
        self.user_id = self._id(one.view.schema.user, self._user)
        self._own_links: dict[Step, Links] = {}
        self._shares = np.transpose([part.shares for part in parts]).tolist()

    def reasons(self, place: int, item: int, most: int, against: bool) -> list[Reason]:
        attended = [one for part in self._parts if part.attention for one in part.attention[place]]
        if any(part.attention is not None for part in self._parts):
            attended.sort(key=lambda one: -one.weight)
            return [self._attention_reason(one, item) for one in attended[:most]]
        found: list[Reason] = []
        for share, part in self._in_telling_order(place) if self._parts else []:
            if len(found) == most or (share < 0 and found and not against):
                break
            if part.path is None:
                found.append(self._term_reason(part, share, place, item))
            elif reason := self._path_reason(part, share, place, item, found):
                found.append(reason)
        return found

    def _in_telling_order(self, place: int) -> list[tuple[float, Part]]:
        """What counts for the item and then what counts against it, each the largest first."""
        shares = [pair for pair in zip(self._shares[place], self._parts, strict=True) if pair[0]]
        shares.sort(key=lambda pair: (pair[0] < 0, -abs(pair[0])))
        for number, (share, part) in enumerate(shares):
            is_personal = part.path is not None or part.sources is not None
            if is_personal and share > 0 and share >= _WORTH_LEADING * shares[0][0]:
                shares.insert(0, shares.pop(number))
                break
        return shares

    def _path_reason(
        self, part: Part, share: float, place: int, item: int, earlier: list[Reason]
    ) -> Reason | None:
        """Tells a walk that no earlier reason has told, if there is one."""
        repeat = None
        for path, walks in self._evidence(part, place, item):
            for lead, walk in enumerate(walks):
                sentence = self._sentence(item, tell_walk(self._explainer.phrases, path, walk))
                choice = path, [walk, *walks[:lead], *walks[lead + 1 :]], sentence
                if not any(reason.sentence.startswith(sentence) for reason in earlier):
                    return self._reason(part.path, share, *choice)
                repeat = repeat or choice
            # A translation that repeats an earlier reason still beats a long path.
            if repeat:
                break
        return self._reason(part.path, share, *repeat) if repeat else None

    def _attention_reason(self, attended: Attended, item: int) -> Reason:
        path, weight, walks = attended
        sentence = self._sentence(item, tell_walk(self._explainer.phrases, path, walks[0]))
        return replace(self._reason(path, None, path, walks, sentence), attention=weight)

    def _evidence(
        self, part: Part, place: int, item: int
    ) -> Iterator[tuple[MetaPath, list[list[int]]]]:
        """The walks of each faithful translation that joins the pair, and then the path's own."""
        assert part.path is not None
        for path in (*self._explainer.translations(part.path), part.path):
            step = path.steps[0]
            weighted = part.sources is not None and step == part.path.steps[0]
            links = _source_links(part, place) if weighted else self._links(step)
            walks = self._explainer.tracer.trace(path, self._user, links, item, INSTANCES)
            yield path, walks

    def _reason(
        self,
        scored: MetaPath | None,
        share: float | None,
        path: MetaPath,
        walks: list[list[int]],
        sentence: str,
    ) -> Reason:
        spell, kinds = self._explainer.spell, path.node_types
        instances = [list(map(self._id, kinds, walk)) for walk in walks]
        steps, told = without_loops(path, walks[0])
        own = told[1:2] if len(steps) > 1 and steps[0].end == path.end else []
        cites = self._item_ids(own)
        source = None if path is scored else spell(scored)
        if share is not None and share < 0:
            links = "longer chains of such links" if source else "such links"
            sentence += f" The model counts {links} against it."
        return Reason(spell(path), share, sentence, instances, cites, translated_from=source)

    def _term_reason(self, part: Part, share: float, place: int, item: int) -> Reason:
        cited: list[int] = []
        if part.sources is not None:
            nodes, weights = _source_links(part, place)
            # The items that pull the way the whole term does, whichever sign the model gives it.
            weights = weights * (nodes != item)
            pulls = weights * np.sign(weights.sum())
            best = np.argsort(-pulls, kind="stable")[:_ITEMS_NAMED]
            cited = nodes[best[pulls[best] > 0]].tolist()
        is_new = self._user == UNKNOWN
        story = tell_term(self._explainer.phrases, part.label, item, cited, share > 0, is_new)
        cites = self._item_ids(cited)
        return Reason(None, share, self._sentence(item, story), [], cites, term=part.label)

    def _sentence(self, item: int, story: str) -> str:
        stop = "" if story.endswith(".") else "."
        return f"{self._explainer.phrases.title(item)}: {story}{stop}"

    def _links(self, step: Step) -> Links:
        if step not in self._own_links:
            row = self._one.first_hop(step, DEGREE_WEIGHTED)
            self._own_links[step] = Links(row.indices, row.data)
        return self._own_links[step]

    def _item_ids(self, items: list[int]) -> list[str]:
        return [self._explainer.phrases.node(self._one.view.schema.item.code, n).id for n in items]

    def _id(self, kind: NodeType, node: int) -> str | None:
        return None if node == UNKNOWN else self._explainer.phrases.node(kind.code, node).id


def _source_links(part: Part, place: int) -> Links:
    sources = part.sources
    assert sources is not None
    row = place if sources.shape[0] > 1 else 0
    span = slice(sources.indptr[row], sources.indptr[row + 1])
    return Links(sources.indices[span], sources.data[span])
