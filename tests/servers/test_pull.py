"""Pulling, against the real tools' recorded replies."""

import base64
import io
import json
import logging
import shutil
import ssl
import subprocess
import sys
import time
import zipfile
from pathlib import Path

import pytest

import nerdiag
from nerdiag import Cancelled, InputError, NerdiagError, OutputError, Project, ServerError
from nerdiag.corpus.gold_sources import fingerprint
from nerdiag.servers import doccano
from tests.integration.team import TEXTS, WORK, places, regions
from tests.servers.replay import HANG_UP, LEGACY, PASSWORD, PERSONAL, LabelStudioReplay, reply_of, web_page
from tests.support import run

TEAM = {name: {TEXTS[at]: places(at, marks) for at, marks in work.items()} for name, work in WORK.items()}


def work_in(source, **options):
    corpus, found = nerdiag.load(source, **options), {}
    for doc, layer, work in corpus.annotations():
        if corpus.layers[layer].role == "annotator":
            own = found.setdefault(corpus.layers[layer].name.removesuffix("@example.org"), {})
            own[corpus.documents[doc].text] = sorted((s.start, s.end, s.label) for s in work.spans)
    return found


def pull(replay, output="tasks.json", **more):
    return nerdiag.pull(replay.address, output=output, **more)


def test_label_studio_gives_names_skips_drafts_predictions_and_the_config(studio):
    done = run("pull", f"{studio.address}/data?tab=1", "-o", "tasks.json")
    assert "7 tasks, 16 annotations, 1 skip, 2 drafts and 1 prediction" in done.stdout
    assert work_in("tasks.json") == TEAM
    assert nerdiag.load("tasks.json").names("model") == ["tagger-1"]
    drafts = {TEXTS[5]: [(24, 28, "LOC")], TEXTS[6]: []}
    assert work_in("tasks.json", drafts=True) == TEAM | {"ben": TEAM["ben"] | drafts}
    assert Path("tasks.config.xml").read_text().startswith(studio.project["label_config"])
    assert [one.code for one in nerdiag.load("tasks.json").notices if one.level != "info"] == []
    assert studio.writes == []


def test_a_tool_under_a_prefix():
    with LabelStudioReplay("/tools/ls") as replay:
        assert work_in(pull(replay, token=LEGACY)) == TEAM


def test_a_personal_token_is_renewed_whenever_it_expires_and_is_kept_nowhere(studio, caplog, tmp_path):
    def expire(request):
        if request.path == "/api/tasks/" and len(studio.requests) % 2:
            studio.access = None

    studio.mishap = lambda request: expire(request) if studio.requests[-2:][0].method == "GET" else None
    with caplog.at_level(logging.DEBUG):
        Project.create("work.nerdiag", fetched := pull(studio, token=f"Bearer {PERSONAL}\n")).close()
    assert work_in("work.nerdiag") == TEAM
    assert sum(one.method == "POST" for one in studio.requests) > 1
    kept = b"".join(path.read_bytes() for path in tmp_path.rglob("*") if path.is_file())
    assert "made.up" not in f"{kept}{caplog.text}{fetched!r}"


@pytest.mark.parametrize("token", ["wrong-secret", "wrong.personal.secret", "two secret\nlines"])
def test_a_wrong_token_is_named_by_where_it_came_from(studio, monkeypatch, token):
    monkeypatch.setenv("LABEL_STUDIO_API_KEY", token)
    done = run("pull", studio.address, "-o", "tasks.json")
    assert (done.exit_code, "token in LABEL_STUDIO_API_KEY" in done.stderr) == (2, True)
    assert "secret" not in done.stderr


def test_a_server_that_repeats_the_token_is_not_quoted(studio):
    studio.mishap = lambda one: one.authorization and reply_of({"detail": f"\x1b[2J{one.authorization}"}, 401)
    with pytest.raises(ServerError, match=r"\( \[2JToken …\)"):
        pull(studio)


def test_the_keyring_has_a_token_for_each_server(studio, monkeypatch, ring):
    monkeypatch.delenv("LABEL_STUDIO_API_KEY")
    ring["nerdiag", "http://127.0.0.1:1"] = "another"
    with pytest.raises(ServerError, match=f"keyring set nerdiag {studio.server}"):
        pull(studio)
    assert {one.authorization for one in studio.requests} == {""}
    ring["nerdiag", studio.server] = LEGACY
    assert work_in(pull(studio)) == TEAM


def test_a_terminal_asks_for_the_token_and_may_keep_it(studio, monkeypatch, ring):
    monkeypatch.delenv("LABEL_STUDIO_API_KEY")
    monkeypatch.setattr("nerdiag.cli.signing_in.at_terminal", lambda: True)
    monkeypatch.setattr("click.prompt", lambda *_, hide_input, err: LEGACY)
    monkeypatch.setattr("click.confirm", lambda *_, err: True)
    assert run("pull", studio.address, "-o", "tasks.json").exit_code == 0
    assert ring == {("nerdiag", studio.server): LEGACY}


