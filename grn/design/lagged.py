"""The design of Fraley and Percival's section 4.1: levels on the levels of earlier samples."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from grn.arrays import Floats, Ints, standardise
from grn.data.timecourse import NO_SERIES, TimeCourse
from grn.data_loaders.errors import InputError, counted
from grn.design.expression import Expression, Points
from grn.design.problems import Problems
from grn.design.trajectories import Trajectories
from grn.selection.problem import Gram


@dataclass(frozen=True)
class LaggedDesign:
    """A row is a sample with `lags` points before it in its series, whose means predict it."""

    expression: Expression
    points: Points  # of every gene, with no gaps
    trajectories: Trajectories
    lags: int

    @property
    def classes(self) -> Ints:
        return np.zeros(len(self.expression.genes), int)

    @property
    def columns(self) -> int:
        return len(self.trajectories.genes) * self.lags

    def with_decoys(self, decoys: Floats) -> Self:
        return replace(self, trajectories=self.trajectories.beside(decoys))

    @cached_property
    def _rows(self) -> Ints:
        times = self.expression.grid.times
        positions = np.arange(len(times))
        before = positions - np.maximum.accumulate(np.where(times > 0, 0, positions))
        return np.flatnonzero((before >= self.lags)[self.expression.point_of])

    def _past(self, values: Floats) -> Floats:
        """Genes x lags x rows."""
        points = self.expression.point_of[self._rows]
        copies = [values[points - lag].T for lag in range(1, self.lags + 1)]
        return np.ascontiguousarray(standardise(np.stack(copies, axis=1), axis=-1))

    def _levels(self, targets: Ints) -> Floats:
        samples = self.expression.samples[np.ix_(self._rows, targets)]
        means = self.points.means[np.ix_(self.expression.point_of[self._rows], targets)]
        return np.where(np.isnan(samples), means, samples)

    def build(self, targets: Ints) -> Problems:
        grid, points = self.expression.grid, self.expression.point_of[self._rows]
        levels, values = self._levels(targets), self.trajectories.values
        columns = self._past(values).reshape(-1, len(points))
        inputs = np.zeros((len(values), len(columns)))
        inputs[points] = columns.T
        following = grid.take(slice(None, None, -1)).previous(values[::-1])[::-1]
        measured = (~np.isnan(self.expression.samples[np.ix_(self._rows, targets)])).sum(axis=0)
        return Problems(
            gram=Gram(columns, len(targets)),
            responses=np.ascontiguousarray(standardise(levels, axis=0).T),
            regulators=values.shape[1],
            width=self.lags,
            nuisance_log_odds=np.zeros(0),
            slopes=np.ones((values.shape[1], self.lags)),
            folds=grid.series[points],
            sample_sizes=np.maximum(measured - 1.0, 1.0),
            inputs=inputs,
            backwards=lambda: standardise(following[points].T, axis=1),
            units=levels.std(axis=0) * self.expression.spread[targets],
            own_lags=self._past(self.points.means.take(targets, 1)),
            points=points,
        )

    def fitted(self, targets: Ints, regulated: Floats, nuisance: Floats) -> Floats:
        levels, points = self._levels(targets), self.expression.point_of[self._rows]
        fitted = np.full(regulated.shape, np.nan)
        fitted[points] = (regulated + nuisance)[points] * levels.std(axis=0) + levels.mean(axis=0)
        return fitted


def check(course: TimeCourse, lags: int) -> list[str]:
    """Refuse data that this design cannot pair, and say what it leaves out of account."""
    clocks = [times for times, _ in course.clocks()]
    if not clocks:
        raise InputError(f"{course.source} has no time axis. Use the kinetic design for such data.")
    for name, times in zip(course.series_names, clocks, strict=True):
        if len(times) <= lags:
            raise InputError(
                f"{course.source}: series {name} has {counted(len(times), 'time point')}; with "
                f"{counted(lags, 'lag')} it needs {lags + 1}. Remove the series, or use fewer lags."
            )
    notes = []
    steps = np.concatenate([np.diff(times) for times in clocks])
    if steps.max() > 1.001 * steps.min():
        notes.append(
            f"Time steps differ ({steps.min():g} to {steps.max():g}), but the lagged design pairs "
            "consecutive samples as if they did not. The kinetic design uses the real clock."
        )
    if untimed := np.sum((course.series == NO_SERIES) & (course.perturbed < 0)):
        notes.append(
            f"The lagged design leaves out {counted(int(untimed), 'sample')} with no time."
        )
    return notes
