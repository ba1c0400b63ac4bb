"""Label Studio's API: signing in with either kind of token, and fetching tasks."""

import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, TypeVar

from nerdiag.core.errors import ServerError
from nerdiag.core.progress import Progress
from nerdiag.formats.labelstudio.own_work import is_pushed
from nerdiag.servers.address import Address
from nerdiag.servers.connection import Connection, Refused, printable
from nerdiag.servers.logins import LABEL_STUDIO, Login, find_login, keep_token, login_needed, token_of

T = TypeVar("T")
Task = dict[str, Any]

PAGE_SIZE = 100
_STARTS = 3
# The rest are the columns of the tool's own table, and ages in words, which would differ in every pull.
_TASK_KEYS = ("id", "data", "meta", "is_labeled", "overlap", "created_at", "updated_at")
_NOT_KEPT = ("created_ago", "created_username")


class LabelStudio:
    """One project, as the owner of a token sees it."""

    def __init__(self, connection: Connection, number: int, login: Login) -> None:
        self.connection, self.number, self._login = connection, number, login
        self.token = token_of(login, LABEL_STUDIO, connection.server)
        connection.hide(self.token)
        # A personal token is a JWT, which buys one that lasts five minutes. A legacy token is sent as it is.
        self._is_personal = self.token.count(".") == 2
        self._sign_in()
        try:
            self.project = self.ask(dict, "GET", f"/api/projects/{number}/")
        except Refused as refusal:
            raise ServerError(
                f"Label Studio at {connection.server} has no project {number} that this token's owner may "
                f"see (status {refusal.status}). Check the address, and whose token it is."
            ) from None
        self.title = printable(self.project.get("title") or number)
        self.warnings = keep_token(connection.server, self.token) if login.keep else ()

    def ask(self, kind: type[T], method: str, path: str, body: Any = None, **query: Any) -> T:
        """For a request that does no harm if it arrives twice."""
        for one in self.connection.tries():
            with one:
                reply = self.ask_once(kind, method, path, body, **query)
        return reply

    def ask_once(self, kind: type[T], method: str, path: str, body: Any = None, **query: Any) -> T:
        may_renew = self._is_personal
        while True:
            try:
                return self.connection.ask_once(kind, method, path, body, **query)
            except Refused as refusal:
                if refusal.status != 401:
                    raise
                if not may_renew:
                    raise self._not_accepted(refusal) from None
            may_renew = False
            self._sign_in()

    def _sign_in(self) -> None:
        if not self._is_personal:
            return self.connection.authorize("Token", self.token)
        self.connection.authorize("", "")
        try:
            reply = self.connection.ask(dict, "POST", "/api/token/refresh/", {"refresh": self.token})
        except Refused as refusal:
            raise self._not_accepted(refusal) from None
        access = Login(str(reply.get("access")), origin="that the server sent")
        return self.connection.authorize("Bearer", token_of(access, LABEL_STUDIO, self.connection.server))

    def _not_accepted(self, refusal: Refused) -> ServerError:
        server, said = self.connection.server, refusal.detail.rstrip(".")
        fact = f"Label Studio at {server} did not accept the token {self._login.origin} ({said})."
        return login_needed(LABEL_STUDIO, server, fact)

    def tasks(self, *, drafts: bool = True) -> list[Task]:
        """Every task with its work, by id. Without `drafts`, only those of tasks with gold are fetched."""
        for _ in range(_STARTS):
            if (listed := self._listed()) is not None:
                break
        else:
            raise ServerError("Tasks were deleted again and again while they were fetched. Try again later.")
        tasks = list(map(self._kept, listed))
        drafted = [
            task
            for task, one in zip(tasks, listed, strict=True)
            if one.get("draft_exists") and (drafts or any(map(is_pushed, task["annotations"])))
        ]
        for done, task in enumerate(drafted):
            self.connection.report("Fetching drafts", 0.9 + 0.1 * done / len(drafted))
            task["drafts"] = self._drafts(task)
        return tasks

    def some_tasks(self, ids: Sequence[int]) -> dict[int, Task]:
        """By the list, since asking for one task makes a connected model predict it."""
        query = json.dumps({"selectedItems": {"all": False, "included": list(ids)}})
        return {
            task["id"]: self._kept(task)
            | ({"drafts": self._drafts(task)} if task.get("draft_exists") else {})
            for task in self._page(1, query=query)[0]
        }

    def _drafts(self, task: Task) -> list[dict[str, Any]]:
        """The list of tasks has only the drafts of the token's owner."""
        return self._works(self.ask(list, "GET", f"/api/tasks/{task['id']}/drafts"))

    def _listed(self) -> list[Task] | None:
        """None if tasks were deleted meanwhile, which moves others onto the pages that were read already."""
        found: dict[int, Task] = {}
        page = expected = 0
        while not page or len(found) < expected:
            self.connection.report("Fetching tasks", 0.9 * len(found) / max(expected, 1))
            tasks, total = self._page(page := page + 1)
            before = len(found)
            found |= {task["id"]: task for task in tasks}
            if total < expected or (total and len(found) == before):
                return None
            expected = total
        return [found[number] for number in sorted(found)]

    def _page(self, page: int, **more: str) -> tuple[list[Task], int]:
        # Resolved addresses of cloud storage are signed, and as good as a key.
        query = {"project": self.number, "fields": "all", "resolve_uri": "false", "page_size": PAGE_SIZE}
        try:
            reply = self.ask(dict, "GET", "/api/tasks/", **query, page=page, **more)
        except Refused as refusal:
            if refusal.status == 404 and page > 1:
                return [], 0
            raise
        tasks = self._objects(reply.get("tasks"))
        if type(reply.get("total")) is not int or not all(isinstance(one.get("data"), dict) for one in tasks):
            raise self._strange()
        return tasks, reply["total"]

    def _kept(self, task: Task) -> Task:
        kept = {key: task[key] for key in _TASK_KEYS if key in task}
        return kept | {key: self._works(task.get(key)) for key in ("annotations", "predictions")}

    def _works(self, given: Any) -> list[dict[str, Any]]:
        """Annotations, drafts or predictions, with each author's e-mail address beside their number."""
        works = []
        for one in sorted(self._objects(given), key=lambda one: one["id"]):
            works.append({key: value for key, value in one.items() if key not in _NOT_KEPT})
            # It reads "First Last address, number".
            names = str(one.get("created_username")).rpartition(",")[0].split()
            if type(one.get("completed_by")) is int and names and "@" in names[-1]:
                works[-1]["completed_by"] = {"id": one["completed_by"], "email": names[-1]}
        return works

    def _objects(self, given: Any) -> list[dict[str, Any]]:
        if isinstance(given, list) and all(isinstance(x, dict) and type(x.get("id")) is int for x in given):
            return given
        raise self._strange()

    def _strange(self) -> ServerError:
        return ServerError(
            f"{self.connection.server} sent tasks in a shape that nerdiag does not know. "
            "Export the project as JSON in the browser, and open that file."
        )


@contextmanager
def signed_in(address: Address, login: Login | None, progress: Progress) -> Iterator[LabelStudio]:
    with Connection(address.server, progress) as connection:
        yield LabelStudio(connection, address.project, login or find_login(LABEL_STUDIO, address.server))
