"""Small regression problems for the tests of the selection methods."""

import numpy as np

from grn.selection.problem import Block, Gram

FLAT = -3.0


def unit_variance(values):
    return (values - values.mean(axis=0)) / values.std(axis=0)


def sparse_problem(n, p, seed=0, slopes=(1.0, -0.7, 0.5), shared=0.0):
    """Standardised X and y. `shared` is the size of a factor that all columns have in common."""
    rng = np.random.default_rng(seed)
    X = unit_variance(rng.normal(size=(n, p)) + shared * rng.normal(size=(n, 1)))
    return X, unit_variance(X[:, : len(slopes)] @ slopes + rng.normal(size=n))


def make_block(X, responses, *, starts=None, odds=None, nuisance=(), gram_targets=100, **fields):
    """A Block. `odds` maps terms to their log odds, and `nuisance` lists terms."""
    responses = np.array(responses, ndmin=2)
    starts = np.arange(X.shape[1] + 1) if starts is None else np.array(starts)
    log_odds = np.full((len(responses), len(starts) - 1), FLAT)
    for term, value in (odds or {}).items():
        log_odds[:, term] = value
    fields = {"seeds": np.full(len(responses), 7), "folds": np.arange(len(X))} | fields
    return Block(
        gram=Gram(X.T, gram_targets),
        responses=responses,
        starts=starts,
        nuisance=np.isin(np.arange(len(starts) - 1), nuisance),
        log_odds=log_odds,
        flat_log_odds=FLAT,
        **fields,
    )
