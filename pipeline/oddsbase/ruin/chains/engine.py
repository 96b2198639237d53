"""The Markov chain of a betting rule.

Nobody comes back from ruin, so the chain falls into stages, one for each set of players still in.
Each stage is a linear system of its own, and leads only to stages with fewer players.
"""

import weakref
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import coo_array, csr_array

from oddsbase.errors import InputError
from oddsbase.markov import sparse
from oddsbase.markov.graph import leading_to
from oddsbase.ruin.chains import half_moves
from oddsbase.ruin.chains.states import (
    Codes,
    all_states,
    count_states,
    decode,
    encode,
    seatings,
    sort_seats,
    sorted_codes,
)
from oddsbase.ruin.rules import Moves, Rule, Seats, Stacks

Numbers = NDArray[Any]
"""Floats, or objects that are Fractions."""

MAX_EXPLORED_MOVES = 500_000
_STATES_AT_ONCE = 2048
_ALWAYS_FACTORED = 250


class Transitions(NamedTuple):
    """Move m leads from a stage's state `source[m]` to the state with code `codes[m]`."""

    source: NDArray[np.integer]
    codes: Codes
    chance: Numbers


@dataclass
class Stage:
    """The states in which just the `live` seats have chips, and the moves from them."""

    chain: "Chain"
    live: Seats
    codes: Codes
    exits: dict[Seats, Transitions]
    """The rounds that ruin somebody, by who is left."""
    explored_steps: Transitions | None = None
    """None for a stage that is solved by half-moves, which needs no list of its steps."""

    @cached_property
    def steps(self) -> Transitions:
        """The rounds that ruin nobody."""
        return self.explored_steps or self.chain.explore(self.live, self.codes).steps

    @property
    def stacks(self) -> Stacks:
        return decode(self.codes, self.chain.total, self.chain.players)

    def find(self, codes: Codes) -> NDArray[np.intp]:
        return np.searchsorted(self.codes, codes)

    @cached_property
    def targets(self) -> NDArray[np.int32]:
        return self.find(self.steps.codes).astype(np.int32)

    @cached_property
    def matrix(self) -> csr_array:
        """Q, in floats."""
        at = (self.steps.source.astype(np.int32, copy=False), self.targets)
        return csr_array((np.asarray(self.steps.chance, float), at), shape=(len(self.codes),) * 2)

    def after_exit(self, left: Seats, values: Numbers) -> Numbers:
        """The mean after a round of a later stage's values, counting 0 where it isn't reached."""
        source, codes, chance = self.exits[left]
        targets = self.chain.stages[left].find(codes)
        if not self.chain.exact:
            exits = coo_array((chance, (source, targets)), shape=(len(self.codes), len(values)))
            return np.asarray(exits @ values).reshape(len(self.codes), -1)
        means = self.chain.zeros(len(self.codes), values.shape[1])
        np.add.at(means, source, chance[:, None] * values[targets])
        return means

    def solve(self, rewards: Numbers, transposed: bool = False) -> Numbers:
        """Solve X = rewards + QX, or the same with Q transposed. A column is one problem."""
        if not rewards.shape[1] or (self.explored_steps and not len(self.steps.source)):
            return rewards
        if not self.chain.exact:
            solver = self._solver if self.explored_steps else self._half_move_solver()
            return solver(rewards.T, transposed).T
        from oddsbase.markov.exact import expected_rewards

        rows: list[dict[int, Fraction]] = [defaultdict(Fraction) for _ in self.codes]
        ends = self.steps.source.tolist(), self.targets.tolist()
        for i, j, chance in zip(*ends[:: -1 if transposed else 1], self.steps.chance, strict=True):
            rows[i][j] += chance
        return np.array(expected_rewards(rows, rewards.tolist()), object)

    def _half_move_solver(self) -> sparse.Solver:
        """It isn't kept, since it is quick to make and as large as the rest of the stage."""
        merged, chip_codes = self.chain.live_layout(self.live)
        return half_moves.solver(self.stacks[list(self.live)], merged, self.codes, chip_codes)

    @cached_property
    def _solver(self) -> sparse.Solver:
        rule, players, stacks = self.chain.rule, len(self.live), self.stacks
        if len(self.codes) <= _ALWAYS_FACTORED or rule.is_planar(players):
            return sparse.factored(self.matrix)
        if rule.reversible:
            weights = seatings(stacks, self.chain.merged)
            points = stacks[list(self.live[:-1])] - 1
            return sparse.reversible(sparse.weighted_system(self.matrix, weights), weights, points)
        if not rule.custom_moves or len(self.codes) > 5000:
            return sparse.iterated(self.matrix)
        return sparse.factored(self.matrix)  # a user's rule may take any time to end


