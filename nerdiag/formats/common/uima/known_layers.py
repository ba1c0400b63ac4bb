"""The layer and feature for each thing that is written back, as far as the files show the project's."""

from collections.abc import Mapping
from typing import Any

from nerdiag.corpus.attributes import KB_ID, compared
from nerdiag.corpus.schema import prefixed
from nerdiag.formats.common.contract import Reading
from nerdiag.formats.common.tag_spelling import UNTYPED
from nerdiag.formats.common.uima.cas import DOCUMENT_LABELS, NAMED_ENTITY, short_name
from nerdiag.formats.common.uima.cas_file import CasFile
from nerdiag.formats.common.uima.census import LayerTally, tallies_of
from nerdiag.formats.common.uima.choice import LayerChoice, layers_read
from nerdiag.formats.common.uima.features import IDENTIFIER, LayerAttributes


class KnownLayers:
    """A file that nobody has marked yet takes the layers of the other inputs."""

    def __init__(self, reading: Reading, file: CasFile, choice: LayerChoice) -> None:
        self._file, self._choice, self._tallies = file, choice, tallies_of(reading)
        self._spans = choice.layers or list(layers_read(reading)) or [NAMED_ENTITY]
        self._labels = {NAMED_ENTITY: "value", **layers_read(reading), **choice.features}
        apart = reading.options.wants_span_layers
        self._prefixes = {
            layer: prefixed(choice.span_layers.get(layer, short_name(layer)), "")
            for layer in self._spans
            if apart
        }

    def _tally(self, layer: str) -> LayerTally:
        return self._tallies.get(layer) or LayerTally(layer)

    def label_feature(self, layer: str) -> str | None:
        return self._labels[layer] if layer in self._labels else self._tally(layer).labellings()[0]

    def is_chain(self, layer: str) -> bool:
        return self._tally(layer).is_chain

    def plain(self, layer: str, label: str) -> str:
        return label.removeprefix(self._prefixes.get(layer, ""))

    def holds(self, layer: str, label: str) -> bool:
        """A layer with no label feature has its own name as its one label."""
        prefixes = [own for own in self._prefixes.values() if label.startswith(own)]
        if prefixes and self._prefixes.get(layer) not in prefixes:
            return False
        return bool(self.label_feature(layer)) or self.plain(layer, label) == short_name(layer)

    def _lacks(self, layer: str, label: str) -> bool:
        feature = self.label_feature(layer)
        return bool(feature) and self.plain(layer, label) not in self._tally(layer).values.get(
            feature or "", ()
        )

    def span_layer(self, label: str, old: str | None = None) -> str | None:
        """Of layers that are pooled, one that has this label already."""
        fitting = [
            layer
            for layer in self._spans
            if self.holds(layer, label) and (layer == old or not self.is_chain(layer))
        ]
        return min(fitting, key=lambda layer: (self._lacks(layer, label), layer != old), default=None)

    def relation_layer(self, label: str, base: str) -> str | None:
        used = [name for name, tally in self._tallies.items() if tally.is_relation]
        fitting = [
            layer
            for layer in dict.fromkeys([*used, *filter(self._file.base, self._file.layers())])
            if self.holds(layer, label)
            and (self._file.base(layer) == base or base in self._tally(layer).bases)
        ]
        return min(fitting, key=lambda layer: self._lacks(layer, label), default=None)

    def features(self, layer: str) -> list[str]:
        built_in = [IDENTIFIER, "value"] if layer == NAMED_ENTITY else []
        own = [*self._file.features(layer), *self._tally(layer).values, *self._tally(layer).settings]
        return list(dict.fromkeys([*own, *built_in, *filter(None, [self.label_feature(layer)])]))

    def feature(self, layer: str, attribute: str) -> str | None:
        label = self.label_feature(layer)
        known = self._choice.attributes.get(layer) or LayerAttributes.of(self._tally(layer), label)
        named = [feature for feature, name in known.names.items() if name == attribute]
        features = self.features(layer)
        named += [one for one in (attribute, *[IDENTIFIER] * (attribute == KB_ID)) if one in features]
        return next((one for one in named if one != label), None)

    def stored(self, layer: str, feature: str, value: Any) -> Any:
        """A value as its feature has them: in a list or alone. Several that it cannot hold stay a tuple."""
        items = [one for one in (value if isinstance(value, list | tuple) else [value]) if compared(one)]
        used = self._tally(layer).typed.get(feature, {}).values()
        if items and (self._file.is_list(layer, feature) or any(isinstance(one, list) for one in used)):
            return items
        return tuple(items) if len(items) > 1 else next(iter(items), None)

    def label_value(self, layer: str, labels: list[str]) -> Mapping[str, Any]:
        feature = self.label_feature(layer)
        plain = [own for label in dict.fromkeys(labels) if (own := self.plain(layer, label)) != UNTYPED]
        return {feature: self.stored(layer, feature, plain)} if feature else {}

    def document_feature(self, name: str, used: Mapping[str, Any]) -> tuple[str, str] | None:
        """The layer and feature of a document label. `used` has the metadata layers that the file has."""
        owner, _, feature = name.rpartition(".")
        layers = [*used, *self._file.layers(), *self._choice.metadata] if self._file.has_metadata else []
        fitting = (one for one in layers if (short_name(one) == owner if owner else one == DOCUMENT_LABELS))
        return (layer, feature) if (layer := next(fitting, None)) else None
