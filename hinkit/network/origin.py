"""Results that remember their network, so that a notebook can draw them with names."""

from typing import TYPE_CHECKING, Any, Self

if TYPE_CHECKING:
    from hinkit.network.network import Network


class FromNetwork:
    """For a dataclass. The network is no field, so it stays out of JSON, equality and pickles."""

    __slots__ = ("_network",)

    def from_network(self, network: "Network | None") -> Self:
        object.__setattr__(self, "_network", network)
        return self

    @property
    def _origin(self) -> "Network | None":
        """None in a copy, which is then shown without pictures of the network."""
        return getattr(self, "_network", None)

    def __getstate__(self) -> dict[str, Any]:
        return vars(self)
