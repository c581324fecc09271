"""The share of a run that is done, and the time that remains."""

import sys
from typing import Any

QUIET_SECONDS = 1.0  # a run shorter than this shows no bar


class Progress:
    """A bar on standard error. With `show=None`, it appears only on a terminal."""

    def __init__(self, show: bool | None) -> None:
        self._bar: Any = None
        if show is None:
            show = sys.stderr is not None and sys.stderr.isatty()
        if show:
            from tqdm import tqdm

            self._bar = tqdm(
                total=0,
                bar_format="{percentage:3.0f}% |{bar}| {elapsed} so far, {remaining} left",
                delay=QUIET_SECONDS,
                dynamic_ncols=True,
                leave=False,
                miniters=0,
                smoothing=0.05,  # tasks finish in bursts
            )

    def expect(self, work: float) -> None:
        if self._bar is not None:
            self._bar.total += work

    def advance(self, work: float, *, resumed: bool) -> None:
        if self._bar is None:
            return
        self._bar.total = max(self._bar.total, self._bar.n + work)
        if resumed:  # it took no time, so it must not count toward the speed
            self._bar.n += work
            self._bar.last_print_n += work
            self._bar.initial += work
        else:
            self._bar.update(work)

    def close(self) -> None:
        if self._bar is not None:
            self._bar.close()
