"""An annotation as the `result` list of a task, in the terms of the task's project."""

import json
import re
from collections import Counter
from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import Any

from nerdiag.corpus.attributes import NOTE, compared
from nerdiag.corpus.repeats import Names, apart
from nerdiag.corpus.schema import prefixed
from nerdiag.corpus.span import Annotation, Link, Span
from nerdiag.formats.common.losses import without_fragments
from nerdiag.formats.common.offsets.units import OffsetMap, TextTraits
from nerdiag.formats.common.tag_spelling import UNTYPED
from nerdiag.formats.labelstudio.controls import VALUE_KEYS
from nerdiag.formats.labelstudio.results import ANCHORS, UNLABELLED_RELATION
from nerdiag.formats.labelstudio.setup import Control, Setup, Shown
from nerdiag.formats.labelstudio.texts import PlainText, contents, shown

Result = dict[str, Any]

LOSSES = {
    "fragments": ("discontinuous span", "will run from the first fragment to the last"),
    "attributes": ("attribute", "of a span will be left out, as the project has no control for it"),
    "document-labels": ("document label", "will be left out, as the project has no control for it"),
    "relations": ("link", "will be left out, as Label Studio holds only relations between two spans"),
    "link-attributes": ("relation", "will lose attributes, which Label Studio cannot hold"),
    "unknown-labels": ("span", "will have a label that the project's labelling config does not offer"),
}
"""For `tallied_losses`, what a `Speller` counts in `lost`."""

BOTH_WAYS = ("direction", "bi")
NUMBER = re.compile(r"0|-?[1-9][0-9]{0,14}|-?(?:0|[1-9][0-9]{0,5})\.[0-9]{0,3}[1-9]")
LABEL_TYPES = {"text": "labels", "html": "hypertextlabels", "paragraphs": "paragraphlabels"}


def task_results(
    setup: Setup, data: Mapping[str, Any], text: str, work: Annotation, mark: str, lost: Counter[str]
) -> list[Result] | None:
    """The results for work on `text`, or None if the task with this `data` does not show that text.

    Their ids start with `mark`, and the same work always gives the same list. `lost` counts `LOSSES`.
    """
    row = contents(data)
    for number, one in enumerate(setup.texts):
        if one.key in row and (view := shown(row[one.key], one.medium)).text == text:
            return Speller(setup, one, view, lost).results(work, f"{mark}{number}-" if number else mark)
    return None


def answers(span: Span) -> dict[str, Any]:
    """The attributes that need a control. A note has its own place."""
    given = (span.attributes or {}).items()
    return {key: value for key, value in given if compared(value) and (key, type(value)) != (NOTE, str)}


