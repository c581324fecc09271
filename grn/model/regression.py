"""One round: solve every target's regression, in blocks. A block is pure, so it runs anywhere."""

import zlib
from dataclasses import dataclass, field, replace
from functools import lru_cache
from importlib import import_module
from threading import Lock
from typing import Any, NamedTuple

import numpy as np

from grn.arrays import Floats, Ints
from grn.design.problems import Design, Problems
from grn.execution.checkpoint import Arrays
from grn.execution.runner import Runner
from grn.model.direction import lead_scores
from grn.model.edge_prior import EdgePrior
from grn.model.fit import Fit, posterior_log_odds
from grn.selection.problem import Block, Gram, Solution
from grn.settings import METHODS, Settings

BLOCK_CELLS = 2**21  # targets x columns in one block
LEADING = 12  # edges of a target that a rough fit keeps
USUAL_GENES, MOST_EFFORT = 200, 8.0  # with fewer genes each is sampled longer, with more shorter
MATRICES_KEPT = 2  # one class's last blocks run beside the next one's first


class _Matrices:
    """The classes' regressions, each built once by whichever thread needs it first."""

    def __init__(self) -> None:
        self._lock, self._slots = Lock(), dict[int, tuple[Lock, list[Problems]]]()

    def get(self, design: Design, targets: Ints) -> Problems:
        with self._lock:
            lock, slot = self._slots.setdefault(int(targets[0]), (Lock(), []))
            if len(self._slots) > MATRICES_KEPT:
                del self._slots[next(iter(self._slots))]
        with lock:
            if not slot:
                slot.append(design.build(targets))
        return slot[0]

    def __reduce__(self) -> tuple[Any, ...]:
        return _Matrices, ()


@dataclass(frozen=True)
class Job:
    """What all the blocks of a round share."""

    stage: str  # unique in a run; the seeds depend on it
    design: Design
    edge_prior: EdgePrior
    targets: Ints  # rising
    settings: Settings
    rough: bool = True
    kept: int = LEADING  # edges of each target
    matrices: _Matrices = field(default_factory=_Matrices)


class Task(NamedTuple):
    number: int  # of the class
    start: int  # among its targets
    stop: int
    state: Ints | None


