"""Words for the parts of a score that are no meta-path. They state only what is known to be so."""

import math
from collections.abc import Callable
from functools import cached_property, lru_cache

import numpy as np

from hinkit.core.arrays import Floats, Ints
from hinkit.explain import english
from hinkit.explain.phrases import Phrases, Sentence
from hinkit.explain.ratings import VALUED, Ratings
from hinkit.explain.tracing import NONE
from hinkit.network.events import Events
from hinkit.network.schema import Step
from hinkit.runtime.progress import DAY, counted, duration

# Terms that tell what the user did with this very item, and those that tell what everyone did.
OF_THE_PAIR = ("repeat", "due")
OF_THE_ITEM = ("popularity", "trend")
# "Lately" is the first of these numbers of days that holds so large a share of all events.
_DAYS = (7, 30, 90, 365)
_RECENT = 0.03
# With fewer users than this, an item's popularity persuades nobody.
_FEW = 5


class TermSentences:
    def __init__(self, phrases: Phrases, ratings: Ratings | None) -> None:
        self._phrases, self._view, self._ratings = phrases, phrases.view, ratings
        self._target = Step(self._view.schema.target)
        self._edges = self._view.edges(self._view.schema.target)
        self._users = self._view.degrees(self._target.flip())
        self._popularity = lru_cache(2**16)(self._of_item)
        self.own_name = lru_cache(2**16)(self._own_name)
        self.is_obscure = self._users < _FEW

    def _own_name(self, item: int, rating: float) -> str:
        """One of the user's items, with its rating if that is finite."""
        if item == NONE:
            return ""
        name = self._phrases.node(self._target.end.code, item).label
        if self._ratings and math.isfinite(rating):
            name += f" ({rating:.3g}/{self._ratings.top:.3g})"
        return name

    def tell(
        self, label: str, item: int, names: str, own: int, is_for: bool,
        events: Callable[[], Events],
    ) -> Sentence:  # fmt: skip
        """`names` has the `own` items that weigh most in the term. `events` are the user's."""
        effect = "counts in its favour" if is_for else "counts against it"
        if label in OF_THE_ITEM or label in OF_THE_PAIR:
            of_pair = self._times if label == "repeat" else self._due
            fact = self._popularity(item) if label in OF_THE_ITEM else of_pair(events(), item)
            return fact if is_for else Sentence(f"{fact.text}, which {effect}", fact.facts)
        this, is_one = self._phrases.this, own == 1
        if own and label == "dislike":
            # Where pairs repeat, the term reads only the last value of each.
            values = "latest " * (self._edges.total is not None)
            values += "ratings" if self._ratings else "values"
            others = f"people who {self._does('it' if is_one else 'them', 'many')}"
            text = f"{names} {'is' if is_one else 'are'} in the lower half of your {values}, "
            text += f"and {others} also {self._does(this, 'many')}, which {effect}"
        elif own:
            text = f"point{'s' * is_one} {'to' if is_for else 'away from'} {this}"
            text = f"you {self._does(names)}, which {text}"
        elif label == "new":
            others = f"{english.plural(english.noun(self._target.end.name))} with its attributes"
            text = f"{self._popularity(item).text}, so it borrows from your scores for {others}"
        elif label == "neighbours":
            text = f"people near you in the embedding {self._does('it', 'many')}"
        elif label == "activity":
            text = f"you are {'more' if is_for else 'less'} active than the average"
        elif label == "model":
            text = "the model gives this score as a whole, and no reason for it"
        else:
            text = f"the model's term “{label}” {effect}"
        return Sentence(text, {})

    def _does(self, end: str, subject: str = "you") -> str:
        return self._phrases.does(self._target, end, subject)

    def _times(self, events: Events, item: int) -> Sentence:
        is_own = events.target == item
        count = int((is_own if events.count is None else events.count[is_own]).sum())
        times = {0: "before", 1: "once", 2: "twice"}.get(count, f"{count:,} times")
        return Sentence(f"you {self._does('it')} {times}", {"times": count})

    def _due(self, events: Events, item: int) -> Sentence:
        moments = events.moments[events.target == item].tolist()
        first, *_, last = dated = [moment for moment in moments if not math.isnan(moment)]
        waits = (last - first) / (len(dated) - 1), max(self._view.now - last, 0)
        has_dates = self._edges.has_dates
        usual, since = (duration(w) if has_dates else counted(round(w), "step") for w in waits)
        usually = f"about every {usual}" if len(moments) > 2 else f"twice, {usual} apart"
        days = [round(wait / DAY if has_dates else wait) for wait in waits]
        text = f"you {self._does('it')} {usually}; it has been {since}"
        return Sentence(text, {"usual": days[0], "since": days[1]})

    def _of_item(self, item: int) -> Sentence:
        count, (days, recent) = int(self._users[item]), self._lately
        text = {0: "so far nobody", 1: "1 person"}.get(count, f"{count:,} people")
        text += f" {self._does('it', 'many' if count > 1 else 'one')}"
        facts: dict[str, object] = {"people": count}
        if recent[item] >= _FEW:
            facts |= {"recent": int(recent[item]), "days": days}
            some = "all" if recent[item] == count else f"{recent[item]:,}"
            text += f", {some} of them in the last {days} days"
        if self._ratings and count > 1 and self._means[item] >= VALUED * self._ratings.top:
            facts["mean"] = f"{self._means[item]:.1f}"
            text += f", and it averages {facts['mean']}/{self._ratings.top:.3g}"
        return Sentence(text, facts)

    @cached_property
    def _lately(self) -> tuple[int, Ints]:
        """A number of days up to the latest event, and how many chose each item in them."""
        events = self._view.events(self._target.relation)
        for days in _DAYS if events.has_dates else ():
            is_recent = events.moments > self._view.now - days * DAY
            if _RECENT <= is_recent.mean() < 1:
                recent = events[is_recent].occasions()
                pairs = recent[recent.pair_starts()]
                return days, np.bincount(
                    pairs.target[pairs.isin(self._edges)], None, len(self._users)
                )
        return 0, np.zeros_like(self._users)

    @cached_property
    def _means(self) -> Floats:
        assert self._ratings is not None
        given = self._ratings.given
        return given.sum(axis=0) / np.bincount(given.indices, None, len(self._users)).clip(1)
