"""A baseline accepts the faults that are known, wherever they move, and no others."""

import json
import os
import re
import shlex
import shutil
from pathlib import Path

import pytest

import nerdiag
from tests.support import run

BASELINE, PAGE = "accepted.txt", Path(__file__).resolve().parents[2] / "docs/jobs/audit.md"
SLIP = {"text": "We met Ada, who swims.", "label": [[7, 11, "PER"]]}
CLEAN = {"text": "Bob sold nine red hens at dawn.", "label": [[0, 3, "PER"]]}
LONG = "one two three four five six seven eight nine ten eleven twelve"
ALIKE = [{"text": f"{LONG} {last}", "label": []} for last in ("up", "down")]


@pytest.fixture(autouse=True)
def accepted(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write("data", [SLIP, CLEAN, *ALIKE])
    assert run("audit", "data", "--write-baseline", BASELINE).exit_code == 0


def write(folder, records, prefix="doc"):
    Path(folder).mkdir(exist_ok=True)
    lines = (json.dumps({"id": f"{prefix}{n}", **one}) + "\n" for n, one in enumerate(records))
    Path(folder, f"{prefix}.jsonl").write_text("".join(lines))


def gate(folder="data", severity="warning"):
    done = run("audit", folder, "--baseline", BASELINE, "--fail-on", severity, "--json")
    counts = json.loads(done.stdout)["baseline"]
    return done.exit_code, counts["new"], counts["gone"]


def test_it_survives_new_text_another_order_other_names_and_a_move():
    longer = {"text": "It rained. " + SLIP["text"] + " It stopped.", "label": [[18, 22, "PER"]]}
    write("moved", [{"text": "Nothing here.", "label": []}, *ALIKE[::-1], CLEAN, longer], "other")
    assert gate("moved", "info") == (0, 0, 0)


def test_it_is_readable_and_its_order_is_not_that_of_the_data():
    write("data", [*ALIKE, CLEAN, SLIP])
    nerdiag.audit("data", write_baseline="again.txt")
    assert Path("again.txt").read_text("utf-8") == (text := Path(BASELINE).read_text("utf-8"))
    assert re.search(r"\nedge-punctuation  \w{12}  We met \[Ada,\]\(PER\) who swims.\n", text)


@pytest.mark.parametrize("more", [SLIP, {"text": "Call Eve, please.", "label": [[5, 9, "PER"]]}])
def test_a_new_fault_or_one_more_copy_fails(more):
    write("data", [SLIP, CLEAN, *ALIKE, more])
    assert gate() == (1, 1, 0)
    listed = run("audit", "data", "--baseline", BASELINE, "--fail-on", "warning", "--list")
    assert [line.split(" ")[0] for line in listed.stdout.splitlines()] == [f"data{os.sep}doc.jsonl:5:"]
    assert "1 new, 0 gone" in listed.stderr


def test_a_fault_that_is_mended_makes_no_room_for_another():
    write("data", [{"text": "Call Eve, please.", "label": [[5, 9, "PER"]]}, CLEAN, *ALIKE])
    code, new, gone = gate()
    assert (code, new, gone > 0) == (1, 1, True)


def test_a_repaired_tag_is_known_by_its_row():
    Path("a.conll").write_text("Ada B-PER\nmet O\nBob I-PER\n\nCy B-PER\nran O\n\nDi B-PER\n")
    run("audit", "a.conll", "--fail-on", "warning", "--write-baseline", BASELINE)
    Path("a.conll").write_text("Cy B-PER\nran O\n\nDi B-PER\n\nAda B-PER\nmet O\nBob I-PER\n")
    assert gate("a.conll") == (0, 0, 0)
    Path("a.conll").write_text("Ada B-PER\nmet O\nBob B-PER\n\nCy I-PER\nran O\n\nDi B-PER\n")
    assert gate("a.conll") == (1, 1, 1)


def test_without_text_it_has_no_words_and_still_works():
    run("audit", "data", "--write-baseline", BASELINE, "--no-text")
    assert "Ada" not in Path(BASELINE).read_text("utf-8")
    assert gate() == (0, 0, 0)


def test_it_and_sarif_may_lie_among_the_data():
    shutil.copy(BASELINE, "data/baseline.json")
    run("audit", "data", "-o", "data/audit.sarif")
    assert gate() == (0, 0, 0)


def test_a_damaged_one_is_refused_with_its_line_and_no_input_becomes_one():
    lines = Path(BASELINE).read_text("utf-8").splitlines()
    Path(BASELINE).write_text("\n".join([*lines[:2], "<<<<<<< HEAD", *lines[2:]]), "utf-8")
    for flags, said in [
        (["--baseline", BASELINE], "line 3"),
        (["--baseline", "none.txt"], "--write-baseline"),
        (["--write-baseline", "data/doc.jsonl"], "one of the inputs"),
    ]:
        done = run("audit", "data", *flags)
        assert (done.exit_code, said in done.stderr) == (2, True)


def test_the_manual_s_commands_pass_until_there_is_a_new_fault():
    commands = re.findall(r"(?m)^(?:.*(?:entry|run): )?nerdiag (audit data/ .*)$", PAGE.read_text("utf-8"))
    [accept], gates = (
        [shlex.split(one) for one in commands if flag in one] for flag in ("--write-", "--baseline")
    )
    assert len(gates) == 3
    assert [run(*one).exit_code for one in (accept, *gates)] == [0] * 4
    assert not [
        r for r in json.loads(Path("audit.sarif").read_text())["runs"][0]["results"] if r["level"] != "note"
    ]
    write("data", [SLIP, SLIP, CLEAN, *ALIKE])
    assert [run(*one).exit_code for one in gates] == [1] * 3
    assert "edge-punctuation" in Path("audit.sarif").read_text()
