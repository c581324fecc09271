"""Run pure tasks on threads or on a Dask cluster, with checkpoints and progress."""

import os
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager
from itertools import repeat
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np

from grn.data_loaders.errors import InputError
from grn.execution import checkpoint as checkpoints
from grn.execution.blas import one_blas_thread
from grn.execution.checkpoint import Arrays, Checkpoint
from grn.execution.progress import Progress
from grn.execution.resources import usable_cores
from grn.execution.workers import TaskFunction, Threads, Wait, Workers

# Enough that one slow task leaves no worker idle, and few enough that results do not pile up.
TASKS_AHEAD_PER_WORKER = 4
REUSED_BYTES = 31 * 2**20  # glibc learns nothing from a block of over 32 MiB


class _Started(NamedTuple):
    wait: Wait
    work: float
    key: str
    resumed: bool


class Runner:
    """Maps functions over tasks. `open_runner` makes one."""

    def __init__(
        self, jobs: int, workers: Workers, checkpoint: Checkpoint | None, progress: Progress
    ) -> None:
        self.jobs = jobs
        self._workers = workers
        self._checkpoint = checkpoint
        self._progress = progress

    def expect(self, work: float) -> None:
        """Add to the total that progress counts toward."""
        self._progress.expect(work)

    def map(
        self,
        stage: str,
        function: TaskFunction,
        shared: Any,
        tasks: Iterable[Any],
        *,
        work: float | Iterable[float] = 1,
    ) -> Iterator[Arrays]:
        """Yield `function(shared, task)` for each task, in order. An error in one ends them all.

        `function` is pure and at module level, and `stage` is unique in the run. `work` is one
        number for every task, or one for each. Tasks are drawn only a few ahead of the results.
        """
        amounts = work if isinstance(work, Iterable) else repeat(work)
        started: deque[_Started] = deque()
        with one_blas_thread():  # again, for a BLAS that came with the function's module
            for index, (task, amount) in enumerate(zip(tasks, amounts, strict=False)):
                key, saved = self._look_up(stage, index, task)
                wait = self._workers.start(function, shared, task) if saved is None else saved.copy
                started.append(_Started(wait, amount, key, resumed=saved is not None))
                while len(started) >= TASKS_AHEAD_PER_WORKER * self._workers.count():
                    yield self._finish(started.popleft())
            while started:
                yield self._finish(started.popleft())

    def _look_up(self, stage: str, index: int, task: Any) -> tuple[str, Arrays | None]:
        if self._checkpoint is None:
            return "", None
        # The task is part of the key, so a run that cuts its blocks otherwise takes no wrong one.
        key = checkpoints.fingerprint(stage, index, task)
        return key, self._checkpoint.load(key)

    def _finish(self, task: _Started) -> Arrays:
        result = task.wait()
        if self._checkpoint is not None and not task.resumed:
            self._checkpoint.save(task.key, result)
        self._progress.advance(task.work, resumed=task.resumed)
        return result


@contextmanager
def open_runner(
    jobs: int | None = None,
    client: Any = None,
    scheduler: str | None = None,
    checkpoint: str | os.PathLike[str] | None = None,
    fingerprint: str = "",
    progress: bool | None = None,
) -> Iterator[Runner]:
    """Provide a runner on `jobs` threads, or on the cluster of a Dask `client` or `scheduler`.

    `fingerprint` stands for the data and the settings: blocks saved under another are not taken.
    """
    if jobs is not None and not (isinstance(jobs, Integral) and jobs >= 1):
        raise InputError(f"jobs is {jobs!r}; give 1 or more, or leave it out to use every core.")
    if sum(choice is not None for choice in (jobs, client, scheduler)) > 1:
        raise InputError(
            "Give only one of jobs, scheduler and client: jobs counts threads on this machine, "
            "and a cluster's workers set their own."
        )
    jobs = int(jobs or usable_cores())
    # glibc gives freed arrays back to the system, which must clear them anew for the next block.
    # Once it has freed one this large, it keeps the smaller ones (mallopt(3), M_MMAP_THRESHOLD).
    np.empty(REUSED_BYTES, np.uint8)
    with ExitStack() as stack:
        stack.enter_context(one_blas_thread())
        workers: Workers
        if client is None and scheduler is None:
            workers = Threads(jobs)
        else:
            from grn.execution.cluster import Cluster

            workers = Cluster(client, scheduler)
        stack.callback(workers.close)
        saved = None if checkpoint is None else Checkpoint(checkpoint, fingerprint)
        yield Runner(jobs, workers, saved, stack.enter_context(closing(Progress(progress))))
