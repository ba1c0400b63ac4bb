"""The interval of a share of trials."""

import numpy as np
from numpy.typing import ArrayLike

from nerdiag.corpus.arrays import Floats

Z_95 = 1.959963984540054


def wilson(share: ArrayLike, trials: ArrayLike, z: float = Z_95) -> tuple[Floats, Floats]:
    """Wilson's score interval, which stays sound near 0 and 1."""
    share, pull = np.asarray(share, dtype=np.float64), z * z / np.asarray(trials, dtype=np.float64)
    centre, reach = share + pull / 2, np.sqrt(pull * (share * (1 - share) + pull / 4))
    return np.clip((centre - reach) / (1 + pull), 0, share), np.clip((centre + reach) / (1 + pull), share, 1)
