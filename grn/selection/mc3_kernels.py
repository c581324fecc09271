"""The compiled steps of MC3, for one target at a time. `mc3.py` states the model.

They stay in one file because numba's cache misses an edit to a callee in another.
"""

from typing import NamedTuple

import numpy as np

from grn.arrays import Floats, Ints, kernel

MOST_HELD = 40  # columns in one model
MOST_TERMS = 62  # in a working set: a state is the bits of one integer
STAND_INS = 3
FURTHER_COLUMN = -4.0  # log odds of one more column of a term that is already held
FORCED_RIDGE = 1e-6
LANES = 64  # working sets are padded to a multiple, so that no loop has a scalar tail
NEVER = -1e30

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
    """The held columns, and what they leave to every other column."""

    held: Ints
    inverse: Floats  # of the held block of X'X plus the prior precision
    beta: Floats
    pivots: Floats  # Schur complements, in single precision as is all that runs over the columns
    products: Floats  # with the residual


class Tally(NamedTuple):
    """Sums over the visited states, each weighted by the time spent in it."""

    births: Floats  # for each column, the rate at which it brought its term in
    beta: Floats
    weights: Floats  # of each visited state
    states: Ints  # a bit for each held term
    crowded: Ints  # a bit for each term with several held columns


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
    half, share = f32(samples / 2), f32(1 / rss)
    for j in range(len(odds)):
        pivot = max(pivots[j], f32(FORCED_RIDGE))
        left = max(f32(1) - products[j] * products[j] * share / pivot, f32(1e-7))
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
def _term_prior(problem: Regression, term: int, is_held: bool) -> float:
    """The prior log odds of each of a term's columns."""
    odds = FURTHER_COLUMN if is_held else min(max(problem.log_odds[term], NEVER), 30.0)
    width = problem.starts[term + 1] - problem.starts[term]
    return odds - float(_log(f32(width)))


@kernel
def _empty_model(problem: Regression) -> Model:
    return Model(
        np.zeros(MOST_HELD, np.uint64),
        np.empty((MOST_HELD, MOST_HELD)),
        np.zeros(MOST_HELD),
        problem.diagonal.astype(f32),
        problem.products.astype(f32),
    )


@kernel
def _add(
    problem: Regression, model: Model, size: int, column: int, rows: Floats, at: Ints, work: Floats
) -> float:
    """Hold one more column, whose Gram row is rows[at[size]]. Return the fall in the RSS."""
    held, inverse, beta, pivots, products = model
    # Worked out afresh, so that the rounding in `pivots` and `products` never reaches the model.
    pivot, product, new = problem.diagonal[column], problem.products[column], at[size]
    for j in range(len(work)):
        work[j] = rows[new, j]
    for i in range(size):
        share, row = 0.0, at[i]
        for other in range(size):
            share += inverse[i, other] * rows[new, held[other]]
        inverse[size, i] = share
        pivot -= share * rows[new, held[i]]
        product -= beta[i] * rows[new, held[i]]
        for j in range(len(work)):
            work[j] -= f32(share) * rows[row, j]
    scale = 1 / max(pivot, FORCED_RIDGE)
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
    inverse[size, size], beta[size], held[size] = scale, slope, column
    return slope * product


@kernel
def _without(
    model: Model,
    size: int,
    place: int,
    rows: Floats,
    at: Ints,
    work: Floats,
    pivots: Floats,
    products: Floats,
) -> float:
    """Write the pivots and products as they are without a held column. Return the RSS's rise."""
    pivot = 1 / model.inverse[place, place]
    product = model.beta[place] * pivot
    for j in range(len(work)):
        work[j] = f32(model.inverse[place, 0]) * rows[at[0], j]
    for i in range(1, size):
        share, row = f32(model.inverse[place, i]), at[i]
        for j in range(len(work)):
            work[j] += share * rows[row, j]
    for j in range(len(work)):
        pivots[j] += work[j] * work[j] * f32(pivot)
        products[j] += work[j] * f32(product)
    pivots[model.held[place]], products[model.held[place]] = pivot, product
    return product * model.beta[place]


@kernel
def _drop(model: Model, size: int, place: int, rows: Floats, work: Floats) -> float:
    """Let a held column go; the last one takes its place. Return the rise in the RSS."""
    held, inverse, beta, pivots, products = model
    rise = _without(model, size, place, rows, held, work, pivots, products)
    for i in range(size):
        if i != place:
            share = inverse[i, place] / inverse[place, place]
            beta[i] -= share * beta[place]
            for other in range(size):
                inverse[i, other] -= share * inverse[place, other]
    last = size - 1
    for i in range(size):
        inverse[place, i] = inverse[last, i]
    for i in range(size):
        inverse[i, place] = inverse[i, last]
    beta[place], held[place] = beta[last], held[last]
    return rise


