"""Recording the real tools' replies, which `tests/servers/replay.py` serves in the quick suite."""

import base64
import json
import time
from pathlib import Path

import httpx2

from tests.integration.tools import Person

FOLDER = Path(__file__).resolve().parents[1] / "fixtures" / "servers"
_SECRETS = {"access": "made.up.access", "key": "made-up-key"}


def _kept(reply):
    kind = reply.headers.get("content-type", "").partition(";")[0]
    kept = {"status": reply.status_code, "type": kind}
    if kind == "application/json":
        body = reply.json()
        secrets = {key: value for key, value in _SECRETS.items() if isinstance(body, dict) and key in body}
        return kept | {"json": body | secrets if secrets else body}
    if "zip" in kind:
        return kept | {"base64": base64.b64encode(reply.content).decode()}
    return kept | {"text": reply.text[:80]}


def _write(name, replies):
    FOLDER.mkdir(exist_ok=True)
    lines = (
        f"{json.dumps(key)}: {json.dumps(_kept(one), ensure_ascii=False)}" for key, one in replies.items()
    )
    (FOLDER / f"{name}.json").write_text("{\n" + ",\n".join(lines) + "\n}\n", encoding="utf-8")


def record_label_studio(server, lead, token, number, ids):
    """What is written here is deleted again."""
    stranger, http = httpx2.Client(base_url=server, trust_env=False), lead.http
    project, listed = f"/api/projects/{number}/", {"project": number, "fields": "all", "resolve_uri": "false"}
    replies = {
        "no token": stranger.get(project),
        "wrong token": stranger.get(project, headers={"Authorization": "Token wrong"}),
        "expired": stranger.get(project, headers={"Authorization": "Bearer no.longer.valid"}),
        "wrong personal token": stranger.post("/api/token/refresh/", json={"refresh": "a.b.c"}),
        "refresh": stranger.post("/api/token/refresh/", json={"refresh": token}),
        "project": http.get(project),
        "whoami": http.get("/api/current-user/whoami"),
        "no project": http.get("/api/projects/999/"),
        "tasks": http.get("/api/tasks/", params=listed),
        "past the end": http.get("/api/tasks/", params=listed | {"page": 9}),
        **{f"drafts {task}": http.get(f"/api/tasks/{task}/drafts") for task in ids[5:]},
        "columns": http.get("/api/dm/columns/", params={"project": number}),
        "views": http.get("/api/dm/views/", params={"project": number}),
    }
    work = {"result": [], "unique_id": "00000000-0000-4000-8000-000000000000"}
    replies["annotation"] = http.post(f"/api/tasks/{ids[2]}/annotations/", json=work)
    replies["annotation again"] = http.post(f"/api/tasks/{ids[2]}/annotations/", json=work)
    replies["prediction"] = http.post("/api/predictions/", json={"task": ids[2], "result": []})
    replies["view"] = http.post("/api/dm/views/", json={"project": number, "data": {}})
    for name, path in (("annotation", "annotations"), ("prediction", "predictions"), ("view", "dm/views")):
        lead("DELETE", f"/api/{path}/{replies[name].json()['id']}/")
    _write("labelstudio", replies)


def record_doccano(server, lead, annotator, path, password):
    stranger, http, login = Person(server).http, lead.http, "/v1/auth/login/"
    replies = {
        "page": stranger.get("/api/projects/1/"),
        "no token": stranger.get(path),
        "wrong token": stranger.get(path, headers={"Authorization": "Token wrong"}),
        "wrong password": stranger.post(login, json={"username": "lead", "password": "wrong"}),
        "login": stranger.post(login, json={"username": "lead", "password": password}),
        "me": http.get("/v1/me"),
        "project": http.get(path),
        "labels": http.get(f"{path}/span-types"),
        "not allowed": annotator.http.post(f"{path}/download", json={"format": "JSONL"}),
        "not ready": http.get("/v1/tasks/status/none"),
    }
    for name, confirmed in (("everything", False), ("confirmed", True)):
        job = lead("POST", f"{path}/download", {"format": "JSONL", "exportApproved": confirmed})["task_id"]
        while not lead("GET", f"/v1/tasks/status/{job}")["ready"]:
            time.sleep(0.5)
        replies[name] = http.get(f"{path}/download", params={"taskId": job})
    _write("doccano", replies)
