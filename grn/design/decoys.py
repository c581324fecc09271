"""Decoys: copies of the regulators that look like them and cannot regulate anything."""

from dataclasses import dataclass, replace

import numpy as np

from grn.arrays import Floats, Ints
from grn.design.denoise import Paths
from grn.design.levels import Levels

FEWEST_POINTS = 5
FEWEST_ALIKE = 3  # series on one clock, for a derangement
MOST_GENES = 2000
STRETCH = 1024  # points that are flipped together; bounds the cost of their modes


@dataclass(frozen=True)
class Shuffler:
    """Makes decoys in whichever way each part of the data allows."""

    alike: list[Ints]  # each is series x points: series on one clock, which trade places
    flipped: list[tuple[Ints, Floats]]  # other points, with the modes whose signs are flipped

    def decoys(self, paths: Paths, rng: np.random.Generator) -> Paths:
        values, count = paths.values.copy(), len(paths.genes)
        for points in self.alike:
            # Each series takes the place of the next in a random ring, so none stays put.
            ring = np.argsort(rng.random((len(points), count)), axis=0)
            source = np.empty_like(ring)
            np.put_along_axis(source, ring, np.roll(ring, 1, axis=0), axis=0)
            values[points] = np.take_along_axis(paths.values[points], source[:, None], axis=0)
        for points, modes in self.flipped:
            rest = values[points].mean(axis=0)
            loadings = modes.T @ (values[points] - rest)
            shared = loadings.mean(axis=1, keepdims=True)
            signs = rng.choice([-1.0, 1.0], loadings.shape)
            values[points] = rest + modes @ (shared + signs * (loadings - shared))
        return replace(paths, values=values)


def shuffler_for(levels: Levels) -> Shuffler | None:
    """None where the data are too few to disguise."""
    clock = levels.clock
    if len(clock.times) < FEWEST_POINTS:
        return None
    by_clock: dict[bytes, list[Ints]] = {}
    timed: Ints = np.flatnonzero(clock.timed)
    for points in np.split(timed, np.flatnonzero(np.diff(clock.series[timed])) + 1):
        by_clock.setdefault(clock.times[points].tobytes(), []).append(points)
    kinds = [np.array(series) for series in by_clock.values()]
    kinds.append(levels.point_of[(levels.perturbed >= 0) & ~clock.timed[levels.point_of]][:, None])
    alike = [points for points in kinds if len(points) >= FEWEST_ALIKE]
    left = np.ones(len(clock.times), bool)
    for points in alike:
        left[points] = False
    stretches = np.array_split(np.flatnonzero(left), left.sum() // STRETCH + 1)
    return Shuffler(alike, [(part, _modes(levels, part)) for part in stretches if len(part)])


def _modes(levels: Levels, points: Ints) -> Floats:
    """The principal components of the samples, in which a gene's loadings are uncorrelated.

    Flipping their signs keeps the gene's smoothness and its share in the common trends, as phase
    randomisation does for an even clock. A smooth covariance fills in where the genes are few.
    """
    genes = np.flatnonzero(levels.usable)
    values = levels.means[np.ix_(points, genes[:: -(-len(genes) // MOST_GENES)])]
    series, times = levels.clock.series[points], levels.clock.times[points]
    smooth = np.exp(-abs(times[:, None] - times) / 3) * (series[:, None] == series) * (series >= 0)
    centring = np.eye(len(points)) - 1 / len(points)
    covariance = values @ values.T + len(points) * (smooth + 0.1 * np.eye(len(points)))
    return np.linalg.eigh(centring @ covariance @ centring)[1]
