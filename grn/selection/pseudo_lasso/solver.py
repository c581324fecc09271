"""The Bayesian (group) lasso with pseudo variables, of Tang, Tsui and Wang (2010).

A variable matters when its coefficient outgrows that of a benchmark, which is known to explain
nothing. This module runs the sampler on each target and turns its tallies into edges;
docs/methods/pseudo-lasso.md has the model in full.
"""

from dataclasses import replace

import numpy as np

from grn.arrays import Floats, Ints
from grn.data_loaders.errors import InputError
from grn.selection.problem import Block, Solution
from grn.selection.pseudo_lasso.kernels import Regression, State, Tally, run_chain
from grn.selection.pseudo_lasso.model import Layout, Target, log_probability, prepare
from grn.selection.pseudo_lasso.screening import shortlist, term_log_odds, with_their_groups
from grn.selection.terms import contributions
from grn.settings import Settings

STEPS = 600
SHORT_CHAIN = 20, 80  # sweeps to discard and to keep
TOLERANCE = 0.06  # the largest Monte Carlo error of an importance, for a short chain to stand
RECHECKS = 2
BATCHES = 20  # of consecutive sweeps, whose means give the Monte Carlo error
STORED_DRAWS = 500  # a median of this many is off by about 6% of the posterior's spread
NEGLIGIBLE = 1e-12  # a variance of an importance that is only rounding
DENSITY_TERMS = 5
DENSITY_LEVELS = np.linspace(0.01, 0.99, 33)
DIAGNOSTICS = ("lambda", "sigma", "effective_sample_size", "monte_carlo_error")
EDGE_COLUMNS = ("importance", "member_importance", "monte_carlo_error")


def chain_length(settings: Settings) -> tuple[int, int]:
    """Return the numbers of sweeps to discard and to keep."""
    burn_in, steps = settings.burn_in, settings.steps
    if burn_in is None:
        burn_in = (STEPS if steps is None else steps) // 6
    if steps is None:
        steps = burn_in + STEPS - STEPS // 6
    if burn_in < 0 or steps - burn_in < BATCHES:
        raise InputError(
            f"steps is {steps} and burn_in is {burn_in}; burn_in must be 0 or more, and steps "
            f"must exceed it by at least {BATCHES}."
        )
    return burn_in, steps - burn_in


def solve(block: Block, settings: Settings) -> Solution:
    """Sample each target's posterior, and measure every term against the benchmarks."""
    targets, layout = len(block.responses), Layout.of(block)
    solution = Solution(
        score=np.zeros(block.log_odds.shape),
        support=np.zeros(block.log_odds.shape),
        coefficients=np.zeros((targets, len(block.gram.columns))),
        edge_columns={name: np.zeros(block.log_odds.shape) for name in EDGE_COLUMNS},
        diagnostics={name: np.zeros(targets) for name in DIAGNOSTICS},
        curves={
            "density_terms": np.full((targets, DENSITY_TERMS), -1.0),
            "density_quantiles": np.zeros((targets, DENSITY_TERMS + 1, len(DENSITY_LEVELS))),
        },
    )
    sampled, guesses = shortlist(block)
    means, noises = np.zeros(guesses.shape), np.ones(targets)
    pending = np.arange(targets)
    for _ in range(1 + RECHECKS):
        sampled = with_their_groups(block, sampled)
        for index in pending.tolist():
            target = prepare(block, layout, index, sampled[index, layout.term])
            if target is None:
                continue
            factor, seed = target.scale / layout.unit, int(block.seeds[index])
            for burn_in, kept in _chain_lengths(block, settings):
                guess = guesses[index, target.indices] / factor
                tally = sample(target.problem, burn_in, kept, seed, guess)
                _record_importance(solution, index, layout, target, tally, kept)
                if solution.diagnostics["monte_carlo_error"][index] <= TOLERANCE:
                    break
            means[index, target.indices] = factor * tally.mean / kept
            noises[index] = tally.draws[:, -2].mean() * target.scale**2
            _record_coefficients(solution, index, block, layout, target, tally)
            if block.scaled_prior and block.groups is not None:
                _record_members(solution, index, layout, target, tally)
        log_odds = term_log_odds(block, means, noises)
        missed = (log_odds > 0) & ~sampled
        pending, sampled = np.flatnonzero(missed.any(axis=1)), sampled | missed
        if len(pending) == 0:
            break
    # Where the design vouches for no scale, rank by the size of the term's part of the fit.
    score = np.logaddexp(0, log_odds) if block.scaled_prior else contributions(block, means)
    return replace(solution, score=score, support=np.exp(log_probability(log_odds)))


def _chain_lengths(block: Block, settings: Settings) -> list[tuple[int, int]]:
    """On the kinetic design a short chain comes first, unless the user has set the length."""
    whole = chain_length(settings)
    by_default = settings.steps is None and settings.burn_in is None
    return [SHORT_CHAIN, whole] if block.scaled_prior and by_default else [whole]


