"""The file formats: which reader takes a file, by its first bytes or its ending."""

import re
from collections.abc import Callable, Sequence
from difflib import get_close_matches
from pathlib import Path

from hinkit.errors import InputError
from hinkit.ingest.tables.arrow import read_arrow, read_parquet
from hinkit.ingest.tables.columns import Table
from hinkit.ingest.tables.delimited import read_delimited
from hinkit.ingest.tables.json_lines import read_json_lines
from hinkit.ingest.tables.layout import ColumnName, Layout
from hinkit.ingest.tables.sheets import read_sheet, sheet_names
from hinkit.ingest.tables.sqlite import read_sqlite, table_names

# It gets the file, its name for messages, the columns that will be asked for, and the layout.
Reader = Callable[[Path, str, Sequence[ColumnName], Layout], Table]

PARQUET = (".parquet", ".pq")
_NO_TABLES = {".zip", ".7z", ".bz2", ".xz", ".zst", ".tar", ".pkl", ".pdf", ".duckdb"}

# A folder gives the files with these endings. Spark and `split` give theirs none.
READERS: dict[str, Reader] = {
    **dict.fromkeys(PARQUET, read_parquet),
    **dict.fromkeys((".arrow", ".arrows", ".feather", ".ipc"), read_arrow),
    **dict.fromkeys((".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"), read_sheet),
    **dict.fromkeys((".jsonl", ".ndjson"), read_json_lines),
    **dict.fromkeys((".csv", ".tsv", ".tab", ".psv", ".txt", ".dat", ""), read_delimited),
}
# These often lie beside the data for another purpose, so a folder does not give them.
_IF_NAMED: dict[str, Reader] = {
    ".json": read_json_lines,
    **dict.fromkeys((".db", ".sqlite", ".sqlite3"), read_sqlite),
}
# How the formats begin that go by many names.
_SIGNATURES: dict[bytes, Reader] = {
    b"SQLite format 3\0": read_sqlite,
    b"ARROW1\0\0": read_arrow,
    b"\xff\xff\xff\xff": read_arrow,
    b'{"': read_json_lines,
}


def read_file(path: Path, wanted: Sequence[ColumnName], layout: Layout) -> Table:
    """A file of no known format is taken for delimited text."""
    name, ending = repr(str(path)), inner_ending(path)
    require_file(path, folder_too=ending in PARQUET)
    reader = _reader_of(path)
    is_text = reader in (read_delimited, read_json_lines)
    if ending in _NO_TABLES or (path.suffix.lower() == ".gz" and not is_text):
        raise InputError(
            f"{name} is a {path.suffix} file. Unpack or convert it: hinkit reads delimited text "
            "and JSON Lines (plain or .gz), Parquet, Arrow, SQLite and spreadsheets."
        )
    if reader is not read_sqlite:
        refuse_query(name, layout)
    return reader(path, name, wanted, layout)


def refuse_query(name: str, layout: Layout) -> None:
    """To ignore it would load the rows that it was meant to leave out."""
    if layout.query is not None:
        raise InputError(f"A query needs a SQLite file, and {name} is none. Use a filter.")


def parts_of(path: Path) -> dict[str, Layout]:
    """By name, how to read each table of a database or each sheet of a spreadsheet."""
    reader = _reader_of(path) if path.is_file() else None
    if reader is read_sqlite:
        return {name: Layout(table=name) for name in table_names(path)}
    return {name: Layout(sheet=name) for name in sheet_names(path)} if reader is read_sheet else {}


def _reader_of(path: Path) -> Reader:
    return _by_signature(path) or (READERS | _IF_NAMED).get(inner_ending(path), read_delimited)


def _by_signature(path: Path) -> Reader | None:
    # To look at a pipe would use up its start.
    if not path.is_file():
        return None
    with path.open("rb") as file:
        start = file.read(16)
    return next((reader for mark, reader in _SIGNATURES.items() if start.startswith(mark)), None)


def inner_ending(path: Path) -> str:
    return Path(path.name.lower().removesuffix(".gz")).suffix


def require_file(path: Path, *, folder_too: bool = False) -> None:
    if path.is_dir() and not folder_too:
        raise InputError(f"{str(path)!r} is a folder. Name a file in it.")
    if not path.exists():
        others = {other.name.casefold(): other.name for other in path.parent.glob("*")}
        near = get_close_matches(path.name.casefold(), others, n=1)
        remedy = f"Did you mean {others[near[0]]!r}?" if near else "Check its name and folder."
        # In TOML's double quotes, a backslash and a letter make one control character.
        if re.search(r"[\\\x00-\x1f]", path.as_posix()):
            remedy = "Write its path with forward slashes."
        raise InputError(f"The file {str(path)!r} does not exist. {remedy}")
