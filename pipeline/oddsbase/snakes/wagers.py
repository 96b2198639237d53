"""A bet on who wins from a position."""

from dataclasses import dataclass
from fractions import Fraction

from oddsbase.chance.bets import Verdict, evaluate_bet
from oddsbase.chance.odds import Ratio, parse_ratio
from oddsbase.errors import InputError
from oddsbase.results import Record, Result
from oddsbase.values import Number


@dataclass(frozen=True)
class Wager(Result):
    """A bet that wins if one player finishes first."""

    win: float
    fair_odds: float | None
    """x, where paying x:1 would be fair. None if the player can't win."""
    pays: str
    mean: float
    """The expected gain."""
    variance: float
    verdict: Verdict
    to_roll: int
    """The number of the player who rolls next, from 1."""
    roller: int
    """That player's square."""

    def _records(self) -> list[Record]:
        return [{"to_roll": self.to_roll, "roller": self.roller} | super()._records()[0]]


def wager_on(
    win: float, lose: float, pays: Ratio, stake: Number, to_roll: int, roller: int
) -> Wager:
    """Both chances are given, since either may be too small to find as one minus the other."""
    house, gambler = parse_ratio(pays, "payout")
    odds = Fraction(win), Fraction(lose)
    # Rounding must not make a fair bet, such as 5:6 on a chance of 6/11, favour either side.
    gain, loss = odds[0] * house, odds[1] * gambler
    if abs(gain - loss) < loss / 10**12:
        odds = gambler, house
    bet = evaluate_bet(pays=pays, odds=odds, stake=stake)
    try:
        mean, variance = float(bet.mean), float(bet.variance)
    except OverflowError as error:
        raise InputError("The stake or the payout is too large. Use a larger unit.") from error
    fair_odds = lose / win if win else None
    return Wager(win, fair_odds, bet.pays, mean, variance, bet.verdict, to_roll, roller)
