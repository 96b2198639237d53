"""`oddsbase odds`, `bet` and `dice`."""

from typing import Annotated, Literal

from oddsbase.chance.bets import evaluate_bet
from oddsbase.chance.dice import Die
from oddsbase.chance.odds import Form, convert_odds, event_note, payout_note, value_note
from oddsbase.cli.output import Output
from oddsbase.errors import InputError
from oddsbase.options import option
from oddsbase.output.rounding import TABLE_DIGITS
from oddsbase.progress import notice
from oddsbase.results import Record
from oddsbase.values import for_display

ExactOption = Annotated[bool, option(None, "Print fractions.")]
DieArgument = Annotated[
    str,
    option(
        "DIE",
        "2d6+1, d6-d6, 4d6kh3, d%, 4dF, coin, ace-six-flat, faces 1,1,2 or weights 1:5,2:1.",
        allow_leading_hyphen=True,
    ),
]
Seed = Annotated[int, option("S", "The same seed gives the same throws.")]
Using = Annotated[
    str | None,
    option("DIE", "Make the die from throws of this one, by rejection.", allow_leading_hyphen=True),
]
MethodOption = Annotated[
    Literal["ceiling", "quantile", "rejection"] | None,
    option("NAME", "How to simulate. By default ceiling if the die is fair."),
]


def odds(
    *value: Annotated[
        str,
        option("VALUE", "0.35, 35%, 7/20, 13:7 against, +150 or -110.", allow_leading_hyphen=True),
    ],
    form: Annotated[
        Form | None,
        option("NAME", "How to read a value such as 3 or 3:1.", name="--as"),
    ] = None,
    exact: ExactOption = False,
    output: Output = Output(),
) -> None:
    """Convert among a probability, odds for and against, decimal odds and American odds."""
    if not value:
        raise InputError("Give a probability or odds, such as 35%, 13:7 against or -110.")
    if len(value) > 1 and value[0].isdigit() and value[1].isdigit():
        raise InputError(f"Give one value. For odds, write {value[0]}:{value[1]} against.")
    chance = convert_odds(text := " ".join(value), form=form)
    if note := value_note(text, form):
        notice(note)
    if chance.american is None:
        missing = "American odds" if chance.probability else "decimal or American odds"
        notice(f"An event of probability {chance.probability} has no finite {missing}.")
    (row,) = chance._records(exact)
    if output.is_plain_table and isinstance(row["american"], float):  # people read it with its sign
        row["american"] = f"{row['american']:+.{TABLE_DIGITS}g}"
    output.records([row])


def bet(
    *,
    pays: Annotated[
        str,
        option(
            "N:M", "A stake of M wins N. Or American odds: +250, -110.", allow_leading_hyphen=True
        ),
    ],
    odds: Annotated[
        str | None,
        option(
            "A:B",
            "The odds in favour of the event. Or '37:1 against', +250.",
            allow_leading_hyphen=True,
        ),
    ] = None,
    probability: Annotated[
        str | None, option("P", "The event's chance, in place of --odds.")
    ] = None,
    stake: Annotated[str, option("K", "The amount bet.")] = "1",
    distribution: Annotated[bool, option(None, "Print each net result with its chance.")] = False,
    exact: ExactOption = False,
    output: Output = Output(),
) -> None:
    """The mean and variance of a bet's net winnings, and whether it is fair."""
    wager = evaluate_bet(pays=pays, odds=odds, probability=probability, stake=stake)
    for note in filter(None, [odds and event_note(odds), payout_note(pays)]):
        notice(note)
    if distribution:
        cases = (
            (for_display(amount, exact), for_display(p, exact)) for amount, p in wager.winnings
        )
        output.rows(["winnings", "probability"], cases)
    else:
        output.records(wager._records(exact))


def dice(
    die: DieArgument,
    /,
    *,
    simulate: Annotated[int | None, option("N", "Also throw it N times, and count.")] = None,
    seed: Seed = 0,
    method: MethodOption = None,
    using: Using = None,
    summary: Annotated[bool, option(None, "Print one row: the range, mean and variance.")] = False,
    exact: ExactOption = False,
    output: Output = Output(),
) -> None:
    """The exact distribution of a die or a sum of dice, and a simulation of it."""
    thrown = Die.parse(die)
    if summary and simulate is not None:
        raise InputError("--summary is exact. Leave out either it or --simulate.")
    if method and simulate is None:
        raise InputError("--method says how to simulate. Add --simulate 1000.")
    if simulate is not None:
        from oddsbase.chance.throws import simulate_die

        throws = simulate_die(thrown, simulate, seed=seed, method=method, using=using)
        notice(f"Simulated {thrown.name} {simulate:,} times by {throws.method}, with seed {seed}.")
        output.records(throws._records(exact))
        return
    rows: list[Record]
    if summary:
        span = {"die": thrown.name, "lowest": thrown.faces[0][0], "highest": thrown.faces[-1][0]}
        mean, variance = for_display(thrown.mean, exact), for_display(thrown.variance, exact)
        rows = [{**span, "mean": mean, "variance": variance}]
    else:
        rows = thrown._records(exact)
    if using is not None:
        from oddsbase.chance.throws import mean_throws

        mean = for_display(mean_throws(thrown, using=using), exact)
        rows = [row | {"mean_throws": mean} for row in rows]
    output.records(rows)
