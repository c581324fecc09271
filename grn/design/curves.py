"""The curves by which a target may respond to a regulator: a line, and cubic Hill curves."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from grn import constants
from grn.arrays import Floats, kernel
from grn.design.expression import Expression
from grn.design.filters import relax
from grn.design.trajectories import Trajectories
from grn.preprocess.transform import ROOT


@dataclass(frozen=True, kw_only=True)
class ResponseCurves:
    """Arrays have a row for each regulator. Levels are standardised, with regulators last."""

    rooted: bool  # whether levels are square roots; else they are logarithms
    # A line from a level to the root, or the log2, of its share of the highest.
    scale: Floats
    shift: Floats
    highest: Floats  # the share that the protein reaches
    means: Floats  # of each curve over the data
    gains: Floats  # which make each curve's coefficient a priori as large as the noise
    slopes: Floats  # each curve's mean rise for one standard deviation of the regulator

    @classmethod
    def fitted_to(cls, expression: Expression, trajectories: Trajectories, delay: float) -> Self:
        genes, values, grid = trajectories.genes, trajectories.values, expression.grid
        spread, top, rooted = expression.spread[genes], values.max(0), expression.transform == ROOT
        if rooted:
            highest = (top * spread + expression.centre[genes]).clip(1e-3)
            scale, shift = spread / highest, expression.centre[genes] / highest
        else:
            scale = spread / np.maximum(
                1, np.ptp(values, axis=0) * spread / constants.MOST_DOUBLINGS
            )
            shift = -top * scale
        ones = np.ones((len(genes), 1 + len(constants.HALF_POINTS)))
        bare = cls(
            rooted=rooted,
            scale=scale,
            shift=shift,
            highest=ones[:, 0],
            means=0 * ones,
            gains=ones,
            slopes=ones,
        )
        linear = relax(bare.linear(values), grid, delay)
        bare = replace(bare, highest=linear.max(axis=0))
        curves = bare(relax(values, grid, delay), linear)
        means = curves.mean(axis=0, dtype=float)
        curves -= means.astype(curves.dtype)
        spreads = (
            np.sqrt(np.einsum("prc,prc->rc", curves, curves) / len(curves), dtype=float) + 1e-9
        )
        # A gene that holds little but noise is a weak candidate, whatever its level.
        weights = trajectories.signal_to_noise.clip(max=10) ** constants.SIGNAL_POWER
        gains = constants.EFFECT_SCALE * (weights / weights.mean())[:, None] / spreads
        slopes = np.einsum("prc,pr->rc", curves, curves[..., 0]) / len(curves) / spreads[:, :1]
        return replace(bare, means=means, gains=gains, slopes=slopes * gains)

    def linear(self, levels: Floats) -> Floats:
        """Undo the transform: each level as a share of the highest that the gene reached."""
        shares = levels * self.scale + self.shift
        return shares.clip(1e-3) ** 2 if self.rooted else np.exp2(shares.clip(max=30))

    def __call__(self, levels: Floats, linear: Floats) -> Floats:
        """Points x regulators x curves, from the proteins' levels on both scales."""
        # Single precision is finer than any measurement, and halves the largest arrays of a run.
        curves = np.empty((*levels.shape, self.means.shape[1]), np.float32)
        levels, shares = np.ascontiguousarray(levels), np.divide(linear, self.highest, order="C")
        cubes = tuple(point**3 for point in constants.HALF_POINTS)
        _fill(curves, levels, shares, cubes, self.means, self.gains)
        return curves


@kernel
def _fill(
    curves: Floats,
    levels: Floats,
    shares: Floats,
    cubes: tuple[float, ...],
    means: Floats,
    gains: Floats,
) -> None:
    for i in range(len(levels)):
        for j in range(levels.shape[1]):
            cubed = shares[i, j] * shares[i, j] * shares[i, j]
            curves[i, j, 0] = (levels[i, j] - means[j, 0]) * gains[j, 0]
            for k in range(1, 1 + len(cubes)):
                curves[i, j, k] = (cubed / (cubed + cubes[k - 1]) - means[j, k]) * gains[j, k]
