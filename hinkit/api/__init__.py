"""The Python API: one object, with a method for each command."""

from hinkit.api.browsing import Browsing
from hinkit.api.demo import Demo
from hinkit.api.embedding import Embedding
from hinkit.api.evaluating import Evaluating
from hinkit.api.exploring import Exploring
from hinkit.api.loading import Loading
from hinkit.api.mining import Mining
from hinkit.api.querying import Querying
from hinkit.api.recommending import Recommending
from hinkit.api.reproducing import Reproducing
from hinkit.api.translating import Translating


class Hinkit(
    Exploring,
    Demo,
    Browsing,
    Evaluating,
    Recommending,
    Translating,
    Mining,
    Embedding,
    Loading,
    Querying,
    Reproducing,
):
    """A workspace, and everything that can be done with it."""
