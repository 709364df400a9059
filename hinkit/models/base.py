"""What every recommender is."""

from abc import ABC, abstractmethod
from typing import Any, ClassVar

from hinkit.arrays import Floats, NamedArrays
from hinkit.models.audience import Audience
from hinkit.network.view import View
from hinkit.settings import SeededSettings


class Recommender(ABC):
    """A model of one view. All that it learns goes in `learned`, which is what is saved."""

    Settings: ClassVar[type[SeededSettings]] = SeededSettings

    def __init__(self, view: View, settings: Any) -> None:
        self.view = view
        self.settings = settings
        self.learned: NamedArrays = {}

    def fit(self) -> NamedArrays:
        """Learn from `self.view`, and return the arrays that become `learned`."""
        return {}

    @abstractmethod
    def scores(self, audience: Audience) -> Floats:
        """A new array with a row a user and a column an item; -inf leaves an item unranked."""