class Speller:
    """Spells work on one text of one task."""

    def __init__(self, setup: Setup, element: Shown, view: PlainText, lost: Counter[str]) -> None:
        self.setup, self.element, self.view, self.lost = setup, element, view, lost

    def results(self, work: Annotation, mark: str) -> list[Result]:
        self.lost["fragments"] += sum(len(span.fragments) > 1 for span in work.spans)
        work = without_fragments(work)
        own = set(work.spans)
        has_anchors = self.setup.control(ANCHORS, "label") is not None
        links = [
            link
            for link in work.links
            if link.is_pair and (has_anchors or all(end.span in own for end in link.arguments))
        ]
        self.lost["relations"] += len(work.links) - len(links)
        spans = apart(dict.fromkeys([*work.spans, *(end.span for link in links for end in link.arguments)]))
        named = [(span, f"{mark}{number}") for number, span in enumerate(spans, 1)]
        names = Names(named)
        results = [one for span, name in named for one in self.region(span, name, is_anchor=span not in own)]
        results += [self.relation(link, *(names[end.span] for end in link.arguments)) for link in links]
        for number, (name, value) in enumerate((work.document_labels or {}).items(), len(named) + 1):
            if compared(value) and (result := self.answer(name, value)):
                results.append({"id": f"{mark}{number}", **result})
        return results

    def region(self, span: Span, name: str, *, is_anchor: bool = False) -> Iterator[Result]:
        control, said = self.label(span.label, is_anchor=is_anchor)
        place = self.place(span)
        result = {"id": name, **self._result(control, place | said)}
        if span.score is not None:
            result["score"] = span.score
        if isinstance(note := (span.attributes or {}).get(NOTE), str):
            result["meta"] = {"text": [note]}
        yield result
        for key, value in answers(span).items():
            if answer := self.answer(key, value, place):
                yield {"id": name, **answer}

    def place(self, span: Span) -> dict[str, Any]:
        """A region's value without what is said about it."""
        start, end = span.start, span.end
        edges = self._offsets.offsets(((start, end),))[0] if self.element.medium == "text" else (start, end)
        return self.view.place(*edges) | {"text": self.view.text[start:end]}

    @cached_property
    def _offsets(self) -> OffsetMap:
        return OffsetMap(self.view.text, self.setup.convention.on(TextTraits.of(self.view.text)))

    @cached_property
    def _labelling(self) -> list[Control]:
        name, medium = self.element.name, self.element.medium
        names = {one.name for one in self.setup.texts if one.key == self.element.key} | {name}
        own = [one for one in self.setup.controls if one.asks == "label" and one.name != ANCHORS]
        return [one for one in own if one.target in names] or [
            Control("label", LABEL_TYPES[medium], name, "label")
        ]

    def label(
        self, label: str, *, is_anchor: bool = False, rather: str | None = None
    ) -> tuple[Control, dict[str, Any]]:
        """The control that offers a label or that it names, and its value. `rather` goes first."""
        anchors = self.setup.control(ANCHORS, "label") if is_anchor else None
        controls = [anchors] if anchors else sorted(self._labelling, key=lambda one: one.name != rather)
        control = next((one for one in controls if one.option(label)), None)
        for one in () if control else controls:
            if label.startswith(start := prefixed(one.name, "")):
                control, label = one, label.removeprefix(start)
                break
        control = control or controls[0]
        if label == UNTYPED and not control.option(label):
            return control, {control.type: []}
        self.lost["unknown-labels"] += bool(self.setup.config) and not control.option(label)
        return control, value_of(control, label) or {control.type: [label]}

    def answer(self, name: str, value: Any, place: Mapping[str, Any] | None = None) -> Result | None:
        """About the region in that place, or else about the task. None if no control can hold it."""
        control = self.setup.control(name, "span" if place else "document")
        if control and (said := value_of(control, value)):
            return self._result(control, {**(place or {}), **said})
        self.lost["attributes" if place else "document-labels"] += 1
        return None

    def relation(self, link: Link, head: str, tail: str) -> Result:
        said = (link.attributes or {}).items()
        self.lost["link-attributes"] += any(one != BOTH_WAYS for one in said)
        return {
            "type": "relation",
            "from_id": head,
            "to_id": tail,
            "direction": "bi" if BOTH_WAYS in said else "right",
            "labels": [] if link.label == UNLABELLED_RELATION else [link.label],
        }

    def _result(self, control: Control, value: dict[str, Any]) -> Result:
        return {"from_name": control.name, "to_name": control.target, "type": control.type, "value": value}


def value_of(control: Control, value: Any) -> dict[str, Any] | None:
    """What a control's result says when it is set to this value, or None if it cannot be."""
    key = VALUE_KEYS.get(control.type, control.type)
    given = [item for item in (value if isinstance(value, list | tuple) else [value]) if compared(item)]
    items = list(dict.fromkeys(compared([item])[0] for item in given))
    if control.type == "textarea":
        return {key: list(map(_words, given))}
    if control.type == "taxonomy":
        return {key: [list(control.option(item) or item.split("/")) for item in items]}
    if control.type in ("rating", "number"):
        return {key: json.loads(items[0])} if len(items) == 1 and NUMBER.fullmatch(items[0]) else None
    if control.type in ("datetime", "pairwise"):
        return {key: items[0]} if len(items) == 1 else None
    return {key: [value] if control.asks == "label" else items}


def _words(item: Any) -> str:
    if isinstance(item, dict):
        return json.dumps(item, ensure_ascii=False, default=str)
    return item if isinstance(item, str) else compared([item])[0]
