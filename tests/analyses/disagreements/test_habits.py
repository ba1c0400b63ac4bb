"""Lapses against habits, questions that ask one thing, and their steadiness."""

import random
import re

import pytest

from nerdiag import disagreements
from nerdiag.analyses.disagreements.answers.effects import correct, settle
from nerdiag.corpus.span import Span
from tests.analyses.disagreements.test_patterns import NAMES, marked, repeated
from tests.analyses.rounds.simulation import habit_round
from tests.support import corpus_of

LABELS = ("PER", "ORG", "LOC")
KEPT, LEFT = "[ORG the {} Trust] grew", "the [ORG {} Trust] grew"


def crowd(holders, seed=0):
    """Twelve workers each miss up to 45% of each label. The first `holders` never mark ORG after "of"."""
    rng = random.Random(seed)
    misses = [{label: rng.uniform(0, 0.45) for label in LABELS} for _ in range(12)]
    texts, work = [], {f"w{n:02}": [] for n in range(12)}
    for _ in range(120):
        a, b, c, d = (rng.choice(NAMES) + rng.choice(NAMES).lower() for _ in range(4))
        verb = rng.choice(("met", "sued", "left", "joined"))
        text, spans = marked(f"So [PER {a}] {verb} [ORG {b}] in [LOC {c}] , of [ORG {d}] .", "")
        texts.append(text)
        for n, own in enumerate(work.values()):
            own.append([span for span in spans[: 4 - (n < holders)] if rng.random() >= misses[n][span[2]]])
    return corpus_of(texts, **work)


def test_a_crowds_lapses_are_not_schema():
    result = disagreements(crowd(holders=0))
    assert result.counts["schema"] <= 0.05 * len(result.grouping)
    assert len(result.lapses) > 12


def test_a_habit_of_three_workers_is_found_among_the_lapses():
    result = disagreements(crowd(holders=3))
    sites, schema = result.grouping, (result.sites["kind"] == "schema").to_numpy()
    habit = [sites.text_of(site)[: sites.start[site]].endswith("of ") for site in range(len(sites))]
    assert schema[habit].mean() >= 0.9
    assert schema[[not one for one in habit]].mean() <= 0.05


@pytest.mark.parametrize(("skipped", "ids"), [(3, []), (9, ["marking:MISC"])])
def test_only_what_someone_does_most_of_the_time_is_a_habit(skipped, ids):
    given = "[MISC {}] came"
    versions = {"A": given, "B": given, "C": lambda n: "{} came" if n % 10 < skipped else given}
    result = disagreements(repeated(versions, [a + b.lower() for a in NAMES[:7] for b in NAMES[:19]]))
    assert [(p.id, p.people) for p in result.ranked] == [(id, ("C",)) for id in ids]
    assert [lapse.annotator for lapse in result.lapses] == ([] if ids else ["C"])


def test_one_persons_habit_does_not_claim_a_colleagues_lapses():
    def skips(where):
        return lambda n: "{} came" if where(n) else "[MISC {}] came"

    versions = {name: skips(lambda n: False) for name in "AB"}
    versions |= {"C": skips(lambda n: n % 10 < 9), "D": skips(lambda n: n % 10 == 9)}
    result = disagreements(repeated(versions, ["Monday", "Friday", "Sunday"] * 20))
    assert (result.counts["schema"], result.counts["missing"]) == (54, 6)


def test_the_same_words_under_several_labels_are_one_question():
    versions = {"A": lambda n: f"[{LABELS[n % 3]} {{}}] hat", "B": "{} hat"}
    (pattern,) = disagreements(repeated(versions, ["his", "her"] * 30)).ranked
    assert (pattern.id, len(pattern.sites)) == ("marking:words", 60)


def test_words_that_need_opposite_labels_are_two_questions():
    place, team = "[LOC {}] won", "[ORG {}] won"

    def usual(n):
        return place if n < 20 else team

    versions = {"A": usual, "B": usual, "C": lambda n: team if n < 20 else place}
    ranked = disagreements(repeated(versions, ["Bonn"] * 20 + ["Ajax"] * 12)).ranked
    assert [p.answers[p.majority].statement for p in ranked] == [
        "Use LOC, not ORG, for “bonn”.",
        "Use ORG, not LOC, for “ajax”.",
    ]


