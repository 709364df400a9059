"""The queries about walks, built from the templates in `cypher/paths`. Nothing here runs one."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from hinkit.core.arrays import Floats, Ints
from hinkit.network.metapath import MetaPath
from hinkit.network.network import Network
from hinkit.network.schema import NodeType, Step
from hinkit.store.naming import Naming
from hinkit.store.query import Query, fill, literal, quote


@dataclass(frozen=True)
class PathQueries:
    """`hidden`, where a method takes it, holds a step's hidden edges, starts by ends."""

    network: Network
    naming: Naming

    def count(self, path: MetaPath, starts: Ints, walks: Floats, weighted: bool) -> Query:
        hops = []
        for place, step in enumerate(path.steps):
            start, end = f"n{place}", f"n{place + 1}"
            template = "paths/hop" if self._is_simple(step) else "paths/hop_distinct"
            hop = fill(template, start=start, end=end, arrow=self.arrow(step), label=self._to(step))
            hops += (
                [self._damp(start, step), hop, self._damp(end, step.flip())] if weighted else [hop]
            )
        slots = {"label": self._label(path.start), "id": self._id(path.start)}
        entries = list(zip(self.ids(path.start, starts), walks.tolist(), strict=True))
        if len(entries) == 1 and not weighted:
            first = {"arrow": self.arrow(path.steps[0]), "end_label": self._to(path.steps[0])}
            opening, hops = fill("paths/start_one", **slots, **first), hops[1:]
            values: dict[str, Any] = dict(zip(("source", "walks"), entries[0], strict=True))
        else:
            opening = fill("paths/start_many", **slots)
            values = {"sources": [{"id": id_, "walks": count} for id_, count in entries]}
        ends = {"end": f"n{len(path)}", "end_id": self._id(path.end)}
        return Query(fill("paths/count", start=opening, hops="\n".join(hops), **ends), values)

    def neighbours(self, step: Step, nodes: Ints | None, hidden: csr_array) -> Query:
        """`nodes` is None for all of them."""
        anchor = self._anchor(step.start, nodes, {"other": (step, hidden)})
        text = fill(
            "paths/neighbours",
            nodes=anchor.text,
            id=self._id(step.start),
            arrow=self.arrow(step),
            **self._far_end("other", step, hidden),
        )
        return Query(text, anchor.parameters)

    def degrees(self, step: Step) -> Query:
        slots = {"label": self._label(step.start), "id": self._id(step.start)}
        far_end = self._far_end("other", step)
        return Query(fill("paths/degrees", arrow=self.arrow(step), **slots, **far_end))

    def segment(
        self, back: Step, onward: Step, hidden_back: csr_array, hidden_onward: csr_array
    ) -> Query:
        """Both steps leave the middle node."""
        sides = {"first": (back, hidden_back), "last": (onward, hidden_onward)}
        anchor = self._anchor(back.start, None, sides)
        text = fill(
            "paths/segment",
            nodes=anchor.text,
            kept="node, hidden_last" if hidden_onward.nnz else "node",
            back=self.arrow(back),
            onward=self.arrow(onward),
            **self._far_end("first", back, hidden_back),
            **self._far_end("last", onward, hidden_onward),
        )
        return Query(text, anchor.parameters)

    def drawing(self, path: MetaPath, walks: Sequence[Sequence[int]]) -> str:
        """A query without parameters that returns the given walks as paths."""
        # A user's own graph may lack a part of the network, which is then left out.
        kinds = {
            n: kind for n, kind in enumerate(path.node_types) if kind.name in self.naming.nodes
        }
        if not (walks and kinds):
            return fill("paths/draw_nothing")
        rows = [
            ", ".join(f"n{n}: {literal(self.ids(kind, [walk[n]])[0])}" for n, kind in kinds.items())
            for walk in walks
        ]
        linked = [
            n for n, step in enumerate(path.steps, 1) if step.relation.name in self.naming.relations
        ]
        matches, names = [], []
        for place, kind in kinds.items():
            slots = {"end": f"n{place}", "label": self._label(kind), "id": self._id(kind)}
            if place in linked:
                names.append(f"hop{place}")
                slots |= {"start": f"n{place - 1}", "arrow": self.arrow(path.steps[place - 1])}
                matches.append(fill("paths/draw_hop", name=names[-1], **slots))
            else:
                matches.append(fill("paths/draw_node", **slots))
                names += [] if place + 1 in linked else [slots["end"]]
        return fill(
            "paths/draw",
            walks=",\n  ".join(f"{{{row}}}" for row in rows),
            matches="\n".join(matches),
            names=", ".join(names),
        )

    def _anchor(
        self, kind: NodeType, nodes: Ints | None, sides: dict[str, tuple[Step, csr_array]]
    ) -> Query:
        """Binds `node`. Hidden edges go with their node, as Ladybug searches a list end to end."""
        hiding = {name: side for name, side in sides.items() if side[1].nnz}
        if nodes is None and not hiding:
            return Query(fill("paths/every_node", label=self._label(kind)))
        nodes = np.arange(len(self.network.nodes[kind])) if nodes is None else nodes
        entries: list[dict[str, Any]] = [{"id": id_} for id_ in self.ids(kind, nodes)]
        for name, (step, hidden) in hiding.items():
            rows = hidden[nodes]
            ids, bounds = self.ids(step.end, rows.indices), rows.indptr.tolist()
            for entry, low, high in zip(entries, bounds, bounds[1:], strict=False):
                # No id is blank, and Ladybug cannot tell the type of an empty list.
                entry[f"hidden_{name}"] = ids[low:high] or [""]
        fields = ", ".join(f"entry.{field} AS {field}" for field in entries[0])
        text = fill("paths/listed_nodes", fields=fields, label=self._label(kind), id=self._id(kind))
        return Query(text, {"nodes": entries})

    def _far_end(self, name: str, step: Step, hidden: csr_array | None = None) -> dict[str, str]:
        """The slots for the node, called `name`, at which a step arrives."""
        condition = f"\nWHERE NOT {name}.{self._id(step.end)} IN hidden_{name}"
        return {
            f"{name}_label": self._to(step),
            f"{name}_id": self._id(step.end),
            f"{name}_distinct": "" if self._is_simple(step) else "DISTINCT ",
            f"{name}_visible": condition if hidden is not None and hidden.nnz else "",
        }

    def _damp(self, node: str, step: Step) -> str:
        template = "paths/damp" if self._is_simple(step) else "paths/damp_distinct"
        arrow = self.arrow(step)
        return fill(template, node=node, arrow=arrow, label=self._to(step), id=self._id(step.end))

    def _is_simple(self, step: Step) -> bool:
        return self.naming.relations[step.relation.name].simple and not step.relation.symmetric

    def arrow(self, step: Step) -> str:
        named = self.naming.relations[step.relation.name]
        link = f"-[:{quote(named.type)}]-"
        if step.relation.symmetric:
            return link
        return f"<{link}" if step.backward != named.reverse else f"{link}>"

    def _to(self, step: Step) -> str:
        """The label at a step's end. Checking it takes time, so not where the type implies it."""
        return "" if self._is_simple(step) else f":{self._label(step.end)}"

    def _label(self, kind: NodeType) -> str:
        return quote(self.naming.nodes[kind.name].label)

    def _id(self, kind: NodeType) -> str:
        return quote(self.naming.nodes[kind.name].id)

    def ids(self, kind: NodeType, nodes: Ints | list[int]) -> list[Any]:
        ids = self.network.nodes[kind].ids_of(nodes)
        named = self.naming.nodes[kind.name]
        return list(map(named.stored, ids)) if named.integer_ids else ids
