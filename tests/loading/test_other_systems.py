"""Folders and zips from a Mac or from Windows, and names that those systems cannot tell apart."""

import json
import shutil
import zipfile
from dataclasses import replace
from pathlib import Path
from unicodedata import normalize

import pytest

import nerdiag
from nerdiag.core.file_systems import DEVICE, NOT_IN_NAMES
from nerdiag.loading.output import render, writable_formats
from tests.support import content_of, corpus_of, run, spans_of
from tests.writing_back import files_in

PEOPLE, IDS = ["José", "Zoë"], ["café", "한국"]
CLUTTER = (".DS_Store", "._café.ann", "__MACOSX/._José", "Thumbs.db", "desktop.ini", "~$café.tsv")
FIX = ("--check", "edge-punctuation")


def named(ids, people=PEOPLE):
    texts = [f"Ada saw Rome , on day {number} ." for number in range(len(ids))]
    work = [[[(0, 3, "PER"), (8, 14, label)]] * len(ids) for label in ("LOC", "ORG")]
    corpus = corpus_of(texts, **dict(zip(people, work, strict=True)))
    documents = [replace(one, id=id) for one, id in zip(corpus.documents, ids, strict=True)]
    return type(corpus).build(documents, corpus.layers, list(corpus.annotations()))


def written(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    return folder


def from_a_mac(files):
    apart = {normalize("NFD", name): content for name, content in files.items()}
    folders = {Path(name).parent for name in apart}
    return apart | {(folder / name).as_posix(): b"\0\5\26\7" for folder in folders for name in CLUTTER}


class _Unmarked(zipfile.ZipInfo):
    """As Finder writes a name: in UTF-8, without the flag that says so."""

    def _encodeFilenameFlags(self):
        return self.filename.encode(), self.flag_bits


def zipped(path, files):
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in files.items():
            archive.writestr(_Unmarked(name), content)
    return path


@pytest.mark.parametrize("pack", [written, zipped])
@pytest.mark.parametrize("format", ["brat", "webanno", "xmi", "conll"])
def test_files_from_a_mac_are_read_and_written_back_like_any(tmp_path, format, pack):
    files = render(named(IDS), format).files
    usual = nerdiag.load(written(tmp_path / "usual", files))
    given = pack(tmp_path / ("mac.zip" if pack is zipped else "mac"), from_a_mac(files))
    read = nerdiag.load(given)
    assert (content_of(read), list(read.names())) == (content_of(usual), PEOPLE)
    assert [one.code for one in read.notices] == [one.code for one in usual.notices]

    done = run("fix", given, *FIX, "-o", tmp_path / "out")
    assert done.exit_code == 0, done.stderr
    assert spans_of(nerdiag.load(tmp_path / "out"), "Zoë") == [(0, 3, "PER"), (8, 12, "ORG")]


def test_a_plan_and_a_project_find_files_whose_accents_were_stored_anew(tmp_path):
    files = render(named(IDS), "brat").files
    folder, plan = written(tmp_path / "data", from_a_mac(files)), tmp_path / "plan.toml"
    assert run("inspect", folder, "-o", plan).exit_code == 0
    before = content_of(nerdiag.load(folder))
    with nerdiag.Project.create(tmp_path / "work.nerdiag", folder) as project:
        shutil.rmtree(folder)
        written(folder, files)
        project.reload()
        assert [one.id for one in project.documents()] == IDS
    assert content_of(nerdiag.load(plan=plan)) == before
    done = run("fix", folder, "--plan", plan, *FIX, "-o", tmp_path / "out")
    assert done.exit_code == 0, done.stderr
    assert spans_of(nerdiag.load(tmp_path / "out"), "Zoë") == [(0, 3, "PER"), (8, 12, "ORG")]


@pytest.mark.parametrize(("of_id", "of_file"), [("NFC", "NFD"), ("NFD", "NFC"), ("NFD", "NFD")])
def test_an_id_finds_its_file_in_either_form(tmp_path, of_id, of_file):
    id, stem = normalize(of_id, "café"), normalize(of_file, "café")
    files = {
        "spans/kim.csv": f"doc_id,start,end,label\n{id},0,3,PER\n".encode(),
        f"texts/{stem}.txt": b"Ada left",
        f"answers/{stem}.html": b"<PER>Ada</PER> left",
        "answers/desktop.ini": b"[.ShellClassInfo]",
    }
    written(tmp_path, files)
    gold = nerdiag.load(tmp_path / "spans/kim.csv", texts=tmp_path / "texts")
    assert gold.documents[0].text == "Ada left"
    assert spans_of(nerdiag.load_systems(gold, tmp_path / "answers"), "answers") == [(0, 3, "PER")]


@pytest.mark.parametrize("format", [one.name for one in writable_formats()])
def test_every_name_written_is_allowed_and_distinct_on_every_system(format):
    ids = ["CON", "nul.txt", "a:b", "end.", "Doc", "doc", "é", "e\u0301", "~$a", "a\\b", "COM¹"]
    names = list(render(named(ids, ["aux", "AUX"]), format).files)
    assert len({normalize("NFC", name).lower() for name in names}) == len(names)
    parts = [part for name in names for part in name.split("/")]
    assert not [part for part in parts if DEVICE.match(part) or NOT_IN_NAMES.search(part) or part[:1] == "~"]


@pytest.mark.parametrize(
    "arguments",
    [
        ("convert", "data/kim.jsonl", "--to", "jsonl", "-o", "DATA/Kim.JSONL"),
        ("convert", "data", "--to", "project", "-o", "DATA/KIM.jsonl"),
        ("fix", "data", *FIX, "-o", "DATA/fixed"),
        ("merge", "data", "-o", "gold.csv", "--to", "jsonl", "--trace", "GOLD.csv"),
    ],
)
def test_an_input_under_another_case_is_never_written(tmp_path, monkeypatch, arguments):
    monkeypatch.chdir(tmp_path)
    for name, label in (("kim", "PER"), ("lee", "ORG")):
        record = {"text": "Ada left", "label": [[0, 3, label]]}
        written(Path("data"), {f"{name}.jsonl": json.dumps(record).encode()})
    if not Path("DATA").exists():
        pytest.skip("this file system tells cases apart")
    before = files_in(tmp_path)
    assert (run(*arguments).exit_code, files_in(tmp_path)) == (2, before)
