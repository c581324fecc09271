"""How much grn will read. docs/your-data.md states the same figures."""

from .errors import InputError

LIMITS = {
    "genes": 500_000,
    "samples": 100_000,
    "cells": 100_000_000,
    "bytes": 1_000_000_000,  # of one file, unpacked
}


def check_limit(source: str, what: str, amount: int) -> None:
    """Refuse an amount of genes, samples, cells or bytes that is past its limit."""
    if amount > LIMITS[what]:
        unpacked = " once unpacked" if what == "bytes" else ""
        raise InputError(
            f"{source} holds more than grn's limit of {LIMITS[what]:,} {what}{unpacked}. "
            "Keep only the genes and samples that you want to model."
        )
