"""Writing changes into an export of whole tasks, or into replies of the API."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

from nerdiag.corpus.attributes import compared
from nerdiag.corpus.span import Annotation, Link, Span
from nerdiag.formats.common.contract import Record
from nerdiag.formats.common.edits import EntryEdit, FileEdit, Patch
from nerdiag.formats.common.json_edits import JsonText
from nerdiag.formats.common.json_patching import Change, Patcher
from nerdiag.formats.common.offsets.units import PLAIN
from nerdiag.formats.labelstudio.controls import config_beside
from nerdiag.formats.labelstudio.own_work import GOLD_ID, as_gold, is_own_gold
from nerdiag.formats.labelstudio.places import TaskPlace, WorkPlace
from nerdiag.formats.labelstudio.renaming import Renaming
from nerdiag.formats.labelstudio.result_edits import ResultEditor
from nerdiag.formats.labelstudio.results import ANCHORS
from nerdiag.formats.labelstudio.setup import Setup, Shown
from nerdiag.formats.labelstudio.spelling import LOSSES, Result, Speller
from nerdiag.formats.labelstudio.tasks import imported_key, imported_value, tasks_in

_NEW_ID = "nerdiag-"


class ExportPatcher(Patcher):
    """What all of Label Studio's exports share."""

    wording = LOSSES | {
        "shared-task": ("document", "will stay, as another text of the same task does"),
        "unread-part": (
            "document",
            "will get gold that looks complete, though it does not cover all the text",
        ),
    }

    def __init__(self, edit: FileEdit) -> None:
        super().__init__(edit)
        options, setup = self.reading.options, Setup.from_json(self.reading.setup)
        self.renaming = Renaming(edit.renamed, setup, layered=options.wants_span_layers)
        setup = self.renaming.setup
        # Labels in another control would not be read.
        unread = (one for one in setup.controls if one.asks == "label" and options.label_field)
        others = {one.name for one in unread} - {options.label_field, ANCHORS}
        self.setup = replace(setup, controls=tuple(one for one in setup.controls if one.name not in others))
        self.changes: dict[int, list[Change]] = defaultdict(list)
        for one in edit.entries:
            record = edit.records[one.record]
            self.changes[record.positions[0].task].append(Change(one, record))

    @cached_property
    def dropped(self) -> list[TaskPlace]:
        """A task goes if all its texts do."""
        places: list[TaskPlace] = [record.positions[0] for record in self.edit.records]
        kept = {place.task for at, place in enumerate(places) if at not in self.edit.dropped}
        self.lost["shared-task"] += sum(places[at].task in kept for at in self.edit.dropped)
        return list({place.task: place for place in places if place.task not in kept}.values())

    @cached_property
    def _records(self) -> dict[int, list[Record]]:
        found = defaultdict(list)
        for record in self.edit.records:
            found[record.positions[0].task].append(record)
        return found

    def speller(self, change: Change) -> Speller:
        place: TaskPlace = change.record.positions[0]
        element = next((one for one in self.setup.texts if one.key == place.key), Shown(key=place.key))
        conventions = (entry.convention for entry in (change.entry, *change.record.entries))
        setup = replace(self.setup, convention=next(filter(None, conventions), PLAIN))
        return Speller(setup, element, place.view, self.lost)

    def editor(self, results: list[Any], change: Change, mark: str = _NEW_ID) -> ResultEditor:
        self.note_coverage(change)
        return ResultEditor(self.reading, results, change, self.speller(change), mark)

    def gold_results(self, changes: Sequence[Change]) -> list[Result]:
        """One task's, which may have several texts."""
        self.lost["unread-part"] += len(self._records[changes[0].record.positions[0].task]) - len(changes)
        self.lost["unread-part"] += sum(
            list(one.wanted.covered or ()) not in ([], [(0, len(one.text))]) for one in changes
        )
        return [
            result
            for turn, one in enumerate(changes)
            for result in self.speller(one).results(one.wanted, f"{GOLD_ID}{turn}-" if turn else GOLD_ID)
        ]

    def finished(self, text: str) -> Patch:
        config = config_beside(self.reading.source) if self.setup.config else None
        if config and (new := self.renaming.in_config(config.text)) != config.text:
            self.result.texts[config] = new
        return super().finished(text)


