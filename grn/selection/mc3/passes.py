"""One pass of MC3 over a block of targets: screen, sample until the chains agree, summarise."""

from typing import NamedTuple

import numpy as np

from grn.arrays import Bools, Floats, Ints, kernel, pasted
from grn.selection.mc3.kernels import (
    MOST_ACTIVE,
    Regression,
    Tally,
    restrict,
    screen,
    walk,
    working_set,
)

TOLERANCE = 0.04  # on the standard error of any probability, between chains
COVERAGE = 0.95
LARGEST_SET = 10


class Shared(NamedTuple):
    """What the targets of a block have in common."""

    gram: Floats  # or 0 x 0
    design: Floats  # columns x rows
    diagonal: Floats
    starts: Ints
    term_of: Ints
    nuisance: Bools
    budget: int  # columns in a working set


class Answers(NamedTuple):
    """A row for each target, which a pass overwrites."""

    active: Ints  # the columns of one draw; then -1
    inclusion: Floats  # the probability of each term...
    exclusion: Floats  # ...and of its absence, which 1 - inclusion would round to 0
    coefficients: Floats
    sets: Floats  # each term's credible set, from 1
    coverage: Floats  # of that set
    log_posterior: Floats
    error: Floats  # the largest standard error of a probability
    chains: Floats

    @classmethod
    def blank(cls, active: Ints, terms: int, columns: int) -> Answers:
        shapes = (terms,), (terms,), (columns,), (terms,), (terms,), (), (), ()
        return cls._make([active, *(np.zeros((len(active), *shape)) for shape in shapes)])


@kernel
def _chain_inclusion(problem: Regression, tally: Tally, term: int) -> tuple[float, float]:
    """A chain's probabilities of a term and of its absence, Rao-Blackwellised over its entries."""
    absent, present = 1e-300, 0.0
    for step in range(len(tally.weights)):
        absent += tally.weights[step] * (1 - (tally.states[step] >> term & 1))
        present += tally.weights[step] * (tally.crowded[step] >> term & 1)
    for j in range(problem.starts[term], problem.starts[term + 1]):
        present += tally.births[j]
    if absent <= 1e-300:  # never left, so its entries say nothing
        return 1.0, 1 / (1 + len(tally.weights))
    return present / (present + absent), absent / (present + absent)


@kernel
def _probability_without(weights: Floats, states: Ints, without: int, term: int) -> float:
    """The weight of the states that hold `term` and none of the bits in `without`."""
    total = 0.0
    for step in range(len(weights)):
        total += weights[step] * ((states[step] & without == 0) & (states[step] >> term & 1))
    return total


@kernel
def credible_sets(weights: Floats, states: Ints, chances: Floats) -> tuple[Ints, Floats]:
    """Grow sets of terms that replace one another, until one of them is nearly always active.

    Return each term's set (0 for none) and that set's coverage. A term of chance 0 joins none.
    """
    sets, coverages = np.zeros(len(chances), np.int64), np.zeros(len(chances))
    inclusion, tried, found = np.zeros(len(chances)), 0, 0
    for term in range(len(chances)):
        if chances[term] > 0.005:
            inclusion[term] = _probability_without(weights, states, tried, term)
    for _ in range(len(chances)):
        members, coverage, size = 0, 0.0, 0
        while coverage < COVERAGE and size < LARGEST_SET:
            best, best_gain = -1, 0.005 if size else 0.1
            for term in range(len(chances)):
                if inclusion[term] > best_gain and not (tried | members) >> term & 1:
                    gain = (
                        _probability_without(weights, states, members, term)
                        if size
                        else inclusion[term]
                    )
                    # It must stand in for the members: seldom beside them, or whenever they lack.
                    fills = 1 - coverage - gain < 0.2 * (1 - coverage) * (1 - inclusion[term])
                    if gain > best_gain and (fills or gain > 0.6 * inclusion[term]):
                        best, best_gain = term, gain
            if best < 0:
                break
            members, coverage, size = members | 1 << best, coverage + best_gain, size + 1
        if size == 0:
            break
        tried |= members
        if coverage >= COVERAGE:
            found += 1
            for term in range(len(chances)):
                if members >> term & 1:
                    sets[term], coverages[term] = found, min(coverage, 1.0)
    return sets, coverages


