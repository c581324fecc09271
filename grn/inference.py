"""Infer a network: read, plan, solve in rounds, estimate the errors, select."""

import logging
import os
from dataclasses import asdict, fields, replace
from typing import Any

import numpy as np

from grn import error_rates, priors, rounds
from grn.assembly import assemble
from grn.candidates import resolve
from grn.checks import check_run, usable_targets
from grn.design.decoys import shuffler_for
from grn.design.levels import levels_of
from grn.execution.checkpoint import fingerprint
from grn.execution.runner import Runner, open_runner
from grn.inputs import read_expression
from grn.model import Model, prepare
from grn.network import Network
from grn.settings import METHODS, Settings
from grn.summary import describe
from grn.version import __version__

log = logging.getLogger("grn")

SURVEYS = 4  # rounds that only feed the hub prior


def infer(
    data: Any,
    *,
    regulators: Any = None,
    targets: Any = None,
    groups: Any = None,
    prior: Any = None,
    jobs: int | None = None,
    client: Any = None,
    scheduler: str | None = None,
    checkpoint: str | os.PathLike[str] | None = None,
    progress: bool | None = None,
    **options: Any,
) -> Network:
    """Infer which genes regulate which.

    `data` is a path, several paths, a DataFrame, an AnnData or a TimeCourse. `regulators` is a
    file, a list, or a dict with a list for each target. The other options are the fields of
    `grn.settings.Settings` (method, design, lags, seed, fdr, ...) and of `grn.reading.Reading`
    (samples, scale, knockouts, ...), and have the names and defaults of `grn infer`'s.
    """
    settings = Settings(
        **{f.name: options.pop(f.name) for f in fields(Settings) if f.name in options}
    )
    course = read_expression(data, **options)
    candidates = resolve(course, regulators=regulators, targets=targets, groups=groups, prior=prior)
    levels = levels_of(course, take_root=settings.design == "kinetic")
    knowledge = priors.gather(course, levels, candidates)
    responses = usable_targets(course, levels, candidates, knowledge)
    notes = check_run(course, levels, candidates, settings, jobs)
    log.info("%s", describe(course, candidates, short=True))

    shuffler = shuffler_for(levels, course.perturbed >= 0)
    shares = METHODS[settings.method].shares_evidence and settings.design == "kinetic"
    run = (
        ""
        if checkpoint is None
        else fingerprint(
            course.values,
            course.series,
            course.times,
            course.perturbed,
            course.genes,
            course.scale,
            knowledge,
            responses,
            candidates.groups,
            settings.without_selection(),
        )
    )
    with open_runner(jobs, client, scheduler, checkpoint, run, progress) as runner:
        draws = 0 if shuffler is None else error_rates.draws_for(len(responses))
        runner.expect(len(responses) * (1 + draws + shares * SURVEYS))
        model = prepare(
            runner, levels, responses, knowledge, _group_numbers(candidates, knowledge), settings
        )
        hubs, state = _learn_hubs(runner, model) if shares else (None, None)
        final = rounds.run_round(runner, "final", rounds.conclude, model.job, hubs, state)
        decoys = shuffler and error_rates.decoy_scores(runner, model, shuffler, hubs)

    network = assemble(course, candidates, model, final, decoys).select(**settings.selection())
    return replace(
        network,
        settings={
            "version": __version__,
            **{k: v for k, v in asdict(settings).items() if v is not None},
            **network.settings,
        },
        data_summary=describe(course, candidates),
        notes=tuple(notes),
    )


def _learn_hubs(runner: Runner, model: Model):
    job, last = model.job, model.survey
    exposures = job.knowledge.exposures(job.targets)
    power = priors.HUB_POWER * (1 - model.design.hidden_share)
    hubs = state = None
    for number in range(SURVEYS if power else 0):
        if number or last is None:
            last = rounds.run_round(runner, f"survey {number}", rounds.survey, job, hubs, state)
        hubs = priors.Hubs(last["totals"], exposures, last["places"], last["shares"], power)
        state = last.get("state")
    return hubs, state


def _group_numbers(candidates, knowledge):
    if candidates.groups is None:
        return None
    labels = np.arange(len(knowledge.place_of))
    for genes in candidates.groups.values():
        labels[genes] = genes[0]
    return np.unique(labels[knowledge.regulators], return_inverse=True)[1]
