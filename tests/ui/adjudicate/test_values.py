"""Settling attributes, linking ids and document labels by keyboard."""

from PySide6.QtWidgets import QLabel

import nerdiag
from nerdiag.analyses.proposals import Proposal
from nerdiag.corpus.span import Annotation, Link, Span
from nerdiag.project.outcomes.gold import derive_gold
from nerdiag.project.project import ProjectFile
from nerdiag_ui.pages.adjudicate.values_switch import ValuesSwitch
from nerdiag_ui.project.merge_dialog import MergeDialog
from tests.support import corpus_of
from tests.ui.adjudicate.adjudicator import listed

TEXT = "No chest pain, but a fever and a cough in Ulm."


def clinic():
    def work(start, sure, tags, how):
        pain = Span.at(start, 13, "SIGN", attributes={"sure": sure})
        fever, cough = (Span.at(at, at + 5, "SIGN", attributes={"sure": sure}) for at in (21, 33))
        ulm = Span.at(42, 45, "LOC", attributes={"kb_id": "Q1"})
        link = Link.relation("in", cough, ulm, attributes={"how": how})
        spans = [pain, fever, cough, ulm]
        return Annotation(spans, [link], document_labels={"tags": tags})

    works = {
        "Ann": work(3, "no", ["a", "b"], "x"),
        "Bob": work(9, "yes", ["c"], "x"),
        "Cy": work(3, "yes", ["c"], "x"),
    }
    other = Annotation(document_labels={"tags": ["a"]})
    return corpus_of([TEXT, "Nothing to report."], **{name: [own, other] for name, own in works.items()})


def question(judge):
    values = judge.page.values
    return values.pane.question.text() if values.isVisible() and values.pane.place else None


def decided(judge):
    """As another program would find it in the file."""
    with ProjectFile.open(judge.path, read_only=True) as project:
        values = derive_gold(project.adjudication, open_sites="vote").values
    return [(one.name, one.value) for one in values if one.decision]


def test_a_key_for_a_span_sets_no_value_unless_the_user_asked_for_that(judge):
    page = judge.start(clinic())
    assert page.values_switch.isVisible() and not page.values_switch.isChecked()
    judge.rush("1", "1")
    assert (question(judge), decided(judge), page.conclusion.text()) == (None, [], "All 1 settled")
    page.values_switch.click()
    assert ValuesSwitch().isChecked()


def test_a_check_and_a_queue_of_fixes_never_lead_on_to_values(judge):
    page = judge.start(clinic())
    page.values_switch.click()
    fix = Proposal("d1", (Span.at(3, 13, "SIGN"),), (Span.at(9, 13, "SIGN"),), "Too long", "test")
    page.views.show({"proposals": (fix,)})
    judge.rush("1")
    assert "Decided" in page.told.text() and question(judge) is None
    judge.press("Ctrl+Z", "Ctrl+Shift+K")
    assert "sample" in page.navigator.view and not page.values_switch.isVisible()
    judge.rush("1")
    assert "Decided" in page.told.text() and question(judge) is None


def test_a_span_leads_on_to_its_values_and_undo_retraces_both(judge):
    judge.start(clinic()).values_switch.click()
    judge.rush("1")
    assert question(judge) == "sure of “chest pain” SIGN"
    assert listed(judge.page.values.pane.options) == ["1 yes Bob, Cy", "2 no Ann", "0 unset"]
    judge.press("2")
    assert (question(judge), decided(judge)) == (None, [("sure", "no")])
    judge.press("Ctrl+Z")
    assert (question(judge), decided(judge)) == ("sure of “chest pain” SIGN", [])
    judge.press("Ctrl+Z")
    assert (question(judge), judge.in_view, judge.page.values.title()) == (
        None,
        "chest pain",
        "Attributes (4 open)",
    )
    judge.press("0")
    assert (question(judge), judge.page.values.title()) == (None, "Attributes (3 open)")


