"""Faults that users met in other tools, followed from the files to the figure or the export."""

import json
import shutil

import pytest
from openpyxl import load_workbook

import nerdiag
from nerdiag.loading.output import render
from tests.formats.readback import save
from tests.support import corpus_of, run, spans_of


def tagged(folder, words, options=None, **layers):
    for name, tags in layers.items():
        rows = zip(words.split(), tags.split(), strict=True)
        save(folder, f"{name}.conll", "".join(f"{word}→{tag}\n" for word, tag in rows))
    return nerdiag.load(folder, **(options or {}))


def standoff(folder, text, **layers):
    for name, lines in layers.items():
        save(folder, f"{name}/d.txt", text)
        save(folder, f"{name}/d.ann", lines)
    return nerdiag.load(folder)


def f1(corpus):
    return nerdiag.agree(corpus, bootstrap=0).measures["f1_exact"].value


def kinds(corpus):
    return nerdiag.disagreements(corpus).sites["kind"].tolist()


def test_crlf_counted_as_one_agrees_with_a_colleague_who_counted_two(tmp_path):
    corpus = standoff(tmp_path, "Hi.\r\nAda left", A="T1→PER 4 7→Ada", B="T1→PER 5 8→Ada")
    assert (spans_of(corpus, "A"), f1(corpus)) == ([(5, 8, "PER")], 1)


def test_half_a_surrogate_pair_is_located_and_blocks_no_export_or_report(tmp_path):
    for name in "AB":
        save(
            tmp_path, f"in/{name}.jsonl", r'{"text":"\ud83d Ada","spans":[{"start":2,"end":5,"label":"PER"}]}'
        )
    corpus = nerdiag.load(tmp_path / "in")
    assert {one.line for one in corpus.notices if one.code == "lone-surrogate"} == {1}
    nerdiag.save(corpus, tmp_path / "out", "bioc")
    again = nerdiag.load(tmp_path / "out")
    assert (again.documents[0].text, spans_of(again, "B")) == ("\ufffd Ada", [(2, 5, "PER")])
    assert run("disagreements", tmp_path / "in", "-o", tmp_path / "report.xlsx").exit_code == 0
    assert load_workbook(tmp_path / "report.xlsx").sheetnames


@pytest.mark.parametrize("name", ["bioc", "medtator"])
def test_a_control_character_gets_one_stand_in_and_a_notice(tmp_path, name):
    losses = nerdiag.save(corpus_of("Ada\x0cOslo", A=[(4, 8, "LOC")]), tmp_path / "A", name)
    assert [one.code for one in losses] == ["lost-characters"]
    again = nerdiag.load(tmp_path / "A")
    assert (again.documents[0].text, spans_of(again, "A")) == ("Ada Oslo", [(4, 8, "LOC")])


@pytest.mark.parametrize(("repair", "expected"), [("conlleval", 1), ("discard", 0)])
def test_an_inside_tag_without_a_start_scores_by_the_named_repair(tmp_path, repair, expected):
    options = {"scheme": "iob2", "repair": repair}
    corpus = tagged(tmp_path, "New York", options, A="B-LOC I-LOC", B="I-LOC I-LOC")
    (notice,) = (one for one in corpus.notices if one.code == "invalid-tag-sequence")
    assert (f1(corpus), notice.line, repair in notice.message) == (expected, 1, True)


def test_labels_with_hyphens_stay_apart(tmp_path):
    corpus = tagged(tmp_path, "Ulm", A="B-home-city", B="B-work-city")
    assert (corpus.labels, kinds(corpus), f1(corpus)) == (("home-city", "work-city"), ["type"], 0)


def test_an_end_tag_before_a_start_tag_is_a_break(tmp_path):
    corpus = tagged(tmp_path, "a b c d", A="B-X E-X B-X E-X", B="B-X I-X I-X E-X")
    assert (len(spans_of(corpus, "A")), len(spans_of(corpus, "B")), f1(corpus)) == (2, 1, 0)
    (site,) = nerdiag.disagreements(corpus).sites.to_dict("records")
    assert site["kind"] == "boundary"
    assert "split" in f"{site['detail']} {site['differences']}"


def test_iob1_beside_iob2_is_no_error(tmp_path):
    corpus = tagged(tmp_path, "Ada Berg Bo", A="I-PER I-PER B-PER", B="B-PER I-PER B-PER")
    assert spans_of(corpus, "A") == spans_of(corpus, "B") == [(0, 8, "PER"), (9, 11, "PER")]
    assert (f1(corpus), [one for one in corpus.notices if one.level != "info"]) == (1, [])


@pytest.mark.parametrize(("repair", "kept"), [("conlleval", [(9, 13, "LOC")]), ("discard", [])])
def test_an_unclosed_span_is_located_and_follows_the_repair(tmp_path, repair, kept):
    corpus = tagged(tmp_path, "Ada left Oslo", {"repair": repair}, A="U-PER O B-LOC")
    assert spans_of(corpus, corpus.names()[0]) == [(0, 3, "PER"), *kept]
    assert [one.line for one in corpus.notices if one.code == "invalid-tag-sequence"] == [3]


def test_the_curator_and_the_initial_state_are_no_annotators(tmp_path):
    manifest = {
        "source_documents": [{"name": "d.txt", "state": "CURATION_FINISHED"}],
        "annotation_documents": [{"name": "d.txt", "user": user, "state": "FINISHED"} for user in "AB"],
    }
    save(tmp_path, "export/exportedproject1.json", json.dumps(manifest))
    for name in (
        "annotation/d.txt/A",
        "annotation/d.txt/B",
        "annotation/d.txt/INITIAL_CAS",
        "curation/d.txt/CURATION_USER",
    ):
        spans = [(0, 3, "PER")] if name[-2] == "/" else []
        save(
            tmp_path, f"export/{name}.tsv", render(corpus_of("Ada left", A=spans), "webanno").files["d1.tsv"]
        )
    corpus = nerdiag.load(shutil.make_archive(tmp_path / "export", "zip", tmp_path / "export"))
    assert (corpus.names("annotator"), f1(corpus), kinds(corpus)) == (["A", "B"], 1, [])


def test_a_comment_is_no_dispute_and_is_kept(tmp_path):
    span = "T1→PER 0 3→Ada\n"
    corpus = standoff(tmp_path, "Ada left", A=span, B=f"{span}#1→AnnotatorNotes T1→unsure\n")
    assert (f1(corpus), kinds(corpus)) == (1, [])
    assert corpus.annotation(0, 1).spans[0].attributes == {"note": "unsure"}
