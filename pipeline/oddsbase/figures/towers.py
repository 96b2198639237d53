"""The tower game against ICM, its limit and other rules. Each figure draws a named query's rows."""

import math
from collections.abc import Sequence

import numpy as np
import polars as pl
from matplotlib.axes import Axes
from matplotlib.colors import CenteredNorm, LogNorm, Normalize
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, NullFormatter

from oddsbase.errors import InputError
from oddsbase.figures.style import (
    BLUE,
    DIVERGING,
    GREEN,
    GREY,
    NARROW,
    ORANGE,
    SKY,
    VERMILION,
    legend_below,
    new_figure,
    titled,
    two_panels,
)

_PLACES = {1: "wins", 2: "is second", 3: "is first out"}
_ROLES = {1: ("leader", BLUE), 2: ("middle stack", GREEN), 3: ("short stack", ORANGE)}
_MOST_CELLS_ACROSS = 400
_HEIGHT = math.sqrt(0.75)


def icm_by_players(rows: pl.DataFrame, stacked: bool = False) -> Figure:
    """ICM's worst miss for each number of players, from `icm_deviation_by_players`."""
    total = sum(rows["stacks"][0])
    title = f"ICM's worst miss of the chance of going out first, with {total} chips"
    figure = titled(new_figure(NARROW, 5.6) if stacked else new_figure(), title)
    axes = figure.subplots()
    points = 100 * rows["gap"].abs()
    axes.bar_label(axes.barh(rows["players"], points, 0.4, color=BLUE), fmt="%.1f", padding=3)
    for players, stacks, player, tower, icm, _ in rows.rows():
        said = f"The {stacks[player - 1]} in {tuple(stacks)}: game {tower:.1%}, ICM {icm:.1%}"
        axes.annotate(said, (0, players - 0.27), (2, 0), textcoords="offset points", fontsize=8.5)
    axes.set_yticks(rows["players"].to_list())
    axes.set(
        xlabel="Gap between ICM and the game, in percentage points",
        ylabel="Players",
        xlim=(0, 1.12 * max(*points, 1)),
        ylim=(rows["players"][-1] + 0.45, 2.35),
    )
    axes.spines[["top", "right"]].set_visible(False)
    return figure


def icm_triangle(rows: pl.DataFrame, place: int, stacked: bool = False) -> Figure:
    """The gap and the ratio over the triangle of stacks, from `icm_triangle`."""
    total = int(rows.select(pl.sum_horizontal("stack_1", "stack_2", "stack_3")).item(0, 0))
    if total < 4:
        raise InputError("A total of 3 has one state, so there is no triangle. Use 4 or more.")
    stride = math.ceil(total / _MOST_CELLS_ACROSS)
    shown = rows.filter(*((pl.col(name) - 1) % stride == 0 for name in ("stack_1", "stack_2")))
    title = f"ICM's error in the chance that player 1 of three {_PLACES[place]}, with {total} chips"
    figure, left, right = two_panels(title, stacked, height=4.6)
    widest = max(np.abs(shown["gap"].to_numpy()).max(), 1e-6)
    _triangle(left, shown, "gap", CenteredNorm(halfrange=widest), "Gap: ICM − game")
    _triangle(right, shown, "ratio", LogNorm(0.5, 2), "Ratio: ICM / game")
    return figure


def _triangle(axes: Axes, rows: pl.DataFrame, column: str, norm: Normalize, title: str) -> None:
    x, y, values = (rows[name].to_numpy() for name in ("x", "y", column))
    cells = axes.tripcolor(x, y, values, cmap=f"{DIVERGING}_r", norm=norm, rasterized=True)
    bar = axes.figure.colorbar(cells, shrink=0.8, extend="both" if column == "ratio" else "neither")
    if column == "ratio":
        ticks = [0.5, 0.7, 0.85, 1, 1.15, 1.5, 2]
        bar.set_ticks(ticks, labels=[str(tick) for tick in ticks])
        bar.minorticks_off()
        if len(x) > 50 and (levels := [v for v in (0.85, 1.15) if values.min() < v < values.max()]):
            axes.tricontour(x, y, values, levels=levels, colors="black", linewidths=0.8)
            title += " (line at 15% off)"
    axes.plot([0, 1, 0.5, 0], [0, 0, _HEIGHT, 0], color=GREY, linewidth=0.8)
    _draw_scale(axes)
    corners = [(0.5, _HEIGHT + 0.05), (0.1, -0.06), (0.9, -0.06)]
    for player, corner in enumerate(corners, 1):
        axes.text(*corner, f"player {player} has all", ha="center", va="center", fontsize=9)
    axes.set(title=title, aspect="equal", xlim=(-0.1, 1.1), ylim=(-0.1, _HEIGHT + 0.1))
    axes.set_axis_off()


