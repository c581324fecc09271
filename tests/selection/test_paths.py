"""Regularisation paths against scikit-learn and the conditions of optimality."""

import numpy as np
import pytest
from regressions import sparse_problem
from scipy.special import expit
from sklearn import linear_model

from grn.selection.lasso_path.grid import grid_path
from grn.selection.lasso_path.lars import lars_path
from grn.selection.problem import Gram


def trace(X, y, weights=None, gram_targets=100, **options):
    weights = np.ones(X.shape[1]) if weights is None else weights
    return lars_path(Gram(X.T, gram_targets), y, weights, **options)


def middles(path):
    return (path.knots[1:] + path.knots[:-1]) / 2


def assert_optimal(path, X, y, weights, mean=lambda predictor: predictor, l1_ratio=1, atol=1e-7):
    lambdas = middles(path)
    for penalty, beta in zip(lambdas, path.coefficients_at(lambdas), strict=True):
        free = np.isfinite(weights)
        assert not beta[~free].any()
        gradient = (X.T @ (y - mean(X @ beta)))[free] / path.samples
        beta, bound = beta[free], penalty * weights[free]
        gradient -= (1 - l1_ratio) * bound * beta
        assert (np.abs(gradient) <= l1_ratio * bound + atol).all()
        expected = l1_ratio * bound * np.sign(beta)
        np.testing.assert_allclose(gradient[beta != 0], expected[beta != 0], atol=atol)


@pytest.mark.parametrize("gram_targets", [100, 0], ids=["stored", "on demand"])
@pytest.mark.parametrize(("n", "p", "shared"), [(80, 12, 0), (60, 30, 3), (40, 300, 1)])
def test_path_is_scikit_learns(n, p, shared, gram_targets):
    X, y = sparse_problem(n, p, shared=shared)
    alphas, _, expected = linear_model.lars_path(X, y, method="lasso")
    path = trace(X, y, gram_targets=gram_targets)
    count = len(path.knots) - 1
    np.testing.assert_allclose(path.knots[:count], alphas[:count], rtol=1e-8)
    np.testing.assert_allclose(path.coefficients_at(alphas[:count]), expected.T[:count], atol=1e-8)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
def test_duplicate_and_collinear_columns_give_scikit_learns_fit():
    X, y = sparse_problem(50, 8, shared=1)
    X = np.c_[X, (X[:, 0] - X[:, 1]) / 3]
    alphas, _, expected = linear_model.lars_path(X, y, method="lasso")
    wider = np.c_[X, X[:, 0], -X[:, 1], np.zeros(50)]
    path = trace(wider, y)
    on_path = alphas >= path.knots[-1]
    fitted = path.coefficients_at(alphas[on_path]) @ wider.T
    np.testing.assert_allclose(fitted, expected.T[on_path] @ X.T, atol=1e-8)


@pytest.mark.parametrize("seed", range(40))
def test_every_piece_is_optimal_with_ties_weights_and_unpenalised_columns(seed):
    rng = np.random.default_rng(seed)
    n, p = rng.integers(6, 40), rng.integers(6, 50)
    X, y = sparse_problem(n, p, seed, shared=seed % 4)
    if seed % 2:
        X, y = np.round(X), np.round(y)  # whole numbers tie exactly
    X[:, 3], X[:, 4] = X[:, 0], X[:, 1] + X[:, 2]
    weights = rng.choice([0, 0.5, 1, np.inf], p, p=[0.05, 0.15, 0.7, 0.1])
    path = trace(X, y, weights, largest_share=1)
    assert_optimal(path, X, y, weights)
    rss = ((y - path.coefficients_at(middles(path)) @ X.T) ** 2).sum(axis=1)
    np.testing.assert_allclose(path.floors + path.curvatures * middles(path) ** 2, rss, atol=1e-8)


def test_columns_leave_the_path():
    assert (np.diff(trace(*sparse_problem(40, 300, shared=1), largest_share=1).sizes) < 0).any()


def test_path_ends_at_half_the_samples_or_a_thousandth_of_lambda():
    assert trace(*sparse_problem(41, 300)).sizes.max() == 20
    knots = trace(*sparse_problem(100, 5)).knots
    assert knots[-1] == pytest.approx(knots[0] / 1000)


def test_a_tie_among_too_many_columns_gives_the_empty_model():
    path = trace(np.eye(8), np.ones(8))
    assert list(path.sizes) == [0]


def test_elastic_net_is_scikit_learns():
    X, y = sparse_problem(40, 60, shared=1)
    path = grid_path(Gram(X.T, 1), y, np.ones(60), l1_ratio=0.4)
    _, expected, _ = linear_model.enet_path(X, y, l1_ratio=0.4, alphas=middles(path), tol=1e-10)
    np.testing.assert_allclose(path.coefficients_at(middles(path)), expected.T, atol=1e-6)


@pytest.mark.parametrize("l1_ratio", [1, 0.5])
@pytest.mark.parametrize("separable", [False, True])
def test_logistic_path_is_optimal(l1_ratio, separable):
    X, y = sparse_problem(60, 40, shared=1)
    labels = ((X[:, 0] if separable else y) > 0.3).astype(float)
    X, weights = np.c_[X, np.ones(60)], np.r_[np.ones(38), 2, np.inf, 0]
    path = grid_path(Gram(X.T, 1), labels, weights, binary=True, l1_ratio=l1_ratio)
    assert len(path.sizes) > 20
    assert_optimal(path, X, labels, weights, expit, l1_ratio, atol=2e-5)


@pytest.mark.parametrize("seed", range(3))
def test_a_path_that_ends_once_hopeless_is_the_start_of_the_whole_one_and_holds_its_best_fit(seed):
    X, y = sparse_problem(200, 60, seed=seed)
    short, whole = trace(X, y, hopeless=15), trace(X, y)
    pieces = len(short.floors)
    assert pieces < len(whole.floors) / 2
    np.testing.assert_allclose(short.knots[:pieces], whole.knots[:pieces])
    fits = whole.coefficients_at(whole.knots[1:])
    bics = 200 * np.log(((y - fits @ X.T) ** 2).sum(axis=1)) + np.log(200) * whole.sizes
    assert bics.argmin() < pieces
