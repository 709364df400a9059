"""Which reasons are told, and in what order."""

from collections.abc import Sequence

import numpy as np

from hinkit.core.arrays import Ints
from hinkit.explain.evidence import Clues
from hinkit.explain.term_sentences import OF_THE_PAIR

# A reason from the user's own links leads, if its share is at least this much of the largest.
_WORTH_LEADING = 0.1
_GOOD, _WEAK, _AGAINST, _NO_REASON = range(4)


def ordered(every: Sequence[Clues], in_full: bool, by_size: bool) -> tuple[Ints, Ints]:
    """Clues by rows, each one's place among the row's reasons; and how many each row may tell.

    First comes what speaks for the item, then what does so weakly, then what counts against it.
    Within each the largest is first, but unless `by_size`, the closest to the user leads.
    """
    shares, is_weak = np.array([c.shares for c in every]), np.array([c.is_weak for c in every])
    grades = np.where(shares > 0, is_weak, _AGAINST + (shares == 0))
    sizes, is_good = np.abs(shares), grades == _GOOD
    if not by_size:
        can_lead = is_good & (sizes >= _WORTH_LEADING * (sizes * is_good).max(axis=0))
        closeness = can_lead * (1 + np.array([*map(_closeness, every)]))[:, None]
        leads = (sizes * (closeness == closeness.max(axis=0))).argmax(axis=0)
        grades[leads, np.arange(len(leads))] -= can_lead.any(axis=0)
    counts = (grades < _NO_REASON).sum(axis=0)
    if not in_full:
        counts = np.minimum(counts, np.maximum(is_good.sum(axis=0), 1))
    return np.lexsort((-sizes, grades), axis=0).argsort(axis=0), counts


def _closeness(clues: Clues) -> int:
    """2 for what the user did with this very item, and 1 for anything from their own links."""
    is_direct = len(clues.way.path) == 1 if clues.way else clues.label in OF_THE_PAIR
    return 2 if is_direct else clues.own is not None
