"""Labelled points on two axes."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from hinkit.drawing.svg import (
    COLOURS,
    FAINT,
    GRID,
    PAPER,
    axis,
    circle,
    element,
    haloed,
    line,
    picture,
    shortened,
    text,
    text_width,
    with_tooltip,
)

_LEFT, _RIGHT, _TOP, _BOTTOM = 46, 16, 48, 42
_Frame = tuple[float, float, float]


class Dot(NamedTuple):
    """`group` is a place in the legend. `link` is where a click leads."""

    label: str
    x: float
    y: float
    group: int = 0
    link: str | None = None


def scatter_picture(
    dots: Sequence[Dot], x_title: str, y_title: str, groups: Sequence[str], width: float = 760
) -> str:
    """Higher is better on both axes. The dots that none beats on both are labelled first, and then
    others where there is room. Of dots that would cover each other exactly, one is drawn.
    """
    dots = sorted((d for d in dots if math.isfinite(d.x + d.y)), key=lambda d: (-d.x, -d.y))
    height = min(420, width)
    x_ticks, x = axis((dot.x for dot in dots), _LEFT, width - _RIGHT)
    y_ticks, y = axis([0, *(dot.y for dot in dots)], height - _BOTTOM, _TOP)
    marks = [text(2, _TOP - 12, y_title, fill=FAINT)]
    marks.append(text((_LEFT + width - _RIGHT) / 2, height - 6, x_title, "middle", fill=FAINT))
    for tick in x_ticks:
        marks.append(line(x(tick), _TOP, x(tick), height - _BOTTOM, GRID))
        marks.append(text(x(tick), height - _BOTTOM + 17, f"{tick:g}", "middle", fill=FAINT))
    for tick in y_ticks:
        marks.append(line(_LEFT, y(tick), width - _RIGHT, y(tick), GRID))
        marks.append(text(_LEFT - 7, y(tick) + 4, f"{tick:g}", "end", fill=FAINT))
    right = width - _RIGHT
    for group, name in reversed(list(enumerate(groups))):
        marks.append(text(right, 14, name, "end"))
        right -= text_width(name, 11) + 24
        marks.append(circle(right + 15, 10, 5, COLOURS[group]))
    placed = {(round(x(dot.x)), round(y(dot.y))): dot for dot in reversed(dots)}
    radius = 5.5 if len(placed) < 200 else 3.5
    for (across, down), dot in placed.items():
        mark = circle(across, down, radius, COLOURS[dot.group], fill_opacity=0.8, stroke=PAPER)
        mark = with_tooltip(f"{dot.label}: {dot.x:.3g}, {dot.y:.3g}", mark)
        # Thousands of stops for the tab key would trap whoever uses a keyboard.
        marks.append(element("a", mark, href=dot.link, tabindex=-1) if dot.link else mark)
    taken: list[_Frame] = [(across - radius, across + radius, down) for across, down in placed]
    for dot in _worth_naming(dots):
        label, across, down = shortened(dot.label, 150, 11), round(x(dot.x)), round(y(dot.y))
        room = text_width(label, 11)
        spots = (across + 9, down), (across - 9 - room, down), (across - room / 2, down - 14)
        for start, middle in spots:
            frame = start, start + room, middle
            if _LEFT < start < width - room and not any(_meet(frame, other) for other in taken):
                taken.append(frame)
                marks.append(haloed(start + room / 2, middle + 4, label, pointer_events="none"))
                break
    return picture(f"{y_title} against {x_title}", width, height, marks)


def _worth_naming(dots: list[Dot]) -> list[Dot]:
    """`dots` run from right to left."""
    front: list[Dot] = []
    for dot in dots:
        if not front or dot.y > front[-1].y:
            front.append(dot)
    return list(dict.fromkeys([*reversed(front), *dots[:12]]))


def _meet(one: _Frame, other: _Frame) -> bool:
    return one[0] < other[1] and other[0] < one[1] and abs(one[2] - other[2]) < 12
