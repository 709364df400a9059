"""How a grammar model arrives at a translation: two trees, and the links between them."""

from dataclasses import dataclass

# The tokens from the first number up to, but without, the second.
Span = tuple[int, int]


@dataclass(frozen=True)
class Alignment:
    """The source's best tree, and the target's best derivation given that tree."""

    # The codes of the two paths' node types.
    source: list[str]
    target: list[str]
    # The inner nodes of the source's tree.
    source_spans: list[Span]
    # Each node of the target's tree, leaves too, and the node of the source's that it stands for.
    links: dict[Span, Span]
