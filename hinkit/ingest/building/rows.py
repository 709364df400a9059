"""From a manifest's section and its tables to a clean frame, as `assemble` takes it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from hinkit.core.arrays import Bools, Ints
from hinkit.errors import InputError
from hinkit.ingest.building.event_log import event_kinds
from hinkit.ingest.building.following import TargetLines, add_moments, following_rows
from hinkit.ingest.building.joins import Rows, matched_entries, open_rows
from hinkit.ingest.building.owners import with_owners
from hinkit.ingest.building.sources import Sources
from hinkit.ingest.manifest.descriptions import Bands
from hinkit.ingest.manifest.filters import Condition
from hinkit.ingest.manifest.spec import End, Manifest, NodeSpec, RelationSpec, is_same_file
from hinkit.ingest.report import Report
from hinkit.ingest.tables.layout import ColumnName
from hinkit.ingest.tables.numbers import read_numbers
from hinkit.ingest.tables.times import read_times
from hinkit.network.columns import Pairs
from hinkit.network.events import NO_BASKET


@dataclass
class RelationRows:
    frame: pd.DataFrame
    # Whether its facts differ between the rows of one user or item.
    varies: bool = False
    # Of the target: the rows that failed a filter and still count as seen; where its events
    # stand in its table; and that table's columns.
    also_seen: pd.DataFrame | None = None
    lines: TargetLines | None = None
    header: list[str] | None = None


def node_rows(name: str, spec: NodeSpec, sources: Sources, report: Report) -> pd.DataFrame:
    assert spec.id is not None
    needed, conditions = [spec.id, *spec.required], list(map(Condition.parse, spec.filter))
    named = [*needed, spec.name, *spec.properties, *(condition.column for condition in conditions)]
    table = sources.table(spec, [column for column in named if column is not None])
    rows = _filled(Rows([(table, None)]), needed, lambda n: report.skip(name, "blank id", n))
    for condition in conditions:
        rows = rows.where(_passes(name, condition, rows, report))
    frame = pd.DataFrame({"id": rows[spec.id].ids()})
    return frame if spec.name is None else frame.assign(name=rows[spec.name].ids())


def relation_rows(
    name: str, manifest: Manifest, sources: Sources, report: Report, target: RelationRows | None
) -> RelationRows:
    """`target` has been read first, and is None only for itself."""
    spec = manifest.relations[name]
    ends = [end.column for end in (spec.start, spec.end) if end.column is not None]
    rows = open_rows(name, spec, list(dict.fromkeys([*ends, *spec.columns])), sources, report)
    rows, owners = with_owners(name, rows, manifest, sources)
    rows = _filled(rows, [*ends, *spec.required], lambda n: report.skip(name, "blank id", n))
    kinds = None
    if spec.event is not None:
        rows = _filled(rows, [spec.event], lambda n: report.skip(name, "blank event", n))
        kinds = event_kinds(name, spec, rows[spec.event])
    is_target = np.ones(len(rows[ends[0]].cells), bool) if kinds is None else kinds == name
    passes, exists = _filter(name, spec, rows, is_target, report)
    rows, passes, is_target = rows.where(exists), passes[exists], is_target[exists]
    frame, row_of_pair = _pairs(rows, spec)
    if kinds is not None:
        frame["event"] = kinds[exists][row_of_pair]
    for key, column_name, read in (
        ("time", spec.time, read_times),
        ("value", spec.value, read_numbers),
    ):
        if column_name is not None:
            numbers = read(rows[column_name])
            is_expected = passes & is_target if spec.target else passes
            if blank := np.count_nonzero(np.isnan(numbers) & is_expected):
                report.notes.append(f"Rows of {name} that were kept with no {key}: {blank:,}.")
            frame[key] = numbers[row_of_pair]
    if spec.basket is not None:
        users = frame["source" if spec.start.type == manifest.target.start.type else "target"]
        _add_baskets(frame, users, rows[spec.basket].ids()[row_of_pair])
    is_whole = (frame["source"].notna() & frame["target"].notna()).to_numpy()
    report.skip(name, "blank id", np.count_nonzero(~is_whole & passes[row_of_pair]))
    if not is_whole.all():
        frame, row_of_pair = frame[is_whole], row_of_pair[is_whole]
    header = rows.tables[0][0].header
    if target is None:
        lines, passes = TargetLines(frame, rows.lines(row_of_pair)), passes[row_of_pair]
        if passes.all():
            return RelationRows(frame, lines=lines, header=header)
        also_seen = frame[~passes].drop(columns=["value", "basket"], errors="ignore")
        return RelationRows(frame[passes], False, also_seen, lines, header)
    if not owners:
        return RelationRows(frame)
    is_same_table = is_same_file(spec, manifest.target) and header == target.header
    target_lines = target.lines if is_same_table else None
    return RelationRows(
        *following_rows(name, manifest, frame, row_of_pair, rows, owners, target_lines, report)
    )


def _filter(
    name: str, spec: RelationSpec, rows: Rows, is_target: Bools, report: Report
) -> tuple[Bools, Bools]:
    """Which rows pass every test, and which exist at all: they pass, or else count as seen."""
    passes, exists = np.ones((2, len(is_target)), bool)
    for condition in sorted(map(Condition.parse, spec.filter), key=partial(stays_seen, spec)):
        # In a log of events, only the target's have a rating to test.
        is_asked = (
            passes & is_target if spec.target and condition.is_threshold(spec.time) else passes
        )
        failed = np.flatnonzero(is_asked)[~_passes(name, condition, rows.where(is_asked), report)]
        passes[failed], exists[failed] = False, stays_seen(spec, condition) & is_target[failed]
    return passes, exists


def stays_seen(spec: RelationSpec, condition: Condition) -> bool:
    by_default = bool(spec.target) and condition.is_threshold(spec.time)
    return by_default if spec.filtered_seen is None else spec.filtered_seen


def _passes(name: str, condition: Condition, rows: Rows, report: Report) -> Bools:
    holds = condition.holds(column := rows[condition.column])
    reason = f"not {condition.text}"
    if len(holds) and not holds.any():
        raise InputError(f"No row of {name} passes the filter {condition.against(column)}")
    report.skip(name, reason, np.count_nonzero(~holds))
    # Several sections may share a filter, and one word about it is enough.
    if len(holds) and not any(reason in reasons for reasons in report.skipped.values()):
        idle = f"No row fails the filter {condition.text!r}."
        if not any(warning.startswith(idle) for warning in report.warnings):
            report.warnings.append(f"No row fails the filter {condition.against(column)}")
    return holds


def _add_baskets(frame: pd.DataFrame, users: pd.Series, baskets: pd.Categorical) -> None:
    """A basket's rows have no order, so all count as happening when its last one did."""
    hashes = pd.util.hash_array(baskets.categories.to_numpy(object), categorize=False)
    # A blank has the code -1, and so takes the last entry.
    frame["basket"] = np.append(hashes.view(np.int64) | 1, NO_BASKET)[baskets.codes]
    if "time" in frame:
        times = frame["time"].to_numpy()
        keys = Pairs(users.cat.codes.to_numpy(), baskets.codes).keys
        ends = frame["time"].groupby(keys, sort=False).transform("max")
        add_moments(frame, np.where(baskets.codes < 0, times, ends))


