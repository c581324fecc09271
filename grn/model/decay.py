"""Learn how fast transcripts decay, and how far proteins trail them."""

from dataclasses import replace
from itertools import product

import numpy as np
from numpy.polynomial.polynomial import polyfit, polyval

from grn import constants
from grn.arrays import Floats, Ints
from grn.design.expression import Points
from grn.design.filters import earlier_share, held_back, present_share, relax
from grn.design.kinetic import KineticDesign, Kinetics
from grn.design.smoother import smooth
from grn.model.fit import Fit
from grn.model.noise import evidence_of

DOUBLINGS = np.linspace(-2, 2, 7)  # about the last half-life, at which the evidence is taken
DELAYS = np.array([0.12, 0.3, 0.6, 1.0, 1.6])  # over the last half-life
SHORTEST, LONGEST = 0.03, 30.0
DEAD_TIMES = (0.0, 1.0)
SMOOTH_SHARES = (1.0, 0.6, 0.3)  # of the last half-life and delay, that are tried with each


def shared_kinetics(
    design: KineticDesign, genes: Ints, fit: Fit, rows: Ints
) -> tuple[Kinetics, float]:
    """The typical half-life and the delay under which earlier samples best predict these genes.

    Nothing that genes share within one sample can reward a short lag here, as it does in a fit.
    Also return their log evidence.
    """
    grid, last, points = design.expression.grid, design.kinetics.half_life, design.points
    regulators = design.trajectories.genes
    own = Points(
        points.means[:, regulators], points.weights, points.scatter[regulators], points.repeats
    )
    smoothed = smooth(own, grid)
    known, forecast = (
        _regulation(design, course, fit, rows) for course in (smoothed.filtered, smoothed.forecasts)
    )
    dead_time = design.kinetics.dead_time
    acting = np.isfinite(grid.gaps) * (1 - earlier_share(grid, dead_time))
    unforeseen, known = (known - forecast) * acting[:, None], held_back(known, grid, dead_time)
    follower = _Follower(design, genes, fit.stimulated[rows].T)
    half_lives, delays = last * 2**DOUBLINGS, last * DELAYS
    proteins = {delay: relax(known, grid, delay) for delay in delays}
    evidence = []
    for half_life, delay in product(half_lives, delays):
        present = present_share(grid, half_life) * present_share(grid, delay)
        regulated = relax(proteins[delay], grid, half_life) - present[:, None] * unforeseen
        evidence.append(follower.evidence(regulated, half_life))
    half_life, delay, best = _estimate(np.array(evidence), last)
    return replace(design.kinetics, half_life=half_life, delay=delay), best


def with_dead_time(design: KineticDesign, genes: Ints, fit: Fit, rows: Ints) -> Kinetics:
    """Try a dead time in place of part of the smooth lag, as when genes answer the last sample."""
    grid, last = design.expression.grid, design.kinetics
    inputs = _regulation(design, design.trajectories.values, fit, rows)
    follower = _Follower(design, genes, fit.stimulated[rows].T)
    trials = [
        replace(last, half_life=last.half_life * share, delay=last.delay * share, dead_time=time)
        for share, time in product(SMOOTH_SHARES, DEAD_TIMES)
    ]

    def evidence(trial: Kinetics) -> float:
        proteins = relax(held_back(inputs, grid, trial.dead_time), grid, trial.delay)
        by_gene = follower.evidence(relax(proteins, grid, trial.half_life), trial.half_life)
        return float(by_gene.mean()) - constants.DEAD_TIME_COST * trial.dead_time

    best = max(trials, key=evidence)
    return last if best.dead_time == last.dead_time else best


def _regulation(design: KineticDesign, courses: Floats, fit: Fit, rows: Ints) -> Floats:
    """Points x rows: the fitted inputs, were regulators to take these courses and act at once."""
    slopes = np.zeros((len(rows), courses.shape[1], fit.coefficients.shape[2]), np.float32)
    slopes[np.arange(len(rows))[:, None], fit.indices[rows]] = fit.coefficients[rows]
    return design.regulator_inputs(courses, 0) @ slopes.reshape(len(rows), -1).T


