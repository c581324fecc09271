"""The ranking of features that the L1MC3 paper applies before classifying."""

from numbers import Integral
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.feature_selection import SelectorMixin
from sklearn.utils import Tags
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from grn.arrays import Bools, Floats
from grn.data_loaders.errors import InputError


class BssWssSelector(SelectorMixin, BaseEstimator):
    """Keep the `k` features of largest between-class over within-class sum of squares.

    As a step of a Pipeline it is fitted to training folds only. With fewer than `k` features it
    keeps them all. `scores_` holds the ratios: 0 for a constant feature, and infinite for one
    that varies only between classes.
    """

    scores_: Floats

    def __init__(self, k: int = 100) -> None:
        self.k = k

    def fit(self, X: Any, y: Any) -> Self:
        """Score the features against the classes in y."""
        if not isinstance(self.k, Integral) or self.k < 1:
            raise InputError(f"k is {self.k!r}; give a whole number of features, 1 or more.")
        X, y = validate_data(self, X, y, dtype=np.float64)
        check_classification_targets(y)
        X = X - X[0]  # a constant feature becomes exactly zero
        overall = X.mean(axis=0)
        between, within = np.zeros((2, X.shape[1]))
        for label in np.unique(y):
            members = X[y == label]
            between += len(members) * (members.mean(axis=0) - overall) ** 2
            within += len(members) * members.var(axis=0)
        separated = np.where(between > 0, np.inf, 0.0)
        self.scores_ = np.divide(between, within, out=separated, where=within > 0)
        return self

    def _get_support_mask(self) -> Bools:
        check_is_fitted(self)
        mask = np.zeros(len(self.scores_), np.bool_)
        mask[np.argsort(-self.scores_, kind="stable")[: self.k]] = True
        return mask

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        return tags
