"""q-values, from decoys that compete with the real regulators. They serve every method."""

from dataclasses import replace

import numpy as np

from grn import rounds
from grn.arrays import Floats
from grn.design.decoys import Shuffler
from grn.design.problems import Problems
from grn.execution.runner import Runner
from grn.model import Model
from grn.priors import Hubs
from grn.selection.problem import Gram

DECOY_FITS, MOST_DRAWS = 100, 20


def draws_for(targets: int) -> int:
    """Small networks pool several draws, or no count of decoys could show a low error rate."""
    return min(-(-DECOY_FITS // targets), MOST_DRAWS)


def decoy_scores(runner: Runner, model: Model, shuffler: Shuffler, hubs: Hubs | None) -> Floats:
    """Draws x scores: what the best decoys of every target score beside the real regulators."""
    job, scores = model.job, []
    for draw in range(draws_for(len(job.targets))):
        stage = f"decoys {draw}"
        rng = np.random.default_rng(rounds.seeds(job.settings.seed, stage, 4))
        decoys = model.build(shuffler.decoys(model.paths, rng))
        contest = replace(
            job,
            problems=_side_by_side(job.problems, decoys),
            dense=model.dense_fit(job.problems, decoys),
            decoy_genes=rng.permutation(len(job.knowledge.place_of)),
        )
        del decoys
        scores.append(
            rounds.run_round(runner, stage, rounds.challenge, contest, hubs)["score"].ravel()
        )
    return np.array(scores)


def _side_by_side(real: Problems, decoys: Problems) -> Problems:
    edge = real.regulators * real.width
    columns = np.vstack([real.gram.columns[:edge], decoys.gram.columns])
    return replace(
        real, gram=Gram(columns, len(real.responses) // 8), regulators=2 * real.regulators
    )


def q_values(scores: Floats, decoys: Floats, probabilities: Floats | None = None) -> Floats:
    """For scores in falling order, the least false discovery rate at which each is selected."""
    pooled = np.sort(decoys, axis=None)
    by_chance = (1 + len(pooled) - np.searchsorted(pooled, scores)) / len(decoys)
    selected = np.searchsorted(-scores, -scores, side="right")
    rates = by_chance / selected
    return np.where(scores > 0, np.minimum.accumulate(rates[::-1])[::-1].clip(max=1), 1.0)
