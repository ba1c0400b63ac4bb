"""The inputs, settings and command of a private report. Checksums still identify the inputs.

Each value is treated by the option that it belongs to. That of an option not listed here counts as a path.
"""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import pairwise
from pathlib import PurePath
from typing import Any

from nerdiag.core.plain import plain
from nerdiag.reports.privacy.stand_ins import LEFT_OUT, StandIns
from nerdiag.reports.provenance import CitedFile, Provenance

_NAMES = "annotator as_annotator compare exclude gold if_without layer model new pair rename rework_of"
# Numbers, choices among nerdiag's own words, labels, and the names of fields.
_SHOWN = (
    "bootstrap box_scale buckets by columns critical document_unit duplicates encoding fail_on features "
    "format grounding group hold_out if_merged input_scheme intervals kind label label_field label_pair "
    "labels level map max_length method min minimum mode offsets pattern repair scheme sections seed "
    "sentence surface symmetric tag_columns tag_names target task text_field times to token_column types "
    "empty_cells no_drop unseen width accept fields span_layer"
)
_TAKES = {
    **dict.fromkeys(_NAMES.split(), "names"),
    **dict.fromkeys(_SHOWN.split(), "shown"),
    **dict.fromkeys(("text", "document", "only_for", "attribute"), "words"),
}
_GATED_ATTRIBUTE = re.compile(r"^(\s*[a-z_]+\.)[^=]+")
_EXTENSIONS = (
    ".json .jsonl .conll .conllu .conllx .csv .tsv .txt .ann .xmi .xml .zip .iob .iob2 .bio .parquet .spacy "
    ".nerdiag .toml .html .xlsx .md .tex .svg .png"
)


class _Paths:
    """Inputs become `input-1.jsonl` and so on, their folders `folder`, and any other path `file`."""

    def __init__(self, inputs: Sequence[CitedFile]) -> None:
        self._numbered = {PurePath(each.path): f"input-{n}" for n, each in enumerate(inputs, 1)}
        parents = {path.parent for path in self._numbered}
        self._folders = {folder for parent in parents for folder in (parent, *parent.parents)}
        self.inputs = [CitedFile(self.stand_in(each.path), each.sha256) for each in inputs]

    def stand_in(self, value: str) -> str:
        path = PurePath(value)
        suffix = path.suffix.lower() if path.suffix.lower() in _EXTENSIONS.split() else ""
        return "folder" if path in self._folders else self._numbered.get(path, "file") + suffix


# Each annotator's sheet cites the same inputs, which may be thousands.
_paths_of = lru_cache(maxsize=1)(_Paths)


def redacted_provenance(provenance: Provenance, stand_ins: StandIns) -> Provenance:
    """With stand-ins for paths and names, and with settings that say what was hidden."""
    paths, privacy = _paths_of(tuple(provenance.inputs)), stand_ins.privacy
    known = {*stand_ins.names, *stand_ins.subjects.others}

    def name(text: str) -> str:
        # An unknown one may be what a layer was called before --rename.
        return stand_ins.of("name", text) if text in known or not privacy.anonymise else "NAME"

    def shown(option: str, value: Any) -> Any:
        takes = _TAKES.get(option)
        if isinstance(value, dict):
            return {shown(option, key): shown(option, item) for key, item in value.items()}
        if isinstance(value, list):
            return [shown(option, item) for item in value]
        if option == "min" and isinstance(value, str):
            return _GATED_ATTRIBUTE.sub(rf"\1{LEFT_OUT}", value)
        if not isinstance(value, str) or takes == "shown":
            return value
        if takes == "words":
            return LEFT_OUT
        if takes == "names":
            items = [value] if value in known else value.split(",")
            return ",".join(name(i) if i in known else "=".join(map(name, i.split("="))) for i in items)
        layer, equals, path = value.partition("=")
        if equals and PurePath(layer).name == layer and privacy.anonymise:
            return f"{name(layer)}={paths.stand_in(path)}"
        return paths.stand_in(path if equals else value)

    def argument(before: str, word: str) -> str:
        flag, equals, value = word.partition("=")
        if _option(before) in _TAKES or not word.startswith("--"):
            return word if word == "-o" else str(shown(_option(before), word))
        return f"{flag}={shown(_option(flag), value)}" if equals else word

    hidden = {
        "document text": privacy.no_text and "left out",
        "annotators": privacy.anonymise and "anonymised",
    }
    settings = {key: shown(key, value) for key, value in plain(provenance.settings).items()}
    command = provenance.command
    return replace(
        provenance,
        inputs=list(paths.inputs),
        settings=settings | {key: value for key, value in hidden.items() if value},
        command=[*command[:2], *(argument(before, word) for before, word in pairwise(command[1:]))],
    )


def _option(word: str) -> str:
    return word[2:].replace("-", "_") if word.startswith("--") else ""
