"""Queries as values, and the one place where names and values become Cypher text."""

import re
from dataclasses import dataclass, field
from functools import cache
from importlib.resources import files
from typing import Any

_SLOT = re.compile(r"<<(\w+)>>")
_COMMENT = re.compile(r"^//.*\n", re.MULTILINE)
_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029]")


@dataclass(frozen=True)
class Query:
    text: str
    parameters: dict[str, Any] = field(default_factory=dict)


def fill(template: str, **slots: str) -> str:
    """The text of `cypher/<template>.cypher`, less its comments, with each `<<slot>>` filled."""
    return _SLOT.sub(lambda found: slots[found[1]], _read_template(template))


def quote(name: str) -> str:
    """A label, relationship type or property name, which stays a name whatever it holds."""
    # Neo4j expands \uXXXX before it parses, even between backticks.
    return "`" + name.replace("`", "``").replace("\\", "\\u005C") + "`"


def literal(value: str | int) -> str:
    """A value, for a query that people paste. Queries that hinkit runs take parameters."""
    if isinstance(value, int):
        return str(value)
    escaped = value.replace("\\", "\\\\").replace("'", "\\'")
    return "'" + _UNPRINTABLE.sub(lambda found: f"\\u{ord(found[0]):04x}", escaped) + "'"


@cache
def _read_template(name: str) -> str:
    text = files("hinkit.cypher").joinpath(f"{name}.cypher").read_text(encoding="utf-8")
    return _COMMENT.sub("", text).strip()
