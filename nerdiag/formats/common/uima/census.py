"""What each layer holds over all the files of an input, and which of its features could be its label."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from nerdiag.formats.common.contract import Reading
from nerdiag.formats.common.uima.cas import NAMED_ENTITY, FeatureSettings, FeatureStructure, short_name
from nerdiag.formats.common.uima.layers import ENDS, PHRASE_LAYERS, LayeredText

_LABEL_NAMES = ("value", "label", "type", "category", "class", "kind", "tag", "entity")
_NOTE_NAME = re.compile("notes?|comments?|remarks?", re.IGNORECASE)
_NEVER_A_LABEL = re.compile("identifier|id|url|iri|confidence|score|.*_score.*", re.IGNORECASE)
_STRUCTURE_NAME = re.compile("(token|sentence|paragraph|line|page|lemma|pos)s?|.*metadata", re.IGNORECASE)
# A few spans may well have a label each. More values than this, used less than twice each, are free text.
_MANY_VALUES = 20


def is_note(feature: str) -> bool:
    return bool(_NOTE_NAME.fullmatch(feature))


@dataclass
class LayerTally:
    """One layer's annotations in all files. `values` counts each feature's values.

    `label` is the feature that the format itself makes the label, and `tagged` those with a tag set.
    `versions` has, for each text, a hash of the layer in each file. `typed` has one of each of a feature's
    values as it was read, `pointers` counts those that seem to be another annotation's id, and `echoes`
    those that repeat the span's words. `settings` are what the project says of each feature, and `bases`
    the layers that a relation layer joins.
    """

    name: str
    size: int = 0
    values: dict[str, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))
    label: str | None = None
    tagged: set[str] = field(default_factory=set)
    is_relation: bool = False
    is_chain: bool = False
    is_minor: bool = False
    whole_texts: int = 0
    versions: dict[int, list[int]] = field(default_factory=lambda: defaultdict(list))
    typed: dict[str, dict[str, Any]] = field(default_factory=lambda: defaultdict(dict))
    pointers: Counter[str] = field(default_factory=Counter)
    echoes: Counter[str] = field(default_factory=Counter)
    settings: dict[str, FeatureSettings] = field(default_factory=dict)
    bases: set[str] = field(default_factory=set)

    def add(self, document: LayeredText, members: list[FeatureStructure]) -> None:
        cas = document.cas
        self.size += len(members)
        if self.name in document.relations:
            self.is_relation = True
            self.bases.update(end.type for member in members if (end := member.ref(ENDS[1])))
        self.is_chain |= self.name in document.chains
        self.is_minor |= self.name in cas.minor or self.name in PHRASE_LAYERS
        self.label = cas.labels.get(self.name, self.label)
        length = len(cas.text.strip())
        self.whole_texts += sum(member.end - member.begin >= length for member in members)
        for feature in cas.features.get(self.name, ()):
            self.values.setdefault(feature, Counter())
        for member in members:
            words = "".join(cas.text[member.begin : member.end].split())
            for feature, value in member.values.items():
                spelt = str(value)
                self.echoes[feature] += "".join(spelt.split()) == words
                self.values[feature][spelt] += 1
                self.typed[feature][spelt] = value
        self.pointers.update(cas.pointers.get(self.name, {}))
        content = frozenset((member.begin, member.end, str(member.values)) for member in members)
        self.versions[hash(cas.text)].append(hash(content))

    @property
    def is_background(self) -> bool:
        """Whether it seems to divide or describe the text, as a pipeline's tokens and metadata do."""
        structure = _STRUCTURE_NAME.fullmatch(short_name(self.name))
        labelled = any(map(self._is_like_a_label, self.candidates()))
        return self.is_minor or self.whole_texts == self.size or bool(structure and not labelled)

    @property
    def is_unchanged(self) -> bool:
        """Whether all copies of each text have it alike, as when it was imported with them."""
        shared = [hashes for hashes in self.versions.values() if len(hashes) > 1]
        return bool(shared) and all(len(set(hashes)) == 1 for hashes in shared)

    def _usable(self) -> list[str]:
        """The features that are set, and are not notes, ids or ticks."""
        return [
            feature
            for feature, values in self.values.items()
            if not is_note(feature) and not _NEVER_A_LABEL.fullmatch(feature)
            if not all(value.lower() in ("true", "false") for value in values)
        ]

    def candidates(self) -> list[str]:
        """The features that could be the label, the likeliest first."""
        return sorted(
            self._usable(),
            key=lambda feature: (
                not self._is_like_a_label(feature),
                self._is_free_text(feature),
                -self.values[feature].total(),
                len(self.values[feature]),
                feature,
            ),
        )

    def labellings(self) -> list[str | None]:
        """The features that may be the label, or just one if it is clear. None is the layer's own name."""
        candidates = self.candidates()
        if self.label or self.is_chain:
            return [self.label or "referenceType"]
        if self.name == NAMED_ENTITY and ("value" in candidates or not candidates):
            return ["value"]
        if not candidates:
            return [next((feature for feature in self.values if feature.lower() in _LABEL_NAMES), None)]
        rivals = [one for one in candidates if one in self.tagged or one.lower() in _LABEL_NAMES]
        if rivals == ["label"] and self._is_like_a_label("label"):
            return ["label"]
        first, *others = candidates
        if self._is_free_text(first):
            return [None, *candidates]
        if not others or (self._is_like_a_label(first) and not self._is_like_a_label(others[0])):
            return [first]
        return [*candidates, None]

    def _is_like_a_label(self, feature: str) -> bool:
        """It is named like one or has a tag set, and is not an extra that most labelled spans go without."""
        named = any(name in feature.lower() for name in _LABEL_NAMES)
        fullest = max(self.values[other].total() for other in self._usable())
        usual = 2 * self.values[feature].total() >= fullest
        return (named or feature in self.tagged) and usual and not self._is_free_text(feature)

    def _is_free_text(self, feature: str) -> bool:
        values = self.values[feature]
        return feature not in self.tagged and len(values) > max(_MANY_VALUES, values.total() / 2)


@dataclass(frozen=True)
class Census:
    """`layers` count all inputs so far; `own` names those that this one has, and `unread` the rest of its."""

    layers: dict[str, LayerTally]
    own: list[str]
    unread: list[str]
    metadata: list[str]
    """Its layers that describe whole documents."""

    def name_of(self, layer: str) -> str:
        """Its short name, unless another layer has that too."""
        short = short_name(layer)
        return short if sum(short_name(other) == short for other in self.layers) == 1 else layer


def unread_features(reading: Reading) -> Counter[tuple[str, str]]:
    """Over all inputs, how many spans of each layer that was not read have each feature."""
    found: Counter[tuple[str, str]] = reading.memo.setdefault("unread features", Counter())
    return found


def tallies_of(reading: Reading) -> dict[str, LayerTally]:
    """Those of all inputs so far."""
    found: dict[str, LayerTally] = reading.memo.setdefault("layer tallies", {})
    return found


def take_census(reading: Reading, documents: Iterable[LayeredText]) -> Census:
    layers, metadata = tallies_of(reading), set[str]()
    own: set[str] = set()
    unread: set[str] = set()
    for document in documents:
        unread.update(document.unread)
        metadata.update(document.metadata)
        for name, features in document.unread.items():
            unread_features(reading).update({(name, feature): n for feature, n in features.items()})
        for name, members in (document.spans | document.relations).items():
            layers.setdefault(name, LayerTally(name)).add(document, members)
            own.add(name)
    return Census(layers, sorted(own), sorted(unread), sorted(metadata))
