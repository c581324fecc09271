"""A command loads its kernels quickly from the cache, or says that it is compiling them."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

import numba
from numba.core import event

from grn.cli.messages import log

# The shortcut below leans on numba's internals. Add a version once the tests pass with it.
SHORTCUT_VERSIONS = {(0, 68)}


@contextmanager
def loading_kernels() -> Iterator[None]:
    with event.install_listener("numba:compile", _Announcer()), ExitStack() as stack:
        if numba.version_info.short in SHORTCUT_VERSIONS:
            stack.enter_context(_without_compiler_setup())
        yield


class _Announcer(event.Listener):
    """Explains the wait, once, if numba finds a kernel missing from its cache."""

    said = False

    def on_start(self, event: Any) -> None:
        if not self.said:
            self.said = True
            log.info(
                "Compiling for this machine, which can take a minute. %s",
                "Later runs skip this."
                if event.data["dispatcher"].stats.cache_path
                else "To skip this in later runs, set NUMBA_CACHE_DIR to a writable folder.",
            )

    def on_end(self, event: Any) -> None:
        pass


@contextmanager
def _without_compiler_setup() -> Iterator[None]:
    """Load cached kernels without setting up the whole compiler, a fifth of a small run's time.

    Compiled code needs only numba's runtime. The compiler sets itself up if it is ever called.
    """
    from numba.core.caching import Cache
    from numba.core.runtime import rtsys

    def load_overload(cache: Any, signature: Any, context: Any) -> Any:
        rtsys.initialize(context)
        with cache._guard_against_spurious_io_errors():
            return cache._load_overload(signature, context)

    usual, Cache.load_overload = Cache.load_overload, load_overload  # type: ignore[method-assign]
    try:
        yield
    finally:
        Cache.load_overload = usual  # type: ignore[method-assign]
