"""Split each column into a smooth process and white noise, by the Kalman smoother that suits it."""

from typing import NamedTuple

import numpy as np

from grn.arrays import Floats, kernel
from grn.design.expression import Points
from grn.design.noise import Noise
from grn.design.time_grid import TimeGrid

SMOOTHERS = [Noise(m, w) for m in (0.4, 0.7, 0.9) for w in (0.03, 0.1, 0.25, 0.5, 0.8)]


class Smoothed(NamedTuple):
    means: Floats  # points x columns: the posterior of the process
    variances: Floats
    filtered: Floats  # its mean given the samples up to each point
    forecasts: Floats  # and given those before
    white: Floats  # for each column, the variance of one measurement
    step: Floats  # and what the process adds in one median step


def smooth(points: Points, grid: TimeGrid, smoothers: list[Noise] = SMOOTHERS) -> Smoothed:
    """Give each column the smoother of highest likelihood. A weight of 0 marks a missing value."""
    values = np.ascontiguousarray(points.means)
    # Always a copy: for a read-only view, numba would compile the kernels once more.
    weights = np.broadcast_to(points.weights, values.shape).copy()
    size = weights.clip(max=1).sum(axis=0) + points.repeats + 1e-9
    scales, deviances = np.empty((2, len(smoothers), values.shape[1]))
    for number, noise in enumerate(smoothers):
        squares, log_determinant = _misfit(values, weights, *noise.process(grid), noise.white)
        scales[number] = (squares + points.scatter / noise.white) / size + 1e-12
        log_determinant += points.repeats * np.log(noise.white)
        deviances[number] = log_determinant + size * np.log(scales[number])
    best = deviances.argmin(axis=0)
    parts = np.empty((4, *values.shape))
    for number in np.unique(best):
        own, noise = np.flatnonzero(best == number), smoothers[number]
        kept, added = noise.process(grid)
        parts[:, :, own] = _smooth(
            values.take(own, 1), weights.take(own, 1), kept, added, noise.white
        )
    scale = scales[best, np.arange(len(best))]
    white, memory = np.array([(noise.white, noise.memory) for noise in smoothers])[best].T
    means, variances, filtered, forecasts = parts
    step = (1 - white) * (1 - memory**2)
    return Smoothed(means, variances * scale, filtered, forecasts, white * scale, step * scale)


@kernel
def _observe(
    state: float, variance: float, value: float, weight: float, white: float
) -> tuple[float, float]:
    """Update a state and its variance by the mean of `weight` measurements, which may be none."""
    gain = variance * weight / (variance * weight + white)
    return state + gain * (value - state), variance * (1 - gain)


@kernel
def _misfit(
    values: Floats, weights: Floats, kept: Floats, added: Floats, white: float
) -> tuple[Floats, Floats]:
    """Each column's y' C^-1 y and log det C. A value worth under one sample counts in part."""
    columns = values.shape[1]
    state, variance, product = np.zeros(columns), np.zeros(columns), np.ones(columns)
    squares, log_determinant = np.zeros(columns), np.zeros(columns)
    for i in range(len(values)):
        for j in range(columns):
            expected, spread = kept[i] * state[j], kept[i] ** 2 * variance[j] + added[i]
            total, part = spread + white / max(weights[i, j], 1.0), min(weights[i, j], 1.0)
            squares[j] += part * (values[i, j] - expected) ** 2 / total
            product[j] *= 1 + part * (total - 1)
            state[j], variance[j] = _observe(expected, spread, values[i, j], weights[i, j], white)
        if i % 32 == 31 or i == len(values) - 1:  # a logarithm at every point would be the cost
            for j in range(columns):
                log_determinant[j], product[j] = log_determinant[j] + np.log(product[j]), 1.0
    return squares, log_determinant


@kernel
def _smooth(values: Floats, weights: Floats, kept: Floats, added: Floats, white: float) -> Floats:
    """The Kalman filter forward, then the Rauch-Tung-Striebel pass back."""
    parts = np.zeros((4, len(values), values.shape[1]))
    state, variance, filtered, forecasts = parts[0], parts[1], parts[2], parts[3]
    for i in range(len(values)):
        for j in range(values.shape[1]):
            expected = kept[i] * state[i - 1, j]  # at a first point, nothing is kept
            spread = kept[i] ** 2 * variance[i - 1, j] + added[i]
            state[i, j], variance[i, j] = _observe(
                expected, spread, values[i, j], weights[i, j], white
            )
            filtered[i, j], forecasts[i, j] = state[i, j], expected
    for i in range(len(values) - 2, -1, -1):
        for j in range(values.shape[1]):
            ahead = kept[i + 1] ** 2 * variance[i, j] + added[i + 1]
            pull = kept[i + 1] * variance[i, j] / ahead
            state[i, j] += pull * (state[i + 1, j] - kept[i + 1] * state[i, j])
            variance[i, j] += pull * pull * (variance[i + 1, j] - ahead)
    return parts
