"""Three towers whose stacks aren't multiples of the bet, where the chain is too large to solve.

The small-bet limit is close once the middle stack is a few bets deep. Short of that, all-in bets
decide the game within a few rounds, so the likeliest lines of play are followed chip for chip, and
the limit prices only the rest.
"""

from collections.abc import Sequence
from itertools import permutations

import numpy as np

from oddsbase.markov.arrays import Floats
from oddsbase.ruin.formulas.first_out import ERROR, limit_first_out

DEEP_BETS = 4

# Against exact chains, the gap times the cube of the middle stack in bets stays under 1.2.
_GAP_CONSTANT, _LARGEST_GAP = 1.6, 0.6
_LINES, _ROUNDS = 64, 14
_WINNERS, _LOSERS = np.transpose(list(permutations(range(3), 2)))
_CHANGES = (np.identity(3)[_WINNERS] - np.identity(3)[_LOSERS]).T[:, :, None]


def is_deep(stacks: Sequence[int], bet: int) -> bool:
    return sorted(stacks)[1] >= DEEP_BETS * bet


def limit_gap(stacks: Sequence[int], bet: int) -> float:
    """How far any chance may be from its limit."""
    return float(_gap(np.array(stacks, dtype=float), bet)) + ERROR


def first_out(stacks: Sequence[int], bet: int) -> tuple[Floats, float]:
    """Each player's chance of being ruined first, and an estimate of the largest error."""
    if is_deep(stacks, bet):
        return limit_first_out(stacks), limit_gap(stacks, bet)
    ordered = sorted(stacks)  # so that the seating can't change which lines are followed
    states, mass = _play_ahead(ordered, bet)
    chances = np.where(states.all(axis=0), limit_first_out(states), states == 0) @ mass
    alike = np.equal.outer(stacks, ordered)
    return alike @ chances / alike.sum(axis=1), float(_gap(states, bet) @ mass) + ERROR


def _play_ahead(stacks: Sequence[int], bet: int) -> tuple[Floats, Floats]:
    """The states (a column each) at which lines of play end or are left, and their chances."""
    states, mass = np.array(stacks, dtype=float)[:, None], np.ones(1)
    left_states, left_mass = [], []
    for _ in range(_ROUNDS):
        stakes = np.minimum(np.minimum(states[_WINNERS], states[_LOSERS]), bet)
        states = (states[:, None] + _CHANGES * stakes).reshape(3, -1)
        codes = states[0] + 1j * states[1]
        order = codes.argsort()
        codes = codes[order]
        starts = np.concatenate([[True], codes[1:] != codes[:-1]]).nonzero()[0]
        states = states.take(order[starts], axis=1)
        mass = np.add.reduceat(mass[order % len(mass)], starts) / 6
        at_stake = mass * _gap(states, bet)
        ranked = (-at_stake).argsort(kind="stable")
        lines = min(_LINES, np.count_nonzero(at_stake))
        left_states.append(states.take(ranked[lines:], axis=1))
        left_mass.append(mass[ranked[lines:]])
        states, mass = states.take(ranked[:lines], axis=1), mass[ranked[:lines]]
    return np.hstack([*left_states, states]), np.concatenate([*left_mass, mass])


def _gap(states: Floats, bet: int) -> Floats:
    """`limit_gap` for each state (a column). It is 0 once somebody is out."""
    a, b, c = states
    shorter = np.minimum(a, b)
    middle = np.maximum(shorter, np.minimum(np.maximum(a, b), c))
    gaps = np.minimum(_GAP_CONSTANT * (bet / middle) ** 3, _LARGEST_GAP)
    return np.asarray(gaps * (shorter * c > 0))
