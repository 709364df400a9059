"""One walk in plain English: "you watched Collateral, also directed by Michael Mann".

Other users are never named. The walk is cut at its named nodes, and each stretch becomes a clause:
a link, a node that two others share, or a count of the people in between. All walks of a meta-path
read alike, so its wording is made once, with blanks for the names and the counts.
"""

from collections.abc import Iterator
from functools import cache, partial
from itertools import combinations
from typing import NamedTuple

import numpy as np

from hinkit.core.arrays import Ints
from hinkit.explain.phrases import Phrases
from hinkit.explain.stacked import StackedSteps
from hinkit.explain.user_counts import UserCounter
from hinkit.network.metapath import MetaPath
from hinkit.network.schema import Step

# A blank stands between these, until any braces in the user's words have been doubled.
_OPEN, _CLOSE = "\ue000", "\ue001"
_AS_FORMAT = str.maketrans({"{": "{{", "}": "}}", _OPEN: "{", _CLOSE: "}"})


class WalkSentences:
    """Tells the walks of one meta-path from a user to an item, to that user."""

    def __init__(self, phrases: Phrases, graph: StackedSteps, path: MetaPath) -> None:
        self._steps, steps, kinds = path.steps, path.steps, path.node_types
        self._codes = [kind.code for kind in kinds]
        stretches, ends = _stretches(steps, phrases), (path.start, path.end)
        self._counters = [
            UserCounter(graph, steps, start, end)
            for start, end in stretches
            if steps[start].end == path.start
        ]
        is_from_item = len(path) > 1 and steps[0].end == path.end
        self._room = is_from_item * (2 if stretches == [(0, 1), (1, 3)] else 1)
        self._via = next((n for n, kind in enumerate(kinds) if kind not in ends), 0)
        self._nodes = {
            place: partial(phrases.node, kind.code)
            for place, kind in enumerate(kinds[:-1])
            if kind != path.start
        }
        alike = [(a, b) for a, b in combinations(range(len(kinds)), 2) if kinds[a] == kinds[b]]
        self._alike = np.array(alike, np.intp).reshape(-1, 2).T
        self._wording = cache(lambda *form: _Wording(phrases, steps, [*self._nodes], *form).text)
        self._along = cache(lambda steps: WalkSentences(phrases, graph, MetaPath(steps)))

    def room(self, walks: Ints) -> Ints:
        """How many of the user's own items each one's sentence can start from."""
        return self._room * (walks[:, 1] != walks[:, -1])

    def tell(
        self, walks: Ints, own: Ints, names: list[str]
    ) -> tuple[list[str], Iterator[dict[str, object]]]:
        """The sentences, and the facts in each that a template can use.

        `own` has the item that each starts from and a second beside it, negative if there is none.
        `names` has them in words.
        """
        counts = [counter.counts(walks, own[:, 1].copy()).tolist() for counter in self._counters]
        nodes = {n: list(map(node, walks[:, n].tolist())) for n, node in self._nodes.items()}
        alone = ([count == 1 for count in column] for column in counts)
        wordings = map(self._wording, (own >= 0).sum(axis=1).tolist(), *alone)
        texts, shorter = list(map(str.format, wordings, names, *nodes.values(), *counts)), {}
        for row in dict.fromkeys(np.equal(*walks.T[self._alike]).nonzero()[1].tolist()):
            places = self._without_loops(walks[row].tolist())
            along = self._along(tuple(self._steps[place - 1] for place in places[1:]))
            kept = np.where([1 in places, False], own[[row]], -1)
            (texts[row],), shorter[row] = along.tell(walks[[row]][:, places], kept, [names[row]])

        def facts(row: int) -> dict[str, object]:
            if row in shorter:
                return next(shorter[row])
            people: dict[str, object] = {"people": counts[0][row]} if counts else {}
            return people | ({"via": nodes[self._via][row].name} if self._via else {})

        return texts, map(facts, range(len(texts)))

    def _without_loops(self, walk: list[int]) -> list[int]:
        """The places to keep. A stretch that comes back to where it began has nothing to tell."""
        kept: dict[tuple[str, int], int] = {}
        for place, visit in enumerate(zip(self._codes, walk, strict=True)):
            first = kept.setdefault(visit, place)
            kept = {earlier: at for earlier, at in kept.items() if at <= first}
        return list(kept.values())


def _stretches(steps: tuple[Step, ...], phrases: Phrases) -> list[tuple[int, int]]:
    """The places at which each clause starts and ends."""
    user, stretches, place = phrases.view.schema.user, [], 0
    while place < len(steps):
        step, end = steps[place], place + 1
        if step.end == user:
            while steps[end - 1].end == user:
                end += 1
        elif step.start not in (user, step.end) and steps[end : end + 1] == (step.flip(),):
            end += 1
        stretches.append((place, end))
        place = end
    return stretches


