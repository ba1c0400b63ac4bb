"""The labels that a guideline allows, and the shapes that spans may take."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True, slots=True)
class Schema:
    """`labels` maps each name to its description; `aliases` maps another spelling to its label.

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

    def to_json(self) -> dict[str, Any]:
        """`Schema(**schema.to_json())` gives the schema back."""
        return {
            "labels": dict(self.labels),
            "aliases": dict(self.aliases),
            "nesting": self.nesting,
            "stacking": self.stacking,
            "fragments": self.fragments,
            "inferred": self.inferred,
        }