class TaskPatcher(ExportPatcher):
    def __init__(self, edit: FileEdit) -> None:
        super().__init__(edit)
        self.json = JsonText(self.reading.source)

    def patch(self) -> Patch:
        dropped, number = {place.task for place in self.dropped}, 0
        renaming = set(range(len(self.json))) if self.edit.renamed else ()
        for position in range(len(self.json)):
            page = tasks_in(self.json.peek(position))
            numbers, number = range(number, number + (len(page) or 1)), number + (len(page) or 1)
            if position not in renaming and not any(n in self.changes or n in dropped for n in numbers):
                continue
            value = self.json[position]
            tasks = tasks_in(value) or [value]
            for own, task in zip(numbers, tasks, strict=True):
                if isinstance(task, dict):
                    self._change_task(task, self.changes.get(own, []))
            tasks[:] = [task for own, task in zip(numbers, tasks, strict=True) if own not in dropped]
            if not tasks and not page:
                self.json.drop(position)
            for key in ("total", "count") if page else ():
                if type(value.get(key)) is int:
                    value[key] -= len(page) - len(tasks)
        return self.finished(self.json.text())

    def _change_task(self, task: dict[str, Any], changes: Sequence[Change]) -> None:
        own = [one for one in changes if not one.is_new and not one.entry.place.is_star]
        imported = self._imported(task)
        editors = []
        for change in own:
            place: WorkPlace = change.entry.place
            if place.holder == "data":
                editors.append(self.editor(imported, change))
                continue
            work = task[place.holder][place.position]
            work["result"] = work.get("result") or []
            editors.append(self.editor(work["result"], change, GOLD_ID if is_own_gold(work) else _NEW_ID))
        self.renaming.in_task(task)
        self.renaming.in_results(imported)
        for editor in editors:
            editor.apply(self.edit.renamed)
        if imported or any(change.entry.place.holder == "data" for change in own):
            self._put_imported(task, imported)
        if gold := self._new_gold(changes):
            self._add_gold(task, gold)

    def _new_gold(self, changes: Sequence[Change]) -> list[Change]:
        """Gold that is someone's starred annotation gets one of its own once the two differ."""
        if not changes:
            return []
        wanted = {id(one.entry): one.wanted for one in changes}
        gold, differs = [one for one in changes if one.is_new], False
        for record in self._records[changes[0].record.positions[0].task]:
            for star in (entry for entry in record.entries if entry.place.is_star):
                own = star.place._replace(is_star=False)
                person = next((entry for entry in record.entries if entry.place == own), star)
                ours, theirs = (wanted.get(id(entry), entry.annotation) for entry in (star, person))
                differs |= _said(ours) != _said(theirs) or (person is star and id(star) in wanted)
                gold.append(Change(EntryEdit(0, None, ours), record))
        return gold if differs or any(one.is_new for one in changes) else []

    def _add_gold(self, task: dict[str, Any], changes: Sequence[Change]) -> None:
        holder = "completions" if task.get("completions") and not task.get("annotations") else "annotations"
        works = task[holder] = task.get(holder) or []
        model = next((one for one in works if isinstance(one, dict) and "id" in one), None)
        name = {"id": self.fresh_id(model["id"])} if model else {}
        works.append(name | as_gold(self.gold_results(changes)))

    def _imported(self, task: dict[str, Any]) -> list[Result]:
        """The spans that came with the data, if they are read as a layer. Each keeps its `item`."""
        data, key = task.get("data"), imported_key(self.reading)
        items = data.get(key) if key and isinstance(data, dict) else None
        target = next((one.name for one in self.setup.texts), "text")
        return [
            {"to_name": target, "value": imported_value(item), "item": item}
            for item in (items if isinstance(items, list) else ())
        ]

    def _put_imported(self, task: dict[str, Any], results: list[Result]) -> None:
        model: Any = next((one["item"] for one in results if "item" in one and one["value"]), [])
        kinds = Counter(one.get("type", "labels") for one in results if "item" not in one)
        self.lost["attributes"] += kinds.total() - kinds["labels"]
        task["data"][imported_key(self.reading)] = [
            _as_imported(one["value"], one.get("item", model), is_new="item" not in one)
            for one in results
            if one.get("type", "labels") == "labels"
        ]


def _as_imported(value: dict[str, Any] | None, item: Any, *, is_new: bool) -> Any:
    if value is None:
        return item
    labels = value["labels"] if isinstance(value["labels"], list) else [value["labels"]]
    if not isinstance(item, dict):
        return [value["start"], value["end"], labels[0]]
    known = {"text": value["text"]}
    known |= {key: value[side] for side in ("start", "end") for key in (side, f"{side}_offset")}
    named = next(key for key in ("labels", "label", "type", "tag") if key in item)
    known[named] = labels if isinstance(item[named], list) else labels[0]
    return {key: known.get(key, old) for key, old in item.items() if key in known or not is_new}


def _said(work: Annotation) -> object:
    def values(given: Any) -> frozenset[Any]:
        return frozenset((name, own) for name, value in (given or {}).items() if (own := compared(value)))

    owners: list[Span | Link] = [*work.spans, *work.links]
    return {(one, values(one.attributes)) for one in owners}, values(work.document_labels)
