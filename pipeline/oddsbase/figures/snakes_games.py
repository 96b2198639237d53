"""Played games of Snakes and Ladders, traced on their board."""

from collections.abc import Iterator, Sequence
from math import ceil
from pathlib import Path

import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image

from oddsbase.figures.snakes_board import centre, draw_board
from oddsbase.figures.style import YELLOW, animated, escape_math, titled
from oddsbase.files import replacing
from oddsbase.snakes.game import Game
from oddsbase.snakes.simulation import check_playable, played_rolls, seeded
from oddsbase.snakes.turns import turns_of
from oddsbase.values import checked_int

MAX_GAMES = 200
MAX_ROLLS_DRAWN = 100_000

_FRAMES = 200
_PIXELS = 600
_ROLL_MS, _FINISH_MS = 250, 1200

Played = list[tuple[int, int, int]]
"""The turn, the roll and the square reached, for each roll. The first item is the start."""


def games_figure(game: Game, games: int = 3, seed: int = 0, square: int | None = None) -> Figure:
    """The games' trails, which are animated when the figure is saved as a GIF."""
    turns, random = turns_of(game), seeded(seed)
    games = checked_int(games, "number of games", 1, MAX_GAMES)
    square = game.rules.start if square is None else square
    check_playable(turns, [square], games, MAX_ROLLS_DRAWN)
    played = [[(0, 0, square), *played_rolls(turns.table, square, random)] for _ in range(games)]
    figure, axes = draw_board(game.board)
    for rolls in played:
        axes.plot(*_trail(game, rolls), color="black", linewidth=1, alpha=0.8 / len(played) ** 0.5)
    count = "One game" if len(played) == 1 else f"{len(played)} games"
    titled(figure, escape_math(f"{count} of {game}"))
    return animated(figure, lambda path: _save_animation(game, played, path))


def _save_animation(game: Game, played: Sequence[Played], path: Path) -> None:
    with replacing(path) as temporary:
        frames, durations = zip(*_frames(game, played), strict=True)
        frames[0].save(
            temporary, "GIF", save_all=True, append_images=frames[1:], duration=durations, loop=0
        )


def _frames(game: Game, played: Sequence[Played]) -> Iterator[tuple[Image.Image, int]]:
    """Each picture, and its milliseconds. Long games move several rolls at a time."""
    figure, axes = draw_board(game.board)
    figure.set_dpi(max(_PIXELS / figure.get_figwidth(), 80))
    figure.suptitle(escape_math(str(game)))
    caption = axes.set_title("Game", animated=True, size="medium")
    (trail,) = axes.plot([], [], color="black", linewidth=1.2, animated=True)
    (counter,) = axes.plot([], [], "o", color=YELLOW, mec="black", markersize=13, animated=True)
    canvas = FigureCanvasAgg(figure)
    canvas.draw()  # type: ignore[no-untyped-call]
    board = canvas.copy_from_bbox(figure.bbox)  # type: ignore[no-untyped-call]
    stride, palette = ceil(sum(map(len, played)) / _FRAMES), None
    for number, rolls in enumerate(played, 1):
        for shown in reversed(range(len(rolls), 0, -stride)):
            turn, roll, square = rolls[shown - 1]
            news = f"turn {turn}: a roll of {roll} leads to" if turn else "the counter starts on"
            caption.set_text(f"Game {number} of {len(played)}, {news} {square}")
            xs, ys = _trail(game, rolls[:shown])
            trail.set_data(xs, ys)
            counter.set_data(xs[-1:], ys[-1:])
            canvas.restore_region(board)  # type: ignore[no-untyped-call]
            for artist in (trail, counter, caption):
                axes.draw_artist(artist)
            picture = Image.fromarray(np.asarray(canvas.buffer_rgba())).convert("RGB")  # type: ignore[no-untyped-call]
            # One palette throughout, so that a frame stores only what changed.
            palette = palette or picture.quantize(48, Image.Quantize.FASTOCTREE)
            frame = picture.quantize(palette=palette, dither=Image.Dither.NONE)
            yield frame, _FINISH_MS if shown == len(rolls) else _ROLL_MS


def _trail(game: Game, rolls: Played) -> tuple[list[float], list[float]]:
    squares = [rolls[0][2]]
    for _, roll, reached in rolls[1:]:
        landed = squares[-1] + roll
        is_direct = landed <= game.board.size and game.landing[landed] == reached
        squares += [landed, reached] if is_direct else [reached]
    points = [centre(game.board, square) for square in squares]
    return [x for x, _ in points], [y for _, y in points]
