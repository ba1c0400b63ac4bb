"""Each corpus opens as its users would give it, with the counts that its own description states."""

import numpy as np
import pytest

from nerdiag import load


def exact_f1(corpus):
    """Of the first two annotators, on the documents that both have."""
    pair = corpus.select(layers=corpus.names("annotator")[:2])
    docs = np.flatnonzero(np.bincount(pair.coverage.assignments[0]) == 2)
    spans = pair.select(documents=docs.tolist()).spans
    return 2 * (np.bincount(spans.identity) == 2).sum() / len(spans)


@pytest.mark.parametrize(
    ("path", "spans", "f1"),
    [
        ("bratiaa-example/example-files/example-project", [404, 404, 358, 401], 0.9455),
        ("barner/data/BarNER-double", [4048, 4131, 1058], 2 * (2047 + 1201) / (4048 + 4131)),
        ("novels-doccano/annotation/original_data", [2728, 2600, 2795], 0.8375),
        ("leoka-labelstudio/3_annotations/annotations/LEOKA_team_1.json", [1143, 930, 1184], 0.2626),
        ("labelstudio-hindi-a", [463, 463], 0.8596),
        ("curiam/data/main/agreement_study", [782, 783], 0.8064),
        ("voc-missives/data/manual/IAA", [1402, 1361], 0.9084),
        (
            "prodigy-exports/tutorials/spanruler_restaurant_reviews/assets/test_review.jsonl",
            [3151, 3161],
            0.7649,
        ),
        ("genia/preprocess/outputs/genia", [4714 + 5119], None),
        ("danplus/data/da_news_test.tsv", [526 + 41 - 1], None),  # One span stands on both levels.
    ],
)
def test_counts_and_agreement(shared_data, path, spans, f1):
    corpus = load(shared_data / path)
    assert sorted(np.bincount(corpus.with_role("annotator").spans.layer)) == sorted(spans)
    assert f1 is None or exact_f1(corpus) == pytest.approx(f1, abs=5e-5)


@pytest.mark.parametrize(
    ("path", "annotators", "gold"),
    [
        ("conll-mturk/data/small/answers.txt", 47, []),
        ("crowd-oei/data/dev-crowd.json", 70, []),
        ("novels-doccano/annotation/gs", 2, ["final"]),
    ],
)
def test_layers(shared_data, path, annotators, gold):
    corpus = load(shared_data / path)
    assert (len(corpus.names("annotator")), corpus.names("gold")) == (annotators, gold)


def test_predictions_take_the_gold_documents(shared_data):
    folder = shared_data / "interpreteval/conll03"
    system = next((folder / "systems").glob("*CflairWglove*"))
    corpus = load(f"gold={folder / 'test.txt'}", f"system={system}", tag_columns=[-1])
    assert len(corpus.documents) == 231
    assert np.bincount(corpus.spans.layer).tolist() == [5648, 5682]
    assert (np.bincount(corpus.spans.identity) == 2).sum() == 5270
