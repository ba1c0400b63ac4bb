"""Renaming and declaring labels in the tag sets of `exportedproject.json`."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import Any

from nerdiag.corpus.schema import prefixed
from nerdiag.formats.common.uima.choice import LayerChoice

Given = dict[tuple[str, str], dict[str, None]]
"""The values that were written, by layer and feature."""


def change_tag_sets(
    project: dict[str, Any], choice: LayerChoice, renamed: Mapping[str, str], given: Given
) -> None:
    """A tag set that other features use as well keeps its old tags."""
    users: dict[str, list[tuple[str, str]]] = defaultdict(list)
    copies: dict[str, list[dict[str, Any]]] = defaultdict(list)
    for tag_set in project.get("tag_sets") or ():
        copies[tag_set["name"]].append(tag_set)
    for layer in project.get("layers") or ():
        for feature in layer.get("features") or ():
            if tag_set := feature.get("tag_set"):
                users[tag_set.get("name")].append((layer["name"], feature["name"]))
                if tag_set.get("tags"):
                    copies[tag_set.get("name")].append(tag_set)
    for name, features in users.items():
        changes = [_renamed(choice, renamed, *feature) for feature in features]
        new = [value for feature in features for value in given.get(feature, ())]
        for tag_set in copies[name]:
            if tags := tag_set.get("tags"):
                tag_set["tags"] = list(_changed(tags, changes, new))


def _renamed(choice: LayerChoice, renamed: Mapping[str, str], layer: str, feature: str) -> dict[str, str]:
    if layer not in choice.layers or choice.features[layer] != feature:
        return {}
    prefix = prefixed(choice.span_layers[layer], "") if choice.span_layers else ""
    return {
        old.removeprefix(prefix): new.removeprefix(prefix)
        for old, new in renamed.items()
        if old.startswith(prefix)
    }


def _changed(
    tags: list[dict[str, Any]], changes: list[dict[str, str]], new: list[str]
) -> Iterator[dict[str, Any]]:
    heirs = [
        dict.fromkeys(change.get(tag["tag_name"], tag["tag_name"]) for change in changes) for tag in tags
    ]
    there = {tag["tag_name"] for tag, own in zip(tags, heirs, strict=True) if tag["tag_name"] in own}
    for tag, own in zip(tags, heirs, strict=True):
        yield from (tag | {"tag_name": name} for name in own if name == tag["tag_name"] or name not in there)
        there.update(own)
    yield from (
        dict.fromkeys(tags[-1]) | {"tag_name": name} for name in dict.fromkeys(new) if name not in there
    )
