"""Red and black: even-money bets, each won with chance p, until ruin or a target fortune."""

from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from math import log10
from typing import Literal

from oddsbase.errors import InputError, one_of
from oddsbase.markov.exact import expected_rewards
from oddsbase.results import Result
from oddsbase.values import Number, checked_int, exact_probability

Strategy = Literal["timid", "bold"]

MAX_TARGET = 1000
MAX_DIGITS = 3000  # of the answer, which has about target × those of p

STAKES: dict[Strategy, Callable[[int, int], int]] = {
    "timid": lambda fortune, target: 1,
    "bold": lambda fortune, target: min(fortune, target - fortune),
}


@dataclass(frozen=True)
class Prospects(Result):
    """The chance of reaching the target in red and black, and the mean number of games."""

    win: Fraction
    mean_games: Fraction


def red_and_black(fortune: int, target: int, *, p: Number, strategy: Strategy) -> Prospects:
    """The exact chance of reaching a target by even-money bets, and the mean number of games.

    Timid play bets 1. Bold play bets all that it has, or all that it needs if that is less.
    """
    target = checked_int(target, "target", 1, MAX_TARGET)
    fortune = checked_int(fortune, "fortune", 0, target)
    strategy = one_of("strategy", strategy, STAKES)
    chance = exact_probability(p)
    if target * log10(chance.denominator) > MAX_DIGITS:
        raise InputError(
            f"The answer would pass {MAX_DIGITS:,} digits. Give p as a short fraction, such as"
            " '18/38' in quotes, or lower the target."
        )
    return every_fortune(target, chance, strategy)[fortune]


def every_fortune(target: int, p: Fraction, strategy: Strategy) -> list[Prospects]:
    """The prospects from 0 to the target, from the absorbing chain on the fortunes."""
    moves: list[dict[int, Fraction]] = [{} for _ in range(target + 1)]
    for fortune in range(1, target):
        stake = STAKES[strategy](fortune, target)
        moves[fortune] = {fortune + stake: p, fortune - stake: 1 - p}
    rewards = [[int(x == target), int(0 < x < target)] for x in range(target + 1)]
    return [Prospects(*row) for row in expected_rewards(moves, rewards)]
