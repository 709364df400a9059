"""The style sheet that makes the Browser show names, in a colour for each node type."""

import json
from importlib.resources import files
from itertools import cycle

from hinkit.network.schema import Schema
from hinkit.store.naming import Naming


def guide_file(name: str) -> str:
    return files("hinkit.cypher").joinpath(f"guide/{name}").read_text(encoding="utf-8")


def style_sheet(schema: Schema, naming: Naming) -> str:
    """As JSON, which the Browser also reads: its other syntax cannot quote a label."""
    template = json.loads(guide_file("style.json"))
    rules = template["rules"]
    kinds = dict.fromkeys([schema.user, schema.item, *schema.node_types])
    nodes = [naming.nodes[kind.name] for kind in kinds if kind.name in naming.nodes]
    for node, look in zip(nodes, cycle(template["node_types"])):
        # In a selector, a bare dot starts another label.
        selector = "node." + node.label.replace(".", "\\.")
        rules.setdefault(selector, {**look, "caption": f"{{{node.name}}}"})
    return json.dumps(rules, indent=2)
