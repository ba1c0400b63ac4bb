import pickle
import zipfile

import joblib
import pytest

from nerdiag import load
from nerdiag.formats.common.uima import parsing
from tests.formats.readback import save
from tests.formats.uima_samples import xmi

TYPES = """<typeSystemDescription><typeDescription><name>webanno.custom.Span</name><featureDescription>
<name>size</name><rangeTypeName>uima.cas.Integer</rangeTypeName></featureDescription></typeDescription>
</typeSystemDescription>"""
SPAN = '<c:Span xmi:id="7" sofa="1" begin="0" end="3" label="PER" size="4"/>'


def files_of(name):
    return {
        f"a/{name}.xmi": xmi(SPAN, "7", "Ada sang"),
        f"b/{name}.xmi": xmi(SPAN + SPAN.replace('"7"', '"8"').replace('"3"', '"x"'), "7 8", "Bob left"),
        f"c/{name}.xmi": xmi(SPAN, "7", "Cy ran")[:-9],
        f"d/{name}.xmi": xmi(SPAN, "7", "Zoé wrote").encode("cp1252"),
        f"e/{name}.xmi": xmi(SPAN, "7", "Eve slept"),
    }


def folders(tmp_path):
    for name in ("kim", "lee"):
        for path, content in files_of(name).items():
            save(tmp_path, f"in/{name}/{path[0]}.xmi", content)
        save(tmp_path, f"in/{name}/TypeSystem.xml", TYPES)
    return tmp_path / "in"


def project(tmp_path):
    with zipfile.ZipFile(tmp_path / "project.zip", "w") as archive:
        archive.writestr("exportedproject.json", "{}")
        for path, content in (files_of("kim") | files_of("lee")).items():
            with archive.open(f"annotation/{path[:-4]}.zip", "w") as file, zipfile.ZipFile(file, "w") as own:
                own.writestr(path[2:], content)
                own.writestr("TypeSystem.xml", TYPES)
        archive.writestr("annotation/b/mo.zip", b"PK\x03\x04 cut short")
    return tmp_path / "project.zip"


def summary(corpus):
    spans = [(*key, [(span, span.attributes) for span in work.spans]) for *key, work in corpus.annotations()]
    return spans, [one.text for one in corpus.documents], corpus.notices, corpus.origins


@pytest.mark.parametrize(("written", "processes"), [(folders, True), (project, False)])
def test_work_and_notices_are_those_of_reading_in_turn(tmp_path, monkeypatch, written, processes):
    path = written(tmp_path)
    in_turn, results, on_all_cores = load(path), [], parsing.on_all_cores

    def watched(function, batches, most):
        if processes:
            results.extend(on_all_cores(function, batches, most=most))
        else:
            results.extend(map(function, pickle.loads(pickle.dumps(batches))))
        return results

    monkeypatch.setattr(joblib, "cpu_count", lambda: 2)
    for name, value in {"_WORTH_PROCESSES": 1, "_BYTES_IN_BATCH": 1, "on_all_cores": watched}.items():
        monkeypatch.setattr(parsing, name, value)
    assert summary(load(path)) == summary(in_turn)
    assert {parsed and len(parsed[1]) for (parsed,) in results} == {None, 0, 1}
    assert {"bad-xml", "encoding-guessed"} < {notice.code for notice in in_turn.notices}
    assert in_turn.spans.span(0).attributes == {"size": 4}
