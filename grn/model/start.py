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
    return _with_first_lags(runner, model, settings)


def _with_first_lags(runner: Runner, model: Model, settings: Settings) -> Model:
    """A fit holds on to the kinetics that it was made under, so the loop starts from the best."""
    design, some = model.kinetic_design, model.surveyed(constants.TRIAL_GENES)
    lags = list(zip(constants.FIRST_HALF_LIVES, constants.FIRST_DEAD_TIMES, strict=True))
    runner.expect(len(lags) * len(some))
    job = Job("half-life", design, model.edge_prior, some, settings)
    trials = list(runner.map(job.stage, _try, job, lags, work=len(some)))
    dead_times = np.array(constants.FIRST_DEAD_TIMES)
    evidence = np.concatenate([trial["evidence"] for trial in trials]) / len(some)
    cost = constants.DEAD_TIME_COST + constants.HEAD_START * len(model.points.means)
    evidence -= dead_times * cost
    dead_time = constants.FIRST_DEAD_TIMES[evidence.argmax()]
    # Trials that are nearly as good share the say, so that no trifle decides between them.
    weights = np.exp(evidence - evidence.max()) * (dead_times == dead_time)
    half_life, delay = np.exp(np.average(np.log([trial["lags"] for trial in trials]), 0, weights))
    kinetics = replace(design.kinetics, half_life=half_life, delay=delay, dead_time=dead_time)
    return replace(model, kinetics=kinetics)


def _try(job: Job, lags: tuple[float, float]) -> Arrays:
    """Fit under a half-life and a dead time. Return the lags that follow, and their evidence."""
    assert isinstance(job.design, KineticDesign)
    half_life, dead_time = lags
    tried = replace(job.design.kinetics.with_half_life(half_life), dead_time=dead_time)
    design, rows = replace(job.design, kinetics=tried), np.arange(len(job.targets))
    trial = Job(f"{job.stage} {half_life}", design, job.edge_prior, job.targets, job.settings)
    fit = Fit.joined([solve(trial, Task(design.classes[0], 0, len(rows), None))], rows)
    found, evidence = decay.shared_kinetics(design, job.targets, fit, rows)
    return {"lags": np.array([found.half_life, found.delay]), "evidence": np.array([evidence])}
