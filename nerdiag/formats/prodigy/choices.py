"""Prodigy's choices, binary categories and typed answers."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

from nerdiag.corpus.attributes import KB_ID, Attribute, AttributeKind, compared
from nerdiag.formats.common.categories import category_labels
from nerdiag.formats.common.contract import ID_FIELD, Entry
from nerdiag.formats.common.json_input import listed

ACCEPT, USER_INPUT = "accept", "user_input"
# Such as Q42, C0027051, MESH:D009203 or an address.
_LINKING_ID = re.compile(r"[A-Z]{1,4}\d{2,}|\w+:\S+")

Task = dict[str, Any]


def is_verdict(task: Task) -> bool:
    """Whether accepting or rejecting the task says if its `label` fits the text."""
    is_binary = task.get("_view_id") == "classification" and isinstance(task.get("label"), str)
    return is_binary and task.get("answer") in ("accept", "reject")


def only_labels(task: Task) -> bool:
    """Whether the interface had no way to mark spans."""
    return task.get("_view_id") in ("choice", "classification", "text_input")


def subject(task: Task) -> str:
    """What a task asks. A text may come in several tasks, each with its own options or label."""
    options = (one.get("id") for one in listed(task, "options") if isinstance(one, dict))
    return repr((task.get("_view_id"), task.get("label"), sorted(map(str, options))))


def joined_labels(works: Sequence[Entry]) -> dict[str, Any]:
    """One person's answers to several tasks, with all the options that they chose."""
    labels = {name: value for work in works for name, value in work.document_labels.items()}
    chosen = sorted({item for work in works for item in compared(work.document_labels.get(ACCEPT))})
    return labels | {ACCEPT: chosen} if len(chosen) > 1 else labels


def document_labels(task: Task) -> dict[str, Any]:
    labels = category_labels(listed(task, ACCEPT), ACCEPT, is_ours=is_ours(task))
    if is_verdict(task):
        labels[task["label"]] = task["answer"] == "accept"
    if compared(task.get(USER_INPUT)):
        labels[USER_INPUT] = task[USER_INPUT]
    return labels


def is_ours(task: Task) -> bool:
    return isinstance(task.get("meta"), dict) and ID_FIELD in task["meta"]


@dataclass(frozen=True)
class Choices:
    """What a file's choices are about. `on_span` is their attribute if each task shows one span."""

    on_span: str | None
    declared: list[Attribute]

    @classmethod
    def of(cls, tasks: Sequence[Task]) -> Self:
        declared = [Attribute(USER_INPUT, "document", "text")] * any(task.get(USER_INPUT) for task in tasks)
        asking = [task for task in tasks if task.get("options") and not is_ours(task)]
        options = (one for task in asking for one in listed(task, "options") if isinstance(one, dict))
        values = tuple({item: None for one in options for item in compared(one.get("id"))})
        if not values:
            return cls(None, declared)
        if all(task.get("_view_id") == "choice" and _shows_one_span(task) for task in asking):
            # The other options say that no id fits.
            is_linking = 2 * sum(map(bool, map(_LINKING_ID.fullmatch, values))) >= len(values)
            return cls(KB_ID if is_linking else ACCEPT, declared)
        configs = (task["config"] for task in asking if isinstance(task.get("config"), dict))
        several = (
            any(one.get("choice_style") == "multiple" for one in configs)
            or any(len(listed(task, ACCEPT)) > 1 for task in asking)
            or len(set(map(subject, asking))) > 1
        )
        kind: AttributeKind = "multiple" if several else "single"
        return cls(None, [*declared, Attribute(ACCEPT, "document", kind, values)])

    def is_about_span(self, task: Task) -> bool:
        return self.on_span is not None and task.get("_view_id") == "choice" and _shows_one_span(task)

    def move_to_span(self, work: Entry) -> None:
        """The annotator judged the span, and not the rest of the text."""
        work.covers_spans_only = True
        if self.on_span and (value := work.document_labels.pop(ACCEPT, None)) is not None:
            work.raws = [
                replace(
                    raw,
                    span=replace(raw.span, attributes={**(raw.span.attributes or {}), self.on_span: value}),
                )
                for raw in work.raws
            ]


def _shows_one_span(task: Task) -> bool:
    """A pattern's match is only a hint at the document's category."""
    spans = listed(task, "spans")
    return len(spans) == 1 and isinstance(spans[0], dict) and "pattern" not in spans[0]
