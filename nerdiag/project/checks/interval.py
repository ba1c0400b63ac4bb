"""From the errors in a random sample to the number of errors in the places that were not drawn."""

from dataclasses import dataclass

import numpy as np
from scipy import optimize, special

from nerdiag.analyses.shares import Z_95
from nerdiag.corpus.arrays import Floats, Mask

# A place's log-odds of being wrong are a level, which the sample alone sets, plus its two terms times these
# weights. The model's doubt counts for little over half, since it may be wrong about this corpus. Neither
# weight is known, so each has a standard deviation, which widens the interval as far as the sample and the
# rest differ in that term.
WEIGHTS = np.array([0.6, 0.0])
SPREADS = np.array([0.3, 1.0])
_SETTLED_DOUBT = 0.1
_LEVELS = (-25.0, 25.0)


@dataclass(frozen=True)
class Errors:
    """A number of errors, with its 95% interval."""

    value: float
    low: float
    high: float


def terms(confidence: Floats, settled: Mask) -> Floats:
    """Places × 2: the log-odds of the model's doubt, and whether a rule or bulk step settled it."""
    doubt = np.where(settled, _SETTLED_DOUBT, 1 - confidence).clip(1e-3, 1 - 1e-3)
    return np.column_stack((special.logit(doubt), settled))


def errors_in_rest(wrong: int, sample: Floats, rest: Floats) -> Errors:
    """The errors among the `rest`, given so many in the `sample`. Both are `terms`.

    The interval holds each total of errors that a score test would not reject. Where all places have the
    same terms, that is Wilson's interval for a finite population.
    """
    if not len(rest):
        return Errors(0, 0, 0)

    def chances(level: float) -> tuple[Floats, Floats]:
        return special.expit(level + sample @ WEIGHTS), special.expit(level + rest @ WEIGHTS)

    def score(level: float) -> float:
        drawn, others = chances(level)
        a, b = drawn * (1 - drawn), others * (1 - others)
        variance = a.sum() * b.sum() / (a.sum() + b.sum())
        shift = variance * (a @ sample / a.sum() - b @ rest / b.sum()) * SPREADS
        return float((drawn.sum() - wrong) / np.sqrt(variance + shift @ shift))

    def errors_at(z: float) -> float:
        if wrong == 0 and z <= 0:
            return 0
        if wrong == len(sample) and z >= 0:
            return len(rest)
        drawn, others = chances(optimize.brentq(lambda level: score(level) - z, *_LEVELS, xtol=1e-9))
        return float(np.clip(drawn.sum() + others.sum() - wrong, 0, len(rest)))

    return Errors(errors_at(0), errors_at(-Z_95), errors_at(Z_95))


def shared_out(errors: float, places: Floats) -> Floats:
    """Each place's chance of being wrong, in line with its doubt, so that they add up to `errors`."""
    if not 0 < errors < len(places):
        return np.full(len(places), float(errors > 0))
    doubt = places[:, 0]
    level = optimize.brentq(lambda level: special.expit(level + doubt).sum() - errors, -60, 60)
    chances: Floats = special.expit(level + doubt)
    return chances
