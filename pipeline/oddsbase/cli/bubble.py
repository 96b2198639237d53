"""`oddsbase bubble`."""

from typing import TYPE_CHECKING, Annotated, NamedTuple

import typer

from oddsbase.cli import ruin_options as shared
from oddsbase.cli.drawn import rows_and_figure
from oddsbase.cli.final_table import (
    PrizesCommand,
    PrizesOption,
    printable,
    table_given,
    what_was_read,
)
from oddsbase.cli.output import Output
from oddsbase.cli.parsing import new_group
from oddsbase.notation import amount_text
from oddsbase.progress import notice
from oddsbase.readers.prizes import read_prizes
from oddsbase.readers.stacks import Players

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from oddsbase.deals.bubble import Bubble

_ERROR = "The uncertainty wanted in each ruin factor, where it is sampled. Default: 0.03."
_LONGEST_NAME = 16


class _Found(NamedTuple):
    bubble: "Bubble"
    players: Players


def _find(
    stacks: shared.StacksArgument = None,
    prizes: PrizesOption = None,
    file: shared.FileOption = None,
    model: shared.ModelOption = "tower",
    bet: shared.BetOption = "1",
    error: Annotated[str | None, typer.Option(metavar="SIZE", help=_ERROR)] = None,
    seed: shared.SeedOption = 0,
) -> _Found:
    """Give every pair's bubble factor and risk premium, by ICM and by ruin.

    The factor is the equity that the player loses by losing an all-in to the opponent, over that
    gained by winning it. The premium is how much more than half the time the player must win.
    """
    from oddsbase.deals.bubble import bubble_factors

    stake, wanted = shared.read_bet(bet), shared.read_error(error)
    players, paid = table_given(
        stacks, file, None if prizes is None else read_prizes(prizes), stake
    )
    notice(f"{what_was_read(players, paid, stake)}.")
    found = bubble_factors(
        players.stacks, paid.amounts, model=model, bet=stake, error=wanted, seed=seed
    )
    for line in found.notices:
        notice(line)
    return _Found(found, players)


def _print(found: _Found, output: Output) -> None:
    labels = shared.labels(found.players)
    records = [
        record | {name: labels[record[name] - 1] for name in ("player", "opponent")}
        for record in found.bubble._records()
    ]
    factors = ["icm_factor", "ruin_factor", "icm_risk_premium", "ruin_risk_premium"]
    output.records(records, approximate=factors)


def _draw(found: _Found) -> "Figure":
    """A heat map of every pair's bubble factor, by ICM and by ruin."""
    from oddsbase.figures.bubble import heat_map

    stacks = found.players.stacks
    names = [
        f"{printable(str(label))[:_LONGEST_NAME]}: {amount_text(stack)}"
        for label, stack in zip(shared.labels(found.players), stacks, strict=True)
    ]
    return heat_map(found.bubble, names, [*map(float, stacks)])


_command, FIGURE = rows_and_figure(_find, _print, _draw)
bubble = new_group()
bubble.command(cls=PrizesCommand, context_settings=bubble.info.context_settings)(_command)
