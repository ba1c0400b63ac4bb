"""Tasks, and whose work in them counts."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from nerdiag.core.questions import Choice, accepting
from nerdiag.core.wording import count, listing
from nerdiag.corpus.attributes import Attribute
from nerdiag.corpus.document import ROLES, Document
from nerdiag.corpus.gold_sources import GOLD_EDITED, OWN_GOLD, STARRED
from nerdiag.formats.common.contract import ID_FIELD, NOT_ON_TEXT, REWORK_FIELD, Entry, Reading, Record
from nerdiag.formats.common.field_choice import join_copies, name_annotators
from nerdiag.formats.common.json_input import Item, Malformed, get_dict, get_list, get_name, get_str, guarded
from nerdiag.formats.common.offsets.units import PLAIN, OffsetConvention, TextTraits
from nerdiag.formats.common.records import find_copies, finish, plain_fields
from nerdiag.formats.labelstudio.controls import config_beside, declare, is_document_label
from nerdiag.formats.labelstudio.fields import check_controls, text_fields
from nerdiag.formats.labelstudio.flat_answers import CELLS
from nerdiag.formats.labelstudio.media import media_kind
from nerdiag.formats.labelstudio.own_work import is_edited, is_own_gold, is_rework
from nerdiag.formats.labelstudio.places import ROWS, TaskPlace, WorkPlace
from nerdiag.formats.labelstudio.results import add_results, is_region, target_of
from nerdiag.formats.labelstudio.setup import seen_setup
from nerdiag.formats.labelstudio.texts import contents

GOLD = "ground_truth"
_BY_ORDER = "order"
# People submit a task again now and then. On one task in this many, they may be sharing an account.
_SHARED_ACCOUNT = 5
# Teams import each text once for every person, to get overlap. Fewer copies are the dataset's own duplicates.
_IMPORTED_FOR_EACH = 0.5


@dataclass(frozen=True, slots=True)
class _Submission:
    """Whose work a `result` list is. `repeats` is set if they also submitted another."""

    work: Entry
    results: list[Any]
    repeats: bool = False


def is_task(item: Any) -> bool:
    """Home-made files have `data` and `annotations` too, but no `result` lists."""
    if not isinstance(item, dict) or not isinstance(item.get("data"), dict):
        return False
    lists = [
        item[key] for key in ("annotations", "completions", "predictions") if type(item.get(key)) is list
    ]
    work = [one for own in lists for one in own if isinstance(one, dict)]
    return bool(lists) and (not work or any("result" in one or "completed_by" in one for one in work))


def tasks_in(item: Any) -> list[Any]:
    """The tasks in a reply of the API, or none if it is no such reply."""
    lists = (item.get(key) for key in ("tasks", "results")) if isinstance(item, dict) else ()
    return next((tasks for tasks in lists if isinstance(tasks, list) and any(map(is_task, tasks))), [])


def read_tasks(reading: Reading, items: Sequence[Item], config: list[Attribute]) -> list[Record]:
    tasks, numbers = [], {id(task): number for number, (_, task) in enumerate(items)}
    for line, task in items:
        with guarded(reading, line):
            tasks.append(
                (line, task, contents(get_dict(task, "data")), list(_submissions(reading, task, line)))
            )
    regions = [
        (row, result)
        for _, _, row, submissions in tasks
        for submission in submissions
        for result in filter(is_region, submission.results)
    ]
    if not reading.options.text_field and (kind := media_kind([row for _, _, row, _ in tasks], regions)):
        message = f"It is a Label Studio export of {count(len(tasks), f'{kind} task')}, with no text spans."
        raise reading.error(NOT_ON_TEXT, message)
    if tasks and not regions and not any(_has_answers(one) for *_, own in tasks for one in own):
        message = "No task has a text span. Is this a project with <Labels> on a <Text>, exported in full?"
        reading.note("warning", "no-spans", message)
    fields = text_fields(reading, regions, [row for _, _, row, _ in tasks])
    check_controls(reading, regions, fields)
    _note_absent_predictions(reading, [task for _, task, _, _ in tasks])
    _note_edited_gold(reading, [task for _, task, _, _ in tasks])
    _ask_shared_account(reading, [submissions for *_, submissions in tasks if submissions])
    records = []
    results = [one for *_, own in tasks for given in own for one in given.results if isinstance(one, dict)]
    everything = set(map(target_of, results))
    targets = {target for field in fields.values() for target in field.targets}
    roots = {key.partition(".")[0] for key in fields}
    for line, task, row, submissions in tasks:
        data = task["data"]
        besides = (ID_FIELD, *fields, *roots, imported_key(reading))
        for key, field in fields.items():
            with guarded(reading, line):
                name = get_name(data, ID_FIELD, None) or get_name(task, "id", "")
                view = field.view(reading, row[key] if key in row else get_name(data, key))
                name = f"{name}:{key}" if name and len(fields) > 1 else name
                # A label that is about none of the texts goes to the first.
                is_first = key == next(iter(fields))
                about = (everything - targets if is_first else set()) | field.targets
                entries = [_entry(one.work) for one in submissions]
                for entry, submission in zip(entries, submissions, strict=True):
                    if entry.status != "skipped":
                        add_results(reading, entry, submission.results, field.targets, about, view, line)
                document = Document(name, view.text, meta=plain_fields(data, besides=besides))
                place = TaskPlace(
                    numbers[id(task)], tuple(task.get(ROWS, ())), key, view, field.targets, about
                )
                records.append(Record(document, entries, line, (place,), tool_id=str(task.get("id", ""))))
    works = [entry for record in records for entry in record.entries]
    declare(reading, config, results, works)
    written = {numbers[id(task)] for _, task, _, _ in tasks if task["data"].get(ID_FIELD)}
    find_copies(records, [record.positions[0].task in written for record in records])
    _ask_imported_spans(reading, records)
    name_annotators(reading, [(record, record.document.meta) for record in records], is_export=True)
    join_copies(reading, records, share=_IMPORTED_FOR_EACH)
    is_plain = not fields or any(field.medium == "text" for field in fields.values())
    finish(reading if is_plain else reading.counting("codepoints"), records)
    beside, is_flat = config_beside(reading.source), any(ROWS in task for _, task, _, _ in tasks)
    setup = seen_setup(fields, results, beside.text if beside else "", is_flat=is_flat)
    # Of a nested field, only the text is read.
    siblings = {
        key for _, _, row, _ in tasks for key in row if key not in fields and key.partition(".")[0] in roots
    }
    reading.unread += sorted(siblings)
    reading.setup = replace(setup, convention=_convention(records)).to_json()
    return records


def _convention(records: Sequence[Record]) -> OffsetConvention:
    """The unit of most work on texts where it matters. Any other drift is a fault, and not the project's."""
    units = Counter(
        entry.convention.unit
        for record in records
        if not record.document.text.isascii() and TextTraits.of(record.document.text).astral
        for entry in record.entries
        if entry.convention and entry.raws
    )
    return OffsetConvention("utf16") if 2 * units["utf16"] > units.total() else PLAIN


