"""The look that the plots share. It is set on each axes, never in matplotlib's global settings."""

from matplotlib.axes import Axes

from grn.output.graphs import xml_safe
from grn.output.layout import COLOURS

INK, GREY, PALE = "#1f2933", "#7b8794", "#f1f3f5"
BLUE, ORANGE = COLOURS["activates"], COLOURS["represses"]


def axes(ax: Axes | None, size: tuple[float, float] = (5.5, 4.5)) -> Axes:
    if ax is None:
        import matplotlib.pyplot as plt  # only a caller without axes needs a back end

        ax = plt.subplots(figsize=size, layout="constrained")[1]
    ax.spines[["top", "right"]].set_visible(False)
    return ax


def plain(text: str) -> str:
    """Keep a user's text from being set as mathematics, or from breaking an SVG file."""
    return xml_safe(text).replace("$", r"\$")


def title(ax: Axes, text: str) -> None:
    ax.set_title(plain(text), loc="left", fontsize=11, color=INK)
