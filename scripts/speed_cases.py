"""What benchmark_speed.py times, and which timings it sets side by side."""

from dataclasses import dataclass, field
from typing import Any

from grn.settings import DESIGNS, METHODS

# Inputs in the data folder. speed_work.py makes the others.
DREAM4 = "dream4/insilico_size100_1_"
GIVEN = {
    "100": DREAM4,
    "500": "gnw/ecoli500_1/",
    "1000": "gnw/ecoli1000_1/",
    "bsubtilis": "real/bsubtilis/",
    "tcells": "real/human_tcell/",
}


@dataclass(frozen=True)
class Case:
    """A command line on an input, or else a warm call of a function in speed_work.py.

    A command's placeholders are the input's files, {output}, and {result}: the input's network.
    """

    input: str
    command: str = ""
    call: str = ""
    options: dict[str, Any] = field(default_factory=dict)
    cold: bool = False  # with no compiled kernels on disk


@dataclass(frozen=True)
class Comparison:
    """The time of `slower` over that of `faster`. A peer runs on the input of the other one."""

    slower: str
    faster: str
    aim: str
    clock: str = "cpu"


GRN = "{python} -P -m grn"  # -P: the installed grn, wherever this is run from
INFER = f"{GRN} infer {{data}} -o {{output}}.tsv"
LISTED = f"{INFER} --regulators {{regulators}}"
PAPER = {"method": "l1mc3", "design": "lagged", "threshold": 0.5, "jobs": 1}

CASES = {
    "start/imports": Case("100", '{python} -c "import pandas, numba"'),
    "start/help": Case("100", f"{GRN} infer --help"),
    **{f"command/{name}": Case(name, INFER) for name in ("100", "500", "1000")},
    "command/bsubtilis": Case("bsubtilis", LISTED),
    "command/bsubtilis/pseudo-lasso": Case("bsubtilis", f"{LISTED} --method pseudo-lasso"),
    "command/bsubtilis/targets": Case("bsubtilis", f"{LISTED} --targets {{regulators}}"),
    "command/tcells": Case("tcells", f"{INFER} --samples {{samples}} --prior {{collectri}}"),
    "command/tcells/listed": Case(
        "tcells", f"{LISTED} --samples {{samples}} --prior {{collectri}}"
    ),
    "command/first": Case("100", INFER, cold=True),
    "command/paper": Case(
        "100", f"{INFER} --method l1mc3 --design lagged -o {{output}}.graphml --gold {{gold}}"
    ),
    **{f"api/{name}": Case(name, call="infer") for name in ("100", "500", "1000")},
    "api/paper": Case("100", call="infer", options=PAPER),
    "api/regressor": Case("regression", call="regressor"),
    **{f"threads/{n}": Case("1000", call="infer", options={"jobs": n}) for n in (1, 2)},
    **{f"scaling/{name}": Case(name, call="infer") for name in ("base", "targets", "samples")},
    "genome/listed": Case("genome", f"{LISTED} --jobs 2"),
    "genome/unlisted": Case("genome", f"{INFER} --jobs 2"),
    "evidence/knockouts": Case("100", f"{INFER} --knockouts {{knockouts}}"),
    "evidence/prior": Case("100", f"{INFER} --prior {{gold}}"),
    "evidence/counts": Case("counts", INFER),
    "checkpoint/1000": Case("1000", f"{INFER} --checkpoint {{output}}"),
    "simulate/1000": Case("1000", f"{GRN} simulate --genes 1000 -o {{output}}"),
    "demo": Case("100", f"{GRN} demo -o {{output}}"),
}
for size in ("100", "500"):
    for method in METHODS:
        for design in DESIGNS:
            name, choice = f"method/{size}/{method}/{design}", {"method": method, "design": design}
            CASES[f"{name}/command"] = Case(size, f"{INFER} --method {method} --design {design}")
            CASES[f"{name}/api"] = Case(size, call="infer", options=choice)
for size in ("100", "genome"):
    CASES |= {
        f"read/{size}/command": Case(size, f"{GRN} inspect {{data}}"),
        f"read/{size}/api": Case(size, call="read"),
        f"score/{size}/command": Case(size, f"{GRN} score {{result}} {{gold}}"),
        f"score/{size}/api": Case(size, call="score"),
        f"read-edges/{size}": Case(size, call="read_edges"),
        f"predict/{size}/command": Case(size, f"{GRN} predict {{result}} --knockout G1"),
        f"predict/{size}/api": Case(size, call="predict"),
        f"export/{size}": Case(size, f"{GRN} export {{result}} --format dream -o {{output}}.tsv"),
        f"plot/{size}": Case(size, f"{GRN} plot {{result}} -o {{output}}.png"),
    }
    for suffix in ("tsv", "graphml", "sif", "grn", "html"):
        CASES[f"write/{size}/{suffix}"] = Case(size, call="write", options={"suffix": suffix})
CASES |= {
    "report/100": Case("100", f"{INFER} --report {{output}}.html"),
    "compare/tcells/command": Case("tcells", f"{GRN} compare {{result}} act ctr"),
    "compare/tcells/api": Case("tcells", call="compare"),
    "validate/100/command": Case("100", f"{GRN} validate {{data}}"),
    "validate/100/api": Case("100", call="validate"),
}

RELEASED = "released"  # a peer that is another release of grn, and runs each case's own arguments
PEERS = ("fastbma", "sketch", "grnboost2", "dyngenie3", "glmnet", "cv.glmnet", RELEASED)
OTHER_PEERS_BESIDE = ("command/100", "command/500", "command/1000")
COMPARISONS = (
    Comparison("fastbma", "api/500", "at least 1.3"),
    Comparison("fastbma", "command/500", "goal 2"),
    Comparison("fastbma", "command/1000", "at least 3, goal 10"),
    Comparison("sketch", "command/500", "at least 16, goal 40"),
    Comparison("sketch", "method/500/l1mc3/kinetic/command", "at least 6, goal 15"),
    Comparison("sketch", "method/500/pseudo-lasso/kinetic/command", "at least 2, goal 8"),
    Comparison("grnboost2", "command/bsubtilis/pseudo-lasso", "at least 3, goal 10"),
    Comparison(RELEASED, "command/tcells", "at least 3, goal 10"),
    Comparison(RELEASED, "command/tcells/listed", "at least 3, goal 10"),
    Comparison(RELEASED, "command/first", "at least 1, goal 4"),
    Comparison("dyngenie3", "command/100", "at least 40, goal 100"),
    Comparison("glmnet", "api/paper", "at least 5, goal 10"),
    Comparison("cv.glmnet", "api/regressor", "at least 5, goal 20"),
    Comparison("threads/1", "threads/2", "at least 1.7, goal 1.9", "wall"),
    Comparison("scaling/targets", "scaling/base", "at most 12"),
    Comparison("scaling/samples", "scaling/base", "at most 12"),
    Comparison("command/paper", "start/imports", "at most 4, goal 2", "wall"),
    Comparison("command/100", "start/imports", "goal 2 or less", "wall"),
)
AIMS = {
    "genome/listed": "60 s of wall time (goal 15), 2048 MiB, 90% true",
    "genome/unlisted": "4096 MiB",
}
