"""Charts of a Snakes and Ladders game: its length, its win chances and its cube actions."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap
from matplotlib.figure import Figure
from matplotlib.image import AxesImage
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator, PercentFormatter
from numpy.typing import NDArray

from oddsbase.errors import InputError
from oddsbase.figures.style import BLUE, DIVERGING, ORANGE, SKY, VERMILION, new_figure, plain
from oddsbase.snakes.cube import should_double, should_take
from oddsbase.snakes.cube_actions import Terms, rollers_cube
from oddsbase.snakes.game import Game
from oddsbase.snakes.lengths import Unit, distributions, summaries
from oddsbase.snakes.races import pair_wins
from oddsbase.snakes.turns import Turns, turns_of

_SHOWN = 0.999
_ACTIONS = {"No double": "#D9D9D9", "Double, take": ORANGE, "Double, pass": BLUE}
_ROUNDING = 1e-12


def length_figure(game: Game, square: int | None) -> Figure:
    turns, square = turns_of(game), game.rules.start if square is None else square
    units: list[Unit] = ["turns", "rolls"] if game.rules.again else ["turns"]
    figure = new_figure(8, 4.5)
    axes = figure.add_subplot(xlabel=f"Number of {' or '.join(units)} taken to finish")
    chances = {unit: distributions(turns, [square], unit)[0] for unit in units}
    last = max(int(p.cumsum().searchsorted(_SHOWN)) + 1 for p in chances.values())
    (length,) = summaries(turns, [square])
    for unit, heights in chances.items():
        mean, median = getattr(length, f"mean_{unit}"), getattr(length, f"median_{unit}")
        label = f"{unit.title()}: mean {mean:,.2f}, median {median:,}"
        edges = np.arange(len(heights[:last]) + 1) + 0.5
        colour = SKY if unit == "turns" else VERMILION
        axes.stairs(heights[:last], edges, fill=unit == "turns", color=colour, lw=1.8, label=label)
    axes.set(xlim=(0, last + 1), ylabel="Chance of exactly that many")
    axes.set_title(plain(f"Length of a game from square {square}: {game}"), wrap=True)
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(frameon=False)
    return figure


def wins_figure(game: Game, threshold: float) -> Figure:
    if not 0 <= threshold <= 1:
        raise InputError(f"The threshold must be from 0 to 1, such as 0.55, not {threshold}.")
    turns = _from_start(game)
    wins, squares = pair_wins(turns), np.array(turns.squares)
    figure = new_figure(7.5, 7)
    axes = figure.add_subplot()
    image = _map(axes, turns, wins, cmap=DIVERGING, vmin=0, vmax=1)
    figure.colorbar(
        image, label="Chance that the roller wins", format=PercentFormatter(1), shrink=0.8
    )
    rollers, opponents = np.nonzero((wins > threshold) & (squares[:, None] < squares))
    size = max(200 / len(squares), 0.4)
    axes.plot(rollers, opponents, "ko", ms=min(size, 8), mew=0, rasterized=len(rollers) > 5000)
    label = f"The roller is behind, yet wins over {100 * threshold:g}% ({len(rollers):,} pairs)"
    key = Line2D([], [], color="black", marker="o", markersize=4, linestyle="", label=label)
    figure.legend(handles=[key], loc="outside lower center", frameon=False)
    axes.set_title(plain(f"Who wins: {game}"), wrap=True)
    return figure


def cube_figure(game: Game, cube_value: int) -> Figure:
    turns = _from_start(game)
    wins, state = rollers_cube(turns, Terms(cube_value))
    if state.double_take is None:
        raise InputError(f"A cube of {cube_value} is at its limit, so there is no action to draw.")
    maps = {
        "Best play": (
            should_double(state.no_double, state.double_take),
            should_take(state.double_take),
        ),
        "Rule of thumb: double at 75%, pass below 25%": (
            wins >= 0.75 - _ROUNDING,
            wins <= 0.75 + _ROUNDING,
        ),
    }
    figure = new_figure(11, 6.7)
    colours = ListedColormap(list(_ACTIONS.values()))
    for axes, (title, (doubles, takes)) in zip(figure.subplots(1, 2), maps.items(), strict=True):
        actions = doubles * (2 - takes)
        _map(axes, turns, actions, cmap=colours, vmin=0, vmax=2)
        _, taken, passed = np.bincount(actions.ravel(), minlength=3)
        axes.set_title(f"{title}\n{taken:,} doubles taken, {passed:,} passed", size="medium")
    keys = [Patch(color=colour, label=action) for action, colour in _ACTIONS.items()]
    figure.legend(handles=keys, loc="outside lower center", ncols=3, frameon=False)
    cube = "The centred cube" if cube_value == 1 else f"The roller owns a cube of {cube_value}"
    figure.suptitle(plain(f"{cube}: {game}, cube limit {game.rules.cube_limit}"), wrap=True)
    return figure


def _from_start(game: Game) -> Turns:
    turns = turns_of(game)
    turns.index(game.rules.start)
    return turns


def _map(axes: Axes, turns: Turns, values: NDArray[Any], **colours: Any) -> AxesImage:
    """A cell for each pair of the squares on which a turn can start."""
    squares = np.array(turns.squares)
    round_numbers = MaxNLocator(10, integer=True, steps=[1, 2, 5, 10]).tick_values(0, squares[-1])
    ticks = np.unique(squares.searchsorted(round_numbers).clip(max=len(squares) - 1))
    axes.set_xticks(ticks, map(str, squares[ticks]))
    axes.set_yticks(ticks, map(str, squares[ticks]))
    axes.set(xlabel="Square of the player about to roll", ylabel="Opponent's square")
    return axes.imshow(values.T, origin="lower", interpolation="nearest", **colours)
