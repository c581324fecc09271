"""The compiled steps of MC3, for one target at a time. `solver.py` states the model."""

from typing import NamedTuple, cast

import numpy as np

from grn.arrays import Floats, Ints, kernel

MOST_ACTIVE = 40  # columns in one model
MOST_TERMS = 62  # in a working set: a state is the bits of one integer
STAND_INS = 3
FURTHER_COLUMN = -4.0  # log odds of one more column of a term that is already active
SMALLEST_PIVOT = 1e-6  # rounding can take a pivot to 0 or below
LANES = 64  # working sets are padded to a multiple, so that no loop has a scalar tail
NEVER = -1e30
NONE = cast(int, np.int64(0))  # for a plain 0, numba would compile every callee once more

f32 = np.float32


class Regression(NamedTuple):
    """One target's problem, over all columns or over a working set."""

    diagonal: Floats  # of X'X plus the prior precision
    products: Floats  # X'y
    total: float  # y'y
    samples: float
    starts: Ints
    term_of: Ints
    log_odds: Floats  # of each term


class Model(NamedTuple):
    """The active columns, and what they leave to every other column."""

    active: Ints
    inverse: Floats  # of the active block of X'X plus the prior precision
    beta: Floats
    pivots: Floats  # Schur complements, in single precision as is all that runs over the columns
    products: Floats  # with the residual


class Tally(NamedTuple):
    """Sums over the visited states, each weighted by the time spent in it."""

    births: Floats  # for each column, the rate at which it brought its term in
    beta: Floats
    weights: Floats  # of each visited state
    states: Ints  # a bit for each active term
    crowded: Ints  # a bit for each term with several active columns


@kernel
def _log(x: np.float32) -> np.float32:
    """The natural logarithm in plain arithmetic, which vectorises where libm's does not."""
    bits = f32(x).view(np.int32)
    exponent = np.int32(np.int32(bits - 0x3F3504F3) >> 23)  # leaves a mantissa within sqrt(2) of 1
    mantissa = np.int32(bits - np.int32(exponent << 23)).view(f32)
    z = (mantissa - f32(1)) / (mantissa + f32(1))
    w = z * z
    series = f32(2) + w * (f32(2 / 3) + w * (f32(2 / 5) + w * f32(2 / 7)))
    return f32(exponent) * f32(0.69314718) + z * series


@kernel
def _exp(x: np.float32) -> np.float32:
    """The exponential of x <= 0, likewise; 0 below -60."""
    power = np.floor(max(x, f32(-60)) * f32(1.44269504) + f32(0.5))
    r = x - power * f32(0.69314718)
    series = f32(1) + r * (f32(1) + r * (f32(1 / 2) + r * (f32(1 / 6) + r * f32(1 / 24))))
    scale = np.int32(np.int32(np.int32(power) + 127) << 23).view(f32)
    return series * scale if x > f32(-60) else f32(0)


@kernel
def _entry_odds(
    prior: Floats, pivots: Floats, products: Floats, rss: float, samples: float, odds: Floats
) -> tuple[float, float]:
    """Fill in each column's odds of entering, over exp(peak). Return that peak and their sum."""
    half, factor = f32(samples / 2), f32(1 / rss)
    for j in range(len(odds)):  # in two loops, whose shorter steps the processor overlaps
        pivot = max(pivots[j], f32(SMALLEST_PIVOT))
        odds[j] = max(f32(1) - products[j] * products[j] * factor / pivot, f32(1e-7))
    for j in range(len(odds)):
        pivot, left = max(pivots[j], f32(SMALLEST_PIVOT)), odds[j]
        odds[j] = prior[j] - f32(0.5) * _log(pivot) - half * _log(left)
    highest = np.int32(0)
    for j in range(len(odds)):  # positive floats order as their bits do, and integers vectorise
        highest = max(highest, f32(odds[j]).view(np.int32))
    peak, total = np.int32(highest).view(f32), f32(0)
    for j in range(len(odds)):
        odds[j] = _exp(odds[j] - peak)
        total += odds[j]
    return float(peak), float(total)


@kernel
def _term_prior(problem: Regression, term: int, is_active: bool) -> float:
    """The prior log odds of each of a term's columns."""
    odds = FURTHER_COLUMN if is_active else min(max(problem.log_odds[term], NEVER), 30.0)
    width = problem.starts[term + 1] - problem.starts[term]
    return odds - float(_log(f32(width)))


