"""Each place that the audit finds has its file and line, in every output."""

import json
import zipfile
from pathlib import Path

import pytest

import nerdiag
from nerdiag.api.inputs import open_inputs
from nerdiag.reports.writers import sarif
from tests.support import run

SCHEMA = 'labels = ["PER", "LOC"]\n'
COLUMNS = (
    "-DOCSTART- O\n\nAda B-PER\nleft O\n\nShe O\nsaw O\nAcme B-ODD\n\n-DOCSTART- O\n\nRome B-LOC\nfell O\n"
)
RECORDS = [
    {"text": "Ada left", "label": [[0, 3, "PER"]]},
    {"text": "She saw Acme", "label": [[8, 12, "ODD"]]},
]


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("schema.toml").write_text(SCHEMA)


def write(files):
    for name, text in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text, encoding="utf-8")


def places(data, check="unknown-label"):
    examples = [one for found in data["findings"] if found["check"] == check for one in found["examples"]]
    return [(one["file"] and Path(one["file"]).as_posix(), one["line"]) for one in examples]


def audited(*arguments):
    done = run("audit", *arguments, "--schema", "schema.toml", "--json")
    assert done.exit_code == 0, done.stderr
    return json.loads(done.stdout)


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"d/a.conll": COLUMNS}, ("d/a.conll", 8)),
        ({"d/a.jsonl": "\n\n".join(map(json.dumps, RECORDS))}, ("d/a.jsonl", 3)),
        ({"d/a.json": "[\n" + ",\n".join(map(json.dumps, RECORDS)) + "\n]"}, ("d/a.json", 3)),
        ({"d/a.txt": "Ada left\nAcme", "d/a.ann": "T1\tPER 0 3\tAda\nT2\tODD 9 13\tAcme\n"}, ("d/a.ann", 2)),
        ({"d/a.csv": "text,start,end,label\nAda saw Acme,0,3,PER\nAda saw Acme,8,12,ODD\n"}, ("d/a.csv", 3)),
        ({"d/kim.conll": COLUMNS.replace("ODD", "LOC"), "d/lee.conll": "\n" + COLUMNS}, ("d/lee.conll", 9)),
    ],
)
def test_a_span_has_its_own_line_also_in_a_zip_and_when_already_open(files, expected):
    write(files)
    assert places(audited("d")) == [expected]
    assert places(nerdiag.audit(open_inputs("d"), schema="schema.toml").to_json()) == [expected]
    with zipfile.ZipFile("all.zip", "w") as packed:
        for name in files:
            packed.write(name)
    assert places(audited("all.zip")) == [(f"all.zip/{expected[0]}", expected[1])]


def test_a_document_of_several_rows_gives_the_line_of_the_row():
    rows = [
        (["Ada", "left"], ["B-PER", "O"]),
        (["She", "saw", "Acme"], ["O", "O", "B-ODD"]),
        (["End"], ["O"]),
    ]
    lines = [json.dumps({"doc_id": "a", "tokens": words, "ner_tags": tags}) for words, tags in rows]
    write({"a.jsonl": "\n".join(lines)})
    assert places(audited("a.jsonl")) == [("a.jsonl", 2)]


def test_a_file_that_is_cut_into_other_documents_keeps_its_own_lines():
    whole = {"text": "Ada left. She saw Acme. Rome fell.", "label": [[0, 3, "PER"]]}
    rows = "Ada B-PER\nleft O\n. O\n\nShe O\nsaw O\nAcme B-ODD\n. O\n\nRome O\nfell O\n. O\n"
    write({"kim.jsonl": json.dumps(whole), "lee.conll": rows})
    assert places(audited("kim.jsonl", "lee.conll")) == [("lee.conll", 7)]


def test_splits_with_the_same_ids_keep_their_own_files():
    write({"a.conll": COLUMNS, "b.conll": "\n\n" + COLUMNS})
    assert places(audited("--train", "a.conll", "--test", "b.conll")) == [("a.conll", 8), ("b.conll", 10)]


