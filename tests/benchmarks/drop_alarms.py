"""How often `evaluate --baseline` fails, by simulation: python -m tests.benchmarks.drop_alarms [RUNS]"""

import sys
from functools import partial

import numpy as np

from nerdiag.analyses.evaluation.spans.drops import FALSE_ALARMS, drop_of, holm, score_of

# The share of gold spans found, and the false predictions for each gold span. Both give an F1 of 0.8.
BASELINE, CAUTIOUS = (0.8, 0.2), (0.7, 0.05)
LABELS = [3, 2, 1, 1, 0.5, 0.5, 0.3, 0.2]


def simulated(random, documents, labels, system=BASELINE):
    """Gold's, a system's and the baseline's counts, by label and document.

    `labels` has each label's spans in a document. Documents differ in length, and each system has good and
    bad ones, so that its errors come in clusters.
    """
    expected = np.outer(labels, random.gamma(2, 0.5, documents))
    gold = random.poisson(expected)

    def counts(recall, false):
        correct = random.binomial(gold, random.beta(5 * recall, 5 * (1 - recall), documents))
        wrong = random.poisson(false * expected * random.gamma(2, 0.5, documents))
        return np.stack((correct, correct + wrong), axis=-1).astype(float)

    return gold, counts(*system), counts(*BASELINE)


def drops(gold, system, baseline):
    sides = zip(system, baseline, gold.sum(axis=1), strict=True)
    return [drop_of("f1", *own, len(gold), 0) for own in sides]


def alarm_rate(draw, runs):
    return np.mean([min(holm([drop.p for drop in drops(*draw())])) <= FALSE_ALARMS for _ in range(runs)])


def main(runs):
    random = np.random.default_rng(0)
    for name, system in (("the same", BASELINE), ("equal F1, less recall", CAUTIOUS)):
        for documents in (20, 200):
            for labels in ([3], LABELS):
                rate = alarm_rate(partial(simulated, random, documents, labels, system), runs)
                print(f"{name}, {documents} documents, {len(labels)} labels: {rate:.1%} fail", flush=True)
    for recall in (0.72, 0.70, 0.68):
        draw = partial(simulated, random, 200, [3], (recall, 0.2))
        gold, system, _ = simulated(random, 200_000, [3], (recall, 0.2))
        real = 0.8 - score_of("f1", system[0].sum(axis=0), gold.sum())
        said = np.mean([drops(*draw())[0].detectable for _ in range(20)])
        print(
            f"a drop of {real:.3f}, with {said:.3f} called detectable: {alarm_rate(draw, runs // 4):.0%} fail"
        )


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 1000)
