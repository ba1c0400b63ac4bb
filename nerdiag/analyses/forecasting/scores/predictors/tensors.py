"""Completing the table as a tensor with one axis for each factor. Numeric features are not used."""

import math
from types import ModuleType

import numpy as np

from nerdiag.analyses.forecasting.scores.design import Design
from nerdiag.core.errors import InputError, import_extra
from nerdiag.corpus.arrays import Floats, Mask

# The tensor is dense, so its size is limited.
_MOST_CELLS = 500_000
_RANK = 3


def cp(known: Design, asked: Design, seed: int) -> Floats:
    """A sum of three rank-one tensors, fitted by alternating least squares with the gaps masked."""
    tensor, seen = _tensor(known, asked)
    # The gaps start at the mean. From zero, masked least squares takes far longer to leave them.
    weights, factors = _decomposition().parafac(
        np.where(seen, tensor, known.y.mean()),
        _RANK,
        mask=seen.astype(float),
        init="random",
        random_state=seed,
        l2_reg=1e-9,
    )
    terms = [factor[codes] for factor, codes in zip(factors, asked.codes.T, strict=True)]
    return _where_seen(known, asked, np.prod(terms, axis=0) @ weights)


def robust_pca(known: Design, asked: Design, seed: int) -> Floats:
    """The low-rank part of a split into low-rank and sparse, with both weights 1."""
    tensor, seen = _tensor(known, asked)
    low_rank, _ = _decomposition().robust_pca(tensor, mask=seen.astype(float), verbose=0)
    return _where_seen(known, asked, low_rank[tuple(asked.codes.T)])


def _decomposition() -> ModuleType:
    return import_extra("tensorly.decomposition", extra="tensorly", purpose="Tensor completion")


def _tensor(known: Design, asked: Design) -> tuple[Floats, Mask]:
    """The mean known score in each cell of the tensor, and which cells have one."""
    shape = tuple((np.concatenate((known.codes, asked.codes)).max(axis=0, initial=0) + 1).tolist())
    if len(shape) < 2 or math.prod(shape) > _MOST_CELLS:
        raise InputError(
            f"CP and robust PCA need two categorical features or more, whose values make at most "
            f"{_MOST_CELLS:,} combinations. Choose other features, or another method.",
            code="no-tensor",
        )
    total, rows = np.zeros(shape), np.zeros(shape)
    np.add.at(total, tuple(known.codes.T), known.y)
    np.add.at(rows, tuple(known.codes.T), 1)
    return total / np.maximum(rows, 1), rows > 0


def _where_seen(known: Design, asked: Design, values: Floats) -> Floats:
    """`values`, with the mean instead for rows that have a factor's level which no known row has."""
    seen = [np.isin(new, old) for new, old in zip(asked.codes.T, known.codes.T, strict=True)]
    return np.where(np.all(seen, axis=0), values, known.y.mean())
