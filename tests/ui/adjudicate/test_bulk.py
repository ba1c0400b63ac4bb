from nerdiag.analyses.proposals import Proposal
from nerdiag.corpus.span import Span
from tests.ui.adjudicate.adjudicator import listed, marked

NAMES = [
    "Bank",
    "Trust",
    "Guild",
    "Union",
    "Mint",
    "Club",
    "Board",
    "Fund",
    "Press",
    "Choir",
    "League",
    "Court",
]


def articles():
    agreed = ["[Ada PER] met [Bo PER] in [Ulm LOC]"] * 20 + ["at [the Lodge ORG]"]
    return marked(
        Ann=["to [Rome LOC]", *(f"at [the {name} ORG]" for name in NAMES), *agreed],
        Bob=["to [Rome ORG]", *(f"at the [{name} ORG]" for name in NAMES), *agreed],
    )


def organisations(judge):
    return [span.removesuffix(" ORG") for span in judge.gold() if span.endswith("ORG")]


def test_a_rule_is_previewed_applied_with_exceptions_and_withdrawn(judge):
    page = judge.start(articles())
    judge.pick("Order", "Settles most")
    assert "11 more sites like this" in judge.words()
    judge.press("1", "Down", "Up", "Down", "R")
    dialog = judge.dialog
    assert [len(rows) for rows in (dialog.sites, dialog.breaches, dialog.kept)] == [11, 1, 1]
    judge.press("Space")
    judge.click(dialog.fix)
    judge.click(dialog.note)
    judge.type("Articles stay out")
    assert dialog.action.text() == "Apply to 11 places"
    judge.press("Return")
    assert organisations(judge) == ["the Bank", *NAMES[2:], "Lodge"]
    assert judge.in_view == "the Trust"
    judge.click("1 rule…")
    assert listed(judge.dialog.rules)[0].endswith("11 places, 1 exception")
    assert "Articles stay out" in judge.words()
    judge.click("Withdraw")
    assert organisations(judge) == ["the Bank", "the Lodge"]
    judge.press("Ctrl+Z")
    assert page.conclusion.text() == "11 of 13 settled"


def test_a_pattern_opens_its_sites_and_a_digit_picks_the_other_answer(judge):
    page = judge.start(articles())
    judge.window.context.go("adjudicate", pattern=page.navigator.found.ranked[0].id)
    assert len(judge.queue) == 12
    judge.press("Up", "R")
    other = next(row for row in listed(judge.dialog.answers) if "does not give this version" in row)
    judge.press(other[0], "Return")
    assert organisations(judge) == [*NAMES, "the Lodge"]
    assert "1 site still open in the project" in judge.words()


def test_enter_applies_no_rule_that_goes_against_the_highlighted_version(judge):
    judge.start(articles())
    judge.press("J", "L")
    judge.type("SHIP")
    judge.press("Return", "R")
    assert judge.dialog.heading.text().startswith("No rule gives the highlighted version")
    assert judge.dialog.sites.empty_text.startswith("Press a rule's number")
    judge.press("Return")
    assert judge.dialog and not judge.path.exists()


def test_a_finding_with_no_fix_offers_the_label_used_elsewhere(judge):
    doubt = Proposal("d1", (Span.at(0, 3, "ORG"),), (Span.at(0, 3, "ORG"),), "Two labels.", "audit")
    judge.start(marked(train="[Ulm ORG] and [Ulm LOC]"), proposals=[doubt], title="Labels")
    judge.press("2")
    assert judge.gold() == ["Ulm LOC", "Ulm LOC"]


def test_bulk_accepts_the_majority_an_annotator_or_the_confident(judge):
    page = judge.start()
    judge.press("D", "Shift+A", "Return")
    assert judge.gold() == ["Ada Berg PER", "Ulm LOC"]
    judge.press("Ctrl+Z", "Ctrl+Z", "Shift+A")
    judge.pick(judge.dialog.source, "The version of Ann")
    changes = judge.dialog.changes
    judge.click(
        changes.viewport(), changes.visualRect(changes.model().index(1)).adjusted(12, 9, 0, 0).topLeft()
    )
    judge.click("Accept 2")
    assert judge.gold() == ["Ada Berg PER", "the Oslo Bank ORG", "May DATE"]
    judge.press("Ctrl+Z", "Shift+A")
    judge.pick(judge.dialog.source, "Suggestions")
    judge.dialog.minimum.setValue(1)
    judge.settle()
    assert not judge.dialog.action.isEnabled()
    judge.dialog.minimum.setValue(0)
    judge.settle()
    judge.press("Return")
    assert {made.basis for made in page.adjudication().ledger.decisions.values()} == {"model"}


