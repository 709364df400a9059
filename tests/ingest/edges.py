"""Edges as plain values, for comparing."""


def edges_of(network, name, *columns, view=None):
    relation = network.schema.relation(name)
    edges = view.edges(relation) if view else network.edges[relation]
    return sorted(
        zip(
            network.nodes[relation.source].ids_of(edges.source),
            network.nodes[relation.target].ids_of(edges.target),
            *(getattr(edges, column).tolist() for column in columns),
            strict=True,
        )
    )


def ids_of(network, name):
    return sorted(network.nodes[network.schema.node_type(name)].ids.to_pylist())
