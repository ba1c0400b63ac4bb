"""A document's metadata where the annotators' files differ."""

import json
from itertools import permutations

import pytest

from nerdiag import load
from nerdiag.project import actions
from nerdiag.project.project import ProjectFile
from tests.support import run


def write(folder, **metas):
    for number, (name, meta) in enumerate(metas.items()):
        spans = [{"start": 0, "end": 3, "label": f"L{number}"}]
        record = {"id": "d", "text": "Ada left", "annotator": name, "spans": spans, "meta": meta}
        (folder / f"{name}.jsonl").write_text(json.dumps(record))
    return [folder / f"{name}.jsonl" for name in metas]


@pytest.mark.parametrize("topics", sorted(set(permutations(["news", "sport", "sport"]))))
def test_a_value_needs_a_majority_and_a_tie_is_counted(tmp_path, topics):
    corpus = load(*write(tmp_path, **{n: {"topic": t, "by": n} for n, t in zip("abc", topics, strict=True)}))
    assert corpus.documents[0].meta == {"topic": "sport"}
    assert [notice.message for notice in corpus.notices if notice.code == "metadata-tie"] == [
        "Left unset: 1 value of documents' metadata on which the files tie."
    ]


def test_the_value_of_gold_holds(tmp_path):
    paths = write(tmp_path, a={"topic": "news"}, b={"topic": "news"}, z={"topic": "sport"})
    assert load(*paths, gold=["z"]).documents[0].meta == {"topic": "sport"}


def test_a_rework_package_holds_no_field_of_a_colleague(tmp_path):
    paths = write(tmp_path, kim={"remark": "lee is sloppy", "year": 1999}, lee={"year": 1999})
    run("convert", *paths, "-o", work := tmp_path / "work.nerdiag")
    with ProjectFile.open(work) as project:
        project.commit(
            actions.set_remark(project.adjudication, project.adjudication.inputs.site_place(0), flagged=True)
        )
    run("rework", work, "-o", tmp_path / "out")
    metas = [load(tmp_path / f"out/{name}/{name}.jsonl").documents[0].meta for name in ("kim", "lee")]
    assert metas == [{"remark": "lee is sloppy", "year": 1999}, {"year": 1999}]
