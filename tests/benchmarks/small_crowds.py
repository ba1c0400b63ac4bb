"""Consensus and its rivals on random parts of crowds: python -m tests.benchmarks.small_crowds DATA"""

import sys
from pathlib import Path

import numpy as np

import nerdiag
from nerdiag.corpus.span import Annotation
from tests.benchmarks.consensus import rivals
from tests.benchmarks.crowds import CROWDS, assemble, f1, span_set

PARTS = {
    "mturk-small": [(50, None), (150, None), (200, "PER"), (200, "LOC"), (200, "ORG")],
    "crowd-oei": [(50, None)],
}
"""For each corpus, how many texts are drawn, and the one label that is kept."""
DRAWS = 6


def part_of(corpus, size, label, seed):
    drawn = sorted(np.random.default_rng(seed).permutation(len(corpus.documents))[:size].tolist())
    part = corpus.select(documents=drawn)
    works = [
        (doc, part.layers[layer].name, Annotation(kept, covered=work.covered))
        for doc, layer, work in part.annotations()
        for kept in [[span for span in work.spans if label in (None, span.label)]]
    ]
    return assemble(part.documents, works)


def scores(corpus):
    truth, crowd = span_set(corpus.with_role("gold")), corpus.with_role("annotator")
    return {**rivals(crowd, truth), "consensus": f1(span_set(nerdiag.merge(crowd, trim=False)), truth)}


if __name__ == "__main__":
    for name, parts in PARTS.items():
        whole = CROWDS[name](Path(sys.argv[1]))
        for size, label in parts:
            runs = [scores(part_of(whole, size, label, seed)) for seed in range(DRAWS)]
            means = ", ".join(f"{key} {np.mean([run[key] for run in runs]):.3f}" for key in runs[0])
            leads = [run["consensus"] - max(list(run.values())[:-1]) for run in runs]
            print(
                f"{name}, {size} texts, {label or 'all labels'}: {means}, leads {np.round(leads, 3)}",
                flush=True,
            )