def _has_answers(given: _Submission) -> bool:
    """In a flat export, any cell beside the text may prove to be one."""
    results = (one for one in given.results if isinstance(one, dict))
    return any(map(is_document_label, results)) or len(given.work.columns or ()) > 1


def _entry(given: Entry) -> Entry:
    return Entry(
        annotator=given.annotator,
        role=given.role,
        status=given.status,
        meta=dict(given.meta),
        columns=given.columns,
        columns_on_spans=False,
        place=given.place,
        imported=given.imported,
    )


def _note_absent_predictions(reading: Reading, tasks: Sequence[dict[str, Any]]) -> None:
    if absent := sum(type(one) is int for task in tasks for one in get_list(task, "predictions", [])):
        message = (
            f"The export names {count(absent, 'prediction')} by number, and does not hold them. "
            "Label Studio's API gives tasks with their predictions: /api/projects/ID/tasks."
        )
        reading.note("info", "predictions-not-held", message)


def _note_edited_gold(reading: Reading, tasks: Sequence[dict[str, Any]]) -> None:
    """A task opens on its gold, so an annotator may have corrected that in place of their own work."""
    edited = [
        (str(task.get("id")), one.get("updated_by"))
        for task in tasks
        for one in get_list(task, "annotations", [])
        if "role" not in one and is_own_gold(one) and is_edited(one)
    ]
    if not edited:
        return
    authors = (one.get("completed_by") for task in tasks for one in get_list(task, "annotations", []))
    emails = {str(one.get("id")): one.get("email") for one in authors if isinstance(one, dict)}
    editors = sorted({str(emails.get(str(user)) or f"user {user}") for _, user in edited if user})
    where = f"{'tasks' if len(edited) > 1 else 'task'} {listing([number for number, _ in edited], 8)}"
    message = (
        f"nerdiag's gold on {where} was changed in Label Studio{f' by {listing(editors)}' * bool(editors)}. "
        f"The change is in the layer {GOLD}. It is no annotator's work and no decision: if it is right, make "
        "it again in their own annotation or in the project."
    )
    reading.note("warning", GOLD_EDITED, message)