@kernel
def _empty_model(problem: Regression) -> Model:
    return Model(
        np.zeros(MOST_ACTIVE, np.uint64),
        np.empty((MOST_ACTIVE, MOST_ACTIVE)),
        np.zeros(MOST_ACTIVE),
        problem.diagonal.astype(f32),
        problem.products.astype(f32),
    )


@kernel
def _add(
    problem: Regression, model: Model, size: int, column: int, rows: Floats, at: Ints, work: Floats
) -> float:
    """Hold one more column, whose Gram row is rows[at[size]]. Return the fall in the RSS."""
    active, inverse, beta, pivots, products = model
    # Worked out afresh, so that the rounding in `pivots` and `products` never reaches the model.
    pivot, product, new = problem.diagonal[column], problem.products[column], at[size]
    for j in range(len(work)):
        work[j] = rows[new, j]
    for i in range(size):
        factor, row = 0.0, at[i]
        for other in range(size):
            factor += inverse[i, other] * rows[new, active[other]]
        inverse[size, i] = factor
        pivot -= factor * rows[new, active[i]]
        product -= beta[i] * rows[new, active[i]]
        for j in range(len(work)):
            work[j] -= f32(factor) * rows[row, j]
    scale = 1 / max(pivot, SMALLEST_PIVOT)
    slope = product * scale
    for j in range(len(work)):
        pivots[j] -= work[j] * work[j] * f32(scale)
        products[j] -= work[j] * f32(slope)
    for i in range(size):
        beta[i] -= inverse[size, i] * slope
        inverse[i, size] = -inverse[size, i] * scale
        for other in range(size):
            inverse[i, other] -= inverse[i, size] * inverse[size, other]
    for i in range(size):
        inverse[size, i] = inverse[i, size]
    inverse[size, size], beta[size], active[size] = scale, slope, column
    return slope * product


@kernel
def _without(
    model: Model,
    size: int,
    index: int,
    rows: Floats,
    at: Ints,
    work: Floats,
    pivots: Floats,
    products: Floats,
) -> float:
    """Write the pivots and products as they are without an active column. Return the RSS's rise."""
    pivot = 1 / model.inverse[index, index]
    product = model.beta[index] * pivot
    for j in range(len(work)):
        work[j] = f32(model.inverse[index, 0]) * rows[at[0], j]
    for i in range(1, size):
        factor, row = f32(model.inverse[index, i]), at[i]
        for j in range(len(work)):
            work[j] += factor * rows[row, j]
    for j in range(len(work)):
        pivots[j] += work[j] * work[j] * f32(pivot)
        products[j] += work[j] * f32(product)
    pivots[model.active[index]], products[model.active[index]] = pivot, product
    return product * model.beta[index]


@kernel
def _drop(model: Model, size: int, index: int, rows: Floats, work: Floats) -> float:
    """Let an active column go; the last one takes its place. Return the rise in the RSS."""
    active, inverse, beta, pivots, products = model
    rise = _without(model, size, index, rows, active, work, pivots, products)
    for i in range(size):
        if i != index:
            factor = inverse[i, index] / inverse[index, index]
            beta[i] -= factor * beta[index]
            for other in range(size):
                inverse[i, other] -= factor * inverse[index, other]
    last = size - 1
    for i in range(size):
        inverse[index, i] = inverse[last, i]
    for i in range(size):
        inverse[i, index] = inverse[i, last]
    beta[index], active[index] = beta[last], active[last]
    return rise


