"""Each gene's path without its measurement noise, at every point, measured or not."""

from dataclasses import dataclass

import numpy as np

from grn.arrays import Bools, Floats, Ints
from grn.design.filters import Noise, misfit, smooth
from grn.design.levels import Levels

TWIN_CORRELATION = 0.97  # between the steps from point to point
SMOOTHERS = [Noise(m, w) for m in (0.4, 0.7, 0.9) for w in (0.03, 0.1, 0.25, 0.5, 0.8)]


@dataclass(frozen=True)
class Paths:
    """Points x genes, standardised, and for each gene what a design needs to read them."""

    values: Floats
    clarity: Floats  # the spread of the gene over that of its noise
    genes: Ints  # the gene whose centre and spread each column has


def denoise(levels: Levels, genes: Ints, expected: Floats | None = None) -> Paths:
    """The genes' paths as regulators. `expected` is what a fit makes of each, as a target."""
    return _with_knockouts(levels, _smoothed(levels, genes, expected))


def _smoothed(levels: Levels, genes: Ints, expected: Floats | None = None) -> Paths:
    """Smooth what `expected` leaves of each gene, with the smoother of highest likelihood."""
    means, counts = levels.means.take(genes, axis=1), levels.counts.take(genes, axis=1)
    if not levels.clock.has_time:
        return Paths(means, np.ones(len(genes)), genes)
    rest = means if expected is None else means - expected
    # The scatter among replicates is measurement noise and nothing else.
    scatter = np.nansum(levels.samples[:, genes] ** 2, axis=0) - (counts * means**2).sum(axis=0)
    measured, points = counts.sum(axis=0), (counts > 0).sum(axis=0)
    variances, deviances = [], []
    for noise in SMOOTHERS:
        squares, log_determinant = misfit(rest, levels.clock, noise, counts)
        variances.append((squares + scatter.clip(0) / noise.white) / measured + 1e-12)
        log_determinant += (measured - points) * np.log(noise.white)
        deviances.append(log_determinant + measured * np.log(variances[-1]))
    best, paths, clarity = np.argmin(deviances, axis=0), means - rest, np.empty(len(genes))
    for index in np.unique(best):
        own, noise = np.flatnonzero(best == index), SMOOTHERS[index]
        paths[:, own] += smooth(rest.take(own, 1), levels.clock, noise, counts.take(own, 1))
        clarity[own] = variances[index][own] * (
            noise.white + 0.5 * (1 - noise.white) * (1 - noise.memory**2)
        )
    return Paths(paths, clarity**-0.5, genes)


def has_twin(levels: Levels, genes: Ints, parents: Ints) -> Bools:
    """Whether one of a gene's supposed parents has its very noise, as a second probe would.

    A fit on such a twin is only a delayed copy, and denoising by it would set the two apart.
    """
    steps = np.ascontiguousarray(np.diff(levels.means, axis=0).T)
    steps /= np.linalg.norm(steps, axis=1, keepdims=True) + 1e-12
    own = steps[genes]
    alike = [abs(np.einsum("ij,ij->i", own, steps[others])) for others in parents.T]
    return ((np.transpose(alike) > TWIN_CORRELATION) & (parents != genes[:, None])).any(axis=1)


def as_measured(levels: Levels, genes: Ints) -> Paths:
    """Paths that keep their noise, for designs in which a sample's own fluctuations count."""
    return _with_knockouts(levels, Paths(filled(levels, genes), np.ones(len(genes)), genes))


def filled(levels: Levels, genes: Ints) -> Floats:
    """The genes' measured means, with a guess wherever there is none.

    Many genes show which samples are alike. Few do not, and leave only the neighbours in time.
    """
    means, missing = levels.means.take(genes, axis=1), levels.counts.take(genes, axis=1) == 0
    gappy = np.flatnonzero(missing.any(axis=0))
    if len(gappy) and levels.precision is not None:
        pulls = levels.precision @ means[:, gappy]
        for gene, pull in zip(gappy, pulls.T, strict=True):
            gaps = np.flatnonzero(missing[:, gene])
            means[gaps, gene] = -np.linalg.solve(levels.precision[gaps[:, None], gaps], pull[gaps])
    elif len(gappy):
        guesses = _smoothed(levels, genes[gappy]).values
        means[:, gappy] = np.where(missing[:, gappy], guesses, means[:, gappy])
    return means


def _with_knockouts(levels: Levels, paths: Paths) -> Paths:
    """Give each knocked-out gene the level that was imposed on it, which its targets respond to."""
    samples = np.flatnonzero(np.isin(levels.perturbed, paths.genes) & ~np.isnan(levels.imposed))
    places = np.searchsorted(paths.genes, levels.perturbed[samples])
    paths.values[levels.point_of[samples], places] = levels.imposed[samples]
    return paths
