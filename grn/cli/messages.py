"""What the commands say on standard error."""

import logging
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager

import click

from grn.data_loaders.errors import InputError

log = logging.getLogger("grn")


class _Echo(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        erase_progress_bar = "\r\x1b[K" if sys.stderr.isatty() else ""
        label = "Warning: " if record.levelno >= logging.WARNING else ""
        click.echo(f"{erase_progress_bar}{label}{record.getMessage()}", err=True)


@contextmanager
def showing_messages() -> Iterator[None]:
    handler, level = _Echo(), log.level
    log.addHandler(handler)
    log.setLevel(logging.INFO)
    try:
        yield
    finally:
        log.removeHandler(handler)
        log.setLevel(level)


@contextmanager
def explaining_failures() -> Iterator[None]:
    """Turn what a user can mend into one message. Anything else is a bug, and keeps its trace."""
    try:
        yield
    except BrokenPipeError:
        raise  # as in `grn infer ... | head`: click ends quietly
    except InputError as error:
        raise click.ClickException(str(error)) from error
    except OSError as error:
        cause = f"{error.filename}: {error.strerror}." if error.filename else str(error)
        raise click.ClickException(cause) from error
    except MemoryError as error:
        raise click.ClickException(
            "Out of memory. Give the job more, or make it smaller: for `grn infer`, "
            "name fewer --regulators or --targets, or lower --jobs."
        ) from error
    except KeyboardInterrupt:
        raise click.exceptions.Exit(128 + signal.SIGINT) from None