def regress(runner: Runner, job: Job, start: Ints | None = None) -> Fit:
    """`start` is the `state` of an earlier fit of the same targets."""
    classes = job.design.classes[job.targets]
    # Never a matter of the workers, so that their number cannot change a result.
    size = np.clip(min(BLOCK_CELLS // job.design.columns, max(-(-len(classes) // 4), 16)), 1, 64)
    tasks = []
    for number in np.unique(classes).tolist():
        own = np.flatnonzero(classes == number)
        for first in range(0, len(own), size):
            rows = own[first : first + size]
            state = None if start is None else start[rows]
            tasks.append(Task(number, first, first + len(rows), state))
    work = [task.stop - task.start for task in tasks]
    blocks = list(runner.map(job.stage, solve, job, tasks, work=work))
    return Fit.joined(blocks, np.argsort(np.argsort(classes, kind="stable")))


def solve(job: Job, task: Task) -> Arrays:
    members = job.targets[job.design.classes[job.targets] == task.number]
    problems, span = job.matrices.get(job.design, members), slice(task.start, task.stop)
    block, log_odds = _pose(job, problems, members[span], span, task.state)
    method = import_module(f"grn.selection.{METHODS[job.settings.method].module}")
    solution: Solution = method.solve(block, job.settings)

    edges, inputs, count = problems.edge_columns, problems.inputs, problems.regulators
    shared = inputs.shape[1]
    allowed, coefficients = log_odds > -np.inf, solution.coefficients
    score = np.where(allowed, solution.score[:, :count], -1)
    indices = np.argpartition(score, -min(job.kept, count), axis=1)[:, -job.kept :]
    at = np.arange(len(score))[:, None], np.sort(indices, axis=1)
    stimulated = coefficients[:, edges:shared] @ inputs[:, edges:].T
    if problems.points is not None:  # the own lags
        stimulated[:, problems.points] += coefficients[:, shared:] @ block.gram.columns[shared:]
    points = slice(None if job.edge_prior.decoy_genes is None else 0)  # no course beside decoys
    regulated = coefficients[:, :edges].astype(inputs.dtype) @ inputs[points, :edges].T
    by_term = coefficients[:, :edges].reshape(len(score), count, problems.width)
    fit = Fit(
        indices=at[1].astype(np.int32),
        score=score[at],
        support=solution.support[at] * allowed[at],
        coefficients=by_term[at].astype(np.float32),
        regulated=regulated.astype(float),
        stimulated=stimulated,
        stimulus_support=solution.support[:, count : count + shared - edges].astype(np.float32),
        state=solution.state,
    )
    units = problems.units[span, None]
    if len(job.edge_prior.network.targets) and job.rough and job.settings.method == "mc3":
        numbers, *pairs = job.edge_prior.network.watched(members[span])
        at_pairs = pairs[0], pairs[1]
        effects = np.einsum("ew,ew->e", by_term[at_pairs], problems.slopes[pairs[1]])
        log_bayes = _log_bayes_factors(solution, log_odds, at_pairs)
        fit = replace(fit, watched={"numbers": numbers, "log_bayes": log_bayes, "effects": effects})
    if not job.rough:
        residuals = block.responses - coefficients @ block.gram.columns
        fit = replace(
            fit,
            effect=np.einsum("tew,tew->te", by_term[at], problems.slopes[at[1]]) * units,
            lead=lead_scores(problems, residuals, problems.sample_sizes[span], by_term[at], at[1]),
            edge_columns={name: values[at] for name, values in solution.edge_columns.items()},
            diagnostics=solution.diagnostics,
            curves=solution.curves,
        )
    return fit.to_arrays()


def _pose(
    job: Job, problems: Problems, targets: Ints, span: slice, state: Ints | None
) -> tuple[Block, Floats]:
    """The block as a method sees it, and the prior log odds of its edges."""
    prior, gram, starts = job.edge_prior, problems.gram, problems.starts
    of_edges = prior.log_odds(targets)
    log_odds = np.hstack([of_edges, np.tile(problems.nuisance_log_odds, (len(targets), 1))])
    if problems.own_lags is not None:
        gram, log_odds = _with_own_pasts(gram, log_odds, problems.own_lags[span], targets, prior)
        starts, state = np.arange(0, len(gram.columns) + 1, problems.width), None
    nuisance = np.arange(len(starts) - 1) >= problems.regulators
    block = Block(
        gram=gram,
        responses=problems.responses[span],
        starts=starts,
        nuisance=nuisance,
        log_odds=log_odds,
        flat_log_odds=prior.baseline,
        seeds=seeds(job.settings.seed, job.stage, len(prior.index_of))[targets],
        folds=problems.folds,
        groups=_groups(prior, len(nuisance)),
        state=None if state is None else _still_allowed(state, starts, log_odds),
        scaled_prior=problems.scaled_prior,
        sample_sizes=problems.sample_sizes[span],
        rough=job.rough,
        effort=min(USUAL_GENES / len(prior.index_of), MOST_EFFORT),
    )
    return block, of_edges


def _still_allowed(state: Ints, starts: Ints, log_odds: Floats) -> Ints:
    """The active columns, less those that an update of the model has since ruled out."""
    terms = (np.searchsorted(starts, state, side="right") - 1).clip(0, len(starts) - 2)
    stays = (state >= 0) & (state < starts[-1]) & (np.take_along_axis(log_odds, terms, 1) > -np.inf)
    return np.take_along_axis(np.where(stays, state, -1), np.argsort(~stays, kind="stable"), 1)


def _with_own_pasts(
    gram: Gram, log_odds: Floats, pasts: Floats, targets: Ints, prior: EdgePrior
) -> tuple[Gram, Floats]:
    """A target's own past is a candidate like any other, but makes no edge.

    A target that is not among the regulators gets a further term.
    """
    own = prior.index_of[targets]
    log_odds[own >= 0, own[own >= 0]] = prior.baseline
    others = np.flatnonzero(own < 0)
    if len(others) == 0:
        return gram, log_odds
    columns = np.vstack([gram.columns, *pasts[others]])
    further = np.where(np.arange(len(own))[:, None] == others, prior.baseline, -np.inf)
    return Gram(columns, 0), np.hstack([log_odds, further])


def _groups(prior: EdgePrior, terms: int) -> Ints | None:
    """The decoys' groups mirror the user's, and each nuisance term is a group of its own."""
    groups = prior.groups
    if groups is None:
        return None
    if prior.decoy_genes is not None:
        groups = np.r_[groups, groups + groups.max() + 1]
    return np.r_[groups, groups.max() + 1 + np.arange(terms - len(groups))]


def _log_bayes_factors(solution: Solution, log_odds: Floats, at: tuple[Ints, Ints]) -> Floats:
    """The posterior odds of some edges by MC3, over their prior odds."""
    return np.where(
        log_odds[at] > -np.inf, posterior_log_odds(solution.score[at]) - log_odds[at], 0
    )


@lru_cache(maxsize=4)
def seeds(seed: int, stage: str, count: int) -> Ints:
    """One seed for each of the first genes, which depends on nothing but the stage and the gene."""
    sequence = np.random.SeedSequence([seed, zlib.crc32(stage.encode())])
    return sequence.generate_state(count).astype(np.int64)
