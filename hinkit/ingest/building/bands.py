"""A property's numbers and its bands: about equally many nodes in each, between round numbers."""

from itertools import pairwise

import numpy as np
import pandas as pd

from hinkit.network.descriptions import band_edges, node_numbers
from hinkit.network.events import Events


def band_rows(frame: pd.DataFrame) -> tuple[pd.DataFrame, pd.Series]:
    """From rows whose `target` is a number, to those with their source's band; and its property."""
    sources, stated = frame["source"].cat, frame["target"].to_numpy(float)
    codes, moments = sources.codes.to_numpy(), frame.get("moment")
    rows = Events(codes, codes, moment=None if moments is None else moments.values, number=stated)
    numbers = node_numbers(rows, len(sources.categories))
    edges = band_edges(numbers)
    names = _names(edges) if edges else [_text(np.fmin.reduce(numbers, initial=np.nan))]
    bands = pd.Categorical.from_codes(np.searchsorted(edges, numbers, "right")[codes], names)
    # A view of rows that follow the target settles its own bands, from their numbers.
    kept = {"number": stated} if "user" in frame else {}
    return frame.assign(target=bands, **kept), pd.Series(numbers, sources.categories)


def _names(edges: list[float]) -> list[str]:
    texts = list(map(_text, edges))
    between = [f"{low} to {high}" for low, high in pairwise(texts)]
    return [f"under {texts[0]}", *between, f"{texts[-1]} and over"]


def _text(number: float) -> str:
    return np.format_float_positional(number, trim="-")
