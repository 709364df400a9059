"""Meta-paths as the token sequences that a translator reads and writes."""

from collections import Counter
from collections.abc import Sequence

from hinkit.network.metapath import MetaPath
from hinkit.network.schema import NodeType, Schema, Step

Tokens = tuple[int, ...]


class Vocabulary:
    """A token for each node type, and one for each step that its two ends do not identify."""

    def __init__(self, schema: Schema) -> None:
        self._types = schema.node_types
        ways = Counter((step.start, step.end) for step in schema.steps)
        ambiguous = [step for step in schema.steps if ways[step.start, step.end] > 1]
        symbols: list[NodeType | Step] = [*self._types, *ambiguous]
        number = {symbol: token for token, symbol in enumerate(symbols)}
        self.size = len(symbols)
        self._token = {step: number.get(step, number[step.end]) for step in schema.steps}
        self._step = {(step.start, token): step for step, token in self._token.items()}
        self._schema = schema

    def encode(self, path: MetaPath) -> Tokens:
        return (self._types.index(path.start), *(self._token[step] for step in path.steps))

    def decode(self, tokens: Sequence[int]) -> MetaPath | None:
        """None if the tokens are improper: no path of the schema from user to item."""
        at = self._schema.user
        if not tokens or tokens[0] != self._types.index(at):
            return None
        steps = []
        for token in tokens[1:]:
            if (step := self._step.get((at, token))) is None:
                return None
            steps.append(step)
            at = step.end
        return MetaPath(tuple(steps)) if at == self._schema.item else None
