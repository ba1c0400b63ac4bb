"""What annotators say besides a span's label: attributes of spans and links, and labels of documents."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any, Literal

from nerdiag.core.messages import user_value

Target = Literal["span", "link", "document"]
AttributeKind = Literal["single", "multiple", "scale", "text", "bookkeeping"]
"""One value, several, a step on a scale, free text, or a tool's own record such as an id or a time."""

Value = tuple[str, ...]
"""A value as it is compared: its items as text, sorted and distinct."""

UNSET: Value = ()
NOTE = "note"
"""An annotator's comment."""
KB_ID = "kb_id"
"""The id that a span is linked to, in every format."""
KB_RECORD = "normalisations"
"""brat's own copy of a span's linking ids, with their names."""
NO_DATABASE = "kb_id:"
"""What an id in that copy begins with if it names no database, since brat's must."""


@dataclass(frozen=True, slots=True)
class Attribute:
    """A named question that annotators answer about each span, link or document.

    `values` are those allowed, in order on a scale, or empty if any is. `labels` are those of the spans or
    links that it is asked of, or empty if it is asked of all.
    """

    name: str
    target: Target = "span"
    kind: AttributeKind = "single"
    values: tuple[str, ...] = ()
    labels: tuple[str, ...] = ()
    required: bool = False

    @property
    def key(self) -> tuple[Target, str]:
        return self.target, self.name

    @property
    def is_compared(self) -> bool:
        """Free text is only shown, and bookkeeping only kept."""
        return self.kind not in ("text", "bookkeeping")

    @property
    def cited(self) -> str:
        """Its name for a sentence or a table. A private report hides it, unless it is nerdiag's own."""
        return self.name if self.name == KB_ID else user_value("metadata", self.name)

    def applies_to(self, label: str) -> bool:
        return not self.labels or label in self.labels

    def joined(self, other: "Attribute") -> "Attribute":
        """Whatever either of two declarations allows."""

        def either(ours: tuple[str, ...], theirs: tuple[str, ...]) -> tuple[str, ...]:
            return tuple(dict.fromkeys(ours + theirs)) if ours and theirs else ()

        return replace(
            self,
            kind="multiple" if (self.kind, other.kind) == ("single", "multiple") else self.kind,
            values=either(self.values, other.values),
            labels=either(self.labels, other.labels),
            required=self.required and other.required,
        )

    @classmethod
    def from_json(cls, value: Mapping[str, Any]) -> "Attribute":
        lists = tuple(value["values"]), tuple(value["labels"])
        return cls(value["name"], value["target"], value["kind"], *lists, value["required"])

    def to_json(self) -> dict[str, Any]:
        return {
            "name": self.name,
            "target": self.target,
            "kind": self.kind,
            "values": list(self.values),
            "labels": list(self.labels),
            "required": self.required,
        }


def pooled(declared: Iterable[Attribute]) -> tuple[Attribute, ...]:
    """One declaration for each target and name."""
    found: dict[tuple[Target, str], Attribute] = {}
    for one in declared:
        found[one.key] = found[one.key].joined(one) if one.key in found else one
    return tuple(found.values())


def compared(value: Any) -> Value:
    """Several values are a set, and `2`, `2.0` and `"2"` are one value, as are `True` and `"true"`."""
    if type(value) is str:
        return (text,) if (text := value.strip()) else UNSET
    items = value if isinstance(value, list | tuple) else [value]
    return tuple(sorted({text for item in items if item is not None and (text := _as_text(item))}))


def kb_records(attributes: Mapping[str, Any] | None) -> dict[str, dict[str, Any]]:
    """The entries of `KB_RECORD` by their linking ids. None if it is a user's attribute of that name."""
    given = (attributes or {}).get(KB_RECORD)
    if isinstance(given, list) and all(
        isinstance(o, dict) and o.keys() == {"type", "id", "name"} for o in given
    ):
        return {str(entry["id"]).removeprefix(NO_DATABASE): entry for entry in given}
    return {}


def shown(value: Any) -> str:
    """A value in words."""
    return ", ".join(compared(value)) or "unset"


def _as_text(item: Any) -> str:
    if isinstance(item, str):
        return item.strip()
    if type(item) in (int, bool):
        return str(item).lower()
    if isinstance(item, float) and item.is_integer():
        return str(int(item))
    # A linking id is the same by whatever name it is shown.
    if isinstance(item, dict) and "id" in item:
        item = {**item, "name": None}
    return json.dumps(item, sort_keys=True, default=str, ensure_ascii=False)
