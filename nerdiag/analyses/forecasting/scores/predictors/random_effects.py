"""A linear mixed model, which is also a Gaussian process.

The score is a sum of random terms: an effect for each combination of factors, and straight and smooth
functions of the numbers. Each term has its own variance, found by marginal likelihood, so that a term
which explains nothing shrinks away.

The likelihood is taken over blocks of rows, and the prediction by conjugate gradients, so that the cost
grows with the rows and not with their cube.
"""

from itertools import combinations
from typing import Any

import numpy as np
from scipy import sparse
from scipy.linalg import lapack
from scipy.sparse.linalg import LinearOperator, cg
from scipy.spatial.distance import cdist

from nerdiag.analyses.forecasting.scores.design import Design, groups_of, standardised
from nerdiag.corpus.arrays import Floats, Ints

# The variances are fitted on a random few blocks of rows, since each block needs a matrix inverse.
_BLOCK_ROWS = 280
_MOST_BLOCKS = 8
# Limits on the interactions of factors, and on the smooth functions of single numbers.
_MOST_EFFECTS = 30
_MOST_CURVES = 24
_ROUNDS = 15
# The number of rows that approximate the kernel over all numbers together.
_LANDMARKS = 100
# A floor on the noise's share of the variance, which keeps the covariance invertible.
_LEAST_NOISE = 1e-4

Term = Any
"""A sparse or dense matrix Z with a row for each row of the table. The term's covariance is v Z Zᵀ."""


def random_effects(known: Design, asked: Design, seed: int) -> Floats:
    size, centre, spread = len(known), known.y.mean(), known.y.std()
    if not spread:
        return np.full(len(asked), centre)
    random, y = np.random.default_rng(seed), (known.y - centre) / spread
    codes, numbers = np.concatenate((known.codes, asked.codes)), standardised(known, asked)
    terms = [*_effects(codes, size), *_slopes(codes, numbers, size), *_curves(numbers, size, random)]
    blocks = _blocks(known.codes, np.arange(size), random)
    variances = fit_variances(terms, y, [blocks[i] for i in random.permutation(len(blocks))[:_MOST_BLOCKS]])
    return np.asarray(centre + spread * posterior_mean(terms, variances, y, len(asked)))


def _effects(codes: Ints, size: int) -> list[Term]:
    """A random intercept for each factor, then for each two of them, and so on up to four.

    A combination that never recurs among the `size` known rows is only noise, and is left out.
    """
    terms: dict[bytes, Term] = {}
    factors = range(codes.shape[1])
    for order in range(1, min(len(factors), 4) + 1):
        for chosen in combinations(factors if order == 1 else factors[:8], order):
            if order > 1 and len(terms) >= _MOST_EFFECTS:
                break
            group = groups_of(codes, chosen)
            if 1 < len(np.unique(group[:size])) < size:
                # Factors that divide the rows in the same way make one term.
                first = np.unique(group, return_index=True)[1][group]
                terms.setdefault(first.tobytes(), _by_group(group, np.ones((len(group), 1))))
    return list(terms.values())


def _slopes(codes: Ints, numbers: Floats, size: int) -> list[Term]:
    """A slope for each number, and a random slope on them for each level of the first few factors."""
    if not numbers.shape[1]:
        return []
    scaled = numbers / np.sqrt(numbers.shape[1])
    recurring = [column for column in codes.T[:4] if 1 < len(np.unique(column[:size])) <= size / 3]
    return [scaled, *(_by_group(column, scaled) for column in recurring)]


def _curves(numbers: Floats, size: int, random: np.random.Generator) -> list[Term]:
    """A smooth function of each number that has over four values, and two of all numbers together."""
    varied = [column for column in numbers.T if len(np.unique(column[:size])) > 4][:_MOST_CURVES]
    knots = np.linspace(-3, 3, 9)[:, None]
    terms = [_smooth(column[:, None], knots, 1.2) for column in varied]
    if varied and numbers.shape[1] > 1:
        landmarks = random.permutation(np.unique(numbers[:size], axis=0))[:_LANDMARKS]
        terms += [_smooth(numbers, landmarks, reach * np.sqrt(numbers.shape[1])) for reach in (0.6, 1.5)]
    return terms


def _smooth(points: Floats, landmarks: Floats, reach: float) -> Floats:
    """Nyström features of a Gaussian kernel with length scale `reach`, as points × features."""
    between, toward = (
        np.exp(-cdist(p, landmarks, "sqeuclidean") / (2 * reach**2)) for p in (landmarks, points)
    )
    values, vectors = np.linalg.eigh(between)
    kept = values > 1e-6 * values[-1]
    return np.asarray(toward @ (vectors[:, kept] / np.sqrt(values[kept])))


