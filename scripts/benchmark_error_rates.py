"""Hold the q-values to the truth: on data with no edge, on known networks, and across seeds."""

import logging
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import permutations
from pathlib import Path

import click
import numpy as np
import pandas as pd
from benchmark_sets import Case, data_sets, print_row, simulated, with_values

import grn
from grn.settings import DESIGNS, METHODS

RATES = (0.05, 0.1, 0.2)
Generator = np.random.Generator


def shuffled_apart(case: Case, rng: Generator) -> Case:
    """Each gene keeps its series but has them in an order of its own, so no edge is left."""
    series, values = case.table.series.nunique(), case.table.iloc[:, 2:].to_numpy()
    by_series = values.reshape(series, -1, values.shape[1])
    orders = np.argsort(rng.random((series, 1, values.shape[1])), axis=0)
    return with_values(case, np.take_along_axis(by_series, orders, axis=0).reshape(values.shape))


def smooth(
    rng: Generator, lengths: Sequence[int], genes: int = 100, trend: float = 0, factor: float = 0
) -> Case:
    """Independent smooth genes, plus a shared `trend` or each one's own `factor`."""
    loadings, tables = rng.normal(size=genes), []
    for series, length in enumerate(lengths):
        times = np.arange(length)
        covariance = np.exp(-(((times[:, None] - times) / 3) ** 2) / 2) + 1e-6 * np.eye(length)
        paths = np.linalg.cholesky(covariance) @ rng.normal(size=(length, genes + 1))
        shared = trend * np.sin(times / 4) + factor * paths[:, 0]
        values = paths[:, 1:] + np.outer(shared, loadings) + rng.normal(0, 0.15, (length, genes))
        labels = pd.DataFrame({"series": series, "time": times})
        tables.append(labels.join(pd.DataFrame(values).add_prefix("G")))
    return Case(pd.concat(tables), None, {})


def with_prior(case: Case) -> Case:
    return replace(case, options={"prior": case.true_edges()})


def with_idle_knockouts(case: Case, rng: Generator) -> Case:
    """Knockouts in which only the knocked-out gene responds."""
    table = pd.read_csv(case.knockouts, sep="\t")
    count = len(table)
    others = rng.permuted(table.to_numpy().T[~np.eye(count, dtype=bool)].reshape(count, -1), axis=1)
    values = np.zeros((count, count))
    values[~np.eye(count, dtype=bool)] = others.ravel()
    return replace(case, options={"knockouts": pd.DataFrame(values.T, columns=table.columns)})


def null_designs(large: list[Case], small: list[Case]) -> dict[str, Callable[[Generator], Case]]:
    def apart(cases: list[Case], rng: Generator) -> Case:
        return shuffled_apart(cases[rng.integers(len(cases))], rng)

    return {
        "100 genes, series shuffled apart": lambda rng: apart(large, rng),
        "the same, with the original edges as a prior": lambda rng: with_prior(apart(large, rng)),
        "the same, with shuffled knockouts": lambda r: with_idle_knockouts(apart(large, r), r),
        "10 genes, series shuffled apart": lambda rng: apart(small, rng),
        "100 smooth genes, one series of 12": lambda rng: smooth(rng, [12]),
        "10 smooth genes, one series of 21": lambda rng: smooth(rng, [21], genes=10),
        "ragged series of 6, 9, 12 and 20": lambda rng: smooth(rng, [6, 9, 12, 20]),
        "a shared trend, 4 series of 12": lambda rng: smooth(rng, [12] * 4, trend=2),
        "a shared trend, one series of 24": lambda rng: smooth(rng, [24], trend=2),
        "an unmeasured common cause, 8 series of 12": lambda rng: smooth(rng, [12] * 8, factor=1),
    }


def report_nulls(large: list[Case], small: list[Case], runs: int, **options: str) -> None:
    print_row("data with no edge", ["median selected", "mean", "runs with any"], heading=True)
    for label, make in null_designs(large, small).items():
        cases = (make(np.random.default_rng(seed)) for seed in range(runs))
        counts = np.array([len(case.infer(**options).selected) for case in cases])
        cells = f"{np.median(counts):g}", f"{counts.mean():.1f}", f"{np.mean(counts > 0):.0%}"
        print_row(label, list(cells))


def report_realised(sets: dict[str, list[Case]], **options: str) -> None:
    print_row("false share (true edges a network)", [f"fdr {r}" for r in RATES], heading=True)
    for name, cases in sets.items():
        networks, cells = [case.infer(**options) for case in cases], []
        for rate in RATES:
            pairs = zip(networks, cases, strict=True)
            scores = [grn.score(network.select(fdr=rate), case.gold) for network, case in pairs]
            true, false = np.mean([(score.tp, score.fp) for score in scores], axis=0)
            cells.append(f"{false / (true + false):.0%} ({true:.0f})" if true + false else "none")
        print_row(name, cells)


def report_stability(cases: list[Case], **options: str) -> None:
    shares = []
    for case in cases:
        chosen = (case.infer(seed=seed, **options).selected for seed in range(5))
        edges = [set(zip(each.regulator, each.target, strict=True)) for each in chosen]
        shares += [len(one & other) / len(one) for one, other in permutations(edges, 2) if one]
    print(f"\nSelected at one seed and at another too, DREAM4 size 100: {np.mean(shares):.1%}")


@click.command()
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--runs", default=50, show_default=True, help="Of each kind of data with no edge.")
@click.option("--method", default="mc3", type=click.Choice(list(METHODS)))
@click.option("--design", default="kinetic", type=click.Choice(DESIGNS))
def main(data: Path, runs: int, **options: str) -> None:
    """Print the tables of docs/error-rates.md for the DATA folder."""
    logging.getLogger("grn").setLevel(logging.ERROR)
    sets = {name: read() for name, read in data_sets(data).items()}
    report_nulls(sets["dream4-100"] + sets["gnw-100"], sets["dream4-10"], runs, **options)
    knocked = [replace(case, options={"knockouts": case.knockouts}) for case in sets["gnw-100"]]
    report_realised(sets | {"gnw-100, knockouts": knocked, "grn simulate": simulated(5)}, **options)
    report_stability(sets["dream4-100"], **options)


if __name__ == "__main__":
    main()
