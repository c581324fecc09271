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

    @property
    def denoises(self) -> bool:
        """Under any other timing, a regulator's fluctuations in one sample are what acts."""
        return self.kinetics is not None and self.kinetics.timing == kinetic.LAGGED

    def job(
        self, paths: Paths, targets: Ints, knowledge: Knowledge, settings: Settings
    ) -> rounds.Job:
        problems = self.build(paths, targets)
        return rounds.Job(
            problems=problems, targets=targets, knowledge=knowledge, settings=settings
        )

    def build(self, paths: Paths, targets: Ints) -> Problems:
        if self.kinetics is None:
            return lagged.build(self.levels, paths, targets, self.lags)
        return kinetic.build(self.levels, paths, targets, self.lags, self.kinetics)


@dataclass(frozen=True)
class Model:
    design: Design
    paths: Paths  # of the regulators
    job: rounds.Job
    pilot: rounds.Survey | None  # a rough fit of the targets by MC3, whatever the method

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
    regulators, design = knowledge.regulators, Design(levels, settings.lags, None)
    by_mc3 = Settings(design=settings.design, lags=settings.lags, seed=settings.seed)
    if settings.design == "kinetic":
        paths = denoise(levels, regulators)
        kinetics = planning.plan(runner, levels, paths, targets, knowledge, by_mc3)
        design = replace(design, kinetics=kinetics)
    if not design.denoises:
        paths = as_measured(levels, regulators)

    pilot = None
    if design.kinetics is not None or len(knowledge.prior.targets):
        genes = np.union1d(regulators, targets)
        runner.expect(len(genes))
        fit = rounds.run_round(
            runner, "pilot", rounds.pilot, design.job(paths, genes, knowledge, by_mc3)
        )
        pilot = rounds.Survey.of(fit, np.searchsorted(genes, targets))
        knowledge = knowledge.weigh_prior(fit["prior_factors"], fit["prior_effects"])
        if design.denoises:
            rows = np.searchsorted(genes, regulators)
            alone = ~has_twin(levels, regulators, regulators[fit["places"][rows]])
            paths = denoise(levels, regulators, fit["fitted"][rows].T * alone)

    job = design.job(paths, targets, knowledge, settings)
    model = Model(design, paths, job, pilot)
    return replace(model, job=replace(job, dense=model.dense_fit(targets, job.problems)))
