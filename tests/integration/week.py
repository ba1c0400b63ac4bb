"""A team's week against the real Label Studio and doccano: python -m tests.integration.week

Three people annotate. The lead pulls, adjudicates and pushes; one person reworks; the lead pulls again.
"""

import argparse
import os
import subprocess
import sys
import tempfile
from contextlib import chdir
from pathlib import Path
from unittest.mock import patch

import nerdiag
from nerdiag.analyses.disagreements.answers.answer import Answer, Condition
from nerdiag.project.actions import decide
from nerdiag.project.project import ProjectFile
from nerdiag.project.rules import apply_preview, preview_rule
from nerdiag.servers.connection import Connection, Unanswered
from tests.integration import browser, recording, team, tools
from tests.integration.team import TEXTS, WORK, places
from tests.integration.tools import PASSWORD, Person

ROOT = Path(__file__).resolve().parents[2]
RULE = "In PER spans, leave out “Dr”."
RIGHT = WORK["ana"]


def run(*arguments, status=0):
    print(f"$ nerdiag {' '.join(arguments)}", flush=True)
    done = subprocess.run([sys.executable, "-m", "nerdiag", *arguments], capture_output=True, text=True)
    print(done.stdout + done.stderr)
    assert done.returncode == status
    return done.stdout


def adjudicate(path):
    """One decision by hand, and one rule that Cai broke twice."""
    with nerdiag.Project.open(path) as project:
        site = next(site for site in project.open_sites() if site.text == TEXTS[0])
        project.decide(site, [nerdiag.Span.at(site.start, site.end, "ORG")])
    with ProjectFile.open(path) as file:
        rule = Answer("exclude", (Condition("PER", "phrase", "dr", "left"),), RULE)
        file.commit(apply_preview(file.adjudication, preview_rule(file.adjudication, rule)))
    assert len(decisions(path)) == 3
    return decisions(path)


def decisions(path):
    with ProjectFile.open(path) as file:
        return {(at.document, made.spans) for at, made in file.adjudication.ledger.decisions.items()}


def spans_by_layer(corpus):
    found = {}
    for doc, layer, work in corpus.annotations():
        own = found.setdefault(corpus.layers[layer].name.removesuffix("@example.org"), {})
        own[TEXTS.index(corpus.documents[doc].text)] = sorted((s.start, s.end, s.label) for s in work.spans)
    return found


def as_spans(work):
    return {at: places(at, marks) for at, marks in work.items()}


def check_project(path, made, documents):
    """After the rework, Cai agrees with Ana on all that Cai did."""
    reworked = WORK | {"cai": {at: RIGHT[at] for at in WORK["cai"]}}
    corpus = nerdiag.load(path)
    assert len(corpus.documents) == documents
    people = spans_by_layer(corpus.select(layers=corpus.names("annotator")))
    assert people == {name: as_spans(work) for name, work in reworked.items()}, people
    assert decisions(path) == made
    with nerdiag.Project.open(path) as project:
        assert spans_by_layer(project.gold()) == {"gold": as_spans(RIGHT)}


def losing_replies():
    """Every write arrives, and the reply to it is lost."""
    send = Connection._send

    def lossy(self, method, path, body, query):
        reply = send(self, method, path, body, query)
        if method != "GET" and "/token/" not in path:
            raise Unanswered("The reply was lost.")
        return reply

    return patch.object(Connection, "_send", lossy)


