"""The functions of `import nerdiag`: their keywords, their inputs and their results."""

import doctest
import inspect
import json
from dataclasses import fields
from pathlib import Path
from typing import get_args

import numpy as np
import pytest

import nerdiag
from nerdiag.api import agree, disagreements, functions
from nerdiag.api.inputs import open_inputs
from nerdiag.api.jobs import JOBS, job
from nerdiag.api.options import InputOptions
from nerdiag.project.project import ProjectFile
from nerdiag.project.records import Remark, Step
from tests.support import corpus_of, run

pytestmark = pytest.mark.usefixtures("in_demo")

WORDS = [["Ada", "left", "Oslo"], ["Bo", "came"]]
GOLD = [["B-PER", "O", "B-LOC"], ["B-PER", "O"]]
PREDICTED = [["B-PER", "O", "O"], ["B-PER", "B-LOC"]]
PAIRS = list(zip(WORDS, GOLD, strict=True))


@pytest.mark.parametrize("example", doctest.DocTestFinder().find(functions)[1:], ids=lambda test: test.name)
def test_the_docstrings_examples(example):
    example.globs = {"nerdiag": nerdiag}
    assert doctest.DocTestRunner().run(example).failed == 0


@pytest.mark.parametrize("name", JOBS)
def test_each_option_is_a_typed_and_documented_keyword(name):
    function = getattr(nerdiag, {"curve": "learning_curve"}.get(name, name))
    parameters = dict(inspect.signature(function).parameters)
    typed = (
        get_args(parameters.pop("options").annotation)[0].__annotations__ if "options" in parameters else {}
    )
    options = {each.name for each in fields(job(name).options)}
    assert options - set(parameters) == set(typed)
    own = options - {each.name for each in fields(InputOptions)}
    assert [option for option in own if option not in function.__doc__] == []


def test_an_unknown_keyword_or_value_is_explained():
    with pytest.raises(TypeError, match=r"no option 'boostrap'\. Did you mean 'bootstrap'"):
        nerdiag.agree("annotators", boostrap=5)
    with pytest.raises(nerdiag.InputError, match="whole number from 0 up, not -1"):
        nerdiag.agree("annotators", bootstrap=-1)
    with pytest.raises(nerdiag.InputError, match="Choose from: consensus, vote"):
        nerdiag.merge("annotators", method="mean")
    with pytest.raises(nerdiag.InputError, match="list of numbers"):
        nerdiag.learning_curve("reference", times="2")
    with pytest.raises(nerdiag.InputError, match="file or a DataFrame"):
        nerdiag.suspects("reference", probabilities=[[1]])
    with pytest.raises(nerdiag.InputError, match="Give an output"):
        nerdiag.merge("work.nerdiag", open_sites="vote", trace="trace.csv")


def counts(result):
    return {row["name"]: (row["tp"], row["fp"], row["fn"]) for row in result.to_json()["systems"]}


@pytest.mark.parametrize(
    ("gold", "predicted"),
    [
        (GOLD, PREDICTED),
        (PAIRS, PREDICTED),
        (GOLD, list(zip(WORDS, PREDICTED, strict=True))),
        (nerdiag.load(PAIRS), PREDICTED),
        ("gold.conll", PREDICTED),
        ("gold.conll", nerdiag.load({"predicted": list(zip(WORDS, PREDICTED, strict=True))})),
        (PAIRS, "predicted.conll"),
    ],
)
@pytest.mark.parametrize("task", ["ner", "ie"])
def test_gold_and_predictions_may_each_be_in_memory(gold, predicted, task):
    Path("gold.conll").write_text("Ada B-PER\nleft O\nOslo B-LOC\n\nBo B-PER\ncame O\n")
    Path("predicted.conll").write_text("Ada B-PER\nleft O\nOslo O\n\nBo B-PER\ncame B-LOC\n")
    assert counts(nerdiag.evaluate(gold, predicted, task=task)) == {"predicted": (2, 1, 1)}


@pytest.mark.parametrize("gold", [GOLD, nerdiag.load(PAIRS)])
def test_systems_in_memory_are_named_and_share_the_label_choices(gold):
    result = nerdiag.evaluate(gold, {"crf": PREDICTED, "copy": GOLD}, GOLD, labels=["PER"], train=PAIRS)
    assert counts(result) == dict.fromkeys(["crf", "copy", "predicted"], (2, 0, 0))


def test_positions_that_gold_masks_are_passed_over():
    result = nerdiag.evaluate([[-100, 1, -100, 0]], [[1, 1, 1, 1]], tag_names=["O", "B-PER"])
    assert counts(result) == {"predicted": (1, 1, 0)}


@pytest.mark.parametrize(
    "names",
    [
        {0: "O", 1: "B-PER", 2: "I-PER"},
        {"2": "I-PER", "0": "O", "1": "B-PER"},
        {"B-PER": 1, "I-PER": 2, "O": 0},
        np.array(["O", "B-PER", "I-PER"]),
    ],
)
def test_tags_are_named_by_their_numbers_whatever_the_order_of_a_dict(names):
    corpus = nerdiag.load([(["Ada", "Byron", "left"], [1, 2, 0])], tag_names=names)
    assert list(corpus.annotation(0, 0).spans) == [nerdiag.Span.at(0, 9, "PER")]


