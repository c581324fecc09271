"""MC3: model averaging over subsets of terms, with the exact marginal likelihood.

With coefficients N(0, sigma^2) and Jeffreys' prior on sigma^2, a set S of columns has

    log p(y | S) = -log det(A) / 2 - n/2 log(y'y - y'X A^-1 X'y),   A = X'X + I on S.

A term enters at its prior odds with one of its columns, each equally likely; further columns of
the same term are rare. So a regulator acts through one response curve or one lag, and the
probability of its edge sums over them.
"""

import numpy as np

from grn.arrays import Floats, Ints
from grn.data_loaders.errors import InputError
from grn.selection.mc3_kernels import LANES, MOST_HELD
from grn.selection.mc3_passes import Answers, Shared, run_pass
from grn.selection.problem import Block, Solution
from grn.settings import Settings

STEPS = 240  # of one chain
MOST_CHAINS = 12
WORKING_TERMS = 25


def solve(block: Block, settings: Settings) -> Solution:
    targets, terms = block.log_odds.shape
    (design, gram), widths = block.gram.single, np.diff(block.starts)
    term_of = np.repeat(np.arange(terms), widths)
    budget = max(WORKING_TERMS * int(widths[0]) // LANES + 1, 1) * LANES
    diagonal = block.gram.diagonal
    shared = Shared(gram, design, diagonal, block.starts, term_of, block.nuisance, budget)
    products = (block.responses.astype(design.dtype) @ design.T).astype(float)
    totals = np.einsum("ij,ij->i", block.responses, block.responses)
    log_odds = np.where(totals[:, None] > 0, block.log_odds, -np.inf)
    samples = block.sample_sizes
    samples = np.full(targets, float(design.shape[1])) if samples is None else samples
    out = Answers.blank(_first_state(log_odds, term_of, block.state), terms, len(design))
    for number, (steps, chains) in enumerate(_passes(block, settings.steps or STEPS)):
        rows, at = _held_rows(design, gram, out.held)
        seeds = (block.seeds + number) % 2**32
        run_pass(
            shared, products, totals + 1e-12, samples, log_odds, seeds, rows, at, steps, chains, out
        )
    forced = log_odds == np.inf
    out.inside[forced] = 1.0
    return Solution(
        score=np.where(
            out.inside < 0.5, -np.log1p(-out.inside.clip(max=0.5)), -np.log(out.outside)
        ),
        # Only what the data add to the prior, or a hub's prior alone would earn it more targets.
        support=(1 - out.outside * (1 + np.exp(log_odds.clip(max=30)))).clip(0),
        coefficients=out.coefficients,
        edge_columns={
            "probability": out.inside,
            "credible_set": out.sets,
            "coverage": out.coverage,
        },
        diagnostics={
            "log_posterior": out.log_posterior,
            "monte_carlo_error": out.error,
            "chains": out.chains,
        },
        state=out.held,
    )


def _passes(block: Block, steps: int) -> list[tuple[int, int]]:
    """The length and the most chains of each pass. Every pass screens the candidates anew."""
    if block.state is not None:
        return [(steps // 2, 1) if block.rough else (steps, MOST_CHAINS)]
    # Short passes first find the strong terms, so that the screen can look beyond them.
    return [(STEPS // 6, 1), (STEPS // 6, 1), (steps, 1 if block.rough else MOST_CHAINS)]


def _held_rows(design: Floats, gram: Floats, held: Ints) -> tuple[Floats, Ints]:
    """Rows of X'X that include those of the held columns, and where each of these is."""
    if len(gram):
        return gram, held
    wanted = np.unique(held[held >= 0])
    return design[wanted] @ design.T, np.searchsorted(wanted, held)


def _first_state(log_odds: Floats, term_of: Ints, last: Ints | None) -> Ints:
    """Go on from the last round, or start with the forced columns alone."""
    if last is not None:
        return last.copy()
    held = np.full((len(log_odds), MOST_HELD), -1)
    for target in np.flatnonzero((log_odds == np.inf).any(axis=1)):
        forced = np.flatnonzero(log_odds[target, term_of] == np.inf)
        if len(forced) >= MOST_HELD:
            raise InputError(f"mc3 holds at most {MOST_HELD} columns; {len(forced)} are forced.")
        held[target, : len(forced)] = forced
    return held