def start(problem: Regression, guess: Floats | float = 0.0) -> State:
    """Return a state with these coefficients, and variances that leave room for them."""
    beta, means = np.zeros((2, len(problem.inner)))
    beta += guess
    squares = np.add.reduceat(np.r_[beta**2, 0], problem.starts[:-1]) * problem.samples
    tau = problem.relief + squares / np.diff(problem.starts).clip(1)
    return State(beta, means, problem.response.copy(), tau, tau.copy(), np.zeros(len(tau)))


def sample(
    problem: Regression, burn_in: int, kept: int, seed: int, guess: Floats | float = 0.0
) -> Tally:
    """Run one chain, from a guess at the coefficients."""
    columns = len(problem.inner)
    draws = np.zeros((min(kept, STORED_DRAWS), columns + 3), np.float32)
    squares, members, mean = np.zeros((3, columns))
    tally = Tally(np.zeros((BATCHES, columns)), squares, members, mean, draws)
    scratch, rng = np.zeros(problem.rows.shape[1]), np.random.default_rng(seed)
    run_chain(problem, start(problem, guess), tally, scratch, burn_in, kept, rng)
    return tally


def _best_of_each(labels: Ints, values: Floats) -> Ints:
    """Return, for each entry, the position of the largest value that shares its label."""
    order = np.lexsort((-values, labels))
    return order[np.searchsorted(labels[order], labels)]


def _record_importance(
    solution: Solution, index: int, layout: Layout, target: Target, tally: Tally, kept: int
) -> None:
    """A group's importance is that of its best column; the error comes from batch means."""
    terms = layout.term[target.indices]
    importance, members = tally.importance.sum(0) / kept, tally.member_importance / kept
    sweeps = np.bincount(np.arange(kept) * BATCHES // kept)[:, None]
    scatter = (sweeps * (tally.importance / sweeps - importance) ** 2).sum(0) / (BATCHES - 1)
    error = np.sqrt(scatter / kept)
    best = _best_of_each(layout.group[target.indices], importance)
    values = importance[best], members[_best_of_each(terms, members)], error[best]
    for name, value in zip(EDGE_COLUMNS, values, strict=True):
        solution.edge_columns[name][index, terms] = value

    variance = tally.importance_squares / kept - importance**2
    moving = variance > NEGLIGIBLE  # an importance that stays at 1 has no error to measure
    effective = np.median(variance[moving] / error[moving] ** 2) if moving.any() else kept
    sigma, penalty = np.sqrt(np.median(tally.draws[:, -2:], axis=0))
    figures = penalty, sigma * target.scale, effective, error[best].max()
    for name, figure in zip(DIAGNOSTICS, figures, strict=True):
        solution.diagnostics[name][index] = figure


def _record_members(
    solution: Solution, index: int, layout: Layout, target: Target, tally: Tally
) -> None:
    """Set each term's fit along its principal axis against a benchmark that is hardly shrunk.

    A regulator's curves are nearly collinear. In a group that acts, even a null member's curves
    take large coefficients that cancel, so each alone would beat the benchmark.
    """
    from scipy.special import erf  # slow to import, and only the user's groups need it

    terms, sigmas = layout.term[target.indices], np.sqrt(tally.draws[:, -2])
    for term in np.flatnonzero(np.bincount(terms) > 1):
        own = np.flatnonzero(terms == term)
        values, vectors = np.linalg.eigh(target.columns[own] @ target.columns[own].T)
        along = tally.draws[:, own] @ vectors[:, -1] * np.sqrt(values[-1] / 2)
        solution.edge_columns["member_importance"][index, term] = erf(abs(along) / sigmas).mean()


def _record_coefficients(
    solution: Solution, index: int, block: Block, layout: Layout, target: Target, tally: Tally
) -> None:
    """Posterior medians, and the quantiles of the best terms beside the intercept's."""
    factor = target.scale / layout.unit
    ordered = np.sort(tally.draws.T)  # many times faster than np.median's partition
    count = ordered.shape[1]
    medians = ordered[:-3, (count - 1) // 2 : count // 2 + 1].mean(1, dtype=float)
    solution.coefficients[index, target.indices] = factor * medians

    terms, first = np.unique(layout.term[target.indices], return_index=True)
    edges = np.flatnonzero(~block.nuisance[terms])
    importance = solution.edge_columns["importance"][index, terms[edges]]
    best = edges[np.argsort(-importance, kind="stable")[:DENSITY_TERMS]]
    quantiles = factor * np.quantile(ordered[np.r_[first[best], -3]], DENSITY_LEVELS, axis=1).T
    solution.curves["density_terms"][index, : len(best)] = terms[best]
    solution.curves["density_quantiles"][index, np.r_[: len(best), -1]] = quantiles
