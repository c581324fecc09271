"""Iterative Bayesian model averaging: a window of columns slides down their ranking."""

from dataclasses import dataclass

import numpy as np

from grn.arrays import Bools, Floats, Ints
from grn.selection import occam
from grn.selection.evidence import contributions, term_of_columns
from grn.selection.lars import COLLINEAR, EXPLAINED
from grn.selection.problem import Block, Solution
from grn.settings import Settings

RANKED = 1000  # columns further down the ranking are not tried
WINDOW = 30
MOST_KEPT = 20  # so that every turn brings in at least ten columns
LEAST_PROBABILITY = 0.01  # a column below this leaves the window


@dataclass(frozen=True)
class _Models:
    """Weighted subsets of some columns."""

    columns: Ints
    held: Bools
    fits: Floats
    weights: Floats


class _Target:
    """One regression, with its forced columns projected out."""

    def __init__(self, block: Block, target: int, binary: bool) -> None:
        self.design, self.response = block.gram.columns, block.responses[target]
        self.lengths, self.owners, self.binary = block.gram.diagonal, term_of_columns(block), binary
        self.evidence = (block.log_odds[target] - block.flat_log_odds)[self.owners]
        self.forced = np.flatnonzero(self.evidence == np.inf)
        _, spreads, directions = np.linalg.svd(self.design[self.forced], full_matrices=False)
        self.span = directions[spreads**2 > COLLINEAR * spreads.max(initial=0) ** 2]
        self.samples = len(self.response) - (0 if binary else len(self.span))
        self.residual = self._projected(self.response)

    def _projected(self, rows: Floats) -> Floats:
        return rows - rows @ self.span.T @ self.span

    def ranking(self) -> Ints:
        """Usable columns by the posterior of each alone. For two classes this is BSS/WSS order."""
        total = self.residual @ self.residual
        if total <= EXPLAINED * (self.response @ self.response):
            return np.zeros(0, np.int64)
        outside = self.lengths - ((self.design @ self.span.T) ** 2).sum(axis=1)
        usable = np.flatnonzero(np.isfinite(self.evidence) & (outside > COLLINEAR * self.lengths))
        explained = (self.design @ self.residual)[usable] ** 2 / (outside[usable] * total)
        fit = -self.samples / 2 * np.log(np.maximum(1 - explained, EXPLAINED))
        return usable[np.argsort(-fit - self.evidence[usable], kind="stable")[:RANKED]]

    def models(self, window: Ints) -> _Models:
        """Average over subsets of the window. Every model holds the forced columns, last."""
        columns = np.append(window, self.forced)
        prior = self.samples, self.owners[window], self.evidence[window]
        held, fits, scores = occam.best_subsets(
            self._projected(self.design[window]), self.residual, *prior
        )
        with_forced = np.hstack([held, np.ones((len(held), len(self.forced)), bool)])
        if self.binary:  # least squares proposed the subsets; the deviance weighs them
            fits, scores = occam.logistic_fits(self.design[columns], self.response, with_forced)
            scores += occam.log_charge(held, *prior)
        else:
            rest = self.response - fits @ self.design[window]
            forced = np.linalg.lstsq(self.design[self.forced].T, rest.T, rcond=COLLINEAR**0.5)[0]
            fits = np.hstack([fits, forced.T])
        return _Models(columns, with_forced, fits, occam.occam_weights(scores))

    def slide(self) -> _Models:
        """Replace the window's improbable columns until the ranking is used up."""
        window, waiting = np.split(self.ranking(), [WINDOW])
        models = self.models(window)
        while len(waiting):
            probability = (models.weights @ models.held)[: len(window)]
            best = np.argsort(-probability.round(9), kind="stable")[:MOST_KEPT]
            kept = window[best[probability[best] >= LEAST_PROBABILITY]]
            joining, waiting = np.split(waiting, [WINDOW - len(kept)])
            window = np.append(kept, joining)
            models = self.models(window)
        return models


def solve(block: Block, settings: Settings, *, binary: bool = False) -> Solution:
    """Average each target's models in its last window. `binary` makes the model logistic."""
    coefficients = np.zeros((len(block.responses), len(block.gram.columns)))
    probability = np.zeros(block.log_odds.shape)
    for target in range(len(block.responses)):
        problem = _Target(block, target, binary)
        models = problem.slide()
        coefficients[target, models.columns] = models.weights @ models.fits
        owners = problem.owners[models.columns]
        probability[target, owners] = models.weights @ (models.held @ (owners[:, None] == owners))
    score = contributions(block, coefficients)
    probability = np.minimum(probability, 1.0) * (score > 0)
    return Solution(
        score=score,
        support=probability,
        coefficients=coefficients,
        edge_columns={"probability": probability},
    )
