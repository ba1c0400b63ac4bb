"""A curve fitted on a quarter of the training documents, against the tagger trained on all of them.

python -m tests.benchmarks.learning_curve [CORPUS [SEED...]]
"""

import sys
import time
from pathlib import Path

import numpy as np

from nerdiag import load
from nerdiag.analyses.forecasting.curve.analysis import learning_curve
from nerdiag.analyses.tagger.crf import Tagger
from nerdiag.analyses.tagger.labelled_text import LabelledText
from nerdiag.analyses.tagger.tags import TokenSpans, tag_count

DATA = Path(__file__).resolve().parents[3] / "shared/data"
WNUT = "wnut17/data/WNUT17/CONLL-format/data"
CORPORA = {
    "conll03": ("interpreteval/conll03/train.txt", "interpreteval/conll03/dev.txt"),
    "wnut17": (f"{WNUT}/train/wnut17train.conll", f"{WNUT}/dev/emerging.dev.conll"),
    "danish": ("danplus/data/da_news_train.tsv", "danplus/data/da_news_dev.tsv"),
}


def full_scores(train, dev):
    """Exact F1 by label, counted with sets, of the tagger that has seen everything."""
    data = LabelledText.of(train, dev)
    tagger, asked = Tagger(data.text, tag_count(len(data.labels))), np.flatnonzero(~data.examined)
    tagger.train(np.flatnonzero(data.examined), data.tags(0))
    tokens = data.text.tokens_of(asked)
    sides = [
        TokenSpans.from_tags(t, data.text.opens_sentence[tokens])
        for t in (data.tags(0)[tokens], tagger.tags(asked))
    ]
    gold, found = ({*zip(s.first, s.stop, s.label, strict=True)} for s in sides)

    def f1(codes):
        a, b = ({span for span in side if span[2] in codes} for side in (gold, found))
        return 2 * len(a & b) / (len(a) + len(b))

    return {"": f1(range(len(data.labels)))} | {name: f1([code]) for code, name in enumerate(data.labels)}


def main(name="conll03", *seeds):
    train, dev = (load(DATA / path) for path in CORPORA[name])
    truth = full_scores(train, dev)
    for seed in map(int, seeds or "0"):
        chosen = np.random.default_rng(seed).permutation(len(train.documents))[: len(train.documents) // 4]
        quarter, began = train.select(documents=sorted(chosen.tolist())), time.process_time()
        curve = learning_curve(quarter, test=dev, times=[len(train.tokens) / len(quarter.tokens)], seed=seed)
        rows = curve.forecasts[curve.forecasts["times"] > 1]
        rows = rows.assign(measured=rows["label"].map(truth))
        rows = rows.assign(
            miss=100 * (rows["f1"] - rows["measured"]),
            inside=rows["measured"].between(rows["low"], rows["high"]),
        )
        print(f"{name}, seed {seed}: {curve.tokens:,} tokens, {time.process_time() - began:.0f} CPU s")
        print(curve.points[curve.points["label"] == ""]["f1"].round(3).tolist(), curve.check_sentence)
        print(
            rows[["label", "f1", "low", "high", "measured", "miss", "inside"]]
            .round(3)
            .to_string(index=False),
            flush=True,
        )


if __name__ == "__main__":
    main(*sys.argv[1:])
