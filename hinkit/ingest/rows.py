"""From a manifest's section and its tables to a clean frame, as `assemble` takes it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from hinkit.arrays import Ints
from hinkit.errors import InputError
from hinkit.ingest.amounts import read_numbers
from hinkit.ingest.filters import Condition
from hinkit.ingest.following import fixed_facts, is_same_column, with_owners
from hinkit.ingest.joins import MOST_MULTIPLIED_ROWS, Rows, open_rows
from hinkit.ingest.layout import ColumnName
from hinkit.ingest.manifest import End, Manifest, NodeSpec, RelationSpec
from hinkit.ingest.report import Report, examples
from hinkit.ingest.sources import Sources
from hinkit.ingest.times import read_times


@dataclass
class RelationRows:
    frame: pd.DataFrame
    # The pairs of the target's rows that a filter left out.
    filtered: list[pd.DataFrame] = field(default_factory=list)


def node_rows(name: str, spec: NodeSpec, sources: Sources, report: Report) -> pd.DataFrame:
    assert spec.id is not None
    needed = [spec.id, *spec.required]
    table = sources.table(spec, needed if spec.name is None else [*needed, spec.name])
    rows = _filled(Rows([(table, None)]), needed, lambda n: report.skip(name, "blank id", n))
    frame = pd.DataFrame({"id": rows[spec.id].ids()})
    return frame if spec.name is None else frame.assign(name=rows[spec.name].ids())


def relation_rows(name: str, manifest: Manifest, sources: Sources, report: Report) -> RelationRows:
    spec, target = manifest.relations[name], manifest.target
    conditions = [Condition.parse(text) for text in spec.filter]
    ends = [end.column for end in (spec.start, spec.end) if end.column is not None]
    named = [*ends, *spec.required, spec.time, spec.value]
    named += [spec.follows.user, spec.follows.item] if spec.follows else []
    named += [condition.column for condition in conditions]
    wanted = list(dict.fromkeys(column for column in named if column is not None))
    rows = open_rows(name, spec, wanted, sources, report)
    rows, owners = with_owners(name, rows, manifest, sources, report)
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
    if not owners:
        return RelationRows(frame, filtered)
    # A row's time or value is its pair's, even where the row's ends are a fixed fact.
    if spec.follows.if_varying if spec.follows else (spec.time is None and spec.value is None):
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
    for key, end in zip(("user", "item"), owners, strict=True):
        frame, row_of_pair = _owned(frame, row_of_pair, rows, spec, key, end)
    return RelationRows(frame)


def _owned(
    frame: pd.DataFrame, row_of_pair: Ints, rows: Rows, spec: RelationSpec, key: str, owner: End
) -> tuple[pd.DataFrame, Ints]:
    """Add the column `key`. A row with several owners is repeated, as if each had its own."""
    for side, end in (("source", spec.start), ("target", spec.end)):
        if end.type == owner.type and is_same_column(end.column, owner.column):
            return frame.assign(**{key: frame[side]}), row_of_pair
    assert owner.column is not None
    column, row_of_part = rows[owner.column].parts(owner.split)
    pair, part = _matched(row_of_pair, row_of_part, spec)
    ids = column.ids(lowercase=owner.lowercase)
    return frame.iloc[pair].assign(**{key: ids[part]}), row_of_pair[pair]


def _filled(rows: Rows, needed: Sequence[ColumnName], count: Callable[[int], None]) -> Rows:
    """Rows with no id go first, so that a title or a total among them need hold no number."""
    keep = np.logical_and.reduce([rows[name].is_filled() for name in dict.fromkeys(needed)])
    count(int((~keep).sum()))
    return rows.where(keep)


def _pairs(rows: Rows, spec: RelationSpec) -> tuple[pd.DataFrame, Ints]:
    """A row with lists at its ends gives every pair of their parts. Also each pair's row."""

    def parts(end: End) -> tuple[pd.Categorical, Ints]:
        assert end.column is not None
        column, origin = rows[end.column].parts(end.split)
        return column.ids(end.missing, end.lowercase), origin

    (starts, row_of_start), (targets, row_of_target) = parts(spec.start), parts(spec.end)
    if len(row_of_start) == 0 or row_of_start[-1] == len(row_of_start) - 1:
        return pd.DataFrame({"source": starts[row_of_target], "target": targets}), row_of_target
    start, target = _matched(row_of_start, row_of_target, spec)
    return pd.DataFrame({"source": starts[start], "target": targets[target]}), row_of_start[start]


def _matched(row_of_left: Ints, row_of_right: Ints, spec: RelationSpec) -> tuple[Ints, Ints]:
    """Each part on the left beside each part of its row on the right, where all rows have some."""
    rights_of_row = np.bincount(row_of_right)
    sizes = rights_of_row[row_of_left]
    if (total := sizes.sum()) > max(MOST_MULTIPLIED_ROWS, len(row_of_left), len(row_of_right)):
        raise InputError(
            f"The lists in the rows of {spec.start.column!r} and {spec.end.column!r} would give "
            f"{total:,} pairs, and the limit is {MOST_MULTIPLIED_ROWS:,}. Make each row a node, "
            "with one relation to each list."
        )
    left = np.repeat(np.arange(len(sizes)), sizes)
    # A part's last match is its row's last on the right, and the others count back from there.
    shifts = rights_of_row.cumsum()[row_of_left] - sizes.cumsum()
    return left, np.arange(total) + shifts[left]
