"""The layers of the project that a corpus came from, which its origins remember for the writers."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass, field
from typing import Any

from nerdiag.corpus.corpus import Corpus
from nerdiag.formats.common.uima.cas import short_name
from nerdiag.formats.common.uima.census import Census
from nerdiag.formats.common.uima.choice import LayerChoice

_KEY = "uima_layers"


@dataclass(frozen=True)
class HomeLayer:
    """A layer of spans, of relations between its `bases`, or of document `metadata`.

    `label` is its label feature, if it has one, and `features` has that of each attribute. Its `labels` are
    listed only where they tell it from another layer.
    """

    name: str
    label: str = ""
    features: dict[str, str] = field(default_factory=dict)
    span_layer: str = ""
    labels: list[str] = field(default_factory=list)
    bases: list[str] = field(default_factory=list)
    metadata: bool = False

    def holds(self, label: str) -> bool:
        return bool(self.label) or label == short_name(self.name)


def setup_of(census: Census, choice: LayerChoice) -> dict[str, Any]:
    layers = [*_layers(census, choice), *(HomeLayer(name, metadata=True) for name in choice.metadata)]
    brief = [{key: value for key, value in asdict(layer).items() if value} for layer in layers]
    return {_KEY: brief} if brief else {}


def _layers(census: Census, choice: LayerChoice) -> Iterator[HomeLayer]:
    spans = [name for name in choice.layers if not census.layers[name].is_chain]
    relations = [name for name in census.own if census.layers[name].is_relation]
    for names, is_pooled in ((spans, not choice.span_layers), (relations, True)):
        for name in names:
            tally, label = census.layers[name], choice.features[name] or ""
            yield HomeLayer(
                name,
                label,
                {attribute: feature for feature, attribute in choice.attributes[name].names.items()},
                choice.span_layers.get(name, ""),
                sorted(tally.values.get(label, ())) if is_pooled and len(names) > 1 else [],
                sorted(tally.bases),
            )


def home_layers(corpus: Corpus) -> list[HomeLayer]:
    """A later input knows the earlier ones' labels too, and may know other features."""
    found: dict[str, dict[str, Any]] = {}
    for origin in corpus.origins:
        for layer in (origin.setup or {}).get(_KEY, ()):
            earlier = found.get(layer["name"], {})
            features = {**earlier.get("features", {}), **layer.get("features", {})}
            found[layer["name"]] = earlier | layer | {"features": features}
    return [HomeLayer(**layer) for layer in found.values()]
