"""The workspace folder. One small record names the current network, so a load is one rename."""

import os
import uuid
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from hinkit.errors import InputError
from hinkit.network.network import Network
from hinkit.runtime.files import is_writable, remove
from hinkit.runtime.progress import log
from hinkit.workspace.artifacts import Artifacts
from hinkit.workspace.atomic import UNFINISHED, replacing, writing
from hinkit.workspace.checkpoint import Checkpoint
from hinkit.workspace.damage import DamagedError, check_checksums, reading, write_checksums
from hinkit.workspace.network_files import read_network, write_network
from hinkit.workspace.row_files import KeptRows, read_part, write_part

FORMAT_VERSION = 3

BuildStore = Callable[[Path], dict[str, Any]]

_EARLIER, _ROWS = "earlier.txt", "rows.json"
_RELOAD = "Run `hinkit load` again; saved settings are kept."


@dataclass(frozen=True)
class Record:
    """The content of `hinkit.json`."""

    format: int
    # The name of the folder under `hinkit-networks` that holds the current network.
    network: str
    # What was loaded, in words.
    source: str
    # Where the graph database is, as the store describes itself. Empty for the embedded one.
    store: dict[str, Any] = field(default_factory=dict)
    # For each table that the network was made from, its files under `hinkit-rows`.
    rows: list[list[str]] = field(default_factory=list)


class Contents(NamedTuple):
    record: Record
    network: Network
    # The fingerprint that its whole view had before each append since the last load.
    earlier: list[str]


class Workspace:
    """Everything that hinkit writes here is named `hinkit*`, so other files are never touched."""

    def __init__(self, folder: str | Path | None = None) -> None:
        chosen = folder or os.environ.get("HINKIT_WORKSPACE") or "hinkit-workspace"
        self.folder = Path(chosen).expanduser().absolute()
        self.artifacts = Artifacts(self.folder / "hinkit-results")
        self._record_path = self.folder / "hinkit.json"
        self._networks = self.folder / "hinkit-networks"
        self._rows = self.folder / "hinkit-rows"
        self._checkpoints = self.folder / "hinkit-checkpoints"

    @property
    def is_empty(self) -> bool:
        return not self._record_path.exists()

    def record(self) -> Record:
        if self.is_empty:
            raise InputError(
                f"No network is loaded in {str(self.folder)!r}. Run `hinkit load` or "
                "`hinkit demo`, or name another folder with --workspace."
            )
        with reading(self._record_path, _RELOAD):
            content = msgspec.json.decode(self._record_path.read_bytes())
            if content["format"] <= FORMAT_VERSION:
                return msgspec.convert(content, Record)
        raise InputError(
            f"The workspace {str(self.folder)!r} has format {content['format']}, and this hinkit "
            f"reads up to {FORMAT_VERSION}. Upgrade hinkit, or name another --workspace."
        )

    def network_folder(self, record: Record) -> Path:
        """Holds the Parquet files, and whatever is valid for just this network."""
        return self._networks / record.network

    def read(self) -> Contents:
        while True:
            record = self.record()
            folder = self.network_folder(record)
            try:
                with reading(folder, _RELOAD):
                    check_checksums(folder)
                    earlier = (folder / _EARLIER).read_text().split() if record.rows else []
                    return Contents(record, read_network(folder, record.format), earlier)
            except DamagedError:
                # A load may have replaced the network while it was being read.
                if self.record() == record:
                    raise

    def loaded_as(self, record: Record) -> bytes | None:
        """The description of the kept rows, if the network was loaded from tables."""
        with reading(path := self.network_folder(record) / _ROWS, _RELOAD):
            return path.read_bytes() if record.rows else None

    def kept_rows(self, record: Record) -> KeptRows | None:
        """Only an append reads them, and it holds the lock."""
        if (description := self.loaded_as(record)) is None:
            return None
        with reading(self._rows, _RELOAD):
            tables = [[read_part(self._rows / name) for name in names] for names in record.rows]
            return KeptRows(description, tables)

    def replace_network(
        self, network: Network, source: str, build_store: BuildStore, rows: KeptRows | None = None
    ) -> None:
        """Take the lock, and `commit`."""
        with self.lock():
            self._refuse_newer_format()
            self.commit(network, source, build_store, rows)

    def commit(
        self,
        network: Network,
        source: str,
        build_store: BuildStore,
        rows: KeptRows | None,
        earlier: Sequence[str] = (),
    ) -> None:
        """Make `network` the current one, or on any failure leave the workspace as it was.

        The caller holds the lock. `build_store` gets the new network's folder, which is renamed
        afterwards. It fills the graph database, and returns the record's `store`.
        """
        with writing(self._networks):
            self._networks.mkdir(exist_ok=True)
        # Under the lock, any scratch is a killed command's.
        for left in (*self._networks.glob(f"{UNFINISHED}*"), *self._rows.glob(f"{UNFINISHED}*")):
            remove(left)
        folder, before = self._networks / uuid.uuid4().hex[:12], set(self._rows.glob("*"))
        try:
            tables = rows.tables if rows else []
            files = [[write_part(part, self._rows) for part in parts] for parts in tables]
            with replacing(folder) as scratch:
                write_network(network, scratch)
                if rows:
                    (scratch / _ROWS).write_bytes(rows.description)
                    (scratch / _EARLIER).write_text("\n".join(earlier))
                write_checksums(scratch)
                record = Record(FORMAT_VERSION, folder.name, source, build_store(scratch), files)
            with replacing(self._record_path) as scratch:
                scratch.write_bytes(msgspec.json.format(msgspec.json.encode(record)))
        except BaseException:
            if not self._is_current(folder):
                for written in (folder, *set(self._rows.glob("*")) - before):
                    remove(written)
            raise
        self._remove_leftovers(record, network)

    def checkpoint(self, network: Network, job: str) -> Checkpoint:
        """`job` is the fingerprint of the view and the settings."""
        return Checkpoint(self._checkpoints / network.fingerprint / job)

    @contextmanager
    def lock(self) -> Iterator[None]:
        """Let one process at a time change the network or its database. Readers never wait."""
        from filelock import FileLock, Timeout

        self.require_writable()
        lock = FileLock(self.folder / "hinkit.lock")
        with writing(self.folder):
            self.folder.mkdir(parents=True, exist_ok=True)
            try:
                lock.acquire(timeout=1)
            except Timeout:
                log.info("Waiting for another hinkit process that is writing to this workspace.")
                lock.acquire()
        try:
            yield
        finally:
            lock.release()

    @property
    def is_writable(self) -> bool:
        return is_writable(self.folder) and is_writable(self.artifacts.folder)

    def require_writable(self) -> None:
        """Check before long work whose whole point is to be saved."""
        if self.folder.exists() and not self.folder.is_dir():
            raise InputError(f"The workspace {str(self.folder)!r} is a file. Name a folder.")
        if not self.is_writable:
            raise InputError(
                f"The workspace {str(self.folder)!r} cannot be written to. Allow writing there, "
                "or name another folder with --workspace."
            )

    def _is_current(self, folder: Path) -> bool:
        with suppress(DamagedError):
            return not self.is_empty and self.record().network == folder.name
        return False

    def _remove_leftovers(self, record: Record, network: Network) -> None:
        in_use = {
            self._networks: {record.network},
            self._rows: set().union(*record.rows),
            self._checkpoints: {network.fingerprint},
        }
        for folder, names in in_use.items():
            for other in folder.glob("*"):
                if other.name not in names:
                    remove(other)

    def _refuse_newer_format(self) -> None:
        with suppress(DamagedError):
            if not self.is_empty:
                self.record()
