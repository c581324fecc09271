"""The choices that decide a result. The command line and the API both take them from here."""

from dataclasses import dataclass

from grn.data_loaders.errors import InputError

DESIGNS = ("kinetic", "lagged")
MODEL_PRIORS = ("flat", "variable", "sparsity")
CHAINS = ("uniform", "normal")
DEFAULT_FDR = 0.1


@dataclass(frozen=True)
class Method:
    """A row of the table of methods."""

    module: str  # has solve(block, settings) -> Solution
    threshold_on: str  # the edge column that `threshold` applies to
    threshold: float  # the rule of the method's source, used where no error rate is asked for
    shares_evidence: bool = False  # whether the hub prior runs between rounds
    takes_groups: bool = False
    options: tuple[str, ...] = ()


METHODS = {
    "mc3": Method("mc3", "probability", 0.5, True, options=("steps",)),
    "l1mc3": Method(
        "l1mc3", "probability", 0.5, True, options=("model_prior", "chain", "steps", "burn_in")
    ),
    "pseudo-lasso": Method("pseudo_lasso", "importance", 0.9, True, True, ("steps", "burn_in")),
    "lasso": Method("lasso", "score", 0.0),
    "ibma": Method("ibma", "probability", 0.5),
}


@dataclass(frozen=True, kw_only=True)
class Settings:
    """How to infer and select. None leaves a choice to the method."""

    method: str = "mc3"
    design: str = "kinetic"
    lags: int = 1
    seed: int = 0
    fdr: float | None = None
    threshold: float | None = None
    top: int | None = None
    model_prior: str | None = None  # L1MC3's prior over the path
    chain: str | None = None  # L1MC3: sample with this proposal in place of the exact posterior
    steps: int | None = None  # length of a chain, burn-in included
    burn_in: int | None = None

    def __post_init__(self) -> None:
        choices = {
            "method": tuple(METHODS),
            "design": DESIGNS,
            "model_prior": (*MODEL_PRIORS, None),
            "chain": (*CHAINS, None),
        }
        for name, allowed in choices.items():
            if getattr(self, name) not in allowed:
                known = ", ".join(filter(None, allowed))
                raise InputError(f"{name} is {getattr(self, name)!r}; choose one of {known}.")