def test_examples_are_plain_cases_from_different_documents():
    cut = "[ORG the {} Tru]st grew"
    result = disagreements(repeated({"A": KEPT, "B": LEFT, "C": lambda n: cut if n < 4 else KEPT}))
    shown = [example.site for side in result.pattern("left:article").examples for example in side]
    assert len({result.grouping.doc[site] for site in shown}) == 6
    assert min(result.grouping.doc[shown]) >= 4


def test_the_evidence_accounts_for_the_sites_that_a_rule_leaves_open():
    result = disagreements(
        repeated({"A": KEPT, "B": LEFT, "C": lambda n: "the {} Trust grew" if n < 3 else LEFT})
    )
    pattern, sites = result.pattern("left:article"), result.grouping
    answer = pattern.answers[pattern.majority]
    left_open = [
        s for s in pattern.sites if settle(answer, sites.text_of(s), list(sites.versions(s).values())) is None
    ]
    said = re.search(r"differ in (\d+) places.* In (\d+) they", pattern.evidence + pattern.detail)
    assert tuple(map(int, said.groups())) == (len(pattern.sites), len(left_open)) == (20, 3)


def kinds(result):
    return dict(
        zip(
            zip(result.sites["document"], result.sites["start"], strict=True),
            result.sites["kind"],
            strict=True,
        )
    )


def test_questions_survive_a_few_documents_less_and_any_order_of_annotators():
    corpus, rng = crowd(holders=3), random.Random(0)
    whole = disagreements(corpus)
    assert disagreements(corpus.select(layers=corpus.names()[::-1])).patterns.equals(whole.patterns)
    before = kinds(whole)
    for _ in range(3):
        part = disagreements(corpus.select(documents=sorted(rng.sample(range(120), 114))))
        assert [p.id for p in part.ranked] == [p.id for p in whole.ranked] != []
        assert sum(before[place] != kind for place, kind in kinds(part).items()) <= 0.05 * len(part.grouping)


def test_the_wording_holds_no_count_and_no_order_by_frequency():
    versions = {"A": "[LOC {}] won", "B": "[ORG {}] won"}
    first, second = (
        disagreements(repeated(versions, ["Bonn"] * bonn + ["Graz"] * graz + NAMES[:rare])).ranked[0]
        for bonn, graz, rare in ((12, 11, 9), (10, 11, 7))
    )
    assert (
        first.description
        == second.description
        == "Should mentions such as “Bonn” and “Graz” be labelled LOC or ORG?"
    )


def test_a_camp_is_found_by_skipping_the_same_words():
    rng = random.Random(0)
    names = [a + b.lower() for a in NAMES for b in NAMES]
    unwanted, drawn = set(rng.sample(names, 100)), rng.choices(names, k=500)
    work = {
        f"w{n:02}": [
            [(0, len(name), "ORG")] * (rng.random() > 0.3 and not (n < 3 and name in unwanted))
            for name in drawn
        ]
        for n in range(12)
    }
    result = disagreements(corpus_of([f"{name} grew" for name in drawn], **work))
    habit, schema = result.sites["text"].isin(unwanted), result.sites["kind"] == "schema"
    assert schema[habit].mean() >= 0.9 > 0.15 > schema[~habit].mean()


@pytest.mark.parametrize("seed", range(5))
def test_an_article_taken_most_of_the_time_is_found_among_names_of_one_word(seed):
    assert [p.id for p in disagreements(habit_round(40, 0.7, seed)).ranked] == ["left:article"]


