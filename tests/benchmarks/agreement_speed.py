"""The CPU time and memory of agreement on simulated annotators.

python -m tests.benchmarks.agreement_speed gamma | five | crowd | command [--tokens N]

`five` and `crowd` time `agree` alone. `command` times `nerdiag agree --json` on five CoNLL files.
"""

import argparse
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from nerdiag import agree
from tests.agreement.simulation import LABELS, Habit, simulate

TOKENS_IN_DOCUMENT = 200
SENTENCES = (8, 12)


def timed(corpus, **options):
    began = time.process_time()
    result = agree(corpus, **options)
    seconds, memory = time.process_time() - began, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    print(f"{len(corpus.layers)} annotators, {len(corpus.tokens):,} tokens, {len(corpus.spans):,} spans")
    print(f"{seconds:.2f} CPU seconds, {memory / 1024:.0f} MB at the peak")
    return result


def write_conll(corpus, folder):
    tokens, (start, end) = corpus.tokens, corpus.span_edges
    first, stop = tokens.touched(start, end)
    words = [corpus.text[a:b] for a, b in zip(tokens.start.tolist(), tokens.end.tolist(), strict=True)]
    before = np.full(len(tokens), "", dtype=object)
    before[tokens.start.searchsorted(corpus.sentences.start)] = "\n"
    before[tokens.bounds[:-1]] = "\n-DOCSTART- O\n\n"
    for layer, name in enumerate(corpus.names()):
        tags = ["O"] * len(tokens)
        for row in np.flatnonzero(corpus.spans.layer == layer).tolist():
            label = LABELS[corpus.spans.label[row]]
            tags[first[row] : stop[row]] = [f"B-{label}"] + [f"I-{label}"] * (stop[row] - first[row] - 1)
        lines = (f"{gap}{word} {tag}\n" for gap, word, tag in zip(before, words, tags, strict=True))
        (folder / f"{name}.conll").write_text("".join(lines).lstrip())


def time_command(corpus):
    with tempfile.TemporaryDirectory() as folder:
        write_conll(corpus, Path(folder))
        files = sorted(Path(folder).iterdir())
        subprocess.run(
            [sys.executable, "-m", "nerdiag", "agree", *files, "--json"],
            check=True,
            stdout=subprocess.DEVNULL,
        )
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    print(f"{used.ru_utime + used.ru_stime:.2f} CPU seconds, {used.ru_maxrss / 1024:.0f} MB at the peak")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", choices=["gamma", "five", "crowd", "command"])
    parser.add_argument("--tokens", type=int, default=1_000_000)
    arguments = parser.parse_args()
    if arguments.work == "gamma":
        # One document, so that nothing but the pruning divides the alignment.
        result = timed(simulate(1, [Habit()] * 3, sentences=(960, 960), spread=0), gamma=True)
        print(result.measures["gamma"], result.gamma, sep="\n")
        return
    habits = [Habit()] * (500 if arguments.work == "crowd" else 5)
    corpus = simulate(arguments.tokens // TOKENS_IN_DOCUMENT, habits, each=5, sentences=SENTENCES)
    (time_command if arguments.work == "command" else timed)(corpus)


if __name__ == "__main__":
    main()
