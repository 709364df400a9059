"""How explainable a meta-path is: readability, credibility and diversity."""

import math
from dataclasses import dataclass

from hinkit.network.metapath import MetaPath, list_metapaths
from hinkit.network.schema import Schema


def readability(path: MetaPath) -> float:
    return 1 / math.sqrt(len(path) * len(set(path.node_types)))


def credibility(path: MetaPath) -> float:
    return math.prod(step.relation.weight for step in path.steps)


def diversity(path: MetaPath) -> float:
    return math.log(len(set(path.steps))) / math.log(len(path) + 1)


@dataclass(frozen=True)
class Explainability:
    """The thresholds that an explainable meta-path exceeds, and the length k of a short one."""

    readability: float = 0.25
    credibility: float = 0.0
    diversity: float = 0.25
    short_length: int = 3

    def holds(self, path: MetaPath) -> bool:
        return (
            _exceeds(readability(path), self.readability)
            and _exceeds(credibility(path), self.credibility)
            and _exceeds(diversity(path), self.diversity)
        )

    def targets(self, schema: Schema) -> list[MetaPath]:
        """The short, explainable meta-paths: all that a translation can be."""
        return [path for path in list_metapaths(schema, self.short_length) if self.holds(path)]


def _exceeds(measure: float, threshold: float) -> bool:
    """In floating point 0.8 times 0.8 is above 0.64, and it must not pass for that."""
    return measure > threshold and not math.isclose(measure, threshold, rel_tol=1e-12)


def candidates(source: MetaPath, targets: list[MetaPath]) -> list[MetaPath]:
    """The targets that bring in no node type which `source` lacks."""
    allowed = set(source.node_types)
    return [target for target in targets if allowed.issuperset(target.node_types)]
