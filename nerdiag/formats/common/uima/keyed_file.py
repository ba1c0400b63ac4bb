"""Changing a UIMA file whose structures refer to each other by id, as XMI and CAS JSON do."""

from abc import abstractmethod
from collections.abc import Collection, Iterable, Mapping
from itertools import count
from typing import Any

from nerdiag.formats.common.uima.cas import FeatureStructure
from nerdiag.formats.common.uima.cas_file import CasChanges, CasFile, Slot, slots_of
from nerdiag.formats.common.uima.layers import ENDS

Ranges = Mapping[str, Mapping[str, str]]
"""The type of each type's features."""
Keys = dict[str, list[str]]
"""The ids that each feature of slots lists."""

_LISTS = ("uima.cas.StringArray", "uima.cas.StringList", "uima.cas.String[]")
_REFERENCES = ("uima.cas.TOP", "uima.cas.AnnotationBase", "uima.cas.FSArray", "uima.cas.FSList")


def is_reference(kind: str) -> bool:
    return kind in _REFERENCES or not kind.startswith("uima.cas.")


class KeyedFile(CasFile):
    """`used` are the ids that it has or refers to."""

    def __init__(self, ranges: Ranges, used: Iterable[str]) -> None:
        self.ranges = ranges
        self.fresh_keys = map(str, count(1 + max((int(key) for key in used if key.isdecimal()), default=0)))

    def layers(self) -> Collection[str]:
        return self.ranges

    def features(self, layer: str) -> Collection[str]:
        return [name for name, kind in self.ranges.get(layer, {}).items() if not is_reference(kind)]

    def base(self, layer: str) -> str | None:
        return self.ranges.get(layer, {}).get(ENDS[0])

    def is_list(self, layer: str, feature: str) -> bool:
        return self.ranges.get(layer, {}).get(feature) in _LISTS

    @abstractmethod
    def set(self, member: FeatureStructure, name: str, value: Any) -> None:
        """A plain feature, or an offset. None unsets it."""

    @abstractmethod
    def set_slots(self, host: FeatureStructure, feature: str, keys: list[str]) -> None: ...

    @abstractmethod
    def add(self, member: FeatureStructure, slots: Keys, *, is_slot: bool = False) -> None:
        """A slot belongs to no view."""

    @abstractmethod
    def finish(self, gone: Collection[str], added: list[str]) -> str:
        """The text, with views that have other members.

        As in UIMA, an annotation that something else still points to only leaves the view.
        """

    def text(self, changes: CasChanges) -> str:
        for member in changes.added:
            member.key = next(self.fresh_keys)
        for member, values in changes.values.items():
            for name, value in values.items():
                self.set(member, name, value)
        self._move(changes)
        gone = [member.key for member in changes.removed]
        gone += [slot.key for member in changes.removed for _, slot, _ in slots_of(member)]
        filled = {host: self._filled(host, slots, gone, changes) for host, slots in changes.slots.items()}
        for member in changes.added:
            self.add(member, filled.pop(member, {}))
        for host, slots in filled.items():
            for feature, keys in slots.items():
                self.set_slots(host, feature, keys)
        return self.finish(frozenset(gone), [member.key for member in changes.added])

    def _move(self, changes: CasChanges) -> None:
        """A relation lies where its dependent does."""
        moved = dict(changes.moved)
        for member in self.cas.annotations:
            tail = member.ref(ENDS[1]) if member.refs else None
            if tail and tail in changes.moved and (member.begin, member.end) == (tail.begin, tail.end):
                moved[member] = changes.moved[tail]
        for member, (begin, end) in moved.items():
            for name, old, new in (("begin", member.begin, begin), ("end", member.end, end)):
                if new != old:
                    self.set(member, name, new)

    def _filled(
        self, host: FeatureStructure, wanted: list[Slot], gone: list[str], changes: CasChanges
    ) -> Keys:
        """A new slot is made like another of its layer."""
        had = slots_of(host)
        keys = {feature: [one.key for one in host.refs[feature]] for feature, _, _ in had}
        for feature, slot, said in had:
            if said not in wanted:
                keys[feature].remove(slot.key)
                gone.append(slot.key)
        new = [one for one in dict.fromkeys(wanted) if one not in [said for *_, said in had]]
        hosts = (member for member in self.cas.annotations if member.type == host.type)
        models = [one for member in hosts for one in slots_of(member)] if new else []
        changes.lost["slots"] += 0 if models else len(new)
        for role, target in new if models else ():
            feature, model, _ = min(models, key=lambda one: one[2][0] != role)
            values = {} if role == feature else {"role": role}
            slot = FeatureStructure(
                model.type, 0, 0, values, {"target": [target]}, None, False, next(self.fresh_keys)
            )
            self.add(slot, {}, is_slot=True)
            keys.setdefault(feature, []).append(slot.key)
        return keys
