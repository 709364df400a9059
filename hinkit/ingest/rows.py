"""From a manifest's section and its tables to a clean frame, as `assemble` takes it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from hinkit.arrays import Bools, Ints
from hinkit.errors import InputError
from hinkit.ingest.amounts import read_numbers
from hinkit.ingest.columns import Column, Table
from hinkit.ingest.filters import Condition
from hinkit.ingest.following import fixed_facts, implied_follows
from hinkit.ingest.layout import ColumnName
from hinkit.ingest.manifest import End, Join, NodeSpec, RelationSpec
from hinkit.ingest.report import Report, examples
from hinkit.ingest.sources import Sources
from hinkit.ingest.times import read_times

_MOST_MULTIPLIED_ROWS = 100_000_000


@dataclass(frozen=True)
class _Rows:
    """Some rows of a table, or of two that are joined. None stands for all, in order."""

    tables: Sequence[tuple[Table, Ints | None]]

    def __getitem__(self, name: ColumnName) -> Column:
        table, rows = next((part for part in self.tables if name in part[0]), self.tables[0])
        return table[name] if rows is None else table[name].take(rows)

    def find(self, name: ColumnName) -> Column | None:
        return self[name] if any(name in table for table, _ in self.tables) else None

    def where(self, keep: Bools) -> "_Rows":
        if keep.all():
            return self
        kept = np.flatnonzero(keep)
        return _Rows([(table, kept if rows is None else rows[kept]) for table, rows in self.tables])


@dataclass
class RelationRows:
    frame: pd.DataFrame
    # The pairs of the target's rows that a filter left out.
    filtered: list[pd.DataFrame] = field(default_factory=list)


def node_rows(name: str, spec: NodeSpec, sources: Sources, report: Report) -> pd.DataFrame:
    assert spec.id is not None
    needed = [spec.id, *spec.required]
    table = sources.table(spec, needed if spec.name is None else [*needed, spec.name])
    rows = _filled(_Rows([(table, None)]), needed, lambda n: report.skip(name, "blank id", n))
    frame = pd.DataFrame({"id": rows[spec.id].ids()})
    return frame if spec.name is None else frame.assign(name=rows[spec.name].ids())


def relation_rows(
    name: str, spec: RelationSpec, target: RelationSpec, sources: Sources, report: Report
) -> RelationRows:
    conditions = [Condition.parse(text) for text in spec.filter]
    owners = [spec.follows.user, spec.follows.item] if spec.follows else []
    ends = [end.column for end in (spec.start, spec.end) if end.column is not None]
    named = [*ends, *spec.required, spec.time, spec.value, *owners]
    named += [condition.column for condition in conditions]
    wanted = list(dict.fromkeys(column for column in named if column is not None))
    rows = _open(name, spec, wanted, sources, report)
    rows = _filled(rows, [*ends, *spec.required], lambda n: report.skip(name, "blank id", n))
    filtered = []
    for condition in conditions:
        holds = condition.holds(column := rows[condition.column])
        if len(holds) and not holds.any():
            found = examples(column.ids().categories)
            raise InputError(
                f"No row of {name} passes the filter {condition.text!r}. The column "
                f"{f'holds values such as {found}' if found else 'is blank'}."
            )
        report.skip(name, f"not {condition.text}", np.count_nonzero(~holds))
        if spec.target:
            filtered.append(_pairs(rows.where(~holds), spec)[0].dropna())
        rows = rows.where(holds)
    frame, row_of_pair = _pairs(rows, spec)
    for key, column_name, read in (
        ("time", spec.time, read_times),
        ("value", spec.value, read_numbers),
    ):
        if column_name is not None:
            numbers = read(rows[column_name])
            if blank := np.count_nonzero(np.isnan(numbers)):
                report.notes.append(f"Rows of {name} that were kept with no {key}: {blank:,}.")
            frame[key] = numbers[row_of_pair]
    is_whole = (frame["source"].notna() & frame["target"].notna()).to_numpy()
    report.skip(name, "blank id", np.count_nonzero(~is_whole))
    if not is_whole.all():
        frame, row_of_pair = frame[is_whole], row_of_pair[is_whole]
    if (follows := spec.follows or implied_follows(spec, target, rows.find)) is None:
        return RelationRows(frame, filtered)
    if follows.if_varying:
        sides = [(spec.start, frame["source"]), (spec.end, frame["target"])]
        # A user or an item is the owner, whichever way the relation points.
        sides.sort(key=lambda side: side[0].type not in (target.start.type, target.end.type))
        (owner, owner_ids), (fact, fact_ids) = sides
        if (places := fixed_facts(owner_ids, fact_ids, row_of_pair)) is not None:
            return RelationRows(frame.iloc[places])
        report.notes.append(
            f"{fact.column!r} differs between the rows of one {owner.type}, so when a "
            f"pair is held out, the {name} edges from its rows are hidden with it."
        )
    users = rows[follows.user].ids(lowercase=target.start.lowercase)
    items = rows[follows.item].ids(lowercase=target.end.lowercase)
    return RelationRows(frame.assign(user=users[row_of_pair], item=items[row_of_pair]))


def _open(
    name: str, spec: RelationSpec, wanted: list[ColumnName], sources: Sources, report: Report
) -> _Rows:
    if spec.join is None:
        return _Rows([(sources.table(spec, wanted), None)])
    table = sources.table(spec, [spec.join.on, *wanted])
    key = spec.join.column or spec.join.on
    other = sources.table(spec.join, [key, *(column for column in wanted if column not in table)])
    for column in wanted:
        if column not in table and column not in other:
            raise InputError(f"{table.lacks(column)} Nor has {other.name}, which is joined to it.")
    return _joined(name, table, other, spec.join, report)


def _joined(name: str, table: Table, other: Table, join: Join, report: Report) -> _Rows:
    """Each row beside each of its matches, or beside blanks where it has none."""
    keys, other_keys = table[join.on].ids(), other[join.column or join.on].ids()
    codes = keys.set_categories(other_keys.categories).codes
    left = pd.DataFrame({"key": codes, "left": np.arange(len(codes))})
    right = pd.DataFrame({"key": other_keys.codes, "right": np.arange(len(other_keys))})
    right = right[right["key"] >= 0]
    size = np.bincount(right["key"])[codes[codes >= 0]].sum()
    if size > max(_MOST_MULTIPLIED_ROWS, len(left), len(right)):
        raise InputError(
            f"Joining {table.name} to {other.name} on {join.on!r} would give {size:,} rows, since "
            "its values repeat in both. Join on a column that is unique in one of them."
        )
    if len(lonely := keys[codes < 0].dropna()):
        report.warnings.append(
            f"Rows of {name} with no match in {other.name}: {len(lonely):,}, such as those whose "
            f"{join.on!r} is {examples(lonely.unique())}; that file has "
            f"{examples(other_keys.categories) or 'none'}."
        )
    both = left.merge(right, "left", "key").fillna(-1).astype(np.int64)
    return _Rows([(table, both["left"].to_numpy()), (other, both["right"].to_numpy())])


def _filled(rows: _Rows, needed: Sequence[ColumnName], count: Callable[[int], None]) -> _Rows:
    """Rows with no id go first, so that a title or a total among them need hold no number."""
    keep = np.logical_and.reduce([rows[name].is_filled() for name in dict.fromkeys(needed)])
    count(int((~keep).sum()))
    return rows.where(keep)


def _pairs(rows: _Rows, spec: RelationSpec) -> tuple[pd.DataFrame, Ints]:
    """A row with lists at its ends gives every pair of their parts. Also each pair's row."""

    def parts(end: End) -> tuple[pd.Categorical, Ints]:
        assert end.column is not None
        column, origin = rows[end.column].parts(end.split)
        return column.ids(end.missing, end.lowercase), origin

    (starts, row_of_start), (targets, row_of_target) = parts(spec.start), parts(spec.end)
    if len(row_of_start) == 0 or row_of_start[-1] == len(row_of_start) - 1:
        return pd.DataFrame({"source": starts[row_of_target], "target": targets}), row_of_target
    targets_of_row = np.bincount(row_of_target)
    sizes = targets_of_row[row_of_start]
    if (total := sizes.sum()) > max(_MOST_MULTIPLIED_ROWS, len(starts), len(targets)):
        raise InputError(
            f"The lists in the columns {spec.start.column!r} and {spec.end.column!r} would give "
            f"{total:,} pairs, and the limit is {_MOST_MULTIPLIED_ROWS:,}. Make each row a node, "
            "with one relation to each list."
        )
    start_of_pair = np.repeat(np.arange(len(sizes)), sizes)
    # A start's last pair has its row's last target, and the others count back from there.
    shifts = targets_of_row.cumsum()[row_of_start] - sizes.cumsum()
    target_of_pair = np.arange(total) + shifts[start_of_pair]
    frame = pd.DataFrame({"source": starts[start_of_pair], "target": targets[target_of_pair]})
    return frame, row_of_start[start_of_pair]
