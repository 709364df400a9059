"""The state that every task works on: the workspace, its network, its database and its results."""

from collections.abc import Callable, Collection, Hashable, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import takewhile
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar, get_args

from hinkit.errors import HinkitError, InputError, choices
from hinkit.network.network import Network
from hinkit.network.view import View
from hinkit.paths.engine import Engine, EngineName
from hinkit.paths.matrix_engine import MatrixEngine
from hinkit.runtime.progress import log
from hinkit.settings import Settings
from hinkit.store.neo4j.address import chosen_address
from hinkit.store.opening import build_store, open_store, store_kind
from hinkit.store.store import MAX_TIMEOUT_SECONDS, TIMEOUT_SECONDS, MismatchError, Store
from hinkit.workspace.artifacts import Artifacts, Saved
from hinkit.workspace.row_files import KeptRows
from hinkit.workspace.workspace import Record, Workspace

if TYPE_CHECKING:
    from hinkit.translation.trained import Trained

Value = TypeVar("Value")

# Among the earlier fingerprints, it stands where an append brought a new relation.
NEW_SCHEMA = "new-schema"


class NotReadyError(HinkitError):
    """The workspace lacks a result. The message names the command that makes it."""


@dataclass
class _Opened:
    record: Record
    view: View
    earlier: list[str]
    store: Store | None = None
    # By key, what a value was made from and the value. It goes when the network does.
    cache: dict[Hashable, tuple[object, Any]] = field(default_factory=dict)


class Project:
    """A workspace, and what is in memory of it. It follows whatever any process loads or trains.

    A `pinned` one is a server's. It keeps each thing as it first read it, never writes and leaves
    the database alone, so threads can share it. It trains only while `may_train`.
    """

    def __init__(self, folder: str | Path | None = None, *, pinned: bool = False) -> None:
        self.workspace, self.is_pinned, self.may_train = Workspace(folder), pinned, True
        self.artifacts = self.workspace.artifacts
        if pinned:
            self.artifacts = Artifacts(self.artifacts.folder, pinned=True)
        # If pinned, the latest translator of each name that fits the schema.
        self.translators: dict[str, Trained] = {}
        self._opened: _Opened | None = None

    def take_over(self, earlier: "Project", results: Collection[str]) -> None:
        """Share the network and the `results` of another pinned project, if they are unchanged."""
        self.artifacts.take_over(earlier.artifacts, results)
        if earlier.record == self.workspace.record():
            self._opened = replace(earlier._open(), cache={})
        if earlier.view.schema == self.view.schema:
            self.translators = earlier.translators.copy()

    @property
    def record(self) -> Record:
        return self._open().record

    @property
    def view(self) -> View:
        """The whole of the current network, with a warning if Neo4j holds another."""
        opened = self._open()
        if opened.store is None and not self.is_pinned and store_kind(opened.record) == "neo4j":
            # Most tasks read only the workspace's copy, so they work while Neo4j is away.
            try:
                self._connect().connector.verify(thoroughly=False)
            except MismatchError as mismatch:
                log.warning(f"{mismatch} Until then, only the workspace's own copy can be used.")
            except HinkitError as error:
                log.debug(f"The database was not checked: {error}")
        return opened.view

    @property
    def local_view(self) -> View:
        """`view` without a look at the database."""
        return self._open().view

    @property
    def network(self) -> Network:
        return self.view.network

    def lineage(self, view: View, any_schema: bool = False) -> list[str]:
        """The view's fingerprint, and those that it had before each append since the last load.

        A new kind of event changes what meta-paths there are, so by default they end there.
        """
        opened = self._opened
        earlier = opened.earlier[::-1] if opened and opened.view is view else []
        return [view.fingerprint, *takewhile(lambda one: any_schema or one != NEW_SCHEMA, earlier)]

    def replace_network(
        self, network: Network, source: str, neo4j: str | None, rows: KeptRows | None, replace: bool
    ) -> None:
        """Make `network` the workspace's, in Neo4j if `neo4j` or else `NEO4J_URI` names one."""
        build = partial(
            build_store, self.workspace, network, source, chosen_address(neo4j), replace
        )
        self.workspace.replace_network(network, source, build, rows)

    def store(self, timeout: float = TIMEOUT_SECONDS) -> Store:
        """The database, once it is known to hold the workspace's network."""
        if not 0 < timeout <= MAX_TIMEOUT_SECONDS:
            raise InputError(
                f"The timeout {timeout} is out of range. Use over 0, and up to "
                f"{MAX_TIMEOUT_SECONDS:,} seconds."
            )
        store = self._connect()
        store.connector.verify()
        return replace(store, timeout=timeout)

    def engine(
        self, name: EngineName | None, view: View, timeout: float = TIMEOUT_SECONDS
    ) -> Engine:
        """With no name, the Cypher engine if the store is Neo4j, and else the matrix engine."""
        if name is None:
            name = "cypher" if store_kind(self.record) == "neo4j" else "matrix"
        if name not in get_args(EngineName):
            raise InputError(f"Unknown engine {name!r}. {choices(name, get_args(EngineName))}")
        if name == "matrix" or self.is_pinned:
            return MatrixEngine(view)
        from hinkit.paths.cypher_engine import CypherEngine

        return CypherEngine(view, self.store(timeout))

    def settings_of(self, name: str) -> dict[str, Any]:
        """Those that a result was last made with, even if it is stale."""
        saved = self.artifacts.read(name)
        return saved.stamp.settings if saved else {}

    def saved(
        self,
        name: str,
        inputs: str | list[str],
        settings: Settings | Mapping[str, Any] | None = None,
    ) -> Saved[Any] | None:
        """A result, if it was made from (one of) `inputs`, and with `settings` if any are given.

        Against a `Settings`, a setting that the stamp lacks counts as its default.
        """
        saved = self.artifacts.read(name)
        if saved is None or saved.stamp.inputs not in (
            [inputs] if isinstance(inputs, str) else inputs
        ):
            return None
        made_with = saved.stamp.settings
        if isinstance(settings, Settings):
            made_with, settings = settings.build(made_with).as_dict(), settings.as_dict()
        return saved if settings in (None, made_with) else None

    def before_training(self, result: str, command: str) -> None:
        """Call it before a missing or stale result is made on first use. A server may refuse."""
        if not self.may_train:
            raise NotReadyError(f"This network still lacks {result}. Run `{command}`.")
        if self.is_pinned:
            log.info(f"The server fits {result} in memory only. `{command}` saves it.")

    def cached(
        self, view: View, key: Hashable, made_from: object, make: Callable[[], Value]
    ) -> Value:
        """A value for `view`, kept in memory until the network or `made_from` changes."""
        opened = self._opened
        cache = opened.cache if opened and opened.view is view else {}
        entry = cache.get(key)
        if entry is None or entry[0] != made_from:
            entry = cache[key] = made_from, make()
        return entry[1]

    def _open(self) -> _Opened:
        opened = self._opened
        if opened is None or not (self.is_pinned or opened.record == self.workspace.record()):
            record, network, earlier = self.workspace.read()
            opened = self._opened = _Opened(record, View(network), earlier)
        return opened

    def _connect(self) -> Store:
        opened = self._open()
        if opened.store is None:
            opened.store = open_store(self.workspace, opened.record, opened.view.network)
        return opened.store
