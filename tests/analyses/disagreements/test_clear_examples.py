"""Every example of a question meets what the question says, and shows just the difference that it asks."""

import random

import pytest

from nerdiag import disagreements
from nerdiag.project.agenda.questions import clear_cases
from tests.analyses.disagreements.test_patterns import NAMES, repeated
from tests.analyses.disagreements.test_sharp_questions import ADDS, MANY, PLACE, TEAM
from tests.support import corpus_of

# For each habit: usual and unusual (word before, words), and the spans of its holder and of the others, as
# (first word, words, label).
HABITS = {
    "label": (("for", "Bonn"), ("near", "Graz"), [(0, 1, "ORG")], [(0, 1, "LOC")]),
    "marking": (("saw", "{} offence"), ("saw", "foul play"), [(0, 2, "MISC")], []),
    "edge": (("met", "Dr {}"), ("met", "old {}"), [(0, 2, "PER")], [(1, 1, "PER")]),
    "split": (("a", "young {}"), ("a", "young {}"), [(0, 1, "AGE"), (1, 1, "JOB")], [(0, 2, "AGE")]),
}


def noisy(seed):
    """Four habits of A's. A fifth of everyone's spans slip in an edge or in the label as well."""
    rng = random.Random(seed)
    agreed = [
        (0, 4, "LOC"),
        (5, 8, "PER"),
        (9, 12, "ORG"),
        (13, 16, "MISC"),
        (17, 20, "AGE"),
        (21, 24, "JOB"),
    ]
    texts, work = [], {who: [] for who in "ABC"}
    for usual, unusual, own, others in list(HABITS.values()) * 40:
        before, words = unusual if rng.random() < 0.12 else usual
        words = [*words.format(rng.choice(NAMES[:8])).split(), rng.choice(MANY), "."]
        opening = f"{'Bonn' if rng.random() < 0.1 else 'Oslo'} Ida UNO Cup ten cop {before} "
        starts = [len(opening) + sum(len(word) + 1 for word in words[:n]) for n in range(len(words))]
        texts.append(opening + " ".join(words))
        for who, documents in work.items():
            spans = list(own if who == "A" else others)
            if spans and rng.random() < 0.2:
                first, size, label = spans[-1]
                other = rng.choice(["LOC", "ORG", "PER", "AGE", "MISC"])
                spans[-1] = rng.choice([(first, size + 1, label), (first, size, other)])
            documents.append(agreed + [(starts[a], starts[a + n] - 1, label) for a, n, label in spans])
    return disagreements(corpus_of(texts, **work))


def extent(spans):
    return spans[0].start, spans[-1].end


@pytest.mark.parametrize("seed", range(6))
def test_examples_meet_the_stated_condition_and_differ_in_nothing_else(seed):
    result = noisy(seed)
    questions = [pattern for pattern in result.ranked if not pattern.is_broad]
    assert {pattern.topic for pattern in questions} == set(HABITS)
    for pattern in questions:
        asked, shown = pattern.description, clear_cases(result, pattern)
        assert asked.count("?") == 1 and asked.endswith("?") and len(shown) > 1
        for example in (example for side in pattern.examples for example in side):
            shown.append((example.site, [example.spans, example.rival]))
        for site, versions in shown:
            text = result.grouping.text_of(site)
            one, other = sorted(versions, key=lambda spans: (-len(spans), spans[:1] and spans[0].start))
            start, end = extent(one)
            labels = [[span.label for span in spans] for spans in (one, other)]
            assert "at all" in asked or all(label in asked for own in labels for label in own)
            if pattern.topic == "label":
                assert extent(other) == (start, end) and labels[0] != labels[1]
                assert "after “for”" not in asked or text[:start].endswith("for ")
                assert "such as" in asked or f"“{text[start:end]}”" in asked
            elif pattern.topic == "marking":
                assert (len(one), other) == (1, ())
                assert "end in “offence”" not in asked or text[:end].endswith("offence")
            elif pattern.topic == "edge":
                assert "titles" not in asked or "old" not in asked
                assert labels[0] == labels[1] and extent(other)[1] == end
                assert f"“{text[start : other[0].start].strip()}”" in asked
            else:
                assert extent(other) == (start, end) and labels == [["AGE", "JOB"], ["AGE"]]


@pytest.mark.parametrize(
    ("strings", "subject"),
    [
        ([f"{name} offence" for name in NAMES], "phrases that end in “offence” ("),
        ([f"Route {name}" for name in NAMES], "phrases that start with “Route” ("),
        ([f"1996-08-{day}" for day in range(10, 30)], "dates ("),
    ],
)
def test_what_the_strings_share_is_stated(strings, subject):
    (pattern,) = disagreements(repeated(ADDS, strings)).ranked
    assert pattern.description.startswith(f"Should {subject}")


def test_marking_under_two_labels_asks_only_whether_to_mark():
    def version(who):
        return lambda n: f"[{('ORG', 'LOC')[n % 2]} {{}}] came" if who == "A" else "{} came"

    (pattern,) = disagreements(repeated({who: version(who) for who in "ABC"}, ["arms"] * 20)).ranked
    assert pattern.description == "Should “arms” be marked at all?"
    assert pattern.evidence.endswith("Those who mark them use LOC or ORG.")


def test_a_name_that_has_one_label_elsewhere_raises_the_question_of_context():
    versions = {who: lambda n, form=form: f"{NAMES[n]} {form}" for who, form in (("A", PLACE), ("B", TEAM))}
    (pattern,) = disagreements(repeated(versions, ["Oslo"] * 12)).ranked
    assert pattern.description == "Should “Oslo” always be labelled LOC, or ORG in some contexts?"


def test_initials_are_one_question_whatever_the_letter():
    def version(form):
        return lambda n: form.format(chr(ord("A") + n))

    versions = {"A": version("[PER {}. {{}}] won"), "B": version("{}. [PER {{}}] won")}
    (pattern,) = disagreements(repeated(versions)).ranked
    assert pattern.description.startswith("Do leading initials (") and len(pattern.sites) == 20


def test_acronyms_are_taken_out_of_a_mixed_bag():
    acronyms = [name.upper() for name in NAMES[:12]]
    result = disagreements(repeated(ADDS, acronyms + [name.lower() for name in MANY[:30]]))
    question, rest = result.ranked
    assert question.description.startswith("Should acronyms (") and rest.is_broad
    assert set(result.sites["text"][question.sites]) == set(acronyms)


@pytest.mark.parametrize(("team", "broad"), [(3, False), (6, True)])
def test_a_label_that_nearly_everyone_uses_is_not_put_in_doubt(team, broad):
    versions = {f"w{n}": "[MISC {}] won" if n else "{} won" for n in range(team)}
    (pattern,) = disagreements(repeated(versions)).ranked
    assert (pattern.id, pattern.is_broad) == ("label-set:MISC", broad)
