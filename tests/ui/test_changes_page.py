"""The Changes page, by clicks."""

import nerdiag
from nerdiag.api.inputs import NO_CHOICES
from nerdiag_ui.opening.questions import AnswerDialog
from tests.support import corpus_of

TEXTS = ["Ada left the Oslo Bank for Ulm", "Rome beat Turin at home"]
OLD = corpus_of(
    [*TEXTS, "Bo stayed"],
    gold=[[(0, 3, "PER"), (13, 22, "ORG")], [(0, 4, "LOC"), (10, 15, "LOC")], [(0, 2, "PER")]],
)
NEW = corpus_of(
    TEXTS, gold=[[(0, 3, "PER"), (9, 22, "ORG"), (27, 30, "LOC")], [(0, 4, "ORG"), (10, 15, "ORG")]]
)


def saved(corpus, path):
    nerdiag.save(corpus, path)
    return path


def drawn(page):
    return {
        lane.name: [(span.start, span.end, span.label) for span in lane.spans] for lane in page.text.lanes
    }


def test_each_figure_leads_to_its_cases_in_context(user, choose, tmp_path):
    user.open(saved(NEW, tmp_path / "v2.jsonl"))
    page = user.visit("Changes")
    assert "What changed since another version?" in user.words()
    choose(saved(OLD, tmp_path / "v1.jsonl"))
    user.click("Choose files…")
    assert page.conclusion.text().startswith(
        "4 changes to spans, in 2 documents of 2. The commonest: LOC → ORG"
    )
    assert (page.text.text, page.text.highlighted) == (TEXTS[1], (0, 4))
    user.click("Resized: 1")
    assert page.text.highlighted == (9, 22)
    assert drawn(page) == {
        "old": [(0, 3, "PER"), (13, 22, "ORG")],
        "new": [(0, 3, "PER"), (9, 22, "ORG"), (27, 30, "LOC")],
    }
    user.click("Text changes: 1")
    assert (page.text.text, drawn(page)) == ("Bo stayed", {"gold": [(0, 2, "PER")]})
    user.click("Removed: 0")
    assert page.text.text == ""
    user.window.navigation.back()
    assert user.settle().text.text == "Bo stayed"
    command = ["nerdiag", "diff", str(tmp_path / "v1.jsonl"), str(tmp_path / "v2.jsonl")]
    report = user.report()
    assert (report.provenance.command, report.data) == (command, nerdiag.diff(*command[2:]).to_json())


def test_swapping_scoring_and_opening_other_files(user, choose, tmp_path):
    new = saved(NEW, tmp_path / "v2.jsonl")
    user.open(new)
    page = user.visit("Changes")
    user.drop(saved(OLD, tmp_path / "v1.jsonl"))
    user.click("Swap")
    assert "ORG → LOC" in page.conclusion.text()
    choose(saved(corpus_of(TEXTS, tagger=[[(0, 3, "PER")], []]), tmp_path / "tagger.jsonl"))
    user.click("Add predictions…")
    assert "tagger 0.333 → " in page.details.text()
    user.drop(new)
    assert page.conclusion.text() == "Nothing changed: both versions have the same 5 spans."
    user.open(tmp_path / "v1.jsonl")
    user.visit("Changes")
    assert "What changed since another version?" in user.words()


def test_one_of_several_layers_can_be_chosen(user, tmp_path):
    user.use(corpus_of(TEXTS, kim=[[(0, 3, "PER")], []], lee=[[], []]), "changes")
    page = user.drop(saved(NEW, tmp_path / "v2.jsonl"))
    assert "no layer of the same name" in user.words()
    user.click("Choose a layer…")
    (menu,) = [child for child in page.children() if child.inherits("QMenu")]
    menu.actions()[1].trigger()
    menu.hide()
    assert user.settle().result.spans["removed"] == 4


def test_the_other_version_is_asked_about_and_gets_the_same_labels(user, tmp_path):
    team = tmp_path / "v1"
    team.mkdir()
    for name in ("kim", "lee", "ground_truth_kim"):
        (team / f"{name}.conll").write_text("Ada\tO\nleft\tO\nUlm\tB-LOC\n")
    user.open(team / "kim.conll", map={"LOC": "PLACE"})
    page = user.visit("Changes")
    other = nerdiag.inspect(team)
    assert other.questions
    user.drop(team)
    (dialog,) = page.findChildren(AnswerDialog)
    dialog.questions.changed.emit(NO_CHOICES.adding(other.questions[0].choices[0].options))
    user.settle()
    assert page.result.spans == {"unchanged": 1, "added": 0, "removed": 0, "relabelled": 0, "resized": 0}
