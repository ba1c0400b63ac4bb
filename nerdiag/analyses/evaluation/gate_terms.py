"""What a gate on scores may ask for, kept apart so that options can be checked without scoring anything."""

import math
from typing import Any

from nerdiag.core.errors import InputError

MEASURES = ("f1", "precision", "recall")
EVERY_LABEL = "*"


def checked_measure(measure: str) -> str:
    """`f1`, `f1.PER` or `f1.*`, without spaces around it. Anything else raises InputError."""
    key, dot, label = measure.strip().partition(".")
    if key not in MEASURES or (dot and not label):
        message = (
            f"There is no measure named '{measure}'. Choose from: {', '.join(MEASURES)}. "
            f"For one label write f1.LABEL, and for each of gold's f1.{EVERY_LABEL}"
        )
        raise InputError(message, code="bad-option")
    return measure.strip()


def checked_minimum(measure: str, value: Any) -> float:
    try:
        minimum = float(str(value))
    except ValueError:
        minimum = math.nan
    if not 0 <= minimum <= 1:
        message = f"The minimum of {measure} must be from 0 to 1, as in {measure}=0.8, not '{value}'."
        raise InputError(message, code="bad-option")
    return minimum
