"""`oddsbase deal`."""

from collections.abc import Sequence
from decimal import Decimal
from fractions import Fraction
from itertools import takewhile
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer.core import TyperCommand

from oddsbase.cli import ruin_options as shared
from oddsbase.cli.deal_terms import Terms
from oddsbase.cli.output import Output, prints_rows
from oddsbase.cli.parsing import new_group
from oddsbase.errors import InputError
from oddsbase.notation import amount_text, plain_number
from oddsbase.progress import notice
from oddsbase.readers.amounts import Prizes, parse_prizes, typed_amounts
from oddsbase.readers.stacks import Players

if TYPE_CHECKING:
    from oddsbase.deals.pricing import Deal

_AFTER_PRIZES = "words after --prizes"
_MOST_NAMED = 10


class _Command(TyperCommand):
    """Remembers the words just after the prizes, which the parser will take for stacks."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        for index, word in enumerate(args):
            if word.partition("=")[0] == "--prizes":
                rest = args[index + (1 if "=" in word else 2) :]
                ctx.meta[_AFTER_PRIZES] = list(takewhile(lambda x: not x.startswith("-"), rest))
        return super().parse_args(ctx, args)


deal = new_group()


@deal.command(cls=_Command, context_settings=deal.info.context_settings)
@prints_rows
def _deal(
    context: typer.Context,
    stacks: shared.StacksArgument = None,
    prizes: Annotated[
        str | None,
        typer.Option(metavar="LIST", help="From first place down: 50/30/20 or 10M/6M/4M."),
    ] = None,
    file: shared.FileOption = None,
    batch: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="A sheet of tables, with stack_1 …, prize_1 … and bet."),
    ] = None,
    model: shared.ModelOption = "tower",
    bet: shared.BetOption = "1",
    hold_back: Annotated[
        str, typer.Option(metavar="AMOUNT", help="Taken from first prize, to be played for.")
    ] = "0",
    round_to: Annotated[str, typer.Option(metavar="UNIT", help="The unit of money.")] = "0.01",
    error: shared.ErrorOption = None,
    seed: shared.SeedOption = 0,
    *,
    output: Output,
) -> None:
    """Split the prizes by ruin equity, by ICM and by the chip chop."""
    paid = None if prizes is None else _read_prizes(prizes, stacks, context.meta[_AFTER_PRIZES])
    terms = Terms(
        paid,
        model,
        shared.read_bet(bet),
        typed_amounts([hold_back], "hold-back", percent=True)[0],
        hold_back.strip().endswith("%"),
        typed_amounts([round_to], "rounding unit")[0],
        shared.read_error(error),
        seed,
    )
    if batch is not None:
        from oddsbase.cli.deal_batch import price_sheet

        if stacks or file:
            raise InputError("--batch takes the stacks from its sheet. Leave out the others.")
        price_sheet(batch, terms, output)
        return
    players = shared.players_given(stacks, file)
    if paid is None:
        raise InputError("Give the prizes from first place down, such as --prizes 50/30/20.")
    result = terms.price(players.stacks, paid.amounts, terms.bet)
    notice(_what_was_read(players.stacks, paid, terms, result))
    if paid.in_percent and sum(paid.amounts) > 100:
        notice(f"The prizes add up to {amount_text(sum(paid.amounts, Fraction(0)))}%. Check them.")
    _print(players, result, output)


def _read_prizes(text: str, stacks: Sequence[str] | None, following: Sequence[str]) -> Prizes:
    if following:
        is_whole_list = not text.endswith((",", "/")) and len(parse_prizes(text).amounts) > 1
        if not is_whole_list or len(stacks or ()) > len(following):
            joined = "/".join(filter(None, (word.strip(" ,/") for word in [text, *following])))
            raise InputError(
                f"Only {text.strip()!r} reached --prizes, and the rest would count as stacks. "
                f"Write --prizes {joined}, or put all the stacks first."
            )
    return parse_prizes(text)


def _what_was_read(stacks: Sequence[Fraction], paid: Prizes, terms: Terms, result: "Deal") -> str:
    percent = "%" if paid.in_percent else ""
    parts = [f"stacks {shared.listed(stacks)}", f"prizes {shared.listed(paid.amounts, percent)}"]
    if terms.bet != 1:
        parts.append(f"bet {amount_text(terms.bet)}")
    if terms.hold_back:
        parts.append(f"hold-back {amount_text(terms.held(paid.amounts[: len(stacks)]))}{percent}")
    return f"Read {'; '.join(parts)}. To share: {result.pool:,f}{percent}."


def _print(players: Players, result: "Deal", output: Output) -> None:
    rows = [
        [
            *(label, plain_number(stack)),
            *(share.ruin_equity, share.icm_equity, share.chip_chop, share.gap),
            *shared.accuracy(result.method, share.uncertainty, result.uncertainty_kind, output),
        ]
        for label, stack, share in zip(
            shared.labels(players), players.stacks, result.shares, strict=True
        )
    ]
    columns = ["player", "stack", "ruin_equity", "icm_equity", "chip_chop", "gap"]
    output.rows([*columns, *shared.ACCURACY_COLUMNS], rows)
    for line in (*result.notices, *_who_gains(players, result)):
        notice(line)


def _who_gains(players: Players, result: "Deal") -> list[str]:
    names = players.names or [f"player {seat}" for seat in range(1, len(players.stacks) + 1)]
    gains: dict[str, list[tuple[Decimal, str]]] = {}
    for name, share in zip(names, result.shares, strict=True):
        differences = {"The chip chop pays more than ICM": share.chip_chop - share.icm_equity}
        if share.gap is not None and abs(share.gap) > 2 * share.uncertainty:
            differences["ICM pays more than ruin equity"] = share.gap
            differences["Ruin equity pays more than ICM"] = -share.gap
        for claim, gain in differences.items():
            if gain > 0:
                shown = "".join(c if c.isprintable() else " " for c in name)
                gains.setdefault(claim, []).append((gain, f"{shown} (+{gain:,f})"))
    lines = []
    for claim, gainers in sorted(gains.items()):
        named = [text for _, text in sorted(gainers, key=lambda x: -x[0])[:_MOST_NAMED]]
        others = ", and others" if len(gainers) > _MOST_NAMED else ""
        lines.append(f"{claim} to {', '.join(named)}{others}.")
    return lines
