"""Minimum values that agreement must reach, as a build step asks for them."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from nerdiag.analyses.agreement.glossary import MEASURES
from nerdiag.core.errors import InputError

if TYPE_CHECKING:
    from nerdiag.analyses.agreement.result import Agreement

# A value that misses its minimum only by floating-point error passes.
_ROUNDING = 1e-12


@dataclass(frozen=True, slots=True)
class Gate:
    """The outcome of holding one measure to a minimum. An undefined measure does not pass."""

    measure: str
    minimum: float
    value: float | None
    passed: bool
    message: str


def checked_minimum(measure: str, value: Any, *, file: str | None = None) -> float:
    """A user's minimum as a number. An unknown measure or an impossible value raises InputError."""
    if measure not in MEASURES:
        message = f"There is no measure named '{measure}'. Choose from: {', '.join(MEASURES)}."
        raise InputError(message, file=file, code="bad-option")
    try:
        minimum = float(str(value))
    except ValueError:
        minimum = math.nan
    if not -math.inf < minimum <= 1:
        message = f"The minimum of {measure} must be a number up to 1, as in {measure}=0.8, not '{value}'."
        raise InputError(message, file=file, code="bad-option")
    return minimum


def check_gates(agreement: "Agreement", minimums: Mapping[str, float]) -> list[Gate]:
    gates = []
    for measure, minimum in minimums.items():
        estimate = agreement.measures[measure]
        passed = estimate.value is not None and estimate.value >= minimum - _ROUNDING
        shown = f"undefined ({estimate.reason})" if estimate.value is None else f"{estimate.value:.6g}"
        message = f"{measure} is {shown}, which {'meets' if passed else 'misses'} the minimum of {minimum:g}."
        gates.append(Gate(measure, minimum, estimate.value, passed, message))
    return gates


def unmeasured(agreement: "Agreement", gates: Iterable[Gate]) -> str | None:
    """Why the gates can give no verdict, or None if they can.

    Exact F1 must be defined even if it is not gated: without spans, agreement on tokens says nothing.
    """
    for measure in (*(gate.measure for gate in gates), "f1_exact"):
        if (estimate := agreement.measures[measure]).value is None:
            return f"{measure} is undefined ({estimate.reason})"
    return None
