import shutil

import pytest

import nerdiag
from nerdiag.loading import paths
from tests.formats.clinical_samples import KNOWTATOR, KNOWTATOR_TEXT, codes, links_of, roles
from tests.formats.readback import save
from tests.support import spans_of

SPANS = [(0, 3, "PER"), (((9, 14), (25, 29)), "LOC")]
SCHEMA = "<eHOST_Project_Configure><classDefs>{}</classDefs></eHOST_Project_Configure>".format(
    "".join(f"<classDef><Name>{name}</Name></classDef>" for name in ("PER", "LOC", "ORG"))
)


def project(folder, person, content=KNOWTATOR):
    save(folder, "config/projectschema.xml", SCHEMA)
    save(folder, "corpus/d1.txt", KNOWTATOR_TEXT)
    save(folder, "corpus/d2.txt", "Nothing here")
    save(folder, "saved/d1.txt.knowtator.xml", content.replace("kim", person))
    save(folder, "saved/d2.txt.knowtator.xml", '<annotations textSource="d2.txt"/>')


@pytest.mark.parametrize("packed", [False, True])
def test_two_ehost_projects_and_an_adjudication(tmp_path, packed):
    folder = tmp_path / "workspace"
    project(folder / "first", "kim")
    project(folder / "second", "lee")
    save(folder, "first/adjudication/d1.txt.knowtator.xml", KNOWTATOR)
    corpus = nerdiag.load(shutil.make_archive(folder, "zip", folder) if packed else folder)
    assert roles(corpus) == {"kim": "annotator", "lee": "annotator", "adjudication": "gold"}
    assert ([one.id for one in corpus.documents], list(corpus.schema.labels)) == (
        ["d1", "d2"],
        ["PER", "LOC", "ORG"],
    )
    assert [spans_of(corpus, "lee", doc) for doc in (0, 1)] == [SPANS, []]
    work = corpus.annotation(0, corpus.layer_index("kim"))
    assert work.spans[0].attributes == {"certainty": "sure", "note": "a name?"}
    assert (links_of(corpus), work.links[0].attributes) == ([("left", "Ada", "north Oslo")], {"when": "May"})
    assert codes(corpus) == {"layer-role", "empty-documents"}


def test_people_who_kept_the_tools_default_name_are_told_apart_by_folder(tmp_path):
    project(tmp_path / "kim", "eHOST")
    project(tmp_path / "lee", "eHOST", KNOWTATOR.replace('"PER"', '"ORG"'))
    corpus = nerdiag.load(tmp_path)
    assert corpus.names() == ["kim", "lee"]
    assert spans_of(corpus, "lee")[0] == (0, 3, "ORG")
    assert spans_of(corpus, "kim", 1) == spans_of(corpus, "lee", 1) == []


def test_several_people_in_one_file(tmp_path):
    project(tmp_path, "kim", KNOWTATOR.replace("kim", "lee", 1))
    corpus = nerdiag.load(tmp_path)
    assert (spans_of(corpus, "lee"), spans_of(corpus, "kim")) == (SPANS[:1], SPANS[1:])
    assert links_of(corpus, corpus.layer_index("lee")) == [("left", "Ada", "north Oslo")]
    assert len(corpus.coverage.doc) == 2


def test_the_quotes_show_how_the_text_was_counted(tmp_path):
    save(tmp_path, "d1.txt", KNOWTATOR_TEXT.replace("Ada left", "Ada\r\n🙂ft"))
    corpus = nerdiag.load(save(tmp_path, "d1.txt.knowtator.xml", KNOWTATOR))
    assert corpus.annotation(0, 0).spans[1].text_in(corpus.documents[0].text) == "north Oslo"


def test_a_missing_text_is_named_and_never_sought_by_its_path(tmp_path):
    save(tmp_path, "elsewhere/d1.txt", KNOWTATOR_TEXT)
    content = KNOWTATOR.replace("d1.txt", str(tmp_path / "elsewhere/d1.txt"))
    assert nerdiag.load(save(tmp_path, "saved/d1.txt.knowtator.xml", content)).textless.all()


def test_only_texts_that_no_annotation_takes_are_shown_to_the_sniffers(tmp_path, monkeypatch):
    project(tmp_path / "first", "kim")
    save(tmp_path, "lee.txt", "Bo B-PER\nleft O\nRome B-LOC\n")
    rated, rating = set(), paths.rating
    monkeypatch.setattr(
        paths, "rating", lambda one, source: rated.add(source.path.name) or rating(one, source)
    )
    corpus = nerdiag.load(tmp_path)
    assert {name for name in rated if name.endswith(".txt")} == {"lee.txt"}
    assert {one.format for one in corpus.origins} == {"knowtator", "conll"}
