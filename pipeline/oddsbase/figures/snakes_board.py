"""A Snakes and Ladders board."""

from math import ceil, sqrt

from matplotlib.axes import Axes
from matplotlib.collections import PatchCollection
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import FancyArrowPatch, Rectangle

from oddsbase.figures.style import BLUE, VERMILION, new_figure, plain
from oddsbase.snakes.boards import Board

_TILES = ("#FFFFFF", "#ECECEC")


def board_figure(board: Board) -> Figure:
    figure, axes = draw_board(board)
    axes.set_title(plain(f"The board {board.name}"))
    return figure


def draw_board(board: Board) -> tuple[Figure, Axes]:
    columns = _columns(board)
    rows = ceil(board.size / columns)
    inches = min(max(6, columns / 3), 14)
    figure = new_figure(inches, inches * rows / (columns + 1) + 1)
    axes = figure.add_subplot(xlim=(-1.6, columns - 0.4), ylim=(-0.6, rows - 0.4), aspect="equal")
    axes.set_axis_off()
    points = inches * 72 / (columns + 1)  # a square's side
    tiles = []
    for square in range(board.size + 1):
        x, y = centre(board, square)
        tiles.append(Rectangle((x - 0.5, y - 0.5), 1, 1, facecolor=_TILES[square % 2]))
        label = axes.text(x - 0.44, y + 0.44, str(square), size=points / 4.2, va="top", zorder=4)
        label.set_in_layout(False)
    axes.add_collection(PatchCollection(tiles[1:], match_original=True, edgecolor="#BBBBBB"))
    for begin, end in board.jumps:
        is_ladder = end > begin
        arrow = FancyArrowPatch(
            centre(board, begin),
            centre(board, end),
            arrowstyle="-|>",
            connectionstyle=f"arc3,rad={0 if is_ladder else 0.2}",
            color=BLUE if is_ladder else VERMILION,
            linewidth=points / 18,
            mutation_scale=points / 2.4,
            shrinkA=0,
            shrinkB=0,
        )
        axes.add_artist(arrow).set_in_layout(False)
        axes.plot(*centre(board, begin), "o", color=arrow.get_edgecolor(), markersize=points / 7)
    keys = [
        Line2D([], [], color=BLUE, linewidth=2.5, label="Ladder (straight, up)"),
        Line2D([], [], color=VERMILION, linewidth=2.5, label="Snake (curved, down)"),
    ]
    figure.legend(handles=keys, loc="outside lower center", ncols=2, frameon=False)
    return figure, axes


def centre(board: Board, square: int) -> tuple[float, float]:
    """The rows run left and right by turns, from the bottom. Square 0 is beside square 1."""
    if square == 0:
        return -1, 0
    columns = _columns(board)
    row, along = divmod(square - 1, columns)
    return columns - 1 - along if row % 2 else along, row


def _columns(board: Board) -> int:
    return ceil(sqrt(board.size))