def test_values_are_ticked_typed_unset_and_accepted(judge):
    page = judge.start(clinic(), values=True)
    assert question(judge) == "tags of document d1"
    judge.press("Space", "Down", "Down", "Space", "Return", "E")
    page.values.pane.entry.clear()
    judge.rush(*"odd", "Return", "0", "Return", "1")
    assert decided(judge) == [("tags", ["a", "c"]), ("sure", "odd"), ("sure", None), ("sure", "yes")]
    assert (question(judge), page.conclusion.text()) == (None, "All 4 settled")


def test_remarks_leave_a_value_open_and_blind_hides_the_names(judge):
    page = judge.start(clinic(), values=True)
    judge.press("F", "N", *"ask", "Return", "B")
    assert "Note: ask" in page.values.pane.notes.text().capitalize()
    assert listed(page.values.pane.options)[0] == "1 c 2 of 3"
    judge.press("D")
    assert (listed(page.values.list)[0], page.conclusion.text()) == (
        "… d1 ⚑ tags",
        "0 of 4 settled, 1 deferred",
    )
    judge.press("1", "K", "O")
    assert (question(judge), decided(judge)) == ("sure of “chest pain” SIGN", [])


def test_any_value_of_a_span_a_link_or_a_document_can_be_set(judge):
    page = judge.start(clinic())
    judge.press("]", "]", "]", "V")
    assert listed(page.values.list) == ["= Ulm kb_id", "= Ulm sure", "= cough · Ulm how", "○ d1 tags"]
    judge.press("E", "7", "Return", "J", "0", "]")
    assert question(judge) == "tags of document d2"
    judge.press("2", "Esc")
    assert (question(judge), judge.in_view) == (None, "Ulm")
    assert decided(judge) == [("kb_id", "7"), ("how", None), ("tags", ["b"])]


def test_a_rule_with_an_exception_then_the_majority_and_the_gold_dialog_says_what_is_open(judge):
    judge.start(clinic(), values=True)
    judge.press("J", "Down", "R")
    assert (
        listed(judge.dialog.answers)[0]
        == "1 For spans, where annotators give sure as “no” or “yes”, use “no”."
    )
    judge.press("Space", "Return")
    assert decided(judge) == [("sure", "no")] * 2
    judge.press("Ctrl+Shift+E")
    said = " ".join(label.text() for label in judge.dialog.findChildren(QLabel))
    assert "2 sites of 4 still open: 1 about spans and 1 about attribute values" in said
    assert "count as open sites: sure (1)" in said and "go to the majority: tags (1)" in said
    judge.press("Esc", "Shift+A", "Return")
    assert decided(judge) == [("tags", ["c"]), ("sure", "yes"), ("sure", "no"), ("sure", "no")]


def test_the_disagreements_page_opens_its_site_and_t_goes_round(judge):
    page = judge.start(clinic(), attribute_site=2)
    assert question(judge) == "sure of “fever” SIGN"
    judge.press("T")
    assert page.site_view.isVisible()
    judge.press("T")
    assert page.links.isVisible()
    judge.press("T")
    assert question(judge) == "sure of “fever” SIGN"


def test_a_colleagues_document_label_is_shown_as_a_conflict_and_taken(judge, tmp_path):
    with nerdiag.Project.create(tmp_path / "theirs.nerdiag", clinic()) as theirs:
        theirs.decide_attribute("d1", ["b"], name="tags")
        theirs.decide_attribute("d2", ["c"], name="tags")
    page = judge.start(clinic(), values=True)
    judge.press("1")
    MergeDialog(page.controller, theirs.path).open()
    judge.settle()
    assert listed(judge.dialog.conflicts)[0].endswith("yours tags: c theirs tags: b")
    judge.press("Space", "Return")
    assert (decided(judge), page.conclusion.text()) == ([("tags", ["b"]), ("tags", ["c"])], "2 of 5 settled")
