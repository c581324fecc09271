"""The one exception for faults that a user can mend, and the wording of its messages."""

from collections.abc import Iterable
from itertools import islice


class InputError(ValueError):
    """A file or an option cannot be used. The message names the cause and the remedy."""


def some(names: Iterable[object], most: int = 5) -> str:
    """The first few names, for a message."""
    texts = [str(name)[:60] for name in islice(names, most + 1)]
    return ", ".join(texts[:most]) + (", ..." if len(texts) > most else "")


def counted(number: int, noun: str) -> str:
    """A number with its noun, such as "1 gene" or "4,218 genes"."""
    return f"{number:,} {noun}{'' if number == 1 or noun.endswith('s') else 's'}"
