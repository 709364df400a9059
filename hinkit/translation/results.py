"""What translating, and training a translator, return."""

from dataclasses import dataclass, field
from typing import Any, Literal

from hinkit.drawing.notebook import ShownList
from hinkit.network.origin import FromNetwork


@dataclass(frozen=True)
class Suggestion:
    """A meta-path to use for a longer one.

    `fidelity` and `comparable` are None where nothing was measured, and `probability` where the
    path was found by measuring, not by the translator.
    """

    path: str
    sentence: str
    probability: float | None
    fidelity: float | None
    comparable: bool | None
    readability: float
    credibility: float
    diversity: float


@dataclass(frozen=True)
class Translation(FromNetwork):
    """`translations` are short. Where none is faithful, `longer` has the shortest paths that are.

    `sameness` is how far one list for all users gives the source's recommendations, and
    `same_list` whether that is nearly all the way. `answer` names the first of these three that
    says what the source does. `note` tells in words what the short paths do not.
    """

    source: str
    sentence: str
    translations: list[Suggestion]
    note: str | None = None
    answer: Literal["short", "longer", "same-list"] | None = None
    longer: list[Suggestion] = field(default_factory=list)
    sameness: float | None = None
    same_list: bool = False

    def _repr_html_(self) -> str | None:
        return Translations([self])._repr_html_()


class Translations(ShownList[Translation]):
    def _repr_html_(self) -> str | None:
        from hinkit.translation.display import translations_html

        return translations_html(self) if self else None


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
