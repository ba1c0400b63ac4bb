"""What is asked as a question, what is only a broad pattern, and what is neither."""

import pytest

from nerdiag import disagreements
from nerdiag.analyses.disagreements.answers.effects import settle
from nerdiag.analyses.disagreements.patterns.advice import dissenters
from nerdiag.analyses.disagreements.patterns.pattern import Stance
from tests.analyses.disagreements.test_patterns import NAMES, repeated
from tests.support import corpus_of

MANY = [a + b.lower() for a in NAMES for b in NAMES]
ADDS = {"A": "[ORG {}] came", "B": "{} came", "C": "{} came"}
PLACE, TEAM = "[LOC {}] won", "[ORG {}] won"


def shown(result, pattern):
    return {result.sites["text"][example.site] for side in pattern.examples for example in side}


def book(left_out):
    """Sixty documents with six names each. C leaves out those for which `left_out(document, name)` holds."""
    texts = [" ".join(f"{MANY[6 * doc + n]:<14}" for n in range(6)) for doc in range(60)]
    spans = [
        [(15 * n, 15 * n + len(name), ("PER", "LOC")[n % 2]) for n, name in enumerate(text.split())]
        for text in texts
    ]
    own = [[span for n, span in enumerate(row) if not left_out(doc, n)] for doc, row in enumerate(spans)]
    return disagreements(corpus_of(texts, A=spans, B=spans, C=own))


@pytest.mark.parametrize(
    ("left_out", "where", "sites"),
    [
        (lambda doc, n: doc >= 25, "1 stretch", 210),
        (lambda doc, n: doc >= 25 and n > 0, "1 stretch", 175),
        (lambda doc, n: 5 <= doc < 25 or 30 <= doc < 36, "2 stretches", 156),
    ],
)
def test_unfinished_work_is_reported_and_is_no_habit(left_out, where, sites):
    result = book(left_out)
    (notice,) = (notice for notice in result.notices if notice.code == "blank-stretch")
    assert notice.message.startswith(
        f"Annotator C marked little or nothing in {where} of text, leaving out {sites}"
    )
    assert (result.counts["missing"], result.ranked) == (sites, ())


def test_skipping_one_label_throughout_is_a_broad_pattern_and_no_blank():
    result = book(lambda doc, n: n % 2 and doc % 10)
    (pattern,) = result.ranked
    assert (
        pattern.description == "Some leave out much of what their colleagues mark as LOC, whatever the words."
    )
    assert pattern.to_json()["broad"]
    assert "blank-stretch" not in [notice.code for notice in result.notices]
    assert result.conclusion.endswith("No single question would settle it.")


@pytest.mark.parametrize(("holders", "broad"), [(2, True), (5, False)])
def test_a_few_of_a_crowd_mislabel_but_half_of_it_raises_a_question(holders, broad):
    (pattern,) = disagreements(repeated({f"w{n}": TEAM if n < holders else PLACE for n in range(10)})).ranked
    assert (pattern.is_broad, pattern.description.endswith("?"), len(pattern.sites)) == (broad, not broad, 20)


def test_a_mixed_bag_is_a_question_for_each_group_and_a_broad_rest():
    groups = (
        ["Monday", "Friday", "Sunday"] * 4,
        ["weapons violation", "drug violations"] * 5,
        ["service weapon"] * 8,
        [name.lower() for name in NAMES] * 2,
    )
    result = disagreements(repeated(ADDS, [words for group in groups for words in group]))
    assert [p.description for p in result.ranked[:3]] == [
        "Should weekdays (“Friday”, “Monday” and “Sunday”) be marked as ORG?",
        "Should “drug violations” and “weapons violation” be marked as ORG?",
        "Should “service weapon” be marked as ORG?",
    ]
    assert [p.is_broad for p in result.ranked] == [False, False, False, True]
    sites = result.grouping
    for pattern, group in zip(result.ranked, groups, strict=True):
        assert shown(result, pattern) <= set(result.sites["text"][pattern.sites]) == set(group)
        answer = pattern.answers[pattern.majority]
        outcomes = (settle(answer, sites.text_of(s), list(sites.versions(s).values())) for s in range(70))
        assert [site for site, spans in enumerate(outcomes) if spans is not None] == pattern.sites.tolist()
    # Without the weekdays, no other question takes over their id.
    fewer = disagreements(repeated(ADDS, [words for group in groups[1:] for words in group]))
    assert [p.id for p in fewer.ranked] == [p.id for p in result.ranked[1:]]


