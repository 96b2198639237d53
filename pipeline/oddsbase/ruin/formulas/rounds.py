"""Rounds until the first ruin, for two or three towers that bet one chip.

Watch one stack alone: it moves up or down with chance 1/players each, and otherwise rests. Let
f(x, n) be the chance that this walk, from x, first leaves 1 … S − 1 in round n and does so at 0.
For two players, the game ends in round n with chance f(a, n) + f(b, n). For three, reflect the
triangle in its sides. The sign of each copy is a sum of three sawtooth waves, one in each stack,
so the chance is the sum of f(x, n) − f(S − x, n) over the three stacks.
"""

import math
from collections.abc import Sequence
from fractions import Fraction
from itertools import combinations

import numpy as np

from oddsbase.errors import InputError
from oddsbase.markov import Floats
from oddsbase.ruin.answers import FORMULA, TAIL, Answer
from oddsbase.ruin.request import Request

MAX_ROUNDS = 8_000_000
_LARGEST_CHAIN, _DEEP_ERROR = 100_000, 1e-3  # in states, and as a part of the mean
_NEGLIGIBLE = 90.0  # a mode that has shrunk by exp(−90) is below rounding, even in the tail


def by_formula(request: Request) -> Answer | None:
    """The rounds until the first ruin. With two players, every fair fixed bet is the same game."""
    rule, stacks, players = request.rule, request.stacks, len(request.stacks)
    are_towers = rule.fair if players == 2 else players == 3 and rule.is_tower
    if not (are_towers and rule.bet and request.question == "rounds") or request.to_end:
        return None
    mean, variance = moments([Fraction(stack, rule.bet) for stack in stacks])
    if rule.bet == 1 and request.method != "sample":
        chances = distribution(stacks) if request.distribution else None
        return Answer(np.array([[mean, variance]]), 0.0, FORMULA, "bound", distribution=chances)
    # A bet that a stack cuts short ends the game half the time, so on average there are at most
    # two. Each adds at most one round to the mean of two players, and three to the mean of three.
    slack = 1 if players == 2 else 3
    is_large = math.comb(sum(stacks), players - 1) > _LARGEST_CHAIN
    is_close = slack <= (request.error or _DEEP_ERROR) * mean
    if request.distribution or not (request.may_approximate and is_large and is_close):
        return None
    # Against exact chains, the variance was off by at most 0.7 of slack × variance/mean.
    errors = [float(slack), 1.5 * slack * float(variance / mean)]
    return Answer(np.array([[mean + slack, variance]]), errors, "formula at stack/bet", "bound")


def known_mean(request: Request) -> Fraction | None:
    """The games whose mean rounds have a formula, though their variance has none."""
    rule, stacks = request.rule, request.stacks
    if request.question != "rounds" or request.method == "sample":
        return None
    if rule.reversible and request.to_end:
        return Fraction(sum(a * b for a, b in combinations(stacks, 2)))
    if rule.antes and rule.bet == 1 and len(stacks) == 3 and not request.to_end:
        return Fraction(math.prod(stacks), sum(stacks) - 2)  # Engel's formula
    return None


def moments(stacks: Sequence[Fraction | int]) -> tuple[Fraction, Fraction]:
    """The mean and the variance."""
    if len(stacks) == 2:
        a, b = map(Fraction, stacks)
        return a * b, a * b * (a * a + b * b - 2) / 3
    a, b, c = map(Fraction, stacks)
    mean = 3 * a * b * c / (a + b + c)
    return mean, mean * ((a * b + b * c + c * a - 1) / 2 - mean)


def distribution(stacks: Sequence[int]) -> Floats:
    """The chances of 1, 2, … rounds, until less than `TAIL` is left."""
    total, players = sum(stacks), len(stacks)
    if total == players:
        return np.ones(1)
    slowest = 4 / players * math.sin(math.pi * (players - 1) / (2 * total)) ** 2
    if (needed := -math.log(TAIL) / slowest) > MAX_ROUNDS:
        raise InputError(
            f"The distribution would run to about {needed:.2g} rounds, and the limit is "
            f"{MAX_ROUNDS:,}. Ask for the mean and variance alone, or use a larger bet, and "
            "round the stacks to multiples of it."
        )
    # The modes cancel one another in the early rounds, so those are stepped through.
    early = 200 + total * total // 20
    longest = max(early, math.ceil(1.4 * needed))
    chances = np.concatenate([_stepped(stacks, early), _by_modes(stacks, early, longest)])
    if players == 2 and total % 2 == 0:
        chances[stacks[0] % 2 :: 2] = 0  # both stacks change parity every round
    left = np.cumsum(chances[::-1])[::-1]
    return chances[: np.count_nonzero(left >= TAIL)]


def _stepped(stacks: Sequence[int], rounds: int) -> Floats:
    total, players = sum(stacks), len(stacks)
    walk = np.bincount(stacks, minlength=total + 1).astype(float)
    if players == 3:
        walk -= walk[::-1].copy()
    chances = np.empty(rounds)
    for n in range(rounds):
        chances[n] = walk[1] / players
        walk[1:-1] = (walk[:-2] + walk[2:] + (players - 2) * walk[1:-1]) / players
    return chances


def _by_modes(stacks: Sequence[int], start: int, stop: int) -> Floats:
    """The chances of rounds start + 1 … stop, from the eigenvectors of the walk."""
    total, players = sum(stacks), len(stacks)
    chances, before = np.zeros(stop - start), np.arange(start, stop)
    for k in range(players - 1, total, 2):
        angle = math.pi * k / total
        # Written as a product, the sum of sin(angle·x) over the stacks keeps its digits.
        if players == 2:
            waves = 2 * _sin_pi(k * stacks[0], total)
        else:
            waves = -8 * (-1) ** (k // 2) * math.prod(_sin_pi(k // 2 * x, total) for x in stacks)
        weight = 2 / (players * total) * math.sin(angle) * waves
        loss = 4 / players * math.sin(angle / 2) ** 2
        if abs(1 - loss) ** start < math.exp(-_NEGLIGIBLE):
            continue
        # The eigenvalue is 1 − loss. Its logarithm must keep its digits near 1 and near −1.
        decay = math.log1p(-loss if loss < 1 else -2 * math.cos(angle / 2) ** 2)
        n = before[: math.ceil(_NEGLIGIBLE / -decay)]
        chances[: len(n)] += weight * np.exp(decay * n) * (1 if loss < 1 else 1 - 2 * (n % 2))
    return chances


def _sin_pi(top: int, bottom: int) -> float:
    turns, rest = divmod(top, bottom)
    return (-1.0) ** turns * math.sin(math.pi * min(rest, bottom - rest) / bottom)
