import json
import random
from dataclasses import replace
from itertools import combinations, pairwise

import pytest
from hypothesis import given
from statsmodels.stats.proportion import proportion_confint

from nerdiag import load
from nerdiag.analyses.audit.analysis import audit
from nerdiag.analyses.audit.dataset import Dataset
from nerdiag.analyses.audit.measures.accuracy import Accuracy
from nerdiag.reports.content.audit import audit_report
from tests.analyses.audit.support import marked_up
from tests.support import corpora, corpus_of, run


@given(corpora(layers=(1, 1), documents=(1, 1), gaps=False))
def test_structure_matches_sets_of_characters(corpus):
    sets = [{at for a, b in span.fragments for at in range(a, b)} for span in corpus.annotation(0, 0).spans]

    def having(relation):
        return sum(any(relation(a, b) for j, b in enumerate(sets) if i != j) for i, a in enumerate(sets))

    def depth(own):
        return 1 + max((depth(other) for other in sets if own < other), default=0)

    whole = [own for own in sets if max(own) - min(own) + 1 == len(own)]
    flat = [
        n
        for n in range(len(whole) + 1)
        for kept in combinations(whole, n)
        if sum(map(len, kept)) == len(set().union(*kept))
    ]
    statistics = audit(corpus).splits["A"]
    assert statistics.lost_when_flat == len(sets) - max(flat)
    assert statistics.structure == {
        "nested": having(set.__lt__),
        "containing": having(set.__gt__),
        "crossing": having(lambda a, b: a & b and a - b and b - a),
        "stacked": having(set.__eq__),
        "discontinuous": len(sets) - len(whole),
        "overlapping": having(set.__and__),
        "max_depth": max(map(depth, sets), default=1),
    }


@given(corpora(ranges=True))
def test_any_corpus_gives_a_report_and_strict_json(corpus):
    data = json.loads(json.dumps(audit_report(audit(corpus)).data, allow_nan=False))
    assert sum(split["spans"] for split in data["splits"].values()) == len(corpus.spans)


@pytest.mark.parametrize("text", ["", " ", "Ada"])
def test_no_spans_gives_undefined_consistency(text):
    split = audit_report(audit(corpus_of(text, A=[]))).data["splits"]["A"]
    assert (split["label_consistency"], split["reason"], split["structure"]["max_depth"]) == (
        None,
        "no spans",
        1,
    )


def test_label_consistency_lists_the_strings():
    statistics = audit(marked_up(["[Ulm|LOC] [Ulm|LOC] [Ulm|ORG] [ulm|PER]"])).splits["A"]
    assert statistics.label_consistency == 0.75
    assert statistics.inconsistent.to_numpy().tolist() == [["Ulm", 3, 1, ["LOC ×2", "ORG ×1"]]]


def test_near_duplicates_match_a_comparison_of_all_pairs():
    chance = random.Random(0)
    lines = [[f"w{chance.randrange(500)}" for _ in range(20)] for _ in range(150)]
    for words in lines[:50]:
        lines.append([f"x{chance.randrange(500)}" if chance.random() < 0.08 else word for word in words])
    texts = list(dict.fromkeys(map(tuple, lines)))
    grams = [set(pairwise(words)) for words in texts]
    expected = [
        (a, b)
        for a, b in combinations(range(len(texts)), 2)
        if len(grams[a] & grams[b]) >= 0.7 * len(grams[a] | grams[b])
    ]
    assert len(expected) > 15
    assert Dataset(marked_up(map(" ".join, lines))).sentences.near_pairs == expected


@pytest.mark.parametrize(("right", "reviewed"), [(93, 100), (10, 10), (0, 4)])
def test_accuracy_has_the_wilson_interval(right, reviewed):
    accuracy = Accuracy.of([True] * right + [False] * (reviewed - right))
    assert (accuracy.low, accuracy.high) == pytest.approx(
        proportion_confint(right, reviewed, method="wilson"), abs=1e-6
    )


def test_model_layers_give_the_differentiation():
    both = [(0, 3, "PER"), (4, 6, "PER")]
    corpus = corpus_of("Ada Bo", {"gold": "gold", "m": "model", "n": "model"}, gold=both, m=both, n=both[:1])
    assert audit(corpus).metrics.set_index("metric").loc["differentiation", "value"] == pytest.approx(
        (1 - 2 / 3) / 2
    )


def splits_of(**paths):
    return audit(**{name: load(path) for name, path in paths.items()})


