"""Precision and recall against a threshold on the predictions' scores."""

import json

import numpy as np
import pytest
from sklearn.metrics import precision_recall_curve

import nerdiag


def records(seed, documents=60, signal=0.3):
    """Gold, a system, and the system's (label, score, whether it is right). Scores often tie."""
    random, gold, system, predictions = np.random.default_rng(seed), [], [], []
    for n in range(documents):
        for side in (gold, system):
            side.append({"id": str(n), "text": f"aa bb cc dd {n}", "spans": []})
        for start in range(0, 12, 3):
            span = {"start": start, "end": start + 2, "label": str(random.choice(["PER", "LOC"]))}
            gold[-1]["spans"] += [span] * int(is_gold := random.random() < 0.5)
            if random.random() < 0.8:
                score = round(0.7 * random.random() + signal * is_gold, 2)
                system[-1]["spans"].append(span | {"score": score})
                predictions.append((span["label"], score, is_gold))
    return gold, system, predictions


def evaluated(gold, system):
    return nerdiag.evaluate({"gold": gold}, {"model": system}, bootstrap=0)


@pytest.mark.parametrize("seed", range(3))
def test_curves_are_scikit_learns_and_the_best_is_that_of_brute_force(seed):
    gold, system, predictions = records(seed)
    result = evaluated(gold, system)
    assert [curve.label for curve in result.curves] == [None, "LOC", "PER"]
    for row in result.to_json()["thresholds"]:
        label, table = row["label"], result.threshold_curves
        scores, right = map(
            np.array, zip(*(p[1:] for p in predictions if label in (None, p[0])), strict=True)
        )
        support = sum(label in (None, span["label"]) for record in gold for span in record["spans"])
        precision, recall, thresholds = precision_recall_curve(right, scores)
        curve = table[table["label"] == label] if label else table[table["label"].isna()]
        assert list(curve["threshold"]) == list(thresholds)
        assert list(curve["precision"]) == pytest.approx(precision[:-1])
        # scikit-learn knows nothing of the gold spans that were never predicted.
        assert list(curve["recall"]) == pytest.approx(recall[:-1] * right.sum() / support)
        f1 = {t: 2 * right[scores >= t].sum() / ((scores >= t).sum() + support) for t in thresholds}
        assert (row["threshold"], row["f1"]) == max(f1.items(), key=lambda pair: pair[1])
        assert row["f1"] == max(point["f1"] for point in row["curve"])


def test_cutting_at_the_named_threshold_gives_the_named_scores():
    gold, system, _ = records(0)
    for n, span in enumerate(span for record in system for span in record["spans"]):
        span["score"] = 0.999 + span["score"] / 1e3 + n / 1e9 if n % 10 else None
    system[0]["spans"].append({"start": 90, "end": 95, "label": "PER"})
    whole = evaluated(gold, system)
    best = whole.to_json()["thresholds"][0]
    assert best["f1_all"] == whole.scores[0]["f1"] < best["f1"]
    for record in system:
        record["spans"] = [span for span in record["spans"] if (span.get("score") or 1) >= best["threshold"]]
    cut = evaluated(gold, system).scores[0]
    assert all(cut[key] == best[key] for key in ("precision", "recall", "f1"))
    (table,) = (s.blocks[0] for s in whole.summary_report().sections if s.key == "thresholds")
    assert float(table.cells[0]["threshold"]) == best["threshold"]


def test_scores_that_are_noise_gain_on_this_data_and_not_when_held_out():
    rows = [row for seed in range(8) for row in evaluated(*records(seed, 20, 0)[:2]).to_json()["thresholds"]]
    gain, held_out = (np.mean([row[key] - row["f1_all"] for row in rows]) for key in ("f1", "f1_held_out"))
    assert held_out < 0 < gain


def test_equal_scores_give_no_curve_and_a_label_never_right_no_threshold(tmp_path):
    gold, system, _ = records(0, 5, 0)
    for span in (span for record in system for span in record["spans"]):
        span["score"] = 1.0
    assert evaluated(gold, system).to_json()["thresholds"] == []
    answer = "| Entity | Type | Confidence |\n|-|-|-|\n| Bo | PER | 0.9 |\n| met | LOC | 0.2 |"
    (tmp_path / "chat.jsonl").write_text(json.dumps({"text": "Bo met Oslo", "response": answer}))
    (tmp_path / "gold.conll").write_text("Bo B-PER\nmet O\nOslo B-LOC\n")
    result = nerdiag.evaluate(tmp_path / "gold.conll", llm=tmp_path / "chat.jsonl")
    rows = result.to_json()["thresholds"]
    assert [(row["threshold"], row["f1_held_out"]) for row in rows] == [
        (0.9, None),
        (None, None),
        (0.9, None),
    ]
    assert all(row["reason"] for row in rows)
    result.write(tmp_path / "report.html")
    assert "optimistic" in (tmp_path / "report.html").read_text(encoding="utf-8")
