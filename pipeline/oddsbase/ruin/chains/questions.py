"""What a chain says about places, orders and time. The same code serves floats and fractions."""

from collections import defaultdict
from collections.abc import Callable
from itertools import permutations
from math import factorial

import numpy as np
from numpy.typing import NDArray

from oddsbase.ruin.chains.engine import Chain, Numbers, Stage
from oddsbase.ruin.chains.states import all_states
from oddsbase.ruin.rules import Rule, Seats, Stacks

TAIL = 1e-15


class PlaceTable:
    """One seat's chance of each place, from every state that can follow the `starts`.

    It tells that seat apart from the others, and merges all the rest that the rule treats alike.
    """

    def __init__(self, rule: Rule, starts: Stacks, seat: int, exact: bool = False) -> None:
        merged = others_alike(rule, len(starts), seat)
        self.chain = Chain(rule, starts, merged, goes_on=lambda live: seat in live, exact=exact)
        self.seat = seat
        self._places: dict[Seats, Numbers] = {}
        for stage in reversed(self.chain.stages.values()):
            self._places[stage.live] = self._solve(stage)

    def at(self, stacks: Stacks) -> Numbers:
        """A row a state and a column a place."""
        first = self.chain.first
        return self._places[first.live][first.find(self.chain.codes_of(stacks))]

    def _solve(self, stage: Stage) -> Numbers:
        chain, count = self.chain, len(stage.live)
        places = chain.zeros(len(stage.codes), count)
        for left, (source, codes, chance) in stage.exits.items():
            if self.seat not in left:  # those who go out together share their places evenly
                for place in range(len(left), count):
                    np.add.at(places[:, place], source, chance / (count - len(left)))
            elif len(left) == 1:
                np.add.at(places[:, 0], source, chance)
            else:
                later = self._places[left][chain.stages[left].find(codes)]
                for place in range(len(left)):
                    np.add.at(places[:, place], source, chance * later[:, place])
        if not chain.rule.fair:
            return stage.solve(places)
        places[:, 2:] = stage.solve(places[:, 2:])
        places[:, 0] = chain.ratio(stage.stacks[self.seat], chain.total)
        places[:, 1] = 1 - places[:, 0] - places[:, 2:].sum(axis=1)
        return places


def others_alike(rule: Rule, players: int, seat: int) -> range:
    """The seats to merge when following `seat`: the first of those alike, or one set apart."""
    return range(1 if seat == 0 else 0, rule.alike(players))


def seat_first(stacks: Stacks, seat: int) -> Stacks:
    return stacks[[seat, *(other for other in range(len(stacks)) if other != seat)]]


def whole_table(rule: Rule, total: int, players: int, seat: int) -> PlaceTable:
    return PlaceTable(rule, all_states(total, players, others_alike(rule, players, seat)), seat)


def seat_places(rule: Rule, states: Stacks, table: Callable[[Stacks, int], PlaceTable]) -> Numbers:
    """Chances by state, player and place. One `table(starts, seat)` serves all seats alike."""
    players, count = states.shape
    alike, rows = rule.alike(players), []
    if alike:
        seated = np.hstack([seat_first(states, seat) for seat in range(alike)])
        rows.append(table(seated, 0).at(seated))
    rows += [table(states, seat).at(states) for seat in range(alike, players)]
    return np.vstack(rows).reshape(players, count, players).transpose(1, 0, 2)


def order_chances(chain: Chain, starts: Stacks, weights: Numbers) -> dict[Seats, Numbers]:
    """The chance of each order of going out, the winner last, in a chain with nothing merged.

    A column of `weights` spreads the start over `starts`, and gives one entry of each chance.
    """
    seats = range(chain.players)
    orders = {order: chain.zeros(weights.shape[1]) for order in permutations(seats)}
    arriving: dict[Seats, dict[Seats, Numbers]] = defaultdict(dict)
    start = arriving[chain.first.live][()] = chain.zeros(len(chain.first.codes), weights.shape[1])
    np.add.at(start, chain.first.find(chain.codes_of(starts)), weights)
    for stage in chain.stages.values():
        for gone, arrivals in arriving.pop(stage.live).items():
            visits = stage.solve(arrivals, transposed=True)
            for left, (source, codes, chance) in stage.exits.items():
                out = [seat for seat in stage.live if seat not in left]
                flow = visits[source] * chance[:, None] / factorial(len(out))
                if len(left) == 1:
                    for tie in permutations(out):
                        orders[gone + tie + left] += flow.sum(axis=0)
                    continue
                landed = chain.zeros(len(chain.stages[left].codes), weights.shape[1])
                np.add.at(landed, chain.stages[left].find(codes), flow)
                for tie in permutations(out):
                    arriving[left][gone + tie] = arriving[left].get(gone + tie, 0) + landed
    return orders


def timed_chain(rule: Rule, starts: Stacks, exact: bool = False) -> Chain:
    """The chain up to the first ruin."""
    merged = range(rule.alike(len(starts)))
    return Chain(rule, starts, merged, goes_on=lambda live: False, exact=exact, timed=True)


def mean_rounds(stage: Stage) -> Numbers:
    """The mean number of rounds until the next ruin, from each state."""
    return stage.solve(stage.chain.zeros(len(stage.codes), 1) + 1)[:, 0]


def variance_of_rounds(stage: Stage, mean: Numbers) -> Numbers:
    """E[T²] = N(2·E[T] − 1), less the square of the mean."""
    variance: Numbers = stage.solve(2 * mean[:, None] - 1)[:, 0] - mean * mean
    return variance


def rounds_distribution(stage: Stage, start: int) -> NDArray[np.float64]:
    """The chance that the next ruin comes in round 1, 2, …, until less than `TAIL` is left."""
    leaving, here = np.zeros(len(stage.codes)), np.zeros(len(stage.codes))
    for links in stage.exits.values():
        np.add.at(leaving, links.source, links.chance.astype(float))
    onwards = stage.matrix.T.tocsr()
    here[start] = 1
    chances = []
    while here.sum() >= TAIL:
        chances.append(np.einsum("i,i", here, leaving))
        here = onwards @ here
    return np.array(chances)
