"""ICM and IRM: places from a race of independent clocks, by one integral over time.

Each player's clock runs at a rate in proportion to their stack, and places go in the order that
the clocks ring. With aⱼ(t) the chance that clock j has rung by time t, and bⱼ = 1 − aⱼ, player i
has k others ahead with chance

    ∫ aᵢ′(t) · [zᵏ] Π (bⱼ + aⱼz) dt,    the product over j ≠ i.

The Independent Chip Model of Malmuth and Harville has exponential clocks. For a few players, it is
quicker to sum over the subsets who may have taken the better places.

The Independent Ruin Model (docs/irm.md) has half-normal clocks, and draws the winner first, by
share of the chips xⱼ. Each factor then gains a term xⱼε, and the coefficient is that of ε·zᵏ. The
first axis of the arrays below is the power of ε.

Every term is positive, so tiny chances keep their relative accuracy.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from functools import cache
from itertools import accumulate, permutations
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from oddsbase.markov import Floats

ERROR = 1e-12
"""The relative error in floats, with a margin over the worst measured."""

_SUBSET_PLAYERS = 10
_FLOATS_AT_ONCE, _STATES_AT_ONCE = 2**22, 128


class _Race(NamedTuple):
    clock: Callable[[Floats], tuple[Floats, Floats, Floats]]
    """At each rate × time: the density, the chance of having rung, and the chance of not."""
    horizon: float
    """The rate × time by which a clock has rung, to within rounding."""
    step: float
    """The integral's step as a multiple of that for exponential clocks."""
    drawn: int
    """1 if the winner is drawn before the race, and otherwise 0."""


def _exponential(exposure: Floats) -> tuple[Floats, Floats, Floats]:
    silent = np.exp(-exposure)
    return silent, -np.expm1(-exposure), silent


def _half_normal(exposure: Floats) -> tuple[Floats, Floats, Floats]:
    from scipy.special import erf, erfc

    return (
        2 / math.sqrt(math.pi) * np.exp(-(exposure**2)),
        erf(exposure),
        erfc(exposure),
    )


_RACES = {"icm": _Race(_exponential, 50.0, 1.0, 0), "irm": _Race(_half_normal, 8.0, 2 / 3, 1)}


def is_summed(model: str, players: int) -> bool:
    """Whether the sum over subsets is used, and not the integral."""
    return model == "icm" and players <= _SUBSET_PLAYERS


def places(model: str, stacks: Sequence[int]) -> Floats:
    """Each player's (a row) chance of each place (a column)."""
    chips = np.array(stacks, dtype=float)
    shares, by_sum = chips / chips.sum(), is_summed(model, len(chips))
    chances = icm_by_subsets(chips) if by_sum else _integrated_places(_RACES[model], shares)
    chances[:, 0] = shares
    return np.minimum(_same_for_equal_stacks(stacks, chances), 1.0)


def equities(model: str, stacks: Sequence[int], prizes: Sequence[float]) -> Floats:
    """Each player's mean prize. There may be fewer prizes than players."""
    chips, paid = np.array(stacks, dtype=float), np.array(prizes[: len(stacks)], dtype=float)
    if is_summed(model, len(chips)):
        values = icm_by_subsets(chips)[:, : len(paid)] @ paid
    else:
        values = _integrated_equities(_RACES[model], chips / chips.sum(), paid)
    return _same_for_equal_stacks(stacks, values)


def _same_for_equal_stacks(stacks: Sequence[int], rows: Floats) -> Floats:
    """Give equal stacks the very same numbers, whatever the rounding."""
    first_seat: dict[int, int] = {}
    return rows[[first_seat.setdefault(stack, seat) for seat, stack in enumerate(stacks)]]


def icm_of_states(states: NDArray[np.int64]) -> Floats:
    """By state, player and place. A column of `states` has up to ten falling stacks."""
    chances = np.empty((states.shape[1], len(states), len(states)))
    for first in range(0, len(chances), _STATES_AT_ONCE):
        batch = slice(first, first + _STATES_AT_ONCE)
        chances[batch] = np.moveaxis(icm_by_subsets(states[:, batch].astype(float)), 2, 0)
    chances[..., 0] = (states / states.sum(axis=0)).T
    for seat in range(1, len(states)):  # equal stacks get the very same numbers
        is_equal = states[seat] == states[seat - 1]
        chances[is_equal, seat] = chances[is_equal, seat - 1]
    return chances


def icm_orders(stacks: Sequence[int]) -> list[Fraction]:
    """The chance of each order of going out, as `permutations` lists them."""
    top = math.prod(stacks)
    return [Fraction(top, math.prod(accumulate(order))) for order in permutations(stacks)]


