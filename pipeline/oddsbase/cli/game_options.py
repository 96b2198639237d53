"""The options that choose a Snakes and Ladders game, which every command about one shares."""

import inspect
from collections.abc import Callable
from functools import wraps
from typing import Annotated, Any

import typer

from oddsbase.cli.parsing import T, with_parameters
from oddsbase.phrases import counted
from oddsbase.progress import notice
from oddsbase.snakes.boards import BUILT_IN_BOARDS, EMPTY
from oddsbase.snakes.game import Game
from oddsbase.snakes.rules import PRESETS, Entry, Overshoot, ThirdSix

FromOption = Annotated[
    int | None, typer.Option("--from", metavar="SQUARE", help="By default, the start square.")
]
SeedOption = Annotated[int, typer.Option(metavar="S", help="The same seed plays the same games.")]
CubeValueOption = Annotated[
    int, typer.Option(metavar="V", help="1 is the centred cube. Above 1, the roller owns it.")
]


def _options(
    board: Annotated[
        str, typer.Option(metavar="NAME|FILE", help=f"{', '.join(BUILT_IN_BOARDS)}, or a file.")
    ] = "milton-bradley",
    size: Annotated[
        int | None, typer.Option(metavar="N", help="The last square of an empty board or a file's.")
    ] = None,
    goal: Annotated[
        int | None, typer.Option(metavar="SQUARE", help="The winning square, if not the last.")
    ] = None,
    rules: Annotated[
        str, typer.Option(metavar="NAME|FILE", help=f"{', '.join(PRESETS)}, or a TOML file.")
    ] = "classic",
    overshoot: Annotated[
        Overshoot | None,
        typer.Option(case_sensitive=False, help="What a roll past the last square does."),
    ] = None,
    die: Annotated[
        str | None,
        typer.Option("--die", metavar="DIE", help="d6, 2d6, a name, or weights such as 1:5,2:1."),
    ] = None,
    again: Annotated[
        str | None, typer.Option(metavar="ROLLS", help="The rolls that go again: 6, 1,6 or none.")
    ] = None,
    third_six: Annotated[
        ThirdSix | None,
        typer.Option(case_sensitive=False, help="What the third such roll in a turn does."),
    ] = None,
    enter: Annotated[
        str | None, typer.Option(metavar="ROLLS", help="The rolls needed to leave the start.")
    ] = None,
    entry: Annotated[
        Entry | None,
        typer.Option(case_sensitive=False, help="Whether that roll is moved, or is one square."),
    ] = None,
    start: Annotated[
        int | None, typer.Option(metavar="SQUARE", help="Where counters start. 0 is off the board.")
    ] = None,
    chained: Annotated[
        bool | None,
        typer.Option("--chained/--no-chained", help="Whether one jump can lead on to another."),
    ] = None,
    cube_limit: Annotated[
        int | None, typer.Option(metavar="V", help="The cube's highest value; in the presets, 64.")
    ] = None,
) -> None:
    """Only its signature is used. The names are those of `snakes_game`."""


def takes_game(command: Callable[..., T]) -> Callable[..., T]:
    """Replace a command's first parameter, a game, with the options that describe one."""
    options = inspect.signature(_options).parameters
    _, *own = inspect.signature(command).parameters.values()

    @wraps(command)
    def with_options(**values: Any) -> T:
        from oddsbase.readers.games import snakes_game

        given = {name: values.pop(name) for name in options}
        game = snakes_game(**given)
        notice(_what_was_read(game, game.board.name == EMPTY and given["size"] is None))
        return command(game=game, **values)

    return with_parameters(with_options, [*own, *options.values()])


def _what_was_read(game: Game, is_size_assumed: bool) -> str:
    board, rules = game.board, game.rules
    ladders = sum(end > begin for begin, end in board.jumps)
    jumps = f"{counted(ladders, 'ladder')} and {counted(len(board.jumps) - ladders, 'snake')}"
    size = counted(board.size, "square") + " (assumed)" * is_size_assumed
    goal = f", with the goal on {board.goal}" * (board.goal != board.size)
    return f"Board {board.name}: {jumps} on {size}{goal}.\nRules {rules.name}: {rules.description}"
