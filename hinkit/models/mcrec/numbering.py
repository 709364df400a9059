"""One numbering for the nodes of all types, so that they can share a table of vectors."""

from itertools import accumulate

from hinkit.network.schema import NodeType
from hinkit.network.view import View


class Numbering:
    """The types follow each other in the schema's order. One more number is for a newcomer."""

    def __init__(self, view: View) -> None:
        kinds = view.schema.node_types
        bounds = [0, *accumulate(map(view.size, kinds))]
        self._spans = dict(zip(kinds, map(slice, bounds, bounds[1:]), strict=False))
        self.newcomer = bounds[-1]
        self.size = self.newcomer + 1
        self.users, self.items = self[view.schema.user], self[view.schema.item]

    def __getitem__(self, kind: NodeType) -> slice:
        return self._spans[kind]
