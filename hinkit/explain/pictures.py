"""A recommendation's bar of shares and the lines under it, for the explorer and for notebooks."""

from typing import NamedTuple

from hinkit.drawing.shares import Share, share_colour
from hinkit.explain.records import Reason, Recommendation

WALKS_DRAWN = 3


class Line(NamedTuple):
    """`reason` is None for the remainder, and `share` for a model that only attends."""

    story: str
    reason: Reason | None
    share: Share | None


def shares_of(record: Recommendation) -> list[Share]:
    """One for each reason, and then the remainder. A model that only attends has none."""
    shares = [
        (reason.path or reason.term or "", reason.share, share_colour(place, reason.share))
        for place, reason in enumerate(record.reasons)
        if reason.share is not None
    ]
    if record.has_remainder:
        shares.append(("everything else", record.remainder, share_colour(None, record.remainder)))
    return shares


def lines_of(record: Recommendation) -> list[Line]:
    shares = iter(shares_of(record))
    lines = [
        Line(record.story(reason), reason, None if reason.share is None else next(shares))
        for reason in record.reasons
    ]
    return lines + [Line("Everything else.", None, remainder) for remainder in shares]
