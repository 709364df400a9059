"""Recommendations as rows of a CSV, Parquet or JSONL file, written a batch at a time."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from operator import attrgetter
from pathlib import Path
from time import perf_counter
from types import SimpleNamespace
from typing import TypeAlias

import msgspec
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
import pyarrow.parquet as pq

from hinkit.explain.records import Recommendation
from hinkit.models.user_batch import UserBatch
from hinkit.ranking.topk import NO_ITEM, TopLists
from hinkit.runtime.progress import counted, duration, log

ENDINGS = (".csv", ".parquet", ".jsonl")

# Only JSONL can hold records, with their walks.
Batch: TypeAlias = pa.Table | list[Recommendation]

_TRIAL_SECONDS = 2.0
_TRIAL_SHARE = 0.1
_GROUP_BYTES = 2**24
_TEXT = pa.large_string()
_COLUMNS = {"user": _TEXT, "item": _TEXT, "rank": pa.int64(), "score": pa.float64(), "name": _TEXT}
_OF_REASON = {"path": _TEXT, "share": pa.float64(), "sentence": _TEXT, "translated_from": _TEXT}
_OF_REASON |= {"stand_in": pa.bool_(), "fidelity": pa.float64()}
_BLANK = SimpleNamespace(**dict.fromkeys(_OF_REASON))
_FORMULA = r"^\s*[=+\-@]|^[\t\r]"
_NUMBER = r"^[+\-]\d+(\.\d+)?$"


def plain_table(batch: UserBatch, lists: TopLists) -> pa.Table:
    network = batch.view.network
    rows, places = np.nonzero(lists.items != NO_ITEM)
    items = lists.items[rows, places]
    users = network.users.ids.take(pa.array(batch.users[rows], mask=batch.users[rows] < 0))
    columns = [users, network.items.ids.take(items), places + 1, lists.scores[rows, places]]
    return pa.table([*columns, network.items.names.take(items)], schema=_schema(0))


def explained_table(records: list[Recommendation], reasons: int) -> pa.Table:
    columns = [list(map(attrgetter(field), records)) for field in _COLUMNS]
    for number in range(reasons):
        nth = [one.reasons[number] if number < len(one.reasons) else _BLANK for one in records]
        columns += [list(map(attrgetter(field), nth)) for field in _OF_REASON]
    return pa.table([*columns, [one.remainder for one in records]], schema=_schema(reasons))


@contextmanager
def batch_writer(
    path: Path, reasons: int, schema: pa.Schema | None = None
) -> Iterator[Callable[[Batch], None]]:
    """Yield the function that appends a batch. The file's ending decides the format.

    With a `schema`, the batches are tables of any kind.
    """
    schema, ending = schema or _schema(reasons), path.suffix.lower()
    with path.open("wb") as file:
        if ending == ".jsonl":
            encode = msgspec.json.Encoder().encode_lines
            yield lambda batch: file.writelines([encode(_records(batch))])
        elif ending == ".parquet":
            with pq.ParquetWriter(file, schema) as writer:
                groups = _RowGroups(writer)
                yield groups.add
                groups.flush()
        else:
            file.write(",".join(schema.names).encode() + b"\n")
            options, guard = pyarrow.csv.WriteOptions(include_header=False), _FormulaGuard()
            yield lambda batch: pyarrow.csv.write_csv(guard(batch), file, options)
            if guard.cells:
                log.info(
                    f"A spreadsheet would run {guard.cells:,} of the cells as formulas, so they "
                    "start with an apostrophe. Parquet and JSONL files keep all text as it is."
                )


def _schema(reasons: int) -> pa.Schema:
    of_reasons = {
        f"reason_{number}_{field}": kind
        for number in range(1, reasons + 1)
        for field, kind in _OF_REASON.items()
    }
    return pa.schema(_COLUMNS | of_reasons | ({"remainder": pa.float64()} if reasons else {}))


def _records(batch: Batch) -> list[object]:
    return list(batch) if isinstance(batch, list) else batch.to_pylist()


class _RowGroups:
    """Gathers small tables, since each one written becomes a group that a reader must open."""

    def __init__(self, writer: pq.ParquetWriter) -> None:
        self._writer = writer
        self._tables: list[pa.Table] = []
        self._bytes = 0

    def add(self, table: pa.Table) -> None:
        self._tables.append(table)
        self._bytes += table.nbytes
        if self._bytes >= _GROUP_BYTES:
            self.flush()

    def flush(self) -> None:
        if self._tables:
            self._writer.write_table(pa.concat_tables(self._tables))
        self._tables, self._bytes = [], 0


class _FormulaGuard:
    """Marks as text the cells that a spreadsheet would run, and counts them."""

    cells = 0

    def __call__(self, table: pa.Table) -> pa.Table:
        columns = [self._as_text(one) if one.type == _TEXT else one for one in table.columns]
        return pa.table(columns, schema=table.schema)

    def _as_text(self, column: pa.ChunkedArray) -> pa.ChunkedArray:
        runs = pc.and_not(*(pc.match_substring_regex(column, kind) for kind in (_FORMULA, _NUMBER)))
        if not (count := pc.sum(runs).as_py()):
            return column
        self.cells += count
        return pc.if_else(runs, pc.utf8_replace_slice(column, 0, 0, "'"), column)


class Forecast:
    """Logs how long a file will take, once, from the pace of a short trial at the start.

    The first batch is no part of the trial, since it also compiles and fills caches.
    """

    def __init__(self, users: int, top: int, clock: Callable[[], float] = perf_counter) -> None:
        self._users, self._top, self._clock = users, top, clock
        self._first = self._done = 0
        self._start = 0.0
        self._is_logged = False

    def advance(self, users: int) -> None:
        self._done += users
        if not self._first:
            self._first, self._start = users, self._clock()
            return
        tried, seconds = self._done - self._first, self._clock() - self._start
        is_enough = seconds >= _TRIAL_SECONDS or tried >= _TRIAL_SHARE * self._users
        if is_enough and not self._is_logged:
            self._is_logged = True
            log.info(
                f"Estimate: about {duration(seconds / tried * self._users)} for "
                f"{counted(self._users, 'user')}, and up to {self._users * self._top:,} rows."
            )
