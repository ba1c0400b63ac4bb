"""The marks by which nerdiag knows its own work when Label Studio gives it back.

The tool keeps no field of its user's on an annotation, but it does keep each result's id, `lead_time`, and
the `import_id` of one that is sent through its API.
"""

import hashlib
import json
from collections.abc import Mapping
from typing import Any

GOLD_ID, REWORK_ID = "nerdiag-gold-", "nerdiag-rework-"
"""How the ids of its results start."""

GOLD_TIME = 0.000731
"""Gold's `lead_time`, which nobody could submit in. It marks gold with no result, and in a flat export."""

SEALS = 2**52
"""Pushed gold has an `import_id` from here on. A browser holds it exactly, and no import counts as far."""

_REWORK, _DONE = "] nerdiag rework", "] nerdiag: done"


def as_gold(results: list[dict[str, Any]]) -> dict[str, Any]:
    """The annotation for results whose ids start with `GOLD_ID`."""
    return {"result": results, "was_cancelled": False, "ground_truth": True, "lead_time": GOLD_TIME}


def seal(result: Any) -> int:
    """The `import_id` of pushed gold. It is a checksum, and so shows any later edit."""
    digest = hashlib.sha256(json.dumps(result, sort_keys=True).encode()).digest()
    return SEALS + int.from_bytes(digest) % SEALS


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


def is_edited(gold: Mapping[str, Any]) -> bool:
    """Whether someone has changed nerdiag's gold in the tool."""
    if not is_pushed(gold):
        return bool(gold.get("lead_time")) and not is_untouched_gold(gold)
    author = gold.get("completed_by")
    own = (None, author, author.get("id") if isinstance(author, dict) else None)
    # A copy that nerdiag wrote back has newer gold under the old seal.
    is_touched = not is_untouched_gold(gold) or gold.get("updated_by") not in own
    return is_touched and gold["import_id"] != seal(gold.get("result"))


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
