"""Charts of a Snakes and Ladders game: its length, its win chances and its cube actions."""

from collections.abc import Sequence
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
from oddsbase.figures.style import (
    BLUE,
    DIVERGING,
    NARROW,
    ORANGE,
    SKY,
    VERMILION,
    escape_math,
    legend_below,
    new_figure,
    titled,
    two_panels,
)
from oddsbase.markov import Floats
from oddsbase.snakes.answers import snakes_distribution, snakes_length
from oddsbase.snakes.cube import should_double, should_take
from oddsbase.snakes.cube_actions import Terms, rollers_cube, terms_of
from oddsbase.snakes.game import Game
from oddsbase.snakes.lengths import Unit
from oddsbase.snakes.races import pair_wins
from oddsbase.snakes.turns import Turns, finishable_turns

_SHOWN = 0.999
_ACTIONS = {"No double": "#D9D9D9", "Double, take": ORANGE, "Double, pass": BLUE}
_COLOURS: dict[str, Any] = {"cmap": ListedColormap(list(_ACTIONS.values())), "vmin": 0, "vmax": 2}
_ROUNDING = 1e-12


def length_figure(game: Game, square: int | None = None, players: int = 1) -> Figure:
    length = snakes_length(game, square=square, players=players)
    units: list[Unit] = ["turns", "rolls"] if game.rules.again and players == 1 else ["turns"]
    figure = new_figure(8, 4.5)
    axes = figure.add_subplot(xlabel=f"Number of {' or '.join(units)} taken to finish")
    chances = {}
    for unit in units:
        possible = snakes_distribution(game, square=square, unit=unit, players=players)
        chances[unit] = np.bincount(list(possible), list(possible.values()))[1:]
    last = max(int(p.cumsum().searchsorted(_SHOWN)) + 1 for p in chances.values())
    for unit, heights in chances.items():
        mean, median = getattr(length, f"mean_{unit}"), getattr(length, f"median_{unit}")
        label = f"{unit.title()}: mean {mean:,.2f}, median {median:,}"
        edges = np.arange(len(heights[:last]) + 1) + 0.5
        colour = SKY if unit == "turns" else VERMILION
        axes.stairs(heights[:last], edges, fill=unit == "turns", color=colour, lw=1.8, label=label)
    axes.set(xlim=(0, last + 1), ylabel="Chance of exactly that many")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(frameon=False)
    whose = "a game" if players == 1 else f"a game of {players}, in all their turns,"
    return titled(figure, escape_math(f"Length of {whose} from square {length.square}: {game}"))


def wins_figure(game: Game, threshold: float = 0.55, stacked: bool = False) -> Figure:
    if not 0 <= threshold <= 1:
        raise InputError(f"The threshold must be from 0 to 1, such as 0.55, not {threshold}.")
    turns = finishable_turns(game)
    wins, squares = pair_wins(turns), np.array(turns.squares)
    figure = new_figure(NARROW, 6.2) if stacked else new_figure(7.5, 7)
    axes = figure.add_subplot()
    image = _map(axes, turns, wins, cmap=DIVERGING, vmin=0, vmax=1)
    figure.colorbar(
        image,
        label="Chance that the roller wins",
        format=PercentFormatter(1),
        shrink=0.8,
        location="bottom" if stacked else "right",
    )
    rollers, opponents = np.nonzero((wins > threshold) & (squares[:, None] < squares))
    size = max((130 if stacked else 200) / len(squares), 0.4)
    axes.plot(rollers, opponents, "ko", ms=min(size, 8), mew=0, rasterized=len(rollers) > 5000)
    label = f"Roller behind, yet wins over {100 * threshold:g}% ({len(rollers):,} pairs)"
    key = Line2D([], [], color="black", marker="o", markersize=4, linestyle="", label=label)
    legend_below(figure, handles=[key])
    return titled(figure, escape_math(f"Who wins: {game}"))


