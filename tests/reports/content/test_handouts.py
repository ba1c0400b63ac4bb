"""Feedback sheets, rework packages, the guideline addendum and the decision log."""

import json

import pytest

from nerdiag import load
from nerdiag.corpus.span import Span
from nerdiag.loading.output import save
from nerdiag.project import actions, rules
from nerdiag.project.outcomes.feedback import FeedbackReference, feedback
from nerdiag.project.outcomes.rework import rework, tasks_by_annotator
from nerdiag.project.project import ProjectFile
from nerdiag.project.state import AdjudicationState
from tests.project.support import LOC_IS_ORG
from tests.support import corpus_of, run, spans_of

TEAM = (0, 6, "LOC")
TEXTS = [f"Zebulm won match {number} for Quill" for number in range(5)]
QUILL = (23, 28, "PER")


@pytest.fixture
def project_path(tmp_path):
    """A rule settles three of four LOC-against-ORG sites, and an omission is flagged."""
    corpus = corpus_of(
        TEXTS,
        marguerite=[[TEAM, QUILL]] * 4 + [[QUILL]],
        bartholomew=[[(0, 6, "ORG"), QUILL]] * 4 + [[]],
    )
    for name in corpus.names():
        save(corpus.select(layers=[name]), tmp_path / "in" / name, "brat")
    path = tmp_path / "work.nerdiag"
    assert run("convert", tmp_path / "in", "--to", "project", "-o", path).exit_code == 0
    with ProjectFile.open(path) as project:
        adjudication = project.adjudication
        preview = rules.preview_rule(adjudication, LOC_IS_ORG)
        project.commit(
            rules.apply_preview(
                adjudication, preview, exceptions=[adjudication.inputs.site_place(3)], note="Teams play."
            )
        )
        project.commit(
            actions.set_remark(
                adjudication, adjudication.inputs.site_place(4), flagged=True, note="Is Quill a person?"
            )
        )
    return path


def test_habits_are_ranked_by_what_they_cost():
    text, bank = "the Ulm Bank paid Ada", (4, 12, "ORG")
    own = [[(0, 12, "ORG"), (18, 21, "PER")]] * 3 + [[bank]]
    corpus = corpus_of([text] * 4, {"final": "gold"}, A=own, final=[[bank, (18, 21, "PER")]] * 4)
    result = feedback(FeedbackReference.of(AdjudicationState.of(corpus)), "A")
    assert result.scores.iloc[0][["marked", "gold", "matches", "f1"]].tolist() == [7, 8, 4, 8 / 15]
    assert [(habit.description, habit.f1_without) for habit in result.habits] == [
        ("Takes in “the” at the start of ORG", 14 / 15),
        ("Misses PER", 10 / 16),
    ]


def test_a_sheet_leaves_out_open_sites_and_colleagues(project_path, tmp_path):
    for suffix in ("json", "html"):
        assert run("feedback", project_path, "-o", tmp_path / "out", "--to", suffix).exit_code == 0
        assert "bartholomew" not in (tmp_path / f"out/marguerite.{suffix}").read_text()
    sheet = json.loads((tmp_path / "out/marguerite.json").read_text())
    assert [sheet["scores"][0][key] for key in ("marked", "gold", "matches")] == [7, 7, 4]
    assert sheet["habits"][0]["description"] == "Gives LOC where gold has ORG"


def test_feedback_without_gold_says_what_it_needs(project_path, tmp_path):
    result = run("feedback", tmp_path / "in", "-o", tmp_path / "out")
    assert (result.exit_code, "Feedback needs gold" in result.stderr) == (2, True)


def test_rework_goes_back_in_the_annotators_format_with_the_rule_as_a_note(project_path, tmp_path):
    assert run("rework", project_path, "-o", tmp_path / "out").exit_code == 0
    package = load(next(path for path in (tmp_path / "out/marguerite").iterdir() if path.is_dir()))
    assert ([document.id for document in package.documents], package.origins[0].format) == (
        ["d1", "d2", "d3", "d5"],
        "brat",
    )
    assert spans_of(package, package.names()[0]) == [(0, 6, "ORG"), QUILL]
    assert not package.annotation(0, 0).spans[0].attributes
    assert "marguerite" not in (tmp_path / "out/bartholomew/notes.html").read_text()


