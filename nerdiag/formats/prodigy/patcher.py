"""Writing changes into Prodigy's tasks. Hashes stay: they name the question, and not the answer to it."""

from collections.abc import Iterable, Sequence
from copy import deepcopy
from dataclasses import replace
from functools import cached_property, partial
from itertools import groupby
from typing import Any

from nerdiag.corpus.attributes import compared
from nerdiag.corpus.span import Link, Span
from nerdiag.formats.common.categories import edited_categories
from nerdiag.formats.common.contract import Entry, RawSpan
from nerdiag.formats.common.edits import FileEdit, Patch
from nerdiag.formats.common.json_input import get_name, listed
from nerdiag.formats.common.json_patching import Change, SpanListPatcher, like, readable
from nerdiag.formats.common.records import plain_fields
from nerdiag.formats.common.token_text import touched
from nerdiag.formats.prodigy import choices, reader
from nerdiag.formats.prodigy.choices import ACCEPT, USER_INPUT, Choices, Task
from nerdiag.formats.prodigy.reader import BARE_TOKEN, RELATION_KEYS, SPAN_KEYS, Place

_SIDES = ("head", "child")
_ITEM = {"start": 0, "end": 0, "token_start": 0, "token_end": 0, "label": ""}
_ONE_PERSONS = ("flagged", "versions", "sessions", "default")


def patch(edit: FileEdit) -> Patch:
    return _Patcher(edit).patch()