def cube_figure(
    game: Game,
    cube_value: int = 1,
    away: Sequence[int] | None = None,
    post_crawford: bool = False,
    stacked: bool = False,
) -> Figure:
    turns, terms = finishable_turns(game), terms_of(cube_value, away, post_crawford)
    wins, best = _best_play(turns, terms)
    by_rule = (wins >= 0.75 - _ROUNDING) * (2 - (wins <= 0.75 + _ROUNDING))
    maps = {"Best play": best, "Rule of thumb: double at 75%, pass below 25%": by_rule}
    figure, *panels = two_panels(
        f"Cube actions: {_title(game, terms)}", stacked, height=5.6 if stacked else 6.1
    )
    for axes, (title, actions) in zip(panels, maps.items(), strict=True):
        _map(axes, turns, actions, **_COLOURS)
        _, taken, passed = np.bincount(actions.ravel(), minlength=3)
        axes.set_title(f"{title}\n{taken:,} doubles taken, {passed:,} passed", size="medium")
    return _with_key(figure)


def window_figure(
    game: Game,
    cube_value: int = 1,
    away: Sequence[int] | None = None,
    post_crawford: bool = False,
    stacked: bool = False,
) -> Figure:
    turns, terms = finishable_turns(game), terms_of(cube_value, away, post_crawford)
    wins, actions = _best_play(turns, terms)
    figure = new_figure(NARROW if stacked else 8, 6)
    axes = figure.add_subplot(
        xlabel="The roller's chance of winning the game",
        ylabel="Square of the player about to roll",
    )
    # From a little before the earliest double, by chance and by square. The rest is "no double".
    least = max(np.floor(10 * wins[actions > 0].min(initial=0.55) - 0.1) / 10, 0)
    first = max(int(actions.any(axis=1).argmax()) - 4, 0)
    rollers, opponents = np.nonzero((wins >= least) & (np.arange(len(wins)) >= first)[:, None])
    axes.scatter(
        wins[rollers, opponents],
        np.array(turns.squares)[rollers],
        c=actions[rollers, opponents],
        s=np.clip(220 / (game.board.size + 1 - turns.squares[first]), 1, 7) ** 2,
        linewidths=0,
        rasterized=len(rollers) > 5000,
        **_COLOURS,
    )
    axes.axvline(0.75, color="black", linestyle="--", linewidth=1)
    note = "25% for the taker"
    axes.text(0.75, 1.005, note, transform=axes.get_xaxis_transform(), ha="center", va="bottom")
    axes.set_xlim(least, 1.005)
    axes.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    axes.yaxis.set_major_locator(MaxNLocator(integer=True))
    axes.spines[["top", "right"]].set_visible(False)
    title = f"The doubling window: {_title(game, terms)}"
    return _with_key(titled(figure, title))


def _best_play(turns: Turns, terms: Terms) -> tuple[Floats, NDArray[Any]]:
    """Every pair's chance of the game, and the number of its action."""
    wins, state = rollers_cube(turns, terms)
    if state.double_take is None:
        why = "of no use to the roller at this score" if terms.score else "at its limit"
        raise InputError(f"A cube of {terms.cube_value} is {why}, so there is no action to draw.")
    doubles = should_double(state.no_double, state.double_take)
    return wins, doubles * (2 - should_take(state.double_take))


def _title(game: Game, terms: Terms) -> str:
    value, score, _ = terms
    cube = "Centred cube" if value == 1 else f"The roller's cube on {value}"
    if score is None:
        return escape_math(f"{game}\n{cube}, limit {game.rules.cube_limit}")
    crawford = ", post-Crawford" if score.post_crawford else ""
    return escape_math(f"{game}\n{cube}, {score.away} away against {score.opponent_away}{crawford}")


def _with_key(figure: Figure) -> Figure:
    keys = [Patch(color=colour, label=action) for action, colour in _ACTIONS.items()]
    return legend_below(figure, 3, handles=keys, columnspacing=1)


def _map(axes: Axes, turns: Turns, values: NDArray[Any], **colours: Any) -> AxesImage:
    """A cell for each pair of the squares on which a turn can start."""
    squares = np.array(turns.squares)
    round_numbers = MaxNLocator(10, integer=True, steps=[1, 2, 5, 10]).tick_values(0, squares[-1])
    ticks = np.unique(squares.searchsorted(round_numbers).clip(max=len(squares) - 1))
    axes.set_xticks(ticks, map(str, squares[ticks]))
    axes.set_yticks(ticks, map(str, squares[ticks]))
    axes.set(xlabel="Square of the player about to roll", ylabel="Opponent's square")
    return axes.imshow(values.T, origin="lower", interpolation="nearest", **colours)
