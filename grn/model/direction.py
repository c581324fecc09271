"""Whether a regulator leads its target, or would fit as well with time running backwards."""

import numpy as np

from grn import constants
from grn.arrays import Floats, Ints
from grn.design.problems import Problems


def lead_scores(
    problems: Problems, residuals: Floats, samples: Floats, coefficients: Floats, regulators: Ints
) -> Floats:
    """Targets x edges: Williams' test of two correlations with what the other terms leave.

    One is with the regulator's past, as the design has it, and the other with its future.
    """
    distinct, which = np.unique(regulators, return_inverse=True)
    rows = problems.gram.columns.shape[1]
    columns = problems.gram.columns[: problems.edge_columns].reshape(-1, problems.width, rows)
    both = np.stack([columns[distinct, 0], problems.backwards()[distinct]], axis=1)
    both /= np.linalg.norm(both, axis=2, keepdims=True) + 1e-12
    with_residuals = (
        residuals @ np.concatenate([both, columns[distinct]], axis=1).reshape(-1, rows).T
    )
    with_residuals = with_residuals.reshape(len(residuals), len(distinct), -1)
    with_residuals = with_residuals[np.arange(len(residuals))[:, None], which]
    crossed = (columns[distinct] @ both.transpose(0, 2, 1))[which]
    within = (columns[distinct] @ columns[distinct].transpose(0, 2, 1))[which]
    # The residual with the edge's own part put back, which is never formed.
    products = with_residuals[..., :2] + np.einsum("tew,tewd->ted", coefficients, crossed)
    squares = (residuals**2).sum(axis=1)[:, None] + np.einsum(
        "tew,tew->te",
        coefficients,
        2 * with_residuals[..., 2:] + np.einsum("tev,tevw->tew", coefficients, within),
    )
    past, future = np.moveaxis(products / np.sqrt(squares.clip(1e-24))[..., None], 2, 0)
    alike = np.einsum("rp,rp->r", both[:, 0], both[:, 1])[which]
    determinant = (1 - past**2 - future**2 - alike**2 + 2 * past * future * alike).clip(1e-9)
    alike, past, future = alike * np.where(past * future < 0, -1, 1), abs(past), abs(future)
    variance = 2 * determinant + (past + future) ** 2 / 4 * (1 - alike) ** 3
    variance /= samples[:, None] * (1 + alike).clip(1e-9)
    return (past - future) / np.sqrt(variance + constants.DIRECTION_SLACK**2)
