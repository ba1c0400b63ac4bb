"""factgenie's annotations: a start and a quote for each span, with the texts in a folder `outputs`."""

import json
import re
from collections.abc import Mapping, Sequence
from itertools import chain
from typing import Any

from nerdiag.core.errors import InputError
from nerdiag.formats.common.contract import Format, Reading, Record
from nerdiag.formats.common.edits import FileEdit
from nerdiag.formats.common.json_edits import JsonText
from nerdiag.formats.common.json_input import json_items, sample_items
from nerdiag.formats.common.json_patching import renamed_table
from nerdiag.formats.common.source import Source
from nerdiag.formats.mapped.extraction import Extraction, Work, gathered
from nerdiag.formats.mapped.paths import holder, matches
from nerdiag.formats.mapped.placing import fetch_texts, placed
from nerdiag.formats.mapped.presets.nearby import files_in, text_folders
from nerdiag.formats.mapped.trees import records
from nerdiag.formats.mapped.writeback.draft import Unwritable
from nerdiag.formats.mapped.writeback.patcher import MappedPatcher, has_room_for_gold

_IDS = ("dataset", "split", "setup_id", "example_idx")
_FIELDS = {
    "text": "output",
    "document": "+".join(_IDS),
    "start": "annotations.*.start",
    "quote": "annotations.*.text",
    "label": "annotations.*.type",
}
_ANNOTATORS = ("metadata.annotator_id", "annotator_id", "metadata.annotator_group", "annotator_group")
_CATEGORIES = "annotation_span_categories"
_NAME_PATHS = [f"{above}{_CATEGORIES}.*.name" for above in ("metadata.", "metadata.config.", "config.")]


def _sniff(source: Source) -> float:
    return 0.95 * any(
        isinstance(item.get("annotations"), list) and all(key in item for key in _IDS)
        for item in sample_items(source)
    )


def _read(reading: Reading) -> list[Record]:
    items = records(reading)
    trees = [tree for _, tree in items]
    # A crowd's batches can all bear one id, and then only their groups tell them apart.
    present = [
        path
        for path in _ANNOTATORS
        if all(any(one != "" for _, one in matches(tree, path)) for tree in trees)
    ]
    trials = [gathered(Extraction({**_FIELDS, "annotator": path}), items) for path in present or ["none"]]
    for work in chain.from_iterable(trials):
        work.document = _slug(work.document)
    works = max(trials, key=lambda own: len({(work.identity, work.annotator) for work in own}))
    if len({work.annotator for work in works}) == 1 and present and present[0].endswith("group"):
        # Every campaign has a group 0, so the path must say whose this is.
        for work in works:
            work.annotator = None
    names = _category_names(reading, trees[:1])
    for work in works:
        work.marks = [mark._replace(label=names.get(mark.label, mark.label)) for mark in work.marks]
    if any(work.text is None for work in works) and not _add_outputs(reading, works):
        fetch_texts(reading, works)
    return placed(reading, works, status="done")


def _category_names(reading: Reading, trees: Sequence[Any]) -> dict[str, str]:
    if campaign := reading.source.above("metadata.json"):
        trees = [*trees, *sample_items(campaign)]
    names = next(
        filter(None, ([name for _, name in matches(tree, path)] for path in _NAME_PATHS for tree in trees)),
        [],
    )
    if not names and (config := reading.source.above("config.yaml")):
        names = _configured_names(config)
    return {str(number): str(name) for number, name in enumerate(names)}


def _configured_names(config: Source) -> list[str]:
    import yaml

    try:
        # YAML takes neither for a space. The base loader leaves a name such as No a string.
        settings = yaml.load(config.text.replace("\u00a0", " ").expandtabs(2), yaml.BaseLoader)
        names = [one["name"].strip() for one in (settings or {}).get(_CATEGORIES) or ()]
    except (yaml.YAMLError, RecursionError, AttributeError, KeyError, TypeError) as error:
        message = f"It should be YAML with a name for each of its {_CATEGORIES}. Correct or remove it."
        raise InputError(message, file=config.name, code="bad-config") from error
    return names


