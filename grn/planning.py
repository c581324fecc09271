"""Choose the kinetics from the evidence: the window, the timing, the decay and the noise."""

from dataclasses import dataclass, replace
from itertools import product

import numpy as np

from grn import rounds
from grn.arrays import Floats, Ints
from grn.design import factors, kinetic, pushes
from grn.design.denoise import Paths, filled
from grn.design.filters import Noise, misfit
from grn.design.kinetic import LAGGED, PREVIOUS, SAME_TIME, Kinetics
from grn.design.levels import Levels
from grn.execution.checkpoint import Arrays
from grn.execution.runner import Runner
from grn.priors import Knowledge
from grn.settings import Settings

PROBES = 32  # targets on which the choices are compared
WINDOW_PROBES = 200
HALF_LIVES = (0.18, 0.35, 0.7, 1.4, 2.8)  # in median steps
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
    trial = _Trial(levels, paths, _spread_over(targets, PROBES), knowledge, settings)
    tried: dict[Kinetics, Arrays] = {}

    def best_of(*choices: Kinetics) -> Kinetics:
        new = [choice for choice in choices if choice not in tried]
        runner.expect(len(new) * len(trial.probes))
        results = runner.map(f"plan {len(tried)}", _try, trial, new, work=len(trial.probes))
        tried.update(zip(new, results, strict=True))
        return max(choices, key=lambda choice: float(tried[choice]["evidence"]))

    if levels.clock.has_time:
        values, best = filled(levels, _spread_over(targets, WINDOW_PROBES)), Kinetics()
        window = pushes.learn_window(values, levels.clock, levels.replicates, best.half_life)
        best = best_of(replace(best, window=window))
        best = replace(best, noise=learn_noise(tried[best]["residuals"], levels))
        same_time = replace(best, timing=SAME_TIME, half_life=0.0)
        best = best_of(best, replace(best, timing=PREVIOUS), same_time, *_neighbours(best))
        while (better := best_of(best, *_neighbours(best))) != best:
            best = better
    else:
        best = best_of(Kinetics(SAME_TIME, 0.0))
    white = kinetic.decorrelate(tried[best]["residuals"], levels, best.noise)[0]
    return replace(best, sureness=factors.sureness(white))


def learn_noise(residuals: Floats, levels: Levels) -> Noise:
    """The noise of highest likelihood, where each target has a variance of its own."""
    counts = np.repeat(levels.replicates[:, None], residuals.shape[1], axis=1)

    def deviance(noise: Noise) -> float:
        squares, log_determinants = misfit(residuals, levels.clock, noise, counts)
        return float(np.sum(len(residuals) * np.log(squares + 1e-12) + log_determinants))

    return min(NOISES, key=deviance)


def _neighbours(kinetics: Kinetics) -> list[Kinetics]:
    if kinetics.timing == SAME_TIME:
        return [replace(kinetics, timing=LAGGED, half_life=HALF_LIVES[0])]
    place = HALF_LIVES.index(kinetics.half_life)
    near = HALF_LIVES[max(place - 1, 0) : place + 2]
    return [replace(kinetics, half_life=half_life) for half_life in near]


def _spread_over(targets: Ints, count: int) -> Ints:
    return targets[np.linspace(0, len(targets) - 1, min(count, len(targets))).astype(int)]


def _try(trial: _Trial, kinetics: Kinetics) -> Arrays:
    """Fit the probes roughly. Every choice gets the same random numbers."""
    problems = kinetic.build(trial.levels, trial.paths, trial.probes, trial.settings.lags, kinetics)
    job = rounds.Job(
        problems=problems, targets=trial.probes, knowledge=trial.knowledge, settings=trial.settings
    )
    result = rounds.pilot(job, rounds.Task("plan", 0, len(trial.probes)))
    whitening = kinetic.TEMPERATURE * problems.log_determinant / 2
    return {
        "evidence": np.sum(result["log_posterior"] - whitening),
        "residuals": np.ascontiguousarray((problems.observed - result["fitted"]).T),
    }
