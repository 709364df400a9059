"""metapath2vec: a vector for each node that walks along a meta-path visit."""

from typing import NamedTuple

import numpy as np

from hinkit.arrays import Floats, Ints
from hinkit.devices import torch_device
from hinkit.embed import skipgram
from hinkit.embed.graph import WalkGraph
from hinkit.embed.settings import EmbedSettings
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
    return _by_type(graph, *learn(graph, settings))


def learn(graph: WalkGraph, settings: EmbedSettings) -> tuple[Ints, Floats]:
    """Walk and train on the settings' device. Returns the visited nodes and their vectors."""
    if settings.device == "cpu":
        return skipgram.train(Walks(graph, settings), graph.bounds, settings)
    device = torch_device(settings.device)
    from hinkit.embed import torch_skipgram
    from hinkit.embed.torch_walks import TorchWalks

    return torch_skipgram.train(TorchWalks(graph, settings, device), graph.bounds, settings, device)


def _by_type(graph: WalkGraph, nodes: Ints, vectors: Floats) -> dict[NodeType, NodeVectors]:
    """Split a trainer's result, and number the nodes within their types again."""
    cuts = np.searchsorted(nodes, graph.bounds)
    return {
        node_type: NodeVectors(nodes[first:last] - shift, vectors[first:last])
        for node_type, shift, first, last in zip(
            graph.node_types, graph.bounds, cuts, cuts[1:], strict=False
        )
    }
