"""What a program may do to its process, and a library may not."""

import gc
import logging
import os
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def as_program() -> Iterator[None]:
    """Start and end quickly, and clean up when told to terminate."""
    # grn uses one BLAS thread, and the rest would only spin as each library loads.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Imports make many objects that live to the end, and the collector would keep visiting them.
    gc.set_threshold(1_000_000)
    # Dask logs a trace of its own when it loses the scheduler, which grn explains in a line.
    logging.getLogger("distributed.client").disabled = True
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        yield
    finally:
        gc.freeze()  # spares the collections at exit, which take longer than a small run


@contextmanager
def stopping_at_once() -> Iterator[None]:
    """Let Ctrl-C end the process outright, around work that leaves nothing to clean up.

    A KeyboardInterrupt would wait for the compiler or a kernel, and LLVM's callbacks swallow it.
    """
    # The system delivers no signal to a container's first process unless that has a handler.
    if threading.current_thread() is not threading.main_thread() or os.getpid() == 1:
        yield
        return
    heard = [n for n in (signal.SIGINT, signal.SIGTERM) if callable(signal.getsignal(n))]
    handlers = {number: signal.signal(number, signal.SIG_DFL) for number in heard}
    try:
        yield
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)
