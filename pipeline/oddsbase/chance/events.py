"""What the games share: equally likely cases, and bets on them."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from fractions import Fraction

from oddsbase.chance.bets import Bet, evaluate_bet
from oddsbase.chance.odds import parse_ratio

Outcomes = dict[str, Fraction]
"""The outcomes of one experiment. Their chances add to 1."""


def shares(ways: Mapping[str, int]) -> Outcomes:
    total = sum(ways.values())
    return {outcome: Fraction(count, total) for outcome, count in ways.items()}


def equally_likely(cases: Iterable[str]) -> Outcomes:
    return shares(Counter(cases))


def bet_on(chance: Fraction, pays: str) -> Bet:
    return evaluate_bet(probability=chance, pays=pays)


def graded_bet(
    cases: Iterable[tuple[int, Fraction]], payout: Callable[[int], str | None], posted: str
) -> Bet:
    """A bet whose payout depends on the case. With no payout, the stake is lost."""

    def net(pays: str | None) -> Fraction:
        return Fraction(*parse_ratio(pays, "payout")) if pays else Fraction(-1)

    return Bet.of(((net(payout(case)), chance) for case, chance in cases), posted)
