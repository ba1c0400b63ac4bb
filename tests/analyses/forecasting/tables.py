"""Made-up tables of results whose structure is known."""

from itertools import product

import numpy as np
import pandas as pd

from tests.support import corpus_of

NOISE = 0.01


def grid(systems=5, datasets=4, buckets=6, seed=0):
    """Effects of the system, the dataset, each pair of the two, and the bucket, plus noise."""
    random = np.random.default_rng(seed)
    system, dataset, bucket = (random.normal(0, 0.05, size) for size in (systems, datasets, buckets))
    pair = random.normal(0, 0.025, (systems, datasets))
    rows = [
        (f"s{s}", f"d{d}", b, 0.6 + system[s] + dataset[d] + bucket[b] + pair[s, d] + random.normal(0, NOISE))
        for s, d, b in product(range(systems), range(datasets), range(buckets))
    ]
    return pd.DataFrame(rows, columns=["system", "dataset", "bucket", "f1"])


def smooth(rows=150, seed=0):
    """A score that rises with the logarithm of a size and peaks at one rate."""
    random = np.random.default_rng(seed)
    size, rate, idle = 10 ** random.uniform(2, 5, rows), random.uniform(0, 1, rows), random.normal(size=rows)
    score = 20 + 10 * np.log10(size) - 40 * (rate - 0.5) ** 2 + random.normal(0, 1, rows)
    return pd.DataFrame({"size": size, "rate": rate, "idle": idle, "score": score})


def blanked(table, rows, target="f1"):
    return table.assign(**{target: table[target].mask(rows)})


def audit_of(spans, unseen):
    """The parts of an audit's JSON that a forecast reads."""
    return {
        "splits": {"train": {"spans": spans, "labels": {"PER": spans}, "label_consistency": 1.0}},
        "metrics": [{"metric": "unseen_entities", "split": "all", "value": unseen}],
        "attributes": [],
    }


def names_corpus(seed=0):
    """Thirty names whose label shows neither in their spelling nor in their context."""
    random = np.random.default_rng(seed)
    names = ["".join(random.choice(list("bcdfghklmnprstvz"), 5)).title() for _ in range(30)]
    drawn = random.integers(30, size=120)
    labels = ["RARE", *(("PER", "ORG")[name % 2] for name in drawn[1:])]
    return corpus_of([f"we saw {names[name]}" for name in drawn], A=[[(7, 12, label)] for label in labels])
