"""The dice experiment, and bold against timid play."""

import textwrap

import numpy as np
import polars as pl
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from oddsbase.chance.dice import Die
from oddsbase.chance.throws import Throws
from oddsbase.figures.style import (
    BLUE,
    GREY,
    NARROW,
    SKY,
    VERMILION,
    escape_math,
    legend_below,
    new_figure,
    titled,
)

MAX_BARS = 120


def dice_experiment(die: Die, throws: Throws, seed: int) -> Figure:
    values = np.array([value for value, _ in die.faces])
    chances = np.array([float(chance) for _, chance in die.faces])
    runs = sum(throws.counts.values())
    frequencies = np.array(list(throws.counts.values())) / runs
    spread = 2 * np.sqrt(chances * (1 - chances) / runs)

    figure = new_figure(8, 4.5)
    axes = figure.add_subplot()
    seen = f"Share of {runs:,} throws ({throws.method}, seed {seed})"
    exact = "Exact probability, ± 2 standard errors"
    if values[-1] - values[0] < MAX_BARS:
        axes.bar(values, frequencies, color=SKY, alpha=0.7, label=seen)
        size = 6 if len(values) <= 30 else 3
        axes.errorbar(values, chances, spread, fmt="o", ms=size, lw=1, color=BLUE, label=exact)
    else:
        hit = frequencies > 0
        axes.vlines(values[hit], 0, frequencies[hit], color=SKY, label=seen)
        axes.plot(
            values, chances, ".", ms=3, color=BLUE, label="Exact probability", rasterized=True
        )
    name = escape_math(textwrap.shorten(die.name.replace(",", ", "), 50, placeholder="…"))
    figure.suptitle(f"{name}: mean {float(die.mean):.6g}, variance {float(die.variance):.6g}")
    axes.set(xlabel="Value", ylabel="Probability", ylim=(0, None))
    axes.xaxis.set_major_locator(MaxNLocator(20 if abs(values).max() < 100 else 8, integer=True))
    axes.set_xlim(values[0] - 0.7 - np.ptp(values) / 100, values[-1] + 0.7 + np.ptp(values) / 100)
    axes.spines[["top", "right"]].set_visible(False)
    return legend_below(figure)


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
