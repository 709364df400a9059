"""Words and bands as ordinary relations, which follow the target as any attribute does."""

from typing import Any

from msgspec.structs import replace

from hinkit.errors import InputError
from hinkit.ingest.manifest.derivations import derived_kind
from hinkit.ingest.manifest.spec import End, Manifest, NodeSpec, RelationSpec, Source
from hinkit.ingest.tables.layout import ColumnName, is_same_column, words_of


class Words(End, frozen=True):
    """An end whose column holds texts, and whose nodes are their telling words."""


class Bands(End, frozen=True):
    """An end whose column holds a property, and whose nodes are its bands."""


def with_descriptions(manifest: Manifest) -> Manifest:
    """The same manifest, in which words and each property's bands are read from a file."""
    nodes, relations = dict(manifest.nodes), dict(manifest.relations)
    for name, spec in manifest.relations.items():
        if spec.derive and derived_kind(name, spec.derive) == "words":
            relations[name] = _words(f"[relations.{name}]", spec, nodes)
    for owner, node in manifest.nodes.items():
        if node.properties and node.id is None:
            raise InputError(f"[nodes.{owner}] has 'properties', so it needs 'file' and 'id'.")
        for column in dict.fromkeys(node.properties):
            words = [*column_words(column), "band"]
            kind, name = "".join(map(str.capitalize, words)), band_relation(column)
            _check_names(column, [kind, name], [*nodes, *relations])
            nodes[kind] = NodeSpec()
            relations[name] = RelationSpec(
                start=End(owner, node.id),
                end=Bands(kind, column),
                phrase=f"is in the {' '.join(words)}",
                **_source_of(node),
            )
    return replace(manifest, nodes=nodes, relations=relations)


def band_relation(column: ColumnName) -> str:
    return "_".join(["in", *column_words(column), "band"]).upper()


def column_words(column: ColumnName) -> list[str]:
    return words_of(f"column {column}" if str(column).isdecimal() else str(column))


def _words(place: str, spec: RelationSpec, nodes: dict[str, NodeSpec]) -> RelationSpec:
    assert spec.derive
    if spec.target:
        raise InputError(f"{place} is the target, so remove its 'derive'.")
    if spec.end != End(spec.end.type):
        raise InputError(f"{place} derives words, so leave only 'type' in its 'to'.")
    end, phrase = Words(spec.end.type, spec.derive.words), spec.phrase or "has the word"
    spec, node = replace(spec, end=end, phrase=phrase, derive=None), nodes.get(spec.start.type)
    if spec.file is not None and spec.start.column is None:
        raise InputError(f"{place} has a 'file' of its own, so it needs a 'column' in 'from'.")
    # An unknown type gets its message with the schema.
    if node is None or spec.file is not None or spec.label is not None:
        return spec
    if node.id is None:
        raise InputError(
            f"{place} has no text to take words from. Give [nodes.{spec.start.type}] a 'file' and "
            "an 'id', or give the relation a 'file' and a 'column' in 'from'."
        )
    own = {"required": node.required + spec.required, "filter": node.filter + spec.filter}
    start = replace(spec.start, column=spec.start.column or node.id)
    return replace(spec, start=start, **_source_of(node) | own)


def _source_of(node: NodeSpec) -> dict[str, Any]:
    return {key: getattr(node, key) for key in (*Source.__struct_fields__, "label", "filter")}


def _check_names(column: ColumnName, wanted: list[str], taken: list[str]) -> None:
    if str(column).startswith("_") or any(is_same_column(column, own) for own in ("id", "name")):
        raise InputError(
            f"A property cannot be called {column!r}: 'id', 'name' and names that start with '_' "
            "are a node's own. Rename the column."
        )
    for name in taken:
        if name.casefold() in map(str.casefold, wanted):
            raise InputError(
                f"The bands of the property {column!r} need the name {name!r}, which is taken. "
                "Rename one of the two, or leave it out."
            )
