"""What is known of an edge before its target's regression."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from grn import constants
from grn.arrays import Bools, Floats, Ints
from grn.data.candidates import Candidates
from grn.design.expression import Expression
from grn.model.hubs import Hubs
from grn.model.knockouts import knockout_log_odds
from grn.model.prior_network import PriorNetwork, prior_network_of
from grn.model.ridge import RidgeFit


@dataclass(frozen=True, kw_only=True)
class EdgePrior:
    """A target is given as a gene, and a regulator by its index among the regulators."""

    regulators: Ints  # the gene of each
    index_of: Ints  # for each gene, its index among the regulators or -1
    allowed: dict[int, Ints] = field(default_factory=dict)  # for targets with lists of their own
    groups: Ints | None = None  # the user's group of each regulator, numbered from 0
    baseline: float  # the log odds of an edge of which nothing is known
    responding: Floats  # for each gene, the log of its chance of responding, over the best gene's
    clarity: Floats  # likewise for the share of its variance that is no noise
    first_probe: Ints  # for each gene, the gene that it is a further probe of, or itself
    knocked: Ints  # the regulators that were knocked out or down
    knockout_odds: Floats  # genes x knocked
    network: PriorNetwork
    hubs: Hubs | None = None
    ridge: RidgeFit | None = None
    # With decoys, the regulators are followed by a decoy of each, which has for each gene the
    # knockout odds of this other gene.
    decoy_genes: Ints | None = None

    def candidates(self, targets: Ints) -> Bools:
        """Targets x regulators: which edges may exist."""
        mask = np.ones((len(targets), len(self.regulators)), bool)
        for row, target in enumerate(targets.tolist() if self.allowed else ()):
            if target in self.allowed:
                mask[row] = False
                mask[row, self.allowed[target]] = True
        return mask & (targets[:, None] != self.regulators)

    def represented(self, targets: Ints) -> Bools:
        """Targets x regulators: second probes whose first is a candidate and stands for both."""
        firsts = self.index_of[self.first_probe[self.regulators]]
        return self.candidates(targets)[:, firsts] & (firsts != np.arange(len(firsts)))

    def exposures(self, targets: Ints) -> Floats:
        """For each regulator, how many of the targets it may regulate."""
        blocks = np.array_split(targets, len(targets) // 256 + 1)
        return np.sum([self.candidates(block).sum(axis=0) for block in blocks], axis=0, dtype=float)

    def log_odds(self, targets: Ints) -> Floats:
        """Targets x the regulators and any decoys, which inherit their odds; -inf excludes."""
        # No fit can speak against a regulator that hardly moves, so its prior must.
        regulating = (self.responding + self.clarity)[self.regulators]
        odds = self.baseline + self.responding[targets, None] + regulating
        if self.hubs is not None:
            odds += self.hubs.log_odds(targets, self.baseline)
        self.network.add_log_odds(odds, targets)
        odds[~self.candidates(targets) | self.represented(targets)] = -np.inf
        odds[self.first_probe[targets, None] == self.first_probe[self.regulators]] = -np.inf
        copies = [targets] if self.decoy_genes is None else [targets, self.decoy_genes[targets]]
        odds = np.tile(odds, len(copies))
        for copy, genes in enumerate(copies):
            odds[:, copy * len(self.regulators) + self.knocked] += self.knockout_odds[genes]
        return odds if self.ridge is None else odds + self.ridge.log_odds(targets)


def edge_prior_of(expression: Expression, candidates: Candidates) -> EdgePrior:
    """What is known before any fit."""
    modelled, count = pd.Index(expression.genes), len(expression.genes)
    regulators = np.flatnonzero(modelled.isin(candidates.regulators))
    index_of = np.full(count, -1)
    index_of[regulators] = np.arange(len(regulators))
    allowed: dict[int, Ints] = {
        modelled.get_loc(target): np.flatnonzero(modelled[regulators].isin(genes))
        for target, genes in (candidates.allowed or {}).items()
        if target in modelled
    }
    choice = max(float(np.mean([len(own) for own in allowed.values()] or [len(regulators)])), 1)
    expected = min(constants.EXPECTED_REGULATORS, choice / 4)
    knocked = np.intersect1d(expression.perturbed, regulators)
    return EdgePrior(
        regulators=regulators,
        index_of=index_of,
        allowed=allowed,
        groups=_group_numbers(candidates, expression.genes[regulators]),
        baseline=float(np.log(expected / (choice - expected))),
        responding=np.zeros(count),
        clarity=np.zeros(count),
        first_probe=np.arange(count),
        knocked=index_of[knocked],
        knockout_odds=knockout_log_odds(expression, knocked),
        network=prior_network_of(candidates, modelled, modelled[regulators]),
    )


def _group_numbers(candidates: Candidates, regulators: Ints) -> Ints | None:
    if candidates.groups is None:
        return None
    labels = regulators.copy()  # a regulator in no group is a group of its own
    for members in candidates.groups.values():
        labels[np.isin(regulators, members)] = members[0]
    return np.unique(labels, return_inverse=True)[1]
