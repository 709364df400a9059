"""A shop's rules for its lists: which items may be in one, and how many of a kind."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array, hstack

from hinkit.core.arrays import Bools, Ints
from hinkit.errors import InputError
from hinkit.models.attributes import attribute_steps, passing
from hinkit.models.base import Recommender
from hinkit.models.user_batch import UserBatch
from hinkit.network.view import View
from hinkit.ranking.topk import NO_ITEM, TopLists
from hinkit.runtime.compiling import compiled

# So many times a list's length nearly always fills it. The other users have all items ranked.
_FIRST_DEPTH = 30


@dataclass(frozen=True, eq=False)
class Rules:
    view: View
    # The items that pass each test, by the words that say what the others did wrong.
    tests: Mapping[str, Bools] = field(default_factory=dict)
    # By an attribute's name, the most items that may share one.
    per: Mapping[str, int] = field(default_factory=dict)

    @classmethod
    def parse(
        cls,
        view: View,
        where: str | Iterable[str] | None = None,
        per: Mapping[str, int] | None = None,
        allowed: Bools | None = None,
    ) -> "Rules":
        tests = {} if allowed is None else {"It is denied, or not among those allowed.": allowed}
        for text, passes in passing(view, view.schema.item, where).items():
            tests[f"It fails the test “{text}”."] = passes
        if not isinstance(per or {}, Mapping):
            raise InputError(f"per is {per!r}. Give a dict, such as {{'Brand': 2}}.")
        for name, most in (per or {}).items():
            attribute_steps(view, view.schema.item, name)
            if not isinstance(most, int | np.integer) or most < 1:
                raise InputError(f"At most {most!r} for each {name}: use a whole number from 1.")
        return cls(view, tests, {name: int(most) for name, most in (per or {}).items()})

    @cached_property
    def allowed(self) -> Bools | None:
        return np.logical_and.reduce(list(self.tests.values())) if self.tests else None

    def top(self, model: Recommender, batch: UserBatch, k: int, include_seen: bool) -> TopLists:
        """Each user's best `k` items that keep the rules."""
        if not self.per:
            return model.top(batch, k, self.allowed, include_seen)
        lists = self.capped(model.top(batch, _FIRST_DEPTH * k, self.allowed, include_seen), k)
        if _FIRST_DEPTH * k < (size := len(self.view.network.items)):
            short = np.flatnonzero(lists.items[:, -1] == NO_ITEM)
            for rows in np.split(short, range(0, len(short), model.block_users))[1:]:
                block = UserBatch(batch.view, batch.users[rows], batch.items)
                deep = model.top(block, size, self.allowed, include_seen)
                lists.items[rows], lists.scores[rows] = self.capped(deep, k)
        return lists

    def capped(self, ranked: TopLists, k: int) -> TopLists:
        """From the best down, the first `k` items for which every cap still has room."""
        places = np.full((len(ranked.items), min(k, ranked.items.shape[1])), NO_ITEM)
        groups, caps = self._groups
        _fill_places(ranked.items, groups.indptr, groups.indices, caps, places)
        cells = np.arange(len(places))[:, None], places
        items, scores = ranked.items[cells], ranked.scores[cells]
        items[places == NO_ITEM], scores[places == NO_ITEM] = NO_ITEM, -np.inf
        return TopLists(items, scores)

    def broken_by(self, item: int, listed: Ints) -> str | None:
        """The rule that keeps an item from following those `listed`, as a sentence."""
        if failed := [words for words, passes in self.tests.items() if not passes[item]]:
            return failed[0]
        for name, most in self.per.items():
            for step in attribute_steps(self.view, self.view.schema.item, name):
                links = self.view.matrix(step)
                own = links[[item]].indices
                if len(full := own[links[listed].sum(axis=0)[own] >= most]):
                    shared = self.view.network.nodes[step.end].names_of(full)[0]
                    return f"The list has {most} with the {step.end.name} {shared}, its limit."
        return None

    @cached_property
    def _groups(self) -> tuple[csr_array, Ints]:
        """Items by the attributes that have a cap, and those caps."""
        view, item = self.view, self.view.schema.item
        size = view.size(item)
        links, caps = [csr_array((size, 0))], [np.zeros(0, np.int64)]
        for name, most in self.per.items():
            steps = attribute_steps(view, item, name)
            links.append(sum(map(view.matrix, steps[1:]), view.matrix(steps[0])))
            caps.append(np.full(links[-1].shape[1], min(most, size)))
        return csr_array(hstack(links, format="csr")), np.concatenate(caps)


@compiled
def _fill_places(ranked: Ints, starts: Ints, groups: Ints, caps: Ints, places: Ints) -> None:
    for row in range(len(ranked)):
        room, size = caps.copy(), 0
        for place, item in enumerate(ranked[row]):
            if item == NO_ITEM or size == places.shape[1]:
                break
            fits = True
            for edge in range(starts[item], starts[item + 1]):
                fits &= room[groups[edge]] > 0
            if fits:
                for edge in range(starts[item], starts[item + 1]):
                    room[groups[edge]] -= 1
                places[row, size] = place
                size += 1