def _by_group(group: Ints, values: Floats) -> Term:
    """A sparse term of rows × (groups · width), with each row's `values` in the columns of its group."""
    rows, width = values.shape
    columns = (group[:, None] * width + np.arange(width)).ravel()
    return sparse.csr_array((values.ravel(), columns, np.arange(rows + 1) * width))


def _blocks(codes: Ints, rows: Ints, random: np.random.Generator) -> list[Ints]:
    """Halve the rows by the factor with the most levels, so that each block is a small table of its own."""
    if len(rows) <= _BLOCK_ROWS:
        return [rows]
    levels = [np.unique(column, return_inverse=True)[1] for column in codes[rows].T]
    widest = max(levels, key=np.max, default=np.zeros(len(rows), dtype=np.int64))
    key = random.permutation(widest.max() + 1)[widest] if widest.max() > 2 else random.random(len(rows))
    halves = np.array_split(rows[np.argsort(key, kind="stable")], 2)
    return [block for half in halves for block in _blocks(codes, half, random)]


def fit_variances(terms: list[Term], y: Floats, blocks: list[Ints], rounds: int = _ROUNDS) -> Floats:
    """The variance of each term and then of the noise, by MacKay's fixed point.

    Each variance is multiplied by (αᵀGα) / tr(K⁻¹G), where G is its term's Gram matrix, K the
    covariance and α = K⁻¹y. The ratio is 1 where the likelihood is stationary.
    """
    # For each block, (terms + 1) × rows × rows: the Gram matrices, and the identity for the noise.
    stacks = [
        np.array([*(_gram(term[rows]) for term in terms), np.eye(len(rows))], dtype=np.float32)
        for rows in blocks
    ]
    variances = np.append(np.full(len(terms), 0.5 / max(len(terms), 1)), 0.2)
    for _ in range(rounds):
        explained, expected = np.zeros((2, len(variances)))
        for rows, stack in zip(blocks, stacks, strict=True):
            grams = stack.reshape(len(stack), -1)
            # Adding 1 throughout lets each block have a mean of its own.
            inverse = _inverse((variances.astype(np.float32) @ grams).reshape(len(rows), -1) + np.float64(1))
            alpha = inverse @ y[rows]
            explained += grams @ np.outer(alpha, alpha).ravel().astype(np.float32)
            expected += grams @ inverse.ravel().astype(np.float32)
        ratio = np.divide(explained, expected, out=np.ones_like(expected), where=expected > 1e-6)
        variances = (variances * ratio.clip(0.2, 4)).clip(1e-8, 10)
        variances[-1] = max(variances[-1], _LEAST_NOISE * max(1.0, variances.sum()))
    return variances


def _gram(term: Term) -> Floats:
    product = term @ term.T
    return np.asarray(product.toarray() if sparse.issparse(product) else product)


def _inverse(covariance: Floats) -> Floats:
    """The inverse of a positive definite matrix, by Cholesky. LAPACK fills only the lower triangle."""
    lower = lapack.dpotri(lapack.dpotrf(covariance, lower=True)[0], lower=True)[0]
    inverse: Floats = lower + lower.T
    np.fill_diagonal(inverse, lower.diagonal())
    return inverse


def posterior_mean(terms: list[Term], variances: Floats, y: Floats, asked: int) -> Floats:
    """The Gaussian process's mean for the `asked` rows, which follow those of `y` in each term.

    It solves (noise · I + Z Zᵀ) α = y by conjugate gradients, so the covariance is never built.
    """
    size, noise = len(y), variances[-1]
    # Terms that have shrunk to nothing are dropped. The rest make one dense Z and one sparse Z.
    scaled = [term * np.sqrt(v) for term, v in zip(terms, variances, strict=False) if v > 1e-4 * noise]
    parts = [np.hstack([np.ones((size + asked, 1)), *(z for z in scaled if not sparse.issparse(z))])]
    if thin := [z for z in scaled if sparse.issparse(z)]:
        parts.append(sparse.hstack(thin, format="csr"))
    seen = [(part[:size], part[:size].T) for part in parts]
    covariance = LinearOperator(
        (size, size), lambda v: noise * v + sum(z @ (back @ v) for z, back in seen), dtype=float
    )
    alpha, _ = cg(covariance, y, rtol=1e-4, maxiter=1000)
    return np.asarray(sum(part[size:] @ (back @ alpha) for part, (_, back) in zip(parts, seen, strict=True)))
