"""`oddsbase snakes`: answers about any game of Snakes and Ladders, with no dataset."""

from dataclasses import asdict
from typing import Annotated

import typer

from oddsbase.cli.game_options import CubeValueOption, FromOption, SeedOption, takes_game
from oddsbase.cli.output import Output, prints_rows
from oddsbase.cli.parsing import new_group
from oddsbase.errors import InputError
from oddsbase.notation import parse_number
from oddsbase.progress import notice
from oddsbase.snakes.game import Game

snakes = new_group("Snakes and Ladders, solved for any board and rules.")

USUAL_LEVELS = ["1%", "5%", "10%", "25%", "50%", "75%", "90%", "95%", "99%"]
_TOO_FAR = "A blank is a length too far out to find in so slow a game."


@snakes.callback(invoke_without_command=True)
def _list_commands(context: typer.Context) -> None:
    if context.invoked_subcommand is None:
        print(context.get_help())


@snakes.command()
@takes_game
@prints_rows
def length(
    game: Game,
    square: FromOption = None,
    exact: Annotated[bool, typer.Option("--exact", help="Give the means as fractions.")] = False,
    quantiles: Annotated[
        bool, typer.Option("--quantiles", help="Print the usual quantiles, in turns and rolls.")
    ] = False,
    quantile: Annotated[
        list[str] | None, typer.Option(metavar="LEVEL", help="Print this one: 0.9. Repeatable.")
    ] = None,
    distribution: Annotated[
        bool, typer.Option("--distribution", help="Print the chance of each number of turns.")
    ] = False,
    rolls: Annotated[
        bool, typer.Option("--rolls", help="Count the distribution in rolls, not turns.")
    ] = False,
    *,
    output: Output,
) -> None:
    """How long one player takes to finish, in turns and in rolls."""
    from oddsbase.snakes import answers

    levels = [*(USUAL_LEVELS if quantiles else []), *(quantile or [])]
    if exact + bool(levels) + distribution > 1:
        raise InputError("--exact, --quantiles and --distribution print different rows. Give one.")
    if distribution:
        chances = answers.snakes_distribution(
            game, square=square, unit="rolls" if rolls else "turns"
        )
        output.rows(["rolls" if rolls else "turns", "probability"], chances.items())
        return
    rows = [
        {
            "quantile": float(level),
            "turns": answers.snakes_quantile(game, level, square=square),
            "rolls": answers.snakes_quantile(game, level, square=square, unit="rolls"),
        }
        for level in (parse_number(text, "level") for text in levels)
    ] or [asdict(answers.snakes_length(game, square=square, exact=exact))]
    output.records(rows)
    if any(None in row.values() for row in rows):
        notice(_TOO_FAR)


@snakes.command()
@takes_game
@prints_rows
def race(
    game: Game,
    squares: Annotated[
        list[int], typer.Argument(metavar="SQUARE...", help="Two to eight, in turn order.")
    ],
    *,
    output: Output,
) -> None:
    """Each player's chance of finishing first."""
    from oddsbase.snakes.answers import snakes_race

    rows = zip(range(1, len(squares) + 1), squares, snakes_race(game, squares), strict=True)
    output.rows(["player", "square", "win"], rows)


@snakes.command()
@takes_game
@prints_rows
def cube(
    game: Game,
    roller: Annotated[int, typer.Argument(help="The square of the player about to roll.")],
    opponent: Annotated[int, typer.Argument(help="The other player's square.")],
    cube_value: CubeValueOption = 1,
    *,
    output: Output,
) -> None:
    """Whether to double and whether to take, and what each wrong choice costs."""
    from oddsbase.snakes.answers import snakes_cube

    action = snakes_cube(game, roller, opponent, cube_value=cube_value)
    output.records([asdict(action)])
    if output.is_for_eyes and action.wrong_double_cost is not None:
        offer = "Not doubling" if action.should_double else "Doubling"
        reply = "passing" if action.should_take else "taking"
        notice(
            f"{action.verdict}. {offer} would cost the roller {action.wrong_double_cost:.4f}, and "
            f"{reply} would cost the opponent {action.wrong_reply_cost:.4f}, per unit of the cube."
        )


@snakes.command()
@takes_game
@prints_rows
def wager(
    game: Game,
    squares: Annotated[
        list[int],
        typer.Argument(metavar="SQUARE...", help="The player bet on, then the rest in turn order."),
    ],
    pays: Annotated[str, typer.Option(metavar="N:M", help="A stake of M wins N.")] = "1:1",
    stake: Annotated[str, typer.Option(metavar="K", help="The amount bet.")] = "1",
    to_roll: Annotated[
        int | None,
        typer.Option(metavar="PLAYER", help="Who rolls next, from 1. By default, a row for each."),
    ] = None,
    *,
    output: Output,
) -> None:
    """The expected gain and the fair odds of a bet on the first player.

    fair_odds is x, where paying x:1 would be fair.
    """
    from oddsbase.snakes.answers import snakes_wager

    rows = []
    for player in range(1, len(squares) + 1) if to_roll is None else [to_roll]:
        bet = snakes_wager(game, squares, pays=pays, stake=stake, to_roll=player)
        rows.append({"to_roll": player, "roller": squares[player - 1], **asdict(bet)})
    output.records(rows)


@snakes.command()
@takes_game
@prints_rows
def simulate(
    game: Game,
    games: Annotated[int, typer.Option(metavar="N", help="How many games to play.")] = 100_000,
    seed: SeedOption = 0,
    square: FromOption = None,
    against: Annotated[
        list[int] | None,
        typer.Option(metavar="SQUARE", help="Race a player who rolls later. Repeatable."),
    ] = None,
    *,
    output: Output,
) -> None:
    """Play games roll by roll, and print the estimates beside the exact values."""
    from oddsbase.snakes.answers import snakes_simulate

    found = snakes_simulate(game, games=games, seed=seed, square=square, against=against or ())
    output.records([asdict(estimate) for estimate in found])
    notice(f"Played {games:,} games of {game}, with seed {seed}.")