def _ask_shared_account(reading: Reading, tasks: Sequence[list[_Submission]]) -> None:
    repeats = Counter(
        one.work.annotator for task in tasks for one in task if one.repeats and not one.work.role
    )
    for name, number in repeats.most_common(1):
        own = sum(one.work.annotator == name for task in tasks for one in task)
        if number > 1 and number * _SHARED_ACCOUNT >= own:
            reading.ask(
                "shared-account",
                f"User {name} submitted {number:,} of their {own:,} tasks in {reading.source.path.name} more "
                "than once. Did several people use that account?",
                Choice(
                    "Yes: each task's first submission is one person's, its second another's",
                    {"fields": {"annotator": _BY_ORDER}},
                ),
                accepting("shared-account", "No: the newest submission counts"),
            )


def imported_key(reading: Reading) -> str:
    return reading.options.fields.get("spans", "").removeprefix("data.")


def imported_value(span: Any) -> dict[str, Any] | None:
    """As a region's value, a span that was imported with a task's data."""
    if isinstance(span, list) and len(span) == 3:
        span = dict(zip(("start", "end", "label"), span, strict=True))
    if not isinstance(span, dict):
        return None
    start, end = (span.get(side, span.get(f"{side}_offset")) for side in ("start", "end"))
    label = next((span[key] for key in ("labels", "label", "type", "tag") if key in span), None)
    if type(start) is not int or type(end) is not int or label is None:
        return None
    return {"start": start, "end": end, "labels": label, "text": span.get("text")}


def _ask_imported_spans(reading: Reading, records: Sequence[Record]) -> None:
    """A second annotator is often given the first one's spans as part of the data."""
    keys = Counter(
        key
        for record in records
        for key, value in record.document.meta.items()
        if isinstance(value, list) and imported_value(value[0])
    )
    if not keys or imported_key(reading):
        return
    said = f"The tasks in {reading.source.path.name} were imported with spans under {listing(list(keys))}."
    if len({entry.annotator for record in records for entry in record.entries if entry.role is None}) > 1:
        reading.note(
            "info", "spans-in-data", f"{said} --fields spans=data.{min(keys)} reads them as a layer."
        )
        return
    reading.ask(
        "spans-in-data",
        f"{said} Are those another annotator's?",
        *(Choice(f"Yes, read data.{key} as a layer", {"fields": {"spans": f"data.{key}"}}) for key in keys),
        accepting("spans-in-data", "No, read only what was submitted"),
    )


def _submissions(reading: Reading, task: dict[str, Any], line: int | None) -> Iterator[_Submission]:
    holder = "annotations" if get_list(task, "annotations", None) else "completions"
    annotations = get_list(task, holder, [])
    # nerdiag's gold is nobody's work, whomever the tool credits with it. Its own files name the layer.
    gold = [one for one in annotations if isinstance(one, dict) and "role" not in one and _is_ours(one, task)]
    newest = _by_author(reading, [one for one in annotations if not gold or one not in gold], line)
    first: Any = min(annotations, key=lambda one: str(one.get("created_at") or "~"), default=None)
    marked = None
    for name, own in newest.items():
        annotation = own[-1]
        role = annotation.get("role") if annotation.get("role") in ROLES else None
        meta = {
            key: annotation[key] for key in ("lead_time", "updated_at") if annotation.get(key) is not None
        }
        if verdicts := [review.get("accepted") for review in get_list(annotation, "reviews", [])]:
            meta["review"] = "accepted" if verdicts[-1] else "rejected"
        work = Entry(
            annotator=name, role=role, status="skipped" if _is_skip(annotation) else "done", meta=meta
        )
        if task["data"].get(ID_FIELD) and annotation.get("completed_by") and annotation is first:
            work.imported = "untouched" if _is_untouched(annotation, task) else "edited"
        work.place = WorkPlace.of(task, holder, annotation)
        if isinstance(cells := annotation.get(CELLS), dict):
            work.columns = {key: [cell] for key, cell in cells.items() if isinstance(cell, str) and cell}
        yield (submission := _Submission(work, get_list(annotation, "result", []), len(own) > 1))
        if annotation.get("ground_truth") is True and role is None and work.status == "done":
            marked = submission
    if gold:
        place = WorkPlace.of(task, holder, gold[-1])
        work = Entry(annotator=GOLD, role="gold", meta={OWN_GOLD: True}, place=place)
        yield _Submission(work, get_list(gold[-1], "result", []))
    elif marked:
        place = marked.work.place._replace(is_star=True)
        marked.work.meta[STARRED] = f"{task.get('id')}/{place.position}"
        meta = {STARRED: marked.work.meta[STARRED]}
        yield replace(marked, work=Entry(annotator=GOLD, role="gold", meta=meta, place=place))
    drafts = {_drafter(draft, newest): draft for draft in get_list(task, "drafts", []) if _is_new(draft)}
    for name, draft in drafts.items():
        if name not in newest:
            work = Entry(annotator=name, status="draft", place=WorkPlace.of(task, "drafts", draft))
            yield _Submission(work, get_list(draft, "result", []))
    if (key := imported_key(reading)) and isinstance(spans := task["data"].get(key), list):
        target = next(
            (
                one.get("to_name")
                for own in newest.values()
                for one in own[-1].get("result") or ()
                if is_region(one)
            ),
            None,
        )
        results = [{"to_name": target, "value": imported_value(span)} for span in spans]
        yield _Submission(Entry(annotator=key, place=WorkPlace("data")), results)
    # Some exports list only the ids of predictions.
    predictions = [item for item in get_list(task, "predictions", []) if isinstance(item, dict)]
    predictions = [item for item in predictions if not is_rework(item)]
    models = {get_name(item, "model_version", "") or "predictions": item for item in predictions}
    for name, prediction in models.items():
        work = Entry(annotator=name, role="model", place=WorkPlace.of(task, "predictions", prediction))
        yield _Submission(work, get_list(prediction, "result", []))


