"""Servers on 127.0.0.1 that give the replies recorded from the real tools by `tests/integration/week.py`."""

import base64
import itertools
import json
import re
import threading
from contextlib import suppress
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit

FOLDER = Path(__file__).resolve().parents[1] / "fixtures" / "servers"
LEGACY, PERSONAL, PASSWORD = "0123456789abcdef", "made.up.refresh", "made-up-password"
HANG_UP = {"status": 0}


@dataclass
class Request:
    method: str
    path: str
    query: dict
    authorization: str
    body: object


def reply_of(body, status=200):
    return {"status": status, "type": "application/json", "json": body}


def web_page(status, **headers):
    return {"status": status, "type": "text/html", "text": "<html>Sign in</html>", "headers": headers}


class Replay:
    """`mishap(request)` may give a reply in the tool's place. `requests` has all that arrived."""

    recording = ""

    def __init__(self, prefix="", tls=None):
        self.replies = json.loads((FOLDER / f"{self.recording}.json").read_text(encoding="utf-8"))
        self.requests, self.prefix, self.mishap = [], prefix, lambda request: None
        self._http = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._http.replay = self
        if tls:
            self._http.socket = tls.wrap_socket(self._http.socket, server_side=True)
        self.server = f"http{'s' * bool(tls)}://127.0.0.1:{self._http.server_port}{prefix}"
        self.address = f"{self.server}/projects/{self.replies['project']['json']['id']}"
        threading.Thread(target=self._http.serve_forever, args=(0.01,), daemon=True).start()

    def __enter__(self):
        return self

    def __exit__(self, *problem):
        self._http.shutdown()
        self._http.server_close()


class _Handler(BaseHTTPRequestHandler):
    def answer(self):
        replay, url = self.server.replay, urlsplit(self.path)
        content = self.rfile.read(int(self.headers.get("content-length", 0)))
        request = Request(
            self.command,
            url.path.removeprefix(replay.prefix),
            dict(parse_qsl(url.query)),
            self.headers.get("authorization", ""),
            json.loads(content or "null"),
        )
        replay.requests.append(request)
        is_inside = url.path.startswith(replay.prefix)
        reply = replay.mishap(request) or (replay.answer(request) if is_inside else web_page(404))
        if reply is HANG_UP:
            return
        body = json.dumps(reply["json"]) if "json" in reply else reply.get("text", "")
        body = base64.b64decode(reply["base64"]) if "base64" in reply else body.encode()
        self.send_response(reply["status"])
        headers = {"Content-Type": reply.get("type"), "Content-Length": len(body), **reply.get("headers", {})}
        for name, value in headers.items():
            self.send_header(name, value)
        with suppress(OSError):
            self.end_headers()
            self.wfile.write(body)

    do_GET = do_POST = do_PATCH = do_DELETE = answer

    def log_message(self, *said):
        pass


