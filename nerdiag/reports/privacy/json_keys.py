"""What the strings under each key of a result's JSON hold.

A private report gives `null` for a string whose key is not listed here, unless the string is a `Message`.
"""

from collections.abc import Mapping
from typing import Any

from nerdiag.reports.model import Holds

_KEYS: dict[Holds, str] = {
    "text": "text context word words piece gold_text predicted_text",
    "document": "document documents",
    "annotator": "a b annotator annotators author gold group groups layer layers name pair split system "
    "baseline dataset people without features.* fields.*",
    "label": "label labels colleagues_label gold_label predicted_label inner outer merge critical unseen "
    "instead symmetric label_pair first_piece all_pieces role span_layer span_layers.name",
    "plain": "action ahead answers attribute basis behind best bin bucket caveat change check code distance "
    "conditions description detail differences duplicates evidence features flags from grounding habits "
    "headline held_out intervals kind matching measure message method methods metric mode note passed "
    "pattern question reason repair representation sampler search_reason severity status summary surface "
    "target task time title to topic types unit verdict why worst "
    "attribute_patterns.id next_steps.outcome agenda.id agenda.answer "
    "advice patterns.id rules.id open.id sides.name methods.name",
}
_HOLDS = {key: holds for holds, keys in _KEYS.items() for key in keys.split()}
# Objects from the name of an annotator, a split or a system to its data.
_KEYED_BY_NAME = ("spans", "links", "annotators", "splits", "fields")
ATTRIBUTE_SITES = ("attribute_sites", "link_attribute_sites", "document_sites", "examples")
"""Lists whose entries have `values`, from an annotator's name to an attribute's value."""


def holds(key: str, parent: str) -> Holds | None:
    """`parent.key` counts before `parent.*`, and that before `key`."""
    return _HOLDS.get(f"{parent}.{key}") or _HOLDS.get(f"{parent}.*") or _HOLDS.get(key)


def is_keyed_by_name(key: str, value: Mapping[str, Any]) -> bool:
    """One span also stands under `spans`, and a summary under `links`, but these hold other things."""
    shapes = set(map(type, value.values()))
    return key in _KEYED_BY_NAME and shapes <= ({dict} if key in ("splits", "fields") else {list})
