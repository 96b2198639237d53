"""A bet, as the distribution of its net winnings, and the outcomes that are bet on."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import Literal

from oddsbase.chance.odds import Ratio, event_odds, parse_ratio, ratio_text
from oddsbase.errors import InputError
from oddsbase.results import Record, Result
from oddsbase.values import Number, exact, exact_probability, for_display

Verdict = Literal["fair", "favorable", "unfair"]
Outcomes = dict[str, Fraction]
"""The outcomes of one experiment. Their chances add to 1."""


@dataclass(frozen=True)
class Bet(Result):
    """What a bet can win or lose, in rising order, each amount with its exact chance."""

    winnings: tuple[tuple[Fraction, Fraction], ...]
    pays: str
    """The house odds, as they would be posted."""

    @classmethod
    def of(cls, cases: Iterable[tuple[Fraction | int, Fraction]], pays: str) -> "Bet":
        """Gather cases, each a net win and its chance."""
        chances: dict[Fraction, Fraction] = defaultdict(Fraction)
        for amount, chance in cases:
            chances[Fraction(amount)] += chance
        return cls(tuple(sorted(item for item in chances.items() if item[1])), pays)

    @property
    def probability(self) -> Fraction:
        """The chance of coming out ahead."""
        return sum((chance for amount, chance in self.winnings if amount > 0), Fraction(0))

    @property
    def mean(self) -> Fraction:
        return mean_of(self.winnings)

    @property
    def variance(self) -> Fraction:
        return variance_of(self.winnings)

    @property
    def verdict(self) -> Verdict:
        return "fair" if self.mean == 0 else "favorable" if self.mean > 0 else "unfair"

    def _records(self, exact: bool = False) -> list[Record]:
        nets = [net for net, _ in self.winnings]
        return [
            {
                "probability": for_display(self.probability, exact),
                "mean": for_display(self.mean, exact),
                "variance": for_display(self.variance, exact),
                "verdict": self.verdict,
                "if_won": for_display(max((net for net in nets if net > 0), default=None), exact),
                "if_lost": for_display(min((net for net in nets if net < 0), default=None), exact),
            }
        ]


def evaluate_bet(
    *, pays: Ratio, probability: Number | None = None, odds: Ratio | None = None, stake: Number = 1
) -> Bet:
    """The distribution, mean, variance and verdict of a bet at house odds n:m.

    Give the event's `probability`, or the `odds` in its favour. A stake of k wins kn/m or loses k.
    A price with a sign, such as `"+250"` or `"-110"`, is American odds. A plain 250 is 250:1.
    """
    if probability is not None and odds is None:
        chance = exact_probability(probability)
    elif odds is not None and probability is None:
        chance = event_odds(odds).probability
    else:
        raise InputError("Give either the odds in favour (--odds) or a probability, and not both.")
    house, gambler = parse_ratio(pays, "payout")
    if not house or not gambler:
        raise InputError("Both sides of the payout must be above 0, as in 35:1.")
    if isinstance(stake, str) and re.fullmatch(r"\D*[1-9]\d{0,2}\.\d{3}\s*", stake):
        raise InputError(f"The stake {stake!r} is ambiguous. Leave out its point, or add a 0.")
    if (risked := exact(stake, "stake")) <= 0:
        raise InputError("The stake must be above 0.")
    cases = [(risked * house / gambler, chance), (-risked, 1 - chance)]
    return Bet.of(cases, ratio_text((house, gambler)))


def mean_of(distribution: Iterable[tuple[Fraction | int, Fraction]]) -> Fraction:
    return sum((value * chance for value, chance in distribution), Fraction(0))


def variance_of(distribution: Iterable[tuple[Fraction | int, Fraction]]) -> Fraction:
    pairs = list(distribution)
    return mean_of((value**2, chance) for value, chance in pairs) - mean_of(pairs) ** 2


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
