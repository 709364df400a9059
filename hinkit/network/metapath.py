"""Meta-paths as values, and the list of those that a schema allows."""

from collections import Counter
from dataclasses import dataclass

from hinkit.errors import InputError
from hinkit.network.schema import NodeType, Schema, Step

MAX_LENGTH = 32
MAX_METAPATHS = 100_000


@dataclass(frozen=True)
class MetaPath:
    """A sequence of one or more steps, each starting where the last one ended."""

    steps: tuple[Step, ...]

    def __len__(self) -> int:
        return len(self.steps)

    def __getitem__(self, part: slice) -> "MetaPath":
        return MetaPath(self.steps[part])

    def __add__(self, other: "MetaPath") -> "MetaPath":
        return MetaPath(self.steps + other.steps)

    @property
    def start(self) -> NodeType:
        return self.steps[0].start

    @property
    def end(self) -> NodeType:
        return self.steps[-1].end

    @property
    def node_types(self) -> tuple[NodeType, ...]:
        return (self.start, *(step.end for step in self.steps))

    def reverse(self) -> "MetaPath":
        return MetaPath(tuple(step.flip() for step in reversed(self.steps)))


def list_metapaths(schema: Schema, max_length: int, min_length: int = 2) -> list[MetaPath]:
    """Every meta-path from the user type to the item type, shortest first."""
    if not min_length <= max_length <= MAX_LENGTH:
        raise InputError(
            f"The maximum length {max_length} is out of range. Use {min_length} to {MAX_LENGTH}."
        )
    _refuse_too_many(count_metapaths(schema, max_length), min_length)
    ways = _ways_to_item(schema, max_length)
    found: list[MetaPath] = []
    for length in range(min_length, max_length + 1):
        prefixes: list[tuple[Step, ...]] = [()]
        for left in reversed(range(length)):
            onward = {
                start: [step for step in schema.steps_from(start) if ways[left][step.end]]
                for start in schema.node_types
            }
            prefixes = [
                (*prefix, step)
                for prefix in prefixes
                for step in onward[prefix[-1].end if prefix else schema.user]
            ]
        found += map(MetaPath, prefixes)
    return found


def count_metapaths(schema: Schema, max_length: int) -> list[int]:
    """How many meta-paths of each length, from 0, lead from the user type to the item type."""
    return [ways[schema.user] for ways in _ways_to_item(schema, max_length)]


def _ways_to_item(schema: Schema, max_length: int) -> list[Counter[NodeType]]:
    """For each length, how many meta-paths lead from each type to the item type."""
    ways = [Counter({schema.item: 1})]
    for _ in range(max_length):
        longer: Counter[NodeType] = Counter()
        for step in schema.steps:
            longer[step.start] += ways[-1][step.end]
        ways.append(longer)
    return ways


def _refuse_too_many(by_length: list[int], min_length: int) -> None:
    total = sum(by_length[min_length:])
    if total > MAX_METAPATHS:
        lengths = range(len(by_length))
        fits = max(n for n in lengths if sum(by_length[min_length : n + 1]) <= MAX_METAPATHS)
        raise InputError(
            f"This schema has {total:,} meta-paths up to length {lengths[-1]}, and the limit is "
            f"{MAX_METAPATHS:,}. Use a maximum length of {fits} or less."
        )
