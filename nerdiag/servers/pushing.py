"""A push: what it would do, in words, and doing just that.

Each task is read again just before it is written, so a push can be repeated. Two pushes at the same moment
may each add a task's rework; the next push removes one.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

from nerdiag.core.errors import LoginNeeded, ServerError
from nerdiag.core.wording import count, listing
from nerdiag.servers.address import Address
from nerdiag.servers.changes import Change, Wanted, changes
from nerdiag.servers.connection import Refused, printable
from nerdiag.servers.labelstudio import LabelStudio, Task
from nerdiag.servers.tabs import add_tab, without_tab

_MEANWHILE = "the task has changed on the server since this push was shown"
_VERBS = {
    "add": ("add to {}", "added to {}"),
    "update": ("update on {}", "updated on {}"),
    "remove": ("remove from {}, where it is no longer due", "removed from {}, where it is no longer due"),
    "same": ("already on {}", "already on {}"),
}


@dataclass(frozen=True)
class ProjectPush:
    """A push to one project. `tabs` are the annotators who get one, and `notes` say what else to know."""

    address: Address
    title: str
    user: str
    wanted: Mapping[int, Wanted]
    changes: Sequence[Change]
    tabs: Sequence[str]
    notes: Sequence[str]
    is_done: bool = False

    @property
    def writes(self) -> bool:
        return bool(self.tabs) or any(one.request for one in self.changes)

    @property
    def heading(self) -> str:
        return f"“{self.title}” at {self.address}, as {self.user}"

    @property
    def effects(self) -> list[str]:
        verbs: dict[str | None, Counter[str]] = defaultdict(Counter)
        for one in sorted(self.changes, key=lambda one: one.annotator or ""):
            if one.verb != "refuse":
                verbs[one.annotator][one.verb] += 1
        lines = []
        for name, own in verbs.items():
            parts = [
                words[self.is_done].format(count(own[v], "task")) for v, words in _VERBS.items() if own[v]
            ]
            what = f"Rework for {printable(name)}" if name else "Gold, as ground truth"
            lines.append(f"{what}: {'; '.join(parts)}.")
        if self.tabs:
            tabs = listing([f"“Rework: {printable(name)}”" for name in self.tabs])
            lines.append(
                f"{'New tabs' if len(self.tabs) > 1 else 'A new tab'} in the table of tasks: {tabs}."
            )
        return lines

    @property
    def refusals(self) -> list[str]:
        tasks: dict[tuple[str | None, str], list[str]] = defaultdict(list)
        for one in self.changes:
            if one.verb == "refuse":
                tasks[one.annotator, one.reason].append(str(one.task))
        lines = []
        for (name, reason), ids in tasks.items():
            what, where = f"rework for {name}" if name else "gold", "tasks" if len(ids) > 1 else "task"
            lines.append(printable(f"No {what} on {where} {listing(ids, 8)}: {reason}."))
        return lines


def plan(
    client: LabelStudio, tasks: Iterable[Task], wanted: Mapping[int, Wanted], notes: Sequence[str]
) -> ProjectPush:
    """It only reads."""
    found = [one for task in tasks for one in changes(task, wanted[task["id"]])]
    due = {one.annotator for one in found if one.annotator and one.verb in ("add", "update", "same")}
    user = printable(client.ask(dict, "GET", "/api/current-user/whoami").get("email"))
    changing = {one.task: wanted[one.task] for one in found if one.request}
    address = Address(client.connection.server, client.number)
    return ProjectPush(address, client.title, user, changing, found, without_tab(client, sorted(due)), notes)


def carry_out(client: LabelStudio, push: ProjectPush) -> ProjectPush:
    """Each task is read again just before it is written, and nothing is done that was not shown."""
    done = list(push.changes)
    writing = [at for at, one in enumerate(done) if one.request]
    for sent, at in enumerate(writing):
        client.connection.report("Pushing", sent / len(writing))
        try:
            done[at] = _make(client, done[at], push.wanted[done[at].task])
        except LoginNeeded:
            raise
        except ServerError as error:
            made = f"{sent:,} of {count(len(writing), 'change')}"
            raise ServerError(f"{error} The push stopped after {made}. Push again for the rest.") from None
    for name in push.tabs:
        add_tab(client, name)
    return replace(push, changes=done, is_done=True)


def _make(client: LabelStudio, shown: Change, wanted: Wanted) -> Change:
    """After a lost reply, the task tells whether the request arrived."""
    for one in client.connection.tries():
        with one:
            task = client.some_tasks([shown.task]).get(shown.task)
            now = [c for c in changes(task, wanted) if c.annotator == shown.annotator] if task else []
            due = next((c for c in now if c.verb == shown.verb), None)
            if due and due.request:
                try:
                    client.ask_once(dict, *due.request)
                except Refused as refusal:
                    # 409 says that an earlier try has arrived after all.
                    if refusal.status != 409:
                        return replace(shown, verb="refuse", reason=f"Label Studio says “{refusal.detail}”")
            elif refused := next((c for c in now if c.verb == "refuse"), None):
                return refused
            elif shown.verb != "remove" and not any(c.verb == "same" for c in now):
                return replace(shown, verb="refuse", reason=_MEANWHILE)
    return shown