def test_passing_failures_are_tried_again(studio):
    failures = [web_page(502), HANG_UP, None, web_page(429, **{"Retry-After": "0"})]
    studio.mishap = lambda one: failures.pop(0) if failures and one.path == "/api/tasks/" else None
    assert (work_in(pull(studio)), failures) == (TEAM, [])


def test_a_long_pause_can_be_cancelled(studio):
    def progress(stage, done):
        if time.monotonic() > end:
            raise Cancelled

    studio.mishap, end = lambda _: web_page(429, **{"Retry-After": "9999"}), time.monotonic() + 0.2
    with pytest.raises(Cancelled):
        pull(studio, progress=progress)
    assert len(studio.requests) == 1


def test_a_task_deleted_between_pages_hides_no_other(studio):
    def delete(request):
        if request.query.get("page") == "2" and len(studio.tasks) == 7:
            del studio.tasks[0]

    studio.mishap = delete
    assert [document.text for document in nerdiag.load(pull(studio)).documents] == TEXTS[1:]


@pytest.mark.parametrize(
    ("reply", "said"),
    [
        (web_page(200), "answered with a web page"),
        (web_page(403), "a proxy or a sign-in page"),
        (web_page(503), "busy or out of order"),
        (HANG_UP, "gave no whole reply"),
        (reply_of({"tasks": [{"id": "x"}], "total": 1}), "in a shape"),
        (reply_of({"tasks": [], "total": 0}), "has no tasks"),
    ],
)
def test_a_failure_halfway_leaves_the_earlier_pull(studio, reply, said):
    before = pull(studio).files[0].read_bytes()
    studio.mishap = lambda one: one.path == "/api/tasks/" and reply
    done = run("pull", "tasks.json")
    assert (done.exit_code, said in done.stderr) == (2, True), done.stderr
    assert Path("tasks.json").read_bytes() == before


def test_a_server_that_is_down_has_no_such_project_or_is_neither_tool(studio):
    with pytest.raises(ServerError, match="has no project 999"):
        nerdiag.pull(f"{studio.server}/projects/999", output="tasks.json")
    studio.mishap = lambda _: web_page(200)
    with pytest.raises(ServerError, match="answered with a web page"):
        pull(studio)
    with LabelStudioReplay() as stopped:
        pass
    with pytest.raises(ServerError, match=r"Cannot reach .* that the server is running"):
        pull(stopped)


def test_no_redirect_is_followed(studio):
    with LabelStudioReplay() as other:
        studio.mishap = lambda one: one.authorization and web_page(307, Location=f"{other.server}/in?key=1")
        with pytest.raises(ServerError, match=f"redirects to {other.server}/in, and"):
            pull(studio)
    assert other.requests == []


@pytest.mark.skipif(not shutil.which("openssl"), reason="needs openssl")
def test_a_certificate_must_be_trusted(studio, monkeypatch):
    with pytest.raises(ServerError, match="No secure connection"):
        nerdiag.pull(studio.address.replace("http", "https"), output="tasks.json")
    make = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key -out cert -subj /CN=test"
    subprocess.run(["openssl", *make.split(), "-addext", "subjectAltName=IP:127.0.0.1"], check=True)
    (tls := ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)).load_cert_chain("cert", "key")
    with LabelStudioReplay(tls=tls) as secure:
        with pytest.raises(ServerError, match="cannot be trusted"):
            pull(secure)
        assert secure.requests == []
        monkeypatch.setenv("SSL_CERT_FILE", "cert")
        assert work_in(pull(secure)) == TEAM


def test_without_the_extra_it_says_what_to_install(studio, monkeypatch):
    monkeypatch.setitem(sys.modules, "httpx2", None)
    with pytest.raises(NerdiagError, match=r"\[servers\]"):
        pull(studio)


@pytest.mark.parametrize("name", ["tasks.json", "tasks.config.xml"])
@pytest.mark.parametrize("is_edited", [False, True])
def test_a_file_that_the_user_made_or_edited_is_never_replaced(studio, name, is_edited):
    if is_edited:
        pull(studio)
    own = Path(name).read_bytes().replace(b"PER", b"PERSON") if is_edited else b"[]"
    Path(name).write_bytes(own)
    with pytest.raises(OutputError, match="never overwrites your own work"):
        pull(studio)
    assert Path(name).read_bytes() == own


def test_another_projects_pull_is_not_replaced_and_the_suffix_must_fit(studio):
    pull(studio)
    with LabelStudioReplay() as other, pytest.raises(OutputError, match="from another project"):
        pull(other)
    with pytest.raises(InputError, match=r"ends in \.json"):
        pull(studio, "tasks.zip")