@kernel
def screen(problem: Regression, active: Ints, rows: Floats, at: Ints, slopes: Floats) -> Floats:
    """Return each column's chance of joining the active ones, or of replacing one, if that is more.

    `slopes` gets the coefficient that it would then have.
    """
    count, terms = len(problem.diagonal), len(problem.log_odds)
    model, work, size, rss = _empty_model(problem), np.empty(count, f32), NONE, problem.total
    prior, odds, chance = np.empty(count, f32), np.empty(count, f32), np.zeros(count, f32)
    for term in range(terms):
        each = _term_prior(problem, term, False)
        for j in range(problem.starts[term], problem.starts[term + 1]):
            prior[j] = each
    while size < MOST_ACTIVE and active[size] >= 0:
        rss -= _add(problem, model, size, active[size], rows, at, work)
        prior[active[size]] = NEVER
        size += 1
    pivots, products = np.empty(count, f32), np.empty(count, f32)
    for index in range(-1, size):
        for j in range(count):
            pivots[j], products[j] = model.pivots[j], model.products[j]
        rise = 0.0
        if index >= 0:
            rise = _without(model, size, index, rows, at, work, pivots, products)
            prior[active[index]] = _term_prior(problem, problem.term_of[active[index]], False)
        peak, total = _entry_odds(prior, pivots, products, rss + rise, problem.samples, odds)
        stay = np.exp(-peak)
        scale = f32(1 / (stay + total if index >= 0 else stay + peak / (1 + peak) * total))
        for j in range(count):
            better = odds[j] * scale > chance[j]
            slopes[j] = products[j] / pivots[j] if better else slopes[j]
            chance[j] = odds[j] * scale if better else chance[j]
        if index >= 0:
            prior[active[index]] = NEVER
    return chance


@kernel
def working_set(
    problem: Regression, active: Ints, chances: Floats, budget: int
) -> tuple[Ints, Floats, int]:
    """Choose the terms to sample: return them, their log odds, and how many stand for themselves.

    The rest are stand-ins, drawn by chance from the terms left out and given the odds of all of
    those. Without them, the favourites among a thousand equal candidates would look too sure.
    """
    starts, left = problem.starts, chances.copy()
    for term in range(len(left)):
        if problem.log_odds[term] == -np.inf:
            left[term] = -1.0
    for column in active:
        if column >= 0:
            left[problem.term_of[column]] = 8.0
    terms, log_odds, count = np.empty(MOST_TERMS, np.int64), np.empty(MOST_TERMS), 0
    reserve = STAND_INS * (starts[1] - starts[0])
    while count < MOST_TERMS - STAND_INS:
        highest, bits = -1, left.view(np.int64)
        for term in range(len(left)):
            highest = max(highest, bits[term])
        best = 0
        while highest >= 0 and bits[best] != highest:
            best += 1
        budget -= starts[best + 1] - starts[best]
        if highest < 0 or (budget < reserve and left[best] < 8):
            break
        terms[count], log_odds[count], left[best] = best, problem.log_odds[best], -1.0
        count += 1
    stride = 0.0
    for term in range(len(left)):
        stride += max(left[term], 0.0) / STAND_INS
    own, position = count, stride * np.random.random()  # noqa: NPY002
    for term in range(len(left)):
        position -= max(left[term], 0.0)
        if position < 0 and count < own + STAND_INS:
            terms[count] = term
            log_odds[count] = problem.log_odds[term] + np.log(max(stride / left[term], 1.0))
            position %= stride
            count += 1
    return terms[:count], log_odds[:count], own


@kernel
def restrict(problem: Regression, terms: Ints, log_odds: Floats) -> tuple[Regression, Ints]:
    """Return the problem on some terms alone, and which of the original columns it has."""
    starts = np.zeros(len(terms) + 1, np.int64)
    for i, term in enumerate(terms):
        starts[i + 1] = starts[i] + problem.starts[term + 1] - problem.starts[term]
    padded = (starts[-1] + LANES - 1) // LANES * LANES
    diagonal, products = np.ones(padded), np.zeros(padded)
    columns, term_of = np.empty(starts[-1], np.int64), np.zeros(padded, np.int64)
    for i, term in enumerate(terms):
        for j in range(starts[i], starts[i + 1]):
            column = problem.starts[term] + j - starts[i]
            columns[j], term_of[j] = column, i
            diagonal[j], products[j] = problem.diagonal[column], problem.products[column]
    small = Regression(
        diagonal, products, problem.total, problem.samples, starts, term_of, log_odds
    )
    return small, columns


@kernel
def _fetch_row(gram: Floats, design: Floats, columns: Ints, row: int, rows: Floats) -> None:
    """Fill in a row of a working set's Gram matrix, when its column first enters."""
    own = np.uint64(columns[row])  # unsigned indices spare the test for negative ones
    for j in range(len(columns)):
        other = np.uint64(columns[j])
        if len(gram):
            rows[row, j] = gram[own, other]
        else:
            total = f32(0)
            for sample in range(design.shape[1]):
                total += design[own, sample] * design[other, sample]
            rows[row, j] = total
    for j in range(len(columns), rows.shape[1]):
        rows[row, j] = 0.0


