"""One iteration's updates, in their order. Each estimate has a module of its own."""

from dataclasses import replace

import numpy as np

from grn import constants
from grn.arrays import Floats, Ints
from grn.design.filters import relax
from grn.design.kinetic import KineticDesign, Kinetics
from grn.design.stimuli import Stimuli
from grn.model import decay, noise, stimuli
from grn.model.denoising import denoised
from grn.model.fit import Fit
from grn.model.hubs import Hubs
from grn.model.model import Model
from grn.model.probes import first_probes
from grn.model.ridge import hidden_share
from grn.model.unwanted import update_unwanted
from grn.preprocess.responding import analyse_variance


def update(model: Model, fit: Fit, iteration: int) -> Model:
    """Learn every part of the kinetic model anew from a fit of its genes."""
    expression, genes = model.expression, model.genes
    driven = model.kinetic_design.driven(genes, fit.regulated.T, fit.stimulated.T)
    residuals = model.points.means.take(genes, 1) - driven
    some = np.searchsorted(genes, model.surveyed(constants.SURVEYED_GENES))
    kinetics, felt = _dynamics(model.kinetic_design, genes, fit, some, residuals.take(some, 1))
    whiten = model.kinetic_design.whitener(kinetics.noise)

    fitted = np.zeros(model.points.means.shape)
    fitted[:, genes] = driven + whiten.shared(residuals)
    unwanted = update_unwanted(expression, model.unwanted, fitted, kinetics.noise)
    points = unwanted.points(expression)
    offsets, regulators = whiten.offsets(points.means - fitted), model.edge_prior.regulators

    # Later fits take up more of the factors through proxies, so the earlier ones keep their say.
    hidden = _hidden_share(model, whiten(residuals.take(some, 1)))
    hidden = (iteration * model.hidden_share + hidden) / (iteration + 1)
    model = replace(
        model,
        kinetics=kinetics,
        stimuli=felt,
        unwanted=unwanted,
        points=points,
        trajectories=denoised(expression, unwanted, regulators, fitted, offsets, kinetics),
        hidden_share=hidden,
    )
    prior = replace(model.edge_prior, hubs=_hubs(model, fit))
    return with_genes_judged(replace(model, edge_prior=prior))


def _dynamics(
    design: KineticDesign, genes: Ints, fit: Fit, some: Ints, residuals: Floats
) -> tuple[Kinetics, Stimuli]:
    """The decay, the noise and the stimuli. `residuals` are those of `some` rows of the fit."""
    grid, kinetics = design.expression.grid, design.kinetics
    if grid.has_time:
        kinetics = decay.shared_kinetics(design, genes[some], fit, some)[0]
        kinetics = decay.with_dead_time(replace(design, kinetics=kinetics), genes[some], fit, some)
        kinetics = decay.own_kinetics(replace(design, kinetics=kinetics), genes, fit)
    shared = noise.learn_noise(replace(design, kinetics=kinetics), genes[some], residuals)
    kinetics = replace(kinetics, noise=shared)
    if not grid.has_time:
        return kinetics, design.stimuli
    stimulated = relax(fit.stimulated[some].T, grid, kinetics.half_life, stepwise=True)
    felt = stimuli.learn_frequencies(design, fit.stimulus_support)
    design = replace(design, kinetics=kinetics, stimuli=felt)
    return kinetics, stimuli.learn_window(design, residuals + stimulated)


def _hidden_share(model: Model, innovations: Floats) -> float:
    expression = model.expression
    if expression.cells:  # it is the ridge fit that reads their scatter
        return 1.0
    intact = expression.grid.timed | (expression.perturbed[expression.firsts] < 0)  # no knockouts
    induced = model.unwanted.factors.scores.shape[1] / len(expression.genes) ** 2
    return hidden_share(innovations[intact], induced)


def _hubs(model: Model, fit: Fit) -> Hubs | None:
    prior, genes, weight = model.edge_prior, model.genes, model.hub_weight
    if weight == 0:
        return None
    shape = len(prior.index_of), fit.indices.shape[1]
    indices, support = np.zeros(shape, int), np.zeros(shape)
    is_target = np.isin(genes, model.targets)
    indices[genes] = fit.indices
    support[genes] = fit.support * (is_target & (prior.first_probe[genes] == genes))[:, None]
    return Hubs.counted(indices, support, prior.exposures(genes[is_target]), weight)


def with_prior_weight(model: Model, fit: Fit) -> Model:
    prior = model.edge_prior
    if not fit.watched:
        return model
    network = prior.network.weighed(fit.watched, prior.baseline)
    return replace(model, edge_prior=replace(prior, network=network))


def with_genes_judged(model: Model) -> Model:
    """Find the genes that do not respond, and those that are second probes of others."""
    expression, unwanted, prior = model.expression, model.unwanted, model.edge_prior
    # Factors were fitted to the scatter between replicates, which looks too small without them.
    points = expression.gather(unwanted.with_factors(expression), unwanted.sample_weights[:, None])
    repeats = 0 if expression.cells else points.repeats[0]  # their scatter is no measure of noise
    weights: Floats = points.weights[:, 0] / expression.copies[expression.firsts]
    chances, signal = analyse_variance(points.means, weights, points.scatter, repeats)
    first_probe: Ints = np.arange(len(chances))
    if not expression.cells:  # there, genes that move together in every sample are what is sought
        first_probe = first_probes(unwanted.errors(expression), prior.regulators)
    knocked = prior.regulators[prior.knocked]
    first_probe[knocked] = knocked  # its knockout tells it apart
    chances[knocked] = signal[knocked] = 1  # and moves it, whatever it does by itself
    responding, clarity = (np.log(each / each.max()) for each in (chances, signal.clip(0.01)))
    prior = replace(prior, first_probe=first_probe, responding=responding, clarity=clarity)
    return replace(model, edge_prior=prior, responding=chances, signal=signal)
