"""Exporting to a place that was used before."""

import shutil
from pathlib import Path

import pytest

from nerdiag import OutputError, load, save
from nerdiag.loading.output import render, write_output
from tests.support import corpus_of, run

TEXTS = [f"{name} left" for name in ("Ada", "Eva", "Ola", "Kim", "Lee", "Max")]


def team(documents, names="A"):
    return corpus_of(TEXTS[:documents], **{name: [[(0, 3, "PER")]] * documents for name in names})


def contents(folder):
    return {str(path.relative_to(folder)): path.is_file() and path.read_bytes() for path in folder.rglob("*")}


@pytest.mark.parametrize("earlier", ["brat", "conll", "xmi"])
@pytest.mark.parametrize(("later", "names"), [("brat", "A"), ("brat", "AB"), ("conll", "AB")])
def test_the_folder_ends_up_as_a_new_one_would(tmp_path, earlier, later, names):
    save(team(3, "ABC"), tmp_path / "used", earlier)
    for folder in ("used", "used", "new"):
        save(team(1, names), tmp_path / folder, later)
    assert contents(tmp_path / "used") == contents(tmp_path / "new")


def test_the_companion_of_a_replaced_file_goes(tmp_path):
    for name in ("labelstudio", "jsonl"):
        save(team(1), tmp_path / "one.json", name)
    assert list(contents(tmp_path)) == ["one.json"]


def test_the_users_files_stay(tmp_path):
    (tmp_path / "todo.txt").write_text("mine")
    save(team(2), tmp_path, "brat")
    (tmp_path / "mine.ann").write_text("")
    notices = save(team(1), tmp_path, "brat")
    assert {"todo.txt", "mine.ann"} < set(contents(tmp_path)) and not list(tmp_path.glob("d2.*"))
    assert [notice.code for notice in notices] == ["older-files-removed", "older-files"]


def test_an_input_stays_though_nerdiag_wrote_it(tmp_path):
    save(team(1, "ABC"), tmp_path, "conll")
    save(load(f"X={tmp_path / 'A.conll'}", f"Y={tmp_path / 'B.conll'}"), tmp_path, "conll")
    assert sorted(contents(tmp_path)) == ["A.conll", "B.conll", "X.conll", "Y.conll"]


def test_a_stale_file_that_was_changed_stops_the_export(tmp_path):
    save(team(2), tmp_path, "brat")
    (tmp_path / "d2.ann").write_text("T1\tLOC 0 3\tEva\n")
    before = contents(tmp_path)
    with pytest.raises(OutputError, match=r"changed since: d2\.ann"):
        save(team(1), tmp_path, "brat")
    assert contents(tmp_path) == before


@pytest.mark.parametrize(
    ("name", "smaller"), [("brat", (1, "ABC")), ("brat", (2, "AB")), ("conll", (2, "AB"))]
)
def test_a_folder_written_elsewhere_takes_the_same_export_and_refuses_a_smaller_one(tmp_path, name, smaller):
    save(team(2, "ABC"), tmp_path / "there", name)
    here = shutil.copytree(tmp_path / "there", tmp_path / "here")
    with pytest.raises(OutputError, match="may be from an earlier export"):
        save(team(*smaller), here, name)
    assert contents(here) == contents(tmp_path / "there")
    save(team(2, "ABC"), here, name)


def test_a_failure_at_any_step_leaves_the_earlier_export_whole(tmp_path, monkeypatch):
    save(team(3), tmp_path, "brat")
    before, replace = contents(tmp_path), Path.replace
    for failing in range(len(before) + 3):
        calls = iter(range(100))

        def broken(path, target, calls=calls, failing=failing):
            if next(calls) == failing:
                raise OSError(5, "Input/output error")
            return replace(path, target)

        monkeypatch.setattr(Path, "replace", broken)
        with pytest.raises(OutputError, match="Cannot write"):
            save(corpus_of("Other text", A=[(0, 5, "LOC")]), tmp_path, "brat")
        assert contents(tmp_path) == before


@pytest.mark.parametrize("name", ["jsonl", "brat"])
def test_no_document_of_an_earlier_split_stays(tmp_path, name):
    save(team(6), source := tmp_path / "all.jsonl")
    run("split", source, "-o", tmp_path / "used", "--to", name, "--shares", "1,1,1")
    for folder in ("used", "new"):
        assert run("split", source, "-o", tmp_path / folder, "--to", name, "--shares", "1,0,1").exit_code == 0
    assert contents(tmp_path / "used") == contents(tmp_path / "new")


def test_merge_replaces_its_earlier_folder(tmp_path):
    for documents in (3, 1):
        save(team(documents, "AB"), tmp_path / "in.jsonl")
        assert run("merge", tmp_path / "in.jsonl", "-o", tmp_path / "gold", "--to", "brat").exit_code == 0
    assert len(load(tmp_path / "gold").documents) == 1


def test_a_table_beside_a_folder_goes_only_with_its_own_export(tmp_path):
    corpus, trace = team(2), tmp_path / "gold-trace.csv"

    def export(name, to, table):
        target = tmp_path / name
        return [one.code for one in write_output(render(corpus, to), target, corpus, {trace: table})]

    export("gold.jsonl", "jsonl", b"first")
    (tmp_path / "gold").mkdir()
    assert export("gold", "brat", None) == export("gold", "brat", None) == ["older-files"]
    assert trace.read_bytes() == b"first"
    export("gold", "brat", b"own")
    assert export("gold", "brat", None) == ["older-files-removed"] and not trace.exists()