@kernel
def _draw(odds: Floats, position: float) -> int:
    """The column at which the running sum of the odds passes `position`."""
    last = -1
    for j in range(len(odds)):
        position, last = position - odds[j], j if odds[j] > 0 else last
        if position < 0:
            break
    return last


@kernel
def walk(
    problem: Regression,
    gram: Floats,
    design: Floats,
    columns: Ints,
    rows: Floats,
    state: Ints,
    tally: Tally,
) -> float:
    """Run a birth-and-death chain from `state`, which is left as a draw from the posterior.

    Each active column leaves at rate 1 and each other enters at its conditional odds, so no move is
    refused, and a column that leaves is soon back or replaced. Return the mean log posterior.
    """
    count, steps = len(problem.diagonal), len(tally.weights)
    starts, term_of = problem.starts, problem.term_of
    model, work, odds = _empty_model(problem), np.empty(count, f32), np.empty(count, f32)
    active, members = model.active, np.zeros(len(problem.log_odds), np.int64)
    prior, is_new = np.full(count, NEVER, f32), np.ones(count, f32)
    for j in range(len(columns)):
        prior[j] = _term_prior(problem, term_of[j], False)
    size = present = crowded = given = NONE
    while given < MOST_ACTIVE and state[given] >= 0:
        given += 1
    rss, log_weight, time, mean = problem.total, 0.0, 0.0, 0.0
    for step in range(-given - steps // 8, steps):
        if step + steps // 8 < 0:
            enters, index = state[size], -1
        else:
            peak, births = _entry_odds(
                prior, model.pivots, model.products, rss, problem.samples, odds
            )
            births, death = births * (size < MOST_ACTIVE), np.exp(-min(peak, 300.0))
            rate = births + size * death
            weight = death / rate if rate > 0 else 1.0
            if step >= 0:
                tally.weights[step], tally.states[step], tally.crowded[step] = (
                    weight,
                    present,
                    crowded,
                )
                factor = f32(1 / rate if births > 0 else 0.0)
                for j in range(count):
                    tally.births[j] += odds[j] * is_new[j] * factor
                for i in range(size):
                    tally.beta[active[i]] += weight * model.beta[i]
                time += weight
                mean += weight * (log_weight - problem.samples / 2 * float(_log(f32(rss))))
                if np.random.random() * time <= weight:  # noqa: NPY002
                    for i in range(MOST_ACTIVE):
                        state[i] = np.int64(active[i]) if i < size else -1
            if rate == 0:
                continue
            position = np.random.random() * rate  # noqa: NPY002
            enters, index = -1, -1
            if position < births:
                enters = _draw(odds, position)
            else:
                index = min(int((position - births) / death), size - 1)
        if enters >= 0:
            column, term = enters, term_of[enters]
            if np.isnan(rows[column, 0]):
                _fetch_row(gram, design, columns, column, rows)
            active[size] = column
            rss = max(
                rss - _add(problem, model, size, column, rows, active, work), 1e-9 * problem.total
            )
            log_weight += prior[column] + float(_log(f32(model.inverse[size, size]))) / 2
            size, members[term] = size + 1, members[term] + 1
        else:
            column, term = int(np.int64(active[index])), term_of[active[index]]
            rss += _drop(model, size, index, rows, work)
            size, members[term] = size - 1, members[term] - 1
        each = _term_prior(problem, term, members[term] > 0)
        if enters < 0:
            log_weight -= each - float(_log(model.pivots[column])) / 2
        for j in range(starts[term], starts[term + 1]):
            prior[j], is_new[j] = each, members[term] == 0
        for i in range(size):
            prior[active[i]] = NEVER
        present = present & ~(1 << term) | (members[term] > 0) << term
        crowded = crowded & ~(1 << term) | (members[term] > 1) << term
    for step in range(steps):
        tally.weights[step] /= time
    for j in range(count):
        tally.births[j] /= time
        tally.beta[j] /= time
    return mean / time
