"""The labels that a guideline allows, and the shapes that spans may take."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any


@dataclass(frozen=True, slots=True)
class Schema:
    """An annotation guideline's labels, and whether spans may nest, stack or have gaps.

    `labels` maps each name to its description; `aliases` maps another spelling to its label.

    A schema that nobody declared is `inferred`, and allows every label and shape.
    """

    labels: Mapping[str, str] = field(default_factory=dict)
    aliases: Mapping[str, str] = field(default_factory=dict)
    nesting: bool = True
    stacking: bool = True
    fragments: bool = True
    inferred: bool = False

    def knows(self, label: str) -> bool:
        return self.inferred or label in self.labels

    def with_label_changed(self, old: str, new: str | None) -> "Schema":
        """After a label is renamed, merged into another, or with None dropped."""
        labels = {label: description for label, description in self.labels.items() if label != old}
        if new is not None and old in self.labels:
            labels.setdefault(new, self.labels[old])
        aliases = {alias: new if label == old else label for alias, label in self.aliases.items()}
        return replace(
            self, labels=labels, aliases={alias: label for alias, label in aliases.items() if label}
        )

    @classmethod
    def from_json(cls, value: Mapping[str, Any]) -> "Schema":
        return cls(
            *(value[key] for key in ("labels", "aliases", "nesting", "stacking", "fragments", "inferred"))
        )

    def to_json(self) -> dict[str, Any]:
        return {
            "labels": dict(self.labels),
            "aliases": dict(self.aliases),
            "nesting": self.nesting,
            "stacking": self.stacking,
            "fragments": self.fragments,
            "inferred": self.inferred,
        }
