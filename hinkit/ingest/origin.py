"""What `load` was given, turned into a manifest and the place of its files."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd


@dataclass(frozen=True)
class Origin:
    # What was loaded, as a message says it.
    name: str
    content: Mapping[str, Any]
    folder: Path = Path()
    # Frames that stand in for files, by the name that the manifest gives them.
    frames: Mapping[str, pd.DataFrame] = field(default_factory=dict)
    is_recipe: bool = False
    notes: tuple[str, ...] = ()
    # The file that was named, if one was.
    path: Path | None = None
