"""A score as a bar of its signed shares."""

from collections.abc import Sequence

from hinkit.drawing.svg import INK, PAPER, element, with_tooltip

_SHADES = ("#0b4f7c", "#2a8bc7", "#8cc4e8")
_AGAINST, _REST = "#d55e00", "#c3c9d1"
_HEIGHT = 14

# What a share is for, its signed size, and its colour.
Share = tuple[str, float, str]


def share_colour(place: int | None, value: float) -> str:
    """For the reason at this place of a list, or with None for the remainder."""
    if place is None:
        return _REST
    return _AGAINST if value < 0 else _SHADES[place % len(_SHADES)]


def reach(bars: Sequence[Sequence[Share]]) -> tuple[float, float]:
    """How far any of the bars goes below and above zero."""
    low = min((sum(min(value, 0) for _, value, _ in bar) for bar in bars), default=0)
    high = max((sum(max(value, 0) for _, value, _ in bar) for bar in bars), default=0)
    return low, high


def shares_picture(shares: Sequence[Share], scale: tuple[float, float] | None = None) -> str:
    """As wide as its place. What counts against the item lies left of a tick at zero.

    Bars that are given the `reach` of them all as their `scale` can be compared.
    """
    low, high = scale or reach([shares])
    unit = 100 / (high - low or 1)
    left = right = zero = -low * unit
    marks = []
    for label, value, colour in shares:
        width = abs(value) * unit
        if value < 0:
            x = left = left - width
        else:
            x, right = right, right + width
        place = {"x": f"{x:.2f}%", "y": 2, "width": f"{width:.2f}%", "height": _HEIGHT - 4}
        part = element("rect", "", **place, rx=2, fill=colour, stroke=PAPER)
        marks.append(with_tooltip(f"{label}: {value:+.3g}", part))
    if low < 0:
        marks.append(
            element("rect", x=f"{min(zero, 99.7):.2f}%", width=1.5, height=_HEIGHT, fill=INK)
        )
    return element(
        "svg",
        "".join(marks),
        xmlns="http://www.w3.org/2000/svg",
        width="100%",
        height=_HEIGHT,
        role="img",
        aria_label="Shares: " + ", ".join(f"{label} {value:+.3g}" for label, value, _ in shares),
    )
