"""How often the estimate of gold covers the truth: python -m tests.benchmarks.gold_estimate [CORPUS…]

An adjudicator who knows the agreed version decides a share of the sites in the order of `next_site`. From
there, each run checks a new sample of 60. The last rows then decide more, and judge the estimate again, and
the gain that it had foretold. The steps stay in memory, and the text model is fitted once for each corpus.
"""

import argparse
from pathlib import Path

import numpy as np

from nerdiag import Project
from nerdiag.corpus.span import bare
from nerdiag.project.checks.estimate import Estimate, estimate
from nerdiag.project.outcomes.gold import consensus_of
from nerdiag.project.state import AdjudicationState
from tests.benchmarks.crowds import CROWDS, right_answers, span_set

DATA = Path(__file__).resolve().parents[3] / "shared/data"
SAMPLE = 60


class InMemory:
    """What a `Project` needs of its file."""

    def __init__(self, adjudication):
        self.adjudication, self.commit = adjudication, adjudication.apply

    def catch_up(self):
        pass


class Simulation:
    def __init__(self, corpus):
        self.state = AdjudicationState.of(corpus)
        self.project, inputs = Project(InMemory(self.state)), self.state.inputs
        self.answers = list(map(bare, right_answers(inputs.sites, span_set(corpus.with_role("gold")))))
        self.places = [inputs.site_place(site) for site in range(len(inputs.sites))]

    def decide(self, site, alike=False):
        self.project.decide(site, self.answers[self.state.inputs.site_of(site._place)], alike=alike)

    def go_on(self, decisions, alike):
        for _ in range(decisions):
            self.decide(self.project.next_site(), alike)

    def judged(self):
        """The estimate, and the share that gold has right."""
        suggested = consensus_of(self.state)
        gold = list(suggested.spans)
        for place, made in self.state.ledger.decisions.items():
            gold[self.state.inputs.site_of(place)] = made.spans
        truth = np.mean([set(held) == set(answer) for held, answer in zip(gold, self.answers, strict=True)])
        found = estimate(self.state, "sites", lambda: suggested)
        assert isinstance(found, Estimate), found
        return found, truth

    def run(self, seed, more, alike):
        for site in self.project.check_sample(SAMPLE, seed=seed):
            self.decide(site)
        results = [self.judged()]
        if more:
            self.go_on(more, alike)
            results.append(self.judged())
        for _ in range(1 + SAMPLE + more):
            self.project.undo()
        return results


def line(title, results):
    value, low, high, truth = np.array([(e.value, e.low, e.high, truth) for e, truth in results]).T
    covered = np.mean((low <= truth + 1e-9) & (truth <= high + 1e-9))
    figures = f"truth {truth.mean():.1%}, estimate {value.mean():.1%}, width {np.mean(high - low):.1%}"
    print(f"{title}: covers {covered:.1%}; {figures}", flush=True)


def measure(name, runs, more):
    simulation = Simulation(CROWDS[name](DATA))
    tenth = len(simulation.answers) // 10
    for alike in (False, True):
        for tenths in range(alike, 3):
            simulation.go_on(tenth * bool(tenths), alike)
            title, later = f"{name}, {10 * tenths}% decided{', alike' * alike}", more * (tenths == 1)
            seeds = range((2 * tenths + alike) * runs, (2 * tenths + alike + 1) * runs)
            results = [simulation.run(seed, later, alike) for seed in seeds]
            line(title, [run[0] for run in results])
            if later:
                line(f"{title}, then {later} more", [run[1] for run in results])
                foretold = np.mean([first.after(later) - first.value for (first, _), _ in results])
                gained = np.mean([after - before for (_, before), (_, after) in results])
                print(f"    gain foretold {foretold:.1%}, true {gained:.1%}", flush=True)
        while simulation.project.undo():
            pass


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("corpora", nargs="*", default=["barner-wiki", "novels", "mturk-small"])
    parser.add_argument("--runs", type=int, default=200)
    parser.add_argument("--more", type=int, default=40)
    arguments = parser.parse_args()
    for corpus in arguments.corpora:
        measure(corpus, arguments.runs, arguments.more)
