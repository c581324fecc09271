"""The manual's examples run, and its links lead somewhere."""

import re
import shlex
import sys
from pathlib import Path
from types import ModuleType

import matplotlib.pyplot as plt
import pytest
from click.testing import CliRunner

import grn
from grn.cli import main
from grn.settings import METHODS, Method

ROOT = Path(__file__).resolve().parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)


def blocks(page):
    return re.findall(r"^```(\w+)\n(.*?)^```", page.read_text("utf-8"), re.DOTALL | re.MULTILINE)


@pytest.fixture
def files_of_the_examples(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    simulation = grn.simulate(genes=12, series=6, points=12, counts=True)
    simulation.write_files(tmp_path)
    samples = simulation.expression.rename(index="s{}".format).rename_axis("sample")
    samples[["series", "time"]].to_csv("samples.csv")
    samples.iloc[:, 2:].T.rename_axis("gene").to_csv("counts.csv")
    simulation.truth.iloc[::2, :2].to_csv("prior.tsv", sep="\t", index=False)
    Path("factors.txt").write_text("\n".join(simulation.truth.regulator.unique()))
    grn.infer("timeseries.tsv").write("network.grn")
    yield
    plt.close("all")


@each_page
@pytest.mark.usefixtures("files_of_the_examples")
def test_the_examples_run(page):
    names = {"__name__": "example", "grn": grn}
    for language, text in blocks(page):
        if language == "python":
            exec(text, names)
        for command in re.findall(r"\bgrn (\w.*)", text) * (language in ("console", "sh")):
            result = CliRunner().invoke(main, shlex.split(command, comments=True))
            assert result.exit_code == 0, f"grn {command}\n{result.output}"


@each_page
def test_links_lead_to_files_and_headings(page):
    for link in re.findall(r"\]\((?!https?:)([^)]+)\)", page.read_text("utf-8")):
        name, _, anchor = link.partition("#")
        target = page.parent / name if name else page
        assert target.is_file(), link
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings]


def test_a_method_is_one_module_and_one_row(monkeypatch):
    module = ModuleType("grn.selection.marginal")
    exec(dict(blocks(ROOT / "docs/architecture.md"))["python"], vars(module))
    monkeypatch.setitem(sys.modules, module.__name__, module)
    monkeypatch.setitem(METHODS, "marginal", Method("marginal", "score", 0.0))
    simulation = grn.simulate(genes=12)
    network = grn.infer(simulation.expression, method="marginal")
    score = grn.score(network, simulation.gold_standard())
    assert score.aupr > 2 * score.chance
