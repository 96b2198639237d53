"""Where a counter spends its turns, and which snakes and ladders matter.

Take one jump, and let U[p, k] be the mean number of times that a game from position p uses it in
its k-th way. The ways differ in the position reached, as when a six is still to be rolled again.
With `to` those positions, `instead` the ones reached without the jump, and m the mean turns:

- The chances p of its first use being each way have p(I + U[to]) = U[start].
- Removing it adds U[start]·δ turns, where (I − U[instead] + U[to])δ = m[instead] − m[to].

So one inverse serves every jump. Where the second system would lose digits, or meets a square
from which the game may not end, the board is solved again without the jump.
"""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from oddsbase.markov import Floats
from oddsbase.markov.dense import expected_rewards
from oddsbase.markov.graph import reachable
from oddsbase.progress import track
from oddsbase.results import Result
from oddsbase.snakes.game import Game, Position
from oddsbase.snakes.rolls import GOAL, RollTable, roll_table
from oddsbase.snakes.turns import MAX_MEAN_TURNS, Turns, check_square, turns_from, turns_of

_ROUNDING = 1e-15
_TOLERANCE = 1e-10
_SHARE_OF_MEAN = 1e-13  # the rounding error of a difference of two means

Ways = dict[tuple[int, Position], list[tuple[int, float]]]
"""For each position that a jump leads to, with the one reached without it: the positions that
roll onto the jump, and their chances of doing so."""


@dataclass(frozen=True)
class JumpEffect(Result):
    """What one snake or ladder does to one player's game."""

    from_square: int
    to_square: int
    mean_uses: float
    chance_used: float
    turns_if_removed: float | None
    """The change in the mean turns. None if they are then infinite, or over 1e100."""


def mean_visits(turns: Turns) -> Floats:
    """How many turns of one player's game start on each square."""
    start = turns.index(turns.table.game.rules.start)
    visits: Floats = _fundamental(turns)[start]
    return visits


def jump_effects(game: Game) -> list[JumpEffect]:
    table, uses = _table_with_jumps_optional(game)
    check_square(table, game.rules.start)
    turns = turns_from(table)
    numbers = {position: number for number, position in enumerate(table.positions)}
    start, totals = table.resting_on[game.rules.start], _totals(turns)
    means = totals(table.at_rest[:, None].astype(float)).ravel()

    def effect(begin: int, end: int) -> JumpEffect:
        ways = uses[begin]
        chances = np.zeros((len(numbers), len(ways)))
        for way, rolls in enumerate(ways.values()):
            for position, chance in rolls:
                chances[position, way] += chance
        used = totals(chances)
        if not used[start].any():
            return JumpEffect(begin, end, 0.0, 0.0, 0.0)
        to, instead = [n for n, _ in ways], [numbers[position] for _, position in ways]
        is_sure = table.may_not_end.isdisjoint(instead)
        change = _change(used, means, start, to, instead) if is_sure else None
        if change is None:
            change = _change_by_solving(game, begin, float(means[start]))
        if change and abs(change) <= 10 * _ROUNDING * means[start]:
            change = 0.0
        chance_used = _chance_used(used[start], used[to])
        return JumpEffect(begin, end, float(used[start].sum()), chance_used, change)

    effects = []
    with track("Removing each jump", max(len(game.board.jumps), 1)) as advance:
        for jump in game.board.jumps:
            effects.append(effect(*jump))
            advance(1)
    return effects


def _table_with_jumps_optional(game: Game) -> tuple[RollTable, dict[int, Ways]]:
    """The game with every position that a removed jump would add, and each jump's ways."""
    extra: dict[Position, None] = {}
    faces = [(roll, float(chance)) for roll, chance in game.rules.die.faces]
    while True:
        table = roll_table(game, extra)
        uses: dict[int, Ways] = defaultdict(lambda: defaultdict(list))
        for number, position in enumerate(table.positions):
            if number == GOAL or number in table.may_not_end:
                continue
            for (roll, chance), after in zip(faces, table.after[number].tolist(), strict=True):
                for begin, instead in game.jumps_taken(position, roll):
                    uses[begin][after, instead].append((number, chance))
                    extra[instead] = None
        if extra.keys() <= set(table.positions):
            return table, uses


def _fundamental(turns: Turns) -> Floats:
    """(I − Q)⁻¹."""
    turns.means()  # refuses a game that is too slow for floats
    return expected_rewards(turns.moves, turns.finish, np.eye(len(turns.squares)))


def _totals(turns: Turns) -> Callable[[Floats], Floats]:
    """From rewards for each position's roll, their mean sums over the rest of the game."""
    from scipy.sparse import eye_array

    table, visits = turns.table, _fundamental(turns)
    rests = [table.resting_on[square] for square in turns.squares]
    is_sure = np.ones(len(table.positions), dtype=bool)
    is_sure[[GOAL, *table.may_not_end]] = False
    rolls = table.steps.multiply(is_sure[:, None]).tocsc()
    midway = np.flatnonzero(is_sure & ~table.at_rest)
    ends, again = rolls[:, rests], rolls[:, midway]
    # A turn has three rolls at most, unless it has no limit and so is itself a chain.
    within: Any = eye_array(len(midway)) + again[midway]
    if table.game.rules.third_six == "ordinary" and len(midway):
        over = rolls[midway] @ table.at_rest
        within = expected_rewards(again[midway].toarray(), over, np.eye(len(midway)))

    def this_turn(rewards: Floats) -> Floats:
        return np.asarray(rewards + again @ (within @ rewards[midway]))

    def totals(rewards: Floats) -> Floats:
        now = this_turn(rewards * is_sure[:, None])
        return np.add(now, this_turn(np.asarray(ends @ (visits @ now[rests]))))

    return totals


def _chance_used(from_start: Floats, afterwards: Floats) -> float:
    first_uses = np.linalg.lstsq(np.eye(len(from_start)) + afterwards.T, from_start)[0]
    return min(float(first_uses.sum()), 1.0)


def _change(
    used: Floats, means: Floats, start: int, to: list[int], instead: list[int]
) -> float | None:
    """None where rounding could spoil it."""
    try:
        inverse = np.linalg.inv(np.eye(len(to)) - used[instead] + used[to])
    except np.linalg.LinAlgError:
        return None
    gaps = inverse @ (means[instead] - means[to])
    sizes = means[instead] + means[to] + (used[instead] + used[to]) @ abs(gaps)
    error = _ROUNDING * used[start] @ abs(inverse) @ sizes
    is_accurate = error <= max(_TOLERANCE, _SHARE_OF_MEAN * means[start])
    return float(used[start] @ gaps) if is_accurate else None


def _change_by_solving(game: Game, begin: int, mean: float) -> float | None:
    from scipy.sparse import csr_array

    jumps = [jump for jump in game.board.jumps if jump[0] != begin]
    turns = turns_of(Game(replace(game.board, jumps=tuple(jumps)), game.rules))
    if game.rules.start not in turns.squares:
        return None
    # Only the squares that the game reaches count: another may be too slow for floats.
    start = turns.index(game.rules.start)
    met = [start, *sorted(reachable(csr_array(turns.moves), [start]) - {start})]
    with np.errstate(all="ignore"):
        means = expected_rewards(turns.moves[met][:, met], turns.finish[met], np.ones(len(met)))
    return float(means[0]) - mean if means[0] <= MAX_MEAN_TURNS else None
