"""Results made by hand, for the tests of what is done with a result."""

import numpy as np
import pandas as pd

from grn.network import Network

ODD_NAMES = (
    *(
        "NA",
        "007",
        "nan",
        "=SUM(A1)",
        "+x",
        "-1",
        "@a",
        "'=b",
        "a,b",
        'say "hi"',
        "x;=1",
        "two words",
    ),
    *(
        "β-catenin",
        "</script><script>window.broken=1</script>",
        "<b>&amp;",
        "$x^$",
        "_hidden",
        "1e5",
    ),
)


def made_network(genes=12, *, regulators=None, ranked=100, series=3, points=8, seed=0):
    """Return a Network with hubs and with every optional part, and its true edges."""
    rng = np.random.default_rng(seed)
    names = [f"G{n + 1}" for n in range(genes)] if isinstance(genes, int) else sorted(genes)
    names, count = np.array(names, object), len(names)
    regulators = regulators or count
    ranked = min(ranked, regulators - 1)
    target = np.repeat(np.arange(count), ranked)
    place = np.tile(np.arange(ranked), count)
    hub = (regulators * rng.random(count) ** 4).astype(int)
    others = np.where(np.arange(count) < regulators, regulators - 1, regulators)[target]
    regulator = (hub[target] + place) % others
    regulator += (regulator >= target) & (target < regulators)
    true = (place == 0) | ((place == ranked // 2) & (rng.random(len(place)) < 0.4))
    probability = 1 / (1 + np.exp(-rng.normal(np.where(true, 4, -6), 2)))
    edges = pd.DataFrame(
        {
            "regulator": names[regulator],
            "target": names[target],
            "score": probability,
            "effect": rng.normal(0.4, 1, len(place)),
            "selected": False,
            "probability": probability,
            "q_value": 0.0,
            "direction_known": rng.random(len(place)) < 0.85,
            "evidence": rng.choice(
                np.array(["time series", "time series+prior"], object), len(place)
            ),
            "credible_set": np.where((place < 2) & (target % 4 == 1), target, 0),
        }
    )
    truth = edges.loc[true, ["regulator", "target"]].assign(sign=np.sign(edges["effect"]))
    edges = edges.sort_values("score", ascending=False, ignore_index=True)
    edges["q_value"] = np.cumsum(1 - edges["probability"]) / np.arange(1, len(edges) + 1)
    sets = edges.loc[
        edges["credible_set"] > 0, ["credible_set", "target", "regulator", "probability"]
    ]
    sets = sets.rename(columns={"credible_set": "set"}).assign(coverage=0.97)

    times = np.tile(np.arange(points) * 10.0, series)
    phases = np.repeat(rng.uniform(0, 6, (series, count)), points, axis=0)
    fitted = (5 + np.sin(phases + times[:, None] * 0.5 / points)).astype(np.float32)
    observed = fitted + rng.normal(0, 0.2, fitted.shape).astype(np.float32)
    observed[3, 0], fitted[times == 0] = np.nan, np.nan
    penalty = np.tile(np.geomspace(1, 0.001, 64), (count, 1))
    spread = np.sort(rng.laplace(0, 0.1, (count, 6, 33)), axis=2)
    network = Network(
        edges=edges,
        genes=tuple(names),
        targets=pd.DataFrame(
            {"explained": rng.beta(5, 3, count), "model_size": rng.gamma(2, 1, count)},
            pd.Index(names, name="target"),
        ),
        settings={"version": "0.1.0", "method": "mc3", "design": "kinetic", "lags": 1, "seed": 7},
        chosen={"timing": "lagged", "half_life": 12.5, "push_window": [0, 40]},
        data_summary=f"Genes:   {count} ({names[0]}, ...)\nSamples: {len(times)}",
        notes=(f"{names[0]} has a missing cell.",),
        samples=pd.DataFrame(
            {
                "sample": [f"sample {n}" for n in range(len(times))],
                "series": np.repeat([f"series {n + 1}" for n in range(series)], points),
                "time": times,
            }
        ),
        observed=observed,
        fitted=fitted,
        credible_sets=sets.sort_values("set", ignore_index=True),
        curves={
            "path_lambda": penalty,
            "path_posterior": np.exp(-2 * np.log(penalty / 0.1) ** 2),
            "path_size": np.floor(-np.log(penalty)),
            "density_terms": np.tile([0, 1, 2, -1, -1], (count, 1)),
            "density_quantiles": spread + np.array([1, -0.5, 0.1, 0, 0, 0])[:, None],
        },
    )
    return network.select(fdr=0.1), truth.reset_index(drop=True)
