"""What every layout is read into."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from .errors import InputError, counted, some
from .grid import Grid
from .names import match


@dataclass(kw_only=True)
class Measurements:
    """Values with their genes, and whatever the file says about each sample."""

    source: str
    layout: str
    genes: list[str]
    values: NDArray[np.float64]  # samples x genes
    names: list[str] | None  # of the samples, if they have any
    labels: Grid  # a row for each sample; may have no columns
    in_order: bool = False  # whether a clock that runs back starts a new series
    notes: list[str] = field(default_factory=list)

    def on_genes(self, genes: Sequence[str]) -> NDArray[np.float64]:
        """The values of these genes, NaN for those that are absent."""
        if self.genes == list(genes):
            return self.values
        found = match(genes, self.genes)
        if not found:
            raise InputError(
                f"{self.source} has none of the other files' genes. It has {some(self.genes)}; "
                f"they have {some(genes)}. Use the same kind of gene name in all."
            )
        if absent := [gene for gene in genes if gene not in found]:
            self.notes.append(
                f"{self.source} lacks {counted(len(absent), 'gene')} ({some(absent)}), "
                "which count as missing there."
            )
        aligned = self.values[:, [found.get(gene, 0) for gene in genes]]
        aligned[:, [gene not in found for gene in genes]] = np.nan
        return aligned


def all_genes(tables: Sequence[Measurements]) -> list[str]:
    """The genes of several tables, each under the name that it has first."""
    genes = list(tables[0].genes)
    for table in tables[1:]:
        shared = set(match(genes, table.genes).values())
        if shared:  # a table that shares none is refused by `on_genes`
            genes += [gene for index, gene in enumerate(table.genes) if index not in shared]
    return genes