class _Patcher(SpanListPatcher):
    wording = {  # noqa: RUF012
        "token-edges": ("span", "will start or end inside a token, which Prodigy refuses to show"),
    }

    def __init__(self, edit: FileEdit) -> None:
        super().__init__(edit)
        self.key = self.reading.options.label_field or "spans"
        self._task: Task = {}

    @cached_property
    def choices(self) -> Choices:
        tasks = map(self.json.peek, self.json.holding(["options"]))
        return Choices.of([task for task in tasks if isinstance(task, dict)])

    def positions(self, entry: Entry) -> Iterable[int]:
        return {place.position for place in entry.place}

    def gold_values(self, change: Change) -> list[Any]:
        """Gold answers each question that was asked about the text. Its spans go into the last."""
        labelling: dict[str, int] = {}
        judging: dict[str, int] = {}
        marking = None
        for position in change.record.positions:
            task = self.json.peek(position)
            if task.get("_view_id") == "ner" or self.choices.is_about_span(task):
                judging.setdefault(repr(task.get(self.key)), position)
            elif not choices.only_labels(task):
                marking = position if marking is None else marking
            elif not choices.is_verdict(task) or task["label"] in change.labels:
                labelling.setdefault(choices.subject(task), position)
        positions, first = list(labelling.values()), change.record.positions[0]
        is_binary = bool(judging) and marking is None
        if marking is not None or (not is_binary and (change.added or not positions)):
            positions.append(first if marking is None else marking)
        tasks = [self._gold_task(position, change) for position in positions]
        if marking is None and len(tasks) > len(labelling):
            tasks[-1]["_view_id"] = "ner_manual"
        change.entry = Entry(place=[*map(Place, positions)], covers_spans_only=is_binary)
        for task in tasks:
            task |= {key: [] for key in (self.key, "relations") if key in task}
            self._change_task(task, change, is_last=task is tasks[-1])
        return tasks + (self._judged(list(judging.values()), change) if is_binary else [])

    def _gold_task(self, position: int, change: Change) -> Task:
        task: Task = self.copy_for_gold(position, change)
        for key in (*_ONE_PERSONS, *{USER_INPUT}.difference(change.labels)):
            task.pop(key, None)
        names = [key for key in ("_annotator_id", "_session_id") if key in task]
        if names or self.annotator_field not in task:
            task |= dict.fromkeys(names or ["_annotator_id"], self.gold_name)
        return task | {"answer": "accept"} | ({ACCEPT: []} if ACCEPT in task else {})

    def _judged(self, positions: Sequence[int], change: Change) -> list[Task]:
        """Gold's answers to tasks about one span each, and a new task for any span that none asks about."""
        tasks = [self._gold_task(position, change) for position in positions]
        free = {span: span for span in change.added}
        for task in tasks:
            self._task = task
            self._task["answer"] = "reject"
            for item in listed(self._task, self.key):
                raw = readable(self._raw, item)
                at = raw and change.offset_map.fragments(raw.span.fragments)
                if raw and at and (new := free.pop(old := replace(raw.span, fragments=at), None)):
                    self.spell(item, old, new, change)
                    self._task["answer"] = "accept"
        return tasks + [self._question(tasks[-1], span, change) for span in free]

    def change_value(self, position: int, value: Any, changes: Sequence[Change]) -> None:
        own = {
            place: change for change in changes for place in change.entry.place if place.position == position
        }

        def changed(task: Any, place: Place) -> Any:
            change = own.get(place)
            is_last = bool(change and change.entry.place[-1] == place)
            self._change_task(task, change, is_last=is_last)
            for span in change.added if change and is_last and change.entry.covers_spans_only else ():
                self.json.insert(position, self._question(task, span, own[place]))
            return task

        if versions := listed(value, "versions"):
            # People who gave one answer share a version, and get their own where they now differ.
            value["versions"] = [
                one
                for at, version in enumerate(versions)
                for one in _parted(
                    version,
                    [
                        changed(deepcopy(version), Place(position, at, turn))
                        for turn in range(len(listed(version, "sessions")) or 1)
                    ],
                )
            ]
        changed(value, Place(position))

    def _change_task(self, task: Any, change: Change | None, *, is_last: bool) -> None:
        """What is new goes into the last of the tasks that an entry stands in."""
        if not isinstance(task, dict):
            return
        self._task = task
        self._rename_settings(task)
        if change and change.entry.status == "skipped" and (change.added or change.labels):
            task |= {key: [] for key in (self.key, "relations") if key in task} | {"answer": "accept"}
        is_binary = bool(change and change.entry.covers_spans_only)
        given = listed(task, self.key)
        items = deepcopy(given)
        self.change_spans(items, change, self._raw, None if is_last and not is_binary else ())
        if is_binary and given and not items:
            task["answer"] = "reject"
        elif items or given:
            task[self.key] = items
        self._change_relations(task, change, is_last=is_last)
        if change:
            self._change_labels(task, change, is_last=is_last)
        if change and is_last:
            self.note_coverage(change)

    def _question(self, model: Task, span: Span, change: Change) -> Task:
        """A binary task asks about one span. Prodigy gives a new one its hash on import."""
        self._task = {key: deepcopy(one) for key, one in model.items() if key != "_task_hash"}
        self._task |= {"answer": "accept", self.key: []}
        self.change_spans(self._task[self.key], change, self._raw, [span])
        return self._task

    def _raw(self, item: Any) -> RawSpan | None:
        return None if reader.is_unmarked(item) else reader.span_of(item, listed(self._task, "tokens"), None)

    def placed(self, change: Change, raw: RawSpan | None) -> Span | None:
        """As its reader gives it: the choice of a task about one span is that span's attribute."""
        span, name = change.placed(raw), self.choices.on_span
        if span and name and self.choices.is_about_span(self._task):
            chosen = choices.document_labels(self._task).get(ACCEPT)
            return replace(span, attributes={**(span.attributes or {}), name: chosen}) if chosen else span
        return span

    @cached_property
    def _model(self) -> Any:
        return self.first_item(lambda task: task[self.key], lambda item: reader.span_of(item, [], None))

    def new_item(self, neighbour: Any, span: Span, change: Change) -> tuple[Any, Span]:
        model = neighbour or self._model or _ITEM
        item = {key: one for key, one in model.items() if key in SPAN_KEYS or (key, one) == ("type", "span")}
        item.pop("score", None)
        known = {"input_hash": self._task.get("_input_hash"), "answer": "accept"}
        return item | {key: one for key, one in known.items() if key in item}, Span((), "")

    def spell(self, item: Any, old: Span, new: Span, change: Change) -> Any:
        if old.fragments != new.fragments:
            self._move(item, new, change)
        if str(item.get("label")) != new.label:
            item["label"] = new.label
        given, attributes = dict(old.attributes or {}), dict(new.attributes or {})
        if change.entry.covers_spans_only and (name := self.choices.on_span) and self._task.get("options"):
            was, chosen = given.pop(name, None), {ACCEPT: attributes.pop(name, None)}
            if compared(was) != compared(chosen[ACCEPT]) or not old.fragments or change.is_new:
                self._task[ACCEPT] = edited_categories(self._task.get(ACCEPT), chosen, ACCEPT, is_ours=False)
        self.change_fields(item, given, attributes, SPAN_KEYS)
        before, after = (plain_fields({"score": one.score}, besides=()) for one in (old, new))
        self.change_fields(item, before, after)
        self.lost["regions"] += bool(new.regions)
        return item

    def _move(self, item: dict[str, Any], span: Span, change: Change) -> None:
        ((start, end),) = self.offsets(change, span)
        tokens = readable(self._tokens, start, end)
        if tokens:
            item["token_start"], item["token_end"], is_exact = tokens
            self.lost["token-edges"] += not is_exact
        else:
            for key in ("token_start", "token_end"):
                item.pop(key, None)
        if "start" in item or not (tokens and tokens[2]):
            item["start"], item["end"] = like(item.get("start"), start), like(item.get("end"), end)
        if "text" in item:
            item["text"] = change.text[span.start : span.end]

    def _tokens(self, start: int, end: int) -> tuple[int, int, bool] | None:
        """The first and last token that a range touches, and whether it lies on their edges."""
        first, stop, is_exact = touched(
            [(one["start"], one["end"]) for one in self._task["tokens"]], start, end
        )
        return (first, stop - 1, is_exact) if first < stop else None

    def rename(self, item: Any) -> None:
        if (label := readable(get_name, item, "label")) and label in self.edit.renamed:
            item["label"] = self.edit.renamed[label]

    def _rename_settings(self, task: Task) -> None:
        """A task may bring its own list of labels, and a binary one repeats its span's."""
        renamed = self.edit.renamed
        if isinstance(config := task.get("config"), dict):
            for key in ("labels", "relations_span_labels"):
                labels = listed(config, key)
                if all(isinstance(one, str) for one in labels) and not renamed.keys().isdisjoint(labels):
                    config[key] = list(dict.fromkeys(renamed.get(one, one) for one in labels))
        if task.get("_view_id") == "ner":
            self.rename(task)

    def _change_relations(self, task: Task, change: Change | None, *, is_last: bool) -> None:
        items = listed(task, "relations")
        untouched = items
        if change:
            read, spell = partial(self._link, change), partial(self._spelt_link, change)
            untouched = self.change_links(items, change, read, spell, None if is_last else ())
        for item in untouched:
            for side in _SIDES if isinstance(item, dict) else ():
                self.rename(item.get(f"{side}_span"))
        if items:
            task["relations"] = items

    def _link(self, change: Change, item: Any) -> Link | None:
        end_of = partial(reader.end_of, item, tokens=listed(self._task, "tokens"), line=None)
        head, tail = (change.placed(end_of(side)) for side in _SIDES)
        attributes = plain_fields(item, besides=RELATION_KEYS) or None
        label = get_name(item, "label")
        return Link.relation(label, head, tail, attributes=attributes) if head and tail else None

    def _spelt_link(self, change: Change, item: Any, old: Link | None, new: Link) -> Any:
        if not new.is_pair:
            return None
        if old is None:
            old = Link.relation("", Span((), ""), Span((), ""))
            alike = (
                one
                for one in listed(self._task, "relations")
                if readable(get_name, one, "label") == new.label
            )
            item = dict.fromkeys(_SIDES, 0) | {f"{side}_span": dict(_ITEM) for side in _SIDES}
            item |= next(({"color": one["color"]} for one in alike if "color" in one), {})
        for side, before, after in zip(_SIDES, old.arguments, new.arguments, strict=True):
            if (was := change.as_written(before.span)) == after.span:
                continue
            end = item.setdefault(f"{side}_span", dict(_ITEM))
            if was.fragments != after.span.fragments or not end.get("end"):
                self._move(end, after.span, change)
                item[side] = end.get("token_end")
            end["label"] = None if after.span.label == BARE_TOKEN else after.span.label
        if old.label != new.label:
            item["label"] = new.label
        self.change_fields(item, old.attributes, new.attributes, RELATION_KEYS, "link-attributes")
        return item

    def _change_labels(self, task: Task, change: Change, *, is_last: bool) -> None:
        """Each label changes in the task that asked for it, or else in the last."""
        others = [self.json.peek(one.position) for one in change.entry.place or ()] if change.labels else []
        given = choices.document_labels(task)
        for name, value in change.labels.items():
            is_asked = any(name in choices.document_labels(other) for other in others)
            if name == ACCEPT or (choices.is_ours(task) and name not in (USER_INPUT, *change.columns)):
                offered = set().union(*map(_offered, others)) if name == ACCEPT else set()
                own = [
                    one
                    for one in compared(value)
                    if one in _offered(task) or (is_last and one not in offered)
                ]
                if own or task.get(ACCEPT):
                    task[ACCEPT] = edited_categories(
                        task.get(ACCEPT), {name: own}, ACCEPT, is_ours=choices.is_ours(task)
                    )
            elif choices.is_verdict(task) and task["label"] == name:
                task["answer"] = {"true": "accept", "false": "reject"}.get("".join(compared(value)), "ignore")
            elif name == USER_INPUT and (name in given or (is_last and not is_asked)):
                task[name] = value or ""
            elif is_last and not is_asked:
                self.change_answers(task, change, [name])


def _offered(task: Task) -> set[str]:
    ids = [one.get("id") for one in listed(task, "options") if isinstance(one, dict)]
    return set(compared([*ids, *listed(task, ACCEPT)]))


def _parted(version: Any, copies: list[Any]) -> list[Any]:
    """A review's version, or several if its sessions' `copies` differ."""
    if all(copy == copies[0] for copy in copies):
        return copies[:1]
    parts: list[Any] = []
    for copy, pairs in groupby(zip(copies, version["sessions"], strict=True), lambda pair: pair[0]):
        sessions = [session for _, session in pairs]
        names = {key: sessions[0] for key in ("_annotator_id", "_session_id") if key in copy}
        later = {"default": False} if parts and "default" in copy else {}
        parts.append(copy | names | later | {"sessions": sessions})
    return parts
