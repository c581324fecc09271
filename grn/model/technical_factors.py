"""Technical factors: what many genes share within one sample, and not with its neighbours in time.

Loading, an unnamed batch and a poor extraction are of this kind. Regulation is not: it lasts.
"""

from typing import NamedTuple

import numpy as np

from grn import constants
from grn.arrays import Floats, standardise
from grn.design.expression import Expression
from grn.model.factors import components


class Factors(NamedTuple):
    scores: Floats  # samples x factors
    loadings: Floats  # factors x genes

    @classmethod
    def none(cls, samples: int, genes: int) -> Factors:
        return cls(np.zeros((samples, 0)), np.zeros((0, genes)))


def technical_factors(expression: Expression, residuals: Floats, weights: Floats) -> Factors:
    """From samples x genes, and the samples' weights. Only samples in a series can show them."""
    timed = np.flatnonzero(expression.grid.timed[expression.point_of])
    if len(timed) < 4:
        return Factors.none(*residuals.shape)
    grid, weights = expression.grid.take(expression.point_of[timed]), weights[timed]
    whiten, left, shares = components(grid, residuals[timed], weights, constants.FACTOR_MARGIN)
    if len(shares) == 0:
        return Factors.none(*residuals.shape)
    innovations = whiten(residuals[timed])
    spreads = np.sqrt(np.mean(innovations**2, axis=0)) + 1e-9
    directions = np.linalg.qr((left.T @ innovations / spreads).T)[0]
    scores = residuals / spreads @ directions
    scores -= np.average(scores[timed], 0, weights)

    # Turn the factors so that those that last come apart from those that jump.
    pairs = np.minimum(weights[1:], weights[:-1]) * np.isfinite(grid.gaps[1:])
    steps = np.diff(scores[timed], axis=0)
    variances, axes = np.linalg.eigh(scores[timed].T * weights @ scores[timed] / weights.sum())
    sphere = axes / np.sqrt(variances.clip(1e-12))
    jumps, turn = np.linalg.eigh(
        sphere.T @ (steps.T * pairs @ steps) @ sphere / (2 * pairs.sum() + 1e-9)
    )
    technical = _technical((1 - jumps).clip(0))
    loadings = np.linalg.pinv(sphere @ turn) * shares @ directions.T * spreads
    scores = scores @ sphere @ turn
    later = np.flatnonzero(pairs * grid.gaps[1:].clip(max=1)) + 1
    unforeseen = _unforeseen(scores[timed[later]], residuals[timed[later - 1]])
    shrinking = unforeseen * technical
    kept = np.linalg.norm(shrinking, axis=0) > 0.01
    return Factors(scores @ shrinking[:, kept], loadings[kept])


def _unforeseen(scores: Floats, earlier: Floats) -> Floats:
    """Factors x factors: takes from the scores what some gene's earlier samples predict.

    The targets of a regulator that jumps between samples jump together, but it jumped first.
    """
    count, factors = scores.shape
    kept = np.eye(factors)
    # The squared multiple correlation that the luckiest gene seldom passes, by a tail bound on
    # the chi-square.
    luck = np.log(20 * earlier.shape[1])
    by_chance = (factors + 2 * np.sqrt(factors * luck) + 2 * luck) / max(count, 1)
    if by_chance >= 1:
        return kept
    correlations = standardise(scores, axis=0).T @ standardise(earlier, axis=0) / count
    for _ in range(factors):
        best = correlations[:, np.argmax((correlations**2).sum(axis=0))]
        square = best @ best + 1e-12
        along = np.outer(best, best) / square
        kept -= along * (1 - _technical(np.sqrt(max(square - by_chance, 0) / (1 - by_chance))))
        correlations = correlations - along @ correlations
    return kept


def _technical(correlation: Floats) -> Floats:
    """The share of a factor that is technical, from its correlation with the sample before."""
    return np.exp(-((correlation / constants.LASTING) ** 4))
