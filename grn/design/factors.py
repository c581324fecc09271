"""Hidden factors that many genes share, such as growth rate or a common trend.

Where they are strong, samples hold less news than their number says, and a sparse fit picks one
of many proxies with false confidence. So the likelihood is tempered, and a dense fit, in which
every regulator has a small effect and the factors are damped, informs each edge's prior odds.
"""

from dataclasses import dataclass

import numpy as np

from grn.arrays import Floats, Ints
from grn.design.problems import Problems

MEDIAN_CHI_SQUARED = 0.455
# Between these levels of sureness, the dense fit goes from no weight to its full weight. Same-time
# regulators stand in for the factors and hide most of them, so less is tolerated there.
LAGGED_RANGE, SAME_TIME_RANGE = (0.65, 0.5), (0.95, 0.75)
DAMPING = 0.6  # the power to which the data's singular values are raised
RIDGE = 10.0  # for each row
LEVEL_WEIGHT = 0.3
DENSE_WEIGHT = 1.5  # log odds for one standard deviation of the dense coefficients
MOST_GENES = 2000
COHERENCE = 1.05  # how much more known targets must move together than other genes do
MOST_KNOWN = 200  # targets that estimate one activity


def sureness(residuals: Floats) -> float:
    """The effective sample size over the actual one, from the whitened residuals of some targets.

    Unrelated genes have squared correlations near 1 / n (Efron's effective sample size). The
    median ignores the few pairs that an edge or a shared regulator joins.
    """
    norms = np.linalg.norm(residuals, axis=1)
    units = residuals[norms > 0] / norms[norms > 0, None]
    squares = (units @ units.T)[np.triu_indices(len(units), 1)] ** 2
    if len(squares) == 0:
        return 1.0
    doubt = 1 + 3 / np.sqrt(len(squares))  # few pairs are weak evidence of a factor
    effective = doubt * MEDIAN_CHI_SQUARED / max(float(np.median(squares)), 1e-12)
    return min(effective / residuals.shape[1], 1.0)


def hidden_share(sureness: float, *, same_time: bool) -> float:
    """0 where the targets' residuals are unrelated, and 1 where hidden factors rule them."""
    sure, unsure = SAME_TIME_RANGE if same_time else LAGGED_RANGE
    return float(np.clip((sure - sureness) / (sure - unsure), 0, 1))


@dataclass(frozen=True)
class Damping:
    """Shrinks the directions among samples that the genes share most."""

    directions: Floats  # directions x rows
    losses: Floats

    @classmethod
    def of(cls, observed: Floats) -> "Damping":
        genes = standardise(observed[:: -(-len(observed) // MOST_GENES)])
        _, sizes, directions = np.linalg.svd(genes, full_matrices=False)
        floor = np.median(sizes) + 1e-9 * sizes[0] + 1e-300
        return cls(directions, 1 - np.maximum(sizes / floor, 1) ** (DAMPING - 1))

    def __call__(self, genes: Floats) -> Floats:
        genes = standardise(genes)
        return standardise(genes - (genes @ self.directions.T * self.losses) @ self.directions)


@dataclass(frozen=True)
class DenseFit:
    """Ridge regression of every target on every regulator, as log odds of edges."""

    solver: Floats  # rows x regulators
    responses: Floats  # targets x rows
    positive: float  # log odds for a unit of coefficient, by its sign
    negative: float
    offset: float

    def log_odds(self, targets: slice) -> Floats:
        slopes = self.responses[targets] @ self.solver
        return np.maximum(slopes * self.positive, -slopes * self.negative) - self.offset


def activities(problems: Problems) -> Floats:
    """Regulators x rows: the mean of each regulator's response curves."""
    curves = problems.predictors[:, : problems.edge_columns]
    return curves.reshape(len(curves), -1, problems.width).mean(axis=2).T


def from_targets(
    transcripts: Floats, observed: Floats, places: Ints, rows: Ints, weights: Floats
) -> Floats:
    """Each regulator's activity, as the first principal component of itself and its known targets.

    Many regulators are switched on as proteins, which their transcripts do not show. A known edge
    joins the regulator at `places` to the target at `rows` of `observed`.
    """
    damp, estimates = Damping.of(observed), standardise(transcripts)
    order = np.lexsort((-weights, places))
    order = order[weights[order] > 0]
    for edges in np.split(order, np.flatnonzero(np.diff(places[order])) + 1) if len(order) else ():
        edges, place = edges[:MOST_KNOWN], places[edges[0]]
        genes = np.vstack([estimates[place], standardise(observed[rows[edges]])])
        sizes = np.r_[1.0, weights[edges]]
        left, spreads, _ = np.linalg.svd(damp(genes) * sizes[:, None], full_matrices=False)
        strangers = observed[np.linspace(0, len(observed) - 1, len(sizes)).astype(int)]
        if spreads[0] > COHERENCE * np.linalg.norm(damp(strangers) * sizes[:, None], 2):
            loadings = left[:, 0] * sizes
            estimates[place] = np.copysign(1, loadings.sum()) * loadings @ genes
    return estimates


def dense_fit(
    regulators: Floats, levels: Floats, observed: Floats, is_self: Ints, share: float
) -> DenseFit:
    """`levels` are the regulators' mean levels: one that is barely expressed makes little protein.

    `is_self` holds, for each target, its own place among the regulators or -1.
    """
    damp = Damping.of(observed)
    heights = (levels - levels.mean()) / max(levels.std(), 0.5)
    weights = np.exp(LEVEL_WEIGHT * heights.clip(-2, 2))
    columns, responses = (
        damp(regulators) * np.sqrt(weights / weights.mean())[:, None],
        damp(observed),
    )
    left, sizes, right = np.linalg.svd(columns.T, full_matrices=False)
    solver = left * (sizes / (sizes**2 + RIDGE * len(left))) @ right

    some = np.arange(len(responses))[:: -(-len(responses) * len(columns) // 10**6)]
    slopes = (responses[some] @ solver)[is_self[some, None] != np.arange(len(columns))]
    unit = share * DENSE_WEIGHT / (np.sqrt(np.mean(slopes**2)) + 1e-300)
    # The heavier tail shows which sign the strong effects tend to have.
    tails = np.sqrt([np.sum(slopes.clip(0) ** 4), np.sum(slopes.clip(max=0) ** 4)]) + 1e-300
    positive, negative = unit * np.maximum(tails / tails.max(), 1 / 3)
    typical = np.maximum(slopes * positive, -slopes * negative).clip(max=4)
    return DenseFit(solver, responses, positive, negative, np.log(np.exp(typical).mean()))


def standardise(genes: Floats) -> Floats:
    centred = genes - genes.mean(axis=1, keepdims=True)
    return centred / (centred.std(axis=1, keepdims=True) + 1e-9)
