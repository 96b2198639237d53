"""Many states of one total at once, by solving a chain's stages from the last to the first."""

from collections.abc import Callable
from functools import lru_cache
from itertools import permutations
from typing import NamedTuple

import numpy as np

from oddsbase.blas import one_blas_thread
from oddsbase.markov import Floats
from oddsbase.ruin.chains.engine import Chain, Numbers, Stage
from oddsbase.ruin.chains.states import all_states, sorted_codes
from oddsbase.ruin.rules import TOWER, Rule, Seats, Stacks


class WholeTotal(NamedTuple):
    states: Stacks
    """Ascending, with the seats that the rule treats alike in falling order."""
    places: Floats
    """By state, player and place."""
    mean_rounds: Floats


class PlaceTable:
    """One seat's chance of each place, from every state that can follow the `starts`.

    It tells that seat apart from the others, and merges all the rest that the rule treats alike.
    """

    def __init__(self, rule: Rule, starts: Stacks, seat: int, exact: bool = False) -> None:
        self._seat, self._players = seat, len(starts)
        self._merged = _others_alike(rule, len(starts), seat)
        chain = Chain(rule, starts, self._merged, goes_on=lambda live: seat in live, exact=exact)
        self._codes = {live: stage.codes for live, stage in chain.stages.items()}
        self._places: dict[Seats, Numbers] = {}
        for live, stage in reversed(chain.stages.items()):
            self._places[live] = self._solve(stage)

    def at(self, stacks: Stacks) -> Numbers:
        """A row a state and a column a place. Given fewer players, the last seats are empty."""
        live, empty = tuple(range(len(stacks))), self._players - len(stacks)
        codes = sorted_codes(np.pad(stacks, [(0, empty), (0, 0)]), self._merged)
        return self._places[live][self._codes[live].searchsorted(codes)]

    def _solve(self, stage: Stage) -> Numbers:
        chain, count = stage.chain, len(stage.live)
        places = chain.zeros(len(stage.codes), count)
        for left, (source, _, chance) in stage.exits.items():
            if self._seat not in left:  # those who go out together share their places evenly
                for place in range(len(left), count):
                    np.add.at(places[:, place], source, chance / (count - len(left)))
            elif len(left) == 1:
                np.add.at(places[:, 0], source, chance)
            else:
                places[:, : len(left)] += stage.after_exit(left, self._places[left])
        if not chain.rule.fair:
            return stage.solve(places)
        places[:, 2:] = stage.solve(places[:, 2:])
        places[:, 0] = chain.ratio(stage.stacks[self._seat], chain.total)
        places[:, 1] = 1 - places[:, 0] - places[:, 2:].sum(axis=1)
        return places


def _others_alike(rule: Rule, players: int, seat: int) -> range:
    """The seats to merge when following `seat`: the first of those alike, or one set apart."""
    return range(1 if seat == 0 else 0, rule.alike(players))


def whole_table(rule: Rule, total: int, players: int, seat: int) -> PlaceTable:
    return PlaceTable(rule, all_states(total, players, _others_alike(rule, players, seat)), seat)


_recent_table = lru_cache(maxsize=8)(whole_table)


def seat_places(
    rule: Rule, states: Stacks, table: Callable[[Stacks, int], PlaceTable] | None = None
) -> Numbers:
    """Chances by state, player and place. One `table(starts, seat)` serves all seats alike.

    By default it is the whole total's, and is kept: a batch, a bubble or an extrapolation asks for
    the same totals again.
    """
    (players, count), total = states.shape, int(states[:, 0].sum())
    table = table or (lambda _, seat: _recent_table(rule, total, players, seat))
    alike, rows = rule.alike(players), []
    if alike:
        to_front = ([seat, *range(seat), *range(seat + 1, players)] for seat in range(alike))
        seated = np.hstack([states[seats] for seats in to_front])
        rows.append(table(seated, 0).at(seated))
    rows += [table(states, seat).at(states) for seat in range(alike, players)]
    return np.vstack(rows).reshape(players, count, players).transpose(1, 0, 2)


def tower_orders(states: Stacks) -> Floats:
    """Under tower, a row of chances for each order of going out, as `permutations` lists them.

    All are one function of the unsorted stacks: the chance that the seats go out from first to
    last. So each stage takes one solve.
    """
    seats, total = tuple(range(len(states))), int(states[:, 0].sum())
    unsorted = all_states(total, len(seats), range(0))
    chain = Chain(TOWER, unsorted, goes_on=lambda live: live == seats[-len(live) :])
    *stages, last_two = chain.stages.values()
    chances = last_two.stacks[-1][:, None] / total
    for stage in reversed(stages):
        chances = stage.solve(stage.after_exit(stage.live[1:], chances))
    return np.array([chances[chain.find_first(states[[*x]]), 0] for x in permutations(seats)])


def timed_chain(rule: Rule, starts: Stacks, exact: bool = False, to_end: bool = False) -> Chain:
    """The chain up to the first ruin, or to the end of the game."""
    merged = range(rule.alike(len(starts)))
    return Chain(rule, starts, merged, goes_on=lambda live: to_end, exact=exact, timed=True)


def summed_rewards(chain: Chain, reward: Callable[[Seats], Numbers | int]) -> dict[Seats, Numbers]:
    """From each state, the mean sum of the rewards of the states met. With 1 each, the rounds."""
    sums: dict[Seats, Numbers] = {}
    for live, stage in reversed(chain.stages.items()):
        later = (stage.after_exit(left, sums[left]) for left in stage.exits if left in sums)
        sums[live] = stage.solve(sum(later, chain.zeros(len(stage.codes), 1) + reward(live)))
    return sums


@one_blas_thread()
def solve_total(rule: Rule, total: int, players: int) -> WholeTotal:
    """The rule may be a user's own, and need be neither fair nor symmetric."""
    return _whole_total(rule, total, players, lambda seat: whole_table(rule, total, players, seat))


@one_blas_thread()
def solve_towers(total: int, counts: range) -> list[WholeTotal]:
    """The tower game for each number of players. The largest game's chain holds all the others."""
    table = whole_table(TOWER, total, counts[-1], 0)
    return [_whole_total(TOWER, total, players, lambda seat: table) for players in counts]


def _whole_total(
    rule: Rule, total: int, players: int, table_of: Callable[[int], PlaceTable]
) -> WholeTotal:
    states = all_states(total, players, range(rule.alike(players)))
    places = seat_places(rule, states, lambda _, seat: table_of(seat))
    (rounds,) = summed_rewards(timed_chain(rule, states), lambda live: 1).values()
    return WholeTotal(states, places, rounds[:, 0])


@one_blas_thread()
def solve_orders(total: int, players: int) -> tuple[Stacks, Floats]:
    """The tower game's sorted states, and their `tower_orders`."""
    states = all_states(total, players, range(players))
    return states, tower_orders(states)
