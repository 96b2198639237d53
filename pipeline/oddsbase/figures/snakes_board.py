"""A Snakes and Ladders board: plain, with what its jumps do, or with where turns are spent."""

from collections.abc import Mapping
from math import ceil, sqrt
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.backend_bases import RendererBase
from matplotlib.cm import ScalarMappable
from matplotlib.collections import PatchCollection
from matplotlib.colors import LinearSegmentedColormap, Normalize, to_hex
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import FancyArrowPatch, Rectangle
from matplotlib.text import Text

from oddsbase.figures.style import (
    BLUE,
    VERMILION,
    YELLOW,
    escape_math,
    legend_below,
    new_figure,
    titled,
)
from oddsbase.snakes.answers import snakes_visits
from oddsbase.snakes.boards import Board
from oddsbase.snakes.game import Game
from oddsbase.snakes.jumps import jump_effects

_TILES = ("#FFFFFF", "#ECECEC")
# Only the lighter part of the scale, on which the squares' numbers can be read.
_HEAT = LinearSegmentedColormap.from_list("heat", matplotlib.colormaps["YlGn"](range(170)))


class _Label(Text):
    """Text that keeps its size against the squares, whatever size the figure is given."""

    def draw(self, renderer: RendererBase) -> None:
        (left, _), (right, _) = self.get_transform().transform([(0, 0), (1, 0)])
        self.set_fontsize((right - left) / renderer.points_to_pixels(1) / 4.2)
        super().draw(renderer)


def board_figure(game: Game) -> Figure:
    figure, _ = draw_board(game.board)
    return titled(figure, escape_math(f"The board {game.board.name}"))


def draw_board(
    board: Board,
    colours: Mapping[int, str] | None = None,
    widths: Mapping[int, float] | None = None,
    notes: Mapping[int, str] | None = None,
    key: str | None = None,
) -> tuple[Figure, Axes]:
    """Squares may have their own colours and notes, and jumps their widths, the usual being 1."""
    columns = _columns(board)
    rows = ceil(board.size / columns)
    inches = min(max(6, columns / 3), 14)
    figure = new_figure(inches, inches * rows / (columns + 1) + 1)
    axes = figure.add_subplot(xlim=(-1.6, columns - 0.4), ylim=(-0.6, rows - 0.4), aspect="equal")
    axes.set_axis_off()
    points = inches * 72 / (columns + 1)  # a square's side
    if colours is None:
        colours = {square: _TILES[square % 2] for square in range(1, board.size + 1)}
    notes = dict(notes or {})
    if board.goal != board.size:
        colours, notes[board.goal] = {**colours, board.goal: YELLOW}, "Goal"
    tiles = []
    for square in range(board.size + 1):
        (x, y), colour = centre(board, square), colours.get(square, "white")
        if square or square in colours:
            tiles.append(Rectangle((x - 0.5, y - 0.5), 1, 1, facecolor=colour, edgecolor="#BBBBBB"))
        # Each label has a background, so that it can be read over an arrow.
        ground = {"facecolor": colour, "linewidth": 0, "boxstyle": "square,pad=0.08"}
        look: dict[str, Any] = {"bbox": ground, "zorder": 4, "in_layout": False}
        axes.add_artist(_Label(x - 0.44, y + 0.44, str(square), va="top", **look))
        if note := notes.get(square):
            look |= {"ha": "center", "va": "bottom", "weight": "bold"}
            axes.add_artist(_Label(x, y - 0.45, note, **look))
    axes.add_collection(PatchCollection(tiles, match_original=True))
    for begin, end in board.jumps:
        is_ladder, width = end > begin, (widths or {}).get(begin, 1)
        arrow = FancyArrowPatch(
            centre(board, begin),
            centre(board, end),
            arrowstyle="-|>",
            connectionstyle=f"arc3,rad={0 if is_ladder else 0.2}",
            color=BLUE if is_ladder else VERMILION,
            linewidth=width * points / 18,
            mutation_scale=min(width, 1) ** 0.5 * points / 2.4,
            shrinkA=0,
            shrinkB=0,
        )
        axes.add_artist(arrow).set_in_layout(False)
        axes.plot(*centre(board, begin), "o", color=arrow.get_edgecolor(), markersize=points / 7)
    keys = [
        Line2D([], [], color=BLUE, linewidth=2.5, label="Ladder (straight, up)"),
        Line2D([], [], color=VERMILION, linewidth=2.5, label="Snake (curved, down)"),
    ]
    return legend_below(figure, handles=keys, title=key, fontsize=9, title_fontsize=9), axes


def centre(board: Board, square: int) -> tuple[float, float]:
    """The rows run left and right by turns, from the bottom. Square 0 is beside square 1."""
    if square == 0:
        return -1, 0
    columns = _columns(board)
    row, along = divmod(square - 1, columns)
    return columns - 1 - along if row % 2 else along, row


def _columns(board: Board) -> int:
    return ceil(sqrt(board.size))


def jumps_figure(game: Game) -> Figure:
    effects = jump_effects(game)
    most = max((effect.mean_uses for effect in effects), default=0)
    widths = {e.from_square: 0.2 + 2 * e.mean_uses / (most or 1) for e in effects}
    notes = {e.from_square: _change(e.turns_if_removed) for e in effects}
    key = (
        f"Wider arrows are used more, up to {most:.3g} times a game.\n"
        "Bold: the change in mean turns if that jump is removed."
    )
    if any(effect.turns_if_removed is None for effect in effects):
        key += "\n∞: without it, the game might never end."
    figure, _ = draw_board(game.board, widths=widths, notes=notes, key=key if effects else None)
    return titled(figure, escape_math(f"Which jumps matter: {game}"))


def visits_figure(game: Game) -> Figure:
    visits = snakes_visits(game)
    scale = ScalarMappable(Normalize(0, max(visits.values())), _HEAT)
    shades = scale.to_rgba(np.array(list(visits.values())))
    colours = dict(zip(visits, map(to_hex, shades), strict=True))
    widths = {begin: 0.5 for begin, _ in game.board.jumps}
    figure, axes = draw_board(game.board, colours=colours, widths=widths)
    figure.set_figwidth(figure.get_figwidth() * 1.16)  # room for the scale
    figure.colorbar(scale, ax=axes, label="Mean turns that start on the square", shrink=0.7)
    return titled(figure, escape_math(f"Where turns are spent: {game}"))


def _change(turns: float | None) -> str:
    if turns is None:
        return "∞"
    digits = ".2f" if abs(turns) < 1 else ".1f" if abs(turns) < 100 else ".0f"
    return f"{turns:+{digits if abs(turns) < 1e4 else '.0e'}}".replace("-", "−") if turns else "0"
