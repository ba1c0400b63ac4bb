"""Prodigy's JSONL, plain and from a review."""

from typing import Any

from nerdiag.formats.common.contract import Format
from nerdiag.formats.common.json_input import sample_items
from nerdiag.formats.common.json_patching import names_several
from nerdiag.formats.common.source import Source
from nerdiag.formats.prodigy.patcher import patch
from nerdiag.formats.prodigy.reader import read
from nerdiag.formats.prodigy.writer import write

_OWN_KEYS = ("_input_hash", "_task_hash", "_view_id", "_annotator_id", "_session_id")


def _is_task(item: dict[str, Any]) -> bool:
    answered = item.get("answer") in ("accept", "reject", "ignore")
    return isinstance(item.get("text"), str) and (answered or any(key in item for key in _OWN_KEYS))


def sniff(source: Source) -> float:
    return 0.98 if any(map(_is_task, sample_items(source))) else 0.0


FORMAT = Format(
    "prodigy",
    "Prodigy",
    (".jsonl", ".json"),
    sniff,
    read,
    write,
    many_layers=True,
    patch=patch,
    mends_offsets=True,
    has_room_for_gold=names_several,
)
