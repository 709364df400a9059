"""Node types and the steps between them, which look the same in every picture."""

from typing import NamedTuple

from hinkit.drawing.svg import (
    COLOURS,
    FAINT,
    PAPER,
    box,
    circle,
    shortened,
    text,
    two_lines,
    with_tooltip,
)

CARD_HEIGHT = 54


class Kind(NamedTuple):
    """A node type. `number`, its place in the schema, picks its colour."""

    name: str
    code: str
    number: int

    @property
    def colour(self) -> str:
        # The first two, of users and items, are never used again.
        return COLOURS[min(self.number, 2 + (self.number - 2) % (len(COLOURS) - 2))]


class Hop(NamedTuple):
    """A step of a meta-path: the relation's name, and whether it is walked against its arrow."""

    name: str
    backward: bool = False


def disc(x: float, y: float, label: str, colour: str) -> str:
    size = 12 if len(label) < 3 else 9
    return (
        circle(x, y, 14, PAPER)
        + circle(x, y, 14, colour, fill_opacity=0.18, stroke=colour, stroke_width=1.5)
        + text(x, y + 4, shortened(label, 26, size), "middle", font_size=size, font_weight=600)
    )


def card(x: float, y: float, width: float, colour: str, caption: str, name: str) -> str:
    """A rounded box centred on the point, with a small caption over a name."""
    lines = two_lines(name, width - 12, 11.5)
    first = y + 5 - 6.5 * len(lines) - 0.5
    frame = x - width / 2, y - CARD_HEIGHT / 2, width, CARD_HEIGHT
    return with_tooltip(
        f"{caption}: {name}",
        box(*frame, PAPER, rx=9),
        box(*frame, colour, fill_opacity=0.12, stroke=colour, stroke_width=1.2, rx=9),
        text(x, first, shortened(caption, width - 12, 10), "middle", font_size=10, fill=FAINT),
        *(
            text(x, first + 15 + 13 * row, words, "middle", font_size=11.5)
            for row, words in enumerate(lines)
        ),
    )
