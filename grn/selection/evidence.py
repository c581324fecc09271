"""Between terms and columns: prior evidence on the way in, contributions on the way out."""

import numpy as np

from grn.arrays import Floats, Ints, kernel
from grn.selection.problem import Block

# Both were chosen on DREAM4 and GeneNetWeaver networks of 100 genes.
TILT = 0.17  # the fall in a penalty's logarithm for each nat of prior evidence
LENGTH_POWER = 0.45
MOST_TILT = 2.0  # finite evidence neither forces a term nor excludes it


def term_of_columns(block: Block) -> Ints:
    """The term that owns each column."""
    return np.repeat(np.arange(len(block.nuisance)), np.diff(block.starts))


def penalty_weights(block: Block, *, tilted: bool = True) -> Floats:
    """Targets x columns: 1 where nothing is known of the term, 0 if forced, inf if excluded."""
    evidence = np.where(tilted, block.log_odds - block.flat_log_odds, 0.0)
    weights = np.exp(np.clip(-TILT * evidence, -MOST_TILT, MOST_TILT))
    weights[block.log_odds == np.inf] = 0.0
    weights[block.log_odds == -np.inf] = np.inf
    weights = weights.take(term_of_columns(block), axis=1)
    if block.scaled_prior:
        # Under a normal prior a column earns its place when |x'residual| passes a multiple of about
        # sqrt(1 + x'x). One threshold for all would shut out short columns whatever they explain.
        weights *= (1 + block.gram.diagonal) ** LENGTH_POWER
    return weights


def contributions(block: Block, coefficients: Floats) -> Floats:
    """Targets x terms: the size of each term's part of the fit, over that of the response.

    The response is taken less its forced nuisance terms, so that the value which stands in for a
    missing cell does not matter. For one standardised column this is |beta| / sd(y).
    """
    sizes = np.zeros(block.log_odds.shape)
    design = block.gram.columns
    owners = term_of_columns(block)
    removed = (block.nuisance & (block.log_odds == np.inf))[:, owners]
    spreads = np.linalg.norm(block.responses, axis=1)
    for target in np.flatnonzero(removed.any(axis=1)):
        known = coefficients[target, removed[target]] @ design[removed[target]]
        left = np.linalg.norm(block.responses[target] - known)
        spreads[target] = left if left > 1e-7 * spreads[target] else 0.0
    _term_lengths(sizes, coefficients, design, np.asarray(block.starts, np.int64))
    return sizes / np.where(spreads > 0, spreads, np.inf)[:, None]


@kernel
def _term_lengths(sizes: Floats, coefficients: Floats, design: Floats, starts: Ints) -> None:
    for term in range(len(starts) - 1):
        for left in range(starts[term], starts[term + 1]):
            for right in range(starts[term], starts[term + 1]):
                product = 0.0
                for row in range(design.shape[1]):
                    product += design[left, row] * design[right, row]
                for target in range(len(sizes)):
                    pair = coefficients[target, left] * coefficients[target, right]
                    sizes[target, term] += pair * product
        for target in range(len(sizes)):
            sizes[target, term] = np.sqrt(max(sizes[target, term], 0.0))
