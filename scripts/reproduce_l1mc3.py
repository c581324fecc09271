"""Print the tables of Fraley and Percival (2015) beside grn's results.

    python scripts/reproduce_l1mc3.py DATA [--repeats 100] [--comparator-repeats 10]

DATA holds dream4/ with the size-100 networks, and real/golub/golub_train_3051.tsv.
"""

from collections import defaultdict
from pathlib import Path

import click
import numpy as np
import pandas as pd
from scipy.special import expit
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import StratifiedShuffleSplit

import grn
from grn.arrays import Bools, Floats
from grn.estimators.base import standardise
from grn.selection import ibma, lasso
from grn.settings import Settings

FEATURES, TRUE_FEATURES, TEST_SAMPLES = 5000, 5, 2000
# (logistic, n) -> method -> test error, true variables, noise variables
TABLE_1: dict[tuple[bool, int], dict[str, tuple[float, float, float]]] = {
    (False, 200): {"l1mc3": (1.47, 5, 2.58), "lasso": (2.06, 5, 0.29), "ibma": (5.03, 5, 4.58)},
    (False, 500): {"l1mc3": (1.20, 5, 0.43), "lasso": (1.27, 5, 0.18), "ibma": (5.09, 5, 2.21)},
    (True, 200): {
        "l1mc3": (0.95, 4.96, 0.38),
        "lasso": (0.94, 4.88, 57.2),
        "ibma": (0.72, 1.51, 1.17),
    },
    (True, 500): {"l1mc3": (0.98, 5, 0), "lasso": (0.87, 3.96, 112.7), "ibma": (0.68, 1.24, 5.72)},
}
TABLE_2 = {
    "l1mc3": (0.129, 0.061, 0.152, 0.102, 0.111),
    "lasso": (0.108, 0.057, 0.130, 0.102, 0.115),
    "ibma": (0.045, 0.039, 0.040, 0.046, 0.040),
}
TABLE_3 = {
    "l1mc3": ("54/319", "40/378", "57/310", "60/349", "53/369"),
    "lasso": ("135/5504", "172/5787", "140/1312", "155/5526", "150/5682"),
    "ibma": ("59/581", "51/603", "58/137", "61/633", "54/619"),
}
# (method, ranked genes kept) -> variables selected on the paper's soybean data
TABLE_5 = {
    ("l1mc3", 100): 2.4,
    ("l1mc3", 1000): 2.3,
    ("l1mc3", "all"): 2.5,
    ("lasso", 100): 38.2,
    ("lasso", 1000): 70.2,
    ("lasso", "all"): 5.8,
    ("ibma", 100): 5.1,
    ("ibma", 1000): 5.4,
}


def fit(method: str, X: Floats, y: Floats, binary: bool) -> tuple[Floats, float, Bools]:
    """Return the slopes, the intercept and the selected features."""
    if method.startswith("l1mc3"):
        kind = grn.L1MC3Classifier if binary else grn.L1MC3Regressor
        model = kind(model="averaged" if "averaged" in method else "median").fit(X, y)
        return model.coef_.ravel(), np.ravel(model.intercept_)[0], model.support_
    data = standardise(X, y, logistic=binary)
    solve = lasso.solve if method == "lasso" else ibma.solve
    solution = solve(data.block, Settings(method=method), binary=binary)
    selected = solution.support[0, : X.shape[1]] > 0.5
    return *data.original_units(solution.coefficients[0]), selected


def respond(X: Floats, binary: bool, rng: np.random.Generator) -> Floats:
    signal = X[:, :TRUE_FEATURES].sum(axis=1)
    if binary:
        return (rng.random(len(X)) < expit(5 * signal)).astype(float)
    return signal + rng.normal(size=len(X))


def trial(method: str, binary: bool, n: int, repeat: int) -> tuple[float, int, int]:
    """The test error and the true and noise selections. All methods see the same training data."""
    rng = np.random.default_rng([binary, n, repeat])
    X = rng.normal(size=(n, FEATURES))
    slopes, intercept, selected = fit(method, X, respond(X, binary, rng), binary)
    used = np.union1d(np.arange(TRUE_FEATURES), np.flatnonzero(slopes))
    test = rng.normal(size=(TEST_SAMPLES, len(used)))  # no other feature can affect the error
    y, predicted = respond(test, binary, rng), test @ slopes[used] + intercept
    error = roc_auc_score(y, predicted) if binary else np.mean((y - predicted) ** 2)
    return float(error), selected[:TRUE_FEATURES].sum(), selected[TRUE_FEATURES:].sum()


