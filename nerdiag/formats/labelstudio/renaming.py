"""Renaming labels wherever a task or a labelling config spells one."""

import re
from collections.abc import Mapping
from dataclasses import replace
from html import unescape
from typing import Any
from xml.sax.saxutils import escape

from nerdiag.corpus.schema import prefixed
from nerdiag.formats.common.edits import spliced
from nerdiag.formats.labelstudio.results import ANCHORS, LABEL_KINDS, is_labelling, is_region
from nerdiag.formats.labelstudio.setup import Control, Setup

_TAG = re.compile(r"""<!--.*?-->|<(/?)(\w+)((?:[^>"']|"[^"]*"|'[^']*')*?)(/?)>""", re.DOTALL)
_SETTING = re.compile(r"""(\w+)\s*=\s*(?:"([^"]*)"|'([^']*)')""")
_SUMMARY = re.compile(r"from_name: (?P<control>[^,]*),[^{}]*\{[^{}]*labels: \[(?P<labels>[^\]]*)\]")
_SUMMARIES = ("annotations_results", "predictions_results")


class Renaming:
    """`renamed` has labels as the reader gives them: with their control's name, if those are `layered`."""

    def __init__(self, renamed: Mapping[str, str], setup: Setup, *, layered: bool) -> None:
        self._renamed, self._layered, self._setup = renamed, layered, setup

    def label(self, control: str, label: str) -> str:
        start = prefixed(control, "") if self._layered and control != ANCHORS else ""
        return self._renamed[start + label].removeprefix(start) if start + label in self._renamed else label

    @property
    def setup(self) -> Setup:
        def renamed(control: Control) -> Control:
            options = (tuple(self._item(control.name, list(one), control.type)) for one in control.options)
            return replace(control, options=tuple(options)) if control.asks == "label" else control

        return replace(self._setup, controls=tuple(map(renamed, self._setup.controls)))

    def _item(self, control: str, item: Any, kind: str = "taxonomy") -> Any:
        """A label, or a path through a taxonomy."""
        old = "/".join(map(str, item)) if isinstance(item, list) else str(item)
        if (new := self.label(control, old)) == old:
            return item
        return new if not isinstance(item, list) else new.split("/") if kind == "taxonomy" else [new]

    def in_results(self, results: Any) -> None:
        for result in filter(is_region, results if self._renamed and isinstance(results, list) else ()):
            control, value = str(result.get("from_name", "label")), result["value"]
            if is_labelling(result) or self._setup.control(control, "label"):
                for key in value.keys() & {*LABEL_KINDS, "taxonomy", "choices"}:
                    given = value[key] if isinstance(value[key], list) else [value[key]]
                    if (new := [self._item(control, one) for one in given]) != given:
                        distinct = [one for at, one in enumerate(new) if one not in new[:at]]
                        value[key] = distinct if isinstance(value[key], list) else new[0]

    def in_task(self, task: dict[str, Any]) -> None:
        """Also in what is not read: older submissions, skips, drafts, and copies of predictions."""
        for holder in ("annotations", "completions", "drafts", "predictions"):
            for work in task[holder] if isinstance(task.get(holder), list) else ():
                for one in (work, work.get("prediction")) if isinstance(work, dict) else ():
                    self.in_results(one.get("result") if isinstance(one, dict) else None)
        for key in _SUMMARIES:
            if self._renamed and isinstance(task.get(key), str):
                task[key] = _SUMMARY.sub(self._in_summary, task[key])

    def _in_summary(self, found: re.Match[str]) -> str:
        """The API's list of tasks repeats their results as one string, without quotation marks."""
        labels = (self.label(found["control"], one) for one in found["labels"].split(", "))
        return f"{found.string[found.start() : found.start('labels')]}{', '.join(labels)}]"

    def in_config(self, config: str) -> str:
        """A label that is merged into another of its control goes."""
        changes: list[tuple[int, int, str]] = []
        control: Control | None = None
        path: list[str] = []
        taken: set[str] = set()
        for tag in _TAG.finditer(config):
            if not tag[2]:
                continue
            own = {one[1].lower(): one for one in _SETTING.finditer(config, *tag.span(3))}
            if when := own.get("whenlabelvalue"):
                names = [one.name for one in self._setup.controls if one.asks == "label"]
                names = [_value(own["whentagname"])] if "whentagname" in own else names
                changes += _set(when, re.sub(r"[^,\s](?:[^,]*[^,\s])?", self._any_of(names), _value(when)))
            if tag[2] not in ("Label", "Choice"):
                if "toname" in own and "name" in own:
                    control, path = self._setup.control(_value(own["name"]), "label"), []
                    offered = ["/".join(one) for one in control.options] if control else []
                    taken = {one for one in offered if control and self.label(control.name, one) == one}
            elif tag[1]:
                path = path[:-1]
            elif control and (name := own.get("alias") or own.get("value")):
                above = "".join(f"{one}/" for one in path)
                path += [] if tag[4] else [_value(name)]
                old = above + _value(name)
                if (new := self.label(control.name, old)) == old:
                    continue
                if new in taken and tag[4]:
                    changes.append(_without(config, tag))
                elif new not in taken and new.startswith(above):
                    changes += _set(name, new.removeprefix(above))
                taken.add(new)
        return spliced(config, changes)

    def _any_of(self, controls: list[str]) -> Any:
        def renamed(found: re.Match[str]) -> str:
            return next((new for one in controls if (new := self.label(one, found[0])) != found[0]), found[0])

        return renamed


def _value(setting: re.Match[str]) -> str:
    return unescape(setting[setting.lastindex or 0])


def _set(setting: re.Match[str], value: str) -> list[tuple[int, int, str]]:
    quote = {'"': "&quot;"} if setting.lastindex == 2 else {"'": "&apos;"}
    return [(*setting.span(setting.lastindex or 0), escape(value, quote))] * (value != _value(setting))


def _without(config: str, tag: re.Match[str]) -> tuple[int, int, str]:
    """With the space before it, so that a line of its own goes too."""
    return len(config[: tag.start()].rstrip()), tag.end(), ""
