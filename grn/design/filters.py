"""First-order kinetics along each series. Arrays are points x columns."""

import numpy as np

from grn.arrays import Floats, kernel
from grn.design.time_grid import TimeGrid


def relax(values: Floats, grid: TimeGrid, half_life: float, *, stepwise: bool = False) -> Floats:
    """Solve dc/dt = rate (x - c) exactly from rest, with x linear between the points.

    With `stepwise`, x keeps each point's value over the whole step that ends there.
    """
    if half_life == 0:
        return values
    kept = 0.5 ** (grid.gaps / half_life)
    now = 1 - kept if stepwise else present_share(grid, half_life)
    return _recur(np.ascontiguousarray(values, dtype=float), kept, now, 1 - kept - now)


def held_back(values: Floats, grid: TimeGrid, dead_time: float) -> Floats:
    """The values as they were so long before, but no earlier than the point before."""
    if dead_time == 0:
        return values
    earlier = earlier_share(grid, dead_time)
    return _recur(np.ascontiguousarray(values, dtype=float), 0 * earlier, 1 - earlier, earlier)


def earlier_share(grid: TimeGrid, dead_time: float) -> Floats:
    """The weight that `held_back` gives the point before."""
    return (dead_time / grid.gaps.clip(1e-300)).clip(max=1)


def present_share(grid: TimeGrid, half_life: float) -> Floats:
    """The weight that `relax` gives each point's own value."""
    decays = grid.gaps * np.log(2) / half_life
    return 1 + np.expm1(-decays) / np.maximum(decays, 1e-300)


@kernel
def _recur(values: Floats, kept: Floats, now: Floats, before: Floats) -> Floats:
    out = np.empty(values.shape)
    for j in range(values.shape[1]):
        out[0, j] = values[0, j]
    for i in range(1, len(values)):
        for j in range(values.shape[1]):
            out[i, j] = (
                kept[i] * out[i - 1, j] + now[i] * values[i, j] + before[i] * values[i - 1, j]
            )
    return out
