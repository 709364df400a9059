"""What the last push left in Neo4j."""

import msgspec

from hinkit.network.schema import Schema
from hinkit.store.query import Query, fill, quote
from hinkit.store.store import Store


class Note(msgspec.Struct, frozen=True):
    """What a pushed list was made from. `network` is None while a push is incomplete."""

    network: str | None = None
    model: str | None = None
    path: str | None = None
    seed: int | None = None

    @property
    def name(self) -> str:
        return f"{self.model} along {self.path}" if self.path else str(self.model)


class LastPush(msgspec.Struct, frozen=True):
    """`firsts` has the id of the first item, by user, for some of the lists."""

    note: Note
    translations: int
    firsts: dict[str, str]


def last_push(store: Store, schema: Schema, user: str) -> LastPush | None:
    """If `user` has a list, it is among the `firsts`, and the note is that list's."""
    if not (rows := store.run(Query(fill("push/pushed")))):
        return None
    (network, translations), *_ = rows
    users, items = (store.naming.nodes[kind.name] for kind in (schema.user, schema.item))
    text = fill(
        "push/firsts", label=quote(users.label), id=quote(users.id), item_id=quote(items.id)
    )
    firsts = store.run(Query(text, {"user": user}))
    note = firsts[0][2] if firsts else {"network": network}
    note["network"] = network and note["network"]
    return LastPush(msgspec.convert(note, Note), translations, {row[0]: row[1] for row in firsts})