def _blank(field: str) -> str:
    return f"{_OPEN}{field}{_CLOSE}"


class _Clause(NamedTuple):
    """`joined` says both the first clause and this one, where there is a shorter way to."""

    text: str
    joined: str | None = None


class _Wording:
    """Step `n` leads from place `n` to the next.

    It starts from `own` of the user's items, and `alone` says which counts of people are 1.
    `text` is a format of those items' names, the nodes at the `named` places, and the counts.
    """

    def __init__(
        self, phrases: Phrases, steps: tuple[Step, ...], named: list[int], own: int, *alone: bool
    ) -> None:
        self.phrases, self.steps, self.own = phrases, steps, own
        self._named, self._counts = named, enumerate(alone, 1 + len(named))
        self._clauses: list[_Clause] = []
        for start, end in _stretches(steps, phrases):
            if steps[start].end == phrases.view.schema.user:
                self._clauses.append(self._other_users(start, end))
            else:
                self._clauses.append(self._shared(start) if end > start + 1 else self._link(start))
        self.text = self._text().translate(_AS_FORMAT)

    def _text(self) -> str:
        clauses = self._clauses
        texts = [clause.text for clause in clauses]
        if len(clauses) > 1 and clauses[1].joined:
            texts[:2] = [clauses[1].joined]
        elif len(clauses) == 2:
            return ", and ".join(texts)
        return "; ".join(texts)

    def _name(self, place: int, reached_by: Step | None = None) -> str:
        phrases = self.phrases
        if place == 0:
            return "you"
        if place == len(self.steps):
            return phrases.this
        if place == 1 and self.own and not self._clauses:
            return _blank("0")
        if place == 1 and self.own == 2:
            return "one of them" if self.steps[1].end == phrases.view.schema.user else "them"
        number = 1 + self._named.index(place)
        if reached_by and (noun := phrases.noun_before(reached_by)):
            return f"the {noun} {_blank(f'{number}.name')}"
        return _blank(f"{number}.label")

    def _after_first(self, tail: str) -> str:
        return f"{self._clauses[0].text}, {tail}"

    def _link(self, place: int) -> _Clause:
        step, start, end = self.steps[place], place, place + 1
        if step.backward:
            step, start, end = step.flip(), end, start
        does = self.phrases.does(step, self._name(end, step), "one" if start else "you")
        joined = self._after_first(f"which {does}") if (start, end) == (1, 2) else None
        return _Clause(f"{self._name(start)} {does}", joined)

    def _shared(self, place: int) -> _Clause:
        phrases, step = self.phrases, self.steps[place]
        says = phrases.says(step)
        middle = self._name(place + 1, step)
        both = f"{self._name(place)} and {self._name(place + 2)}"
        if step.backward:
            text = f"{middle} {phrases.does(step.flip(), f'both {both}')}"
        else:
            does = phrases.does(step, middle, "many")
            verb, _, rest = does.partition(" ")
            text = f"{both} {verb} both {rest}" if says.is_state else f"{both} both {does}"
        # "Also" can only mean "as the recommended item is".
        if (place, len(self.steps)) != (1, 3) or (step.backward and not says.inverted()):
            return _Clause(text)
        does = phrases.does(step, middle, "many" if self.own == 2 else "one")
        verb, _, rest = does.partition(" ")
        also = (
            f"also {rest}" if verb in ("is", "are") else f"which also {does.removeprefix('also ')}"
        )
        return _Clause(text, self._after_first(also))

    def _other_users(self, start: int, end: int) -> _Clause:
        phrases, (first, second, *rest) = self.phrases, self.steps[start:end]
        number, is_alone = next(self._counts)
        count = _blank(f"{number}:,")
        subject, people = ("one", "person") if is_alone else ("many", "people")
        goal = self._name(end, self.steps[end - 1])
        for step in reversed(rest):
            goal = f"someone who {phrases.does(step, goal)}"
        onward = phrases.does(second, goal, subject)
        if start == 0:
            if kin := phrases.kin(first):
                return _Clause(f"{count} of your {kin} {onward}")
            return _Clause(f"you {phrases.does(first, f'{count} {people} who {onward}', 'you')}")
        others, origin = f"{count} other {people}", self._name(start, first.flip())
        if second == first.flip() and not rest and self.own < 2:
            text = f"{others} {phrases.does(second, f'both {origin} and {goal}', subject)}"
        else:
            text = f"{others} who {phrases.does(first.flip(), origin, subject)} {onward}"
        if self.own == 2:
            return _Clause(f"{text} too")
        if start != 1 or first != self.steps[0].flip() or self.steps[0].backward:
            return _Clause(text)
        if phrases.says(first).is_role:
            return _Clause(text, f"you share {origin} with {others} who {onward}")
        return _Clause(text, self._after_first(f"like {others} who {onward}"))
