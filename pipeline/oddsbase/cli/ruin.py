"""`oddsbase ruin` and `oddsbase duration`."""

from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from typing import Annotated, Any, Literal

from oddsbase.cli.output import Output, with_names
from oddsbase.cli.ruin_options import PlayOptions, Stack
from oddsbase.errors import InputError
from oddsbase.options import option
from oddsbase.output.rounding import two_digits_up
from oddsbase.progress import notice
from oddsbase.readers.stacks import Players, players_given
from oddsbase.results import Record
from oddsbase.ruin.request import DEFAULT_ERROR, DEFAULT_ROUNDS_ERROR, IRM_ADVICE, checked_model
from oddsbase.ruin.solve import (
    Duration,
    DurationByWinner,
    Orders,
    Places,
    ruin_duration,
    ruin_duration_by_winner,
    ruin_orders,
    ruin_places,
)

_ORDERS = "List orders: 3>1>2 is 3 out, then 1, and 2 wins."
_DISTRIBUTION = "Give the chance of each number of rounds."
_BY_WINNER = "Give the whole game's mean length by who wins it."
_UNTIL = "Count to the first ruin (the default), or until one player is left."


@dataclass(frozen=True, kw_only=True)
class RuinOptions(PlayOptions):
    exact: Annotated[bool, option(None, "Give exact fractions.")] = False
    digits: Annotated[int | None, option("N", "Give this many significant digits.")] = None

    def read(self, stacks: Sequence[str], repeat_stacks: bool) -> tuple[Players, dict[str, Any]]:
        """The players and the solver's options. Rows with no stacks need `repeat_stacks`."""
        players = players_given(stacks, self.file).in_chips(self.stake or Fraction(1))
        if repeat_stacks and not (stacks and all(text.isdigit() for text in stacks)):
            notice(f"Read stacks {players.text}.")
        return players, self.for_solver() | {"exact": self.exact, "digits": self.digits}


def ruin(
    *stacks: Stack,
    orders: Annotated[bool, option(None, _ORDERS)] = False,
    options: RuinOptions = RuinOptions(),
    output: Output = Output(),
) -> None:
    """Each player's chance of each place, when bets go on until one has all the chips."""
    players, given = options.read(stacks, repeat_stacks=orders)
    if orders:
        _print(ruin_orders(players.stacks, **given), players, options, output)
        seats = range(1, len(players.stacks) + 1)
        notice(
            f"{'>'.join(map(str, seats))} is an order of going out: player 1 goes out first, and "
            f"player {seats[-1]} wins."
        )
        return
    _print(ruin_places(players.stacks, **given), players, options, output)


def duration(
    *stacks: Stack,
    distribution: Annotated[bool, option(None, _DISTRIBUTION)] = False,
    until: Annotated[Literal["first", "end"] | None, option("NAME", _UNTIL)] = None,
    by_winner: Annotated[bool, option(None, _BY_WINNER)] = False,
    options: RuinOptions = RuinOptions(),
    output: Output = Output(),
) -> None:
    """The number of rounds until the first player is ruined, or until the game ends."""
    if distribution and (options.exact or options.digits is not None):
        raise InputError("The distribution is given in floats. Leave out --exact and --digits.")
    if by_winner and (distribution or until == "first"):
        raise InputError(
            "--by-winner gives means to the end. Use it with --until end, and no --distribution."
        )
    players, given = options.read(stacks, repeat_stacks=True)
    if not by_winner:
        given |= {"distribution": distribution, "until": until or "first"}
        _print(ruin_duration(players.stacks, **given), players, options, output)
        return
    found = ruin_duration_by_winner(players.stacks, **given)
    _print(found, players, options, output)
    if None in found.means:
        notice("A mean is empty where that player wins too seldom for it to be found.")


def _print(
    found: Places | Orders | Duration | DurationByWinner,
    players: Players,
    options: RuinOptions,
    output: Output,
) -> None:
    records = with_names(found._records(), players.names)
    limits = [record["unreached_below"] for record in records if record.get("unreached")]
    below = two_digits_up(max(limits, default=0))
    if limits:
        has_chain = not checked_model(options.model).in_limit
        exactly = " --method exact finds it, or says what that would cost."
        notice(
            f"No game reached some outcomes, in {found.games:,} played. The chance of each is under"
            f" {below:f}, at 95% confidence.{exactly * has_chain}"
        )
    if found.games and output.file_format in ("table", "markdown", "latex"):
        records = [_with_limits(record, below) for record in records]
    output.records(records, found._rounding)
    if found.games and not options.error:
        _say_if_stopped_short(found._records(), options)


def _say_if_stopped_short(records: list[Record], options: RuinOptions) -> None:
    """The error in a number of rounds is a part of their mean."""
    usual = DEFAULT_ROUNDS_ERROR if "mean_rounds" in records[0] else DEFAULT_ERROR
    errors = ((row["uncertainty"] or 0) / (row.get("mean_rounds") or 1) for row in records)
    if max(errors) > 1.001 * usual:
        has_formula = "place_1" in records[0] and checked_model(options.model).is_tower
        advice = IRM_ADVICE if has_formula and not options.skill else ""
        notice(
            f"Sampling stopped short of its usual error. To go on, give --error {usual}.{advice}"
        )


def _with_limits(record: Record, below: Decimal) -> Record:
    """A sample's row for a reader, with no chance shown as a bare 0 or 1."""
    unreached, _ = record.pop("unreached", None) or "", record.pop("unreached_below", None)
    chances = (name for name in record if name.startswith(("place_", "probability", "win")))
    sure = {name: f">{1 - below:f}" for name in chances if record[name] == 1}
    return record | sure | dict.fromkeys(unreached.split(), f"<{below:f}")
