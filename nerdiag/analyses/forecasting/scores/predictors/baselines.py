"""Rules simple enough to work by hand. A predictor that does not beat them has learnt nothing."""

import numpy as np

from nerdiag.analyses.forecasting.scores.columns import DATASET, SYSTEM
from nerdiag.analyses.forecasting.scores.design import Design, group_means, shared_groups, standardised
from nerdiag.corpus.arrays import Floats


def mean(known: Design, asked: Design, seed: int) -> Floats:
    return np.full(len(asked), known.y.mean())


def additive(known: Design, asked: Design, seed: int) -> Floats:
    """The cell's mean over the other systems, plus this system's mean residual on this dataset.

    Without columns of those names, the first two factors stand in. With two factors, the residual is
    the system's over all datasets. With fewer, a linear term in the numbers takes its place.
    """
    rest = list(range(len(known.factors)))
    centre = known.y.mean()
    if len(rest) < 2:
        fitted, cell = group_means(known.y - centre, *shared_groups(known, asked, rest))
        return np.asarray(centre + cell + _linear(known, asked, known.y - centre - fitted))
    system, dataset = known.factor_named(SYSTEM), known.factor_named(DATASET)
    system = next(i for i in rest if i != dataset) if system is None else system
    rest.remove(system)
    run = [system] if len(rest) == 1 else [system, rest[0] if dataset is None else dataset]
    fitted, cell = group_means(known.y - centre, *shared_groups(known, asked, rest))
    _, residual = group_means(known.y - centre - fitted, *shared_groups(known, asked, run))
    return np.asarray(centre + cell + residual)


def _linear(known: Design, asked: Design, residual: Floats) -> Floats:
    """Least squares, with a ridge of 1 so that it is defined however few the rows."""
    seen, new = np.split(standardised(known, asked), [len(known)])
    return np.asarray(new @ np.linalg.solve(seen.T @ seen + np.eye(seen.shape[1]), seen.T @ residual))
