"""The manifest that one flat table stands for."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from hinkit.errors import InputError
from hinkit.ingest.layout import ColumnName, plain_name
from hinkit.network.schema import free_code


def flat_manifest(
    table: Any,
    *,
    user: ColumnName | None = None,
    item: ColumnName | None = None,
    time: ColumnName | None = None,
    value: ColumnName | None = None,
    name: ColumnName | None = None,
    attributes: Sequence[ColumnName] = (),
    user_attributes: Sequence[ColumnName] = (),
    split: str | None = None,
    phrase: str = "interacted with",
    filter: str | Sequence[str] = (),
    **others: Any,
) -> dict[str, Any]:
    """`others` are keys for the manifest's top level."""
    if user is None or item is None:
        raise InputError(
            "A table needs --user and --item (in Python, user= and item=), the columns that say "
            "who chose what. For several tables, load a network.toml."
        )
    if plain_name(str(user)) == plain_name(str(item)):
        raise InputError(f"The column {user!r} is given for both users and items. Name two.")
    # A row that lacks its user or its item makes no node of any kind.
    source = {"file": table, "required": [user, item]}
    ends = {"User": {"type": "User", "column": user}, "Item": {"type": "Item", "column": item}}
    nodes: dict[str, Mapping[str, Any]] = {"User": {"code": "U"}, "Item": {"code": "P"}}
    if name is not None:
        nodes["Item"] = {"code": "P", "id": item, "name": name, **source}
    target = {"from": ends["User"], "to": ends["Item"], "time": time, "value": value}
    relations = {
        "_".join(words_of(phrase)).upper(): {
            **source,
            **target,
            "target": True,
            "filter": filter,
            "phrase": phrase,
        }
    }
    for owner, columns in (("Item", attributes), ("User", user_attributes)):
        for column in dict.fromkeys([columns] if isinstance(columns, str) else columns):
            words = words_of(f"column {column}" if str(column).isdecimal() else str(column))
            kind = "".join(word.capitalize() for word in words)
            while kind in nodes:
                kind, words = f"{kind}Attribute", [*words, "attribute"]
            nodes[kind] = {"code": free_code(kind, {node["code"] for node in nodes.values()})}
            relations["_".join(["has", *words]).upper()] = {
                **source,
                "from": ends[owner],
                "to": {"type": kind, "column": column, "split": split},
                "follows": {"user": user, "item": item, "if_varying": True},
                "phrase": f"has the {' '.join(words)}",
            }
    return {"nodes": nodes, "relations": relations, **others}


def words_of(text: str) -> list[str]:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text)
    return re.findall(r"[^\W_]+", spaced.lower()) or ["attribute"]
