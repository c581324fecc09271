"""What a round of regressions returns."""

from dataclasses import dataclass, field, fields
from typing import Any, Self

import numpy as np

from grn.arrays import Floats, Ints
from grn.execution.checkpoint import Arrays


@dataclass(frozen=True, kw_only=True)
class Fit:
    """Every array but those in `watched` has a row for each target."""

    # Its best edges.
    indices: Ints  # of their regulators, rising
    score: Floats  # -1 where the pair is no candidate
    support: Floats  # how surely the data say that the target uses it
    coefficients: Floats  # targets x edges x the columns of a regulator
    # Its fitted inputs at each point, before the kinetics.
    regulated: Floats  # with no points beside decoys, where only the scores are read
    stimulated: Floats
    stimulus_support: Floats  # for each nuisance term
    state: Ints | None = None  # from which the next round goes on
    # The prior network's edges and their controls: their numbers, log Bayes factors and effects.
    watched: Arrays = field(default_factory=dict)
    # More on the best edges, from a full fit alone.
    effect: Floats | None = None
    lead: Floats | None = None  # the z-score of the forward direction against the reverse
    edge_columns: Arrays = field(default_factory=dict)
    diagnostics: Arrays = field(default_factory=dict)
    curves: Arrays = field(default_factory=dict)

    def at(self, indices: Ints, values: Floats, absent: float) -> Floats:
        """From values for the best edges, those for these regulators of each target."""
        rows = np.arange(len(indices))[:, None] * (max(indices.max(), self.indices.max()) + 1)
        kept, asked = (rows + self.indices).ravel(), rows + indices
        found = np.searchsorted(kept, asked).clip(max=len(kept) - 1)
        return np.where(kept[found] == asked, values.ravel()[found], absent)

    def state_for(self, own: Ints, targets: Ints) -> Ints | None:
        """From the fit's `own` targets, the states of these. A new one starts with no column."""
        if self.state is None:
            return None
        rows = np.searchsorted(own, targets).clip(max=len(own) - 1)
        return np.where((own[rows] == targets)[:, None], self.state[rows], -1)

    def to_arrays(self) -> Arrays:
        """The flat form in which a block travels from a worker and rests in a checkpoint."""
        arrays: Arrays = {}
        for name, value in ((each.name, getattr(self, each.name)) for each in fields(self)):
            if isinstance(value, dict):
                arrays |= {f"{name}/{key}": part for key, part in value.items()}
            elif value is not None:
                arrays[name] = value
        return {name: np.ascontiguousarray(values) for name, values in arrays.items()}

    @classmethod
    def joined(cls, blocks: list[Arrays], order: Ints) -> Self:
        given: dict[str, Any] = {}
        for path in list(blocks[0]):
            values = np.concatenate([block.pop(path) for block in blocks])
            name, _, key = path.partition("/")
            values = values if name == "watched" else values[order]
            given[name] = given.get(name, {}) | {key: values} if key else values
        return cls(**given)


def probability_of(scores: Floats) -> Floats:
    """From MC3's scores, which are -log(1 - p)."""
    return -np.expm1(-scores.clip(0))


def posterior_log_odds(scores: Floats) -> Floats:
    return scores.clip(0) + np.log(probability_of(scores) + 1e-30)
