"""Betting rules: what one round can do."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import permutations
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from oddsbase.errors import InputError, unknown

Seats = tuple[int, ...]
Stacks = NDArray[np.int64]
"""A row a seat, and a column a state."""


class Moves(NamedTuple):
    """Move m leads from state `source[m]` to `after[:, m]`, with chance 1 / `one_in[m]`."""

    source: NDArray[np.int64]
    after: Stacks
    one_in: NDArray[Any]


class Rule(Protocol):
    """All that the engine needs to know of a rule."""

    @property
    def name(self) -> str: ...

    @property
    def fair(self) -> bool:
        """Whether every stack is known to keep its mean, so that place 1 is the share of chips."""

    def alike(self, players: int) -> int:
        """How many of the first seats the rule can't tell apart."""

    def moves(self, stacks: Stacks, live: Seats) -> Moves:
        """Every way that a round can go, from states in which the `live` seats have chips."""


def any_pair(live: Seats, centre: int) -> list[Seats]:
    return list(permutations(live, 2))


def everyone(live: Seats, centre: int) -> list[Seats]:
    return [(winner, *(seat for seat in live if seat != winner)) for winner in live]


def centre_and_another(live: Seats, centre: int) -> list[Seats]:
    return [pair for pair in any_pair(live, centre) if centre in pair or centre not in live]


@dataclass(frozen=True)
class Model:
    """A round is one of the `meetings`, at random. Its first seat wins a stake from the others."""

    name: str
    meetings: Callable[[Seats, int], list[Seats]]
    bet: int | None
    """The stake, unless the shortest stack in the meeting is less. None sets no limit."""
    drawn: bool = False
    """Whether the stake is drawn evenly from 1 up to that amount."""
    fair: bool = True

    @property
    def reversible(self) -> bool:
        """Whether every round is as likely as the one that undoes it."""
        return self.bet == 1 and self.meetings is not everyone

    def alike(self, players: int) -> int:
        return players - 1 if self.meetings is centre_and_another else players

    def largest_stake(self, shortest: NDArray[Any]) -> NDArray[Any]:
        return shortest if self.bet is None else np.minimum(shortest, self.bet)

    def moves(self, stacks: Stacks, live: Seats) -> Moves:
        players, states = stacks.shape
        meetings = np.array(self.meetings(live, players - 1))
        stake = self.largest_stake(stacks[meetings.T].min(axis=0))
        change = gains(meetings, players)
        source = np.tile(np.arange(states), len(meetings))
        if not self.drawn:
            after = stacks[:, None, :] + change[:, :, None] * stake
            return Moves(source, after.reshape(players, -1), np.full(len(source), len(meetings)))
        counts = stake.ravel()
        amounts = np.repeat(counts.cumsum(), counts) - np.arange(counts.sum())
        source = np.repeat(source, counts)
        after = stacks.take(source, axis=1) + np.repeat(change, stake.sum(axis=1), 1) * amounts
        return Moves(source, after, np.repeat(counts * len(meetings), counts))


MODELS = {
    model.name: model
    for model in [
        Model("tower", any_pair, bet=1),
        Model("all-in", any_pair, bet=None),
        Model("uniform", any_pair, bet=None, drawn=True),
        Model("symmetric", everyone, bet=1),
        Model("centric", centre_and_another, bet=1),
    ]
}
TOWER = MODELS["tower"]


def named_model(name: str, bet: int = 1) -> Model:
    if name not in MODELS:
        raise unknown("model", name, MODELS)
    model = MODELS[name]
    if bet == 1:
        return model
    if model.bet is None:
        raise InputError(f"Under {name} the stacks decide each bet, so leave out the bet size.")
    return Model(name, model.meetings, bet)


def gains(meetings: NDArray[np.int64] | Sequence[Seats], players: int) -> NDArray[np.int64]:
    """What each seat (a row) gains from each meeting (a column), for a stake of 1."""
    seats = np.asarray(meetings)
    change = np.zeros((players, len(seats)), np.int64)
    change[seats.T, np.arange(len(seats))] = -1
    change[seats[:, 0], np.arange(len(seats))] = seats.shape[1] - 1
    return change
