"""The dice experiment against the exact distribution."""

import textwrap

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from oddsbase.chance.dice import Die
from oddsbase.chance.throws import Throws
from oddsbase.figures.style import BLUE, SKY, new_figure, plain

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
    name = plain(textwrap.shorten(die.name.replace(",", ", "), 50, placeholder="…"))
    figure.suptitle(f"{name}: mean {float(die.mean):.6g}, variance {float(die.variance):.6g}")
    axes.set(xlabel="Value", ylabel="Probability", ylim=(0, None))
    axes.xaxis.set_major_locator(MaxNLocator(20 if abs(values).max() < 100 else 8, integer=True))
    axes.set_xlim(values[0] - 0.7 - np.ptp(values) / 100, values[-1] + 0.7 + np.ptp(values) / 100)
    axes.spines[["top", "right"]].set_visible(False)
    figure.legend(loc="outside lower center", ncols=2, frameon=False)
    return figure
