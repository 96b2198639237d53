"""One turn of Snakes and Ladders, from the board and rules in a file's spec."""

from collections import Counter
from collections.abc import Mapping, Sequence
from fractions import Fraction
from functools import cache
from math import lcm
from typing import Any, NamedTuple

import numpy as np

from oddsbase.equations.chain import Chain
from oddsbase.equations.precise import ROUNDING, UNDERFLOW, UP, Precise, Step

Weights = Mapping[int, int]
"""For each square or column, its chance times a common denominator."""


class Turn(NamedTuple):
    step: Step
    """From each square to each square. The last column is the goal."""
    rolls: Precise
    """The mean rolls in a turn from each square."""


class Play:
    """What the rules make of each roll."""

    def __init__(self, spec: Mapping[str, Any]) -> None:
        board, self.rules = spec["board"], spec["rules"]
        self.size, self.goal = board["size"], board.get("goal", board["size"])
        self.jumps = dict(map(tuple, board["jumps"]))
        chances = {face: Fraction(chance) for face, chance in self.rules["die"]}
        self.one = lcm(*(chance.denominator for chance in chances.values()))
        self.die = {face: int(chance * self.one) for face, chance in chances.items()}
        self.outcomes = cache(self._outcomes)

    def landed(self, square: int) -> int:
        for _ in range(len(self.jumps) if self.rules["chained"] else 1):
            if square not in self.jumps:
                break
            square = self.jumps[square]
        return square

    def moved(self, square: int, face: int) -> int:
        rules = self.rules
        if square == rules["start"] and rules["enter"]:
            if face not in rules["enter"]:
                return square
            if rules["entry"] == "first-square":
                return self.landed(square + 1)
        excess = square + face - self.size
        if face == 0 or (excess > 0 and rules["overshoot"] == "stay"):
            return square
        if excess <= 0 or rules["overshoot"] == "win":
            return self.landed(min(square + face, self.size))
        back: int = max(self.size - excess, 1 if rules["start"] else 0)
        return back if rules["overshoot"] == "bounce-rest" else self.landed(back)

    def sent_back(self, began: int) -> int:
        """Where a third six ends the turn."""
        squares = {"square-1": 1, "square-1-climb": self.landed(1), "start": self.rules["start"]}
        return int({**squares, "cancel": began}[self.rules["third_six"]])

    def _outcomes(self, square: int) -> tuple[Weights, Weights]:
        """Where one roll ends the turn, and where it earns another."""
        ending, again = Counter[int](), Counter[int]()
        for face, weight in self.die.items():
            reached = self.moved(square, face)
            goes_on = face in self.rules["again"] and reached != self.goal
            (again if goes_on else ending)[reached] += weight
        return ending, again


def turn_of(spec: Mapping[str, Any], squares: Sequence[int]) -> Turn:
    """Among these squares, which must hold every square on which a turn from them can end."""
    play = Play(spec)
    if not all(0 <= square <= play.size and square != play.goal for square in squares):
        raise ValueError("a square is the goal, or off the board")
    if play.rules["again"] and play.rules["third_six"] == "ordinary":
        return _endless_turn(play, squares)
    turns = [_three_rolls_at_most(play, square) for square in squares]
    chances = _matrix([ends for ends, _ in turns], [*squares, play.goal], play.one**3)
    return Turn(Step(chances), _matrix([{0: n} for _, n in turns], [0], play.one**3)[:, 0])


def _three_rolls_at_most(play: Play, began: int) -> tuple[Weights, int]:
    """Where the turn ends, and its mean rolls."""
    ends, rolls, rolling = Counter[int](), 0, Counter({began: play.one**3})
    for _ in range(2):
        rolls, before, rolling = rolls + rolling.total(), rolling, Counter[int]()
        for square, weight in before.items():
            for sums, outcomes in zip((ends, rolling), play.outcomes(square), strict=True):
                for to, part in outcomes.items():
                    sums[to] = sums.get(to, 0) + weight // play.one * part
    for square, weight in rolling.items():
        for face, part in play.die.items():
            is_six = face in play.rules["again"]
            reached = play.sent_back(began) if is_six else play.moved(square, face)
            ends[reached] += weight // play.one * part
    return ends, rolls + rolling.total()


def _endless_turn(play: Play, squares: Sequence[int]) -> Turn:
    """With no limit on its rolls, a turn is itself a chain, whose ends are the squares."""
    met = list(squares)
    for square in met:
        met.extend(play.outcomes(square)[1].keys() - met)
    ending, again = zip(*map(play.outcomes, met), strict=True)
    parts = _matrix(again, met, play.one), _matrix(ending, [*squares, play.goal], play.one)
    chain = Chain(Step(Precise.stacked([part.T for part in parts]).T))
    # A question for each end, and a last one that counts the rolls.
    questions = np.eye(len(squares) + 2)
    guess = chain.solve(np.column_stack([parts[1].high, np.ones(len(met))]))
    found = chain.enclose(guess, Precise.exactly(questions[:-1]), Precise.exactly(questions[-1]))
    return Turn(Step(found[: len(squares), :-1]), found[: len(squares), -1])


def _matrix(rows: Sequence[Weights], squares: Sequence[int], one: int) -> Precise:
    @cache
    def halves(weight: int) -> tuple[float, float]:
        return weight / one, float(Fraction(weight, one) - Fraction(weight / one))

    columns = {square: column for column, square in enumerate(squares)}
    high, low = np.zeros((2, len(rows), len(squares)))
    for row, weights in enumerate(rows):
        for square, weight in weights.items():
            if square not in columns:
                raise ValueError(f"a turn can end on square {square}, which has no row")
            high[row, columns[square]], low[row, columns[square]] = halves(weight)
    return Precise(high, low, np.abs(low) * ROUNDING * UP + UNDERFLOW)
