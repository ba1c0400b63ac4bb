import io
import json
import zipfile

import pytest

from nerdiag import load
from nerdiag.core.errors import InputError
from nerdiag.formats.inception import sniff
from tests.formats.readback import read, save
from tests.formats.uima_samples import CAS_JSON, XMI, xmi

EMPTY = xmi("", "")
TSV = "#FORMAT=WebAnno TSV 3.3\n#T_SP=webanno.custom.Span|label\n\n\n"
TSV += "#Text=🙂 Ada\n1-1\t0-2\t🙂\t_\t\n1-2\t3-6\tAda\tPER\t\n"


def zipped(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def project(document_state="CURATION_FINISHED", **changes):
    states = {"a.berg": "FINISHED", "bo": "FINISHED", "cy": "IN_PROGRESS", "di": "IGNORE", "ed": "FINISHED"}
    feature = {"name": "label", "tag_set": {"name": "Kinds"}}
    manifest = {
        "source_documents": [{"name": "d.txt", "state": document_state}],
        "annotation_documents": [{"name": "d.txt", "user": user, "state": s} for user, s in states.items()],
        "layers": [{"name": "webanno.custom.Span", "overlap_mode": "NO_OVERLAP", "features": [feature]}],
        "tag_sets": [{"name": "Kinds", "tags": [{"tag_name": "PER", "tag_description": "A person"}]}],
    }
    return {
        "exportedproject123.json": json.dumps(manifest),
        "source/d.txt": "🙂 Ada",
        "annotation_ser/d.txt/bo.ser": b"\xac\xed\0\5",
        "annotation/d.txt/a.berg.zip": zipped(
            {"a.berg.xmi": XMI, "TypeSystem.xml": "<typeSystemDescription/>"}
        ),
        "annotation/d.txt/bo.tsv": TSV,
        "annotation/d.txt/cy.json": CAS_JSON,
        "annotation/d.txt/di.xmi": EMPTY,
        "annotation/d.txt/ed.xmi": EMPTY,
        "annotation/d.txt/INITIAL_CAS.xmi": EMPTY,
        "curation/d.txt/CURATION_USER.xmi": EMPTY,
    } | {f"annotation/d.txt/{user}.xmi": content for user, content in changes.items()}


def summary(result):
    return [(e.annotator, e.role, e.status, len(e.annotation.spans)) for e in result.entries]


@pytest.mark.parametrize("packing", ["zip", "zipped folder", "folder"])
def test_people_states_and_curation(tmp_path, packing):
    if packing == "folder":
        path, *_ = (save(tmp_path, name, content) for name, content in project().items())
    else:
        top = "export/" if packing == "zipped folder" else ""
        path = save(tmp_path, "p.zip", zipped({top + name: data for name, data in project().items()}))
    result = read("inception", path)
    assert sniff(result.reading.source) == 1
    assert [record.document.id for record in result.records] == ["d.txt"]
    assert summary(result) == [
        ("a.berg", None, "done", 1),
        ("bo", None, "done", 1),
        ("cy", None, "draft", 1),
        ("di", None, "skipped", 0),
        ("ed", None, "done", 0),
        ("curation", "gold", "done", 0),
    ]
    assert (result.reading.schema.labels, result.reading.schema.nesting) == ({"PER": "A person"}, False)
    assert result.codes == ["layer-assumed"]


def test_an_unpacked_project_is_read_once(tmp_path):
    for name, content in project().items():
        save(tmp_path, name, content)
    corpus = load(tmp_path)
    assert (corpus.names("annotator"), corpus.names("gold")) == (["a.berg", "bo", "ed"], ["curation"])
    assert "file-not-read" not in {notice.code for notice in corpus.notices}


def test_pre_annotations_and_unfinished_curation(tmp_path):
    result = read(
        "inception", save(tmp_path, "p.zip", zipped(project("CURATION_INPROGRESS", INITIAL_CAS=XMI)))
    )
    assert summary(result)[0] == ("INITIAL_CAS", "excluded", "done", 1)
    assert summary(result)[-1] == ("curation", "gold", "draft", 0)
    assert "pre-annotations" in result.codes


def test_one_broken_file_does_not_stop_the_rest(tmp_path):
    result = read("inception", save(tmp_path, "p.zip", zipped(project(ed=XMI[:-20]))))
    assert len(result.entries) == 5
    assert result.notice("bad-xml").file.endswith("ed.xmi")


def test_only_java_files(tmp_path):
    files = {
        name: data for name, data in project().items() if not name.startswith(("annotation/", "curation/"))
    }
    with pytest.raises(InputError, match=r"\.ser files.*secondary format"):
        read("inception", save(tmp_path, "p.zip", zipped(files)))
