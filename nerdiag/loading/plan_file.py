"""A plan as TOML. Its keys are a stored format: a plan that one release wrote, every later one reads."""

import os
import tomllib
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import fields
from pathlib import Path
from typing import Any

from nerdiag.core.errors import InputError
from nerdiag.core.plain import plain
from nerdiag.core.wording import listing
from nerdiag.corpus.document import ROLES
from nerdiag.formats.common.source import Source
from nerdiag.formats.options import ReadOptions
from nerdiag.loading.options import PATH_OPTIONS, LoadOptions
from nerdiag.loading.plan import LeftOut, Plan, PlannedFile, PlannedInput

_VERSION = 1
_HEADING = """\
# An import plan for nerdiag. Read exactly this with --plan; edit it to read otherwise.
# Paths start at this file's folder, and those of files at their input.
"""
_READ_OPTIONS = [option.name for option in fields(ReadOptions)]


def plan_text(plan: Plan, folder: Path) -> str:
    """The TOML of a plan that will lie in `folder`."""
    import tomli_w

    table = {
        "plan": _VERSION,
        "open_questions": list(plan.open_questions),
        "roles": dict(plan.roles),
        "rework": dict(plan.rework),
        "options": stored_options(plan.options.to_json(), folder),
        "inputs": [
            _filled(path=relative_path(one.path, folder), name=one.name, read=_groups(one.files, folder))
            for one in plan.inputs
        ],
        "left_out": [
            _filled(file=relative_path(one.file, folder), reason=one.reason, code=one.code, lost=one.lost)
            for one in plan.left_out
        ],
    }
    return _HEADING + tomli_w.dumps(plain(_filled(**table)))


def _groups(files: Sequence[PlannedFile], folder: Path) -> list[dict[str, Any]]:
    """A table for each set of files that are read alike."""
    settings: dict[str, dict[str, Any]] = {}
    members: dict[str, list[PlannedFile]] = defaultdict(list)
    for file in files:
        own = _filled(
            format=file.format,
            annotator=file.layers.get(None),
            names={name: layer for name, layer in file.layers.items() if name not in (None, layer)},
            split=file.split,
            whole_file=file.whole_file,
            newer=file.newer,
        ) | stored_options(file.options, folder)
        key = repr((own, bool(file.document)))
        settings[key] = own
        members[key].append(file)
    return [
        settings[key]
        | (
            {"documents": {file.path or ".": file.document for file in own}}
            if own[0].document
            else {"files": [file.path or "." for file in own]}
        )
        for key, own in members.items()
    ]


def _filled(**values: Any) -> dict[str, Any]:
    return {key: value for key, value in values.items() if value}


def read_plan(path: Path) -> Plan:
    """The plan in a file, with paths that hold from the working directory."""
    source = Source(path, "utf-8")
    return parse_plan(source.text, path.parent, source.name)


def parse_plan(text: str, folder: Path, file: str) -> Plan:
    """`folder` is where its paths start, and `file` what messages call it."""
    try:
        return _plan(tomllib.loads(text), folder)
    except KeyError as error:
        cause = f"The key {error} is missing"
    except InputError as error:
        cause = error.message.removesuffix(".")
    except ValueError as error:
        cause = str(error)
    except (TypeError, AttributeError):
        cause = "A key has a value of the wrong kind"
    message = f"This plan cannot be read. {cause}. Correct it, or make a new one with `nerdiag inspect`."
    raise InputError(message, file=file, code="bad-plan")


def _plan(table: dict[str, Any], folder: Path) -> Plan:
    if table["plan"] > _VERSION:
        raise ValueError("A newer nerdiag wrote it")
    _only(table, "plan", "open_questions", "roles", "rework", "options", "inputs", "left_out")
    _only(options := table.get("options", {}), *(option.name for option in fields(LoadOptions)))
    if unknown := set(table.get("roles", {}).values()) - set(ROLES):
        raise ValueError(f"There is no role '{min(unknown)}'. Choose from: {', '.join(ROLES)}")
    inputs = []
    for one in table["inputs"]:
        _only(one, "path", "name", "read")
        files = [file for group in one.get("read", []) for file in _files(group, folder)]
        inputs.append(PlannedInput(_from(folder, one["path"]), one.get("name"), files))
    left_out = [
        LeftOut(
            _from(folder, one["file"]),
            one["reason"],
            one.get("code", "file-not-read"),
            "lost" in _filled(**one),
        )
        for one in table.get("left_out", [])
    ]
    chosen = LoadOptions.from_json(located_options(options, folder))
    if not all(isinstance(name, str) for name in table.get("rework", {}).values()):
        raise ValueError("The names under 'rework' need quotation marks")
    questions = table.get("open_questions", ())
    return Plan(inputs, table.get("roles", {}), chosen, left_out, questions, table.get("rework", {}))


def _files(group: dict[str, Any], folder: Path) -> list[PlannedFile]:
    own = "format", "annotator", "names", "split", "whole_file", "newer", "files", "documents"
    _only(group, *own, *_READ_OPTIONS)
    if type(newer := group.get("newer", 0)) is not int:
        raise ValueError("The key 'newer' takes a whole number")
    options = located_options({name: group[name] for name in _READ_OPTIONS if name in group}, folder)
    LoadOptions.from_json(options)
    layers = group.get("names", {}) | ({None: group["annotator"]} if "annotator" in group else {})
    documents = dict.fromkeys([] + group.get("files", [])) | group.get("documents", {})  # noqa: RUF005 (only a list)
    split, whole = group.get("split"), bool(group.get("whole_file"))
    texts = (group["format"], split or "", *layers.values(), *documents, *filter(None, documents.values()))
    if not all(isinstance(text, str) for text in texts):
        raise ValueError("Names, splits, paths and ids need quotation marks")
    return [
        PlannedFile(
            "" if path == "." else path, group["format"], options, layers, split, document, whole, newer
        )
        for path, document in documents.items()
    ]


def _only(table: Mapping[str, Any], *keys: str) -> None:
    """A misspelt key would otherwise be a choice that is silently not made."""
    if unknown := table.keys() - keys:
        raise ValueError(f"There is no key '{min(unknown)}' here. Choose from: {listing(keys, 40)}")


def stored_options(options: Mapping[str, Any], folder: Path) -> dict[str, Any]:
    """With their paths starting at `folder`."""
    return {k: relative_path(v, folder) if k in PATH_OPTIONS else v for k, v in options.items()}


def located_options(options: Mapping[str, Any], folder: Path) -> dict[str, Any]:
    """The reverse of `stored_options`."""
    return {k: _from(folder, v) if k in PATH_OPTIONS else v for k, v in options.items()}


def relative_path(path: str | Path, folder: Path) -> str:
    try:
        return Path(os.path.relpath(Path(path).resolve(), folder.resolve())).as_posix()
    except ValueError:  # On Windows, no relative path leads to another drive.
        return Path(path).resolve().as_posix()


def _from(folder: Path, path: str) -> str:
    return os.path.normpath((folder.resolve() if path.startswith("..") else folder) / path)
