"""What a load left out, and what else its user should know."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import islice
from typing import SupportsInt


@dataclass
class Report:
    # For each relation, node type or file: the number of rows left out, by reason.
    skipped: dict[str, dict[str, int]] = field(default_factory=dict)
    # Signs that the data is not what its user thinks.
    warnings: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def skip(self, part: str, reason: str, rows: SupportsInt) -> None:
        if rows:
            reasons = self.skipped.setdefault(part, {})
            reasons[reason] = reasons.get(reason, 0) + int(rows)


def examples(values: Iterable[object]) -> str:
    return ", ".join(repr(str(value)[:40]) for value in islice(values, 3))