def _draw_scale(axes: Axes) -> None:
    """Player 1's share of the chips, which is the height in the triangle."""
    for share in (0.2, 0.4, 0.6, 0.8):
        left, height = share / 2, share * _HEIGHT
        axes.plot([left - 0.02, 1 - left], [height, height], ":", color=GREY, linewidth=0.6)
        axes.text(left - 0.03, height, f"{share:.0%}", ha="right", va="center", fontsize=9)
    label = "Player 1's share of the chips"
    axes.text(0.07, 0.52, label, ha="center", va="center", rotation=60, fontsize=9)


def scaling_limit(rows: pl.DataFrame, stacks: Sequence[int], stacked: bool = False) -> Figure:
    """The game, its Brownian limit and ICM as the stacks grow, from `scaling_limit`."""
    if len(set(stacks)) == 1:
        raise InputError("Equal stacks are at their limit already. Give stacks that differ.")
    title = "Three players' ruin as stacks of {}:{}:{} grow, beside its limit and ICM".format(
        *stacks
    )
    figure, left, right = two_panels(title, stacked)
    totals, leader = rows["total"].to_numpy(), stacks.index(max(stacks)) + 1

    def largest_gap(model: str) -> pl.Series:
        gaps = (pl.col(f"{model}first_out_{n}") - pl.col(f"limit_first_out_{n}") for n in _ROLES)
        return rows.select(pl.max_horizontal(gap.abs() for gap in gaps)).to_series()

    icm, limit = (rows[f"{model}_first_out_{leader}"][0] for model in ("icm", "limit"))
    left.axhline(icm, color=VERMILION, label=f"ICM: {icm:.6g}")
    left.axhline(limit, color=GREY, linewidth=1, label=f"Brownian limit: {limit:.6g}")
    game = rows[f"first_out_{leader}"]
    left.semilogx(totals, game, "o", color=BLUE, markersize=4, label="the game")
    left.set(xlabel="Total chips", ylabel="Chance that the leader is first out")
    left.legend(loc="center right")

    gaps, middle = largest_gap("").to_numpy(), len(totals) // 2
    right.loglog(totals, largest_gap("icm_"), color=VERMILION, label="ICM")
    right.loglog(totals, gaps, "o", color=BLUE, markersize=4, label="the game")
    slope = gaps[middle] * (totals[middle] / totals) ** 4
    right.loglog(totals, slope, color=GREY, linewidth=1, label="a fall like 1/chips⁴")
    right.set(xlabel="Total chips", ylabel="Largest gap to the limit, in a chance")
    right.legend(loc="lower left")
    _plain_totals(left, right)
    return figure


def rare_ruin(rows: pl.DataFrame, stacked: bool = False) -> Figure:
    """The leader's ruin from (S − 2, 1, 1), from `rare_ruin`."""
    title = "The rare ruin of the leader of three, against two players with a chip each"
    figure, left, right = two_panels(title, stacked)
    totals, constant = rows["total"].to_numpy(), rows["constant"][0]
    left.loglog(totals, rows["icm_first_out_1"].to_numpy(), color=VERMILION, label="ICM, like S⁻²")
    left.loglog(totals, rows["first_out_1"].to_numpy(), color=BLUE, label="the game, like S⁻³")
    left.set(xlabel="Total chips, S", ylabel="Chance that the leader is first out")
    left.legend()
    right.axhline(constant, color=GREY, linewidth=1, label=f"Γ(1/3)⁹ / 16π⁴ = {constant:.6f}")
    right.semilogx(totals, rows["scaled"].to_numpy(), "o", color=BLUE, markersize=3)
    right.set(
        xlabel="Total chips, S",
        ylabel="S³ × chance that the leader is first\nout, and a given rival wins",
    )
    right.legend()
    _plain_totals(left, right)
    return figure