ADA, ULM, ROME = Span.at(0, 3, "PER"), Span.at(9, 12, "ORG"), Span.at(17, 21, "LOC")


def start_fixing(judge):
    proposals = [
        Proposal("d1", (ULM,), (Span.at(9, 12, "LOC"),), "Mostly LOC.", "audit"),
        Proposal("d1", (ULM,), (), "Mostly unmarked.", "audit"),
        Proposal("d1", (), (Span.at(26, 30, "LOC"),), "Marked elsewhere.", "audit"),
        Proposal("d1", (ROME,), (ROME,), "Is it right?", "review"),
        Proposal("d1", (), (), "Garbled.", "audit", Span.at(4, 8, "")),
        Proposal("d1", (ADA,), (), "Spurious.", "model"),
    ]
    corpus = marked(train="[Ada PER] left [Ulm ORG] for [Rome LOC] and Bonn")
    return judge.start(corpus, proposals=proposals, title="Suspects"), proposals


def test_proposals_are_accepted_edited_dismissed_or_looked_at(judge):
    page, proposals = start_fixing(judge)
    assert "Suspects" in judge.words() and "Mostly LOC." in judge.words()
    assert judge.options == ["1 Ulm LOC proposed", "2 no entity proposed", "3 Ulm ORG as it is"]
    judge.press("Return", "L", "3", "Return", "Return", "Return", "X")
    assert judge.gold() == ["Ada PER", "Ulm LOC", "Rome LOC", "Bonn PER"]
    judge.window.context.go("adjudicate", proposals=proposals[::-1], title="Again")
    assert page.conclusion.text() == "All 5 settled"
    judge.window.context.go("adjudicate", proposals=[Proposal("d1", (ADA,), (), "New.", "audit")], title="")
    assert page.conclusion.text() == "0 of 1 settled"


def test_all_fixes_are_accepted_but_those_unticked_and_those_that_ask_for_a_look(judge):
    page, _ = start_fixing(judge)
    judge.click("Accept all…")
    judge.press("Down", "Space", "Return")
    assert (judge.gold(), page.conclusion.text()) == (["Ulm LOC", "Rome LOC"], "2 of 5 settled")


def test_one_annotator_is_pointed_to_the_audit(judge):
    judge.start(marked(train="[Ada PER] left"))
    judge.rush("1", "R", "J", "E", "Ctrl+Z")
    assert judge.click("Go to Audit") is judge.window.pages["audit"]


def test_a_fix_that_cannot_be_carried_out_is_not_confirmed(judge):
    stale = Proposal("d1", (Span.at(0, 3, "ORG"),), (Span.at(0, 3, "LOC"),), "Stale.", "model")
    page = judge.start(marked(train="[Ada PER] left"), proposals=[stale], title="")
    judge.press("1")
    assert "not in the gold" in judge.window.banner.message.text()
    assert (page.conclusion.text(), judge.gold()) == ("0 of 1 settled", ["Ada PER"])


def test_a_finding_inside_a_dispute_is_listed_under_its_own_words(judge):
    missed = Proposal("d1", (), (Span.at(7, 10, "PER"),), "Marked elsewhere.", "audit")
    judge.start(marked(A="[libero Ada ORG]", B="libero [Ada PER]"), proposals=[missed], title="Repeats")
    assert "Ada PER" in judge.queue[0] and "libero" not in judge.queue[0]


def test_a_missed_entity_can_be_added_where_the_majority_left_nothing(judge):
    judge.start(marked(A="[Ada PER] left", B="Ada left", C="Ada left"))
    judge.press("Shift+A", "Return")
    missed = Proposal("d1", (), (Span.at(0, 3, "PER"),), "Marked elsewhere.", "audit")
    judge.window.context.go("adjudicate", proposals=[missed], title="Repeats")
    assert judge.settle().conclusion.text() == "0 of 1 settled"
    assert judge.press("Return").conclusion.text() == "All 1 settled" and judge.gold() == ["Ada PER"]


def test_the_rule_dialog_starts_on_the_answer_of_the_teams_majority(judge):
    kept, left = ([form.format(name) for name in NAMES] for form in ("at [the {} ORG]", "at the [{} ORG]"))
    agreed = ["[Ada PER] met [Bo PER] in [Ulm LOC]"] * 20
    # At the first site alone, the article has the majority.
    page = judge.start(marked(Ann=kept + agreed, Bob=kept[:1] + left[1:] + agreed, Cy=left + agreed))
    judge.window.context.go("adjudicate", pattern=page.navigator.found.ranked[0].id)
    judge.press("R")
    assert "leave out" in listed(judge.dialog.answers)[judge.dialog.answers.current]
