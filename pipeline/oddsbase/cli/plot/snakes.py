"""The figures of a Snakes and Ladders game. They solve it, and need no dataset."""

from pathlib import Path
from typing import Annotated

import typer

from oddsbase.cli.game_options import CubeValueOption, FromOption, SeedOption, takes_game
from oddsbase.cli.parsing import FigureOption
from oddsbase.errors import InputError
from oddsbase.snakes.game import Game


@takes_game
def board(game: Game, output: FigureOption) -> None:
    """A Snakes and Ladders board, with an arrow for each jump."""
    from oddsbase.report.figures.snakes_board import board_figure
    from oddsbase.report.style import save

    save(board_figure(game.board), output)


@takes_game
def games(
    game: Game,
    output: Annotated[
        Path, typer.Option(metavar="FILE", help="A .gif to animate, or a .png or .svg for a still.")
    ],
    games: Annotated[int, typer.Option(metavar="N", help="How many games to play.")] = 3,
    seed: SeedOption = 0,
    square: FromOption = None,
) -> None:
    """Played games of Snakes and Ladders, animated as a GIF."""
    from oddsbase.report.figures.snakes_games import games_figure, play_games, save_animation
    from oddsbase.report.style import save

    if output.suffix.lower() not in (".gif", ".png", ".svg"):
        raise InputError(f"Can't tell the format of {output}. End its name in .gif, .png or .svg.")
    played = play_games(game, game.rules.start if square is None else square, games, seed)
    if output.suffix.lower() == ".gif":
        save_animation(game, played, output)
    else:
        save(games_figure(game, played), output)


@takes_game
def length(game: Game, output: FigureOption, square: FromOption = None) -> None:
    """The distribution of a Snakes and Ladders game's length."""
    from oddsbase.report.figures.snakes_charts import length_figure
    from oddsbase.report.style import save

    save(length_figure(game, square), output)


@takes_game
def wins(
    game: Game,
    output: FigureOption,
    threshold: Annotated[
        float, typer.Option(metavar="P", help="Mark a roller who is behind, yet above this.")
    ] = 0.55,
) -> None:
    """The roller's win chance from every pair of squares, with the surprising pairs marked."""
    from oddsbase.report.figures.snakes_charts import wins_figure
    from oddsbase.report.style import save

    save(wins_figure(game, threshold), output)


@takes_game
def cube(game: Game, output: FigureOption, cube_value: CubeValueOption = 1) -> None:
    """The right cube action from every pair of squares, beside the 75% and 25% rule."""
    from oddsbase.report.figures.snakes_charts import cube_figure
    from oddsbase.report.style import save

    save(cube_figure(game, cube_value), output)


FIGURES = {
    "snakes-board": board,
    "snakes-games": games,
    "snakes-length": length,
    "snakes-wins": wins,
    "snakes-cube": cube,
}
