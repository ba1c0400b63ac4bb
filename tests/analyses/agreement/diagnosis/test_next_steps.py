"""The verdict, its causes and the next steps. Gains are checked by editing the spans and counting again."""

import random
from collections import Counter
from itertools import permutations

import pytest
from hypothesis import given

from nerdiag import agree
from nerdiag.analyses.agreement.diagnosis import gains
from nerdiag.analyses.agreement.diagnosis.causes import find_causes
from nerdiag.analyses.disagreements.analysis import disagreements
from nerdiag.corpus.span import Annotation
from nerdiag.project.agenda.entries import Agenda
from nerdiag.project.agenda.questions import questions_of
from tests.analyses.agreement.oracles import HALF
from tests.analyses.agreement.simulation import Habit, simulate
from tests.analyses.agreement.test_attributes import build, word
from tests.support import corpora, corpus_of

DOCUMENTS = 40
PEOPLE = ("kim", "lee", "max")


def truth():
    """Texts with "the", a firm, a town and a person, and the spans of the last three."""
    draw, texts = random.Random(0), []
    for _ in range(DOCUMENTS):
        firm, town, person = ("".join(draw.choices("bcdfgklmnp", k=5)).capitalize() for _ in range(3))
        texts.append(f"the {firm} left {town} with {person} today")
    return texts, [(4, 9, "ORG"), (15, 20, "LOC"), (26, 31, "PER")]


def team(*faults, people=PEOPLE):
    """Each fault is (person, documents, label, the span given in its place or None)."""
    texts, spans = truth()
    work = {name: [list(spans) for _ in texts] for name in people}
    for name, documents, label, instead in faults:
        for doc in documents:
            work[name][doc] = [s for s in work[name][doc] if s[2] != label] + [instead] * bool(instead)
    return work


def f1(work):
    sides = [(set(x), set(y)) for a, b in permutations(work.values(), 2) for x, y in zip(a, b, strict=True)]
    return sum(len(x & y) for x, y in sides) / sum(len(x) for x, _ in sides)


def explained(work):
    return agree(corpus_of(truth()[0], **work), bootstrap=0).overview


ARTICLE = ("kim", range(DOCUMENTS), "ORG", (0, 9, "ORG"))
SPELLING = ("lee", range(12), "LOC", (15, 20, "Loc"))
LAPSES = ("max", range(3, 40, 7), "PER", None)


def test_each_gain_is_what_putting_that_one_thing_right_gives():
    faults = [ARTICLE, SPELLING, LAPSES]
    steps = explained(team(*faults)).next_steps
    assert len(steps) == 3
    for step, fault, words in zip(steps, faults, ("Talk to kim", "spelling", "Talk to max"), strict=True):
        assert words in step.title
        assert step.before == pytest.approx(f1(team(*faults)))
        assert step.after == pytest.approx(f1(team(*(other for other in faults if other is not fault))))


def test_the_gain_of_lapses_is_that_of_not_making_them():
    slips = [("max", range(0, 40, 8), "PER", None), ("lee", range(0, 40, 8), "PER", None)]
    slips += [("kim", range(1, 40, 8), "LOC", (15, 20, "PER"))]
    people = (*PEOPLE, "noa", "ole", "pia", "quy")
    disputes = agree(corpus_of(truth()[0], **team(*slips, people=people)), bootstrap=0).disputes
    assert disputes.lapses
    for chosen in [*([lapse] for lapse in disputes.lapses), disputes.lapses]:
        rest = [slip for slip in slips if slip[0] not in {lapse.annotator for lapse in chosen}]
        assert disputes.f1_without_lapses(chosen) == pytest.approx(f1(team(*rest, people=people)))


def test_someone_who_stands_apart_for_no_one_reason_has_their_work_reviewed():
    corpus = simulate(60, [Habit(), Habit(), Habit(miss=0.2, relabel=0.3, widen=0.3, invent=0.2)])
    step = agree(corpus, bootstrap=0, patterns=False).next_steps[0]
    without = agree(corpus.select(layers=["a0", "a1"]), bootstrap=0).measures["f1_exact"].value
    assert (step.title, step.after) == ("Review the work of a2", pytest.approx(without))


def test_a_split_team_gets_a_question_for_the_guideline():
    people = (*PEOPLE, "noa")
    step = explained(team(ARTICLE, ("lee", *ARTICLE[1:]), people=people)).next_steps[0]
    assert (step.code, step.after) == ("guideline", 1) and "“the”" in step.title


def test_gains_of_leaving_out_merging_and_following_the_majority():
    people, faults = (*PEOPLE, "noa"), [ARTICLE, LAPSES, ("lee", range(9), "LOC", (15, 20, "PER"))]
    work = team(*faults, people=people)
    agreement = explained(work).agreement
    assert gains.f1_without(agreement, ["kim", "noa"]) == pytest.approx(f1({n: work[n] for n in PEOPLE[1:]}))
    assert gains.f1_without(agreement, PEOPLE) is None
    assert gains.f1_if_merged(agreement, ["LOC", "PER"]) == pytest.approx(
        f1(team(*faults[:2], people=people))
    )
    assert gains.f1_if_label_settled(agreement, "ORG") == pytest.approx(f1(team(*faults[1:], people=people)))