def show(title: str, table: pd.DataFrame) -> None:
    click.echo(f"\n{title}\n{table.to_string()}")


def simulations(repeats: int, comparator_repeats: int) -> None:
    counts = {"l1mc3": repeats, "l1mc3, averaged": repeats}
    counts |= dict.fromkeys(("lasso", "ibma"), comparator_repeats)
    for (binary, n), published in TABLE_1.items():
        rows = {}
        for method, count in counts.items():
            trials = np.array([trial(method, binary, n, repeat) for repeat in range(count)])
            measured = [f"{each.mean():.3f} ± {each.std():.3f}" for each in trials.T]
            rows[method] = [count, *measured, published.get(method, "")]
        columns = ["repeats", "AUC" if binary else "MSE", "true", "noise", "published"]
        title = f"Table 1, {'logistic' if binary else 'linear'}, n = {n}"
        show(title, pd.DataFrame.from_dict(rows, orient="index", columns=columns))


def networks(folder: Path) -> None:
    areas, counts = defaultdict(list), defaultdict(list)
    for method, threshold in (("l1mc3", 0.5), ("lasso", 0.0), ("ibma", 0.5)):
        for index in range(5):
            stem = folder / f"insilico_size100_{index + 1}"
            network = grn.infer(
                f"{stem}_timeseries.tsv", method=method, design="lagged", threshold=threshold
            )
            score = grn.score(network, f"{stem}_goldstandard.tsv")
            areas[method].append(f"{score.aupr:.3f} ({TABLE_2[method][index]:.3f})")
            found = f"{score.tp}/{score.fp}"
            counts[method].append(f"{found} ({TABLE_3[method][index]})")
    show("Table 2: average precision (published)", pd.DataFrame(areas, index=range(1, 6)).T)
    show("Table 3: true/false edges (published)", pd.DataFrame(counts, index=range(1, 6)).T)


def classification(path: Path, splits: int) -> None:
    table = pd.read_csv(path, sep="\t")
    y = (table.pop("class") == "AML").to_numpy(float)
    X = table.to_numpy(float)
    areas, sizes = defaultdict(list), defaultdict(list)
    for train, test in StratifiedShuffleSplit(splits, test_size=1 / 3, random_state=0).split(X, y):
        for method, kept in TABLE_5:
            ranking = grn.BssWssSelector(kept if isinstance(kept, int) else X.shape[1])
            genes = ranking.fit(X[train], y[train]).transform(X)
            slopes, _, selected = fit(method, genes[train], y[train], binary=True)
            areas[f"{method}/{kept}"].append(roc_auc_score(y[test], genes[test] @ slopes))
            sizes[f"{method}/{kept}"].append(selected.sum())
    auc, size = pd.DataFrame(areas), pd.DataFrame(sizes)
    wins = pd.DataFrame({name: auc.gt(auc[name], axis=0).mean() for name in auc})
    show(f"Table 4: share of {splits} splits in which the row's AUC is higher", wins.round(2))
    summary = {
        "AUC": auc.mean().round(3),
        "selected": size.mean().round(1),
        "sd": size.std().round(1),
    }
    show("Table 5", pd.DataFrame(summary).assign(soybean=list(TABLE_5.values())))


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--repeats", type=click.IntRange(1), default=100, help="Of Table 1, for L1MC3.")
@click.option("--comparator-repeats", type=click.IntRange(1), help="At most 10 unless given.")
@click.option("--splits", type=click.IntRange(2), default=20, help="Of the leukaemia samples.")
def main(data: Path, repeats: int, comparator_repeats: int | None, splits: int) -> None:
    networks(data / "dream4")
    simulations(repeats, comparator_repeats or min(repeats, 10))
    classification(data / "real" / "golub" / "golub_train_3051.tsv", splits)


if __name__ == "__main__":
    main()