def icm_by_subsets(chips: NDArray[Any]) -> NDArray[Any]:
    """By player and place, and then by state if `chips` has a column for each. Fractions do too."""
    # The chance that just this subset is left, over its chips.
    rates = np.zeros((2 ** len(chips), *chips.shape[1:]), dtype=chips.dtype)
    chances = np.empty((len(chips), *chips.shape), dtype=chips.dtype)
    for place, (subsets, members, parents) in enumerate(_layers(len(chips))):
        reached = np.einsum("p...,ps...->s...", chips, rates[parents]) if place else 1
        rates[subsets] = rate = reached / (members.T @ chips)
        chances[:, place] = members @ rate
    return np.asarray(chances * chips[:, None])


@cache
def _layers(players: int) -> list[tuple[NDArray[Any], ...]]:
    """For each place, the subsets of players who may still be waiting, as bits.

    With them come two arrays by player and subset: whether the player is in it, and the subset with
    the player added (or the empty one, if the player is in it).
    """
    subsets, bits = np.arange(2**players), 1 << np.arange(players)[:, None]
    members = (subsets & bits > 0).astype(np.int8)
    parents = np.where(members, 0, subsets | bits)
    sizes = (np.flatnonzero(members.sum(axis=0) == size) for size in range(players, 0, -1))
    return [(chosen, members[:, chosen], parents[:, chosen]) for chosen in sizes]


def _integrated_places(race: _Race, shares: Floats) -> Floats:
    """The first column is left for the caller, since it is just the shares."""
    players = len(shares)
    chances = np.zeros((players, players + race.drawn))
    for density, rung, silent in _nodes(race, shares, players):
        earlier = _counts(race, shares, rung, silent, players)
        later = _counts(race, shares[::-1], rung[::-1], silent[::-1], players)[::-1]
        for i in range(players):
            both = ((earlier[i] * density[i]) @ later[i][::-1].swapaxes(1, 2)).sum(axis=0)
            ahead = np.add.outer(np.arange(i + 1), np.arange(players - i))
            chances[i, race.drawn :] += np.bincount(ahead.ravel(), both.ravel())
    return chances[:, :players]


def _integrated_equities(race: _Race, shares: Floats, prizes: Floats) -> Floats:
    """The work grows with the number of places that are paid."""
    values = shares * prizes[: race.drawn].sum()
    raced_for = np.trim_zeros(prizes[race.drawn :], "b")
    if not (paid := len(raced_for)):
        return np.asarray(values)
    for density, rung, silent in _nodes(race, shares, paid):
        # worth[e, k]: the mean prize, over what the later seats do, if e of the earlier seats
        # were drawn to win and k have rung.
        worth = np.zeros((1 + race.drawn, paid + 1, density.shape[1]))
        worth[-1, :-1] = raced_for[:, None]
        for i, earlier in reversed(list(enumerate(_counts(race, shares, rung, silent, paid)))):
            count = earlier.shape[1]
            now = worth[:, :count]
            values[i] += np.einsum("ekt,ekt->t", earlier, now) @ density[i]
            new = now * silent[i] + worth[:, 1 : count + 1] * rung[i]
            if race.drawn:
                new[0] += now[1] * shares[i]
            now[:] = new
    return np.asarray(values)


def _counts(race: _Race, shares: Floats, rung: Floats, silent: Floats, most: int) -> list[Floats]:
    """For each seat, the product over the seats before it, up to the power `most` − 1 of z."""
    counts = [np.zeros((1 + race.drawn, 1, rung.shape[1]))]
    counts[0][0] = 1
    for share, yes, no in zip(shares[:-1], rung[:-1], silent[:-1], strict=True):
        last = counts[-1]
        count = last.shape[1]
        new = np.zeros((len(last), min(count + 1, most), len(yes)))
        np.multiply(last, no, out=new[:, :count])
        new[:, 1:] += last[:, : new.shape[1] - 1] * yes
        if race.drawn:
            new[1, :count] += last[0] * share
        new[new < 1e-290] = 0  # subnormal numbers are slow
        counts.append(new)
    return counts


def _nodes(race: _Race, shares: Floats, depth: int) -> Iterator[tuple[Floats, Floats, Floats]]:
    """The clocks at the integral's nodes, a run of them at a time, with the weights in the density.

    The rule is the trapezoid in u, where time is exp(u − exp(−u)). Both tails then fall doubly
    exponentially. The step follows the width of the sharpest place, which is about 1/√depth.
    """
    step = race.step * min(0.15, 0.5 / math.sqrt(depth))
    u = np.arange(-3.7, math.log(race.horizon / shares.min()), step)
    for run in np.array_split(u, 1 + len(u) * len(shares) * depth // _FLOATS_AT_ONCE):
        exposure = np.outer(shares, np.exp(run - np.exp(-run)))
        density, rung, silent = race.clock(exposure)
        yield exposure * density * ((1 + np.exp(-run)) * step), rung, silent
