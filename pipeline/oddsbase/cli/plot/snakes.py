"""The figures of a Snakes and Ladders game. They solve it, and need no dataset."""

from typing import TYPE_CHECKING, Annotated

import typer

from oddsbase.cli.game_options import CubeValueOption, FromOption, SeedOption, takes_game
from oddsbase.cli.snakes import AwayOption, PlayersOption, PostCrawfordOption
from oddsbase.progress import ShownProgress
from oddsbase.snakes.game import Game

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@takes_game
def board(game: Game) -> "Figure":
    """A Snakes and Ladders board, with an arrow for each jump."""
    from oddsbase.figures.snakes_board import board_figure

    return board_figure(game.board)


@takes_game
def games(
    game: Game,
    games: Annotated[int, typer.Option(metavar="N", help="How many games to play.")] = 3,
    seed: SeedOption = 0,
    square: FromOption = None,
) -> "Figure":
    """Played games of Snakes and Ladders, animated if the file is a .gif."""
    from oddsbase.figures.snakes_games import games_figure, play_games, save_animation
    from oddsbase.figures.style import animated

    played = play_games(game, game.rules.start if square is None else square, games, seed)
    return animated(games_figure(game, played), lambda path: save_animation(game, played, path))


@takes_game
def length(game: Game, square: FromOption = None, players: PlayersOption = 1) -> "Figure":
    """The distribution of a Snakes and Ladders game's length."""
    from oddsbase.figures.snakes_charts import length_figure

    return length_figure(game, square, players)


@takes_game
def wins(
    game: Game,
    threshold: Annotated[
        float, typer.Option(metavar="P", help="Mark a roller who is behind, yet above this.")
    ] = 0.55,
) -> "Figure":
    """The roller's win chance from every pair of squares, with the surprising pairs marked."""
    from oddsbase.figures.snakes_charts import wins_figure

    return wins_figure(game, threshold)


@takes_game
def cube(
    game: Game,
    cube_value: CubeValueOption = 1,
    away: AwayOption = None,
    post_crawford: PostCrawfordOption = False,
) -> "Figure":
    """The right cube action from every pair of squares, beside the 75% and 25% rule."""
    from oddsbase.figures.snakes_charts import cube_figure
    from oddsbase.snakes.cube_actions import terms_of

    value, score, _ = terms_of(cube_value, away, post_crawford)
    return cube_figure(game, value, score=score, progress=ShownProgress())


@takes_game
def window(
    game: Game,
    cube_value: CubeValueOption = 1,
    away: AwayOption = None,
    post_crawford: PostCrawfordOption = False,
) -> "Figure":
    """The doubling window: each position's cube action against its win chance, beside 25%."""
    from oddsbase.figures.snakes_charts import window_figure
    from oddsbase.snakes.cube_actions import terms_of

    value, score, _ = terms_of(cube_value, away, post_crawford)
    return window_figure(game, value, score=score, progress=ShownProgress())


@takes_game
def jumps(game: Game) -> "Figure":
    """A board with how often each snake and ladder is used, and what removing it does."""
    from oddsbase.figures.snakes_design import jumps_figure

    return jumps_figure(game, ShownProgress())


@takes_game
def visits(game: Game) -> "Figure":
    """A board, coloured by how many of one player's turns start on each square."""
    from oddsbase.figures.snakes_design import visits_figure

    return visits_figure(game)


FIGURES = {
    "snakes-board": board,
    "snakes-games": games,
    "snakes-length": length,
    "snakes-wins": wins,
    "snakes-cube": cube,
    "snakes-window": window,
    "snakes-jumps": jumps,
    "snakes-visits": visits,
}
