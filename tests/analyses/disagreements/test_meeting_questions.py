"""Each decision is asked once, in words and with examples that a meeting can use."""

import random

import pytest

from nerdiag import disagreements
from nerdiag.analyses.disagreements.answers.effects import settle
from nerdiag.analyses.disagreements.patterns.advice import people_against
from nerdiag.analyses.disagreements.patterns.pattern import Stance
from nerdiag.project.agenda.questions import clear_cases
from tests.analyses.disagreements.test_patterns import NAMES, repeated
from tests.analyses.disagreements.test_sharp_questions import ADDS, MANY, PLACE, TEAM
from tests.support import corpus_of

FOUR = ["LOC", "MISC", "ORG", "PER"]


def labelled(labels, change, weights=None, team="AB", seed=0):
    """Names that never recur. Each annotator gives `change(who, true label, rng)`."""
    rng = random.Random(seed)
    truth = rng.choices(labels, weights, k=len(MANY))
    work = {
        who: [[(0, len(name), change(who, label, rng))] for name, label in zip(MANY, truth, strict=True)]
        for who in team
    }
    return disagreements(corpus_of([f"{name} came" for name in MANY], **work))


def swap(rate, people="ABC"):
    other = {"LOC": "ORG", "ORG": "LOC"}
    return lambda who, label, rng: other.get(label, label) if who in people and rng.random() < rate else label


def assert_answers_settle(result, pattern):
    sites = result.grouping
    for answer in pattern.answers:
        outcomes = (
            settle(answer, sites.text_of(s), list(sites.versions(s).values())) for s in range(len(sites))
        )
        assert [site for site, spans in enumerate(outcomes) if spans is not None] == pattern.sites.tolist()


@pytest.mark.parametrize(("labels", "rate"), [(FOUR, 0.07), (["LOC", "ORG"], 0.13)])
def test_two_labels_that_are_often_confused_are_a_question(labels, rate):
    result = labelled(labels, swap(rate))
    (pattern,) = result.ranked
    assert (pattern.id, pattern.description) == (
        "label:LOC/ORG",
        "Where both LOC and ORG fit, which one wins?",
    )
    assert_answers_settle(result, pattern)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    ("labels", "weights", "rate"),
    [(FOUR, None, 0.15), (FOUR, [9, 1, 9, 1], 0.1), (["LOC", "ORG"], None, 0.1)],
)
def test_labels_that_slip_at_random_are_no_question(labels, weights, rate, seed):
    def slip(_, label, rng):
        return rng.choices(labels, weights)[0] if rng.random() < rate else label

    assert labelled(labels, slip, weights, seed=seed).ranked == ()


def test_one_persons_confusion_in_a_team_is_no_question():
    assert labelled(FOUR, swap(0.15, "C"), team="ABC").ranked == ()


@pytest.mark.parametrize(("second", "questions"), [("A", 1), ("B", 2)])
def test_one_word_under_two_labels_is_one_question_if_the_same_people_mark_it(second, questions):
    def version(who):
        def form(n):
            label, marks = ("ORG", "A") if n < 12 else ("LOC", second)
            return f"[{label} {{}}] came" if who == marks else "{} came"

        return form

    strings = ["weapons violation"] * 12 + ["drug violations"] * 8
    result = disagreements(repeated({who: version(who) for who in "ABC"}, strings))
    assert (len(result.ranked), result.counts["schema"]) == (questions, 20)
    assert all(words in " ".join(p.description for p in result.ranked) for words in strings)
    for pattern in result.ranked:
        assert_answers_settle(result, pattern)


def test_weekdays_and_dates_are_one_question():
    strings = ["Monday", "Friday", "Monday"] * 4 + ["1996-08-23"] * 8 + ["soccer"] * 9
    result = disagreements(repeated(ADDS, strings))
    assert [p.description for p in result.ranked] == [
        "Should days and dates (“1996-08-23” and “Monday”) be marked as ORG?",
        "Should “soccer” be marked as ORG?",
    ]
    assert_answers_settle(result, result.ranked[0])


@pytest.mark.parametrize(
    ("labels", "words"), [(("LOCderiv", "ORGderiv"), "Grazer"), (("LOC", "PER"), "Bonn")]
)
def test_a_dispute_that_goes_with_a_question_says_so_and_is_not_asked_again(labels, words):
    def version(side):
        pairs = [("LOC", "ORG")] * 20 + [labels] * 14 + [("ORG", "PER")] * 8 + [(labels[1 - side],) * 2]
        return lambda n: f"[{pairs[n][side]} {{}}] won"

    strings = ["Bonn"] * 20 + [words] * 14 + ["Ford"] * 8 + ["Ulm"]
    first, distinct, last = disagreements(repeated({"A": version(0), "B": version(1)}, strings)).ranked
    assert (distinct.id, distinct.goes_with, last.goes_with) == ("label:ORG/PER", None, "label:LOC/ORG")
    assert last.is_broad and "?" not in last.description
    assert last.evidence.endswith(f"one decision may settle both: {first.description}")


def test_a_split_into_two_labels_names_both():
    versions = {"A": "[ORG {}] [PER boss] came", "B": "[ORG {} boss] came"}
    (pattern,) = disagreements(repeated(versions)).ranked
    assert pattern.description.endswith("be one ORG span, or be split into ORG and PER?")


@pytest.mark.parametrize(("a", "b"), [("model", "other"), ("12", "27")])
def test_labels_that_read_as_words_or_numbers_are_quoted(a, b):
    spans = [[[(0, 4, label), (5, 8, a), (9, 12, b)]] * 12 for label in (a, b)]
    (pattern,) = disagreements(corpus_of(["rule one two"] * 12, A=spans[0], B=spans[1])).ranked
    assert pattern.description == f"Should “rule” be labelled “{a}” or “{b}”?"
    assert pattern.answers[0].statement == f"Use “{a}”, not “{b}”, for “rule”."


@pytest.mark.parametrize(("dissenters", "choices", "named"), [(3, 20, 3), (6, 20, 0), (6, 4, 6)])
def test_many_busy_dissenters_are_a_camp(dissenters, choices, named):
    stances = [Stance(f"w{n}", choices, 0) if n < dissenters else Stance(f"w{n}", 0, 10) for n in range(24)]
    assert len(people_against(stances, stances)) == named


def test_examples_cover_the_strings_from_the_commonest_down():
    strings = ["Graz"] * 14 + ["Bonn"] * 40 + ["Linz"] * 12 + ["Wels"] * 11 + NAMES
    result = disagreements(repeated({"A": PLACE, "B": TEAM}, strings))
    shown = [result.sites["text"][site] for site, _ in clear_cases(result, result.ranked[0])]
    assert shown == ["Bonn", "Graz", "Linz", "Wels"]


@pytest.mark.parametrize(("sentences", "examples"), [(2, []), (3, [3])])
def test_a_question_needs_three_sentences_and_shows_each_once(sentences, examples):
    texts = ["Bonn " * 8 + "won"] * sentences + ["Oslo Nord"] * 60
    work = {
        who: [[(5 * n, 5 * n + 4, label) for n in range(8)]] * sentences
        + [[(0, 4, "LOC"), (5, 9, "ORG")]] * 60
        for who, label in (("A", "LOC"), ("B", "ORG"))
    }
    assert [sum(map(len, p.examples)) for p in disagreements(corpus_of(texts, **work)).ranked] == examples
