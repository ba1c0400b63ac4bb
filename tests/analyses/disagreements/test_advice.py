import random

import pytest

from nerdiag import disagreements
from nerdiag.analyses.disagreements.patterns.advice import what_to_do
from nerdiag.project.outcomes.feedback import FeedbackReference, feedback
from nerdiag.project.state import AdjudicationState
from nerdiag.reports.content.feedback import feedback_report
from tests.analyses.disagreements.test_patterns import NAMES, repeated
from tests.support import corpus_of

KEPT, LEFT = "[ORG the {} Trust] grew", "the [ORG {} Trust] grew"


@pytest.mark.parametrize(
    ("forms", "advice", "people", "majority"),
    [
        ((KEPT, LEFT, LEFT), "person", ["A"], 1),
        ((KEPT, KEPT, KEPT, LEFT), "person", ["D"], 0),
        ((KEPT, KEPT, LEFT, LEFT, LEFT), "guideline", [], 1),
        ((KEPT, LEFT), "guideline", [], 0),
    ],
)
def test_a_pattern_says_whom_to_talk_to(forms, advice, people, majority):
    (found,) = disagreements(repeated(dict(zip("ABCDE", forms, strict=False)))).to_json()["patterns"]
    assert (found["advice"], found["people"], found["majority"]) == (advice, people, majority)


def test_a_lapse_is_listed_and_reaches_only_that_persons_sheet():
    rng = random.Random(0)
    texts = [f"{rng.choice(NAMES)} left" for _ in range(200)]
    spans = [[(0, len(text) - 5, "PER")] for text in texts]
    careless = [own * (n % 4 > 0) for n, own in enumerate(spans)]
    corpus = corpus_of(texts, {"final": "gold"}, A=spans, B=careless, C=spans, final=spans)
    (lapse,) = disagreements(corpus).to_json()["lapses"]
    assert lapse["description"] == "B overlooks 25% of the PER mentions that colleagues mark (50 of 200)."
    assert (lapse["kind"], lapse["count"], lapse["share"], lapse["advice"]) == (
        "overlooks",
        50,
        0.25,
        "nothing",
    )
    standard = FeedbackReference.of(AdjudicationState.of(corpus))
    assert [feedback_report(feedback(standard, name)).data["lapses"] for name in "AB"] == [[], [lapse]]


def test_an_annotator_whose_name_is_a_number_is_not_read_as_a_count():
    versions = {"24": "[ORG the {} Trust] grew"} | dict.fromkeys("123", "the [ORG {} Trust] grew")
    (pattern,) = disagreements(repeated(versions)).ranked
    assert what_to_do(pattern).startswith("Agree on it with Annotator 24:")