def _filled(rows: Rows, needed: Sequence[ColumnName], count: Callable[[int], None]) -> Rows:
    """Rows with no id go first, so that a title or a total among them need hold no number."""
    keep = np.logical_and.reduce([rows[name].is_filled() for name in dict.fromkeys(needed)])
    count(int((~keep).sum()))
    return rows.where(keep)


def _pairs(rows: Rows, spec: RelationSpec) -> tuple[pd.DataFrame, Ints]:
    """A row with lists at its ends gives every pair of their entries. Also each pair's row."""

    def entries(end: End) -> tuple[pd.Categorical, Ints]:
        assert end.column is not None
        if isinstance(end, Bands):
            # Which band a node's numbers make is settled later.
            numbers = read_numbers(rows[end.column])
            return pd.Categorical(numbers), np.arange(len(numbers))
        column, origin = rows[end.column].explode(end.split)
        return column.ids(end.missing, end.lowercase), origin

    (starts, row_of_start), (targets, row_of_target) = entries(spec.start), entries(spec.end)
    if len(row_of_start) == 0 or row_of_start[-1] == len(row_of_start) - 1:
        return pd.DataFrame({"source": starts[row_of_target], "target": targets}), row_of_target
    start, target = matched_entries(row_of_start, row_of_target, spec)
    return pd.DataFrame({"source": starts[start], "target": targets[target]}), row_of_start[start]