@pytest.mark.parametrize("flags", [[], ["--notes"]])
def test_the_adjudicators_notes_go_only_where_they_are_sent(project_path, tmp_path, flags):
    out = tmp_path / "out"
    assert run("rework", project_path, "-o", out, *flags).exit_code == 0
    assert run("guideline", project_path, "-o", out / "g.md", *flags).exit_code == 0
    assert run("feedback", project_path, "-o", out).exit_code == 0
    gold = "-o", out / "g.jsonl", "--open-sites", "consensus", "--trace", out / "t.csv"
    assert run("merge", project_path, *gold).exit_code == 0
    telling = [path.name for path in out.rglob("*") if path.is_file() and b"Is Quill" in path.read_bytes()]
    assert sorted(telling) == (["d5.ann", "g.md", "notes.html", "notes.html"] if flags else [])


def test_a_redrawn_span_keeps_its_authors_attributes_and_gets_no_colleagues():
    own, other = (Span.at(0, 6, label, attributes={"kb_id": label}) for label in ("LOC", "ORG"))
    adjudication = AdjudicationState.of(corpus_of(TEXTS[0], A=[own], B=[other]))
    adjudication.apply(rules.apply_preview(adjudication, rules.preview_rule(adjudication, LOC_IS_ORG)))
    span = rework(adjudication, "A", tasks_by_annotator(adjudication)["A"]).corpus.spans.span(0)
    assert (span.label, span.attributes["kb_id"]) == ("ORG", "LOC")


def test_packages_with_nothing_left_to_redo_go(project_path, tmp_path):
    run("rework", project_path, "-o", tmp_path / "out", "--notes")
    with ProjectFile.open(project_path) as project:
        project.commit(actions.undo(project.adjudication))
    assert run("rework", project_path, "-o", tmp_path / "out").exit_code == 0
    assert [path.name for path in (tmp_path / "out").iterdir()] == ["marguerite"]
    assert not list((tmp_path / "out").rglob("d5.*"))


def test_feedback_on_files_is_trimmed_and_replaces_only_stale_sheets(tmp_path):
    source, out = tmp_path / "in.jsonl", tmp_path / "out"
    save(corpus_of(TEXTS[0], {"g": "gold"}, A=[(0, 7, "LOC")], B=[], g=[TEAM]), source)
    for suffix in ("json", "md"):
        run("feedback", source, "-o", out, "--to", suffix)
    assert json.loads((out / "A.json").read_text())["scores"][0]["f1"] == 1
    run("feedback", source, "-o", out, "--to", "md", "--exclude", "B")
    assert [path.name for path in out.iterdir()] == ["A.md"]


def test_what_the_packages_format_loses_is_said_once_and_names_no_flag_that_rework_lacks(
    project_path, tmp_path
):
    said = run("rework", project_path, "--to", "conll", "-o", tmp_path / "out").output
    assert said.count("Document ids will be left out") == 1 and "--comments" not in said


def test_the_addendum_has_the_rule_its_counterexample_and_the_flag(project_path, tmp_path):
    assert run("guideline", project_path, "-o", tmp_path / "g.md", "--notes").exit_code == 0
    text = (tmp_path / "g.md").read_text()
    order = [
        "Label it ORG, not LOC",
        "Teams play",
        "match 0",
        "Counterexamples",
        "match 3",
        "Open questions",
        "Is Quill a person",
    ]
    assert sorted(order, key=text.index) == order


def test_the_log_lists_steps_and_decisions(project_path):
    data = json.loads(run("log", project_path, "--json").stdout)
    assert [(step["action"], step["places"]) for step in data["steps"]] == [("rule", 3), ("mark", 1)]
    assert [row["after"] for row in data["decisions"]] == ["ORG 0-6 “Zebulm”"] * 3


def test_a_report_never_replaces_its_project(project_path):
    named_like_a_report = project_path.rename(project_path.with_suffix(".json"))
    assert "never overwrites" in run("log", named_like_a_report, "-o", named_like_a_report).stderr
