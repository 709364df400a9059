"""A table, a view or a query's result in a SQLite file, which is only ever read."""

import sqlite3
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

import pyarrow as pa

from hinkit.errors import InputError, choices
from hinkit.ingest.tables.columns import EmptyFileError, Table, row_number
from hinkit.ingest.tables.layout import ColumnName, Layout, header_rank, setting
from hinkit.ingest.tables.values import BATCH_ROWS, joined_cells, typed_cells

_TABLES = (
    "SELECT name FROM sqlite_master WHERE type IN ('table', 'view') AND name NOT GLOB 'sqlite_*'"
)


def read_sqlite(path: Path, name: str, wanted: Sequence[ColumnName], layout: Layout) -> Table:
    """With no `table` or `query`, the one table that holds the most of the wanted columns."""
    if layout.table is not None and layout.query is not None:
        raise InputError(f"{name} is given both a table and a query. Leave one out.")
    try:
        with closing(sqlite3.connect(f"{path.resolve().as_uri()}?mode=ro", uri=True)) as database:
            # ATTACH and VACUUM INTO would write other files, even from a read-only connection.
            database.setlimit(sqlite3.SQLITE_LIMIT_ATTACHED, 0)
            if (query := layout.query) is None:
                table = _choose_table(database, name, wanted, layout.table)
                name, query = f"{name}, table {table!r}", _select_all(table)
            else:
                name = f"the query on {name}"
            return _fetch(database.execute(query), name, layout)
    except (sqlite3.Error, ValueError) as error:
        if isinstance(error, InputError):
            raise
        remedy = "Copy it again, or close what writes to it."
        if layout.query is not None:
            remedy = "Give one SELECT statement that SQLite can run."
        raise InputError(f"SQLite cannot read {name}: {str(error).rstrip('.')}. {remedy}") from None


def table_names(path: Path) -> list[str]:
    listing = read_sqlite(path, repr(str(path)), (), Layout(query=_TABLES))
    return listing["name"].cells.to_pylist()


def _choose_table(
    database: sqlite3.Connection, name: str, wanted: Sequence[ColumnName], stated: str | None
) -> str:
    tables = [table for (table,) in database.execute(_TABLES)]
    if not tables:
        raise EmptyFileError(f"{name} holds no table. Export it again, or name another file.")
    if stated is not None:
        if stated.lower() not in map(str.lower, tables):
            raise InputError(f"{name} has no table {stated!r}. {choices(stated, tables)}")
        return stated
    named = {}
    for table in tables:
        columns = database.execute("SELECT name FROM pragma_table_xinfo(?)", [table])
        named[table] = header_rank([column for (column,) in columns], wanted)[0]
    best, *others = [table for table in tables if named[table] == max(named.values())]
    if others:
        raise InputError(
            f"{name} has several tables. Name one, as in {setting('table', best)}, or give a "
            f"query (--query). {choices('', tables)}"
        )
    return best


def _select_all(table: str) -> str:
    return 'SELECT * FROM "{}"'.format(table.replace('"', '""'))


def _fetch(cursor: sqlite3.Cursor, name: str, layout: Layout) -> Table:
    if cursor.description is None:
        raise sqlite3.ProgrammingError("it gives no rows")
    header = [column[0] for column in cursor.description]
    batches: list[list[pa.Array]] = [[] for _ in header]
    while rows := cursor.fetchmany(BATCH_ROWS):
        for column, values in zip(batches, zip(*rows, strict=True), strict=True):
            column.append(typed_cells(values))
    return Table(name, header, lambda number: joined_cells(batches[number]), row_number, layout)
