"""The marks by which nerdiag knows its own work when Label Studio gives it back.

The tool keeps no field of its user's on an annotation, but it does keep each result's id, `lead_time`, and
the `import_id` of one that is sent through its API.
"""

import re
from collections.abc import Mapping
from typing import Any

GOLD_ID, REWORK_ID = "nerdiag-gold-", "nerdiag-rework-"
"""How the ids of its results start."""

GOLD_TIME = 0.000731
"""Gold's `lead_time`, which nobody could submit in. It marks gold with no result, and in a flat export."""

SEALS = 2**52
"""Pushed gold has an `import_id` from here on. A browser holds it exactly, and no import counts as far."""

_REWORK, _DONE = "] nerdiag rework", "] nerdiag: done"
_REMARK = re.compile(r" ?\[nerdiag: .*\]", re.DOTALL)


def as_gold(results: list[dict[str, Any]]) -> dict[str, Any]:
    """The annotation for results whose ids start with `GOLD_ID`."""
    return {"result": results, "was_cancelled": False, "ground_truth": True, "lead_time": GOLD_TIME}


def is_pushed(annotation: Mapping[str, Any]) -> bool:
    return type(annotation.get("import_id")) is int and annotation["import_id"] >= SEALS


def is_untouched_gold(annotation: Mapping[str, Any]) -> bool:
    """The editor adds to the `lead_time` of whatever is updated in it."""
    return str(annotation.get("lead_time")) == str(GOLD_TIME)


def is_own_gold(annotation: Mapping[str, Any]) -> bool:
    """Even if it was corrected in the tool. Someone's copy of it has the same ids, and is their work."""
    if is_pushed(annotation) or is_untouched_gold(annotation):
        return True
    is_original = annotation.get("ground_truth") is True and not annotation.get("parent_annotation")
    return is_original and has_ids(annotation, GOLD_ID)


def has_ids(work: Mapping[str, Any], start: str) -> bool:
    """Whether any result of an annotation, draft or prediction has an id that starts so."""
    results = work.get("result")
    return isinstance(results, list) and any(
        isinstance(one, dict) and str(one.get("id")).startswith(start) for one in results
    )


def rework_version(name: str) -> str:
    """The "model" of someone's rework. A tab shows its two ends, and a filter finds it inside no other."""
    return f"[{name}{_REWORK}"


def done_version(name: str) -> str:
    """The same for rework that is no longer due."""
    return f"[{name}{_DONE}"


def is_rework(prediction: Mapping[str, Any]) -> bool:
    return str(prediction.get("model_version")).endswith((_REWORK, _DONE))


def reworker(prediction: Mapping[str, Any]) -> str | None:
    """Whose rework a prediction is, if it is any that is still due."""
    version = str(prediction.get("model_version"))
    return version[1:].removesuffix(_REWORK) if version[:1] == "[" and version.endswith(_REWORK) else None


def as_remark(words: str) -> str:
    """What rework says to its annotator, in a region's note."""
    return f"[nerdiag: {words}]"


def without_remarks(note: str) -> str:
    """A copy of rework keeps them, and they would pass for its annotator's words."""
    return _REMARK.sub("", note)
