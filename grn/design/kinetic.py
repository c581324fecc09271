"""The kinetic design. For one target,

    level = first-order kinetics of [basal + responses to regulators + unknown pushes] + noise,

which filtering and whitening turn into an ordinary regression on a matrix that all targets share.
"""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np

from grn.arrays import Floats, Ints, kernel
from grn.design import pushes
from grn.design.clock import Clock
from grn.design.denoise import Paths, filled
from grn.design.filters import Noise, relax, whiten
from grn.design.levels import ROOT, Levels
from grn.design.problems import Problems
from grn.selection.problem import Gram

# How a regulator's transcript reaches its target: through a protein that trails it, as it stood at
# the sample before, or faster than the sampling can show.
LAGGED, PREVIOUS, SAME_TIME = "lagged", "previous sample", "same-time"
PROTEIN_HALF_LIFE = 0.7  # over the target's
HALF_POINTS = (0.13, 0.27, 0.48, 0.78)  # of the Hill curves, as shares of the highest level
MOST_DOUBLINGS = 8.0  # logged values with a wider range are not to base 2
EFFECT_SCALE = 1.4  # the prior standard deviation of an effect, over that of the noise
TEMPERATURE = 0.9
BATCH = 128  # regulators whose columns are made together; few enough to stay in the cache


@dataclass(frozen=True)
class Kinetics:
    """What the evidence chooses. Times are in median steps."""

    timing: str = LAGGED
    half_life: float = 0.5
    window: float = 0.0  # pushes end here
    noise: Noise = Noise()  # noqa: RUF009  (it is frozen)
    hidden_share: float = 0.0  # how far hidden factors rule the data
    sureness: float = 1.0  # the share of a sample that is news


def build(
    levels: Levels, paths: Paths, targets: Ints, lags: int, kinetics: Kinetics, threads: int = 1
) -> Problems:
    clock, count, curves = levels.clock, len(paths.genes), 1 + len(HALF_POINTS)
    push = pushes.columns(clock, kinetics.window, kinetics.half_life)
    edge = count * curves * lags
    predictors = np.empty((len(push), edge + push.shape[1]))
    columns, slopes = np.empty(predictors.shape[::-1]), np.empty((count, curves))

    def fill(span: slice, values: Floats) -> float:
        predictors[:, span] = values
        columns[span], log_determinant = decorrelate(values, levels, kinetics.noise)
        columns[span] *= np.sqrt(kinetics.sureness)
        return log_determinant

    def fill_regulators(first: int) -> None:
        some = slice(first, min(first + BATCH, count))
        shapes, slopes[some] = response_curves(levels, paths, kinetics, some)
        copies = [shapes]
        for _ in range(1, lags):
            copies.append(clock.previous(copies[-1]))
        drive = np.concatenate(copies, axis=2).reshape(len(shapes), -1)
        follows = relax(drive, clock, kinetics.half_life, held=kinetics.timing == PREVIOUS)
        fill(slice(first * curves * lags, some.stop * curves * lags), follows)

    with ThreadPoolExecutor(threads) as pool:
        each = pool.map if threads > 1 and count > BATCH else map
        list(each(fill_regulators, range(0, count, BATCH)))
    log_determinant, observed = fill(slice(edge, None), push), filled(levels, targets)
    responses = decorrelate(observed, levels, kinetics.noise)[0]
    worth = TEMPERATURE * kinetics.sureness
    measured = (levels.counts[:, targets] > 0).sum(axis=0)
    return Problems(
        gram=Gram(columns, len(targets)),
        responses=responses * np.sqrt(kinetics.sureness),
        regulators=count,
        width=curves * lags,
        nuisance_log_odds=np.full(push.shape[1], pushes.LOG_ODDS),
        slopes=np.tile(slopes, lags),
        folds=clock.series,
        sample_sizes=worth * (measured - 1.0),
        predictors=predictors,
        observed=np.ascontiguousarray(observed.T),
        points=np.arange(len(observed)),
        units=levels.spread[targets],
        log_determinant=worth * log_determinant,
        scaled_prior=True,
    )


def response_curves(
    levels: Levels, paths: Paths, kinetics: Kinetics, some: slice = slice(None)
) -> tuple[Floats, Floats]:
    """Points x regulators x curves: a line and cubic Hill curves. Also each curve's mean slope."""
    # A gene that holds little but noise is a weak candidate, whatever its level.
    weights = paths.clarity.clip(max=10)
    scales = (EFFECT_SCALE * weights / weights.mean())[some]
    paths = Paths(paths.values[:, some], paths.clarity[some], paths.genes[some])
    line = _arriving(paths.values, levels.clock, kinetics)
    share = _arriving(_share_of_highest(levels, paths), levels.clock, kinetics)
    share = share / share.max(axis=0)
    cubed = share * share * share
    curves = np.empty((1 + len(HALF_POINTS), *line.shape))
    curves[0] = line
    for curve, half_point in zip(curves[1:], HALF_POINTS, strict=True):
        np.divide(cubed, cubed + half_point**3, out=curve)
    curves -= curves.mean(axis=1, keepdims=True)
    spreads = np.sqrt(np.einsum("cpr,cpr->cr", curves, curves) / len(line)) + 1e-9
    curves *= (scales / spreads)[:, None]
    slopes = np.einsum("cpr,pr->rc", curves, line / spreads[0]) / len(line)
    return curves.transpose(1, 2, 0), slopes


def _share_of_highest(levels: Levels, paths: Paths) -> Floats:
    """Undo the transform: each level on a linear scale, as a share of the gene's highest."""
    values = paths.values * levels.spread[paths.genes] + levels.centre[paths.genes]
    if levels.transform == ROOT:
        return (values.clip(1e-3) / values.max(axis=0).clip(1e-3)) ** 2
    below = values - values.max(axis=0)
    return np.exp2(below / np.maximum(1, -below.min(axis=0) / MOST_DOUBLINGS))


def _arriving(values: Floats, clock: Clock, kinetics: Kinetics) -> Floats:
    if kinetics.timing == PREVIOUS:
        return clock.previous(values)
    return relax(values, clock, PROTEIN_HALF_LIFE * kinetics.half_life)


def decorrelate(values: Floats, levels: Levels, noise: Noise) -> tuple[Floats, float]:
    """Whiten and take out the basal level, which samples with no time may have of their own."""
    clock, counts = levels.clock, levels.replicates
    kinds = (clock.timed[:, None] == np.unique(clock.timed)).astype(float)
    basal = whiten(kinds, clock, noise, counts)[0]
    norms = np.linalg.norm(basal, axis=0)
    white, log_determinant = whiten(values, clock, noise, counts)
    basal /= norms
    return _less(white, basal, white.T @ basal), log_determinant + 2 * np.log(norms).sum()


@kernel
def _less(values: Floats, basal: Floats, heights: Floats) -> Floats:
    """values.T - heights @ basal.T, in one pass."""
    out = np.empty((values.shape[1], len(values)))
    for j in range(len(out)):
        for i in range(len(values)):
            out[j, i] = values[i, j]
        for kind in range(basal.shape[1]):
            for i in range(len(values)):
                out[j, i] -= heights[j, kind] * basal[i, kind]
    return out