@pytest.mark.parametrize("follows", [lambda n: n % 5 < 3, lambda n: n < 22], ids=["throughout", "at first"])
@pytest.mark.parametrize(
    ("habit", "usual", "id"),
    [
        ("[ORG the {}] grew", "the [ORG {}] grew", "left:article"),
        ("[ORG {}] Ltd grew", "[ORG {} Ltd] grew", "right:ORG"),
        ("[LOC {}] grew", "[ORG {}] grew", "label:LOC/ORG"),
        ("{} grew", "[ORG {}] grew", "marking:ORG"),
        ("[ORG {}] and [ORG Sons] grew", "[ORG {} and Sons] grew", "split:ORG"),
    ],
)
@pytest.mark.parametrize("colleagues", ["B", "BC"])
def test_a_habit_of_three_times_in_five_is_found_with_nothing_to_compare_it_to(
    habit, usual, id, follows, colleagues
):
    versions = {"A": lambda n: habit if follows(n) else usual} | dict.fromkeys(colleagues, usual)
    names = [a + b.lower() for a in NAMES[:6] for b in NAMES[:6]]
    assert [(p.id, len(p.sites)) for p in disagreements(repeated(versions, names)).ranked] == [(id, 22)]


def opinions(give):
    """Four annotators mark two phrases in each text, of words that never recur. `give` may change that."""
    rng = random.Random(0)
    texts = [" ".join(f"w{rng.randrange(10**4):04}" for _ in range(16)) for _ in range(60)]
    work = {who: [] for who in "ABCD"}
    for n in range(len(texts)):
        for who, own in work.items():
            spans = give(who, n, [(2, 4, "POS"), (8, 10, "NEG")], rng)
            own.append([(6 * first, 6 * stop - 1, label) for first, stop, label in spans])
    return disagreements(corpus_of(texts, **work))


def settled(result, answer, sites):
    grouping = result.grouping
    return [settle(answer, grouping.text_of(site), list(grouping.versions(site).values())) for site in sites]


def test_longer_spans_throughout_are_one_pattern_about_that_persons_sites():
    def give(who, n, spans, rng):
        if who == "A" and n % 10 < 7:
            return [(a - 1 - n % 2, b + n % 3, label) for a, b, label in spans]
        return [(a, b + (who == "B" and n % 10 == 9), label) for a, b, label in spans]

    result = opinions(give)
    (pattern,) = result.ranked
    assert (pattern.id, pattern.people, len(pattern.sites)) == ("edge:length", ("A",), 84)
    assert pattern.is_broad
    assert pattern.description == "Some take longer spans than their colleagues, whatever the words."
    assert pattern.evidence.startswith("A takes a longer span than colleagues 84 of 120 times.")
    for answer, who in zip(pattern.answers, "AC", strict=True):
        expected = [result.grouping.versions(site)[who] for site in pattern.sites]
        assert settled(result, answer, pattern.sites) == expected


def test_edges_that_go_astray_both_ways_are_no_tendency():
    def give(who, n, spans, rng):
        return [(a + rng.choice((-1, 0, 1)) * (who == "A"), b, label) for a, b, label in spans]

    assert "edge:length" not in [p.id for p in opinions(give).ranked]


def test_marking_far_more_is_one_pattern_whose_rule_spares_what_most_marked():
    def give(who, n, spans, rng):
        more = [(5, 7, "POS"), (12, 14, "NEG")] * (who == "A")
        return spans[who == "B" and n % 10 == 0 :] + more

    result = opinions(give)
    (pattern,) = result.ranked
    assert (pattern.id, pattern.people, len(pattern.sites)) == ("marking:amount", ("A",), 120)
    outcomes = settled(result, pattern.answers[pattern.majority], range(len(result.grouping)))
    assert outcomes == [() if site in pattern.sites else None for site in range(126)]


def test_the_stop_of_an_abbreviation_and_a_stray_stop_are_two_questions():
    usual = ["in the [LOC U.S.] with {}", "in [LOC {}]. Then"]
    odd = ["in the [LOC U.S]. with {}", "in [LOC {}.] Then"]
    versions = dict.fromkeys("AB", lambda n: usual[n % 2]) | {"C": lambda n: odd[n % 2]}
    result = disagreements(repeated(versions))
    assert {p.id: p.sides[p.majority] for p in result.ranked} == {
        "right:abbreviation": "included",
        "right:punctuation": "left out",
    }
    assert "(“U.S.”)" in result.pattern("right:abbreviation").description
    for pattern in result.ranked:
        answer, grouping = pattern.answers[pattern.majority], result.grouping
        expected = [grouping.versions(s)["A"] if s in pattern.sites else None for s in range(20)]
        assert settled(result, answer, range(20)) == expected
        kept = Span.at(0, 4, "LOC")
        assert correct(answer, "U.S. law", kept) is None
        mended, text, end = (kept, "U.S. law", 3) if "abbrev" in pattern.id else (kept, "Bonn. It", 5)
        assert correct(answer, text, Span.at(0, end, "LOC")) == (mended,)