def label_studio_week(server, lead, people, token, options):
    number, ids = team.annotate_in_label_studio(lead, people)
    if options.record:
        recording.record_label_studio(server, lead, token, number, ids)

    def exported():
        """By the tool's own export, which nerdiag does not use: the tasks, and their annotations by id."""
        tasks = lead("GET", f"/api/projects/{number}/export", exportType="JSON", download_all_tasks="true")
        assert sorted((t["id"], t["data"]["body"]) for t in tasks) == list(zip(ids, TEXTS, strict=True))
        states = lead("GET", "/api/tasks/", project=number)["tasks"]
        assert [task["is_labeled"] for task in states] == [True] * 5 + [False] * 2
        assert sum(len(task["drafts"]) for task in tasks) == 2
        works = {one["id"]: one for task in tasks for one in task["annotations"]}
        return works, sum(len(task["predictions"]) for task in tasks)

    def gold_among(works):
        own = [one for one in works.values() if one["completed_by"] == 1]
        assert all(one["ground_truth"] for one in own) and len(own) == 4
        values = {ids.index(one["task"]): [part["value"] for part in one["result"]] for one in own}
        return {at: sorted((v["start"], v["end"], *v["labels"]) for v in own) for at, own in values.items()}

    before, _ = exported()
    os.environ["LABEL_STUDIO_API_KEY"] = token
    run("pull", f"{server}/projects/{number}/data?tab=1", "-o", "tasks.json")
    run("convert", "tasks.json", "--to", "project", "-o", "studio.nerdiag")
    made = adjudicate(path := Path("studio.nerdiag"))

    run("push", path.name, status=2)
    assert exported() == (before, 1)
    with losing_replies():
        print(nerdiag.push(path, yes=True), end="\n\n")
    pushed, predictions = exported()
    assert ({key: pushed[key] for key in before}, len(pushed) - len(before), predictions) == (before, 4, 3)
    assert gold_among(pushed) == {at: places(at, RIGHT[at]) for at in range(4)}
    os.environ["LABEL_STUDIO_API_KEY"] = lead("GET", "/api/current-user/token")["token"]
    assert "nothing to push" in run("push", path.name, "--yes")
    assert exported() == (pushed, 3)
    assert len(lead("GET", "/api/dm/views/", project=number)) == 2

    # Cai takes one task's rework over as it is, and corrects the other by hand.
    browser.rework(server, number, people["cai"], RULE, options.pictures)
    own = next(one for one in before.values() if one["task"] == ids[3] and "Dr Cy" in str(one["result"]))
    people["cai"]("PATCH", f"/api/annotations/{own['id']}/", {"result": team.regions(3, RIGHT[3])})
    reworked, _ = exported()
    assert ([key for key in pushed if reworked[key] != pushed[key]], len(reworked) - len(pushed)) == (
        [own["id"]],
        1,
    )

    run("pull", path.name)
    check_project(path, made, len(TEXTS))
    assert nerdiag.load(path).names("model") == ["tagger-1"]
    run("push", path.name, "--yes")
    assert exported() == (reworked, 2)
    tab = lead("GET", "/api/dm/views/", project=number)[-1]["id"]
    assert lead("GET", "/api/tasks/", view=tab)["total"] == 0

    with nerdiag.Project.open(path) as project, ProjectFile.open(path) as file:
        state = file.adjudication
        place = next(at for at in state.ledger.decisions if at.document == str(ids[0]))
        file.commit(decide(state, place, []))
        nerdiag.push(project, yes=True)
    changed, _ = exported()
    assert [changed[key]["completed_by"] for key in changed if changed[key] != reworked[key]] == [1]
    assert gold_among(changed)[0] == places(0, {"Ada Quill": "PER", "Oslo": "LOC"})


def doccano_week(server, options):
    lead, people = Person.of_doccano(server, "lead"), {name: Person.of_doccano(server, name) for name in WORK}
    path, ids, labels = team.annotate_in_doccano(lead, people)
    if options.record:
        recording.record_doccano(server, lead, people["ana"], path, PASSWORD)
    os.environ |= {"DOCCANO_USERNAME": "lead", "DOCCANO_PASSWORD": PASSWORD}
    run("pull", f"{server}{path.removeprefix('/v1')}/dataset", "-o", "doccano.zip")
    run("convert", "doccano.zip", "--to", "project", "-o", "doccano.nerdiag")
    made = adjudicate(project := Path("doccano.nerdiag"))
    for at in (1, 3):
        people["cai"]("DELETE", f"{path}/examples/{ids[at]}/spans")
        team.mark_in_doccano(people["cai"], f"{path}/examples/{ids[at]}", labels, at, RIGHT[at])
    run("pull", project.name)
    check_project(project, made, len(RIGHT))
    assert lead("GET", f"{path}/examples")["count"] == len(TEXTS)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    folder, build = (lambda given: Path(given).absolute()), ROOT / "build"
    parser.add_argument("--tools", type=folder, default=build / "tools", help="where they are installed")
    parser.add_argument("--pictures", type=folder, default=build / "week", help="where screenshots go")
    parser.add_argument("--record", action="store_true", help="renew the replies that the quick tests replay")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch, chdir(scratch):
        os.environ |= {"XDG_CONFIG_HOME": scratch, "PYTHON_KEYRING_BACKEND": "keyring.backends.null.Keyring"}
        with tools.label_studio(options.tools, Path(scratch)) as server:
            lead = Person.of_label_studio(server, "lead", "login")
            people = {name: Person.of_label_studio(server, name) for name in WORK}
            label_studio_week(server, lead, people, lead("POST", "/api/token/")["token"], options)
        with tools.doccano(options.tools, Path(scratch), ["lead", *WORK]) as server:
            doccano_week(server, options)
    print(f"No task was duplicated, no annotation lost and every decision kept. See {options.pictures}.")


if __name__ == "__main__":
    main()
