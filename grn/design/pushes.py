"""Unknown pushes: in each series some genes are driven from outside, over a window of time."""

import numpy as np

from grn.arrays import Floats
from grn.design.clock import Clock
from grn.design.filters import Noise, relax, whiten
from grn.design.levels import Levels

SCALE = 3.0  # the prior standard deviation of a push, over that of the noise
LOG_ODDS = -2.0
MOST_WINDOWS = 48
HALF_LIVES = (0.7, 2.0, 6.0)  # over the likeliest so far; each gene takes the one that suits it


def response(clock: Clock, windows: Floats, half_life: float) -> Floats:
    """Points x windows: how a level follows a step that lasts from time 0 to a window's end."""
    elapsed = (clock.times + clock.delays)[:, None]
    pushed = (elapsed > 0) & (elapsed <= windows + 1e-4)
    return SCALE * relax(pushed.astype(float), clock, half_life, held=True)


def columns(clock: Clock, window: float, half_life: float) -> Floats:
    """One column for each series that the window reaches."""
    shape = response(clock, np.array([window]), half_life)
    return shape * (clock.series[:, None] == np.unique(clock.series[shape[:, 0] > 0]))


def learn_window(values: Floats, levels: Levels, noise: Noise, half_life: float) -> float:
    """The end of the window under which pushes alone best explain the values."""
    clock, counts = levels.clock, levels.replicates
    ends = np.unique((clock.times + clock.delays).round(5))[1:]
    ends = ends[:: -max(-(-len(ends) // MOST_WINDOWS), 1)][::-1]
    shapes = np.hstack([response(clock, ends, half_life * factor) for factor in HALF_LIVES])
    shapes = whiten(shapes, clock, noise, counts)[0]
    # Series start from rest, which the genes' means would miss by the pushes themselves.
    rest = values[clock.timed & (clock.times == 0)].mean(axis=0)
    values = whiten(values - (rest + np.median(values, axis=0)) / 2, clock, noise, counts)[0]
    values /= np.sqrt((values**2).mean(axis=0)) + 1e-12
    evidence = np.zeros((values.shape[1], shapes.shape[1]))
    for rows in np.split(np.arange(len(values)), np.flatnonzero(np.diff(clock.series)) + 1):
        pivots = 1 + (shapes[rows] ** 2).sum(axis=0)
        gains = (values[rows].T @ shapes[rows]) ** 2 / pivots - np.log(pivots)
        evidence += np.log1p(np.exp((LOG_ODDS + gains / 2).clip(max=500)))
    by_gene = evidence.reshape(len(evidence), len(HALF_LIVES), -1).max(axis=1)
    return float(ends[by_gene.sum(axis=0).argmax()])
