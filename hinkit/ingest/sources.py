"""Opening what a manifest's sections read their rows from."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import msgspec
import pandas as pd

from hinkit.errors import InputError
from hinkit.ingest.columns import Table
from hinkit.ingest.layout import ColumnName, Layout
from hinkit.ingest.manifest import Source
from hinkit.ingest.report import Report
from hinkit.ingest.tables import read_table


class Sources:
    """Files under `folder`, and frames that stand in for some. Each file is read once."""

    def __init__(self, folder: Path, frames: Mapping[str, pd.DataFrame], report: Report) -> None:
        self._folder = folder
        self._frames = frames
        self._report = report
        self._tables: dict[Hashable, Table] = {}
        self._reported: set[str] = set()

    def path(self, file: object) -> Path:
        if not isinstance(file, str | Path):
            raise InputError(f"{file!r} is no path. Give the name of a file or a folder.")
        return self._folder / Path(file).expanduser()

    def table(self, spec: Source, wanted: Sequence[ColumnName]) -> Table:
        layout = Layout(**{key: getattr(spec, key) for key in Layout.__struct_fields__})
        if isinstance(spec.file, Table):
            return replace(spec.file, layout=layout)
        if isinstance(spec.file, pd.DataFrame):
            return read_table(spec.file, wanted, layout)
        if not isinstance(spec.file, str | Path):
            raise InputError(f"The file {spec.file!r} is neither a path nor a pandas frame.")
        if spec.file in self._frames:
            return read_table(self._frames[str(spec.file)], wanted, layout, str(spec.file))
        # These keys say what cells mean, and play no part in finding them.
        meanings = {key: getattr(layout, key) for key in ("missing", "decimal", "time_format")}
        key = (spec.file, msgspec.structs.replace(layout, **dict.fromkeys(meanings)))
        table = self._tables.get(key)
        # Other columns may be on another sheet.
        if table is None or not all(name in table for name in wanted):
            path = self.path(spec.file)
            table = self._tables[key] = read_table(path, wanted, layout)
            if table.name not in self._reported:
                self._reported.add(table.name)
                for reason, rows in table.skipped.items():
                    self._report.skip(path.name, reason, rows)
                for reason, rows in table.mended.items():
                    self._report.warnings.append(f"Rows of {table.name} with {reason}: {rows:,}.")
        return replace(table, layout=msgspec.structs.replace(table.layout, **meanings))

    def close(self) -> None:
        self._tables.clear()