def _slug(name: str) -> str:
    """factgenie respells ids in this way when it loads them."""
    return re.sub(r"(?:[^\w/]|_)+", "-", name.lower())


def _add_outputs(reading: Reading, works: Sequence[Work]) -> bool:
    for folder in text_folders(reading, "outputs"):
        if (key := ("outputs", str(folder))) not in reading.memo:
            sources = [Source(file, reading.source.encoding) for file in files_in(folder, (".jsonl",))]
            outputs = [
                source for source in sources if any("output" in item for item in sample_items(source)[:1])
            ]
            items = (item for source in outputs for item in json_items(Reading(source)))
            found = Extraction(_FIELDS).works(items)
            reading.memo[key] = outputs, {_slug(work.document): work.text for work in found}
        outputs, texts = reading.memo[key]
        if any(work.document in texts for work in works):
            reading.source.companions += outputs
            for work in works:
                work.text = work.text or texts.get(work.document)
            return True
    return False


class _Patcher(MappedPatcher):
    """A label is the number of a category, and a renamed one changes where the categories are listed."""

    def __init__(self, edit: FileEdit) -> None:
        super().__init__(edit)
        self.names = _category_names(self.reading, self.draft.given[:1])
        self.new_names = renamed_table(self.names, lambda name: edit.renamed.get(name, name))

    def label_of(self, value: Any) -> str | None:
        return self.names.get(number := super().label_of(value) or "", number)

    def spelt_label(self, label: str, model: Any) -> Any:
        if not self.names:
            return super().spelt_label(label, 0 if model is None else model)
        numbers = [int(number) for number, name in self.new_names.items() if name == label]
        if not numbers:
            raise Unwritable(f"its {_CATEGORIES} lack {label}")
        return model if model in numbers else numbers[0]

    def change_records(self) -> None:
        spellings = {self.names[key]: name for key, name in self.new_names.items() if name != self.names[key]}
        for row, tree in enumerate(self.draft.given if spellings else ()):
            if any(matches(tree, path) for path in _NAME_PATHS):
                _rename_categories(self.draft[row], spellings)
        if spellings and (campaign := self.reading.source.above("metadata.json")) and sample_items(campaign):
            text = JsonText(campaign)
            _rename_categories(text[0], spellings)
            self.result.texts[campaign] = text.text()
        if spellings and (config := self.reading.source.above("config.yaml")):
            self.result.texts[config] = _renamed_in_yaml(config.text, spellings)
        super().change_records()


def _rename_categories(tree: Any, spellings: Mapping[str, str]) -> None:
    for path in _NAME_PATHS:
        for binding, name in matches(tree, path):
            node, key = holder(tree, path, binding)
            node[key] = spellings.get(str(name), name)


def _renamed_in_yaml(text: str, spellings: Mapping[str, str]) -> str:
    def respelt(found: re.Match[str]) -> str:
        if (name := spellings.get(found[3])) is None:
            return found[0]
        is_plain = re.fullmatch(r"\w[\w ./-]*", name)
        return found[1] + (found[2] + name + found[2] if is_plain else json.dumps(name, ensure_ascii=False))

    block = rf"(?m)^{_CATEGORIES}:.*(\n(?![^\s#-]).*)*"
    name = r"""(?m)^([^\S\n]*(?:-\s+)?name:[^\S\n]+)(['"]?)(.*?)\2(?=\s*$|\s+#)"""
    return re.sub(block, lambda found: re.sub(name, respelt, found[0]), text)


FORMAT = Format(
    "factgenie",
    "factgenie",
    (".jsonl",),
    _sniff,
    _read,
    patch=lambda edit: _Patcher(edit).patch(),
    has_room_for_gold=has_room_for_gold,
)
