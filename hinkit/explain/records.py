"""What `recommend` and `explain` return."""

from dataclasses import dataclass

from hinkit.drawing.notebook import ShownList
from hinkit.network.origin import FromNetwork

ATTENTION_NOTE = "Attention says where the model looked. It is no share of the score."


@dataclass(frozen=True)
class Reason:
    """A signed `share` of a score, in the score's units, and the evidence for it.

    `instances` are walks of `path`, as ids; the sentence tells the first. A newcomer has no id, so
    their walks start with None. A term that is no meta-path has a `term` and no `path`. `cites`
    has the ids of the user's own items that the sentence starts from. A model whose score is no
    sum gives the `attention` that it paid to `path`, and no `share`.
    """

    path: str | None
    share: float | None
    sentence: str
    instances: list[list[str | None]]
    cites: list[str]
    translated_from: str | None = None
    term: str | None = None
    attention: float | None = None


@dataclass(frozen=True)
class Recommendation(FromNetwork):
    """The shares of `reasons` and the `remainder` sum to `score`.

    `user` is None for a newcomer. `rank` is None for an item that is not in the user's list.
    `note` says why a rank or the reasons are missing.
    """

    user: str | None
    item: str
    name: str
    rank: int | None
    score: float
    reasons: list[Reason]
    remainder: float
    note: str | None = None

    @property
    def has_remainder(self) -> bool:
        """Whether the shares leave more of the score than single precision's trace of rounding."""
        has_shares = any(reason.share is not None for reason in self.reasons)
        return has_shares and abs(self.remainder) > 1e-5 * abs(self.score)

    def story(self, reason: Reason) -> str:
        """A reason's sentence, for under a heading that has named the item."""
        return reason.sentence.split(f"{self.name}: ", 1)[-1]

    def _repr_html_(self) -> str | None:
        return Recommendations([self])._repr_html_()


class Recommendations(ShownList[Recommendation]):
    def _repr_html_(self) -> str | None:
        from hinkit.explain.display import recommendations_html

        return recommendations_html(self) if self else None
