"""doccano's API: signing in, and its export of each member's work."""

import json
import time
from typing import Any, TypeVar
from urllib.parse import quote

from nerdiag.core.errors import InputError, ServerError
from nerdiag.corpus.gold_sources import fingerprint
from nerdiag.formats.common.archives import open_zip
from nerdiag.formats.common.contract import GOLD_FIELD, REWORK_FIELD
from nerdiag.formats.common.source import Source
from nerdiag.servers.connection import Connection, Refused, printable
from nerdiag.servers.logins import DOCCANO, Login, keep_token, login_needed, token_of

T = TypeVar("T")

POLL_SECONDS, EXPORT_SECONDS = 0.5, 300
LABELS_FILE = "label_config.json"
_WORK_KEYS = ("label", "entities", "cats", "relations", "Comments")


class Doccano:
    """One project, as one of its administrators sees it."""

    def __init__(self, connection: Connection, number: int, login: Login) -> None:
        self.connection, self._login, self._path = connection, login, f"/v1/projects/{number}"
        connection.hide(login.secret)
        if login.user:
            account = {"username": login.user, "password": login.secret}
            try:
                reply = connection.ask(dict, "POST", "/v1/auth/login/", account)
            except Refused:
                raise self._login_needed(f"did not accept the name and password {login.origin}") from None
            login = Login(str(reply.get("key")), origin="that the server sent")
        self.token = token_of(login, DOCCANO, connection.server)
        connection.authorize("Token", self.token)
        self.title = printable(self._ask(dict, "GET", self._path).get("name") or number)
        self.warnings = keep_token(connection.server, self.token) if self._login.keep else ()

    def files(self) -> dict[str, bytes]:
        """Each member's documents, and the labels."""
        everything, confirmed = self._export(0.0, confirmed=False), self._export(0.5, confirmed=True)
        files = {}
        for name, lines in everything.items():
            if read := _read_by_member(lines, {item["id"] for _, item in confirmed.get(name, ())}):
                files[name] = b"\n".join(read) + b"\n"
        labels = self._ask(list, "GET", f"{self._path}/span-types")
        return files | ({LABELS_FILE: json.dumps(labels, indent=1).encode()} if labels else {})

    def _export(self, done: float, *, confirmed: bool) -> dict[str, list[tuple[bytes, dict[str, Any]]]]:
        self.connection.report("Waiting for doccano's export", done)
        path, wanted = f"{self._path}/download", {"format": "JSONL", "exportApproved": confirmed}
        job, server = str(self._ask(dict, "POST", path, wanted).get("task_id")), self.connection.server
        end = time.monotonic() + EXPORT_SECONDS
        while not (state := self._ask(dict, "GET", f"/v1/tasks/status/{quote(job, safe='')}")).get("ready"):
            if time.monotonic() > end:
                raise ServerError(
                    f"doccano at {server} has not made its export after {EXPORT_SECONDS} seconds. "
                    "Check that its task queue, `doccano task`, is running."
                )
            self.connection.wait(POLL_SECONDS)
        advice = "Try its Export Dataset page, and open the file that you get."
        if state.get("error"):
            raise ServerError(f"doccano at {server} failed to export the project. {advice}")
        try:
            members = open_zip(self._ask(bytes, "GET", path, taskId=job), server).iterdir()
            return {
                member.name: [(line, _document(line)) for line in Source(member).data.splitlines() if line]
                for member in sorted(members, key=lambda member: member.name)
            }
        except (InputError, ValueError):
            raise ServerError(f"{server} sent something other than doccano's export. {advice}") from None

    def _ask(self, kind: type[T], method: str, path: str, body: Any = None, **query: Any) -> T:
        try:
            return self.connection.ask(kind, method, path, body, **query)
        except Refused as refusal:
            if refusal.status not in (401, 403, 404):
                raise
        # doccano answers 403 to a wrong token, to a mere annotator, and about a project that it lacks.
        try:
            self.connection.ask(dict, "GET", "/v1/me")
        except Refused:
            raise self._login_needed(f"did not accept the token {self._login.origin}") from None
        raise self._login_needed(f"has no project {self._path.rpartition('/')[2]} that this user may export")

    def _login_needed(self, fact: str) -> ServerError:
        return login_needed(DOCCANO, self.connection.server, f"doccano at {self.connection.server} {fact}.")


def _document(line: bytes) -> dict[str, Any]:
    item = json.loads(line)
    if not isinstance(item, dict) or not isinstance(item.get("id"), int | str):
        raise ValueError("This is no document.")
    return item


def _read_by_member(lines: list[tuple[bytes, dict[str, Any]]], confirmed: set[Any]) -> list[bytes]:
    """An export lists every document for every member, so one that they never opened looks like an empty one.

    Where a member confirms most of what they mark, an empty document counts only if they confirmed it. Spans
    on what nerdiag wrote came with an import, and say nothing of that habit.
    """
    worked = [item for _, item in lines if any(item.get(key) for key in _WORK_KEYS)]
    marked = {item["id"] for item in worked if not (item.get(GOLD_FIELD) or item.get(REWORK_FIELD))}
    confirms = 2 * len(marked & confirmed) >= len(marked)
    read = confirmed | {item["id"] for item in worked}
    # Gold that has no span shows only in its field.
    read |= {item["id"] for _, item in lines if worked and item.get(GOLD_FIELD) == fingerprint(())}
    return [line for line, item in lines if not confirms or item["id"] in read]
