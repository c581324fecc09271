"""From one target of a block to the regression that the pseudo-variable sampler sees."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from grn.arrays import Floats, Ints
from grn.selection.evidence import term_of_columns
from grn.selection.problem import Block
from grn.selection.pseudo_lasso_kernels import Regression

NEGLIGIBLE = 1e-12  # a share of a sum of squares that is only rounding
LOWEST_LOG_ODDS = -60.0  # keeps prior variances far from underflow
# Where the design scales the prior, a group's typical relief is this times its prior probability.
RELIEF_PER_PROBABILITY = 20.0
NUISANCE_RELIEF = 10.0  # a push that is shrunk too hard leaves its trace to false regulators


@dataclass(frozen=True)
class Layout:
    """What all targets share. Each array has an entry for each column."""

    term: Ints
    group: Ints
    squares: Floats
    unit: float  # dividing by it gives a typical regulator the benchmarks' norm of 1

    @classmethod
    def of(cls, block: Block) -> Self:
        """Describe a block's columns."""
        term = term_of_columns(block)
        squares = block.gram.diagonal
        # A scaled prior is for a term's columns together; otherwise each column is a variable.
        sizes = np.bincount(term, squares) if block.scaled_prior else squares[block.starts[:-1]]
        sizes = sizes[(sizes > 0) & ~block.nuisance]
        unit = np.sqrt(sizes.mean()) if len(sizes) else 1.0
        return cls(term, term if block.groups is None else block.groups[term], squares, unit)


@dataclass(frozen=True)
class Target:
    """One response and the columns that compete for it, with its forced columns projected out."""

    forced: Ints
    free: Ints  # in order of group
    columns: Floats  # the free ones, in the layout's unit
    response: Floats  # divided by `scale`, to unit norm
    scale: float
    problem: Regression


def log_probability(log_odds: Floats | float) -> Floats:
    """Return the log of the probability that has these log odds."""
    return -np.logaddexp(0, np.negative(log_odds))


def prepare(block: Block, layout: Layout, index: int) -> Target | None:
    """Set up a target's regression; None if its response is constant."""
    response = block.responses[index].astype(float)
    total = response @ response
    if total == 0:
        return None
    log_odds = np.where(layout.squares > 0, block.log_odds[index, layout.term], -np.inf)
    forced, free = np.flatnonzero(log_odds == np.inf), np.flatnonzero(np.isfinite(log_odds))
    free = free[np.argsort(layout.group[free], kind="stable")]

    # Integrating over a flat prior projects its columns out, and costs a sample for each.
    basis = _orthonormal(block.gram.columns[forced] / np.sqrt(layout.squares[forced, None]))
    response -= basis @ response @ basis
    columns = block.gram.columns[free]
    overlap = columns @ basis.T
    if len(basis):
        columns -= overlap @ basis
    columns /= layout.unit
    norms = np.einsum("ij,ij->i", columns, columns)
    left = response @ response
    useful = norms * layout.unit**2 > NEGLIGIBLE * layout.squares[free]
    useful &= left > NEGLIGIBLE * total
    if not useful.all():
        free, columns, overlap, norms = (part[useful] for part in (free, columns, overlap, norms))
    scale = float(np.sqrt(left))
    response /= scale or 1.0

    # A row of X'X costs its length, and a step on the residual twice the number of samples.
    if len(layout.term) <= 2 * len(response) and len(block.gram.matrix):
        gram = block.gram.matrix[np.ix_(free, free)] - overlap @ overlap.T
        rows, residual = gram / layout.unit**2, np.zeros(0)
    else:
        rows, residual = columns, response
    _, first, sizes = np.unique(layout.group[free], return_index=True, return_counts=True)
    tilt, relief = _priors(block, log_odds[free], sizes)
    if block.scaled_prior:
        relief[np.flatnonzero(block.nuisance[layout.term[free[first]]])] *= NUISANCE_RELIEF
    samples = len(response) - len(basis)
    if block.scaled_prior and block.sample_sizes is not None:
        samples = min(samples, max(round(block.sample_sizes[index]), 1))
    problem = Regression(
        rows=rows,
        response=residual,
        inner=columns @ response,
        norms=norms,
        tilt=tilt,
        starts=np.r_[first, len(free), len(free)],
        relief=relief,
        samples=samples,
        adaptive=bool(block.scaled_prior),
    )
    return Target(forced, free, columns, response, scale, problem)


def _orthonormal(rows: Floats) -> Floats:
    """Return an orthonormal basis of the span of some rows of unit norm."""
    _, values, basis = np.linalg.svd(rows, full_matrices=False)
    return basis[values**2 > NEGLIGIBLE]


def _priors(block: Block, log_odds: Floats, sizes: Ints) -> tuple[Floats, Floats]:
    """Make prior variances proportional to prior probabilities; the intercept's is the flat one.

    Return each column's tilt within its group, and each group's relief.
    """
    chances = np.exp(log_probability(np.maximum(log_odds, LOWEST_LOG_ODDS)))
    flat = np.exp(log_probability(block.flat_log_odds))
    group = np.repeat(np.arange(len(sizes)), sizes)
    means = np.bincount(group, chances) / sizes
    factor = RELIEF_PER_PROBABILITY if block.scaled_prior else 1 / flat
    return chances / means[group], factor * np.r_[means, flat]
