"""Refusing queries that do more than read the graph.

Both databases refuse to change the graph in read mode. They would still read and write files,
fetch addresses, install extensions or manage the server, so the text is checked as well.
"""

import re

from hinkit.errors import InputError

_TOKEN = re.compile(
    r"""(?P<comment> //[^\r\n]* | /\*.*?\*/ )
      | '(?:[^'\\]|\\.)*' | "(?:[^"\\]|\\.)*" | (?:`[^`]*`)+
      | \d+(?:\.\d+)?(?:e[+-]?\d+)? | \w+ | [!-~]""",
    re.VERBOSE | re.DOTALL | re.IGNORECASE,
)
_UNICODE_ESCAPE = re.compile(r"\\\\|\\u([0-9a-fA-F]{4})")

_OPENINGS = ("MATCH", "OPTIONAL", "UNWIND", "WITH", "RETURN", "CALL")
_PREFIXES = ("EXPLAIN", "PROFILE")
_PROCEDURES = (
    "db.labels",
    "db.relationshipTypes",
    "db.propertyKeys",
    "db.schema.visualization",
    "db.schema.nodeTypeProperties",
    "db.schema.relTypeProperties",
    "show_tables",
    "show_connection",
    "table_info",
    "db_version",
)


def require_read_only(text: str) -> None:
    # Neo4j expands \uXXXX before it parses and Ladybug does not, so both readings must pass.
    expanded = _UNICODE_ESCAPE.sub(lambda m: chr(int(m[1], 16)) if m[1] else m[0], text)
    for reading in (text, expanded):
        _check([found[0] for found in _TOKEN.finditer(reading) if not found["comment"]])


def _check(tokens: list[str]) -> None:
    while tokens[-1:] == [";"]:
        tokens.pop()
    if not tokens:
        raise InputError("The query is empty. Try: MATCH (n) RETURN n LIMIT 5")
    if ";" in tokens:
        raise InputError("The query holds several statements. Run them one at a time.")
    words = [token.upper() for token in tokens]
    opening = next((word for word in words if word not in _PREFIXES), words[0])
    if opening not in _OPENINGS:
        raise InputError(
            f"Queries are read-only, and this one starts with {opening!r}. "
            f"Start it with one of: {', '.join(_OPENINGS)}."
        )
    for place, word in enumerate(words):
        following = words[place + 1 : place + 3]
        if word == "LOAD" and (following[:1] in (["FROM"], ["CSV"]) or "HEADERS" in following):
            raise InputError("Queries read only the graph, and LOAD reads files. Remove it.")
        if "".join([word, *following]).replace("`", "").startswith("APOC.CYPHER"):
            raise InputError("Queries are read-only, and apoc.cypher runs others. Remove it.")
        if word == "CALL" and not _is_a_name(words[:place]):
            _check_call(tokens[place + 1 :])


def _is_a_name(before: list[str]) -> bool:
    """Whether the next word is a property or a label, and so no clause."""
    return before[-1:] == [":"] or (before[-1:] == ["."] and not before[-2][0].isdigit())


def _check_call(rest: list[str]) -> None:
    """A procedure's name starts with a word. A subquery has none."""
    if not rest or not re.match(r"[\w`]", rest[0]):
        return
    name = rest[0]
    for dot, part in zip(rest[1::2], rest[2::2], strict=False):
        if dot != ".":
            break
        name += f".{part}"
    if name.lower() not in map(str.lower, _PROCEDURES):
        raise InputError(
            f"Queries are read-only, so they cannot call {name!r}. "
            f"They can call: {', '.join(_PROCEDURES)}."
        )
