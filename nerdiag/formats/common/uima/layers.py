"""Choose the layers that hold spans, and the feature of each that is its label."""

import re
from collections.abc import Sequence

from nerdiag.core.wording import listing
from nerdiag.formats.common.contract import Reading
from nerdiag.formats.common.uima.cas import DKPRO, NAMED_ENTITY, FeatureStructure, short_name

_MACHINERY = (
    "uima.",
    "org.dkpro.",
    "org.apache.uima.",
    "de.tudarmstadt.ukp.clarin.",
    "de.tudarmstadt.ukp.inception.",
    *(f"{DKPRO}.{part}." for part in ("segmentation", "metadata", "structure", "transform")),
)
_LABEL_NAMES = ("value", "label", "labels", "type", "category", "class", "tag", "entity")
_NOTE_NAME = re.compile("notes?|comments?|remarks?", re.IGNORECASE)
_NEVER_A_LABEL = re.compile("identifier|id|url|iri|confidence|score|.*_score.*", re.IGNORECASE)


def is_machinery(type_name: str) -> bool:
    """Tokens, sentences and metadata: what a tool adds, and nobody annotates."""
    return type_name.startswith(_MACHINERY)


def is_linguistic(type_name: str) -> bool:
    """Parts of speech, syntax and the like, which are read only when asked for."""
    return type_name.startswith(DKPRO) and not type_name.startswith((f"{DKPRO}.ner.", f"{DKPRO}.coref."))


def is_note(feature: str) -> bool:
    return bool(_NOTE_NAME.fullmatch(feature))


def label_choices(reading: Reading) -> dict[str, str]:
    """The label feature of each layer met so far, so that all of a project's files use the same."""
    choices: dict[str, str] = reading.shared.setdefault("label features", {})  # type: ignore[assignment]
    return choices


def used_layers(reading: Reading) -> dict[str, str | None]:
    """The layers that spans have been taken from so far."""
    used: dict[str, str | None] = reading.shared.setdefault("span layers", {})  # type: ignore[assignment]
    return used


def span_layers(
    reading: Reading,
    layers: dict[str, list[FeatureStructure]],
    features: dict[str, list[str]],
    chains: set[str],
) -> dict[str, str | None]:
    """Each layer to read spans from, with its label feature, or None where its name is the label."""
    if wanted := reading.options.label_field:
        return _asked_for(reading, wanted, layers, features)
    chosen = {
        name: label_feature(reading, name, members, features[name])
        for name, members in layers.items()
        if not is_linguistic(name) and name not in chains
    }
    left_out = [short_name(name) for name, members in layers.items() if members and name not in chosen]
    used = [
        f"{short_name(name)} (labelled by its {f'feature {feature}' if feature else 'name'})"
        for name, feature in chosen.items()
        if layers[name]
    ]
    plain = all(name == NAMED_ENTITY or not layers[name] for name in chosen)
    if left_out or not plain:
        message = f"Spans were taken from {listing(used, 8) or 'no layer'}"
        message += f", and none from {listing(left_out, 8)}." if left_out else "."
        if reading.is_first(message):
            reading.note("info", "layer-assumed", f"{message} --label-field LAYER.FEATURE chooses otherwise.")
    return chosen


def label_feature(
    reading: Reading, layer: str, members: Sequence[FeatureStructure], features: list[str]
) -> str | None:
    """The feature named like a label; else the one that is most often set, with the fewest values."""
    choices = label_choices(reading)
    if layer == NAMED_ENTITY:
        choices[layer] = "value"
    if layer not in choices:
        by_name = {feature.lower(): feature for feature in features}
        named = [by_name[name] for name in _LABEL_NAMES if name in by_name]
        filled = {
            feature: values
            for feature in features
            if not is_note(feature) and not _NEVER_A_LABEL.fullmatch(feature)
            if (values := [str(member.values[feature]) for member in members if feature in member.values])
            if not {value.lower() for value in values} <= {"true", "false"}
        }
        ranked = sorted(filled, key=lambda feature: (-len(filled[feature]), len(set(filled[feature]))))
        alike = [feature for feature in ranked if any(name in feature.lower() for name in _LABEL_NAMES)]
        for feature in [*named, *alike, *ranked][:1]:
            choices[layer] = feature
    return choices.get(layer)


def _asked_for(
    reading: Reading, wanted: str, layers: dict[str, list[FeatureStructure]], features: dict[str, list[str]]
) -> dict[str, str | None]:
    """`wanted` lists layers, features or `Layer.feature`, with commas between."""
    chosen: dict[str, str | None] = {}
    for choice in map(str.strip, wanted.split(",")):
        layer, _, feature = choice.rpartition(".")
        for name, members in layers.items():
            if choice in (name, short_name(name)):
                chosen[name] = label_feature(reading, name, members, features[name])
            elif layer in (name, short_name(name), "") and feature in features[name]:
                chosen[name] = label_choices(reading)[name] = feature
    offered = [f"{short_name(name)}.{feature}" for name in layers for feature in features[name]]
    if not chosen and any(layers.values()):
        message = (
            f"No spans match --label-field {wanted}. This file has {listing(offered, 12) or 'no features'}."
        )
        reading.note("warning", "layer-missing", message)
    return chosen
