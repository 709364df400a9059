"""What the matrix engine and the Cypher engine both do. They give the same numbers."""

from typing import Literal, Protocol

from scipy.sparse import csr_array

from hinkit.network.metapath import MetaPath
from hinkit.network.view import View

EngineName = Literal["matrix", "cypher"]


class Engine(Protocol):
    view: View

    def segment(self, path: MetaPath) -> csr_array:
        """The degree-weighted count between every start and end of a short meta-path."""
        ...
