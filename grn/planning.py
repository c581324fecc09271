"""Choose the kinetics from the evidence: the window, the timing, the decay and the noise."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import product

import numpy as np

from grn import rounds
from grn.arrays import Floats, Ints
from grn.design import factors, kinetic, pushes
from grn.design.denoise import Paths, as_measured, filled
from grn.design.filters import Noise, misfit
from grn.design.kinetic import LAGGED, PREVIOUS, SAME_TIME, Kinetics
from grn.design.levels import Levels
from grn.execution.checkpoint import Arrays
from grn.execution.runner import Runner
from grn.priors import Knowledge
from grn.settings import Settings

PROBES = (32, 96)  # the fewest and the most targets on which the choices are compared
WINDOW_PROBES = 100
SHORTEST, LONGEST = 0.25, 16.0  # half-lives, in median steps, about which the evidence is taken
REFINEMENTS = 2  # of the window and the noise, each given the fit under the last
FASTEST = 0.2  # a shorter half-life leaves no lag that the samples could show
STRETCH = 0.7  # doublings
HALF_LIFE_PRIOR = 0.3  # nats for each target, at twice or half the usual
MARGIN = 1.5  # nats for each target
NOISE_MARGIN = 0.02  # nats for each point, which other noise must gain over the usual
NOISES = [
    Noise(*values)
    for values in product((0.3, 0.5, 0.7, 0.9), (0.03, 0.15, 0.3, 0.55, 0.85), (1.0, 6.0, 36.0))
]


@dataclass(frozen=True)
class _Trial:
    levels: Levels
    paths: Paths
    probes: Ints
    knowledge: Knowledge
    settings: Settings


def plan(
    runner: Runner,
    levels: Levels,
    paths: Paths,
    targets: Ints,
    knowledge: Knowledge,
    settings: Settings,
) -> Kinetics:
    probes = rounds.spread_over(targets, int(np.clip(len(targets) // 6, *PROBES)))
    trial = _Trial(levels, paths, probes, knowledge, settings)
    tried: dict[Kinetics, Arrays] = {}

    def evidence(*choices: Kinetics) -> list[float]:
        new = [choice for choice in choices if choice not in tried]
        runner.expect(len(new) * len(trial.probes))
        results = runner.map(f"plan {len(tried)}", _try, trial, new, work=len(trial.probes))
        tried.update(zip(new, results, strict=True))
        return [float(tried[choice]["evidence"]) for choice in choices]

    best = Kinetics(SAME_TIME, 0.0)
    if levels.clock.has_time:
        values = filled(levels, rounds.spread_over(targets, WINDOW_PROBES))
        first = Kinetics(window=pushes.learn_window(values, levels, Noise()))
        for _ in range(REFINEMENTS):
            evidence(first)
            noise = learn_noise(tried[first]["residuals"], levels)
            window = pushes.learn_window(tried[first]["unregulated"], levels, noise)
            first = replace(first, window=window, noise=noise)
        best = _choose_timing(first, evidence)
    else:
        evidence(best)
    residuals = max(tried.values(), key=lambda result: float(result["evidence"]))["residuals"]
    white = kinetic.decorrelate(residuals, levels, best.noise)[0]
    hidden = factors.hidden_share(factors.sureness(white), same_time=best.timing == SAME_TIME)
    # Where hidden factors rule, the samples are worth only as many as the data have directions.
    worth = factors.sureness(factors.standardise(filled(levels, trial.probes).T)) ** hidden
    return replace(best, hidden_share=hidden, sureness=worth)


def learn_noise(residuals: Floats, levels: Levels) -> Noise:
    """The noise of highest likelihood, where each target has a variance of its own."""
    counts = np.repeat(levels.replicates[:, None], residuals.shape[1], axis=1)

    # Well-explained targets are those whose edges can be found, so their noise matters most.
    weights = (1 - residuals.var(axis=0)).clip(0.01) ** 3

    def evidence(noise: Noise) -> float:
        squares, log_determinants = misfit(residuals, levels.clock, noise, counts)
        deviances = len(residuals) * np.log(squares + 1e-12) + log_determinants
        usual = replace(noise, start=1.0) == Noise()
        return NOISE_MARGIN * len(residuals) * usual - np.average(deviances, weights=weights) / 2

    return max(NOISES, key=evidence)


def _choose_timing(first: Kinetics, evidence: Callable[..., list[float]]) -> Kinetics:
    """Lagged terms show direction, so another timing must beat them by a margin."""
    others = [replace(first, timing=PREVIOUS), replace(first, timing=SAME_TIME, half_life=0.0)]
    *_, previous, same_time = evidence(*_around(first), *others)
    lagged, height = _choose_half_life(first, evidence)
    if previous > max(height + MARGIN, same_time):
        return _choose_half_life(others[0], evidence)[0]
    too_fast = lagged.half_life < FASTEST or same_time > height + MARGIN
    return others[1] if too_fast else lagged


def _choose_half_life(
    kinetics: Kinetics, evidence: Callable[..., list[float]]
) -> tuple[Kinetics, float]:
    """Climb by factors of two, fit a parabola, and go somewhat past its peak.

    The peak itself is too short: with little delay, genes that share a regulator or a push
    explain one another, which raises the evidence and makes false edges.
    """
    while True:
        shorter, middle, longer = evidence(*_around(kinetics))
        better = _around(kinetics)[0 if shorter > longer else 2]
        if middle >= max(shorter, longer) or not SHORTEST <= better.half_life <= LONGEST:
            break
        kinetics = better
    bend = max(middle - (shorter + longer) / 2, 1e-9)
    peak = np.clip((longer - shorter) / (4 * bend), -1, 1)
    doublings = peak + STRETCH * bend / (bend + 1)  # flat evidence has no peak to correct
    half_life = kinetics.half_life * 2 ** round(float(doublings), 1)
    return replace(kinetics, half_life=half_life), max(shorter, middle, longer)


def _around(kinetics: Kinetics) -> list[Kinetics]:
    return [replace(kinetics, half_life=kinetics.half_life * factor) for factor in (0.5, 1, 2)]


def _try(trial: _Trial, kinetics: Kinetics) -> Arrays:
    """Fit the probes roughly. Every choice gets the same random numbers."""
    paths = (
        trial.paths if kinetics.timing == LAGGED else as_measured(trial.levels, trial.paths.genes)
    )
    problems = kinetic.build(trial.levels, paths, trial.probes, trial.settings.lags, kinetics)
    job = rounds.Job(
        problems=problems, targets=trial.probes, knowledge=trial.knowledge, settings=trial.settings
    )
    result = rounds.pilot(job, rounds.Task("plan", 0, len(trial.probes)))
    whitening = problems.log_determinant / 2
    unusual = np.log2((kinetics.half_life or Kinetics.half_life) / Kinetics.half_life) ** 2
    return {
        "evidence": np.mean(result["log_posterior"]) - whitening - HALF_LIFE_PRIOR * unusual,
        "residuals": np.ascontiguousarray((problems.observed - result["fitted"]).T),
        "unregulated": np.ascontiguousarray((problems.observed - result["regulated"]).T),
    }
