"""The options that say how to read expression data. The command line is built from them."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from grn.data_loaders.errors import InputError

SCALES = ("counts", "linear", "log")
_CHOICES = {"scale": SCALES, "genes_in": ("rows", "columns"), "decimal": (".", ",")}


def _option(text: str, default: Any = None) -> Any:
    return field(default=default, metadata={"help": text})


@dataclass(frozen=True, kw_only=True)
class Reading:
    """How to read the data. Usual files need none of these; a DataFrame may stand for a path."""

    samples: Path | None = _option("Sample sheet: each sample's name, time and series.")
    scale: str | None = _option("What the values are: counts, linear or log. Default: recognised.")
    replicates: bool = _option("The files, or the runs of the clock, repeat one series.", False)
    knockouts: Path | None = _option("Expression with one gene knocked out in each sample.")
    knockdowns: Path | None = _option("Expression with one gene knocked down in each sample.")
    steady_state: Path | None = _option("Further samples that have no time.")
    no_time: bool = _option("The data have no time axis.", False)
    genes_in: str | None = _option("Whether genes are in rows or columns. Default: recognised.")
    sheets: tuple[str, ...] = _option("Sheet of a workbook to read; repeat for several.", ())
    time_column: str | None = _option("Heading of the times.")
    series_column: tuple[str, ...] = _option("Heading that tells series apart; repeatable.", ())
    replicate_column: str | None = _option("Heading that tells replicates apart.")
    sample_column: str | None = _option("Heading of the samples' names.")
    gene_column: str | None = _option("Heading of the genes' names.")
    value_column: str | None = _option("Heading of the values of a long table, or AnnData's layer.")
    ignore_column: tuple[str, ...] = _option("Heading of a column to leave out; repeatable.", ())
    decimal: str | None = _option("The decimal mark, '.' or ','. Default: recognised.")

    def __post_init__(self) -> None:
        for name, allowed in _CHOICES.items():
            if getattr(self, name) not in (*allowed, None):
                known = ", ".join(map(repr, allowed))
                raise InputError(f"{name} is {getattr(self, name)!r}; choose one of {known}.")
        for name in ("sheets", "series_column", "ignore_column"):
            value = getattr(self, name) or ()
            object.__setattr__(self, name, (value,) if isinstance(value, str) else tuple(value))
        if self.no_time and self.time_column:
            raise InputError("--no-time and --time-column contradict each other. Give one.")
