"""The model from which the loop starts."""

from dataclasses import replace

import numpy as np

from grn import constants
from grn.arrays import Ints
from grn.design.expression import Expression
from grn.design.kinetic import KineticDesign, Kinetics
from grn.design.noise import Noise
from grn.execution.checkpoint import Arrays
from grn.execution.runner import Runner
from grn.model import decay, noise, stimuli
from grn.model.denoising import as_measured, denoised
from grn.model.edge_prior import EdgePrior
from grn.model.fit import Fit
from grn.model.model import Model
from grn.model.regression import Job, Task, solve
from grn.model.unwanted import Unwanted, only_named_batches, update_unwanted
from grn.model.update import with_genes_judged
from grn.settings import Settings


def as_measured_model(expression: Expression, prior: EdgePrior, targets: Ints, lags: int) -> Model:
    """The lagged design's model, which takes the data as they are."""
    unwanted = only_named_batches(expression)
    points, ones = unwanted.points(expression), np.ones(len(expression.genes))
    return Model(
        expression=expression,
        targets=targets,
        genes=np.union1d(targets, prior.regulators),
        lags=lags,
        unwanted=unwanted,
        points=points,
        trajectories=as_measured(expression, points, prior.regulators),
        edge_prior=prior,
        responding=ones,
        signal=ones,
    )


def with_kinetics(runner: Runner, model: Model, settings: Settings) -> Model:
    """With no fit yet, samples are judged by their neighbours in time alone."""
    expression, regulators = model.expression, model.edge_prior.regulators
    unwanted, nothing = Unwanted.none(expression), np.zeros(model.points.means.shape)
    for _ in range(constants.FIRST_PASSES):
        unwanted = update_unwanted(expression, unwanted, nothing, Noise(memory=0.7))
    points = unwanted.points(expression)
    kinetics = Kinetics.alike(len(expression.genes), noise.first_noise(expression.grid, points))
    trajectories = denoised(expression, unwanted, regulators, nothing, nothing, kinetics)
    model = replace(model, unwanted=unwanted, points=points, kinetics=kinetics)
    model = with_genes_judged(replace(model, trajectories=trajectories))
    if not expression.grid.has_time:
        return model
    some = points.means.take(model.surveyed(constants.SURVEYED_GENES), 1)
    model = replace(model, stimuli=stimuli.learn_window(model.kinetic_design, some))
    return _with_first_half_life(runner, model, settings)


def _with_first_half_life(runner: Runner, model: Model, settings: Settings) -> Model:
    """A fit holds on to the kinetics that it was made under, so the loop starts from the best."""
    design, some = model.kinetic_design, model.surveyed(constants.TRIAL_GENES)
    runner.expect(len(constants.FIRST_HALF_LIVES) * len(some))
    job = Job("half-life", design, model.edge_prior, some, settings)
    trials = list(runner.map(job.stage, _try, job, constants.FIRST_HALF_LIVES, work=len(some)))
    # Trials that are nearly as good share the say, so that no trifle decides between them.
    evidence = np.concatenate([trial["evidence"] for trial in trials]) / len(some)
    logs = np.log([trial["lags"] for trial in trials])
    half_life, delay = np.exp(np.average(logs, 0, np.exp(evidence - evidence.max())))
    return replace(model, kinetics=replace(design.kinetics, half_life=half_life, delay=delay))


def _try(job: Job, half_life: float) -> Arrays:
    """Fit under one half-life. Return the half-life and delay that follow, and their evidence."""
    assert isinstance(job.design, KineticDesign)
    design = replace(job.design, kinetics=job.design.kinetics.with_half_life(half_life))
    trial = Job(f"{job.stage} {half_life}", design, job.edge_prior, job.targets, job.settings)
    rows = np.arange(len(job.targets))
    fit = Fit.joined([solve(trial, Task(design.classes[0], 0, len(rows), None))], rows)
    kinetics, evidence = decay.shared_kinetics(design, job.targets, fit, rows)
    return {
        "lags": np.array([kinetics.half_life, kinetics.delay]),
        "evidence": np.array([evidence]),
    }