def test_an_article_that_most_keep_under_one_label_and_drop_under_another_is_two_questions():
    usual = ["[LOC the {}] grew", "the [ORG {}] grew"]
    odd = ["the [LOC {}] grew", "[ORG the {}] grew"]
    versions = dict.fromkeys("AB", lambda n: usual[n % 2]) | {"C": lambda n: odd[n % 2]}
    assert {p.answers[p.majority].statement for p in disagreements(repeated(versions)).ranked} == {
        "In LOC spans, include leading “the”.",
        "In ORG spans, leave out leading “the”.",
    }


def test_surnames_that_most_of_a_crowd_overlook_are_no_question():
    rng, texts, work = random.Random(0), [], {f"w{n}": [] for n in range(8)}
    for _ in range(150):
        a, b, c = (rng.choice(NAMES) + rng.choice(NAMES).lower() for _ in range(3))
        text, spans = marked(f"So [PER Jo {a}] met [PER Al {b}] in [LOC New {c}] , said [PER {a}] .", "")
        texts.append(text)
        for n, own in enumerate(work.values()):
            own.append(spans[: 4 if n == 0 or rng.random() < 0.3 else 3])
    assert not disagreements(corpus_of(texts, **work)).ranked


def test_two_questions_about_one_pair_of_labels_are_worded_apart():
    place, team = "[LOC {}] won", "[ORG {}] won"
    versions = dict.fromkeys("AB", lambda n: place if n < 20 else team)
    versions["C"] = lambda n: team if n < 20 else place
    ranked = disagreements(repeated(versions, ["Bonn"] * 20 + ["Ajax"] * 12)).ranked
    assert [p.description for p in ranked] == [
        "Should “Bonn” be labelled LOC or ORG?",
        "As an exception, should “Ajax” be labelled ORG and not LOC?",
    ]


@pytest.mark.parametrize(
    ("habit", "usual", "mixed"),
    [
        ("[LOC {}] Inc won", "[ORG {}] Inc won", "[LOC {} Inc] won"),
        ("[ORG the {}] won", "the [ORG {}] won", "[ORG the {} won]"),
    ],
)
def test_examples_differ_in_nothing_but_the_question(habit, usual, mixed):
    versions = {"A": lambda n: mixed if n < 12 else habit, "B": usual}
    result = disagreements(repeated(versions, ["Bonn"] * 12 + NAMES))
    shown = [example.site for side in result.ranked[0].examples for example in side]
    assert len(shown) >= 2
    assert min(result.grouping.doc[shown]) >= 12


def test_a_string_too_rare_under_each_label_joins_the_question_about_its_like():
    labels = [f"L{n}" for n in range(12)]

    def marks(n):
        return f"[{LABELS[n % 3] if n < 60 else labels[n - 60]} {{}}] hat"

    (pattern,) = disagreements(repeated({"A": marks, "B": "{} hat"}, ["his"] * 60 + ["our"] * 12)).ranked
    assert (pattern.id, len(pattern.sites)) == ("marking:words", 72)


def test_a_second_string_is_named_only_if_more_than_chance_chose_it():
    versions = {"A": "[LOC {}] won", "B": "[ORG {}] won"}
    rare = [a + b.lower() for a in NAMES[:4] for b in NAMES]
    for again in rare[:2]:
        (pattern,) = disagreements(repeated(versions, ["Bonn"] * 9 + rare + [again] * 2)).ranked
        assert re.findall("“(\\w+)”", pattern.description) == ["Bonn"]
