"""Bubble factors as a heat map, and each model's bias against real results."""

from collections.abc import Sequence
from fractions import Fraction
from itertools import cycle

import numpy as np
from matplotlib.colors import LogNorm
from matplotlib.figure import Figure
from matplotlib.ticker import FormatStrFormatter, NullLocator, PercentFormatter

from oddsbase.deals.bubble import Bubble
from oddsbase.deals.scoring import Scores
from oddsbase.figures.style import (
    BLUE,
    GREEN,
    GREY,
    ORANGE,
    SKY,
    VERMILION,
    escape_math,
    legend_below,
    new_figure,
)
from oddsbase.notation import amount_text
from oddsbase.output.rounding import printable

_MOST_LABELLED = 12
_LONGEST_NAME = 16
_NUDGE = 1.03


def heat_map(bubble: Bubble, names: Sequence[str] | None, stacks: Sequence[Fraction]) -> Figure:
    """The largest stack comes first. The two panels share their colours."""
    seats = sorted({x.player for x in bubble.factors}, key=lambda seat: (-stacks[seat - 1], seat))
    grids = np.full((2, len(seats), len(seats)), np.nan)
    for x in bubble.factors:
        cell = seats.index(x.player), seats.index(x.opponent)
        grids[:, *cell] = np.array([x.icm_factor, x.ruin_factor], float)
    known = grids[grids > 0]
    norm = LogNorm(known.min(initial=1.0), known.max(initial=1.5))
    side = float(np.clip(0.48 * len(seats), 3, 7))
    figure = new_figure(2 * side + 2.6, side + 1.6)
    names = [printable(name)[:_LONGEST_NAME] for name in names or ()]
    labels = [
        escape_math(f"{names[seat - 1] if names else seat}: {amount_text(stacks[seat - 1])}")
        for seat in seats
    ]
    panels = figure.subplots(1, 2, sharey=True)
    is_formula = bubble.model in ("icm", "irm")
    titles = "By ICM", f"By {bubble.model.upper()}" if is_formula else f"By ruin ({bubble.model})"
    for axes, grid, title in zip(panels, grids, titles, strict=True):
        image = axes.imshow(grid, cmap="YlOrRd", norm=norm, aspect="auto")
        axes.set_xticks(range(len(seats)), labels, rotation=45, ha="right", rotation_mode="anchor")
        axes.set_yticks(range(len(seats)), labels)
        axes.set(title=title, xlabel="Opponent: stack")
        for row, column in np.argwhere(~np.isnan(grid)) if len(seats) <= _MOST_LABELLED else ():
            value = grid[row, column]
            colour = "white" if value > 0 and norm(value) > 0.65 else "black"
            text = f"{value:.2f}" if value < 10 else f"{value:.3g}"
            axes.text(column, row, text, ha="center", va="center", color=colour, fontsize=9)
    panels[0].set_ylabel("Player: stack")
    bar = figure.colorbar(image, ax=panels, shrink=0.8, label="Equity risked for each unit gained")
    bar.set_ticks(np.geomspace(float(norm.vmin or 1), float(norm.vmax or 1), 5).tolist())
    bar.ax.yaxis.set_major_formatter(FormatStrFormatter("%.3g"))
    bar.ax.yaxis.set_minor_locator(NullLocator())
    error = max(x.uncertainty or 0 for x in bubble.factors)
    rough = f" (ruin's are uncertain by up to {error:.2g})" if error >= 0.001 else ""
    figure.suptitle(f"Bubble factors{rough}")
    return figure


def bias_by_stack(scores: Scores) -> Figure:
    figure = new_figure(7, 4.6)
    axes = figure.subplots()
    axes.axhline(0, color="black", linewidth=0.8)
    looks = zip(cycle([VERMILION, BLUE, GREEN, ORANGE, SKY, GREY]), cycle("so^Dv"))
    for index, (score, (colour, marker)) in enumerate(zip(scores.models, looks, strict=False)):
        points = [point for point in scores.by_size if point.model == score.model]
        apart = _NUDGE ** (index - (len(scores.models) - 1) / 2)  # so that the bars don't overlap
        axes.errorbar(
            [max(point.size, 1 / 16) * apart for point in points],
            [point.bias for point in points],
            [point.bias_error or 0 for point in points],
            color=colour,
            marker=marker,
            elinewidth=0.8,
            label=score.model,
        )
    axes.set_xscale("log")
    low, high = axes.get_xlim()
    ticks = {1 / 8: "⅛", 1 / 4: "¼", 1 / 2: "½", 1: "1", 2: "2", 4: "4"}
    axes.set_xticks(list(ticks), list(ticks.values()))
    axes.set_xlim(low, high)
    axes.xaxis.set_minor_locator(NullLocator())
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.set_xlabel("Stack, as a multiple of the table's average")
    axes.set_ylabel("Money won less the model's equity\n(part of the pool, ± one standard error)")
    legend_below(figure, 5)
    tables = scores.models[0].tables
    figure.suptitle(f"Bias by stack size at {tables:,} tables: above 0, the model pays too little")
    return figure