@pytest.mark.parametrize(
    ("option", "value"),
    [
        ("tag_names", {"O", "B-PER"}),
        ("tag_names", {0: "O", 2: "B-PER"}),
        ("tag_names", [0, 1]),
        ("map", ["PER=ORG"]),
        ("map", {"PER": None}),
    ],
)
def test_a_load_option_of_the_wrong_shape_is_refused(option, value):
    with pytest.raises(nerdiag.InputError, match=f"{option} takes"):
        nerdiag.load(PAIRS, **{option: value})


@pytest.mark.parametrize("gold", [PAIRS, nerdiag.load(PAIRS)])
@pytest.mark.parametrize("predicted", [[(["Other", "words"], ["O", "B-PER"])], [["O"]], 5])
def test_predictions_that_do_not_fit_are_refused(gold, predicted):
    with pytest.raises(nerdiag.InputError):
        nerdiag.evaluate(gold, predicted)


def test_the_other_analyses_take_data_in_memory():
    both = {"kim": PAIRS, "lee": PREDICTED}
    assert nerdiag.agree(both).measures["f1_exact"].value == pytest.approx(2 / 3)
    assert nerdiag.disagreements(both).counts["missing"] == 2
    assert len(nerdiag.merge(both, method="vote").spans) == 2
    assert nerdiag.compare(both, {"kim": PAIRS, "lee": GOLD}).after.measures["f1_exact"].value == 1
    audit = nerdiag.audit(train=PAIRS, test=PAIRS, predictions={"a": GOLD, "b": PREDICTED})
    assert "leakage" in [finding.check.name for finding in audit.findings]


def test_a_projects_manual_kinds_apply_and_follow_its_file():
    opened, options = open_inputs("work.nerdiag"), disagreements.DisagreementsOptions()
    before = disagreements.run(opened, options)
    site = int(before.select(kind="missing")[0])
    with ProjectFile.open(Path("work.nerdiag")) as project:
        place = project.adjudication.inputs.site_place(site)
        project.commit(Step("mark", "A kind", remarks={place: Remark(kind="type")}))
    after = disagreements.run(opened, options)
    assert (after.sites["kind"][site], after.grouping is before.grouping) == ("type", True)
    assert json.loads(run("disagreements", "work.nerdiag", "--json").stdout)["counts"] == after.counts


def test_findings_do_not_depend_on_the_report(monkeypatch):
    monkeypatch.setattr(agree, "_QUICK_PATTERN_SPANS", 10)
    quick, written = (
        json.loads(run("agree", "annotators", "--json", *more).stdout) for more in ([], ["-o", "a.md"])
    )
    assert quick == written
    assert quick["notices"][-1]["code"] == "patterns-left-out"
    assert "sites" in [section.key for section in nerdiag.agree("annotators").report().sections]
    assert nerdiag.agree("annotators", patterns=True).to_json()["findings"] != quick["findings"]


def test_a_gate_is_part_of_the_result():
    good, bad = (nerdiag.agree("annotators", min={"f1_exact": f1}) for f1 in (0.7, 0.8))
    assert good.verdict and good.verdict.passed
    assert not bad.verdict and not bad.verdict.passed and repr(bad).startswith("<Gate failed")
    empty = nerdiag.agree(corpus_of("Ada", A=[], B=[]), min={"f1_exact": 0}).verdict
    assert (bool(empty), empty.refusal.code) == (False, "gate-nothing-measured")


def test_a_notebook_shows_names_as_text():
    html = nerdiag.agree("annotators", rename={"A": "<b>$x$</b>"}, map={"PER": "<script>"})._repr_html_()
    assert ("<b>" in html, "<script>" in html, "&lt;script&gt;" in html, "$x$" in html) == (
        False,
        False,
        True,
        False,
    )


def test_a_report_is_written_privately_and_never_over_an_input():
    result = nerdiag.agree("annotators", rename={"A": "Kimberly"})
    result.write("report.md", anonymise=True)
    assert "Kimberly" not in Path("report.md").read_text(encoding="utf-8")
    with pytest.raises(nerdiag.OutputError):
        nerdiag.forecast("results.csv", method="mean").write("results.csv")


@pytest.mark.parametrize("repeated", [False, True])
def test_added_predictions_get_the_labels_of_what_is_open_once(repeated):
    swap, paths = {"PER": "ORG", "ORG": "PER"}, ("reference/gold.jsonl", "models/baseline.jsonl")
    opened = open_inputs(paths[0], InputOptions(map=swap))
    result, expected = (
        nerdiag.evaluate(opened, paths[1], map=swap if repeated else {}),
        nerdiag.evaluate(*paths, map=swap),
    )
    assert result.to_json()["systems"] == expected.to_json()["systems"]
    assert result.provenance.command == expected.provenance.command


def test_a_project_lends_its_annotators_to_another_gold():
    by_project, by_files = (
        nerdiag.evaluate("reference/gold.jsonl", "models/baseline.jsonl", annotators=work)
        for work in (nerdiag.convert("annotators", output="new.nerdiag").files[0], "annotators")
    )
    assert by_project.to_json()["systems"] == by_files.to_json()["systems"]
