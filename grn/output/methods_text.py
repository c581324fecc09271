"""A paragraph for a paper's methods section, from what the result records."""

from typing import Any

from grn.data_loaders.errors import counted
from grn.result import RULES, Result
from grn.settings import METHODS

_DESIGNS = {
    "kinetic": "Each gene's level was modelled as a first-order kinetic response to nonlinear "
    "functions of its candidate regulators' levels",
    "lagged": "Each gene's level was regressed on its candidate regulators' earlier levels",
}
_METHODS = {
    "mc3": "Bayesian model averaging over subsets of regulators (Markov chain Monte Carlo model "
    "composition)",
    "l1mc3": "Bayesian model averaging along the lasso path (L1MC3; Fraley and Percival, 2015)",
    "pseudo-lasso": "the Bayesian lasso with pseudo variables (Tang, Tsui and Wang, 2010)",
    "lasso": "the lasso, with its penalty chosen by cross-validation",
    "ibma": "iterative Bayesian model averaging",
}
_TOLD_IN_WORDS = ("version", "method", "design", *RULES)


def methods_paragraph(result: Result) -> str:
    settings = result.settings
    if "method" not in settings:
        return "This result was read from a list of edges, which does not record how it was made."
    program = f"grn {settings.get('version', '')}".strip()
    design = _DESIGNS.get(settings.get("design", ""), "Each gene was regressed on its candidates")
    method = _METHODS.get(settings["method"], settings["method"])
    sentences = [
        f"A gene regulatory network was inferred with {program} from {_data(result)}.",
        f"{design}, and regulators were ranked by {method}.",
    ]
    if chosen := _listed(result.chosen):
        sentences.append(f"The following were chosen from the data: {chosen}.")
    sentences.append(_selection(result))
    if others := _listed({k: v for k, v in settings.items() if k not in _TOLD_IN_WORDS}):
        sentences.append(f"The other settings were: {others}.")
    return " ".join(sentences)


def in_words(value: Any) -> str:
    """A setting's value, for people to read."""
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, dict):
        return f"({_listed(value)})"
    if isinstance(value, list | tuple):
        return ", ".join(map(in_words, value)) if len(value) <= 10 else f"{len(value):,} values"
    if isinstance(value, float):
        return f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.3g}"
    return "none" if value is None else str(value)


def _listed(values: dict[str, Any]) -> str:
    given = {name: value for name, value in values.items() if value is not None}
    return "; ".join(f"{name.replace('_', ' ')} {in_words(value)}" for name, value in given.items())


def _data(result: Result) -> str:
    text, samples = f"the expression of {counted(len(result.genes), 'gene')}", result.samples
    if samples.empty:
        return text
    timed = samples["time"].notna()
    parts = [f"{samples.loc[timed, 'series'].nunique():,} time series"] if timed.any() else []
    parts += [] if timed.all() else [f"{counted(int((~timed).sum()), 'sample')} with no time axis"]
    return f"{text} in {counted(len(samples), 'sample')} ({' and '.join(parts)})"


def _selection(result: Result) -> str:
    settings, selected = result.settings, result.selected
    kept = counted(len(selected), "edge")
    if "direction_known" in selected and (undecided := int((~selected["direction_known"]).sum())):
        kept += f" ({undecided:,} of undecided direction)"
    if settings.get("fdr") is not None:
        if "q_value" in result.edges and result.edges["q_value"].isna().all():
            return "No false discovery rate could be estimated, so no edge was selected."
        return (
            "False discovery rates were estimated with decoy regulators, and a rate of "
            f"{settings['fdr']:g} selected {kept}."
        )
    if settings.get("threshold") is not None and settings["method"] in METHODS:
        measure = METHODS[settings["method"]].threshold_on
        return f"A threshold of {settings['threshold']:g} on the {measure} selected {kept}."
    return f"The best {kept} by score made up the network."
