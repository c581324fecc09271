"""What a runner needs of its workers, and the workers that are threads of this process."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, Protocol

from grn.execution.checkpoint import Arrays

TaskFunction = Callable[[Any, Any], Arrays]
Wait = Callable[[], Arrays]  # blocks until a task ends; returns its result or raises its error


class Workers(Protocol):
    def count(self) -> int:
        """Return how many tasks can run at once."""

    def start(self, function: TaskFunction, shared: Any, task: Any) -> Wait:
        """Queue `function(shared, task)`."""

    def close(self) -> None:
        """Drop the queued tasks, without waiting for those that are running."""


class Threads:
    """Even one job runs off the main thread, which must stay free to hear Ctrl-C."""

    def __init__(self, jobs: int) -> None:
        self._jobs = jobs
        self._pool = ThreadPoolExecutor(jobs, thread_name_prefix="grn")

    def count(self) -> int:
        return self._jobs

    def start(self, function: TaskFunction, shared: Any, task: Any) -> Wait:
        return self._pool.submit(function, shared, task).result

    def close(self) -> None:
        self._pool.shutdown(wait=False, cancel_futures=True)
