"""Figures for a paper, after annotators have taken over decisions."""

import json

import nerdiag
from nerdiag import Span
from nerdiag.project.actions import decide
from nerdiag.project.project import ProjectFile
from tests.support import run


def test_adopted_spans_are_not_counted_as_agreement(tmp_path):
    def write(name, *spans):
        (tmp_path / f"{name}.jsonl").write_text(
            json.dumps({"id": "d", "text": "Ada left Oslo", "spans": spans})
        )
        return f"{name}={tmp_path / name}.jsonl"

    ada, oslo, path = [0, 3, "PER"], [9, 13, "LOC"], tmp_path / "work.nerdiag"
    nerdiag.convert(write("kim", ada, oslo), write("lee", ada), to="project", output=path)
    with ProjectFile.open(path) as project:
        state = project.adjudication
        project.commit(decide(state, state.inputs.site_place(0), [Span(((9, 13),), "LOC")]))
    assert "was redone" not in json.dumps(
        [run("merge", path, "-o", tmp_path / "gold.jsonl").output, nerdiag.agree(path).to_json()]
    )
    write("lee", ada, oslo)
    with ProjectFile.open(path) as project:
        project.revise(project.plan_reload())
    methods = run("merge", path, "-o", tmp_path / "gold.jsonl").output
    assert "agreed on 1 span by themselves" in methods and "also agreed on 1 adjudicated span" in methods
    said = json.dumps(nerdiag.agree(path).to_json())
    assert "overstate independent agreement" in said and "do not measure independent agreement" in said


def test_golds_repeats_stay_when_others_take_over_its_edges(tmp_path):
    def write(name, end, *pairs):
        spans = [
            {"start": 0, "end": end, "label": "PER", "attributes": {"role": a, "mood": b}} for a, b in pairs
        ]
        (tmp_path / f"{name}.jsonl").write_text(json.dumps({"id": "d", "text": "Ada Berg", "spans": spans}))
        return f"{name}={tmp_path / name}.jsonl"

    def repeats():
        run("merge", path, "--open-sites", "vote", "-o", tmp_path / "gold.jsonl")
        spans = json.loads((tmp_path / "gold.jsonl").read_text().splitlines()[-1])["spans"]
        return [(span["attributes"]["role"], span["attributes"]["mood"]) for span in spans]

    path = tmp_path / "work.nerdiag"
    files = write("kim", 3, "ay", "bx"), write("lee", 8, "ax", "by"), write("max", 8, "ax", "by")
    nerdiag.convert(*files, to="project", output=path)
    with ProjectFile.open(path) as project:
        state = project.adjudication
        project.commit(decide(state, state.inputs.site_place(0), [Span(((0, 3),), "PER")]))
    before = repeats()
    for name in ("lee", "max"):
        write(name, 3, "ax", "by")
    with ProjectFile.open(path) as project:
        project.revise(project.plan_reload())
    assert before == repeats() == [("a", "x"), ("b", "y")]
