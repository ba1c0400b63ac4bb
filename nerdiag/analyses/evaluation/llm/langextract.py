"""The extractions that LangExtract asks a model for, and those that it saves."""

import re
from collections.abc import Collection, Mapping
from typing import Any

from nerdiag.analyses.evaluation.answer_terms import EXTRACTIONS
from nerdiag.analyses.evaluation.llm.entities import LABEL_KEYS, TEXT_KEYS

_YAML = re.compile(rf"^{EXTRACTIONS}:.*(?:\n(?:[ -].*)?$)*", re.MULTILINE)
_BESIDE = ("_attributes", "_index")


def yaml_extractions(answer: str) -> list[Any] | None:
    """The list under `extractions:`, without what is nested in its items. None if there is no such YAML."""
    if not (found := _YAML.search(answer)):
        return None
    import yaml

    try:
        # This loader keeps `No` and `1984` as they are written.
        items = yaml.load(found[0], yaml.BaseLoader)[EXTRACTIONS]
    except (yaml.YAMLError, RecursionError, TypeError, KeyError, ValueError):
        return None
    if not isinstance(items, list) or not all(isinstance(item, dict) for item in items):
        return None
    return [{key: value for key, value in item.items() if isinstance(value, str)} for item in items]


def as_record(item: Mapping[Any, Any], under: str | None, known: Collection[str]) -> Mapping[Any, Any]:
    """An extraction as a plain record of text, label and offsets. Any other object stays as it is."""
    if "extraction_class" in item:
        interval = item["char_interval"] if isinstance(item.get("char_interval"), Mapping) else {}
        # A fuzzy match covers other words than the model's, on purpose.
        is_fuzzy = interval.get("start_pos") is not None and item.get("alignment_status") not in (
            None,
            "match_exact",
        )
        return {key: one for key, one in item.items() if not (is_fuzzy and key == "extraction_text")} | {
            **interval
        }
    own = {
        key: one for key, one in item.items() if not any(key == f"{k}{end}" for k in item for end in _BESIDE)
    }
    if under != EXTRACTIONS and not any(f"{key}{_BESIDE[0]}" in item for key in own):
        return item
    if len(own) == 1:
        ((label, words),) = own.items()
        is_class = str(label).casefold() in known or not (
            label in (*TEXT_KEYS, *LABEL_KEYS) or str(words).casefold() in known
        )
        if is_class and isinstance(words, str | int | float):
            return {"text": str(words), "label": str(label)}
    return own
