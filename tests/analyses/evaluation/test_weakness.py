"""Which bucket the summary and the diagnosis blame."""

import math

import pytest

import nerdiag
from nerdiag.analyses.evaluation.spans.conclusions import conclusions


def scored(*groups, **options):
    """Each group is a label, its sentences, the spans in each, and how many of those sentences are missed."""
    gold, predicted = [], []
    for label, sentences, spans, missed in groups:
        tags = [f"B-{label}", "O"] * spans
        gold += [tags] * sentences
        predicted += [["O"] * len(tags)] * missed + [tags] * (sentences - missed)
    return nerdiag.evaluate(gold, {"a": predicted, "b": [["O"] * len(tags) for tags in gold]}, **options)


def blamed(result):
    return [each.text for each in conclusions(result.analysis) if each.section == "buckets"]


@pytest.mark.parametrize("bootstrap", [0, 200])
@pytest.mark.parametrize("rival", [(2, 1, 2), (2, 40, 2), (8, 1, 8)], ids=["tiny", "confined", "cheap"])
def test_the_summary_names_the_costly_weakness_with_its_spans(rival, bootstrap):
    result = scored(("PER", 300, 1, 0), ("ORG", 100, 1, 60), ("MISC", *rival), bootstrap=bootstrap)
    (text,) = blamed(result)
    assert "label: F1 is 0.571 on the 100 spans where that is ORG" in text
    assert text.endswith(f"on the other {300 + rival[0] * rival[1]}.")


def test_no_bucket_is_blamed_for_what_may_be_chance():
    assert not blamed(scored(("PER", 100, 1, 80), ("ORG", 6, 1, 6)))
    assert not blamed(scored(("PER", 100, 1, 20), ("ORG", 2, 1, 0)))


def test_a_bucket_in_two_sentences_is_neither_ranked_nor_tested():
    result = scored(("PER", 50, 1, 5), ("ORG", 20, 1, 10), ("MISC", 2, 1, 2), ("LOC", 2, 1, 0))
    row = result.breakdowns["tag"].diagnosis(0)
    assert (row["worst"], row["worst_support"], row["best"]) == ("ORG", 20, "PER")
    comparison = result.compare("a", "b")
    assert comparison.diagnosis.set_index("attribute")["ahead"]["tag"] == "PER"
    rows = {row["bucket"]: row for row in comparison.bucket_rows if row["attribute"] == "tag"}
    assert rows["LOC"]["difference"] == 1
    assert math.isnan(rows["LOC"]["p"])
    assert math.isnan(rows["LOC"]["low"])
    assert rows["PER"]["p"] < 0.01