def test_the_metrics_of_conll_2003(shared_data):
    folder = shared_data / "interpreteval" / "conll03"
    result = splits_of(train=folder / "train.txt", dev=folder / "dev.txt", test=folder / "test.txt")
    values = result.metrics.set_index(["metric", "split"])["value"]
    expected = {
        "redundancy": (0.0960, 0.0770, 0.0965),
        "ambiguity": (0.0094, 0.0185, 0.0102),
        "entity_density": (0.1676, 0.1713, 0.1680),
        "imbalance": (0.0612, 0.0727, 0.0625),
        "null_rate": (0.2072, 0.2019, 0.2049),
    }
    for metric, figures in expected.items():
        assert [values[metric, split] for split in ("train", "test", "all")] == pytest.approx(
            figures, abs=5e-5
        )
    assert (values["leakage", "all"], values["unseen_entities", "all"]) == pytest.approx(
        (121 / 3453, 2600 / 5648)
    )
    means = result.attributes.query("split == 'test'").groupby("attribute", sort=False)["mean"].first()
    assert means.tolist() == pytest.approx(
        [1.4363, 20.3633, 0.3015, 0.1623, 19.5540, 63.9554, 0.5116, 0.5140], abs=5e-5
    )


def test_the_counts_of_conllpp(shared_data):
    result = splits_of(
        **{
            name: shared_data / "conllpp" / "data" / f"conllpp_{name}.txt"
            for name in ("train", "dev", "test")
        }
    )
    assert [
        (s.documents, s.sentences, s.tokens, s.spans, len(s.inconsistent), s.distinct_strings)
        for s in result.splits.values()
    ] == [
        (946, 14041, 203621, 23499, 132, 8082),
        (216, 3250, 51362, 5942, 45, 2809),
        (231, 3453, 46435, 5702, 58, 2687),
    ]
    repeats = [f for f in result.findings if f.check.name in ("leakage", "shared-lines")]
    notes = [at.note for finding in repeats for at in finding.locations]
    assert [notes.count(f"This {name} sentence is also in train") for name in ("dev", "test")] == [193, 126]
    assert not result.failing("error")


def test_wnut17_has_no_leakage(shared_data):
    folder = shared_data / "wnut17/data/WNUT17/CONLL-format/data"
    result = splits_of(**{name: next((folder / name).iterdir()) for name in ("train", "dev", "test")})
    assert "leakage" in [check.name for check in result.passed]


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        (
            "genia/preprocess/outputs/genia/dev.jsonlines",
            {"overlapping": 850, "nested": 444, "stacked": 8, "crossing": 0},
        ),
        (
            "genia/preprocess/outputs/genia/test.jsonlines",
            {"overlapping": 1156, "nested": 603, "stacked": 10},
        ),
        ("litbank/entities/brat", {"nested": 2143, "overlapping": 3881, "crossing": 0, "discontinuous": 0}),
        ("nerel/NEREL-v1.1/test", {"nested": 1202, "crossing": 28}),
    ],
)
def test_the_structure_of_nested_corpora(shared_data, path, expected):
    (statistics,) = audit(load(shared_data / path)).splits.values()
    assert {name: statistics.structure[name] for name in expected} == expected


def test_the_differentiation_of_conll_2003(shared_data):
    folder = shared_data / "interpreteval" / "conll03"
    flags = [f"--predictions={path}" for path in sorted((folder / "systems").iterdir())]
    metrics = json.loads(run("audit", "--test", folder / "test.txt", *flags, "--json").stdout)["metrics"]
    (value,) = (row["value"] for row in metrics if row["metric"] == "differentiation")
    assert value == pytest.approx(0.00883, abs=5e-6)


def test_text_that_the_layer_never_saw_is_in_no_figure(tmp_path):
    unseen = "Bo ?\ncame ?\n\n"
    (tmp_path / "a.conll").write_text(f"-DOCSTART- O\n\nAda B-PER\nleft O\n\n{unseen * 2}it O\nfell O\n")
    result = audit(load(tmp_path / "a.conll"))
    assert (result.splits["a"].sentences, result.splits["a"].tokens) == (2, 4)
    metrics = result.metrics.set_index("metric")["value"]
    assert metrics[["null_rate", "entity_density", "redundancy"]].tolist() == [0.5, 0.25, 0]


def test_splits_are_known_in_any_case():
    corpus = marked_up(["[Ulm|X] fell", "[Oslo|X] fell"], meta=lambda n: {"split": ("Test", "TRAIN")[n]})
    assert audit(corpus).metrics.set_index("metric")["value"]["unseen_entities"] == 1


def test_tags_cannot_drift_in_a_split_either():
    corpus = marked_up(["K[im |X]met J[oe |X]and L[ou |X]or P[at |X]today"])
    tagged = replace(corpus, annotation_meta={(0, 0): {"tags": ["O B-X"]}})
    for result in (audit(tagged), audit(train=marked_up(["Rain"]), test=tagged)):
        assert "offset-drift" in [check.name for check in result.passed]


def test_two_invalid_tags_on_one_line_count_twice(tmp_path):
    rows = [["I-X", "O", "I-X"], *[["B-X", "O", "O"]] * 4]
    lines = (json.dumps({"tokens": ["a", "b", f"c{n}"], "ner_tags": tags}) for n, tags in enumerate(rows))
    (tmp_path / "a.jsonl").write_text("\n".join(lines))
    findings = audit(load(tmp_path / "a.jsonl")).findings
    assert [finding.count for finding in findings if finding.check.name == "invalid-tags"] == [2]