def _is_untouched(annotation: dict[str, Any], task: dict[str, Any]) -> bool:
    """As it was imported. The editor records a time, and any update its author."""
    return not annotation.get("lead_time") and (ROWS in task or annotation.get("updated_by", True) is None)


def _is_ours(annotation: dict[str, Any], task: dict[str, Any]) -> bool:
    """Gold from an earlier release has no mark but the id that came with its task."""
    is_imported = bool(task["data"].get(ID_FIELD)) and _is_untouched(annotation, task)
    is_unmarked = is_imported and annotation.get("ground_truth") is True and REWORK_FIELD not in task["data"]
    return is_unmarked or is_own_gold(annotation)


def _is_skip(annotation: dict[str, Any]) -> bool:
    return bool(annotation.get("was_cancelled") or annotation.get("skipped"))


def _is_new(draft: Any) -> bool:
    return isinstance(draft, dict) and draft.get("annotation") is None


def _drafter(draft: dict[str, Any], known: dict[str | None, Any]) -> str | None:
    """A draft names its author by address, and by number at the end of `created_username`."""
    number = get_str(draft, "created_username", "").rpartition(",")[2].strip()
    by_address = any("@" in (name or "") for name in known)
    return number if number.isdigit() and not by_address else get_name(draft, "user", None)


def _by_author(reading: Reading, annotations: list[Any], line: int | None) -> dict[str | None, list[Any]]:
    """Each person's submissions, the newest last; or their skip, if they submitted none."""
    by_author: dict[str | None, list[dict[str, Any]]] = defaultdict(list)
    for annotation in annotations:
        name = _author(annotation)
        if name is None and None in by_author:
            name = f"unnamed {len(by_author) + 1}"
            message = f"This task has several annotations that name nobody. One was given to '{name}'."
            reading.note("warning", "unnamed-annotation", message, line)
        by_author[name].append(annotation)
    found: dict[str | None, list[Any]] = {}
    for name, given in by_author.items():
        own = [item for item in given if not _is_skip(item)] or given[-1:]
        if reading.options.fields.get("annotator") == _BY_ORDER:
            own.sort(key=lambda item: str(item.get("created_at") or ""))
            found |= {f"{name} #{turn}" if turn > 1 else name: [item] for turn, item in enumerate(own, 1)}
            continue
        found[name] = sorted(
            own, key=lambda item: str(item.get("updated_at") or item.get("created_at") or "")
        )
        if len(own) > 1:
            message = (
                f"Annotator {name} has {count(len(own), 'annotation')} of this task. The newest was kept."
            )
            reading.note("warning", "repeated-annotation", message, line)
    return found


def _author(annotation: Any) -> str | None:
    if not isinstance(annotation, dict):
        raise Malformed("an annotation is not an object. Export the project as JSON, with its annotations.")
    author = annotation.get("completed_by")
    if isinstance(author, dict):
        return get_str(author, "email", "") or get_name(author, "id", None)
    if type(author) is float and author.is_integer():
        # pandas makes 2.0 of the user 2.
        return str(int(author))
    return get_name(annotation, "completed_by", None) or get_name(annotation, "annotator", None)
