"""Pushing, against Label Studio's recorded replies. `tests/integration/week.py` does it to the real tool."""

import copy
import json

import pytest

import nerdiag
from nerdiag import Cancelled, InputError, Project, ServerError, Span
from nerdiag.api import push as jobs
from nerdiag.formats.labelstudio.own_work import is_pushed, reworker
from tests.integration.team import TEXTS, WORK, places, regions
from tests.servers.replay import HANG_UP, PERSONAL, reply_of, web_page
from tests.support import run

ANA, BEN, CAI = (f"{name}@example.org" for name in WORK)


@pytest.fixture
def project(studio):
    """Ana is right at every site, and the one in the fourth text is flagged for another look."""
    with Project.create("work.nerdiag", nerdiag.pull(studio.address, output="tasks.json")) as made:
        made.sites = {TEXTS.index(site.text): site for site in made.open_sites()}
        for site in made.sites.values():
            made.decide(site, site.spans[ANA])
        made.flag(made.sites[3], "A private note", defer=False)
        yield made


def spans_of(work):
    values = [one["value"] for one in work["result"]]
    assert {(one["from_name"], one["to_name"]) for one in work["result"]} <= {("entity", "story")}
    return sorted((one["start"], one["end"], *one["labels"]) for one in values)


def gold_on(studio):
    found = [
        (at, one) for at, task in enumerate(studio.tasks) for one in task["annotations"] if is_pushed(one)
    ]
    assert len(dict(found)) == len(found) and all(one["ground_truth"] for _, one in found)
    return {at: spans_of(one) for at, one in found}


def rework_on(studio):
    return [
        (at, reworker(p)) for at, task in enumerate(studio.tasks) for p in task["predictions"] if reworker(p)
    ]


def peoples_work(studio):
    return copy.deepcopy(
        [
            (t["data"], t["is_labeled"], [one for one in t["annotations"] if not is_pushed(one)])
            for t in studio.tasks
        ]
    )


def refused(push, studio):
    ids = [task["id"] for task in studio.tasks]
    return {(ids.index(one.task), one.annotator): one.reason for one in push.changes if one.verb == "refuse"}


def assert_all_is_there_once(studio):
    assert gold_on(studio) == {at: places(at, WORK["ana"][at]) for at in range(4)}
    assert rework_on(studio) == [(3, ANA), (3, BEN), (3, CAI)]
    assert [view["data"]["title"] for view in studio.views] == [
        "Default",
        *(f"Rework: {n}" for n in (ANA, BEN, CAI)),
    ]


def test_nothing_is_written_without_a_yes(studio, project, monkeypatch):
    assert "Gold, as ground truth: add to 4 tasks." in str(nerdiag.push(project))
    assert (run("push", "work.nerdiag").exit_code, run("push", "work.nerdiag", "--dry-run").exit_code) == (
        2,
        0,
    )
    monkeypatch.setattr("nerdiag.cli.signing_in.at_terminal", lambda: True)
    monkeypatch.setattr("click.confirm", lambda *_, err: False)
    assert run("push", "work.nerdiag").stdout.endswith("Nothing was pushed.\n")
    assert studio.writes == []


def test_a_push_adds_gold_and_rework_once_and_leaves_everyones_work(studio, project):
    before = peoples_work(studio)
    said = run("push", "work.nerdiag", "--yes").stdout
    assert_all_is_there_once(studio)
    assert peoples_work(studio) == before
    assert "would lose that mark" in said and "more annotators are due" in said
    rework = studio.tasks[3]["predictions"][-1]
    assert spans_of(rework) == places(3, WORK["ana"][3])
    assert all(one["id"].startswith("nerdiag-rework-") for one in rework["result"])
    assert "Flagged" in json.dumps(rework) and "private" not in json.dumps(studio.tasks)
    studio.requests.clear()
    assert str(nerdiag.push(project, yes=True)).endswith("nothing to push.")
    project.reload()
    assert str(nerdiag.push(project, yes=True)).endswith("nothing to push.")
    assert studio.writes == []
    corpus = nerdiag.load(project)
    assert (corpus.names("annotator"), corpus.names("model"), project.open_sites()) == (
        [ANA, BEN, CAI],
        ["tagger-1"],
        [],
    )


def test_options_choose_what_goes(studio, project):
    nerdiag.push(project, yes=True, only="rework", notes=True)
    assert (gold_on(studio), "A private note" in json.dumps(studio.tasks)) == ({}, True)
    nerdiag.push(project, yes=True, only="gold", incomplete=True)
    assert (list(gold_on(studio)), len(rework_on(studio))) == ([0, 1, 2, 3, 5], 3)


