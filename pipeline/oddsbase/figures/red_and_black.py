"""Bold against timid play."""

import polars as pl
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from oddsbase.figures.style import BLUE, GREY, NARROW, VERMILION, new_figure, titled


def bold_and_timid(rows: pl.DataFrame, p: str, stacked: bool = False) -> Figure:
    """Draw the rows of the query `bold_vs_timid`."""
    target = rows.height + 1
    figure = titled(new_figure(NARROW if stacked else 7, 4.2), f"Red and black, with p = {p}")
    axes = figure.add_subplot(xlabel="Starting fortune", ylabel=f"Chance of reaching {target}")
    axes.plot([0, target], [0, 1], ":", color=GREY, label="A fair game")
    for strategy, colour in ("bold", BLUE), ("timid", VERMILION):
        wins = [0, *rows[f"{strategy}_win"], 1]
        axes.plot(wins, ".-", color=colour, markersize=5, label=f"{strategy.title()} play")
    axes.set(xlim=(0, target), ylim=(0, 1))
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(frameon=False)
    return figure
