"""Files that are set beside a dataset get its choices about labels once: in the window and by command."""

import json
from dataclasses import replace

import pytest

from nerdiag.loading.labels import label_counts
from nerdiag.project.project import ProjectFile
from nerdiag.project.reload.revisions import change_label
from tests.support import run

ROWS = "Ada B-PER\nleft O\nUlm B-LOC\nfor O\nAcme B-ORG\n"
CASES = {
    "merged": ([], [("LOC", "ORG")], {"PER": 1, "ORG": 2}),
    "swapped": ([], [("LOC", "X"), ("ORG", "LOC"), ("X", "ORG")], {"PER": 1, "LOC": 1, "ORG": 1}),
    "swapped on opening": (["--map", "LOC=ORG", "--map", "ORG=LOC"], [], {"PER": 1, "LOC": 1, "ORG": 1}),
    "chained": (["--map", "LOC=ORG", "--map", "ORG=PER"], [("PER", "WHO")], {"WHO": 2, "ORG": 1}),
    "dropped, and its name reused": ([], [("ORG", None), ("LOC", "ORG")], {"PER": 1, "ORG": 1}),
}


def project_with(folder, flags, changes):
    for name in ("gold", "tagger"):
        (folder / f"{name}.conll").write_text(ROWS)
    run("convert", folder / "gold.conll", *flags, "--to", "project", "-o", path := folder / "p.nerdiag")
    with ProjectFile.open(path) as project:
        for old, new in changes:
            project.revise(change_label(project.adjudication, project.snapshot, old, new))
    return path


def scored(*arguments):
    outcome = run(*arguments, "--json")
    assert outcome.exit_code == 0, outcome.output
    return json.loads(outcome.stdout)


@pytest.mark.parametrize("case", CASES)
def test_a_copy_of_golds_file_is_perfect_however_it_is_scored(user, tmp_path, case):
    flags, changes, labels = CASES[case]
    user.open(path := project_with(tmp_path, flags, changes))
    page = user.visit("Models")
    user.drop(tmp_path / "tagger.conll")
    assert page.conclusion.text().startswith("tagger scores F1 1.000")
    assert label_counts(page.evaluation.corpus.select(layers=["tagger"])) == labels
    report = user.report()
    typed = scored("evaluate", path, tmp_path / "tagger.conll")
    assert report.data["systems"] == typed["systems"] == scored(*report.provenance.command[1:])["systems"]


def test_files_opened_with_a_swap_and_other_gold_have_commands_that_agree(user, choose, tmp_path):
    project_with(tmp_path, [], [])
    (tmp_path / "other.conll").write_text(ROWS.replace("B-PER", "O"))
    user.open(tmp_path / "gold.conll", map={"LOC": "ORG", "ORG": "LOC"})
    page = user.visit("Models")
    user.drop(tmp_path / "tagger.conll")
    for gold, f1 in (("", "1.000"), (str(tmp_path / "other.conll"), "0.800")):
        page.choose(replace(page.choices, gold=gold))
        user.settle()
        assert page.conclusion.text().startswith(f"tagger scores F1 {f1}")
        report = user.report()
        assert report.data["systems"] == scored(*report.provenance.command[1:])["systems"]


def test_flags_come_on_top_and_answers_training_data_and_the_audit_inherit(tmp_path):
    path, tagger = project_with(tmp_path, *CASES["swapped"][:2]), tmp_path / "tagger.conll"
    answer = json.dumps(
        [{"text": w, "type": t} for w, t in (("Ada", "PER"), ("Ulm", "LOC"), ("Acme", "ORG"))]
    )
    (llm := tmp_path / "llm.jsonl").write_text(
        json.dumps({"text": "Ada left Ulm for Acme", "answer": answer})
    )
    added = [tagger, "--llm", llm, "--train", tagger]
    direct = scored("evaluate", tmp_path / "gold.conll", *added, "--map", "LOC=PER", "--map", "ORG=LOC")
    assert scored("evaluate", path, *added, "--map", "ORG=PER")["systems"] == direct["systems"]
    as_tuples = scored(
        "evaluate", tmp_path / "gold.conll", tagger, "--task", "ie", "--map", "LOC=ORG", "--map", "ORG=LOC"
    )
    assert scored("evaluate", path, tagger, "--task", "ie")["systems"] == as_tuples["systems"]
    (weak := tmp_path / "weak.conll").write_text(ROWS.replace("B-PER", "O"))
    systems = ["--predictions", tagger, "--predictions", weak]
    plain = scored("audit", tmp_path / "gold.conll", *systems)["metrics"]
    assert scored("audit", path, *systems)["metrics"] == plain
    assert (
        scored("audit", tmp_path / "gold.conll", *systems, *CASES["swapped on opening"][0])["metrics"]
        == plain
    )


@pytest.mark.parametrize("case", CASES)
def test_training_data_gets_a_projects_labels_in_audit_and_suspects(user, choose, tmp_path, case):
    flags, changes, labels = CASES[case]
    path, train = project_with(tmp_path, flags, changes), tmp_path / "tagger.conll"
    for other in (train, path):
        splits = scored("audit", "--train", other, "--test", path)["splits"]
        assert splits["train"]["labels"] == splits["test"]["labels"] == labels
    train.write_text("\n".join([ROWS] * 40))
    assert scored("suspects", path, "--train", train)["suspects"] == []
    user.open(path)
    assert suspects_in_window(user, choose, train) == ()


def test_the_windows_training_data_gets_the_merges_of_the_opening(user, choose, tmp_path):
    project_with(tmp_path, [], [])
    (train := tmp_path / "tagger.conll").write_text("\n".join([ROWS] * 40))
    user.open(tmp_path / "gold.conll", map={"LOC": "ORG"})
    assert suspects_in_window(user, choose, train) == ()


def suspects_in_window(user, choose, train):
    page = user.visit("Audit")
    user.click_tab("Suspects")
    choose(train)
    user.click("Learn from more files…")
    user.click("Find suspects")
    return page.tabs["Suspects"].result.items


@pytest.mark.parametrize("case", CASES)
def test_probabilities_get_a_projects_labels(tmp_path, case):
    tags = ["O", "B-PER", "B-LOC", "B-ORG"]
    rows = [
        [word, *(str(int(tag == own)) for tag in tags)] for word, own in map(str.split, ROWS.splitlines())
    ]
    (table := tmp_path / "p.csv").write_text("\n".join(map(",".join, [["token", *tags], *rows])))
    path = project_with(tmp_path, *CASES[case][:2])
    assert scored("suspects", path, "--probabilities", table)["suspects"] == []
