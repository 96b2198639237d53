"""`oddsbase odds`, `bet` and `dice`."""

import sys
from fractions import Fraction
from typing import Annotated, Literal

import typer

from oddsbase.chance.bets import evaluate_bet
from oddsbase.chance.dice import Die
from oddsbase.chance.odds import Form, convert_odds, ratio_text
from oddsbase.cli.output import Output, prints_rows
from oddsbase.errors import InputError
from oddsbase.printing.eyes import TABLE_DIGITS
from oddsbase.progress import notice

ExactOption = Annotated[bool, typer.Option("--exact", help="Print fractions.")]
DieArgument = Annotated[
    str,
    typer.Argument(
        metavar="DIE",
        help="d6, 2d6, d8+d4+1, a name such as ace-six-flat, or weights such as 1:5,2:1.",
    ),
]
SeedOption = Annotated[int, typer.Option(metavar="S", help="The same seed gives the same throws.")]
UsingOption = Annotated[
    str | None,
    typer.Option(metavar="DIE", help="Make the die from throws of this one, by rejection."),
]
MethodOption = Annotated[
    Literal["ceiling", "quantile", "rejection"] | None,
    typer.Option(
        case_sensitive=False, help="How to simulate. By default ceiling if the die is fair."
    ),
]


@prints_rows
def odds(
    value: Annotated[
        list[str],
        typer.Argument(metavar="VALUE", help="0.35, 35%, 7/20, 13:7 against, +150 or -110."),
    ],
    form: Annotated[
        Form | None,
        typer.Option("--as", case_sensitive=False, help="How to read a value such as 3 or 3:1."),
    ] = None,
    exact: ExactOption = False,
    *,
    output: Output,
) -> None:
    """Convert among a probability, odds for and against, decimal odds and American odds."""
    chance = convert_odds(" ".join(value), form=form)
    american = _shown(chance.american, exact)
    if american is None:
        missing = "American odds" if chance.probability else "decimal or American odds"
        notice(f"An event of probability {chance.probability} has no finite {missing}.")
    row = {
        "probability": _shown(chance.probability, exact),
        "odds_for": ratio_text(chance.odds_for),
        "odds_against": ratio_text(chance.odds_against),
        "decimal": _shown(chance.decimal, exact),
        "american": _signed(american, output),
        "probability_exact": chance.probability,
    }
    output.records([row])


@prints_rows
def bet(
    pays: Annotated[str, typer.Option(metavar="N:M", help="A stake of M wins N.")],
    odds: Annotated[
        str | None, typer.Option(metavar="A:B", help="The odds in favour of the event.")
    ] = None,
    probability: Annotated[
        str | None, typer.Option(metavar="P", help="The event's chance, in place of --odds.")
    ] = None,
    stake: Annotated[str, typer.Option(metavar="K", help="The amount bet.")] = "1",
    distribution: Annotated[
        bool, typer.Option("--distribution", help="Print each net result with its chance.")
    ] = False,
    exact: ExactOption = False,
    *,
    output: Output,
) -> None:
    """The mean and variance of a bet's net winnings, and whether it is fair."""
    wager = evaluate_bet(pays=pays, odds=odds, probability=probability, stake=stake)
    if distribution:
        cases = [(_shown(amount, exact), _shown(p, exact)) for amount, p in wager.winnings]
        output.records([{"winnings": amount, "probability": p} for amount, p in cases])
        return
    row = {
        "probability": _shown(wager.probability, exact),
        "mean": _shown(wager.mean, exact),
        "variance": _shown(wager.variance, exact),
        "verdict": wager.verdict,
        "if_won": _shown(max((won for won, _ in wager.winnings if won > 0), default=None), exact),
        "if_lost": _shown(min((net for net, _ in wager.winnings if net < 0), default=None), exact),
    }
    output.records([row])


@prints_rows
def dice(
    die: DieArgument,
    simulate: Annotated[
        int | None, typer.Option(metavar="N", help="Also throw it N times, and count.")
    ] = None,
    seed: SeedOption = 0,
    method: MethodOption = None,
    using: UsingOption = None,
    summary: Annotated[
        bool, typer.Option("--summary", help="Print one row: the range, mean and variance.")
    ] = False,
    exact: ExactOption = False,
    *,
    output: Output,
) -> None:
    """The exact distribution of a die or a sum of dice, and a simulation of it."""
    thrown = Die.parse(die)
    if summary and simulate is not None:
        raise InputError("--summary is exact. Leave out either it or --simulate.")
    if method and simulate is None:
        raise InputError("--method says how to simulate. Add --simulate 1000.")
    rows: list[dict[str, object]]
    if summary:
        span = {"die": thrown.name, "lowest": thrown.faces[0][0], "highest": thrown.faces[-1][0]}
        mean, variance = _shown(thrown.mean, exact), _shown(thrown.variance, exact)
        rows = [{**span, "mean": mean, "variance": variance}]
    else:
        rows = [{"value": value, "probability": _shown(p, exact)} for value, p in thrown.faces]
    shared: dict[str, object] = {}
    if using is not None:
        from oddsbase.chance.throws import mean_throws

        shared["mean_throws"] = _shown(mean_throws(thrown, using=using), exact)
    if simulate is not None:
        from oddsbase.chance.throws import simulate_die

        throws = simulate_die(thrown, simulate, seed=seed, method=method, using=using)
        for row, count in zip(rows, throws.counts.values(), strict=True):
            row |= {"count": count, "frequency": count / simulate}
        if using is not None:
            shared["observed_throws"] = throws.throws / simulate
        notice(f"Simulated {thrown.name} {simulate:,} times by {throws.method}, with seed {seed}.")
    output.records([row | shared for row in rows])


def _shown(value: Fraction | None, exact: bool) -> Fraction | float | None:
    """A float, unless fractions are asked for or the value is beyond a float's range."""
    if value is None or exact:
        return value
    fits = value == 0 or sys.float_info.min <= abs(value) <= sys.float_info.max
    return float(value) if fits else value


def _signed(value: Fraction | float | None, output: Output) -> object:
    """American odds are read with their sign. Programs get a plain number."""
    return (
        f"{value:+.{TABLE_DIGITS}g}" if output.is_for_eyes and isinstance(value, float) else value
    )
