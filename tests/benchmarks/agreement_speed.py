"""The CPU time and memory of agreement on simulated annotators.

python -m tests.benchmarks.agreement_speed gamma | five | crowd [--tokens N]
"""

import argparse
import resource
import time

from nerdiag import agree
from tests.analyses.agreement.simulation import Habit, simulate

TOKENS_IN_DOCUMENT = 200
SENTENCES = (8, 12)


def timed(corpus, **options):
    began = time.process_time()
    result = agree(corpus, **options)
    seconds, memory = time.process_time() - began, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    print(f"{len(corpus.layers)} annotators, {len(corpus.tokens):,} tokens, {len(corpus.spans):,} spans")
    print(f"{seconds:.2f} CPU seconds, {memory / 1024:.0f} MB at the peak")
    return result


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", choices=["gamma", "five", "crowd"])
    parser.add_argument("--tokens", type=int, default=1_000_000)
    arguments = parser.parse_args()
    if arguments.work == "gamma":
        # One document, so that nothing but the pruning divides the alignment.
        result = timed(simulate(1, [Habit()] * 3, sentences=(960, 960), spread=0), gamma=True)
        print(result.measures["gamma"], result.gamma, sep="\n")
        return
    habits = [Habit()] * (500 if arguments.work == "crowd" else 5)
    corpus = simulate(arguments.tokens // TOKENS_IN_DOCUMENT, habits, each=5, sentences=SENTENCES)
    timed(corpus)


if __name__ == "__main__":
    main()
