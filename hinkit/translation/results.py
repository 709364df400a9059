"""What translating, and training a translator, return."""

from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Suggestion:
    """A short meta-path. `fidelity` and `comparable` are None where nothing was measured."""

    path: str
    sentence: str
    probability: float
    fidelity: float | None
    comparable: bool | None
    readability: float
    credibility: float
    diversity: float


@dataclass(frozen=True)
class Translation:
    """`note` says why there is no suggestion, or why none of them should be trusted."""

    source: str
    sentence: str
    translations: list[Suggestion]
    note: str | None = None


@dataclass(frozen=True)
class TranslatorTraining:
    """`scores` and the frequency `baseline` are on the held-out sources, and empty without any."""

    model: str
    settings: dict[str, Any]
    training_sources: int
    held_out_sources: int
    seconds: float
    scores: dict[str, float]
    baseline: dict[str, float]