def exact_limit(rule: Rule, players: int) -> int:
    """The most states in a stage solved in fractions. Each later stage lengthens the fractions."""
    return 4000 // max(players - 2, 2) // (3 if rule.skill and players > 3 else 1)


class Chain:
    """Every state that can be reached from the `starts`, in which all the players have chips.

    States that differ only in the order of the `merged` seats are one state. A stage is built
    only if `goes_on(live)` is true. Unless the chain is `timed`, a fair game between the
    last two players is settled in one step.
    """

    def __init__(
        self,
        rule: Rule,
        starts: Stacks,
        merged: range = range(0),
        *,
        goes_on: Callable[[Seats], bool] = lambda live: True,
        exact: bool = False,
        timed: bool = False,
    ) -> None:
        self.rule, self.merged, self.exact = rule, merged, exact
        self.players, self.total = len(starts), int(starts[:, 0].sum())
        self._settles = rule.fair and not timed
        self._explored = 0
        self.stages: dict[Seats, Stage] = {}
        waiting = {tuple(range(self.players)): [sorted_codes(starts, merged)]}
        while waiting:
            live = max(waiting, key=len)
            seeds = waiting.pop(live)
            is_listed = self._has_half_moves(live)
            stage = self._listed(live) if is_listed else self.explore(live, _distinct(seeds))
            self.stages[live] = stage
            if rule.custom_moves:
                _require_an_end(stage)
            for left, moves in stage.exits.items():
                if len(left) > 1 and goes_on(left):
                    waiting.setdefault(left, []).append(moves.codes)
        self.first = self.stages[tuple(range(self.players))]

    def find_first(self, stacks: Stacks) -> NDArray[np.intp]:
        """Where these states are in the first stage."""
        return self.first.find(sorted_codes(stacks, self.merged))

    def zeros(self, *shape: int) -> Numbers:
        return np.full(shape, Fraction(0)) if self.exact else np.zeros(shape)

    def ratio(self, top: Any, bottom: Any) -> Any:
        """A quotient of integers or of arrays, in the chain's kind of number."""
        if self.exact:
            return np.frompyfunc(Fraction, 2, 1)(top, bottom)
        return np.asarray(top / bottom, dtype=float)

    def live_layout(self, live: Seats) -> tuple[range, Codes]:
        """Which of the live seats are merged, and what a chip in each adds to a state's code."""
        first = sum(seat < self.merged.start for seat in live)
        merged = range(first, first + sum(seat in self.merged for seat in live))
        return merged, encode(np.eye(self.players, dtype=np.int64)[:, live], self.total)

    def _has_half_moves(self, live: Seats) -> bool:
        """Whether the stage is the one-chip tower game, in floats, and too large to factor."""
        if self.exact or len(live) < 4 or not (self.rule.is_tower and self.rule.reversible):
            return False
        merged, _ = self.live_layout(live)
        return count_states(self.total, len(live), len(merged)) > _ALWAYS_FACTORED

    def _listed(self, live: Seats) -> Stage:
        """One-chip bets lead from any state to any other, so the stage has them all."""
        merged, chip_codes = self.live_layout(live)
        stacks = all_states(self.total, len(live), merged)
        codes = chip_codes @ stacks
        exits = {
            live[:loser] + live[loser + 1 :]: Transitions(source, after, chance)
            for loser, source, after, chance in half_moves.ruins(stacks, merged, codes, chip_codes)
        }
        return Stage(weakref.proxy(self), live, codes, exits)

    def explore(self, live: Seats, seeds: Codes) -> Stage:
        """Follow every move from the seeds, to find the stage's states and list its moves."""
        found: dict[Seats, list[Transitions]] = defaultdict(list)
        layers, beyond_seeds, numbered = [seeds], set[int](), 0
        while len(layers[-1]):
            fresh = set[int]()
            self._require_room(numbered + len(layers[-1]))
            for first in range(0, len(layers[-1]), _STATES_AT_ONCE):
                codes = layers[-1][first : first + _STATES_AT_ONCE]
                for left, moves in self._transitions(live, codes, numbered).items():
                    found[left].append(moves)
                    if left == live:
                        known = seeds.take(np.searchsorted(seeds, moves.codes), mode="clip")
                        fresh.update(moves.codes[known != moves.codes].tolist())
                numbered += len(codes)
                self._require_room(numbered)
            fresh -= beyond_seeds
            beyond_seeds |= fresh
            layers.append(np.array(sorted(fresh), seeds.dtype))
        codes = np.concatenate(layers)
        order = np.argsort(codes, kind="stable")
        joined = {
            left: Transitions(*map(np.concatenate, zip(*parts, strict=True)))
            for left, parts in found.items()
        }
        if beyond_seeds:
            number = np.argsort(order)
            joined = {left: x._replace(source=number[x.source]) for left, x in joined.items()}
        steps = joined.pop(live, Transitions(np.zeros(0, np.int64), codes[:0], self.zeros(0)))
        # With no reference cycle, a large chain is freed as soon as it is dropped.
        return Stage(weakref.proxy(self), live, codes[order], joined, steps)

    def _transitions(self, live: Seats, codes: Codes, first: int) -> dict[Seats, Transitions]:
        """The moves from some states, which are numbered from `first`, by who is left."""
        stacks = decode(codes, self.total, self.players)
        moves = self._settlement if len(live) == 2 and self._settles else self.rule.moves
        source, after, out_of, ways = moves(stacks, live)
        chance = self.ratio(ways, out_of)
        self._explored += len(source)
        sort_seats(after, self.merged)
        source, targets = (source + first).astype(np.int32), encode(after, self.total)
        patterns = np.zeros(len(source), np.int16)
        for seat in live:
            patterns += (after[seat] > 0) * np.int16(1 << seat)
        by_left = {}
        for pattern in np.flatnonzero(np.bincount(patterns)).tolist():
            chosen = patterns == pattern
            left = tuple(seat for seat in live if pattern >> seat & 1)
            by_left[left] = Transitions(source[chosen], targets[chosen], chance[chosen])
        return by_left

    def _settlement(self, stacks: Stacks, live: Seats) -> Moves:
        """Two players' fair game in one step: each wins everything with chance stack/total."""
        states = stacks.shape[1]
        after = np.zeros((self.players, 2 * states), np.int64)
        after[live[0], :states] = after[live[1], states:] = self.total
        source, out_of = np.tile(np.arange(states), 2), np.full(2 * states, self.total)
        return Moves(source, after, out_of, stacks[list(live)].ravel())

    def _require_room(self, states: int) -> None:
        if self.exact and states > (most := exact_limit(self.rule, self.players)):
            raise InputError(
                f"Fractions need a chain of at most {most:,} states, and this one has "
                "more. Ask for floats, or use fewer chips."
            )
        if self.rule.custom_moves and self._explored > MAX_EXPLORED_MOVES:
            raise InputError(
                f"The rule {self.rule.name} makes more than {MAX_EXPLORED_MOVES:,} moves from "
                "these stacks, which is the limit. Use fewer chips, or mark it symmetric if it is."
            )


def _distinct(codes: list[Codes]) -> Codes:
    ordered: Codes = np.sort(np.concatenate(codes))
    return ordered.compress(np.append(True, ordered[1:] != ordered[:-1]))


def _require_an_end(stage: Stage) -> None:
    """Refuse a rule under which play can go on for ever."""
    leaving = {state for moves in stage.exits.values() for state in moves.source.tolist()}
    if stuck := set(range(len(stage.codes))) - leading_to(stage.matrix, leaving):
        raise InputError(
            f"Under the rule {stage.chain.rule.name}, nobody is ever ruined from "
            f"{tuple(stage.stacks[:, min(stuck)].tolist())}. Give every state a way to end."
        )