def test_text_without_a_span_is_found_in_the_text_file():
    write({"d/a.txt": "Ada left.\n\nIt was cafÃ© time.", "d/a.ann": "T1\tPER 0 3\tAda\n"})
    assert places(audited("d"), "garbled-text") == [("d/a.txt", 3)]


def test_data_in_memory_has_no_place():
    assert places(nerdiag.audit({"kim": RECORDS}, schema="schema.toml").to_json()) == [(None, None)]


def test_a_project_has_the_places_of_the_files_that_are_unchanged():
    write({"d/kim.conll": COLUMNS, "d/lee.conll": COLUMNS})
    nerdiag.convert("d", output="work.nerdiag")
    assert [(Path(f).name, n) for f, n in places(audited("work.nerdiag"))] == [
        ("kim.conll", 8),
        ("lee.conll", 8),
    ]
    write({"d/kim.conll": "\n" + COLUMNS})
    assert [n for _, n in places(audited("work.nerdiag"))] == [None, 8]


def test_the_terminal_and_reports_show_them_unless_they_are_private():
    write({"secret.conll": COLUMNS})
    given = "audit", "secret.conll", "--schema", "schema.toml"
    for more in ([], ["--list"]):
        assert "\nsecret.conll:8: error: “Acme” ODD: " in "\n" + run(*given, *more).stdout
    run(*given, "-o", "a.csv")
    assert "secret.conll:8" in Path("a.csv").read_text("utf-8")
    for flag in ("--anonymise", "--no-text"):
        assert places(audited("secret.conll", flag)) == [(None, None)]
        for name in ("a.csv", "a.html", "a.sarif"):
            assert "secret.conll" not in run(*given, flag, "-o", name).stdout + Path(name).read_text("utf-8")


def results(*arguments):
    assert run("audit", *arguments, "--schema", Path("schema.toml").resolve(), "-o", "a.sarif").exit_code == 0
    [own] = json.loads(Path("a.sarif").read_text())["runs"]
    assert all(own["tool"]["driver"]["rules"][r["ruleIndex"]]["id"] == r["ruleId"] for r in own["results"])
    return [one for one in own["results"] if one["ruleId"] == "unknown-label"]


def test_sarif_has_paths_from_the_repository_and_fingerprints_that_survive_a_move(monkeypatch):
    write({"my data/a.conll": COLUMNS, ".git/HEAD": "", "sub/schema.toml": SCHEMA})
    [before] = results("my data")
    assert before["locations"][0]["physicalLocation"] == {
        "artifactLocation": {"uri": "my%20data/a.conll"},
        "region": {"startLine": 8},
    }
    write({"my data/a.conll": "-DOCSTART- O\n\nNew O\n\n" + COLUMNS + "\nShe O\nsaw O\nAcme B-ODD\n"})
    monkeypatch.chdir("sub")
    moved, copy = results(Path("../my data").resolve())
    assert moved["locations"][0]["physicalLocation"]["artifactLocation"]["uri"] == "my%20data/a.conll"
    assert before["partialFingerprints"] == moved["partialFingerprints"] != copy["partialFingerprints"]


def test_sarif_points_at_an_archive_and_keeps_to_the_limit(monkeypatch):
    with zipfile.ZipFile("all.zip", "w") as packed:
        packed.writestr("a.conll", COLUMNS)
    [one] = results("all.zip")
    assert one["locations"][0]["physicalLocation"]["artifactLocation"]["uri"] == "all.zip"
    assert one["message"]["text"].startswith("a.conll:8: ")
    monkeypatch.setattr(sarif, "_MOST_RESULTS", 1)
    [notice] = nerdiag.audit("all.zip", schema="schema.toml").write("a.sarif")
    assert notice.code == "sarif-shortened"
    assert [r["level"] for r in json.loads(Path("a.sarif").read_text())["runs"][0]["results"]] == ["error"]
