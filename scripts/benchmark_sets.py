"""The data that the accuracy and error-rate benchmarks run on."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import grn

GNW = [f"{organism}100_{number}" for organism in ("ecoli", "yeast") for number in (1, 2, 3)]
THINNED = (0, 1, 2, 3, 5, 7, 10, 11, 12, 14, 17, 20)  # of the 21 points


@dataclass(frozen=True)
class Case:
    """One network. Inference gets `table` and `options`; only scoring gets `gold`."""

    table: pd.DataFrame  # series, time, then the genes
    gold: Any
    options: dict[str, Any]
    knockouts: Path | None = None
    signed: Path | None = None

    def infer(self, **options: Any) -> "grn.Network":
        return grn.infer(self.table, **self.options, **options)

    def true_edges(self) -> pd.DataFrame:
        """The regulator and target of each edge of a gold standard in a file."""
        rows = pd.read_csv(self.gold, sep="\t", header=None, dtype=str)
        rows = rows[rows.iloc[:, -1] != "0"].iloc[:, :2]
        return rows.set_axis(["regulator", "target"], axis=1).reset_index(drop=True)


def from_files(data: Path, prefix: str) -> Case:
    def file(name: str) -> Path:
        return Path(f"{data}/{prefix}{name}")

    course = grn.read_expression(file("timeseries.tsv"))
    labels = pd.DataFrame({"series": course.series, "time": course.times})
    table = labels.join(pd.DataFrame(course.values, columns=list(course.genes)))
    options = {"regulators": file("regulators.txt")} if file("regulators.txt").exists() else {}
    extras = file("knockouts.tsv"), file("goldstandard_signed.tsv")
    return Case(table, file("goldstandard.tsv"), options, *extras)


def thinned(case: Case) -> Case:
    position = case.table.groupby("series").cumcount()
    return replace(case, table=case.table[position.isin(THINNED)])


def simulated(networks: int, **protocol: Any) -> list[Case]:
    runs = (grn.simulate(seed=seed, **protocol) for seed in range(networks))
    return [Case(run.expression, run.gold_standard(), {}) for run in runs]


def with_values(case: Case, values: np.ndarray) -> Case:
    table = case.table.copy()
    table.iloc[:, 2:] = values
    return replace(case, table=table)


def data_sets(data: Path) -> dict[str, Callable[[], list[Case]]]:
    """Each set is read when it is asked for."""

    def files(*prefixes: str) -> Callable[[], list[Case]]:
        return lambda: [from_files(data, prefix) for prefix in prefixes]

    gnw = files(*(f"gnw/{name}/" for name in GNW))
    return {
        "dream4-100": files(*(f"dream4/insilico_size100_{n}_" for n in range(1, 6))),
        "dream4-10": files(*(f"dream4/insilico_size10_{n}_" for n in range(1, 6))),
        "gnw-100": gnw,
        "gnw-thinned": lambda: [thinned(case) for case in gnw()],
        "gnw-500": files("gnw/ecoli500_1/"),
        "bsubtilis": files("real/bsubtilis/"),
        "yeast": files("real/yeast_rapamycin/"),
    }


def print_row(label: str, cells: list[Any], heading: bool = False) -> None:
    """Print a line of a Markdown table, at once: a full run takes a while."""
    texts = [f"{cell:.3f}" if isinstance(cell, float) else str(cell) for cell in cells]
    print(*["\n"] * heading, "| ", " | ".join([label, *texts]), " |", sep="", flush=True)
    if heading:
        print("|---" * (len(cells) + 1) + "|")
