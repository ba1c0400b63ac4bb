"""The inputs, settings and command of a private report. Checksums still identify the inputs."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import pairwise
from pathlib import PurePath
from typing import Any

from nerdiag.core.plain import plain
from nerdiag.core.wording import without_quotations
from nerdiag.reports.provenance import CitedFile, Provenance

Hide = Callable[[str, str], str]
"""From the name of an option and its value to the value that may be shown."""

_TAKES_NAMES = {"annotator", "as_annotator", "exclude", "gold", "if_without", "layer", "pair", "rename"}
_BEFORE_PATH = "NAME="
_TAKES_WORDS = {"text", "document"}
_TAKES_PATH = {"o", "output", "card", "config", "schema", "probabilities"}
_EXTENSIONS = re.compile(
    r"\.(jsonl?|conll[ux]?|[ct]sv|txt|ann|xm[il]|zip|iob2?|bio|parquet|spacy|nerdiag|toml"
    r"|html|xlsx|md|tex|svg|png)"
)


def without_words(provenance: Provenance) -> Provenance:
    def hide(option: str, value: str) -> str:
        return "…" if option in _TAKES_WORDS else without_quotations(value)

    return _hidden(provenance, hide, {"document text": "left out"})


def without_names(
    provenance: Provenance, names: Mapping[str, str], scrub: Callable[[str], str]
) -> Provenance:
    """Only where an option takes names is `1` a name; as a seed it is a number."""
    aliases = set(names.values())

    def name(text: str) -> str:
        # An unknown one is what a layer was called before --rename.
        return names.get(text.strip()) or (text if text in aliases or text.lower() == "gold" else "NAME")

    def hide(option: str, value: str) -> str:
        if option == _BEFORE_PATH:
            return names.get(value) or scrub(value)
        if option not in _TAKES_NAMES:
            return scrub(value)
        return names.get(value) or re.sub("[^,=]+", lambda part: name(part[0]), value)

    return _hidden(provenance, hide, {"annotators": "anonymised"})


class _Paths:
    def __init__(self, inputs: Sequence[CitedFile]) -> None:
        self._numbered = {PurePath(each.path): f"input-{n}" for n, each in enumerate(inputs, 1)}
        parents = {path.parent for path in self._numbered}
        self._folders = {folder for parent in parents for folder in (parent, *parent.parents)}
        self.hidden = [CitedFile(self.stand_in(each.path), each.sha256) for each in inputs]

    def knows(self, path: PurePath) -> bool:
        return path in self._numbered or path in self._folders

    def stand_in(self, value: str) -> str:
        path = PurePath(value)
        suffix = path.suffix.lower() if _EXTENSIONS.fullmatch(path.suffix.lower()) else ""
        return "folder" if path in self._folders else self._numbered.get(path, "file") + suffix


# Each annotator's sheet cites the same inputs, which may be thousands.
_paths_of = lru_cache(maxsize=1)(_Paths)


def _hidden(provenance: Provenance, hide: Hide, setting: dict[str, str]) -> Provenance:
    """Inputs become `input-1.jsonl` and so on, and any other path `folder` or `file`."""
    paths = _paths_of(tuple(provenance.inputs))
    stand_in = paths.stand_in

    def is_path(value: str) -> bool:
        return bool(re.search(r"[/\\]|\.[A-Za-z]\w*$", value)) or paths.knows(PurePath(value or "?"))

    def shown(option: str, value: Any) -> Any:
        if isinstance(value, dict):
            return {shown(option, key): shown(option, item) for key, item in value.items()}
        if isinstance(value, list):
            return [shown(option, item) for item in value]
        if not isinstance(value, str):
            return value
        layer, equals, path = value.partition("=")
        if equals and option not in ("map", "rename") and is_path(path) and not re.search(r"[/\\]", layer):
            return f"{hide(_BEFORE_PATH, layer)}={stand_in(path)}"
        if option in _TAKES_PATH or (is_path(value) and not _is_number(option, value)):
            return stand_in(value)
        return hide(option, value)

    def argument(before: str, word: str) -> str:
        flag, equals, value = word.partition("=")
        if _option(before) in _TAKES_WORDS | _TAKES_NAMES and not is_path(word.rpartition("=")[2]):
            return hide(_option(before), word)
        if not word.startswith("-"):
            return str(shown(_option(before), word))
        if not word.startswith("--") and len(word) > 2 and word[1] == "o":
            return f"-o{stand_in(word[2:])}"
        return f"{flag}={shown(_option(flag), value)}" if equals else word

    command = provenance.command
    return replace(
        provenance,
        inputs=list(paths.hidden),
        settings={key: shown(key, value) for key, value in plain(provenance.settings).items()} | setting,
        command=[*command[:2], *(argument(before, word) for before, word in pairwise(command[1:]))],
    )


def _option(word: str) -> str:
    return word.lstrip("-").replace("-", "_") if word.startswith("-") else ""


def _is_number(option: str, value: str) -> bool:
    """`--seed 1` is not the folder called 1."""
    return option in ("seed", "bootstrap", "width") and value.replace(".", "").isdigit()
