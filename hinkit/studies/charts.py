"""Small charts as inline SVG. A missing value is left out, and never drawn as 0."""

import math
from collections.abc import Callable, Iterator
from html import escape
from itertools import cycle, pairwise

import numpy as np
import pandas as pd

from hinkit.arrays import Floats
from hinkit.studies.report import NOT_RUN

_WIDTH, _HEIGHT = 330, 250
_TOP, _RIGHT, _BOTTOM = 48, 16, 40
_LINE_LEFT, _LABEL_LEFT = 46, 104
_BAND = 22
_LETTER = 6.5
# Okabe and Ito's colours, which colour-blind readers can tell apart.
_COLOURS = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#d55e00", "#56b4e9")
_GRID = "#e0e3e7"

Scale = Callable[[float], float]


def line_chart(title: str, frame: pd.DataFrame) -> str:
    """A line for each column, over the evenly spaced labels of the index."""
    ticks, y = _axis(frame.to_numpy(float), _HEIGHT - _BOTTOM, _TOP)
    gap = (_WIDTH - _LINE_LEFT - _RIGHT) / len(frame)
    xs = _LINE_LEFT + gap * (np.arange(len(frame)) + 0.5)
    marks = [_line(_LINE_LEFT, y(tick), _WIDTH - _RIGHT, y(tick), _GRID) for tick in ticks]
    marks += [_label(_LINE_LEFT - 5, y(tick) + 4, f"{tick:g}", "end") for tick in ticks]
    marks += [_label(x, _HEIGHT - 24, at, "middle") for x, at in zip(xs, frame.index, strict=True)]
    for column, colour in zip(frame, cycle(_COLOURS)):
        points = list(zip(xs, map(y, frame[column]), strict=True))
        marks += [_line(*a, *b, colour, 2) for a, b in pairwise(points) if _known(a[1], b[1])]
        marks += [_box(x - 3, at - 3, 6, 6, colour) for x, at in points if _known(at)]
    marks += [*_legend(frame), _label(xs.mean(), _HEIGHT - 6, frame.index.name or "", "middle")]
    return _drawing(title, _HEIGHT, marks)


def bar_chart(title: str, frame: pd.DataFrame) -> str:
    """For each label of the index, a bar for each column. The first column is the measured one."""
    x, tops, marks = _bands(frame)
    thickness = (_BAND - 6) / len(frame.columns)
    for top, values in zip(tops, frame.to_numpy(float), strict=True):
        for place, (value, colour) in enumerate(zip(values, cycle(_COLOURS))):
            if _known(value):
                left, right = sorted((x(0), x(value)))
                marks.append(_box(left, top + place * thickness, right - left, thickness, colour))
    return _drawing(title, tops[-1] + _BOTTOM + 6, [*marks, *_legend(frame)])


def box_chart(title: str, frame: pd.DataFrame) -> str:
    """The five columns are the low whisker, the three quartiles and the high whisker."""
    x, tops, marks = _bands(frame)
    for top, values in zip(tops, frame.to_numpy(float), strict=True):
        low, first, median, third, high = map(x, values)
        marks.append(_line(low, top + 8, high, top + 8, _COLOURS[0]))
        marks.append(_box(first, top, third - first, 16, _COLOURS[-1]))
        marks.append(_line(median, top, median, top + 16, "#000", 2))
    return _drawing(title, tops[-1] + _BOTTOM + 6, marks)


def _bands(frame: pd.DataFrame) -> tuple[Scale, Floats, list[str]]:
    """A scale that includes 0, the top of each row's band, and the grid and labels."""
    ticks, x = _axis(np.append(frame.to_numpy(float), 0), _LABEL_LEFT, _WIDTH - _RIGHT)
    tops = _TOP + _BAND * np.arange(len(frame), dtype=float)
    bottom = tops[-1] + _BAND
    marks = [_line(x(tick), _TOP - 4, x(tick), bottom, _GRID) for tick in ticks]
    marks += [_label(x(tick), bottom + 14, f"{tick:g}", "middle") for tick in ticks]
    for top, (name, row) in zip(tops, frame.iterrows(), strict=True):
        marks.append(_label(_LABEL_LEFT - 6, top + 12, name, "end"))
        if pd.isna(row.iloc[0]):
            marks.append(_label(x(row.fillna(0).max()) + 4, top + 12, NOT_RUN))
    return x, tops, marks


def _axis(values: Floats, start: float, end: float) -> tuple[Floats, Scale]:
    """Round ticks that span the values, and the place of a value between `start` and `end`."""
    known = values[np.isfinite(values)]
    low, high = (known.min(), known.max()) if known.size else (0, 1)
    span = high - low or abs(high) or 1
    unit = 10 ** math.floor(math.log10(span / 5))
    step = next(unit * times for times in (1, 2, 5, 10, 20) if span <= 5 * unit * times)
    first = math.floor(low / step)
    ticks = np.arange(first, max(math.ceil(high / step), first + 1) + 1) * float(step)
    return ticks, lambda value: start + (end - start) * (value - ticks[0]) / (ticks[-1] - ticks[0])


def _legend(frame: pd.DataFrame) -> Iterator[str]:
    x = 4.0
    for column, colour in zip(frame, cycle(_COLOURS)):
        yield _box(x, 25, 9, 9, colour) + _label(x + 13, 33, column)
        x += 26 + _LETTER * len(str(column))


def _known(*values: float) -> bool:
    return all(map(math.isfinite, values))


def _drawing(title: str, height: float, marks: list[str]) -> str:
    size = f'width="{_WIDTH}" height="{height:.0f}" viewBox="0 0 {_WIDTH} {height:.0f}"'
    heading = f'<text class="heading" x="4" y="15">{escape(title)}</text>'
    return f'<svg {size} role="img" aria-label="{escape(title)}">{heading}{"".join(marks)}</svg>'


def _label(x: float, y: float, text: object, anchor: str = "start") -> str:
    return f'<text x="{x:.1f}" y="{y:.1f}" text-anchor="{anchor}">{escape(str(text))}</text>'


def _line(x1: float, y1: float, x2: float, y2: float, colour: str, width: int = 1) -> str:
    ends = f'x1="{x1:.1f}" y1="{y1:.1f}" x2="{x2:.1f}" y2="{y2:.1f}"'
    return f'<line {ends} stroke="{colour}" stroke-width="{width}"/>'


def _box(x: float, y: float, width: float, height: float, colour: str) -> str:
    place = f'x="{x:.1f}" y="{y:.1f}" width="{width:.1f}" height="{height:.1f}"'
    return f'<rect {place} fill="{colour}"/>'
