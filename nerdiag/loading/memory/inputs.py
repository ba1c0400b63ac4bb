"""What a caller passes, taken apart into one input for each layer and split."""

import os
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from nerdiag.core.errors import InputError
from nerdiag.loading.files import ReadFile
from nerdiag.loading.memory.libraries import comes_from, is_table
from nerdiag.loading.memory.sequences import is_tag
from nerdiag.loading.memory.tag_lists import TagLists
from nerdiag.loading.options import LoadOptions
from nerdiag.loading.paths import Input, parse_inputs
from nerdiag.loading.splits import SPLITS

_UNNAMED = "data"


def are_paths(value: object) -> bool:
    """Whether this is one path or a list of them, and not data such as one sentence's tags."""
    if not isinstance(value, list | tuple):
        return isinstance(value, str | os.PathLike)
    if not all(isinstance(one, str | os.PathLike) for one in value):
        return False
    return "O" not in value and not all(is_tag(one) and "." not in one for one in value)


def inputs_of(given: Sequence[Any], options: LoadOptions) -> list[Input | TagLists]:
    """The inputs in the order given. Each of `given` is a path, data, or a mapping of names to either."""
    if all(isinstance(one, str | os.PathLike) for one in given):
        return [*parse_inputs(given)]
    inputs: list[Input | TagLists] = []
    unnamed = 0
    for value in map(_listed, given):
        if are_paths(value):
            inputs += parse_inputs(value if isinstance(value, list | tuple) else [value])
        elif names_layers(value):
            for name, data in _named(value, "layer"):
                inputs += _layer_inputs(data, Input(Path(name), name), options)
        else:
            unnamed += 1
            name = _UNNAMED if unnamed == 1 else f"{_UNNAMED}{unnamed}"
            inputs += _layer_inputs(value, Input(Path(name)), options)
    return inputs


def name_as_given(files: Sequence[ReadFile]) -> None:
    """Set the splits that the caller named, and the layers of data in memory, which are never guessed.

    A mapping's key names its one annotator, and is put before the names of several.
    """
    annotators: dict[Path, set[str | None]] = defaultdict(set)
    for file in files:
        file.split = file.found.input.split or file.split
        if file.found.input.source:
            annotators[file.found.input.path].update(file.annotators)
    for file in files:
        given = file.found.input
        if not given.source:
            continue
        if not annotators[given.path]:
            message = f"Nothing in {given.path} is annotated. A spaCy Doc needs its ents or a span group set."
            raise InputError(message, code="no-documents")
        for name in file.annotators:
            parts = [given.name] if given.name and len(annotators[given.path]) == 1 else [given.name, name]
            file.layers[name] = "/".join(filter(None, parts)) or str(given.path)


def _listed(value: Any) -> Any:
    """A generator can be looked at only once. An open file is none of the things that are taken."""
    return list(value) if isinstance(value, Iterator) and not hasattr(value, "read") else value


def names_layers(value: Any) -> bool:
    """Whether this is a mapping of layer names to data, and not one layer's columns or splits."""
    return _is_keyed(value) and not _holds_splits(value)


def _is_keyed(value: object) -> bool:
    return isinstance(value, Mapping) and not is_table(value)


def _holds_splits(mapping: Mapping[Any, Any]) -> bool:
    return comes_from(mapping, "datasets") or all(str(key).lower() in SPLITS for key in mapping)


def _named(mapping: Mapping[Any, Any], kind: str) -> list[tuple[str, Any]]:
    named = {str(key).strip(): value for key, value in mapping.items()}
    if not named:
        raise InputError("The mapping is empty. Give {name: data} for each layer.", code="no-files")
    if "" in named or len(named) < len(mapping):
        raise InputError(f"Each {kind} needs a name of its own, which is not empty.", code="same-name")
    return list(named.items())


def _layer_inputs(data: Any, layer: Input, options: LoadOptions) -> Iterator[Input | TagLists]:
    """`layer` has the name, and its path is what the layer is called if nothing else names it."""
    data = _listed(data)
    if _is_keyed(data) and layer.split is None:
        if not _holds_splits(data):
            message = (
                f"The keys of {layer.path} are not splits such as train and test, nor columns such as tokens "
                "and ner_tags. Give a layer's data as a list, with one item for each sentence or document."
            )
            raise InputError(message, code="unknown-data")
        for split, part in _named(data, "split"):
            yield from _layer_inputs(part, replace(layer, split=SPLITS.get(split.lower(), split)), options)
    elif are_paths(data):
        for path in data if isinstance(data, list | tuple) else [data]:
            yield Input(Path(path), str(layer.path), split=layer.split)
    else:
        from nerdiag.loading.memory.sources import sources_of

        yield from sources_of(data, layer, options)
