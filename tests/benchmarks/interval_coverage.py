"""How often each measure's 95% interval holds the true value, over simulated annotation studies.

python -m tests.benchmarks.interval_coverage [--trials N] [--gamma] [DESIGN ...]

The true value is that of a corpus of 20,000 documents from the same process. In a crowd, the means over
pairs and unitizing alpha depend on how much text people share, so there it is the mean over the trials.
"""

import argparse

import numpy as np
import pandas as pd

from nerdiag import agree
from tests.analyses.agreement.simulation import Habit, simulate

DESIGNS = {
    "2x40": {"documents": 40, "habits": [Habit()] * 2},
    "3x100": {"documents": 100, "habits": [Habit()] * 3},
    "3x20": {"documents": 20, "habits": [Habit()] * 3},
    "sentences": {"documents": 10, "habits": [Habit()] * 3, "sentences": (10, 20), "spread": 0},
    "crowd": {"documents": 100, "habits": [Habit()] * 60, "each": 4},
}


def coverage(design, trials, gamma):
    found = [agree(simulate(**design, seed=n), seed=n, gamma=gamma).measures for n in range(1, trials + 1)]
    if "each" in design:
        truth = {name: np.mean([trial[name].value for trial in found]) for name in found[0]}
    else:
        large = agree(simulate(**{**design, "documents": 20_000}), bootstrap=0, gamma=gamma)
        truth = {name: estimate.value for name, estimate in large.measures.items()}
    return {
        name: np.mean([t[name].low <= value <= t[name].high for t in found]) for name, value in truth.items()
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("designs", nargs="*", default=list(DESIGNS))
    parser.add_argument("--trials", type=int, default=600)
    parser.add_argument("--gamma", action="store_true")
    arguments = parser.parse_args()
    table = {name: coverage(DESIGNS[name], arguments.trials, arguments.gamma) for name in arguments.designs}
    print((100 * pd.DataFrame(table)).round(1).to_string())


if __name__ == "__main__":
    main()
