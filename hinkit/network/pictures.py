"""A network, a meta-path and its instances as SVG."""

from collections.abc import Sequence

from hinkit.drawing.nodes import Hop, Kind
from hinkit.drawing.schema import Link, schema_picture
from hinkit.drawing.walks import Stop, metapath_picture, walks_picture
from hinkit.network.metapath import MetaPath
from hinkit.network.network import Network
from hinkit.network.schema import NodeType, Schema

NARROW_WIDTH = 330
_NEWCOMER: Stop = (None, "a newcomer")


def kinds_of(schema: Schema) -> dict[NodeType, Kind]:
    """Users and items come first, so they have the same colours in every network."""
    ordered = dict.fromkeys((schema.user, schema.item, *schema.node_types))
    return {kind: Kind(kind.name, kind.code, number) for number, kind in enumerate(ordered)}


def network_picture(network: Network, narrow: bool = False) -> str:
    schema, kinds = network.schema, kinds_of(network.schema)
    links = [
        Link(one.name, kinds[one.source], kinds[one.target], len(network.edges[one]))
        for one in dict.fromkeys((schema.target, *schema.relations))
    ]
    return schema_picture({kinds[k]: len(network.nodes[k]) for k in kinds}, links, narrow)


def path_picture(path: MetaPath, schema: Schema, narrow: bool = False) -> str:
    parts = _parts(path, schema)
    return metapath_picture(*parts, NARROW_WIDTH) if narrow else metapath_picture(*parts)


def instances_picture(
    network: Network,
    path: MetaPath,
    instances: Sequence[Sequence[str | None]],
    narrow: bool = False,
    upright: bool = False,
) -> str:
    """`instances` are one or more walks as ids, as a reason has them."""
    layers = []
    for kind, ids in zip(path.node_types, zip(*instances, strict=True), strict=True):
        known = [id_ for id_ in ids if id_ is not None]
        names = dict(
            zip(known, network.nodes[kind].names_of(network.numbers(kind, known)), strict=True)
        )
        layers.append([_NEWCOMER if id_ is None else (id_, names[id_]) for id_ in ids])
    walks = list(zip(*layers, strict=True))
    return walks_picture(*_parts(path, network.schema), walks, narrow, upright)


def _parts(path: MetaPath, schema: Schema) -> tuple[list[Kind], list[Hop]]:
    kinds = kinds_of(schema)
    hops = [Hop(step.relation.name, step.backward) for step in path.steps]
    return [kinds[kind] for kind in path.node_types], hops
