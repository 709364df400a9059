"""A value as the text of a table's cell, alike in a terminal, a notebook and the explorer."""

import math
from numbers import Integral, Real
from typing import Any


def is_number(value: Any) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool)


def cell(value: Any, blank: str = "–") -> str:
    if value is None or (is_number(value) and math.isnan(value)):
        return blank
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, Integral):
        return f"{value:,}"
    if is_number(value):
        return f"{value:.4f}" if value == 0 or abs(value) >= 1e-4 else f"{value:.2e}"
    if isinstance(value, dict):
        return "; ".join(f"{name}: {cell(part, blank)}" for name, part in value.items())
    return ", ".join(cell(part, blank) for part in value) if isinstance(value, list) else str(value)
