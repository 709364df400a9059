"""Which columns hold the user and the item of a relation's rows, so that it follows the target."""

from collections.abc import Callable, Iterator

from msgspec.structs import replace

from hinkit.errors import InputError
from hinkit.ingest.building.joins import Rows, joined
from hinkit.ingest.building.sources import Sources
from hinkit.ingest.manifest.spec import End, Manifest, RelationSpec, Source, is_same_file
from hinkit.ingest.report import Report
from hinkit.ingest.tables.layout import ColumnName, is_position, is_same_column


def with_owners(
    name: str, rows: Rows, manifest: Manifest, sources: Sources
) -> tuple[Rows, list[End]]:
    """The rows, and where their user and item stand if they may follow the target."""
    spec, target = manifest.relations[name], manifest.target
    roles = target.start, target.end
    if spec.follows:
        columns = spec.follows.user, spec.follows.item
        return rows, [replace(role, column=c) for role, c in zip(roles, columns, strict=True)]
    if {spec.start.type, spec.end.type} == {role.type for role in roles}:
        return rows, []
    users, items = (_owner_columns(spec, role, manifest, rows.has) for role in roles)
    if bool(users) != bool(items) and spec.join is None:
        rows = _joined_like_target(name, rows, manifest, sources, lacks_user=not users)
        users, items = (_owner_columns(spec, role, manifest, rows.has) for role in roles)
    if not users or not items or users == items:
        return rows, []
    if len(unclear := max(users, items, key=len)) > 1:
        raise InputError(
            f"The rows of {name} may give held-out pairs away, and their {unclear[0].type} could "
            f"be in {' or '.join(repr(end.column) for end in unclear)}. Say which, with "
            "follows = { user = ..., item = ... }."
        )
    return rows, [
        replace(role, column=end.column, split=end.split or role.split)
        for role, end in zip(roles, (*users, *items), strict=True)
    ]


def _joined_like_target(
    name: str, rows: Rows, manifest: Manifest, sources: Sources, lacks_user: bool
) -> Rows:
    """An order's lines belong to its customer, whom only the target's join brings in."""
    spec, target = manifest.relations[name], manifest.target
    absent = (target.start if lacks_user else target.end).column
    if (join := target.join) is None or absent is None:
        return rows
    other: Source = join
    if not is_same_file(spec, target):
        other, join = target, replace(join, on=join.column or join.on, column=join.on)
        # A joined file may be a mere catalogue. It holds lines if its key is a node between.
        is_between = any(
            is_same_column(end.column, join.on) and end.type != target.end.type
            for end in (spec.start, spec.end)
        )
        if not (is_same_file(spec, join) and lacks_user and is_between):
            return rows
    if not rows.has(join.on):
        return rows
    table = sources.table(other, [join.column or join.on, absent])
    # The target has reported the rows with no match.
    return joined(name, rows.tables[0][0], table, join, Report())


def _owner_columns(
    spec: RelationSpec, role: End, manifest: Manifest, has: Callable[[ColumnName], bool]
) -> list[End]:
    """The columns that the manifest shows to hold the user, or the item, of the relation's rows.

    `role` is that end of the target, and `has` tells whether the rows have a column.
    """
    own = [spec.start, spec.end]
    declared = [*own, *_declared_elsewhere(spec, manifest, has)]

    def meaning(end: End) -> End:
        """What the relation says of a column counts for more than what others say."""
        return next((other for other in declared if is_same_column(other.column, end.column)), end)

    assert role.column is not None
    # Another file may give a position, or a name such as `source`, to something else.
    is_there = has(role.column) and (
        not is_position(role.column) or is_same_file(spec, manifest.target)
    )
    if is_there and meaning(role).type == role.type:
        return [meaning(role)]
    found = [end for end in dict.fromkeys(map(meaning, declared)) if end.type == role.type]
    # One own end is enough, since a view tests both ends of a relation within a type.
    return found[:1] if found and found[0] in own else found


def _declared_elsewhere(
    spec: RelationSpec, manifest: Manifest, has: Callable[[ColumnName], bool]
) -> Iterator[End]:
    """The typed columns of every section that reads the same table."""
    sections: list[tuple[Source, list[End]]] = [
        *((other, [other.start, other.end]) for other in manifest.relations.values()),
        *((node, [End(name, node.id)]) for name, node in manifest.nodes.items()),
    ]
    for other, ends in sections:
        columns = [end.column for end in ends if end.column is not None]
        is_joined = spec.join and is_same_file(spec.join, other)
        is_shared = is_same_file(spec, other) or (is_joined and not any(map(is_position, columns)))
        # Where some columns are absent, the section reads another sheet.
        if is_shared and all(map(has, columns)):
            yield from ends
