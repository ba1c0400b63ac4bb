"""Typed words that spell commands, and files that change under the window."""

import shutil

import pytest

from nerdiag.loading.output import save
from tests.ui.adjudicate.adjudicator import marked, three_sites


def type_word(judge, word):
    judge.press(*(f"Shift+{letter}" if letter.isupper() else letter.upper() for letter in word))


@pytest.mark.parametrize(
    ("typed", "label"),
    [("DATE", "DATE"), ("date", "DATE"), ("org", "ORG"), ("loc", "LOC"), ("per", "PER"), ("role", "role")],
)
def test_a_label_typed_after_a_drag_labels_that_span_and_does_nothing_else(judge, typed, label):
    page = judge.start()
    judge.drag_over("Zoë")
    type_word(judge, typed)
    assert judge.dialog is None
    judge.press("Return", "Return")
    assert judge.gold() == ["Ada Berg PER", f"Zoë {label}"]
    assert (len(page.adjudication().ledger.decisions), page.adjudication().ledger.remarks) == (1, {})


def test_a_label_that_begins_with_editing_letters_takes_their_edits_back(judge):
    judge.start(marked(A="Ada is [ten AGE] now in Ulm", B="Ada is ten now in Ulm"))
    judge.drag_over("now")
    type_word(judge, "age")
    judge.press("Return", "Return")
    assert judge.gold() == ["now AGE"]


@pytest.mark.parametrize("word", ["AREA", "DATE", "org", "role", "RANK"])
def test_a_word_typed_at_a_site_never_ends_in_a_bulk_step(judge, word):
    page = judge.start()
    type_word(judge, word)
    judge.press("Return")
    assert (judge.dialog, page.adjudication().ledger.decisions) == (None, {})


def test_a_replaced_file_is_reported_with_no_further_step_and_saved_elsewhere(judge, tmp_path):
    judge.start()
    judge.press("1")
    backup = shutil.copy(judge.path, tmp_path / "backup.nerdiag")
    judge.press("1")
    shutil.copy(backup, judge.path)
    assert not judge.window.close()
    assert "was replaced by another copy" in judge.window.banner.message.text()
    assert judge.window.windowTitle().startswith("work-recovered.nerdiag")
    judge.path = tmp_path / "safe.nerdiag"
    judge.choose(judge.path)
    judge.click("Save as…")
    judge.press("1")
    assert judge.gold() == ["Ada Berg PER", "Oslo Bank ORG", "Ulm LOC", "May DATE"]
    assert len(judge.window.session.project.history()) == 3
    assert not judge.window.banner.isVisible()


def test_a_reload_keeps_missing_work_unless_told_to_drop_it(judge, tmp_path):
    corpus = three_sites()
    for name in corpus.names():
        save(corpus.select(layers=[name]), tmp_path / "team" / f"{name}.jsonl", "jsonl")
    judge.choose(judge.path)
    judge.open(tmp_path / "team")
    judge.run("new project")
    (tmp_path / "team/Ann.jsonl").unlink()
    dialog = judge.run("reload project")
    assert "no longer hold the work of Ann in 1 document" in dialog.effect.text()
    assert "Sites go from 3 to 3" in dialog.effect.text()
    judge.pick(dialog.missing, "Drop")
    assert "Sites go from 3 to 1" in dialog.effect.text()
