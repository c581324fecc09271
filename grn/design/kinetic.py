"""The kinetic design. For one target,

    level = first-order kinetics of [basal + responses to regulators + unknown stimuli] + noise,

which filtering and whitening turn into an ordinary regression.
"""

from dataclasses import dataclass, replace
from functools import cache, cached_property
from typing import Self

import numpy as np

from grn import constants
from grn.arrays import Floats, Ints
from grn.design.curves import ResponseCurves
from grn.design.expression import Expression, Points
from grn.design.filters import held_back, relax
from grn.design.noise import Noise, Whitener
from grn.design.problems import Problems
from grn.design.stimuli import Stimuli
from grn.design.trajectories import Trajectories
from grn.selection.problem import Gram

BATCH = 640  # columns that are made together; few enough to stay in the cache
FURTHER_RESPONSE = np.array([0, 0.01, 0.1, 1, 10])  # the prior variances that are tried


@dataclass(frozen=True, kw_only=True)
class Kinetics:
    """Times are in median steps."""

    half_life: float = constants.USUAL_HALF_LIFE  # of a typical transcript
    delay: float = constants.USUAL_HALF_LIFE * constants.USUAL_DELAY  # the half-life of a protein
    dead_time: float = 0.0  # for which targets feel nothing of a change in their regulator
    noise: Noise
    decay_class: Ints  # for each gene, into constants.DECAY_CLASSES

    @classmethod
    def alike(cls, genes: int, noise: Noise) -> Self:
        return cls(noise=noise, decay_class=np.full(genes, constants.DECAY_CLASSES.index(1)))

    def with_half_life(self, half_life: float) -> Self:
        return replace(self, half_life=half_life, delay=half_life * constants.USUAL_DELAY)

    @property
    def protein_lag(self) -> float:
        """The half-life that alone gives the same mean lag as the delay and the dead time."""
        return self.delay + self.dead_time * float(np.log(2))

    @property
    def half_lives(self) -> Floats:
        return self.half_life * np.take(constants.DECAY_CLASSES, self.decay_class)


