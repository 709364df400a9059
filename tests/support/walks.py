"""Every walk of a meta-path, listed by plain loops: the reference for the fast counters."""

import numpy as np


def step_edges(view, step):
    """The (start, end) pairs of node numbers that a step joins, each once."""
    stored = view.edges(step.relation)
    pairs = set(zip(stored.source.tolist(), stored.target.tolist(), strict=True))
    flipped = {(end, start) for start, end in pairs}
    if step.relation.symmetric:
        return pairs | flipped
    return flipped if step.backward else pairs


def list_walks(view, path, exponents=(0, 0)):
    """Maps each walk, a tuple of node numbers, to its weight. Nodes and edges may repeat."""
    walks = {(node,): 1 for node in range(view.size(path.start))}
    for step in path.steps:
        edges = step_edges(view, step)
        longer = {}
        for start, end in sorted(edges):
            leaving = sum(1 for other, _ in edges if other == start)
            arriving = sum(1 for _, other in edges if other == end)
            for walk, weight in walks.items():
                if walk[-1] == start:
                    longer[*walk, end] = weight / leaving ** exponents[0] / arriving ** exponents[1]
        walks = longer
    return walks


def count_walks(view, path, exponents=(0, 0)):
    """A dense array, starts by ends. The exponents (0.5, 0.5) give the degree-weighted count."""
    counts = np.zeros((view.size(path.start), view.size(path.end)))
    for walk, weight in list_walks(view, path, exponents).items():
        counts[walk[0], walk[-1]] += weight
    return counts
