"""A recommendation's shares, as `hinkit.drawing.shares` takes them."""

from hinkit.drawing.shares import Share, share_colour
from hinkit.explain.records import Recommendation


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
