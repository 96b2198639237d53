"""The rules of Snakes and Ladders, from a file's spec: where each roll leads.

This is the equations' only statement of those rules. A "six" is any roll that earns another.
"""

from collections import defaultdict
from collections.abc import Mapping
from fractions import Fraction
from functools import cache, cached_property
from math import lcm
from typing import Any

import numpy as np
from numpy.typing import NDArray

Position = tuple[int, int, int]
"""The square, the sixes so far in this turn, and where the turn began if a third six cancels it."""
Landing = tuple[int, tuple[int, ...]]
"""The square reached, and the first square of each jump that was taken on the way."""


class Rolls:
    """Every position that the game can reach, by number. The start is 0, and the goal is `end`."""

    def __init__(
        self, spec: Mapping[str, Any], *, from_any_square: bool = False, without: int | None = None
    ) -> None:
        """`from_any_square` adds games that start on any square with no jump.

        `without` removes the jump on that square.
        """
        board, self._rules = spec["board"], spec["rules"]
        self._size, self.goal = board["size"], board.get("goal", board["size"])
        self._jumps = {square: to for square, to in board["jumps"] if square != without}
        die = {face: Fraction(chance) for face, chance in self._rules["die"]}
        self.denominator = lcm(*(chance.denominator for chance in die.values()))
        self.weights = [int(chance * self.denominator) for chance in die.values()]
        """Each face's chance times the denominator."""
        self._moved = cache(self._move)

        others = range(1, self._size + 1) if from_any_square else ()
        plain = (s for s in others if s not in (self.goal, self.start) and s not in self._jumps)
        self.positions: list[Position] = [(square, 0, 0) for square in (self.start, *plain)]
        self.rolls_onto: dict[int, list[int]] = defaultdict(list)
        """For each jump, the rolls that take it, as indices of the flattened `after`."""
        numbers = {position: n for n, position in enumerate(self.positions)}
        numbers[self.goal, 0, 0] = -1
        targets: list[int] = []
        for position in self.positions:
            for face in die:
                reached, jumps = self._roll(position, face)
                if reached not in numbers:
                    numbers[reached] = len(self.positions)
                    self.positions.append(reached)
                for jump in jumps:
                    self.rolls_onto[jump].append(len(targets))
                targets.append(numbers[reached])
        self.end = len(self.positions)
        self.after = np.reshape(targets, (self.end, len(die))) % (self.end + 1)
        """The position after each face is rolled from each position."""

    @property
    def start(self) -> int:
        return int(self._rules["start"])

    @property
    def has_endless_turns(self) -> bool:
        return bool(self._rules["again"]) and self._rules["third_six"] == "ordinary"

    @cached_property
    def always_finishes(self) -> NDArray[np.bool_]:
        """From each position, whether the goal is reached with chance 1."""
        from scipy.sparse import csr_array

        cells = self.after.ravel(), np.arange(self.end).repeat(len(self.weights))
        backwards = csr_array((np.ones(self.after.size), cells), shape=(self.end + 1,) * 2)

        def can_reach(targets: Any) -> NDArray[np.bool_]:
            from scipy.sparse.csgraph import dijkstra

            return np.isfinite(dijkstra(backwards, indices=targets, min_only=True))

        stuck = np.flatnonzero(~can_reach([self.end]))
        return ~can_reach(stuck)[:-1]

    @property
    def turn_starts(self) -> dict[int, int]:
        """The position of each square that can start a turn of a game that always ends, rising."""
        if not self.always_finishes[0]:
            raise ValueError("the game might never end")
        starts = ((square, n) for n, (square, sixes, _) in enumerate(self.positions) if not sixes)
        return {square: n for square, n in sorted(starts) if self.always_finishes[n]}

    def fewest_turns(self) -> NDArray[np.float64]:
        """From each position, the fewest turns that must still begin."""
        begins, fewest = [not sixes for _, sixes, _ in self.positions], np.full(self.end, np.inf)
        while ((fewer := begins + np.append(fewest, 0)[self.after].min(axis=1)) < fewest).any():
            fewest = fewer
        return fewest

    def _roll(self, position: Position, face: int) -> tuple[Position, tuple[int, ...]]:
        square, sixes, began = position
        is_six, third_six = face in self._rules["again"], self._rules["third_six"]
        if is_six and sixes == 2:
            sent = {"square-1": 1, "start": self.start, "cancel": began}
            reached, jumps = (sent[third_six], ()) if third_six in sent else self._land(1)
            return (reached, 0, 0), jumps
        reached, jumps = self._moved(square, face)
        if not is_six or reached == self.goal:
            return (reached, 0, 0), jumps
        if third_six == "cancel":
            return (reached, sixes + 1, began if sixes else square), jumps
        return (reached, 1 if third_six == "ordinary" else sixes + 1, 0), jumps

    def _move(self, square: int, face: int) -> Landing:
        rules = self._rules
        if square == self.start and rules["enter"]:
            if face not in rules["enter"]:
                return square, ()
            if rules["entry"] == "first-square":
                return self._land(square + 1)
        excess = square + face - self._size
        if face == 0 or (excess > 0 and rules["overshoot"] == "stay"):
            return square, ()
        if excess <= 0 or rules["overshoot"] == "win":
            return self._land(min(square + face, self._size))
        back = max(self._size - excess, 1 if self.start else 0)
        return (back, ()) if rules["overshoot"] == "bounce-rest" else self._land(back)

    def _land(self, square: int) -> Landing:
        taken: list[int] = []
        while square in self._jumps and (self._rules["chained"] or not taken):
            if square in taken:
                raise ValueError(f"the jumps from {square} lead back to it")
            taken.append(square)
            square = self._jumps[square]
        return square, tuple(taken)
