"""How often the estimate of gold covers the truth: python -m tests.benchmarks.gold_estimate [CORPUS…]

An adjudicator who knows the agreed version decides a share of the sites in the order of `next_site`. From
there, each run checks a new sample of 60. From 10% decided it then takes the 40 sites that were most useful
at the draw, and judges the estimate again, and the gain that it had foretold. The steps stay in memory, and
the text model is fitted once for each corpus.
"""

import argparse
from itertools import islice
from pathlib import Path

import numpy as np

from nerdiag import Project
from nerdiag.corpus.span import bare
from nerdiag.project.checks.estimate import Estimate, estimate
from nerdiag.project.outcomes.gold import consensus_of
from nerdiag.project.state import AdjudicationState
from nerdiag.project.suggestions import site_suggestions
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
        self._taught = self._suggested = None

    def decide(self, site, alike=False):
        self.project.decide(site, self.answers[self.state.inputs.site_of(site._place)], alike=alike)

    def go_on(self, decisions, alike):
        for _ in range(decisions):
            self.decide(self.project.next_site(), alike)

    def most_useful(self):
        sites, inputs = self.project.open_sites(), self.state.inputs
        worth = site_suggestions(inputs, self.state.ledger.teaching).usefulness
        return sorted(sites, key=lambda site: -worth[inputs.site_of(site._place)])

    def consensus(self):
        """The model is refitted only when it has other decisions to learn from."""
        if (taught := dict(self.state.ledger.teaching)) == self._taught:
            return self._suggested
        suggested = consensus_of(self.state)
        if self._taught is None:
            self._taught, self._suggested = taught, suggested
        return suggested

    def judged(self):
        """The estimate, and the share that gold has right."""
        suggested = self.consensus()
        gold = list(suggested.spans)
        for place, made in self.state.ledger.decisions.items():
            gold[self.state.inputs.site_of(place)] = made.spans
        truth = np.mean([tuple(sorted(held)) == own for held, own in zip(gold, self.answers, strict=True)])
        found = estimate(self.state, "sites", lambda: suggested)
        assert isinstance(found, Estimate), found
        return found, truth

    def runs(self, seeds, more, alike):
        queue, self._taught = self.most_useful() if more else [], None
        for seed in seeds:
            for site in self.project.check_sample(SAMPLE, seed=seed):
                self.decide(site)
            results = [self.judged()]
            for site in islice((site for site in queue if not self.state.decision(site._place)), more):
                self.decide(site, alike)
            yield [*results, self.judged()] if more else results
            for _ in range(1 + SAMPLE + more):
                self.project.undo()


def line(title, results):
    value, low, high, truth = np.array([(e.value, e.low, e.high, truth) for e, truth in results]).T
    covered = np.mean((low <= truth + 1e-9) & (truth <= high + 1e-9))
    figures = f"truth {truth.mean():.1%}, estimate {value.mean():.1%}, width {np.mean(high - low):.1%}"
    print(f"{title}: covers {covered:.1%}; {figures}", flush=True)


def measure(name, runs, more, only):
    simulation = Simulation(CROWDS[name](DATA))
    tenth = len(simulation.answers) // 10
    for alike in (True,) if only else (False, True):
        for tenths in range(alike, 3):
            simulation.go_on(tenth * bool(tenths), alike)
            if only and 10 * tenths != only:
                continue
            title, later = f"{name}, {10 * tenths}% decided{', alike' * alike}", more * (tenths == 1)
            seeds = range((2 * tenths + alike) * runs, (2 * tenths + alike + 1) * runs)
            results = list(simulation.runs(seeds, later, alike))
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
    parser.add_argument("--only", type=int, choices=(10, 20), help="this percentage decided, with alike")
    arguments = parser.parse_args()
    for corpus in arguments.corpora:
        measure(corpus, arguments.runs, arguments.more, arguments.only)
