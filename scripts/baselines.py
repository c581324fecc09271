"""Plain rankings to hold grn against. Each returns scores as regulators x targets."""

from collections.abc import Callable

import numpy as np
import pandas as pd
from benchmark_sets import Case
from sklearn.ensemble import RandomForestRegressor


def correlation(case: Case) -> pd.DataFrame:
    levels, regulators = _standardised(case)
    return abs(levels[regulators].T @ levels) / len(levels)


def ridge(case: Case) -> pd.DataFrame:
    """Same-time ridge regression, after damping the factors that genes share."""
    levels, regulators = _standardised(case)
    left, sizes, right = np.linalg.svd(levels, full_matrices=False)
    damped = pd.DataFrame(left * sizes**0.75 @ right, columns=levels.columns)
    damped /= damped.std(ddof=0)
    x = damped[regulators].to_numpy()
    inverse = np.linalg.inv(x.T @ x + 5 * len(x) * np.eye(len(regulators)))
    slopes = pd.DataFrame(inverse @ x.T @ damped.to_numpy(), regulators, levels.columns)
    # A regulator is fitted without itself, which is a column of the same inverse.
    slopes[regulators] = -inverse / np.diag(inverse)
    return abs(slopes)


def forest(case: Case) -> pd.DataFrame:
    """GENIE3's recipe (Huynh-Thu et al., 2010) with 100 trees. It ignores time."""
    levels, regulators = _standardised(case)
    scores = pd.DataFrame(0.0, regulators, levels.columns)
    for target in levels:
        others = [name for name in regulators if name != target]
        trees = RandomForestRegressor(100, max_features="sqrt", random_state=0)
        scores.loc[others, target] = trees.fit(levels[others], levels[target]).feature_importances_
    return scores


BASELINES: dict[str, Callable[[Case], pd.DataFrame]] = {
    "correlation": correlation,
    "ridge": ridge,
    "forest": forest,
}


def as_edges(scores: pd.DataFrame) -> pd.DataFrame:
    edges = scores.copy().rename_axis("regulator").reset_index()
    edges = edges.melt("regulator", var_name="target", value_name="score")
    return edges[edges.regulator != edges.target]


def _standardised(case: Case) -> tuple[pd.DataFrame, list[str]]:
    levels = case.table.iloc[:, 2:]
    listed = case.options.get("regulators")
    names = set(listed.read_text().split()) if listed else set(levels.columns)
    standardised = ((levels - levels.mean()) / levels.std(ddof=0)).fillna(0)  # a gap gets the mean
    return standardised, [gene for gene in levels.columns if gene in names]


def ulm(levels: pd.DataFrame, prior: pd.DataFrame, fewest: int = 5) -> pd.DataFrame:
    """Samples x regulators: the t-value of each sample's centred levels on one signed regulon.

    This is decoupler's univariate linear model, which also leaves out regulons of under five genes.
    """
    signs = prior.assign(sign=prior["sign"].replace(0, 1))
    weights = signs.pivot_table("sign", "target", "regulator").reindex(levels.columns).fillna(0)
    weights = weights.loc[:, (weights != 0).sum() >= fewest]
    centred = (levels - levels.mean()).fillna(0)
    r = np.corrcoef(centred, weights.T)[: len(levels), len(levels) :]
    t_values = r * np.sqrt((len(weights) - 2) / (1 - r**2))
    return pd.DataFrame(t_values, levels.index, weights.columns)
