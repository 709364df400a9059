"""One walk in plain English: "you watched Collateral, also directed by Michael Mann".

Other users are never named. The walk is cut at its named nodes, and each stretch becomes a clause:
a link, a node that two others share, or a count of the people in between.
"""

from typing import NamedTuple

import numpy as np

from hinkit.arrays import Ints
from hinkit.explain.phrases import Phrases, number_of, people
from hinkit.network.metapath import MetaPath
from hinkit.network.schema import Step
from hinkit.network.view import View


class _Clause(NamedTuple):
    """`attached` says the same as a tail to "you watched Collateral", where there is a way to."""

    text: str
    attached: str | None = None


def tell_walk(phrases: Phrases, path: MetaPath, walk: list[int]) -> str:
    """What a walk from a user to an item says, told to that user."""
    return _Telling(phrases, *without_loops(path, walk)).text()


def without_loops(path: MetaPath, walk: list[int]) -> tuple[list[Step], list[int]]:
    """A stretch that comes back to where it began has nothing to tell."""
    steps: list[Step] = []
    visited = [(path.start.code, walk[0])]
    for step, node in zip(path.steps, walk[1:], strict=True):
        if (here := (step.end.code, node)) in visited:
            place = visited.index(here)
            del visited[place + 1 :], steps[place:]
        else:
            visited.append(here)
            steps.append(step)
    return steps, [node for _, node in visited]


class _Telling:
    """Step `n` leads from the node at place `n` to the next."""

    def __init__(self, phrases: Phrases, steps: list[Step], nodes: list[int]) -> None:
        self.phrases, self.steps, self.nodes = phrases, steps, nodes

    def text(self) -> str:
        clauses = self._clauses()
        texts = [clause.text for clause in clauses]
        if len(clauses) > 1 and clauses[1].attached:
            texts[:2] = [f"{texts[0]}, {clauses[1].attached}"]
        elif len(clauses) == 2:
            return ", and ".join(texts)
        return "; ".join(texts)

    def _clauses(self) -> list[_Clause]:
        steps, user = self.steps, self.phrases.view.schema.user
        clauses, place = [], 0
        while place < len(steps):
            step, end = steps[place], place + 1
            if step.end == user:
                while steps[end - 1].end == user:
                    end += 1
                clauses.append(self._crowd(place, end))
            elif step.start not in (user, step.end) and steps[end : end + 1] == [step.flip()]:
                end += 1
                clauses.append(self._shared(place))
            else:
                clauses.append(self._link(place))
            place = end
        return clauses

    def _name(self, place: int, reached_by: Step | None = None) -> str:
        if place == 0:
            return "you"
        if place == len(self.steps):
            return self.phrases.this
        if reached_by:
            return self.phrases.end_of(reached_by, self.nodes[place])
        return self.phrases.name(self.steps[place].start, self.nodes[place])

    def _link(self, place: int) -> _Clause:
        step, start, end = self.steps[place], place, place + 1
        if step.backward:
            step, start, end = step.flip(), end, start
        does = self.phrases.does(step, self._name(end, step), "one" if start else "you")
        attaches = start == 1 and end == 2
        return _Clause(f"{self._name(start)} {does}", f"which {does}" if attaches else None)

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
        does = phrases.does(step, middle)
        is_state = does.startswith("is ")
        also = "also " + does.removeprefix("is ").removeprefix("also ")
        return _Clause(text, also if is_state else f"which {also}")

    def _crowd(self, start: int, end: int) -> _Clause:
        """Counts the people who could stand just after `start`, with the same named nodes."""
        phrases, (first, second, *rest) = self.phrases, self.steps[start:end]
        named = self.nodes[start], self.nodes[end]
        count = _count_people(phrases.view, self.steps[start:end], *named, you=self.nodes[0])
        goal = self._name(end, self.steps[end - 1])
        for step in reversed(rest):
            goal = f"someone who {phrases.does(step, goal)}"
        subject = number_of(count)
        onward = phrases.does(second, goal, subject)
        if start == 0:
            if kin := phrases.kin(first):
                return _Clause(f"{count:,} of your {kin} {onward}")
            return _Clause(f"you {phrases.does(first, f'{people(count)} who {onward}', 'you')}")
        crowd, origin = people(count, other=True), self._name(start, first.flip())
        if second == first.flip() and not rest:
            text = f"{crowd} {phrases.does(second, f'both {origin} and {goal}', subject)}"
        else:
            text = f"{crowd} who {phrases.does(first.flip(), origin, subject)} {onward}"
        like_you = start == 1 and first == self.steps[0].flip() and not self.steps[0].backward
        return _Clause(text, f"like {crowd} who {onward}" if like_you else None)


def _count_people(view: View, steps: list[Step], start: int, end: int, you: int) -> int:
    """How many users next to `start` lead on to `end`. `you` is no one's go-between."""
    reached = np.array([end])
    for step in reversed(steps[1:]):
        reached = _neighbours(view, step.flip(), reached)
        reached = reached[reached != you]
    near = _neighbours(view, steps[0], np.array([start]))
    return int((near[near.searchsorted(reached).clip(max=len(near) - 1)] == reached).sum())


def _neighbours(view: View, step: Step, nodes: Ints) -> Ints:
    matrix = view.matrix(step)
    if len(nodes) == 1:
        return matrix.indices[matrix.indptr[nodes[0]] : matrix.indptr[nodes[0] + 1]]
    return np.unique(matrix[nodes].indices)
