"""From the data to the regressions that a method will solve, by either design."""

from dataclasses import dataclass, replace

import numpy as np

from grn import planning, rounds
from grn.arrays import Ints
from grn.design import factors, kinetic, lagged
from grn.design.denoise import Paths, as_measured, denoise, has_twin
from grn.design.kinetic import Kinetics
from grn.design.levels import Levels
from grn.design.problems import Problems
from grn.execution.checkpoint import Arrays
from grn.execution.runner import Runner
from grn.priors import Knowledge
from grn.settings import Settings


@dataclass(frozen=True)
class Design:
    """The levels, and how to turn paths of regulators into regressions."""

    levels: Levels
    lags: int
    kinetics: Kinetics | None  # None for the lagged design

    @property
    def hidden_share(self) -> float:
        return 0.0 if self.kinetics is None else self.kinetics.hidden_share

    def build(self, paths: Paths, targets: Ints) -> Problems:
        if self.kinetics is None:
            return lagged.build(self.levels, paths, targets, self.lags)
        return kinetic.build(self.levels, paths, targets, self.lags, self.kinetics)


@dataclass(frozen=True)
class Model:
    design: Design
    paths: Paths  # of the regulators
    job: rounds.Job
    survey: Arrays | None  # a first round of the method itself, where the pilot fit was one
    held: Ints | None  # for each target, the columns of a draw from the pilot fit

    def dense_fit(self, targets: Ints, *parts: Problems) -> factors.DenseFit | None:
        """Of the first part's responses, on the regulators of all the parts."""
        if not self.design.hidden_share:
            return None
        regulators = np.vstack([factors.activities(part) for part in parts])
        heights = np.tile(self.design.levels.centre[self.paths.genes], len(parts))
        own = self.job.knowledge.place_of[targets]
        return factors.dense_fit(
            regulators, heights, parts[0].observed, own, self.design.hidden_share
        )


def prepare(
    runner: Runner,
    levels: Levels,
    targets: Ints,
    knowledge: Knowledge,
    settings: Settings,
) -> Model:
    """Plan the design, then let a pilot fit by MC3 denoise the regulators and weigh the prior."""
    regulators, is_kinetic = knowledge.regulators, settings.design == "kinetic"
    by_mc3 = Settings(design=settings.design, lags=settings.lags, seed=settings.seed)
    if is_kinetic:
        paths = denoise(levels, regulators)
        kinetics = planning.plan(runner, levels, paths, targets, knowledge, by_mc3)
    else:
        kinetics = None
    denoises = kinetics is not None and kinetics.timing == kinetic.LAGGED
    if not denoises:
        paths = as_measured(levels, regulators)
    design, survey, held = Design(levels, settings.lags, kinetics), None, None
    if is_kinetic or len(knowledge.prior.targets):
        genes = np.union1d(regulators, targets)
        runner.expect(len(genes))
        job = rounds.Job(
            problems=design.build(paths, genes), targets=genes, knowledge=knowledge, settings=by_mc3
        )
        fit = rounds.run_round(runner, "pilot", rounds.pilot, job)
        del job
        knowledge = knowledge.weigh_prior(fit["prior_factors"], fit["prior_effects"])
        held = fit["state"][np.searchsorted(genes, targets)]
        if denoises:
            rows = np.searchsorted(genes, regulators)
            parents = regulators[fit["places"][rows]]
            expected = fit["fitted"][rows] * ~has_twin(levels, regulators, parents)[:, None]
            paths = denoise(levels, regulators, expected.T)
        if settings.method == "mc3" and len(genes) == len(targets):
            survey = fit
    job = rounds.Job(
        problems=design.build(paths, targets),
        targets=targets,
        knowledge=knowledge,
        settings=settings,
    )
    model = Model(design, paths, job, survey, held)
    return replace(model, job=replace(job, dense=model.dense_fit(targets, job.problems)))