@kernel
def screen(problem: Regression, held: Ints, rows: Floats, at: Ints, slopes: Floats) -> Floats:
    """Return each column's chance of joining the held ones, or of replacing one, if that is more.

    `slopes` gets the coefficient that it would then have.
    """
    count, terms = len(problem.diagonal), len(problem.log_odds)
    model, work, size, rss = _empty_model(problem), np.empty(count, f32), 0, problem.total
    prior, odds, chance = np.empty(count, f32), np.empty(count, f32), np.zeros(count, f32)
    for term in range(terms):
        each = _term_prior(problem, term, False)
        for j in range(problem.starts[term], problem.starts[term + 1]):
            prior[j] = each
    while size < MOST_HELD and held[size] >= 0:
        rss -= _add(problem, model, size, held[size], rows, at, work)
        prior[held[size]] = NEVER
        size += 1
    pivots, products = np.empty(count, f32), np.empty(count, f32)
    for place in range(-1, size):
        for j in range(count):
            pivots[j], products[j] = model.pivots[j], model.products[j]
        rise = 0.0
        if place >= 0:
            rise = _without(model, size, place, rows, at, work, pivots, products)
            prior[held[place]] = _term_prior(problem, problem.term_of[held[place]], False)
        peak, total = _entry_odds(prior, pivots, products, rss + rise, problem.samples, odds)
        stay = np.exp(-peak)
        scale = f32(1 / (stay + total if place >= 0 else stay + peak / (1 + peak) * total))
        for j in range(count):
            better = odds[j] * scale > chance[j]
            slopes[j] = products[j] / pivots[j] if better else slopes[j]
            chance[j] = odds[j] * scale if better else chance[j]
        if place >= 0:
            prior[held[place]] = NEVER
    return chance


@kernel
def working_set(
    problem: Regression, held: Ints, chances: Floats, budget: int
) -> tuple[Ints, Floats, int]:
    """Choose the terms to sample: return them, their log odds, and how many stand for themselves.

    The rest are stand-ins, drawn by chance from the terms left out and given the odds of all of
    those. Without them, the favourites among a thousand equal candidates would look too sure.
    """
    starts, left = problem.starts, chances.copy()
    for term in range(len(left)):
        if problem.log_odds[term] == -np.inf:
            left[term] = -1.0
        elif problem.log_odds[term] == np.inf:
            left[term] = 9.0
    for column in held:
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
    own = np.uint64(columns[row])  # unsigned indexes spare the test for negative ones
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

    Each held column leaves at rate 1 and each other enters at its conditional odds, so no move is
    refused, and a column that leaves is soon back or replaced. Return the mean log posterior.
    """
    count, steps = len(problem.diagonal), len(tally.weights)
    starts, term_of = problem.starts, problem.term_of
    model, work, odds = _empty_model(problem), np.empty(count, f32), np.empty(count, f32)
    held, members = model.held, np.zeros(len(problem.log_odds), np.int64)
    prior, is_new = np.full(count, NEVER, f32), np.ones(count, f32)
    for j in range(len(columns)):
        prior[j] = _term_prior(problem, term_of[j], False)
    size = forced = present = crowded = given = 0
    while given < MOST_HELD and state[given] >= 0:
        forced += problem.log_odds[term_of[state[given]]] == np.inf  # these come first
        given += 1
    rss, log_weight, time, mean = problem.total, 0.0, 0.0, 0.0
    for step in range(-given - steps // 8, steps):
        if step + steps // 8 < 0:
            enters, place = state[size], -1
        else:
            peak, births = _entry_odds(
                prior, model.pivots, model.products, rss, problem.samples, odds
            )
            births, death = births * (size < MOST_HELD), np.exp(-min(peak, 300.0))
            rate = births + (size - forced) * death
            weight = death / rate if rate > 0 else 1.0
            if step >= 0:
                tally.weights[step], tally.states[step], tally.crowded[step] = (
                    weight,
                    present,
                    crowded,
                )
                share = f32(1 / rate if births > 0 else 0.0)
                for j in range(count):
                    tally.births[j] += odds[j] * is_new[j] * share
                for i in range(size):
                    tally.beta[held[i]] += weight * model.beta[i]
                time += weight
                mean += weight * (log_weight - problem.samples / 2 * float(_log(f32(rss))))
                if np.random.random() * time <= weight:  # noqa: NPY002
                    for i in range(MOST_HELD):
                        state[i] = np.int64(held[i]) if i < size else -1
            if rate == 0:
                continue
            position = np.random.random() * rate  # noqa: NPY002
            enters, place = -1, -1
            if position < births:
                enters = _draw(odds, position)
            else:
                place = min(forced + int((position - births) / death), size - 1)
        if enters >= 0:
            column, term = enters, term_of[enters]
            if np.isnan(rows[column, 0]):
                _fetch_row(gram, design, columns, column, rows)
            held[size] = column
            rss = max(
                rss - _add(problem, model, size, column, rows, held, work), 1e-9 * problem.total
            )
            log_weight += prior[column] + float(_log(f32(model.inverse[size, size]))) / 2
            size, members[term] = size + 1, members[term] + 1
        else:
            column, term = int(np.int64(held[place])), term_of[held[place]]
            rss += _drop(model, size, place, rows, work)
            size, members[term] = size - 1, members[term] - 1
        each = _term_prior(problem, term, members[term] > 0)
        if enters < 0:
            log_weight -= each - float(_log(model.pivots[column])) / 2
        for j in range(starts[term], starts[term + 1]):
            prior[j], is_new[j] = each, members[term] == 0
        for i in range(size):
            prior[held[i]] = NEVER
        present = present & ~(1 << term) | (members[term] > 0) << term
        crowded = crowded & ~(1 << term) | (members[term] > 1) << term
    for step in range(steps):
        tally.weights[step] /= time
    for j in range(count):
        tally.births[j] /= time
        tally.beta[j] /= time
    return mean / time