def test_open_sites_keep_gold_off_their_task(studio):
    Project.create("work.nerdiag", nerdiag.pull(studio.address, output="tasks.json")).close()
    assert "No gold goes to 3 documents with 3 open sites." in str(nerdiag.push("work.nerdiag", yes=True))
    assert gold_on(studio) == {2: []}
    nerdiag.push("work.nerdiag", yes=True, open_sites="vote")
    assert gold_on(studio) == {at: places(at, WORK["ana"][at]) for at in range(4)}


def test_changed_gold_updates_only_what_nerdiag_wrote_and_nobody_edited(studio, project):
    nerdiag.push(project, yes=True)
    edited = studio.annotation(1, "lead")
    edited["result"][0]["value"]["labels"] = ["ORG"]
    # Ben makes a copy of gold his own.
    studio.annotation(0, "ben")["result"] = copy.deepcopy(studio.annotation(0, "lead")["result"])
    before = peoples_work(studio), copy.deepcopy(edited)
    for at in (0, 1):
        project.decide(project.sites[at], [])
    studio.requests.clear()
    done = nerdiag.push(project, yes=True)
    assert [(one.method, one.path) for one in studio.writes] == [
        ("PATCH", f"/api/annotations/{studio.annotation(0, 'lead')['id']}/")
    ]
    assert gold_on(studio)[0] == places(0, {"Ada Quill": "PER", "Oslo": "LOC"})
    assert (peoples_work(studio), edited) == before
    assert "changed by hand" in refused(done, studio)[1, None]


def test_gold_that_an_annotator_edited_comes_back_with_a_warning(studio, project):
    nerdiag.push(project, yes=True)
    assert not [line for line in project.reload() if "⚠" in line]
    gold, cai = studio.annotation(1, "lead"), studio.annotation(1, "cai")["completed_by"]
    gold.update(result=gold["result"][:1], updated_by=cai)
    assert (
        f"gold on task {studio.tasks[1]['id']} was changed in Label Studio by {CAI}" in project.reload()[-1]
    )
    corpus = nerdiag.load(project)
    assert len(corpus.annotation(1, corpus.layer_index("ground_truth")).spans) == 1
    assert (corpus.names("annotator"), project.open_sites()) == ([ANA, BEN, CAI], [])


def test_gold_is_not_updated_under_someones_draft(studio, project):
    nerdiag.push(project, yes=True)
    project.decide(project.sites[0], [])
    shown, task = jobs.plan(project, jobs.PushOptions(), {}), studio.tasks[0]
    task["draft_exists"] = True
    draft = {"id": 9, "annotation": studio.annotation(0, "lead")["id"], "result": []}
    studio.replies[f"drafts {task['id']}"] = reply_of([draft])
    studio.requests.clear()
    for push in (jobs.send(shown, {}), nerdiag.push(project)):
        assert "unsaved change" in refused(push, studio)[0, None]
    assert studio.writes == []


def test_rework_follows_the_project(studio, project):
    nerdiag.push(project, yes=True)
    studio.annotation(3, "cai").update(result=regions(3, {"Cy Moss": "PER"}), updated_at="2099")
    assert "reload first" in refused(nerdiag.push(project), studio)[3, CAI]
    project.undo()
    studio.annotation(3, "ben")["parent_prediction"] = copied = studio.tasks[3]["predictions"][1]["id"]
    nerdiag.push(project, yes=True)
    assert (rework_on(studio), [one["id"] for one in studio.tasks[3]["predictions"]]) == ([], [copied])
    assert nerdiag.load(nerdiag.pull(studio.address, output="tasks.json")).names("model") == ["tagger-1"]
    assert [one["model_version"] for one in studio.tasks[0]["predictions"]] == ["tagger-1"]


def test_a_copy_of_rework_brings_back_only_the_annotators_own_note(studio, project):
    studio.annotation(3, "ben")["result"][0]["meta"] = {"text": ["Sure?"]}
    project.reload()
    nerdiag.push(project, yes=True, notes=True)
    for rework in studio.tasks[3]["predictions"]:
        assert "A private note" in json.dumps(rework)
        studio.annotation(3, reworker(rework))["result"] = rework["result"]
    project.reload()
    spans = [span for _, _, work in nerdiag.load(project).annotations() for span in work.spans]
    # Ben's, and the same in gold.
    assert [span.attributes for span in spans if span.attributes] == [{"note": "Sure?"}] * 2


