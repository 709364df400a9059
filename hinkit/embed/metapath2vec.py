"""metapath2vec: a vector for each node that walks along a meta-path visit."""

from typing import NamedTuple

import numpy as np

from hinkit.arrays import Floats, Ints
from hinkit.embed.graph import WalkGraph
from hinkit.embed.settings import EmbedSettings
from hinkit.embed.skipgram import train
from hinkit.embed.walks import Walks
from hinkit.network.metapath import MetaPath
from hinkit.network.schema import NodeType
from hinkit.network.view import View


class NodeVectors(NamedTuple):
    """The visited nodes of one type, in order, and a float32 row for each."""

    nodes: Ints
    vectors: Floats


def embed(view: View, path: MetaPath, settings: EmbedSettings) -> dict[NodeType, NodeVectors]:
    graph = WalkGraph.of(view, path)
    nodes, vectors = train(Walks(graph, settings), graph.bounds, settings)
    return by_type(graph, nodes, vectors)


def by_type(graph: WalkGraph, nodes: Ints, vectors: Floats) -> dict[NodeType, NodeVectors]:
    """Split a trainer's result, and number the nodes within their types again."""
    cuts = np.searchsorted(nodes, graph.bounds)
    return {
        node_type: NodeVectors(nodes[first:last] - shift, vectors[first:last])
        for node_type, shift, first, last in zip(
            graph.node_types, graph.bounds, cuts, cuts[1:], strict=False
        )
    }