@dataclass(frozen=True)
class KineticDesign:
    expression: Expression
    points: Points  # of every gene, free of unwanted variation and with no gaps
    trajectories: Trajectories
    lags: int
    kinetics: Kinetics
    stimuli: Stimuli
    tempering: float = 1.0  # the share of a sample that is news

    @property
    def classes(self) -> Ints:
        return self.kinetics.decay_class

    @property
    def columns(self) -> int:
        return len(self.trajectories.genes) * (1 + len(constants.HALF_POINTS)) * self.lags

    def with_decoys(self, decoys: Floats) -> Self:
        return replace(self, trajectories=self.trajectories.beside(decoys))

    def whitener(self, noise: Noise) -> Whitener:
        copies = self.expression.copies[self.expression.firsts]
        return Whitener(self.expression.grid, noise, self.points.weights[:, 0], copies)

    @cached_property
    def sample_sizes(self) -> Floats:
        """For each gene, its distinct samples less one for the basal level."""
        expression = self.expression
        return ((1 / expression.copies) @ ~np.isnan(expression.samples) - 1).clip(1)

    @cached_property
    def felt(self) -> Floats:
        """The regulators' courses after the dead time."""
        return held_back(self.trajectories.values, self.expression.grid, self.kinetics.dead_time)

    @cached_property
    def curves(self) -> ResponseCurves:
        felt = replace(self.trajectories, values=self.felt)
        return ResponseCurves.fitted_to(self.expression, felt, self.kinetics.delay)

    def regulator_inputs(self, values: Floats, delay: float) -> Floats:
        """Points x the regulators' columns, were they to take these courses."""
        grid, curves = self.expression.grid, self.curves
        copies = [curves(relax(values, grid, delay), relax(curves.linear(values), grid, delay))]
        for _ in range(1, self.lags):
            copies.append(grid.previous(copies[-1]))
        return np.concatenate(copies, axis=2).reshape(len(values), -1)

    @cached_property
    def _inputs(self) -> tuple[Floats, Floats]:
        regulators = self.regulator_inputs(self.felt, self.kinetics.delay)
        stimuli, ends = self.stimuli.inputs(self.expression.grid)
        inputs = np.hstack([regulators, stimuli], dtype=regulators.dtype)
        return inputs, np.take(self.stimuli.log_odds, ends)

    def build(self, targets: Ints) -> Problems:
        grid, half_life = self.expression.grid, self.kinetics.half_lives[targets[0]]
        noise, root = self.kinetics.noise, np.sqrt(self.tempering)
        whiten, (inputs, log_odds), edge = self.whitener(noise), self._inputs, self.columns
        # A last row holds the scatter between replicates, which no column can explain.
        rows = len(inputs) + int(self.points.repeats.any())
        columns, responses = np.zeros((inputs.shape[1], rows)), np.zeros((len(targets), rows))
        spans = [slice(first, min(first + BATCH, edge)) for first in range(0, edge, BATCH)]
        for span in [*spans, slice(edge, inputs.shape[1])]:
            follows = relax(inputs[:, span], grid, half_life, stepwise=span.start == edge)
            columns[span, : len(inputs)] = root * whiten(follows).T
        responses[:, -1] = root * np.sqrt(self.points.scatter[targets] / noise.white)
        responses[:, : len(inputs)] = root * whiten(self.points.means.take(targets, 1)).T

        @cache
        def backwards() -> Floats:
            reverse = grid.take(slice(None, None, -1))
            ahead = held_back(self.trajectories.values[::-1], reverse, self.kinetics.dead_time)
            ahead = relax(relax(ahead, reverse, self.kinetics.delay), reverse, half_life)
            return np.pad(whiten(ahead[::-1]).T, ((0, 0), (0, rows - len(inputs))))

        return Problems(
            gram=Gram(columns, len(targets)),
            responses=responses,
            regulators=len(self.trajectories.genes),
            width=edge // len(self.trajectories.genes),
            nuisance_log_odds=log_odds,
            slopes=np.tile(self.curves.slopes, self.lags),
            folds=np.resize(grid.series, rows),
            sample_sizes=constants.TEMPERATURE * self.tempering * self.sample_sizes[targets],
            inputs=inputs,
            backwards=backwards,
            units=self.expression.spread[targets],
            scaled_prior=True,
        )

    def driven(self, targets: Ints, regulated: Floats, stimulated: Floats) -> Floats:
        """Points x targets: the levels that follow from these inputs, less the basal level."""
        grid, half_lives = self.expression.grid, self.kinetics.half_lives[targets]
        levels = np.empty(regulated.shape)
        for half_life in np.unique(half_lives):
            own = np.flatnonzero(half_lives == half_life)
            levels[:, own] = relax(regulated[:, own], grid, half_life)
            levels[:, own] += relax(stimulated[:, own], grid, half_life, stepwise=True)
        return levels

    def fitted(self, targets: Ints, regulated: Floats, nuisance: Floats) -> Floats:
        """A fit that was tempered, or too sparse, leaves part of a strong response to the stimuli.

        Each target takes that up by ridge regression, with the prior variance that suits it.
        """
        grid, noise = self.expression.grid, self.kinetics.noise
        whiten, levels = self.whitener(noise), self.points.means.take(targets, 1)
        fitted = self.driven(targets, regulated, nuisance)
        stimuli = relax(self.stimuli.inputs(grid)[0], grid, self.kinetics.half_life, stepwise=True)
        left, sizes, right = np.linalg.svd(whiten(stimuli), full_matrices=False)
        rest = whiten(levels - fitted)
        parts, total = (
            left.T @ rest,
            (rest**2).sum(axis=0) + self.points.scatter[targets] / noise.white,
        )
        gains = np.outer(FURTHER_RESPONSE, sizes**2)
        squares = (total - gains / (1 + gains) @ parts**2).clip(1e-12)
        deviances = self.sample_sizes[targets] * np.log(squares) + np.log1p(gains).sum(1)[:, None]
        variances = FURTHER_RESPONSE[
            (deviances + 4 * (FURTHER_RESPONSE > 0)[:, None]).argmin(axis=0)
        ]
        fitted += (
            stimuli
            @ right.T
            @ (parts * sizes[:, None] * variances / (1 + np.outer(sizes**2, variances)))
        )
        return fitted + whiten.shared(levels - fitted)