@pytest.mark.parametrize("route", ["Python", "command"])
@pytest.mark.parametrize("given", ["in/tasks.json", "in"])
def test_a_reload_fetches_again_and_opening_does_not(studio, route, given):
    pull(studio, "in/tasks.json")
    studio.requests.clear()
    with Project.create("work.nerdiag", given) as project:
        site = next(site for site in project.open_sites() if site.text == TEXTS[0])
        project.decide(site, site.spans["ana@example.org"])
        project.reload(pull=False)
        assert (nerdiag.agree(project), studio.requests)[1] == []
        studio.annotation(3, "cai")["result"] = regions(3, WORK["ana"][3])
        said = "\n".join(project.reload()) if route == "Python" else run("pull", "work.nerdiag").stdout
        assert said.startswith("Pulled “Harbour news”")
        assert [site.text for site in project.open_sites()] == [TEXTS[1]]


def test_someone_elses_project_cannot_send_the_token_anywhere(studio, tmp_path):
    Project.create("work.nerdiag", pull(studio)).close()
    (tmp_path / "config" / "servers.txt").unlink()
    studio.requests.clear()
    with Project.open("work.nerdiag") as project, pytest.raises(ServerError, match="you have not given"):
        project.reload(token=LEGACY)
    for name in ("work.nerdiag", "tasks.json"):
        assert f"nerdiag pull {studio.address} -o" in run("pull", name).stderr
    assert studio.requests == []
    pull(studio)
    assert run("pull", "work.nerdiag").exit_code == 0


def test_doccano_counts_an_empty_document_only_if_it_was_confirmed(doccano_server, monkeypatch):
    monkeypatch.setenv("DOCCANO_USERNAME", "lead")
    monkeypatch.setenv("DOCCANO_PASSWORD", PASSWORD)
    address = doccano_server.address.replace("/projects", "/fr/projects") + "/dataset?limit=10"
    with Project.create("work.nerdiag", nerdiag.pull(address, output="work.zip")) as project:
        assert work_in(project) == TEAM
        assert project.reload()[0].endswith("6 documents of ana, 5 documents of ben and 5 documents of cai.")
    assert PASSWORD.encode() not in Path("work.zip").read_bytes()


def test_importing_into_doccano_makes_no_annotator_and_pull_takes_an_answer(doccano_server, monkeypatch):
    monkeypatch.setenv("DOCCANO_TOKEN", "made-up-key")
    Project.create("work.nerdiag", pull(doccano_server, "work.zip")).close()
    reply, content = doccano_server.replies["everything"], io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(base64.b64decode(reply["base64"]))) as archive:
        files = {name: list(map(json.loads, archive.read(name).splitlines())) for name in archive.namelist()}
    lines = [line | {"label": []} for line in files["ana.jsonl"]]
    copy = {"nerdiag_offsets": "utf16"}
    files["lead.jsonl"] = [
        *lines,
        lines[2] | copy | {"id": str(lines[2]["id"]), "nerdiag_gold": fingerprint([])},
        lines[3] | copy | {"id": str(lines[3]["id"]), "nerdiag_rework": "cai", "label": [[3, 10, "PER"]]},
    ]
    with zipfile.ZipFile(content, "w") as archive:
        for name, own in files.items():
            archive.writestr(name, "\n".join(map(json.dumps, own)))
    reply["base64"] = base64.b64encode(content.getvalue())
    assert run("pull", "work.nerdiag").exit_code == 2
    said = run("pull", "work.nerdiag", "--rework-of", "cai").stdout
    assert "2 documents of lead" in said and "Changed: cai in 1 document.\nNew: gold.\n" in said
    assert "goes with a .nerdiag project" in run("pull", "work.zip", "--rework-of", "cai").stderr


def test_doccano_keeps_every_document_of_members_who_confirm_nothing(doccano_server):
    zipfile.ZipFile(nothing := io.BytesIO(), "w").close()
    doccano_server.replies["confirmed"]["base64"] = base64.b64encode(nothing.getvalue())
    found = work_in(pull(doccano_server, "work.zip", token="made-up-key"), empty_read=True)
    assert found == {name: {text: own.get(text, []) for text in TEXTS} for name, own in TEAM.items()}


def test_doccanos_refusals(doccano_server, monkeypatch):
    with pytest.raises(ServerError, match="did not accept the token that you gave"):
        pull(doccano_server, "work.zip", token="wrong")
    with pytest.raises(ServerError, match="no project 9 that this user may export"):
        nerdiag.pull(f"{doccano_server.server}/projects/9", output="work.zip", token="made-up-key")
    monkeypatch.setenv("DOCCANO_USERNAME", "lead")
    monkeypatch.setenv("DOCCANO_PASSWORD", "wrong")
    with pytest.raises(ServerError, match="did not accept the name and password in DOCCANO_USERNAME"):
        pull(doccano_server, "work.zip")
    doccano_server.replies["everything"] = web_page(200)
    with pytest.raises(ServerError, match="other than doccano's export"):
        pull(doccano_server, "work.zip", token="made-up-key")
    doccano_server.polls = 10**9
    monkeypatch.setattr(doccano, "EXPORT_SECONDS", 0)
    with pytest.raises(ServerError, match="`doccano task`, is running"):
        pull(doccano_server, "work.zip", token="made-up-key")