@pasted
def _sample(
    shared: Shared,
    problem: Regression,
    chances: Floats,
    steps: int,
    bounds: tuple[int, int],
    out: Answers,
    t: int,
) -> None:
    """Run chains on a working set, within the bounds on their number, and overwrite its answers."""
    fewest, most = bounds
    active = out.active[t]
    terms, log_odds, own = working_set(problem, active, chances, shared.budget)
    small, columns = restrict(problem, terms, log_odds)
    count = len(small.diagonal)
    rows, state = np.empty((count, count), np.float32), active.copy()
    for j in range(count):
        rows[j, 0] = np.nan
    for i in range(MOST_ACTIVE):
        for j in range(len(columns) if active[i] >= 0 else 0):
            if columns[j] == active[i]:
                state[i] = j
    weights, states = np.zeros(most * steps), np.zeros(most * steps, np.int64)
    crowded, beta = np.zeros(steps, np.int64), np.zeros(count)
    inclusion, exclusion, squares = np.zeros(own), np.zeros(own), np.zeros(own)
    chains, error, log_posterior = 0, 1.0, 0.0
    while chains < fewest or (chains < most and error > TOLERANCE):
        for i in range(MOST_ACTIVE if chains % 3 == 1 else 0):  # a fresh start shows other modes
            state[i] = -1
        span = slice(chains * steps, (chains + 1) * steps)
        births = np.zeros(count, np.float32)
        tally = Tally(births, np.zeros(count), weights[span], states[span], crowded)
        log_posterior += walk(small, shared.gram, shared.design, columns, rows, state, tally)
        chains, error = chains + 1, 0.0
        for j in range(count):
            beta[j] += tally.beta[j]
        for i in range(own):
            present, absent = _chain_inclusion(small, tally, i)
            inclusion[i], exclusion[i] = inclusion[i] + present, exclusion[i] + absent
            squares[i] += present**2
            scatter = max(squares[i] - inclusion[i] ** 2 / chains, 0.0) / max(chains - 1, 1)
            error = max(error, 0.0 if shared.nuisance[terms[i]] else np.sqrt(scatter / chains))
    out.log_posterior[t], out.error[t], out.chains[t] = log_posterior / chains, error, chains
    for i in range(MOST_ACTIVE):
        active[i] = columns[state[i]] if state[i] >= 0 else -1
    for i in range(own):
        out.inclusion[t, terms[i]], out.exclusion[t, terms[i]] = (
            inclusion[i] / chains,
            exclusion[i] / chains,
        )
        visited = False
        for j in range(small.starts[i], small.starts[i + 1]):
            visited |= beta[j] != 0
        for j in range(small.starts[i], small.starts[i + 1] if visited else 0):
            out.coefficients[t, columns[j]] = beta[j] / chains
        inclusion[i] *= (not shared.nuisance[terms[i]]) / chains
    if most > fewest:  # a full pass
        for step in range(chains * steps):
            weights[step] /= chains
        sets, coverage = credible_sets(weights[: chains * steps], states, inclusion)
        for i in range(own):
            out.sets[t, terms[i]], out.coverage[t, terms[i]] = sets[i], coverage[i]


@kernel
def run_pass(
    shared: Shared,
    products: Floats,
    totals: Floats,
    samples: Floats,
    log_odds: Floats,
    seeds: Ints,
    rows: Floats,
    at: Ints,
    steps: int,
    bounds: tuple[int, int],
    out: Answers,
) -> None:
    """Move every target's chain on. rows[at[t, i]] is the Gram row of its i-th active column."""
    starts, terms = shared.starts, log_odds.shape[1]
    diagonal, chances = np.empty(len(shared.diagonal)), np.empty(terms)
    for j in range(len(diagonal)):
        diagonal[j] = shared.diagonal[j] + 1.0
    for t in range(len(totals)):
        np.random.seed(seeds[t])  # noqa: NPY002  (numba keeps one such generator for each thread)
        problem = Regression(
            diagonal, products[t], totals[t], samples[t], starts, shared.term_of, log_odds[t]
        )
        slopes = out.coefficients[t]
        by_column = screen(problem, out.active[t], rows, at[t], slopes)
        for term in range(terms):  # until sampling says better, the screen's figures stand
            chance = 0.0
            for j in range(starts[term], starts[term + 1]):
                chance += by_column[j]
            chances[term] = chance
            out.inclusion[t, term], out.exclusion[t, term] = chance / (1 + chance), 1 / (1 + chance)
            for j in range(starts[term], starts[term + 1]):
                slopes[j] *= by_column[j] / (1 + chance)
        _sample(shared, problem, chances, steps, bounds, out, t)
