"""BLAS on one thread: tasks already fill the cores, and sums then come out the same anywhere."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from threading import Lock

from threadpoolctl import threadpool_limits

_lock = Lock()
_limits = ExitStack()
_users = 0


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """Limit every BLAS loaded so far.

    The limit belongs to the process and its users overlap, so the last one to leave lifts it.
    """
    global _users
    with _lock:
        _limits.enter_context(threadpool_limits(1, user_api="blas"))
        _users += 1
    try:
        yield
    finally:
        with _lock:
            _users -= 1
            if not _users:
                _limits.close()
