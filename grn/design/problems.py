"""What a design makes: one regression for each target, on one shared matrix."""

from dataclasses import dataclass, replace

import numpy as np

from grn.arrays import Floats, Ints
from grn.selection.problem import Gram


@dataclass(frozen=True, kw_only=True)
class Problems:
    """The first terms are the regulators, each `width` columns wide. Nuisance terms follow."""

    gram: Gram
    responses: Floats  # targets x rows
    regulators: int
    width: int
    nuisance_log_odds: Floats  # for each nuisance term, which has one column
    slopes: Floats  # regulators x width: a column's rise for one standard deviation of its gene
    folds: Ints  # the series of each row
    sample_sizes: Floats  # for each target
    # The same regression before whitening, in which a fit can be compared with the data.
    predictors: Floats  # rows x columns
    observed: Floats  # targets x rows
    points: Ints  # the point of each row
    units: Floats  # for each target, the size of 1 in `observed` on the modelled scale
    log_determinant: float = 0.0  # of the noise that whitening removed, tempered like the rows
    scaled_prior: bool = False
    own_lags: Floats | None = None  # targets x width x rows, where a target's past predicts it

    def of(self, targets: Ints) -> "Problems":
        """The regressions of some targets only."""
        return replace(
            self,
            responses=self.responses[targets],
            sample_sizes=self.sample_sizes[targets],
            observed=self.observed[targets],
            units=self.units[targets],
            own_lags=None if self.own_lags is None else self.own_lags[targets],
        )

    @property
    def edge_columns(self) -> int:
        """How many columns belong to regulators."""
        return self.regulators * self.width

    @property
    def starts(self) -> Ints:
        edges = self.edge_columns
        return np.r_[0 : edges : self.width, edges : len(self.gram.columns) + 1]
