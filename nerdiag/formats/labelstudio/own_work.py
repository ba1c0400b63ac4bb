"""The marks by which nerdiag knows its own work when Label Studio gives it back.

The tool keeps no field of its user's on an annotation, but it does keep each result's id, and `lead_time`.
"""

from collections.abc import Mapping
from typing import Any

GOLD_ID, REWORK_ID = "nerdiag-gold-", "nerdiag-rework-"
"""How the ids of its results start."""

GOLD_TIME = 0.000731
"""Gold's `lead_time`, which nobody could submit in. It marks gold with no result, and in a flat export."""


def as_gold(results: list[dict[str, Any]]) -> dict[str, Any]:
    """The annotation for results whose ids start with `GOLD_ID`."""
    return {"result": results, "ground_truth": True, "was_cancelled": False, "lead_time": GOLD_TIME}


def is_untouched_gold(annotation: Mapping[str, Any]) -> bool:
    """The editor adds to the `lead_time` of whatever is updated in it."""
    return str(annotation.get("lead_time")) == str(GOLD_TIME)


def is_own_gold(annotation: Mapping[str, Any]) -> bool:
    """Even if it was corrected in the tool. Someone's copy of it has the same ids, and is their work."""
    return is_untouched_gold(annotation) or (
        annotation.get("ground_truth") is True
        and not annotation.get("parent_annotation")
        and has_ids(annotation, GOLD_ID)
    )


def has_ids(work: Mapping[str, Any], start: str) -> bool:
    """Whether any result of an annotation, draft or prediction has an id that starts so."""
    results = work.get("result")
    return isinstance(results, list) and any(
        isinstance(one, dict) and str(one.get("id")).startswith(start) for one in results
    )
