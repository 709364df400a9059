"""Writing translations and recommendations beside the network, and taking them away again."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cache, cached_property, partial
from typing import Any

import msgspec
import pandas as pd

from hinkit.browser.pushed import Note
from hinkit.errors import InputError
from hinkit.explain.path_sentences import describe_path
from hinkit.explain.records import Recommendation
from hinkit.ingest.neo4j.tables import scan_table
from hinkit.network.metapath import MetaPath
from hinkit.network.notation import parse_path
from hinkit.network.schema import NodeType, Schema
from hinkit.runtime.progress import log
from hinkit.store.naming import Naming
from hinkit.store.neo4j.batches import chunks
from hinkit.store.neo4j.connection import Neo4jConnection
from hinkit.store.neo4j.marker import set_marker_query
from hinkit.store.query import Query, fill, quote
from hinkit.store.scan import Scan
from hinkit.store.store import QueryError

_METAPATH, _NOTE = LABELS = "HinkitMetaPath", "HinkitPush"
TYPES = "HINKIT_TRANSLATES_TO", "HINKIT_RECOMMENDS"
# Neo4j holds a transaction in memory, and a recommendation with its reasons takes about 9 kB.
# A push takes half of what the server allows, within bounds: hinkit holds the transaction too.
_LINK_BYTES = 9_000
TRANSACTION_LINKS = 20_000, 500_000
BLOCK_USERS = 256

# A node's element id, and its own id as the database holds it.
Handle = tuple[str, Any]
# Those of a block of users at a time.
Lists = Iterable[list[Recommendation]]


def via_key(kind: NodeType) -> str:
    return f"via_{kind.code}"


@dataclass(frozen=True)
class Pusher:
    """All that it writes has the property `hinkit`, and it deletes nothing else."""

    connection: Neo4jConnection
    schema: Schema
    naming: Naming

    def replace(
        self, note: Note, pairs: pd.DataFrame, lists: Lists, only: list[str] | None = None
    ) -> int:
        """Write `lists` in place of everyone's, or of `only` these users'. It counts the links."""
        texts = pd.Index(pd.unique(pd.concat([pairs["source"], pairs["target"]])))
        ends = (texts.get_indexer(pairs[end]).tolist() for end in ("source", "target"))
        translations = {
            "paths": list(map(self._metapath, texts)),
            "pairs": list(zip(*ends, pairs["fidelity"].tolist(), strict=True)),
        }
        last = [Query(fill("push/translations"), translations), _noting(note)]
        return self._swap(note, lists, last, only)

    def clear(self) -> None:
        self._swap(Note(), [], [Query(fill("push/clear_nodes", label=_NOTE))], None)

    def register_labels(self) -> None:
        """Have the next load of other data clear what is pushed, along with the old network."""
        self.connection.write(set_marker_query(LABELS, TYPES))

    def _swap(self, note: Note, lists: Lists, last: list[Query], only: list[str] | None) -> int:
        """One transaction if that is small enough. Else several, each with whole users' lists."""
        self._require_free_names()
        queries: list[Query] = []
        size, written, room = 0, 0, self._room()

        def commit(*more: Query) -> int:
            answers = self.connection.write(_noting(Note()), *queries, *more)
            return sum(rows[0][0] for rows in answers if rows)

        for links, change in self._changes(note, lists, only):
            if queries and size + links > room:
                if not written:
                    log.warning(
                        f"Neo4j's memory takes {room:,} recommendations at once, so the lists "
                        "change some users at a time. A larger heap takes more."
                    )
                written += commit()
                queries, size = [], 0
            queries += change
            size += links
        return written + commit(Query(fill("push/clear_nodes", label=_METAPATH)), *last)

    def _room(self) -> int:
        """How many links one transaction may hold."""
        least, most = TRANSACTION_LINKS
        try:
            rows = self.connection.read(Query(fill("push/memory"))).rows
        except QueryError:
            # Only an administrator may read the settings.
            return least
        limits = (size / 2 / _LINK_BYTES for (size,) in rows if size)
        return int(min(max(min(limits, default=least), least), most))

    def _require_free_names(self) -> None:
        names = [node.label for node in self.naming.nodes.values()]
        names += [relation.type for relation in self.naming.relations.values()]
        if taken := sorted({*names} & {*LABELS, *TYPES}):
            raise InputError(f"Push writes under the name {taken[0]!r}, which the network uses.")
        if self.connection.read(Query(fill("push/attached"))).rows:
            raise InputError(
                f"Relationships that hinkit did not write are attached to its {_METAPATH} or "
                f"{_NOTE} nodes, which must go. Nothing was changed. Remove those relationships."
            )

    def _changes(
        self, note: Note, lists: Lists, only: list[str] | None
    ) -> Iterator[tuple[int, list[Query]]]:
        """For some users at a time, how many links their lists have, and the queries."""
        old = dict(map(tuple, self.connection.read(Query(fill("push/listed"))).rows))
        if only is not None:
            old = {key: old[key] for id_ in only for key, _ in self._handles[0][id_] if key in old}
        for records in lists:
            rows: list[dict[str, Any]] = [
                {"source": user, "target": item, "properties": self._properties(record, note)}
                for record in records
                for user in self._handles[0][record.user]
                for item in self._handles[1][record.item]
            ]
            users = list(dict.fromkeys(row["source"][0] for row in rows))
            links = max(len(rows), sum(old.pop(user, 0) for user in users))
            yield links, [_clearing(users), Query(self._linking, {"rows": rows})]
        for users in chunks(list(old), BLOCK_USERS):
            yield sum(map(old.__getitem__, users)), [_clearing(users)]

    def _metapath(self, text: str) -> dict[str, Any]:
        path = self._parse(text)
        return {"name": text, "length": len(path), "sentence": describe_path(path, self.schema)}

    def _properties(self, record: Recommendation, note: Note) -> dict[str, Any]:
        """A list in Neo4j holds no null, so a term that is no meta-path stands under its name."""
        reasons = record.reasons
        shares = [reason.share for reason in reasons]
        via: dict[str, list[Any]] = defaultdict(list)
        for kind, id_ in dict.fromkeys(self._waypoints(record)):
            node = self.naming.nodes.get(kind.name)
            # Nor may a list mix integers with text.
            if node and isinstance(stored := node.stored(id_), int) == node.integer_ids:
                via[via_key(kind)].append(stored)
        return {
            **msgspec.structs.asdict(note),
            "rank": record.rank,
            "score": record.score,
            "reasons": [reason.sentence for reason in reasons],
            "paths": [reason.path or reason.term or "" for reason in reasons],
            "shares": None if None in shares else shares,
            "remainder": record.remainder,
            **via,
        }

    def _waypoints(self, record: Recommendation) -> Iterator[tuple[NodeType, str]]:
        """The inner nodes of the walks that the sentences tell."""
        for reason in record.reasons:
            if reason.path and reason.instances:
                kinds = self._parse(reason.path).node_types
                yield from zip(kinds[1:-1], map(str, reason.instances[0][1:-1]), strict=True)

    @cached_property
    def _parse(self) -> Callable[[str], MetaPath]:
        return cache(partial(parse_path, schema=self.schema))

    @cached_property
    def _handles(self) -> list[dict[Any, list[Handle]]]:
        """Those of the users and of the items, by their ids as a load reads them."""
        found: list[dict[Any, list[Handle]]] = []
        for kind in (self.schema.user, self.schema.item):
            node = self.naming.nodes[kind.name]
            text = fill("push/handles", label=quote(node.label), id=quote(node.id))
            rows = self.connection.read(Query(text)).rows
            table = scan_table(Scan(node.label, (node.id,)), [[id_ for id_, _ in rows]])
            handles = defaultdict(list)
            for id_, (stored, element) in zip(table[node.id].ids(), rows, strict=True):
                handles[id_].append((element, stored))
            found.append(handles)
        return found

    @cached_property
    def _linking(self) -> str:
        source, target = (self.naming.nodes[k.name] for k in (self.schema.user, self.schema.item))
        return fill(
            "push/links",
            source=quote(source.label),
            source_id=quote(source.id),
            target=quote(target.label),
            target_id=quote(target.id),
        )


def _noting(note: Note) -> Query:
    return Query(fill("push/note"), {"network": note.network})


def _clearing(users: list[str]) -> Query:
    return Query(fill("push/clear"), {"users": users})
