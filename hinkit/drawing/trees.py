"""The parse trees of a meta-path and of its translation, with their alignment."""

from collections.abc import Collection, Mapping, Sequence

from hinkit.drawing.nodes import Kind, disc
from hinkit.drawing.svg import EDGE, INK, PAPER, Point, circle, curve, picture, text

# The tokens from `start` up to, and without, `end`.
Span = tuple[int, int]

_LEVEL, _BETWEEN, _MARGIN = 32, 92, 18


def trees_picture(
    source: Sequence[Kind],
    source_spans: Collection[Span],
    target: Sequence[Kind],
    links: Mapping[Span, Span],
    width: float = 560,
) -> str:
    """`source_spans` are the inner nodes of the upper tree. `links` gives each node of the lower
    tree the upper node that it is aligned to: leaves by a line, and inner nodes by a number.
    """
    pitch = max(32, min(64, width / max(len(source), len(target))))
    width = pitch * max(len(source), len(target))
    upper = _tree(len(source), source_spans, pitch)
    lower = _tree(len(target), links, pitch)
    top = _MARGIN + max(y for _, y in upper.values())
    bottom = top + _BETWEEN
    upper = {s: (x + width / 2, top - y) for s, (x, y) in upper.items()}
    lower = {s: (x + width / 2, bottom + y) for s, (x, y) in lower.items()}
    aligned = sorted({links[span] for span in lower if not _is_leaf(span)}, key=_from_the_root)
    numbers = {span: number for number, span in enumerate(aligned, 1)}
    marks = []
    for span, partner in links.items():
        if _is_leaf(span):
            (x1, y1), (x2, y2), middle = upper[partner], lower[span], top + _BETWEEN / 2
            course = [(x1, y1), (x1, middle), (x2, middle), (x2, y2)]
            marks.append(curve(course, target[span[0]].colour, 2, stroke_dasharray="5 4"))
    marks += _marks(upper, source, numbers)
    marks += _marks(lower, target, {s: numbers[links[s]] for s in lower if not _is_leaf(s)})
    codes = ("".join(kind.code for kind in kinds) for kinds in (source, target))
    title = "The parse trees of {} and {}, aligned".format(*codes)
    return picture(title, width, _MARGIN + max(y for _, y in lower.values()), marks)


def _tree(leaves: int, spans: Collection[Span], pitch: float) -> dict[Span, Point]:
    """Each node's distance from the middle, and from the row of leaves."""
    places = {(n, n + 1): (pitch * (n - (leaves - 1) / 2), 0.0) for n in range(leaves)}
    for span in sorted(spans, key=_from_the_root, reverse=True):
        if not _is_leaf(span):
            (x1, y1), (x2, y2) = (places[child] for child in _children(span, places))
            places[span] = (x1 + x2) / 2, max(y1, y2, 8) + _LEVEL
    return places


def _marks(places: dict[Span, Point], kinds: Sequence[Kind], numbers: dict[Span, int]) -> list[str]:
    branches, nodes = [], []
    for span, (x, y) in places.items():
        if _is_leaf(span):
            nodes.append(disc(x, y, kinds[span[0]].code, kinds[span[0]].colour))
            continue
        for x2, y2 in (places[child] for child in _children(span, places)):
            branches.append(curve([(x, y), (x2, y), (x2, y2)], EDGE, 1.5))
        if span in numbers:
            label = text(x, y + 4, numbers[span], "middle", fill=PAPER, font_weight=600)
            nodes += [circle(x, y, 10, INK), label]
        else:
            nodes.append(circle(x, y, 4, EDGE))
    return branches + nodes


def _children(span: Span, spans: Collection[Span]) -> tuple[Span, Span]:
    start, end = span
    cut = max(last for first, last in spans if first == start and last < end)
    return (start, cut), (cut, end)


def _is_leaf(span: Span) -> bool:
    return span[1] - span[0] == 1


def _from_the_root(span: Span) -> tuple[int, int]:
    return span[0] - span[1], span[0]
