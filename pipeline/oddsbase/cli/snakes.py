"""Snakes and Ladders, solved for any board and rules, with no dataset."""

from dataclasses import astuple, fields
from functools import partial
from typing import Annotated

from oddsbase.chance.odds import payout_note
from oddsbase.cli.game_options import CubeOptions, From, GameOptions, Games, Players, Seed
from oddsbase.cli.output import Output
from oddsbase.errors import InputError
from oddsbase.notation import parse_number
from oddsbase.options import option
from oddsbase.progress import notice
from oddsbase.snakes.answers import (
    snakes_cube,
    snakes_distribution,
    snakes_jumps,
    snakes_length,
    snakes_match,
    snakes_quantile,
    snakes_race,
    snakes_simulate,
    snakes_visits,
    snakes_wager,
)
from oddsbase.snakes.cube_actions import CubeAction
from oddsbase.snakes.game import Game
from oddsbase.snakes.jumps import JumpEffect
from oddsbase.snakes.lengths import Unit

USUAL_LEVELS = ["1%", "5%", "10%", "25%", "50%", "75%", "90%", "95%", "99%"]
_TOO_FAR = "A blank is a length too far out to find in so slow a game."
_ONLY_MEAN_ROLLS = "Where a roll can go again, only the mean of several players' rolls is solved."


def length(
    *,
    square: From = None,
    players: Players = 1,
    exact: Annotated[bool, option(None, "Give the means as fractions.")] = False,
    quantiles: Annotated[
        bool, option(None, "Print the usual quantiles, in turns and rolls.")
    ] = False,
    quantile: Annotated[
        list[str] | None, option("LEVEL", "Print this one: 0.9. Repeatable.")
    ] = None,
    distribution: Annotated[
        bool, option(None, "Print the chance of each number of turns.")
    ] = False,
    rolls: Annotated[bool, option(None, "Count the distribution in rolls, not turns.")] = False,
    options: GameOptions = GameOptions(),
    output: Output = Output(),
) -> None:
    """How long a game takes, in turns and in rolls."""
    game = options.read()
    levels = [*(USUAL_LEVELS if quantiles else []), *(quantile or [])]
    if exact + bool(levels) + distribution > 1:
        raise InputError("--exact, --quantiles and --distribution print different rows. Give one.")
    if distribution:
        unit: Unit = "rolls" if rolls else "turns"
        chances = snakes_distribution(game, square=square, unit=unit, players=players)
        output.rows([unit, "probability"], chances.items())
        return
    lacks_rolls = players > 1 and bool(game.rules.again)
    quantile_of = partial(snakes_quantile, game, square=square, players=players)
    rows = [
        {
            "quantile": float(level),
            "turns": quantile_of(level),
            "rolls": None if lacks_rolls else quantile_of(level, unit="rolls"),
        }
        for level in (parse_number(text, "level") for text in levels)
    ] or snakes_length(game, square=square, exact=exact, players=players)._records()
    output.records(rows)
    if any(None in row.values() for row in rows):
        notice(_ONLY_MEAN_ROLLS if lacks_rolls else _TOO_FAR)


def jumps(*, options: GameOptions = GameOptions(), output: Output = Output()) -> None:
    """How often one player uses each snake and ladder, and what removing it does.

    turns_if_removed is the change in the mean turns.
    """
    effects = snakes_jumps(options.read())
    output.rows([field.name for field in fields(JumpEffect)], map(astuple, effects))
    if any(effect.turns_if_removed is None for effect in effects):
        notice(
            "A blank means that without that jump the game might never end, or take 1e100 turns."
        )


def visits(*, options: GameOptions = GameOptions(), output: Output = Output()) -> None:
    """How many of one player's turns start on each square, on average."""
    output.result(snakes_visits(options.read()))


def race(
    *squares: Annotated[int, option("SQUARE", "Two to eight, in turn order.")],
    options: GameOptions = GameOptions(),
    output: Output = Output(),
) -> None:
    """Each player's chance of finishing first."""
    output.result(snakes_race(options.read(), squares))


def cube(
    roller: Annotated[int, option("ROLLER", "The square of the player about to roll.")],
    opponent: Annotated[int, option("OPPONENT", "The other player's square.")],
    /,
    *,
    score: CubeOptions = CubeOptions(),
    beavers: Annotated[
        bool, option(None, "Money play in which a taker may redouble and keep the cube.")
    ] = False,
    options: GameOptions = GameOptions(),
    output: Output = Output(),
) -> None:
    """Whether to double and whether to take, and what each wrong choice costs.

    For money, equities and costs are per unit of the cube's present value. In a match they are
    chances of winning it. win is the chance of this game.
    """
    game = options.read()
    action = snakes_cube(game, roller, opponent, beavers=beavers, **score.given())
    if output.is_plain_table:
        print(f"{_verdict(action, score)}\n")
    output.result(action)
    if score.away:
        _say_if_limit_is_ignored(game, max(score.away))