def _plain_totals(*panels: Axes) -> None:
    """Chips as 20 and 50, where a logarithmic axis would say 2×10¹."""
    for axes in panels:
        axes.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
        axes.xaxis.set_major_formatter("{x:,g}")
        axes.xaxis.set_minor_formatter(NullFormatter())


def mispriced_deals(rows: pl.DataFrame, prizes: str, stacked: bool = False) -> Figure:
    """The range of ICM's error at each share of the chips, from `mispriced_deals`."""
    worst = rows.row(0, named=True)
    state = tuple(worst[f"stack_{player}"] for player in _ROLES)
    title = f"What ICM overpays in three-player deals, with prizes {prizes} and {sum(state)} chips"
    figure = titled(new_figure(NARROW, 4.4) if stacked else new_figure(), title)
    axes = figure.subplots()
    for player, (role, colour) in _ROLES.items():
        ranges = (
            rows.filter(player=player)
            .group_by("stack")
            .agg(low=pl.min("gap"), high=pl.max("gap"))
            .sort("stack")
        )
        stack, low, high = ranges.to_numpy().T
        axes.fill_between(100 * stack / sum(state), low, high, color=colour, alpha=0.6, label=role)
    at = 100 * worst["stack"] / sum(state), worst["gap"]
    axes.plot(*at, "o", color="black", label=f"worst: {worst['gap']:+,.6g} at {state}")
    axes.axhline(0, color=GREY, linewidth=0.8)
    axes.set(
        xlabel="The player's share of the chips (%)",
        ylabel="ICM equity − ruin equity, in the prizes' units",
    )
    return legend_below(figure)


def rules_figure(
    by_rule: pl.DataFrame, growing: pl.DataFrame, stacks: Sequence[int], stacked: bool = False
) -> Figure:
    """Draw the rows of the queries `icm_by_rule` and `growing_bet`."""
    figure, left, right = two_panels(
        "ICM beside each betting rule, for three players", stacked, height=4.6
    )
    _draw_gaps(left, by_rule)
    _draw_growth(right, growing, stacks)
    return figure


def _draw_gaps(axes: Axes, rules: pl.DataFrame) -> None:
    names = [
        f"tower, bet {bet}" if model == "tower" else model
        for model, bet in rules.select("model", "bet").rows()
    ]
    axes.barh(names, rules["max_abs_gap"], color=SKY, alpha=0.45, label="worst state")
    means = axes.barh(names, rules["mean_abs_gap"], color=BLUE, label="mean over states")
    axes.bar_label(means, fmt="%.4f", padding=3, fontsize=9)
    axes.invert_yaxis()
    axes.set(
        title=f"Distance from ICM with {rules['total'][0]} chips",
        xlabel="Gap in the chance of being first out",
    )
    axes.legend(frameon=False, loc="upper center", bbox_to_anchor=(0.4, -0.17), ncols=2)


def _draw_growth(axes: Axes, bets: pl.DataFrame, stacks: Sequence[int]) -> None:
    names = ["all-in" if bet is None else str(bet) for bet in bets["bet"]]
    for player, colour in enumerate((BLUE, GREEN, VERMILION), 1):
        label = f"stack of {stacks[player - 1]}"
        axes.plot(names, bets[f"first_out_{player}"], "o-", color=colour, label=label)
        axes.axhline(bets[f"icm_first_out_{player}"][0], color=colour, linestyle=":")
    axes.plot([], [], ":", color="black", label="ICM")
    axes.set(
        title=f"A growing bet from {tuple(stacks)}",
        xlabel="Bet",
        ylabel="Chance of being first out",
        ylim=(0, None),
    )
    axes.legend(frameon=False, loc="upper center", bbox_to_anchor=(0.5, -0.17), ncols=2)
