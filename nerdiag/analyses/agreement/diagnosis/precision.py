"""How many more shared documents an interval of a given width would take.

The width is taken to fall with the square root of their number.
"""

import math
from dataclasses import asdict, dataclass
from typing import Any

from nerdiag.analyses.agreement.result import Agreement
from nerdiag.core.errors import InputError
from nerdiag.core.wording import count

# From end to end: an F1 that is known to within 0.025 either way.
DEFAULT_WIDTH = 0.05


@dataclass(frozen=True, slots=True)
class Precision:
    """How precise exact F1 is, and how many more documents `target_width` would take.

    `width` is from end to end of the 95% interval. `reason` says why there is no answer.
    """

    target_width: float
    width: float | None
    shared_documents: int
    more_documents: int | None
    reason: str | None = None

    @property
    def summary(self) -> str:
        if self.width is None or self.more_documents is None:
            return f"The number of documents needed cannot be estimated: {self.reason}."
        shared = count(self.shared_documents, "shared document")
        now = f"With {shared}, agreement is known to within {50 * self.width:.1f} points either way"
        aim = f"{50 * self.target_width:g}"
        if not self.more_documents:
            return f"{now}, which meets the aim of {aim}."
        more = count(self.more_documents, "more document")
        return f"{now}. To know it within {aim} takes about {more}, annotated like these."

    def to_json(self) -> dict[str, Any]:
        return asdict(self)


def documents_needed(agreement: Agreement, width: float = DEFAULT_WIDTH) -> Precision:
    """How many more shared documents exact F1 needs for an interval of this `width`.

    It assumes that the width falls with the square root of the number of documents.
    """
    if not 0 < width <= 1:
        raise InputError(
            f"An interval width must be above 0 and at most 1, not {width:g}.", code="bad-option"
        )
    f1, shared = agreement.measures["f1_exact"], agreement.shared_documents
    if f1.low is None or f1.high is None:
        return Precision(width, None, shared, None, f1.reason or "there is no interval")
    now = f1.high - f1.low
    if not now:
        return Precision(width, None, shared, None, "agreement is the same in all of the shared text")
    return Precision(width, now, shared, max(0, math.ceil(shared * (now / width) ** 2) - shared))
