"""What a push wants on a task, and which requests would bring that about without touching anyone's work."""

import uuid
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from nerdiag.formats.labelstudio.own_work import (
    as_gold,
    done_version,
    is_pushed,
    rework_version,
    reworker,
    seal,
)
from nerdiag.servers.labelstudio import Task

Result = list[dict[str, Any]]
Verb = Literal["add", "update", "remove", "same", "refuse"]

TEXT_CHANGED = "the text has changed on the server since it was pulled"
_OTHERS_TRUTH = "someone's annotation is the ground truth, and would lose that mark"
_EDITED = "nerdiag's gold was changed by hand in Label Studio; delete it there to push it again"
_DRAFTED = (
    "someone has an unsaved change to gold, which an update would erase; delete that gold to push it again"
)
WAITING = "more annotators are due, and gold would count as one of them"


@dataclass(frozen=True)
class Held:
    """Why something cannot go onto a task."""

    reason: str


@dataclass
class Wanted:
    """`data` is the task's as the results were made for it. `rework` is by annotator, or None to leave it."""

    data: Any
    gold: Result | Held | None = None
    rework: dict[str, Result | Held] | None = None
    incomplete: bool = False


@dataclass(frozen=True)
class Change:
    """Of a task's gold or, with an `annotator`, of their rework. A refusal has a `reason`."""

    task: int
    annotator: str | None
    verb: Verb
    reason: str = ""
    request: tuple[str, str, Any] | None = field(default=None, repr=False, compare=False)


def changes(task: Task, wanted: Wanted) -> list[Change]:
    found = [*_gold(task, wanted), *_rework(task, wanted.rework)]
    if task["data"] == wanted.data:
        return found
    return [Change(one.task, one.annotator, "refuse", TEXT_CHANGED) for one in found]


def _gold(task: Task, wanted: Wanted) -> Iterator[Change]:
    if (result := wanted.gold) is None:
        return
    number, works = task["id"], task["annotations"]
    own = next(filter(is_pushed, works), None)
    if isinstance(result, Held):
        yield Change(number, None, "refuse", result.reason)
    elif own and not (own.get("ground_truth") and own["import_id"] == seal(own.get("result"))):
        yield Change(number, None, "refuse", _EDITED)
    elif own and own["result"] == result:
        yield Change(number, None, "same")
    elif own and any(draft.get("annotation") == own["id"] for draft in task.get("drafts", ())):
        yield Change(number, None, "refuse", _DRAFTED)
    elif own:
        # Naming `ground_truth` would take that mark from all others.
        body = {"result": result, "import_id": seal(result)}
        yield Change(number, None, "update", request=("PATCH", f"/api/annotations/{own['id']}/", body))
    elif any(one.get("ground_truth") for one in works):
        yield Change(number, None, "refuse", _OTHERS_TRUTH)
    elif not task.get("is_labeled") and not wanted.incomplete:
        yield Change(number, None, "refuse", WAITING)
    else:
        # The server takes no second annotation with this id, even from a push that runs at the same time.
        unique = uuid.uuid5(uuid.NAMESPACE_URL, f"nerdiag:gold:{number}:{task.get('created_at')}")
        body = as_gold(result) | {"import_id": seal(result), "unique_id": str(unique)}
        yield Change(number, None, "add", request=("POST", f"/api/tasks/{number}/annotations/", body))


def _rework(task: Task, wanted: Mapping[str, Result | Held] | None) -> Iterator[Change]:
    """As predictions: they count as nobody's work, and leave the task's state as it is."""
    if wanted is None:
        return
    number, there = task["id"], dict[str, dict[str, Any]]()
    for one in task["predictions"]:
        if (name := reworker(one)) is None:
            continue
        if name in wanted and name not in there:
            there[name] = one
        else:
            # Deleting one would alter an annotation that was copied from it.
            path, body = (
                f"/api/predictions/{one['id']}/",
                {"task": number, "model_version": done_version(name)},
            )
            is_parent = any(work.get("parent_prediction") == one["id"] for work in task["annotations"])
            yield Change(
                number, name, "remove", "", ("PATCH", path, body) if is_parent else ("DELETE", path, None)
            )
    for name, result in wanted.items():
        if isinstance(result, Held):
            yield Change(number, name, "refuse", result.reason)
        elif name not in there:
            body = {"task": number, "model_version": rework_version(name), "result": result}
            yield Change(number, name, "add", request=("POST", "/api/predictions/", body))
        elif there[name]["result"] != result:
            path = f"/api/predictions/{there[name]['id']}/"
            yield Change(number, name, "update", request=("PATCH", path, {"task": number, "result": result}))
        else:
            yield Change(number, name, "same")
