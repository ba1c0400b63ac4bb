"""The layers that spans are read from, and the feature of each that is its label.

Notes, ids and ticks are never the label, and a layer with no other feature gives its own name. Otherwise
the label is the only feature, or the only one with a tag set or a name such as `value`. Failing that, the
user is asked.
"""

from collections.abc import Mapping
from dataclasses import dataclass

from nerdiag.core.questions import Choice
from nerdiag.core.wording import count, listing
from nerdiag.formats.common.contract import Reading
from nerdiag.formats.common.field_choice import EACH_WITH_ITSELF
from nerdiag.formats.common.uima.cas import NAMED_ENTITY, short_name
from nerdiag.formats.common.uima.census import Census, LayerTally
from nerdiag.formats.common.uima.features import LayerAttributes
from nerdiag.formats.common.uima.layers import is_linguistic

_OWN_NAME = "-"
"""In `Layer.-`, it says that the layer's name is the label."""

Labelling = Mapping[str, str | None]
"""Layers, each with its label feature, or None where its name is the label."""


@dataclass(frozen=True)
class LayerChoice:
    """`features` also covers relations, and the layers that are not read but in which links may end."""

    layers: list[str]
    features: Labelling
    label_field: str
    attributes: Mapping[str, LayerAttributes]
    span_layers: Mapping[str, str]
    """The name of each of `layers` as a span layer, or nothing where they are pooled."""
    metadata: list[str]


def choose_layers(reading: Reading, census: Census) -> LayerChoice:
    """One choice for all of an input's files. It is settled for each, and doubted or noted once."""
    wanted = reading.options.label_field
    key = f"layer choice {wanted}"
    choice = reading.shared.get(key)
    if not isinstance(choice, LayerChoice):
        choice = reading.shared[key] = _Chooser(reading, census).choice(wanted)
    if choice.label_field and not wanted:
        reading.settle(label_field=choice.label_field)
    return choice


def layers_read(reading: Reading) -> dict[str, str | None]:
    """The span layers of all inputs so far, each with its label feature."""
    found: dict[str, str | None] = reading.memo.setdefault("layers read", {})
    return found


