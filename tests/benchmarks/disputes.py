"""How many distinct disputes a corpus has, and how often its reference settles one in two ways.

python -m tests.benchmarks.disputes DATA
"""

import sys
from collections import Counter, defaultdict
from pathlib import Path

from nerdiag.analyses.disagreements.disputes import dispute_numbers
from nerdiag.analyses.disagreements.sites import find_sites
from tests.benchmarks.crowds import CROWDS, right_answers, span_set


def main(data):
    for name in ("novels", "barner-wiki", "mturk-small"):
        corpus = CROWDS[name](data)
        sites, answers = find_sites(corpus), defaultdict(Counter)
        right = right_answers(sites, span_set(corpus.with_role("gold")))
        for dispute, at, spans in zip(dispute_numbers(sites), sites.start, right, strict=True):
            answers[dispute][tuple((span.start - at, span.end - at, span.label) for span in spans)] += 1
        exceptions = sum(given.total() - max(given.values()) for given in answers.values())
        print(f"{name}: {len(sites):,} sites, {len(answers):,} disputes, {exceptions} exceptions")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
