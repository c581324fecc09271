"""A plain Gibbs sampler for the pseudo-variable lasso: the tests' oracle and the speed ruler.

It shares no code with grn. It builds the slides' augmented matrix and draws all coefficients at
once through a Cholesky factor.
"""

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import cholesky, solve_triangular

GRID = np.linspace(-7, 7, 57)  # in standard deviations of log tau at its mode


def augment(x: NDArray, benchmarks: int) -> NDArray:
    """Add a zero row and a column for each group's benchmark, and then the intercept."""
    samples, features = x.shape
    design = np.zeros((samples + benchmarks, features + benchmarks + 1))
    design[:samples, :features] = x
    for k in range(benchmarks):
        above = samples + k
        design[: above + 1, features + k] = np.r_[np.ones(above), -above]
    design[:, -1] = 1
    design[:, features:] /= np.linalg.norm(design[:, features:], axis=0)
    return design


def draw_tau(counts: NDArray, rate: NDArray, squares: NDArray, rng: np.random.Generator) -> NDArray:
    """Draw from the densities tau^(-counts / 2) exp(-(rate tau + squares / tau) / 2)."""
    tau = 1 / rng.wald(np.sqrt(rate / squares), rate)  # right for a count of 1
    if (many := counts > 1).any():  # SciPy's geninvgauss would take most of the time
        power, a, b = 1 - counts[many, None] / 2, rate[many, None], squares[many, None]
        mode = b / (np.sqrt(power**2 + a * b) - power)
        spread = np.sqrt(2 / (a * mode + b / mode))
        points = mode * np.exp(spread * (GRID + (GRID[1] - GRID[0]) * rng.random()))
        log_density = power * np.log(points / mode) - (a * points + b / points) / 2
        weights = np.exp(log_density - log_density.max(axis=1, keepdims=True)).cumsum(axis=1)
        chosen = (weights < rng.random(mode.shape) * weights[:, -1:]).sum(axis=1)
        tau[many] = points[np.arange(len(points)), chosen]
    return tau


def gibbs(
    x: NDArray,
    y: NDArray,
    groups: NDArray,
    sweeps: int,
    rng: np.random.Generator,
    *,
    relief: NDArray | None = None,
    adaptive: bool = False,
    fixed: tuple[float, float] | None = None,
) -> dict[str, NDArray]:
    """Return draws of beta, each feature's benchmark, the intercept, sigma^2 and lambda^2.

    `x` has centred columns of unit norm and `y` is centred. `relief` multiplies the prior mean of
    each group's tau, the intercept's last; if `adaptive`, it is the scale of an inverse gamma
    prior on that factor. `fixed` holds sigma^2 and lambda^2 at the given values.
    """
    samples, features = x.shape
    sizes = np.bincount(groups)
    large = np.flatnonzero(sizes > 1)
    design, response = augment(x, len(large)), np.r_[y, np.zeros(len(large))]
    owner = np.r_[groups, large, len(sizes)]
    gram, inner, counts = design.T @ design, design.T @ response, np.bincount(owner)
    given = np.ones(len(counts)) if relief is None else relief
    tau, relief = given.copy(), given.copy()
    noise, shrinkage = fixed or (y.var(), 1.0)
    draws = np.empty((sweeps, len(owner) + 2))
    for sweep in range(sweeps):
        factor = cholesky(gram + np.diag(1 / tau[owner]), lower=True, check_finite=False)
        half = solve_triangular(factor, inner, lower=True, check_finite=False)
        if not fixed:  # coefficients integrated out; the added zero rows are no observations
            noise = (y @ y - half @ half) / rng.chisquare(samples)
        half += np.sqrt(noise) * rng.standard_normal(len(owner))
        beta = solve_triangular(factor, half, lower=True, trans="T", check_finite=False)
        tau = draw_tau(counts, shrinkage / relief, np.bincount(owner, beta**2) / noise, rng)
        if adaptive:
            relief[:-1] = (given + shrinkage * tau / 2)[:-1] / rng.gamma(2, size=len(sizes))
        if not fixed:
            shrinkage = rng.gamma(len(tau) + 1) / (1 + (tau / relief).sum() / 2)
        draws[sweep, :-2], draws[sweep, -2:] = beta, (noise, shrinkage)
    benchmark = np.where(sizes[groups] > 1, features + np.searchsorted(large, groups), -3)
    return {
        "beta": draws[:, :features],
        "benchmark": draws[:, benchmark],
        "intercept": draws[:, [-3]],
        "noise": draws[:, -2],
        "shrinkage": draws[:, -1],
    }


def unit_columns(x: NDArray) -> NDArray:
    """Centre the columns and scale them to unit norm."""
    x = x - x.mean(axis=0)
    return x / np.linalg.norm(x, axis=0)
