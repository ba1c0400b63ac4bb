"""What is to change in a UIMA document, and the file that can make those changes in its own text."""

from abc import ABC, abstractmethod
from collections import Counter, defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Any

from nerdiag.corpus.span import Fragment
from nerdiag.formats.common.uima.cas import Cas, FeatureStructure

Slot = tuple[str, FeatureStructure]
"""A role and its target."""


@dataclass
class CasChanges:
    """Offsets are in the document's unit. In `values`, None unsets a feature.

    `slots` has all that a span should have. `lost` counts the changes that cannot be made.
    """

    moved: dict[FeatureStructure, Fragment] = field(default_factory=dict)
    values: dict[FeatureStructure, dict[str, Any]] = field(default_factory=lambda: defaultdict(dict))
    slots: dict[FeatureStructure, list[Slot]] = field(default_factory=dict)
    added: list[FeatureStructure] = field(default_factory=list)
    removed: set[FeatureStructure] = field(default_factory=set)
    lost: Counter[str] = field(default_factory=Counter)

    def __bool__(self) -> bool:
        return bool(self.moved or any(self.values.values()) or self.slots or self.added or self.removed)

    def edges(self, member: FeatureStructure) -> Fragment:
        return self.moved.get(member, (member.begin, member.end))


class CasFile(ABC):
    """One document's file. `cas` is what it holds."""

    cas: Cas
    has_metadata = True
    """Whether it can hold annotations that have no place in the text."""

    @abstractmethod
    def layers(self) -> Collection[str]:
        """Those that it declares."""

    @abstractmethod
    def features(self, layer: str) -> Collection[str]:
        """Those that it declares."""

    @abstractmethod
    def base(self, layer: str) -> str | None:
        """The layer that it declares a relation layer to join."""

    def is_list(self, layer: str, feature: str) -> bool:
        return False

    def fitted(self, edges: Fragment) -> Fragment | None:
        """The nearest edges that an annotation can have."""
        return edges

    @abstractmethod
    def text(self, changes: CasChanges) -> str:
        """Its new content."""


def slots_of(member: FeatureStructure) -> list[tuple[str, FeatureStructure, Slot]]:
    """Each filled slot's feature, its own structure, and what it says."""
    return [
        (feature, slot, (str(slot.values.get("role") or feature), target))
        for feature, slots in member.refs.items()
        for slot in slots
        if (target := slot.ref("target"))
    ]