def test_edge_words_are_one_question_only_if_they_go_with_the_same_mentions():
    phrases = [("nearly", "ten years"), ("over", "six years"), ("known", "drug dealer")]

    def version(form):
        return lambda n: form.format(*phrases[n % 3]) + " , {}"

    versions = {"A": version("[ORG {} {}]"), "B": version("{} [ORG {}]")}
    assert [p.description for p in disagreements(repeated(versions, MANY[:30])).ranked] == [
        "Do ORG spans include leading “nearly” and “over”?",
        "Do ORG spans include leading “known”, as in “known drug dealer”?",
    ]


def test_edges_over_unlike_words_are_a_statement():
    result = disagreements(repeated({"A": "[ORG {0} x{0}] grew", "B": "[ORG {0}] x{0} grew"}, MANY[:40]))
    (pattern,) = result.ranked
    assert (pattern.is_broad, len(pattern.sites), "?" in pattern.description) == (True, 40, False)


def test_examples_are_of_the_strings_that_the_title_names():
    result = disagreements(repeated({"A": PLACE, "B": TEAM}, ["Bonn", "Graz"] * 6 + NAMES))
    assert result.ranked[0].description == "Should mentions such as “Bonn” and “Graz” be labelled LOC or ORG?"
    assert shown(result, result.ranked[0]) == {"Bonn", "Graz"}


@pytest.mark.parametrize(
    ("write", "subject"),
    [
        (str.lower, "mentions such as “brado” and “brane”"),
        (str.upper, "acronyms ("),
    ],
)
def test_a_class_is_named_only_where_it_is_the_matter(write, subject):
    (pattern,) = disagreements(repeated(ADDS, list(map(write, NAMES)))).ranked
    assert pattern.description.startswith(f"Should {subject}")


def test_a_label_that_never_differs_alone_is_no_question_and_names_the_word_that_comes_with_it():
    result = disagreements(repeated({"A": "[LOC the {}] won", "B": "the [ORG {}] won"}, ["Hague"] * 12))
    (pattern,) = (p for p in result.ranked if p.topic == "label")
    assert (pattern.is_broad, pattern.description) == (
        True,
        "Annotators differ between LOC and ORG on “Hague”.",
    )
    assert "Those who choose LOC also include leading “the”." in pattern.evidence


def test_a_question_about_labels_names_the_word_after_which_it_arises():
    def version(form):
        return lambda n: f"for {form}" if n < 12 else f"near {PLACE}"

    (pattern,) = disagreements(repeated({"A": version(PLACE), "B": version(TEAM)}, ["Bonn"] * 18)).ranked
    assert pattern.description == "Should “Bonn” after “for” be labelled LOC or ORG?"


def test_an_unused_label_asks_one_thing_and_shows_words_that_can_be_read():
    result = disagreements(repeated({"A": "[MISC {}] won", "B": "{} won"}, ["__", "..."] * 70 + NAMES[:3]))
    (pattern,) = result.ranked
    assert pattern.description == "Should MISC stay a label? Some never use it."
    assert shown(result, pattern) == set(NAMES[:3])


@pytest.mark.parametrize(("third", "people"), [((7, 11), ()), ((1, 17), ("A",))])
def test_a_team_with_a_member_of_two_minds_does_not_agree(third, people):
    assert dissenters([Stance("A", 86, 0), Stance("B", 0, 84), Stance("C", *third)], 1) == people


def test_a_narrowed_question_counts_only_its_own_strings():
    phrases = [f"{name.lower()} violation" for name in NAMES] * 6 + [name.lower() for name in MANY[:80]]
    pattern = disagreements(repeated({"A": ADDS["A"], "B": ADDS["B"]}, phrases)).ranked[0]
    assert [(s.first, s.second) for s in pattern.stances] == [(120, 0), (0, 120)]