def test_a_task_whose_text_has_changed_or_gone_is_refused(studio, project):
    studio.tasks[3]["data"]["body"] += " Or so they say."
    gone = studio.tasks.pop(0)
    done = nerdiag.push(project, yes=True)
    assert (list(gold_on(studio)), rework_on(studio)) == ([0, 1], [])
    assert all("text has changed" in refused(done, studio)[2, name] for name in (None, ANA, BEN, CAI))
    assert f"no task for 1 document: {gone['id']}." in str(done)


def test_what_changes_between_the_preview_and_the_yes_is_refused(studio, project):
    shown = jobs.plan(project, jobs.PushOptions(only="gold"), {})
    studio.tasks[0]["data"]["body"] = "Another text"
    studio.annotation(1, "ben")["ground_truth"] = True
    studio.annotation(4, "ana")["ground_truth"] = False
    before = peoples_work(studio)
    jobs.send(shown, {})
    assert (list(gold_on(studio)), peoples_work(studio)) == ([2, 3], before)


def test_a_label_that_the_config_lacks_is_refused(studio, project):
    project.decide(project.sites[0], [Span.at(20, 31, "BANK")])
    assert refused(nerdiag.push(project), studio)[0, None] == "the labeling config lacks BANK"


def test_rework_finds_a_renamed_annotator_and_keeps_labels_that_were_left_out(studio):
    pulled = nerdiag.pull(studio.address, output="tasks.json")
    with Project.create("work.nerdiag", pulled, rename={CAI: "Cai"}, labels=["PER"]) as project:
        project.flag(project.open_sites()[-1])
        assert "leaves out: LOC and ORG." in str(nerdiag.push(project, yes=True, open_sites="vote"))
    (rework,) = (one for one in studio.tasks[3]["predictions"] if reworker(one) == CAI)
    assert spans_of(rework) == places(3, WORK["cai"][3])


def test_every_reply_may_be_lost_and_the_token_expire(studio, project):
    def lose(request):
        if request in studio.writes[-1:]:
            studio.answer(request)
            studio.access = None
            return HANG_UP
        return None

    studio.mishap = lose
    # The first tab takes two writes.
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("nerdiag.servers.connection.PAUSES", (0, 0, 0))
        done = nerdiag.push(project, yes=True, token=PERSONAL)
    assert_all_is_there_once(studio)
    assert [one.verb for one in done.changes].count("add") == 7


def test_gold_that_arrives_late_is_not_added_again(studio, project):
    def delay(request):
        if request.method != "POST":
            return None
        if len(studio.writes) == 1:
            return web_page(504)
        return studio.answer(studio.writes[0]) and None if len(studio.writes) == 2 else None

    studio.mishap = delay
    nerdiag.push(project, yes=True)
    assert_all_is_there_once(studio)


def test_an_interrupted_push_goes_on_where_it_stopped(studio, project):
    def cancel(stage, done):
        if len(studio.writes) == 2:
            raise Cancelled

    with pytest.raises(Cancelled):
        nerdiag.push(project, yes=True, progress=cancel)
    studio.mishap = lambda _: len(studio.writes) > 5 and web_page(503)
    with pytest.raises(ServerError, match=r"stopped after 3 of 5 changes\. Push again"):
        nerdiag.push(project, yes=True)
    studio.mishap = lambda _: None
    nerdiag.push(project, yes=True)
    assert_all_is_there_once(studio)


def test_one_refused_task_does_not_stop_the_others(studio, project):
    path = f"/api/tasks/{studio.tasks[0]['id']}/annotations/"
    studio.mishap = lambda one: one.path == path and reply_of({"detail": "Not this one"}, 400)
    assert "Not this one" in refused(nerdiag.push(project, yes=True), studio)[0, None]
    assert list(gold_on(studio)) == [1, 2, 3]


def test_a_push_needs_a_pulled_file_from_a_server_that_the_user_gave(studio, project, tmp_path):
    (tmp_path / "config" / "servers.txt").unlink()
    studio.requests.clear()
    with pytest.raises(ServerError, match="you have not given"):
        nerdiag.push(project, yes=True)
    (tmp_path / "tasks.json").write_text(json.dumps(studio.tasks))
    with pytest.raises(InputError, match="no tasks to push to"):
        nerdiag.push(project, yes=True)
    assert studio.requests == []