class LabelStudioReplay(Replay):
    """Its `tasks` start as recorded. A write changes them as the real tool does, in the recorded shape."""

    recording = "labelstudio"
    page_size = 3

    def __init__(self, *given, **more):
        super().__init__(*given, **more)
        self.tasks, self.views = self.replies["tasks"]["json"]["tasks"], self.replies["views"]["json"]
        self.project = self.replies["project"]["json"]
        self.access, self._numbers, self._unique = None, itertools.count(1000), {}

    @property
    def writes(self):
        return [one for one in self.requests if one.method != "GET" and "token" not in one.path]

    def annotation(self, position, name):
        return next(one for one in self.tasks[position]["annotations"] if name in one["created_username"])

    def answer(self, request):
        replies, path = self.replies, request.path
        if path == "/api/token/refresh/":
            if request.body != {"refresh": PERSONAL}:
                return replies["wrong personal token"]
            self.access = f"made.up.access{next(self._numbers)}"
            return reply_of(replies["refresh"]["json"] | {"access": self.access})
        if not path.startswith("/api/"):
            return web_page(404)
        if request.authorization not in (f"Token {LEGACY}", f"Bearer {self.access}"):
            kind = request.authorization.partition(" ")[0]
            return replies[{"": "no token", "Token": "wrong token", "Bearer": "expired"}[kind]]
        if request.method != "GET":
            return self._write(request)
        if drafts := re.fullmatch(r"/api/tasks/(\d+)/drafts", path):
            return replies[f"drafts {drafts[1]}"]
        if path == "/api/tasks/":
            return self._page(request.query)
        names = {f"/api/projects/{self.project['id']}/": "project", "/api/dm/columns/": "columns"}
        return replies[
            (names | {"/api/dm/views/": "views", "/api/current-user/whoami": "whoami"}).get(
                path, "no project"
            )
        ]

    def _page(self, query):
        ids = json.loads(query["query"])["selectedItems"]["included"] if "query" in query else None
        tasks = [task for task in self.tasks if ids is None or task["id"] in ids]
        first = (int(query["page"]) - 1) * self.page_size
        if first and first >= len(tasks):
            return self.replies["past the end"]
        page = {"total": len(tasks), "tasks": tasks[first : first + self.page_size]}
        return reply_of(self.replies["tasks"]["json"] | page)

    def _write(self, request):
        body = dict(request.body or {})
        if request.path == "/api/dm/views/":
            return self._added(self.views, "view", body)
        tasks = {task["id"]: task for task in self.tasks}
        if request.path == "/api/predictions/":
            return self._added(tasks[body["task"]]["predictions"], "prediction", body)
        kind, number = re.match(r"/api/(\w+)/(\d+)/", request.path).groups()
        if kind == "tasks":
            task, unique = tasks[int(number)], body.pop("unique_id", object())
            if self._unique.get(unique) in task["annotations"]:
                return self.replies["annotation again"]
            reply = self._added(task["annotations"], "annotation", body | {"task": task["id"]})
            self._unique[unique] = work = reply["json"]
        else:
            task, work = next((t, one) for t in self.tasks for one in t[kind] if one["id"] == int(number))
            if request.method == "DELETE":
                task[kind].remove(work)
                return {"status": 204}
            work |= body
        for other in task["annotations"] if body.get("ground_truth") else ():
            other["ground_truth"] = other is work
        authors = {one["completed_by"] for one in task["annotations"] if not one["was_cancelled"]}
        task["is_labeled"] = len(authors) >= task["overlap"]
        return reply_of(work, 200 if request.method == "PATCH" else 201)

    def _added(self, others, name, body):
        others.append(self.replies[name]["json"] | body | {"id": next(self._numbers)})
        return reply_of(others[-1], 201)


class DoccanoReplay(Replay):
    recording = "doccano"
    polls = 2

    def answer(self, request):
        replies, path, own = (
            self.replies,
            request.path,
            f"/v1/projects/{self.replies['project']['json']['id']}",
        )
        if not path.startswith("/v1/"):
            return replies["page"]
        if path == "/v1/auth/login/":
            is_right = request.body == {"username": "lead", "password": PASSWORD}
            return replies["login" if is_right else "wrong password"]
        if request.authorization != f"Token {replies['login']['json']['key']}":
            return replies["wrong token" if request.authorization else "no token"]
        if path == f"{own}/download" and request.method == "POST":
            return reply_of({"task_id": "confirmed" if request.body["exportApproved"] else "everything"})
        if path == f"{own}/download":
            return replies[request.query["taskId"]]
        if path.startswith("/v1/tasks/status/"):
            is_ready = sum(one.path == path for one in self.requests) >= self.polls
            return reply_of(replies["not ready"]["json"] | {"ready": is_ready})
        return replies[
            {own: "project", f"{own}/span-types": "labels", "/v1/me": "me"}.get(path, "not allowed")
        ]