def _verdict(action: CubeAction, score: CubeOptions) -> str:
    """The answer as a sentence."""
    away, limit = score.away, f"The cube's limit is {action.cube_limit}."
    if action.double_take is None:
        if away is None:
            return f"Dead cube. {limit}"
        if min(away) == 1 < max(away) and not score.post_crawford:
            return "Dead cube. The Crawford game has no cube. Add --post-crawford if it is over."
        return "Dead cube. Winning this game wins the roller the match, so a double gains nothing."
    offer = "Not doubling" if action.should_double else "Doubling"
    reply = "passing" if action.should_take else "taking"
    reply = reply if action.double_beaver is None else "the next best reply"
    roller, opponent = (
        "nothing" if not cost else f"{cost:.4f}" if cost >= 1e-4 else f"{cost:.1e}"
        for cost in (action.wrong_double_cost, action.wrong_reply_cost)
    )
    units = "in chances of the match." if away else f"per unit of the cube. {limit}"
    return (
        f"{action.verdict}. {offer} would cost the roller {roller}, and {reply} would cost the "
        f"opponent {opponent}, {units}"
    )


def _say_if_limit_is_ignored(game: Game, away: int) -> None:
    if game.rules.cube_limit < away:
        notice(f"The cube limit of {game.rules.cube_limit} is for money play. A match has none.")


def match(
    length: Annotated[int, option("LENGTH", "The points that win the match, up to 25.")],
    /,
    *,
    options: GameOptions = GameOptions(),
    output: Output = Output(),
) -> None:
    """The match equity table: the chance of the match at each score, with the Crawford rule.

    It is the chance before a coin decides who rolls first in the next game. The terminal gets a
    grid, and any other format a row for each score, with more digits.
    """
    game = options.read()
    wins = snakes_match(game, length)
    if output.is_plain_table and output.limit is None:
        _print_grid(wins, length, output)
    else:
        output.result(wins)
    _say_if_limit_is_ignored(game, length)


def _print_grid(wins: dict[tuple[int, int, bool], float], length: int, output: Output) -> None:
    print("The chance of the match, by the points that you need (down) and they need (across).")
    print("At 1 away the Crawford game is next, and at 1 post it is over.\n")
    sides = [(1, True)] * (length > 1) + [(away, False) for away in range(1, length + 1)]
    labels = [f"{away} post" if is_post else str(away) for away, is_post in sides]
    chances = {score: f"{win:.6f}" for score, win in wins.items()}
    rows = (
        [label, *(chances[a, b, is_post or is_other_post] for b, is_other_post in sides)]
        for label, (a, is_post) in zip(labels, sides, strict=True)
    )
    output.rows(["away", *labels], rows)


def wager(
    *squares: Annotated[
        int,
        option("SQUARE", "The player bet on, then the rest in turn order."),
    ],
    pays: Annotated[
        str,
        option("N:M", "A stake of M wins N; or American odds, +250.", allow_leading_hyphen=True),
    ] = "1:1",
    stake: Annotated[str, option("K", "The amount bet.")] = "1",
    to_roll: Annotated[
        int | None,
        option("PLAYER", "Who rolls next, from 1. By default, a row for each."),
    ] = None,
    options: GameOptions = GameOptions(),
    output: Output = Output(),
) -> None:
    """The expected gain and the fair odds of a bet on the first player.

    mean is the expected gain. fair_odds is x, where paying x:1 would be fair.
    """
    game = options.read()
    rows = []
    for player in range(1, len(squares) + 1) if to_roll is None else [to_roll]:
        rows += snakes_wager(game, squares, pays=pays, stake=stake, to_roll=player)._records()
    if note := payout_note(pays):
        notice(note)
    output.records(rows)


def simulate(
    *,
    games: Games = 100_000,
    seed: Seed = 0,
    square: From = None,
    against: Annotated[
        list[int] | None,
        option("SQUARE", "Race a player who rolls later. Repeatable."),
    ] = None,
    options: GameOptions = GameOptions(),
    output: Output = Output(),
) -> None:
    """Play games roll by roll, and print the estimates beside the exact values.

    z is the gap between them, in standard errors.
    """
    game = options.read()
    found = snakes_simulate(game, games=games, seed=seed, square=square, against=against or ())
    output.result(found)
    notice(f"Played {games:,} games of {game}, with seed {seed}.")


SUBCOMMANDS = {f.__name__: f for f in (length, jumps, visits, race, cube, match, wager, simulate)}
