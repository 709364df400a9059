"""Words for the parts of a score that are no meta-path. They state only what is known to be so."""

from functools import cached_property

import numpy as np
import pandas as pd

from hinkit.arrays import Floats
from hinkit.explain import english
from hinkit.explain.phrases import Phrases
from hinkit.network.schema import Step


class TermTeller:
    def __init__(self, phrases: Phrases) -> None:
        view = phrases.view
        self._phrases, self._target = phrases, Step(view.schema.target)
        self._edges = view.edges(view.schema.target)
        self._users = view.degrees(self._target.flip())

    def tell(self, label: str, item: int, cited: list[int], is_for: bool, is_new: bool) -> str:
        """`cited` are the user's own items that weigh most in the term, if it has such a thing."""
        phrases, target = self._phrases, self._target
        effect = "counts in its favour" if is_for else "counts against it"
        if cited:
            names = " and ".join(phrases.node(target.end.code, own).label for own in cited)
            points = f"{'point' if len(cited) > 1 else 'points'} {'to' if is_for else 'away from'}"
            return f"you {phrases.does(target, names, 'you')}, which {points} {phrases.this}"
        if label == "popularity":
            fact = self._popularity(item)
            return fact if is_for and self._users[item] else f"{fact}, which {effect}"
        if label == "trend":
            when = "lately" if is_new else "around the time you were last active"
            return f"its popularity {when} {effect}"
        if label == "standing":
            return f"{self._standing(item)}, which {effect}"
        if label == "neighbours":
            return f"people near you in the embedding {phrases.does(target, 'it', 'many')}"
        if label == "factors":
            return f"what the model learned of your taste {effect}"
        if label == "model":
            return "the model gives this score as a whole, and no reason for it"
        return f"the model's term “{label}” {effect}"

    def _popularity(self, item: int) -> str:
        count = int(self._users[item])
        does = self._phrases.does(self._target, "it", "many" if count > 1 else "one")
        return {0: "so far nobody", 1: "1 person"}.get(count, f"{count:,} people") + f" {does}"

    def _standing(self, item: int) -> str:
        """The figures that the term is made from, without a word on whether they are high."""
        facts = [self._values(item), self._lateness(item)]
        return ", and ".join(filter(None, facts)) or "it has no record yet"

    def _values(self, item: int) -> str | None:
        values, repeats = self._means
        if not np.isnan(values[item]):
            is_rating = self._phrases.says(self._target).verb.startswith("rate")
            mean = f"{values[item]:,.1f}".removesuffix(".0")
            return f"its mean {'rating' if is_rating else 'value'} is {mean}"
        if repeats[item] > 1:
            return f"people choose it {repeats[item]:,.1f} times on average"
        return "nobody chose it twice" if self._users[item] and np.nanmax(repeats) > 1 else None

    def _lateness(self, item: int) -> str | None:
        if np.isnan(earlier := self._items_before[item]):
            return None
        count, noun = round(earlier), english.noun(self._target.end.name)
        others = f"{count:,} other {noun if count == 1 else english.plural(noun)}"
        return f"people typically come to it {f'after {others}' if count else 'first'}"

    @cached_property
    def _means(self) -> tuple[Floats, Floats]:
        values = np.nan if self._edges.value is None else self._edges.value
        return self._by_item(values, "mean"), self._by_item(self._edges.count, "mean")

    @cached_property
    def _items_before(self) -> Floats:
        times = np.nan if self._edges.time is None else self._edges.time
        by_user = pd.Series(times, range(len(self._edges))).groupby(self._edges.source)
        return self._by_item(by_user.rank("min") - 1, "median")

    def _by_item(self, values: object, summary: str) -> Floats:
        """One value an interaction becomes one an item, or NaN."""
        by_item = pd.Series(values, range(len(self._edges))).groupby(self._edges.target)
        return by_item.agg(summary).reindex(range(len(self._users))).to_numpy(float)
