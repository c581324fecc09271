"""Linear filters along each series: first-order kinetics, whitening and smoothing.

All are recursions, so their cost is linear in the number of points. Arrays are points x columns.
"""

from dataclasses import dataclass

import numpy as np

from grn.arrays import Floats, kernel
from grn.design.clock import Clock


@dataclass(frozen=True)
class Noise:
    """Ornstein-Uhlenbeck noise of the process plus white noise of the measurement."""

    memory: float = 0.5  # the correlation of the process over one median step
    white: float = 0.3  # the measurement's share of the variance
    start: float = 1.0  # the variance of the process at a series' first point, over the usual

    def process(self, clock: Clock) -> tuple[Floats, Floats]:
        """For each point, the share of the last state that it keeps, and the variance it adds."""
        kept = self.memory**clock.gaps
        first = np.where(clock.timed & (clock.times == 0), self.start, 1.0)
        return kept, (1 - self.white) * (1 - kept**2) * first


def relax(values: Floats, clock: Clock, half_life: float, *, held: bool = False) -> Floats:
    """Solve dc/dt = rate (x - c) exactly from rest, with x linear between the points.

    With `held`, x keeps each point's value over the whole step that ends there.
    """
    if half_life == 0:
        return values
    decays = clock.gaps * np.log(2) / half_life
    kept = np.exp(-decays)
    now = 1 - kept if held else 1 + np.expm1(-decays) / np.maximum(decays, 1e-300)
    return _recur(np.ascontiguousarray(values), kept, now, 1 - kept - now)


def whiten(values: Floats, clock: Clock, noise: Noise, counts: Floats) -> tuple[Floats, float]:
    """Make the noise independent with unit variance. Also return its covariance's log determinant.

    `counts` is the number of replicates behind each point.
    """
    kept, added = noise.process(clock)
    gains, variances = _gains(kept, added, noise.white / counts)
    return _innovations(np.ascontiguousarray(values), kept, gains, variances), np.log(
        variances
    ).sum()


def smooth(values: Floats, clock: Clock, noise: Noise, counts: Floats) -> Floats:
    """The process's posterior mean at every point. `counts` is for each cell, and 0 if missing."""
    return _smooth(values, counts, *noise.process(clock), noise.white)


def misfit(values: Floats, clock: Clock, noise: Noise, counts: Floats) -> tuple[Floats, Floats]:
    """Each column's y' C^-1 y and log det C, over the cells that were measured."""
    return _misfit(values, counts, *noise.process(clock), noise.white)


@kernel
def _recur(values: Floats, kept: Floats, now: Floats, before: Floats) -> Floats:
    out = values.copy()
    for i in range(1, len(values)):
        for j in range(values.shape[1]):
            out[i, j] = (
                kept[i] * out[i - 1, j] + now[i] * values[i, j] + before[i] * values[i - 1, j]
            )
    return out


@kernel
def _gains(kept: Floats, added: Floats, white: Floats) -> tuple[Floats, Floats]:
    """The Kalman filter's gains and the variances of its innovations."""
    gains, variances, doubt = np.empty(len(kept)), np.empty(len(kept)), 0.0
    for i in range(len(kept)):
        doubt = kept[i] ** 2 * doubt + added[i]
        variances[i] = doubt + white[i]
        gains[i] = doubt / variances[i]
        doubt *= 1 - gains[i]
    return gains, variances


@kernel
def _innovations(values: Floats, kept: Floats, gains: Floats, variances: Floats) -> Floats:
    out, state = np.empty(values.shape), np.zeros(values.shape[1])
    for i in range(len(values)):
        scale = 1 / np.sqrt(variances[i])
        for j in range(values.shape[1]):
            surprise = values[i, j] - kept[i] * state[j]
            state[j] = kept[i] * state[j] + gains[i] * surprise
            out[i, j] = surprise * scale
    return out


@kernel
def _observe(
    state: float, doubt: float, value: float, count: float, white: float
) -> tuple[float, float]:
    """Update a state and its variance by the mean of `count` measurements, which may be none."""
    gain = doubt * count / (doubt * count + white)
    return state + gain * (value - state), doubt * (1 - gain)


@kernel
def _misfit(
    values: Floats, counts: Floats, kept: Floats, added: Floats, white: float
) -> tuple[Floats, Floats]:
    columns = values.shape[1]
    state, doubt, product = np.zeros(columns), np.zeros(columns), np.ones(columns)
    squares, log_determinant = np.zeros(columns), np.zeros(columns)
    for i in range(len(values)):
        for j in range(columns):
            expected, spread = kept[i] * state[j], kept[i] ** 2 * doubt[j] + added[i]
            variance = spread + white / max(counts[i, j], 1.0)
            squares[j] += min(counts[i, j], 1.0) * (values[i, j] - expected) ** 2 / variance
            product[j] *= variance if counts[i, j] > 0 else 1.0
            state[j], doubt[j] = _observe(expected, spread, values[i, j], counts[i, j], white)
        if i % 32 == 31 or i == len(values) - 1:  # a logarithm at every point would be the cost
            for j in range(columns):
                log_determinant[j], product[j] = log_determinant[j] + np.log(product[j]), 1.0
    return squares, log_determinant


@kernel
def _smooth(values: Floats, counts: Floats, kept: Floats, added: Floats, white: float) -> Floats:
    """The Kalman filter forward, then the Rauch-Tung-Striebel pass back."""
    state, doubt = np.zeros(values.shape), np.zeros(values.shape)
    for i in range(len(values)):
        for j in range(values.shape[1]):
            expected = kept[i] * state[i - 1, j]  # at a first point, nothing is kept
            spread = kept[i] ** 2 * doubt[i - 1, j] + added[i]
            state[i, j], doubt[i, j] = _observe(expected, spread, values[i, j], counts[i, j], white)
    for i in range(len(values) - 2, -1, -1):
        for j in range(values.shape[1]):
            pull = kept[i + 1] * doubt[i, j] / (kept[i + 1] ** 2 * doubt[i, j] + added[i + 1])
            state[i, j] += pull * (state[i + 1, j] - kept[i + 1] * state[i, j])
    return state
