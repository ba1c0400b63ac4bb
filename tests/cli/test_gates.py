"""A gate gives no verdict on work that it has not read."""

import gzip
import json
import shutil

import pytest

import nerdiag
from nerdiag.core.notices import Notice
from tests.support import link, run

GATES = [("agree", "--min", "f1_exact=0.9"), ("audit", "--fail-on", "error")]
GO_ON = ("--accept", "unread-work")


def lines(spans=((0, 3, "PER"),)):
    return "".join(
        json.dumps({"id": n, "text": f"Ada left on day {n}", "spans": spans}) + "\n" for n in "123"
    )


@pytest.fixture
def team(tmp_path):
    (tmp_path / "team").mkdir()
    for name in ("kim", "lee"):
        (tmp_path / "team" / f"{name}.jsonl").write_text(lines())
    return tmp_path / "team"


@pytest.mark.parametrize("gate", GATES)
@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("bo.json", b'[{{"id": "1"'),
        ("bo.json", b"[]"),
        ("bo.json", b"Please log in"),
        ("bo.jsonl", b""),
        ("bo.jsonl", b'{"body": "Ada left", "marks": "see the mail"}'),
        ("bo.jsonl.gz", gzip.compress(lines().encode(), mtime=0)[:-9]),
        ("bo.csv", bytes(range(256))),
        ("bo.xml", b'<work><mark begin="0" stop="3"/></work>'),
        ("bo.zip", b"PK\x03\x04cut short"),
        ("notice-bo.jsonl", b"{"),
    ],
)
def test_a_file_left_out_is_named(team, gate, name, content):
    (team / name).write_bytes(content)
    outcome = run(*gate, team, *GO_ON)
    assert outcome.exit_code == 2 and name in outcome.stderr.splitlines()[-1]
    assert run(gate[0], team, *GO_ON).exit_code == 0


@pytest.mark.parametrize("gate", GATES)
def test_stray_files_stop_no_gate(team, gate):
    strays = {
        "README.md": "# Round 2",
        "ideas.txt": "Ask Bo whether titles belong in the span, and when he can start.",
        "empty.txt": "",
        "labels.json": '["PER", "LOC"]',
        "package.json": '{"name": "round-2", "version": "1.0.0"}',
        "hours.csv": "name,hours\nkim,3\nlee,4\n",
        "call.mp3": "ID3\0\0",
    }
    for name, content in strays.items():
        (team / name).write_text(content)
    assert run(*gate, team).exit_code == 0


def test_a_user_with_no_work_in_a_zip_and_a_list_of_labels_stop_no_gate(team, tmp_path):
    (team / "admin.jsonl").write_text("\n")
    (team / "cy.txt").write_text("Ada B-PER\nleft O\n")
    (team / "entity-list.txt").write_text("PER\nLOC\n")
    assert run(*GATES[1], shutil.make_archive(tmp_path / "team", "zip", team)).exit_code == 0


def test_it_holds_for_a_zip_a_project_and_a_config_file(team, tmp_path):
    (team / "bo.jsonl").write_text("{")
    (config := tmp_path / "gates.toml").write_text('[agree.min]\nf1_exact = 0.9\n[audit]\nfail_on = "error"')
    run("convert", team, "--to", "project", "-o", project := tmp_path / "p.nerdiag", *GO_ON)
    for source in ([shutil.make_archive(tmp_path / "team", "zip", team), *GO_ON], [project]):
        assert [run(name, *source, "--config", config).exit_code for name in ("agree", "audit")] == [2, 2]
    assert run("audit", project, "--adjudicated", "--config", config).exit_code == 2
    gates = json.loads(run("agree", team, "--config", config, "--json", *GO_ON).stdout)["gates"]
    assert [gate["passed"] for gate in gates] == [False]


def test_a_link_to_nowhere_is_a_file_left_out(team):
    link(team / "bo.jsonl", team / "gone")
    assert run(*GATES[0], team).exit_code == 2


@pytest.mark.parametrize("gate", [*GATES, ("agree", "--min", "token_agreement=0.9")])
def test_no_span_is_nothing_to_measure(team, gate):
    for path in team.iterdir():
        path.write_text(lines(()))
    outcome = run(*gate, team)
    assert outcome.exit_code == 2 and "nothing to measure" in outcome.stderr


@pytest.mark.parametrize("gate", GATES)
def test_a_skipped_record_keeps_a_gate_from_passing(team, gate):
    (team / "lee.jsonl").write_text(lines()[:-9])
    outcome = run(*gate, team)
    assert outcome.exit_code == 2 and "lee.jsonl:3" in outcome.stderr


def test_a_gate_that_fails_on_what_was_read_still_fails(team):
    (team / "lee.jsonl").write_text(lines([(0, 3, "ORG")])[:-9])
    assert run(*GATES[0], team).exit_code == 1


def test_a_file_left_out_is_known_by_a_field_that_version_0_1_did_not_store(team):
    (team / "bo.jsonl").write_text("")
    (notice,) = [
        notice for notice in nerdiag.load(team, accept="unread-work").notices if notice.file_left_out
    ]
    stored = notice.to_json()
    assert Notice.from_json(stored | {"message": "Reworded."}).file_left_out
    del stored["file_left_out"]
    assert Notice.from_json(stored) == notice
