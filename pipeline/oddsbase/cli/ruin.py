"""`oddsbase ruin` and `oddsbase duration`."""

from typing import Annotated, Any

import typer

from oddsbase.cli import ruin_options as shared
from oddsbase.cli.output import Output, prints_rows
from oddsbase.errors import InputError
from oddsbase.notation import plain_number
from oddsbase.progress import notice
from oddsbase.readers.stacks import Players


@prints_rows
def ruin(
    stacks: shared.StacksArgument = None,
    file: shared.FileOption = None,
    model: shared.ModelOption = "tower",
    bet: shared.BetOption = "1",
    orders: Annotated[
        bool, typer.Option("--orders", help="List orders: 3>1>2 is 3 out, then 1, and 2 wins.")
    ] = False,
    exact: shared.ExactOption = False,
    digits: shared.DigitsOption = None,
    error: shared.ErrorOption = None,
    seed: shared.SeedOption = 0,
    *,
    output: Output,
) -> None:
    """Each player's chance of each place, when fair bets go on until one has all the chips."""
    from oddsbase.ruin.solve import ruin_orders, ruin_places

    players = shared.players_given(stacks, file)
    options = _options(model, bet, exact, digits, error, seed)
    if orders:
        _show_if_not_plain(stacks, players)
        found = ruin_orders(players.stacks, **options)
        rows: list[list[object]] = [
            [
                ">".join(map(str, order)),
                found.chances[order],
                *shared.accuracy(found.method, uncertainty, found.uncertainty_kind, output),
            ]
            for order, uncertainty in found.uncertainties.items()
        ]
        output.rows(["out_order", "probability", *shared.ACCURACY_COLUMNS], rows)
        return
    places = ruin_places(players.stacks, **options)
    seats = zip(shared.labels(players), players.stacks, places.chances, strict=True)
    rows = [[label, plain_number(stack), *chances] for label, stack, chances in seats]
    for row, uncertainty in zip(rows, places.uncertainty, strict=True):
        row += shared.accuracy(places.method, uncertainty, places.uncertainty_kind, output)
    columns = [f"place_{place}" for place in range(1, len(rows) + 1)]
    output.rows(["player", "stack", *columns, *shared.ACCURACY_COLUMNS], rows)


@prints_rows
def duration(
    stacks: shared.StacksArgument = None,
    file: shared.FileOption = None,
    model: shared.ModelOption = "tower",
    bet: shared.BetOption = "1",
    distribution: Annotated[
        bool, typer.Option("--distribution", help="Give the chance of each number of rounds.")
    ] = False,
    exact: shared.ExactOption = False,
    digits: shared.DigitsOption = None,
    error: shared.ErrorOption = None,
    seed: shared.SeedOption = 0,
    *,
    output: Output,
) -> None:
    """The number of rounds until the first player is ruined."""
    from oddsbase.ruin.solve import ruin_duration

    if distribution and (exact or digits is not None):
        raise InputError("The distribution is given in floats. Leave out --exact and --digits.")
    players = shared.players_given(stacks, file)
    _show_if_not_plain(stacks, players)
    options = _options(model, bet, exact, digits, error, seed)
    found = ruin_duration(players.stacks, distribution=distribution, **options)
    if found.distribution is not None:
        output.rows(["rounds", "probability"], enumerate(found.distribution, start=1))
        return
    how = shared.accuracy(found.method, found.uncertainty, found.uncertainty_kind, output)
    columns = ["mean_rounds", "var_rounds", *shared.ACCURACY_COLUMNS]
    output.rows(columns, [[found.mean, found.variance, *how]])


def _options(
    model: str, bet: str, exact: bool, digits: int | None, error: str | None, seed: int
) -> dict[str, Any]:
    amounts = {"bet": shared.read_bet(bet), "error": shared.read_error(error)}
    return {"model": model, "exact": exact, "digits": digits, "seed": seed, **amounts}


def _show_if_not_plain(typed: list[str] | None, players: Players) -> None:
    """These rows have no column of stacks, so say how any shorthand was read."""
    if not typed or not all(text.isdigit() for text in typed):
        notice(f"Read stacks {shared.listed(players.stacks)}.")
