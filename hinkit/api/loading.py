"""Loading a network."""

from hinkit.api.querying import Querying
from hinkit.network.network import Network


class Loading(Querying):
    def load(self, source: Network) -> None:
        """Replace the workspace's network."""
        self.workspace.replace_network(source, "a network made in Python", lambda folder: {})
