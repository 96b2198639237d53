"""The Independent Chip Model of Malmuth and Harville, without listing the orders.

Each place goes to one of the players left, with chances in proportion to their stacks. For a few
players, that is a sum over the subsets who may have taken the better places. For more, it is a
race: each player has an exponential clock whose rate is their stack, and places go in the order
that the clocks ring. One integral over time then gives any place. Both add only positive terms, so
tiny chances keep their relative accuracy.
"""

import math
from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import cache
from itertools import permutations
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from oddsbase.markov.arrays import Floats

SUBSETS, INTEGRAL = "sum over subsets", "integral"
ERROR = 1e-12
"""The relative error of either method in floats, with a margin over the worst measured."""
MAX_PLAYERS, MAX_PLACES_PLAYERS, MAX_EXACT_PLAYERS = 1000, 300, 12


_SUBSET_PLAYERS = 10
_FLOATS_AT_ONCE = 2**22


def method_for(players: int) -> str:
    return SUBSETS if players <= _SUBSET_PLAYERS else INTEGRAL


def places(stacks: Sequence[int]) -> Floats:
    """Each player's (a row) chance of each place (a column)."""
    chips = np.array(stacks, dtype=float)
    chances = _by_subsets(chips) if len(chips) <= _SUBSET_PLAYERS else _race_places(chips)
    chances[:, 0] = chips / chips.sum()
    # Equal stacks get the very same numbers, whatever the rounding.
    _, first, kind = np.unique(chips, return_index=True, return_inverse=True)
    return np.minimum(chances[first[kind]], 1.0)


def exact_places(stacks: Sequence[int]) -> list[list[Fraction]]:
    chances = _by_subsets(np.array([Fraction(stack) for stack in stacks]))
    return [[Fraction(chance) for chance in row] for row in chances]


def equities(stacks: Sequence[int], prizes: Sequence[float]) -> list[float]:
    """Each player's mean prize. There may be fewer prizes than players."""
    chips, paid = np.array(stacks, dtype=float), np.array(prizes[: len(stacks)], dtype=float)
    if len(chips) <= _SUBSET_PLAYERS:
        values = _by_subsets(chips)[:, : len(paid)] @ paid
    else:
        values = _race_equities(chips, paid[: 1 + np.flatnonzero(paid).max(initial=0)])
    return [float(value) for value in values]


def orders(stacks: Sequence[int]) -> dict[tuple[int, ...], Fraction]:
    """The chance of each order of going out, with the players numbered from 1."""
    chances = {}
    for order in permutations(range(1, len(stacks) + 1)):
        top, bottom, chips = 1, 1, 0
        for player in order:
            chips += stacks[player - 1]
            top, bottom = top * stacks[player - 1], bottom * chips
        chances[order] = Fraction(top, bottom)
    return chances


class _Layer(NamedTuple):
    """The subsets of one size that may still be waiting for a place."""

    subsets: NDArray[np.intp]
    members: NDArray[np.int8]
    """A row a player, and a column a subset."""
    parents: NDArray[np.intp]
    """Each subset with each player added, or the empty subset where the player is in it."""


@cache
def _layers(players: int) -> list[_Layer]:
    subsets, bits = np.arange(2**players), 1 << np.arange(players)[:, None]
    members = (subsets & bits > 0).astype(np.int8)
    parents = np.where(members, 0, subsets | bits)
    sizes = (np.flatnonzero(members.sum(axis=0) == size) for size in range(players, 0, -1))
    return [_Layer(chosen, members[:, chosen], parents[:, chosen]) for chosen in sizes]


def _by_subsets(chips: NDArray[Any]) -> NDArray[Any]:
    # The chance that just this subset is left, over its chips.
    rates = np.zeros(2 ** len(chips), dtype=chips.dtype)
    chances = np.empty((len(chips), len(chips)), dtype=chips.dtype)
    for place, (subsets, members, parents) in enumerate(_layers(len(chips))):
        reached = chips @ rates[parents] if place else 1
        rates[subsets] = rate = reached / (chips @ members)
        chances[:, place] = members @ rate
    return np.asarray(chances * chips[:, None])


def _race_places(chips: Floats) -> Floats:
    players = len(chips)
    chances = np.zeros((players, players))
    for rings, rung, silent in _clocks(chips, players):
        earlier = _counts(rung, silent, players)
        later = _counts(rung[::-1], silent[::-1], players)[::-1]
        for i in range(players):
            both = (earlier[i] * rings[i]) @ later[i].T
            ahead = np.add.outer(np.arange(i + 1), np.arange(players - i))
            chances[i] += np.bincount(ahead.ravel(), both.ravel())
    return chances


def _race_equities(chips: Floats, prizes: Floats) -> Floats:
    values = np.zeros(len(chips))
    for rings, rung, silent in _clocks(chips, len(prizes)):
        # worth[j]: the mean prize if j of the earlier seats are ahead, over what later seats do.
        worth = np.append(prizes, 0.0)[:, None].repeat(rings.shape[1], axis=1)
        for i, earlier in reversed(list(enumerate(_counts(rung, silent, len(prizes))))):
            count = len(earlier)
            values[i] += np.einsum("jt,jt->t", earlier, worth[:count]) @ rings[i]
            worth[:count] = worth[:count] * silent[i] + worth[1 : count + 1] * rung[i]
    return values


def _counts(rung: Floats, silent: Floats, most: int) -> list[Floats]:
    """For each seat, the chance that j of the seats before it have rung (a row), for j < most."""
    counts = [np.ones((1, rung.shape[1]))]
    for yes, no in zip(rung[:-1], silent[:-1], strict=True):
        last = counts[-1]
        new = np.zeros((min(len(last) + 1, most), len(yes)))
        np.multiply(last, no, out=new[: len(last)])
        new[1:] += last[: len(new) - 1] * yes
        new[new < 1e-290] = 0  # subnormal numbers are slow
        counts.append(new)
    return counts


def _clocks(chips: Floats, depth: int) -> Iterator[tuple[Floats, Floats, Floats]]:
    """For runs of times: each clock's weighted density, and its chances of having rung or not.

    The rule is the trapezoid in u, where time is exp(u − exp(−u)). Both tails then fall doubly
    exponentially. The step follows the width of the sharpest place, which is about 1/√depth.
    """
    rates = chips / chips.sum()
    step = min(0.15, 0.5 / math.sqrt(depth))
    u = np.arange(-3.7, math.log(50 / rates.min()), step)
    for run in np.array_split(u, 1 + len(u) * len(chips) * depth // _FLOATS_AT_ONCE):
        exposure = np.outer(rates, np.exp(run - np.exp(-run)))
        silent = np.exp(-exposure)
        yield exposure * silent * (1 + np.exp(-run)) * step, -np.expm1(-exposure), silent
