"""What every part of the Python API shares: the workspace and its current network."""

from pathlib import Path

from hinkit.network.network import Network
from hinkit.network.view import View
from hinkit.paths.engine import Engine, EngineName
from hinkit.workspace.workspace import Record, Workspace


class ApiBase:
    def __init__(self, workspace: str | Path | None = None) -> None:
        """`workspace` defaults to `HINKIT_WORKSPACE`, and else to `./hinkit-workspace`."""
        self.workspace = Workspace(workspace)
        self._opened: tuple[Record, View] | None = None

    @property
    def view(self) -> View:
        """The whole of the current network. It is read again after any process loads another."""
        if self._opened is None or self._opened[0] != self.workspace.record():
            record, network = self.workspace.read()
            self._opened = (record, View(network))
        return self._opened[1]

    @property
    def network(self) -> Network:
        return self.view.network

    def _engine(self, name: EngineName, view: View) -> Engine:
        from hinkit.paths.matrix_engine import MatrixEngine

        return MatrixEngine(view)
