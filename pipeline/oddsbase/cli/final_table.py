"""The players and the prizes, as `deal` and `bubble` take them."""

import os
from collections.abc import Sequence
from fractions import Fraction
from itertools import takewhile
from pathlib import Path
from typing import Annotated, Any

import typer
from typer.core import TyperCommand

from oddsbase.cli import ruin_options as shared
from oddsbase.errors import InputError
from oddsbase.notation import amount_text
from oddsbase.progress import notice
from oddsbase.readers.amounts import Prizes
from oddsbase.readers.prizes import read_prizes
from oddsbase.readers.stacks import Players

PrizesOption = Annotated[
    str | None,
    typer.Option(
        "--prizes",
        metavar="LIST|FILE",
        help="From first place down: 50/30/20, 5x10000, a pasted column or a file.",
    ),
]


class PrizesCommand(TyperCommand):
    """Refuses `--prizes 50 30 20`, in which the parser would take 30 and 20 for stacks."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        following: list[str] = []
        for index, word in enumerate(args):
            if word.partition("=")[0] == "--prizes":
                rest = args[index + (1 if "=" in word else 2) :]
                following = list(takewhile(lambda x: not x.startswith("-"), rest))
        left = super().parse_args(ctx, args)
        if following and (text := ctx.params["prizes"]):
            is_whole = os.path.isfile(text) or (
                not text.endswith((",", "/")) and len(read_prizes(text).amounts) > 1
            )
            if not is_whole or len(ctx.params["stacks"] or ()) > len(following):
                joined = "/".join(filter(None, (word.strip(" ,/") for word in [text, *following])))
                raise InputError(
                    f"Only {text.strip()!r} reached --prizes, and the rest would count as stacks. "
                    f"Write --prizes {joined}, or put all the stacks first."
                )
        return left


def table_given(
    stacks: Sequence[str] | None, file: Path | None, paid: Prizes | None, bet: Fraction
) -> tuple[Players, Prizes]:
    """A file of players may list the prizes too."""
    players = shared.players_given(stacks, file).in_chips(bet)
    if paid and players.prizes and paid != players.prizes:
        notice("--prizes is used, not the file's prizes.")
    if not (paid := paid or players.prizes):
        raise InputError("Give the prizes from first place down, such as --prizes 50/30/20.")
    if paid.in_percent and sum(paid.amounts) > 100:
        notice(f"The prizes add up to {amount_text(sum(paid.amounts, Fraction(0)))}%. Check them.")
    return players, paid


def what_was_read(players: Players, paid: Prizes, bet: Fraction) -> str:
    prizes = shared.listed(paid.amounts, "%" * paid.in_percent)
    bet_text = f"; bet {amount_text(bet)}" * (bet != 1)
    return f"Read stacks {shared.listed(players.stacks)}; prizes {prizes}{bet_text}"


def printable(name: str) -> str:
    return "".join(c if c.isprintable() else " " for c in name)
