"""What a design is, and what it makes: a regression for each target, on one shared matrix."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol, Self

import numpy as np

from grn.arrays import Floats, Ints
from grn.design.trajectories import Trajectories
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
    inputs: Floats  # points x columns: what each column feeds into a target
    # Makes regulators x rows: each one's first column, were time to run backwards.
    backwards: Callable[[], Floats]
    units: Floats  # for each target, the size of 1 in its response on the modelled scale
    scaled_prior: bool = False
    own_lags: Floats | None = None  # targets x width x rows, where a target's past predicts it
    points: Ints | None = None  # with those, the point of each row

    @property
    def edge_columns(self) -> int:
        """How many columns belong to regulators."""
        return self.regulators * self.width

    @property
    def starts(self) -> Ints:
        edges = self.edge_columns
        return np.r_[0 : edges : self.width, edges : len(self.gram.columns) + 1]


class Design(Protocol):
    """Turns the regulators' trajectories into regressions."""

    @property
    def trajectories(self) -> Trajectories: ...

    @property
    def classes(self) -> Ints:
        """A number for each gene. Genes of one class share a matrix."""

    @property
    def columns(self) -> int:
        """About how many the matrix has."""

    def with_decoys(self, decoys: Floats) -> Self:
        """The same with a decoy of each regulator, after the regulators."""

    def build(self, targets: Ints) -> Problems:
        """The regressions of some targets of one class."""

    def fitted(self, targets: Ints, regulated: Floats, nuisance: Floats) -> Floats:
        """Points x targets, standardised, from the two parts of their fitted inputs."""