class _Chooser:
    def __init__(self, reading: Reading, census: Census) -> None:
        self.reading, self.census, self.tallies = reading, census, census.layers
        self.earlier = layers_read(reading)
        self.likeliest = {name: tally.labellings()[0] for name, tally in self.tallies.items()}

    def choice(self, wanted: str | None) -> LayerChoice:
        named, given = self._asked_for(wanted) if wanted else (self._hand_made(), {})
        features = self.likeliest | given
        layers = [name for name in named if not self.tallies[name].is_relation]
        chosen = {name: features[name] for name in layers}
        if len(layers) > 1 and not (wanted or self.reading.options.wants_span_layers):
            self._ask_for_layer(layers)
            chosen = chosen if self._are_labels(layers) else {layers[0]: chosen[layers[0]]}
        elif doubtful := [name for name in layers if name not in given and len(self._labellings(name)) > 1]:
            self._ask_for_feature(doubtful, chosen)
        # A layer that nobody had used when the plan was made must not be left out unsaid.
        if not wanted or (self.reading.options.wants_span_layers and set(self._hand_made()) - set(chosen)):
            self._note(chosen)
        self.earlier.update(chosen)
        relations = {name: features[name] for name in self.census.own if self.tallies[name].is_relation}
        spelt = self._spelt(chosen | relations) if chosen else ""
        attributes = {
            name: LayerAttributes.of(self.tallies[name], features[name]) for name in self.census.own
        }
        apart = {name: self._name(name) for name in chosen if self.reading.options.wants_span_layers}
        return LayerChoice(list(chosen), features, spelt, attributes, apart, self.census.metadata)

    def _hand_made(self) -> list[str]:
        """The span layers that people may have worked on, the likeliest first."""
        layers = [
            tally
            for name, tally in self.tallies.items()
            if not (tally.is_relation or tally.is_chain or is_linguistic(name))
        ]
        layers = [one for one in layers if not one.is_background or one.name in self.earlier] or layers
        if any(one.is_background for one in layers) and any(one.name in self.census.own for one in layers):
            # An earlier input had nothing better than a background layer, so the two would differ unasked.
            own = layers
        else:
            own = [one for one in layers if one.name in self.census.own]
        own.sort(key=lambda one: (one.is_background, one.is_unchanged, -one.size, one.name))
        return [one.name for one in own]

    def _are_labels(self, layers: list[str]) -> bool:
        """Whether the project seems to have a layer for each label."""
        return not any(self.likeliest[name] for name in layers)

    def _labellings(self, name: str) -> list[str | None]:
        """What an earlier input took for the label stays a rival, so that the two never differ unasked."""
        earlier = [self.earlier[name]] if self.earlier.get(name) else []
        return list(dict.fromkeys([*self.tallies[name].labellings(), *earlier]))

    def _asked_for(self, wanted: str) -> tuple[list[str], dict[str, str | None]]:
        """`wanted` lists layers, features or `Layer.feature`, with commas between."""
        named: list[str] = []
        given: dict[str, str | None] = {}
        own = [self.tallies[name] for name in self.census.own]
        for item in map(str.strip, wanted.split(",")):
            layer, _, feature = item.rpartition(".")
            if whole := [one.name for one in own if item in (one.name, short_name(one.name))]:
                named += whole
                continue
            if layer:
                found = [one for one in own if layer in (one.name, short_name(one.name))]
                found = [one for one in found if feature == _OWN_NAME or self._has(one, feature)]
            else:
                found = [one for one in own if feature in one.values and not one.is_relation]
                found = [one for one in found if not is_linguistic(one.name)] or found
            named += [one.name for one in found]
            given |= {one.name: None if feature == _OWN_NAME else feature for one in found}
        if own and not named:
            offered = [self._spelt({one.name: feature}) for one in own for feature in one.values or [None]]
            message = f"No spans match --label-field {wanted}. The files have {listing(offered, 12)}."
            self.reading.note("warning", "layer-missing", message)
        return list(dict.fromkeys(named)), given

    def _has(self, tally: LayerTally, feature: str) -> bool:
        return feature in tally.values or feature == self.likeliest[tally.name]

    def _ask_for_layer(self, layers: list[str]) -> None:
        each = [self._offer(name, self.likeliest[name]) for name in layers]
        total = count(sum(self.tallies[name].size for name in layers), "span")
        together = self._choice(f"All of them together ({total})", {n: self.likeliest[n] for n in layers})
        apart = Choice(f"{EACH_WITH_ITSELF} ({total})", {**together.options, "layers_apart": True})
        if self._are_labels(layers):
            choices = [together, apart, *each]
        else:
            by_name = self._choice("All of them, each labelled by its layer's name", dict.fromkeys(layers))
            choices = [each[0], apart, *each[1:], together, by_name]
        choices += [
            self._offer(name, other) for name in layers for other in self._labellings(name)[1:] if other
        ]
        sizes = listing([f"{self._name(name)} ({self.tallies[name].size:,})" for name in layers], 8)
        self.reading.ask("span-layer", f"Several layers hold spans: {sizes}. Which should be read?", *choices)

    def _ask_for_feature(self, doubtful: list[str], chosen: Labelling) -> None:
        choices = {
            self._spelt({**chosen, name: feature}): self._offer(name, feature, chosen)
            for name in doubtful
            for feature in self._labellings(name)
        }
        layers = listing([self._name(name) for name in doubtful])
        message = f"The spans of {layers} can be labelled in more than one way. Which is their label?"
        self.reading.ask("label-feature", message, *choices.values())

    def _offer(self, name: str, feature: str | None, beside: Labelling | None = None) -> Choice:
        tally = self.tallies[name]
        description = f"{self._name(name)} ({count(tally.size, 'span')})"
        if feature and (values := tally.values.get(feature)):
            examples = listing([value[:30] for value, _ in values.most_common(4)], 4, len(values))
            description += f", labelled by {feature}: {examples}"
        else:
            description += ", all with one label"
        return self._choice(description, {**(beside or {}), name: feature})

    def _choice(self, description: str, labelling: Labelling) -> Choice:
        return Choice(description, {"label_field": self._spelt(labelling)})

    def _note(self, chosen: Labelling) -> None:
        others = [
            name for name in self.census.own if name not in chosen and not self.tallies[name].is_relation
        ]
        left_out = [short_name(name) for name in (*self.census.unread, *others)]
        if left_out or chosen.keys() - {NAMED_ENTITY}:
            used = [
                f"{short_name(name)} (labelled by its {f'feature {feature}' if feature else 'name'})"
                for name, feature in chosen.items()
            ]
            message = f"Spans were taken from {listing(used, 8) or 'no layer'}"
            message += f", and none from {listing(left_out, 8)}." if left_out else "."
            self.reading.note(
                "info", "layer-assumed", f"{message} --label-field LAYER.FEATURE chooses otherwise."
            )

    def _name(self, layer: str) -> str:
        return self.census.name_of(layer)

    def _spelt(self, labelling: Labelling) -> str:
        return ",".join(f"{self._name(name)}.{feature or _OWN_NAME}" for name, feature in labelling.items())