@pytest.mark.parametrize("values", [["a", "b", "c"], [["a"], ["a", "b"], ["b", "c"], ["a", "b", "c"]]])
def test_an_attributes_gain_is_that_of_losing_its_commonest_dispute(values):
    draw = random.Random(1)
    said = [[draw.choice(values) for _ in range(30)] for _ in PEOPLE]
    result = agree(build([[Annotation([word(0, attributes={"x": v})]) for v in own] for own in said]))
    (step,), (commonest,) = result.next_steps, result.attribute("x").confusion_rows(1)
    merged = {commonest["value"]: commonest["other_value"]}
    sets = [[{merged.get(part, part) for part in value} - {"(unset)"} for value in own] for own in said]
    equal = Counter(x == y for a, b in permutations(sets, 2) for x, y in zip(a, b, strict=True))
    assert (step.measure, step.after) == ("agreement", pytest.approx(equal[True] / equal.total()))
    assert "attribute x" in step.title


def test_the_main_cause_is_what_costs_most_and_not_what_is_counted_most():
    found = explained(team(("kim", range(12), "ORG", (0, 9, "ORG")), ("kim", range(16), "PER", None)))
    assert [(c.surface, c.share) for c in found.causes] == [("boundary", 0.6), ("missing", 0.4), ("type", 0)]
    assert "most on where spans begin and end (60%" in found.conclusion.message


def test_causes_of_about_one_size_are_both_named():
    found = explained(team(("kim", range(8), "ORG", (0, 9, "ORG")), ("kim", range(17), "PER", None)))
    assert "as much on what to mark at all (52% of the disagreement) as on where" in found.conclusion.message


def test_a_span_that_differs_in_edges_and_label_is_charged_to_both():
    found = explained(team(("kim", [0], "ORG", (0, 9, "LOC"))))
    assert {c.surface: c.share for c in found.causes} == {"boundary": 0.5, "type": 0.5, "missing": 0}


@HALF
@given(corpora(ranges=True))
def test_the_causes_add_up_to_what_is_lost_and_every_step_has_evidence(corpus):
    result = agree(corpus, bootstrap=0)
    losses, value = [c.loss for c in find_causes(result.analysis)], result.measures["f1_exact"].value
    assert sum(losses) == pytest.approx(0 if value is None else 1 - value) and min(losses, default=0) >= 0
    for step in result.next_steps:
        assert step.before < step.after <= 1 and len(result.disputes.select(**step.sites))


def test_full_agreement_leaves_nothing_to_do():
    found = explained(team())
    assert found.conclusion.title == "Agreement is high: annotators agree exactly on 100% of spans"
    assert (found.next_steps, found.causes) == ((), ())


def test_the_report_opens_with_the_verdict_and_the_steps():
    result = agree(corpus_of(truth()[0], **team(ARTICLE, SPELLING, LAPSES)), bootstrap=0)
    for report in (result.report(), result.summary_report()):
        verdict, *steps = report.sections[0].blocks[0].items[:4]
        assert verdict.text.startswith(result.overview.conclusion.title)
        for shown, step in zip(steps, result.next_steps, strict=True):
            assert shown.text.startswith(step.title) and shown.text.endswith(f"({step.points}).")


def test_a_habits_gain_is_that_of_the_people_named_alone():
    people, stray = (*PEOPLE, "noa", "ole"), ("lee", [3, 9], *ARTICLE[2:])
    habit = ("kim", range(1, DOCUMENTS), *ARTICLE[2:])
    faults = [stray, ("max", [0], *ARTICLE[2:])]
    step = explained(team(habit, *faults, people=people)).next_steps[0]
    assert (step.code, step.people) == ("habit", ("kim",))
    assert step.after == pytest.approx(f1(team(*faults, people=people)))
    # The list of questions counts the strays too, and the step quotes its figure.
    found = disagreements(corpus_of(truth()[0], **team(habit, *faults, people=people)))
    listed = Agenda(None, questions_of(found)).entries[0].figures.split(" · ")[-1]
    assert listed != step.points and step.message.endswith(f"from everyone in these places gives {listed}.")


def test_a_label_with_the_larger_gain_stands_first_and_none_repeats_a_question():
    slips = [(PEOPLE[doc % 3], [doc], "PER", (26, 32 + doc % 6, "PER")) for doc in range(0, 40, 10)]
    steps = explained(team(("lee", [1], "LOC", (15, 20, "Loc")), *slips)).next_steps
    assert [step.code for step in steps] == ["weak-label", "spelling"] and steps[0].gain > steps[1].gain
    assert [step.code for step in explained(team(ARTICLE)).next_steps] == ["habit"]