def _estimate(evidence: Floats, last: float) -> tuple[float, float, float]:
    """The half-life, the delay and their log evidence, from that of each trial for each gene."""
    likelihood = np.exp(evidence - evidence.max(axis=0)).reshape(len(DOUBLINGS), -1)
    # Genes scatter about the typical half-life, which may lie between those that were tried.
    centres = np.linspace(DOUBLINGS[0], DOUBLINGS[-1], 41)
    scatter = np.exp(
        -(((DOUBLINGS - centres[:, None]) * np.log(2) / constants.HALF_LIFE_SCATTER) ** 2) / 2
    )
    mixed = scatter / scatter.sum(axis=1, keepdims=True) @ likelihood
    total = np.log(mixed + 1e-300).reshape(len(centres), len(DELAYS), -1).sum(axis=2)
    finer = np.log(np.geomspace(DELAYS[0], DELAYS[-1], 25))
    total = polyval(finer, polyfit(np.log(DELAYS), total.T, 3))
    logs = np.log(last * 2 ** centres[:, None]), finer
    usual = np.log(constants.USUAL_HALF_LIFE), np.log(constants.USUAL_DELAY * 2 ** centres[:, None])
    total -= ((logs[0] - usual[0]) ** 2 + (logs[1] - usual[1]) ** 2) / 2
    posterior = np.exp((total - total.max()) * constants.KINETICS_TEMPERING)
    means = np.array([(posterior * each).sum() / posterior.sum() for each in logs])
    half_life, delay = (constants.LAG_CORRECTION * np.exp(means) * [1, last]).clip(
        SHORTEST, LONGEST
    )
    return float(half_life), float(delay), float(total.max() + evidence.max(axis=0).sum())


def own_kinetics(design: KineticDesign, genes: Ints, fit: Fit) -> Kinetics:
    """Put each gene in its likeliest class of decay, given its fitted inputs."""
    grid, factors = design.expression.grid, np.array(constants.DECAY_CLASSES)
    follower, inputs = _Follower(design, genes, fit.stimulated.T), fit.regulated.T.copy()
    evidence = [
        follower.evidence(relax(inputs, grid, half_life), half_life)
        for half_life in design.kinetics.half_life * factors
    ]
    log_prior = -((np.log(factors)[:, None] / constants.DECAY_SPREAD) ** 2) / 2
    classes = design.kinetics.decay_class.copy()
    classes[genes] = np.argmax(evidence + log_prior, axis=0)
    return replace(design.kinetics, decay_class=classes)


class _Follower:
    """Says how well some genes follow their regulators and stimuli, each rescaled as need be."""

    def __init__(self, design: KineticDesign, genes: Ints, stimulated: Floats) -> None:
        self._design, self._genes, self._stimulated = design, genes, stimulated.copy()
        self._whiten = design.whitener(design.kinetics.noise)
        self._levels = self._whiten(design.points.means.take(genes, 1))
        self._half_life, self._stimuli = np.nan, self._stimulated

    def evidence(self, regulated: Floats, half_life: float) -> Floats:
        if half_life != self._half_life:
            follows = relax(
                self._stimulated, self._design.expression.grid, half_life, stepwise=True
            )
            self._half_life, self._stimuli = half_life, self._whiten(follows)
        levels, stimuli, regulated = self._levels, self._stimuli, self._whiten(regulated)
        length, overlap = _dot(stimuli, stimuli) + 1e-3, _dot(stimuli, regulated)
        by_stimuli = _dot(stimuli, levels)
        further = _dot(regulated, levels) - overlap * by_stimuli / length
        squares = _dot(levels, levels) - by_stimuli**2 / length
        squares -= further.clip(0) ** 2 / (_dot(regulated, regulated) - overlap**2 / length + 1e-3)
        return evidence_of(self._design, self._design.kinetics.noise, self._genes, squares.clip(0))


def _dot(one: Floats, other: Floats) -> Floats:
    return np.einsum("pg,pg->g", one, other)
