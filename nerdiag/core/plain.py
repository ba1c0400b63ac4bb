"""Turning values into plain ones: what JSON can hold, or a tuple."""

import math
from collections.abc import Iterable, Mapping
from typing import Any


def plain(value: Any) -> Any:
    """`value` as JSON can hold it: NumPy values become Python ones, tables lists of rows, and NaN None."""
    if isinstance(value, float):
        return float(value) if math.isfinite(value) else None
    if value is None or isinstance(value, str | int):
        return value
    if isinstance(value, Mapping):
        return {str(key): plain(item) for key, item in value.items()}
    if hasattr(value, "to_json") and not hasattr(value, "to_dict"):
        return plain(value.to_json())
    if hasattr(value, "columns"):
        return plain(value.to_dict("records"))
    if hasattr(value, "tolist"):
        return plain(value.tolist())
    if type(value).__name__ == "NAType":
        return None
    return [plain(item) for item in value]


def as_tuple(value: Any) -> tuple[Any, ...]:
    """The items of any collection. A single value is one item, and None is none."""
    if isinstance(value, str) or not isinstance(value, Iterable):
        return () if value is None else (value,)
    return tuple(value)
