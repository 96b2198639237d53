"""Snakes and Ladders roll by roll, where it matters which jumps a roll takes."""

from collections import defaultdict
from collections.abc import Callable, Mapping
from decimal import Decimal, localcontext
from fractions import Fraction
from functools import cache, cached_property
from typing import Any

import numpy as np

from oddsbase.equations.chain import Chain
from oddsbase.equations.precise import ROUNDING, UNDERFLOW, UP, Floats, Precise, Step
from oddsbase.equations.turn import Play

_REFINEMENTS = 3

State = tuple[int, int, int]
"""The square, the sixes so far in this turn, and where it began if that matters."""


def enclosed(chain: Chain, reward: Precise) -> Precise:
    """From each state, the mean sum of each column of rewards until the end."""
    nothing = Precise.exactly(np.zeros((1, reward.high.shape[1])))
    found = chain.enclose(chain.solve(reward.rounded), nothing, reward)
    for _ in range(_REFINEMENTS):  # a slow chain's first solution is poor
        if (found.radius <= 1e-13 * (1 + np.abs(found.high))).all():
            break
        found = chain.enclose(found.rounded, nothing, reward)
    return found


class _Factored(Chain):
    """A board's chain is sparse and may be very slow, which suits LU and not iteration."""

    @cached_property
    def solve(self) -> Callable[[Floats], Floats]:
        from scipy.sparse import eye_array
        from scipy.sparse.linalg import splu

        # The nudge keeps a pivot from rounding to 0 in a game too slow for floats.
        return splu(((1 + 2 * ROUNDING) * eye_array(self.step.states) - self.moves).tocsc()).solve


class Rolls(Play):
    """Every roll from every state that the game can reach. The start is state 0."""

    def __init__(self, spec: Mapping[str, Any], removed: int | None = None) -> None:
        super().__init__(spec)
        self.jumps.pop(removed, None)
        self.taken: list[int] = []
        self.states: list[State] = [(self.rules["start"], 0, 0)]
        self.takers: dict[int, list[int]] = {}
        """For each jump, the numbers of the rolls that take it."""
        numbers = {self.states[0]: 0, (self.goal, 0, 0): -1}
        targets: list[int] = []
        for state in self.states:
            for face in self.die:
                self.taken.clear()
                after = self._rolled(state, face)
                if after not in numbers:
                    numbers[after] = len(self.states)
                    self.states.append(after)
                for head in self.taken:
                    self.takers.setdefault(head, []).append(len(targets))
                targets.append(numbers[after])
        self.end = len(self.states)
        self.sources = np.arange(self.end).repeat(len(self.die))
        self.targets = np.array(targets) % (self.end + 1)
        self.weights = np.tile(np.array(list(self.die.values()), dtype=object), self.end)

    def landed(self, square: int) -> int:
        while square in self.jumps and (self.rules["chained"] or not self.taken):
            self.taken.append(square)
            square = self.jumps[square]
        return square

    def _rolled(self, state: State, face: int) -> State:
        square, sixes, began = state
        is_six, third_six = face in self.rules["again"], self.rules["third_six"]
        if is_six and sixes == 2:
            sent = {"square-1": 1, "start": self.rules["start"], "cancel": began}
            return sent[third_six] if third_six in sent else self.landed(1), 0, 0
        reached = self.moved(square, face)
        if not is_six or reached == self.goal:
            return reached, 0, 0
        if third_six == "cancel":
            return reached, sixes + 1, began if sixes else square
        return reached, 1 if third_six == "ordinary" else sixes + 1, 0

    @property
    def squares(self) -> list[int]:
        """Those on which a turn can start, the start square first."""
        return [square for square, sixes, _ in self.states if not sixes]

    @property
    def always_ends(self) -> bool:
        from scipy.sparse import csgraph, csr_array

        size, cells = self.end + 1, (self.targets, self.sources)
        backwards = csr_array((np.ones(len(self.sources)), cells), shape=(size, size))
        return len(csgraph.breadth_first_order(backwards, self.end)[0]) == size

    def chain(self, stop_at: int | None = None) -> Chain:
        targets = self.targets.copy()
        targets[self.takers.get(stop_at or 0, [])] = self.end
        cells, where = np.unique(self.sources * (self.end + 1) + targets, return_inverse=True)
        chances = self._summed(len(cells), where, self.weights)
        return _Factored(Step(chances, np.divmod(cells, self.end + 1), (self.end, self.end + 1)))

    def chances_of_taking(self, head: int) -> Precise:
        rolls = self.takers.get(head, [])
        return self._summed(self.end, self.sources[rolls], self.weights[rolls])[:, None]

    def mean_turns(self) -> Precise:
        begins_turn = Precise.exactly([[not sixes] for _, sixes, _ in self.states])
        found = enclosed(self.chain(), begins_turn)[0]
        is_tight = found.radius[0] <= 1e-13 * found.high[0] < np.inf
        return found if is_tight else self._mean_by_elimination()

    def _mean_by_elimination(self) -> Precise:
        """However slow the game is, since it never subtracts (Grassmann, Taksar and Heyman).

        The mean is a ratio of polynomials in the weights, of degree n and with no negative term.
        So n eliminations, each rounding a weight by n parts in 10⁵⁹, cost under 10⁻³⁰ of it.
        """
        turns = -1  # as a column, the turns that begin on the way
        rows = [{turns: Decimal(self.one * (not sixes))} for _, sixes, _ in self.states]
        comers: dict[int, set[int]] = defaultdict(set)

        def add(source: int, target: int, weight: Decimal) -> None:
            if source != target:
                rows[source][target] = rows[source].get(target, 0) + weight
                comers[target].add(source)

        with localcontext(prec=60):
            for move in zip(
                self.sources.tolist(), self.targets.tolist(), self.weights, strict=True
            ):
                add(move[0], move[1], Decimal(move[2]))
            for state in reversed(range(1, self.end)):
                row = rows.pop()
                leaving = sum(weight for target, weight in row.items() if target != turns)
                for source in (source for source in comers.pop(state) if source < state):
                    share = rows[source].pop(state) / leaving
                    for target, weight in row.items():
                        add(source, target, share * weight)
            mean = np.array([float(rows[0][turns] / rows[0][self.end])])
        return Precise(mean, np.zeros(1), 2 * ROUNDING * mean)

    def _summed(self, size: int, where: Any, weights: Any) -> Precise:
        """Whole weights, added up exactly and then made chances."""
        sums = np.zeros(size, dtype=object)
        np.add.at(sums, where, weights)
        high, low = np.array([_halves(weight, self.one) for weight in sums]).T
        return Precise(high, low, np.abs(low) * ROUNDING * UP + UNDERFLOW)


@cache
def _halves(weight: int, one: int) -> tuple[float, float]:
    return weight / one, float(Fraction(weight, one) - Fraction(weight / one))
