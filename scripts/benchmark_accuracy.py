"""Score every method and design, and plain baselines, by mean average precision."""

import logging
from dataclasses import replace
from fnmatch import fnmatch
from pathlib import Path
from typing import Any

import click
import numpy as np
import pandas as pd
from baselines import BASELINES, as_edges
from benchmark_sets import Case, data_sets, print_row, simulated, with_values
from sklearn.metrics import average_precision_score

import grn
from grn.settings import DESIGNS, METHODS

LARGE_SETS, SLOW_METHODS = ("gnw-500", "bsubtilis"), ("pseudo-lasso", "lasso", "ibma")
EVIDENCE_SETS = ("dream4-100", "gnw-100", "bsubtilis")
PROTOCOLS: dict[str, tuple[int, dict[str, Any]]] = {
    "10 series of 21, pushed for the first half": (5, {}),
    "no push": (5, {"push": "none"}),
    "a push that never ends": (5, {"push": "endless"}),
    "50 series of 3": (5, {"series": 50, "points": 3}),
    "one series of 8": (40, {"series": 1, "points": 8}),
    "one series of 8, 20 genes": (40, {"genes": 20, "series": 1, "points": 8}),
}


def mean_score(cases: list[Case], **options: Any) -> float:
    return float(np.mean([grn.score(case.infer(**options), case.gold).aupr for case in cases]))


def precision(edges: pd.DataFrame, true: pd.DataFrame) -> float:
    """The average precision among the listed pairs alone."""
    return float(average_precision_score(_pairs(edges).isin(_pairs(true)), edges.score))


def _pairs(edges: pd.DataFrame) -> pd.MultiIndex:
    return pd.MultiIndex.from_frame(edges[["regulator", "target"]])


def within_regulators(edges: pd.DataFrame, case: Case) -> float:
    """Knowing which regulators are busy earns nothing here."""
    true = case.true_edges()
    tested = edges[edges.regulator.isin(true.regulator) & edges.target.isin(true.target)]
    return float(np.mean([precision(own, true) for _, own in tested.groupby("regulator")]))


def compare_methods(sets: dict[str, list[Case]], pattern: str, slow: bool, seed: int) -> None:
    extra = ["yeast, within regulators"] * ("yeast" in sets)
    print_row("method", [*sets, *extra], heading=True)
    for label in [*(f"{m}/{d}" for d in DESIGNS for m in METHODS), *BASELINES]:
        if not fnmatch(label, pattern):
            continue
        means: list[float | str] = []
        within = []
        for name, cases in sets.items():
            if name in LARGE_SETS and label.startswith(SLOW_METHODS) and not slow:
                means.append("not run")
                continue
            rankings = [_ranking(label, case, seed) for case in cases]
            scores = [grn.score(r, case.gold).aupr for r, case in zip(rankings, cases, strict=True)]
            means.append(float(np.mean(scores)))
            if name == "yeast":
                within.append(
                    within_regulators(getattr(rankings[0], "edges", rankings[0]), cases[0])
                )
        print_row(label, [*means, *within])


def _ranking(label: str, case: Case, seed: int) -> Any:
    if label in BASELINES:
        return as_edges(BASELINES[label](case))
    method, design = label.split("/")
    return case.infer(method=method, design=design, seed=seed)


def compare_protocols(seed: int) -> None:
    print_row("simulated protocol", ["default", "lagged design"], heading=True)
    for label, (networks, protocol) in PROTOCOLS.items():
        cases = simulated(networks, **protocol)
        print_row(label, [mean_score(cases, design=design, seed=seed) for design in DESIGNS])

    cases = simulated(10, genes=50, series=4, points=8, replicates=3, counts=True)
    print_row("counts, 3 destructive replicates", ["as they are", "averaged first"], heading=True)
    averaged = [replace(case, table=_averaged(case.table)) for case in cases]
    print_row("4 series of 8", [mean_score(each, seed=seed) for each in (cases, averaged)])


def _averaged(counts: pd.DataFrame) -> pd.DataFrame:
    return counts.groupby(["series", "time"], as_index=False).mean().round()


def compare_evidence(sets: dict[str, list[Case]], seed: int) -> None:
    sets = {name: cases for name, cases in sets.items() if name in EVIDENCE_SETS}
    print_row("evidence", list(sets), heading=True)
    means = [
        pd.DataFrame([_evidence(case, seed) for case in cases]).mean() for cases in sets.values()
    ]
    for label, row in pd.DataFrame(means).T.iterrows():
        print_row(str(label), ["" if np.isnan(value) else value for value in row])


def _evidence(case: Case, seed: int) -> dict[str, float]:
    rng, true = np.random.default_rng(seed), case.true_edges()
    plain, values = case.infer(seed=seed), case.table.iloc[:, 2:].to_numpy()
    gappy = with_values(case, np.where(rng.random(values.shape) < 0.1, np.nan, values))
    ends = sorted(set(plain.edges.regulator)), plain.genes
    false = pd.MultiIndex.from_product(ends, names=true.columns).difference(_pairs(true))
    false = false.to_frame(index=False).query("regulator != target")
    false = false.sample(len(true), random_state=rng)
    known = true.sample(frac=0.5, random_state=rng)
    mixed = pd.concat([known, false[: len(known)]])

    def outside(prior: pd.DataFrame | None) -> float:
        return grn.score(case.infer(prior=prior, seed=seed), case.gold, exclude=mixed).aupr

    figures = {
        "time series alone": grn.score(plain, case.gold).aupr,
        "10% of the cells missing": mean_score([gappy], seed=seed),
        "a prior that is all wrong": mean_score([case], prior=false, seed=seed),
        "held-out half of the edges: no prior": outside(None),
        "held-out half: the other half as a prior": outside(known),
        "held-out half: that prior, with as many false edges": outside(mixed),
    }
    if case.knockouts.exists():
        figures["with knockouts"] = mean_score([case], knockouts=case.knockouts, seed=seed)
        figures["right signs of selected true edges"] = grn.score(plain, case.signed).sign_accuracy
    return figures


@click.command()
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--tables", default="methods,protocols,evidence", show_default=True)
@click.option("--methods", default="*", help="A pattern, such as 'mc3/*' or ridge.")
@click.option("--sets", default="*", help="A pattern, such as 'dream4-*'.")
@click.option("--slow", is_flag=True, help="Run the slow methods on the large sets too: hours.")
@click.option("--seed", default=0)
def main(data: Path, tables: str, methods: str, sets: str, slow: bool, seed: int) -> None:
    """Print the accuracy tables of docs/benchmarks.md for the DATA folder."""
    logging.getLogger("grn").setLevel(logging.ERROR)
    chosen = {name: read() for name, read in data_sets(data).items() if fnmatch(name, sets)}
    if "methods" in tables:
        compare_methods(chosen, methods, slow, seed)
    if "protocols" in tables:
        compare_protocols(seed)
    if "evidence" in tables:
        compare_evidence(chosen, seed)


if __name__ == "__main__":
    main()
