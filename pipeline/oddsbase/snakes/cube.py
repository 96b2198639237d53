"""The doubling cube under best play.

Equities are the roller's, per unit of the cube's present value, in arrays of the roller's square
by the opponent's. With Q one turn and f the chance of finishing in it, rolling on is worth
f − Q·Eᵀ, where E is the opponent's equity. Double and take is worth twice the roller's equity once
the opponent owns the doubled cube. Whoever may double has max(roll on, min(double and take, 1)).
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy.sparse import csr_array

from oddsbase.blas import one_blas_thread
from oddsbase.errors import InputError
from oddsbase.markov.arrays import Floats
from oddsbase.markov.dense import Flags
from oddsbase.markov.settle import Step, fixed_point
from oddsbase.snakes.races import pair_wins
from oddsbase.snakes.rules import power_of_two
from oddsbase.snakes.turns import Turns

Owner = Literal["centre", "roller", "opponent"]

# A choice that gains no more than this is a tie: no double, and a take.
INDIFFERENCE = 1e-9
MAX_CUBE_SIZE = 1000
MAX_CUBE_MEAN_TURNS = 100_000

_TOLERANCE = 1e-13


@dataclass(frozen=True)
class CubeAction:
    """The roller's equities, per unit of the cube's value. A dead cube has only `no_double`."""

    win: float
    no_double: float
    double_take: float | None
    double_pass: float | None
    should_double: bool | None
    should_take: bool | None
    verdict: str
    wrong_double_cost: float | None
    """What the roller loses by the other choice: a double that is wrong, or a missed one."""
    wrong_reply_cost: float | None
    """What the opponent loses by the other reply to a double: a wrong take, or a wrong pass."""


@dataclass(frozen=True, eq=False)
class CubeState:
    value: int
    owner: Owner
    no_double: Floats
    double_take: Floats | None = None
    """None where the roller can't double."""


def should_double(no_double: Floats, double_take: Floats) -> Flags:
    return np.minimum(double_take, 1) - no_double > INDIFFERENCE


def should_take(double_take: Floats) -> Flags:
    return double_take <= 1 + INDIFFERENCE


def cube_states(turns: Turns) -> Iterator[CubeState]:
    """Every value and owner of the cube, from the limit down, since each needs the one above."""
    horizon = _horizon(turns)
    value = turns.table.game.rules.cube_limit
    owned = unowned = 2 * pair_wins(turns) - 1
    owners: tuple[Owner, ...] = ("centre",) if value == 1 else ("roller", "opponent")
    yield from (CubeState(value, owner, owned) for owner in owners)

    roll_on = _rolling_on(turns)
    step_for, steps_a_round = (_sweep, 4) if _suits_sweeps(turns) else (_one_round, 16)
    while (value := value // 2) >= 1:
        double_take = 2 * unowned
        step = step_for(turns, np.minimum(double_take, 1), is_centred=value == 1)
        owned = fixed_point(step, owned, horizon, _TOLERANCE, steps_a_round)
        unowned = roll_on(owned)
        if value == 1:
            yield CubeState(1, "centre", unowned, double_take)
        else:
            yield CubeState(value, "roller", roll_on(unowned), double_take)
            yield CubeState(value, "opponent", unowned)


def _suits_sweeps(turns: Turns) -> bool:
    """A sweep is the costlier step. It pays on a large board, unless turns often move nothing."""
    is_sparse = np.count_nonzero(turns.moves) < turns.moves.size / 8
    return bool(len(turns.squares) > 200 and is_sparse and turns.moves.diagonal().mean() < 0.1)


def _one_round(turns: Turns, doubled: Floats, is_centred: bool) -> Step:
    """A turn each, as a step towards the equities of a roller who may double."""
    roll_on = _rolling_on(turns)

    def step(equity: Floats) -> Floats:
        reply = np.maximum(roll_on(equity), doubled) if is_centred else roll_on(equity)
        return np.maximum(roll_on(reply), doubled)

    return step


def _rolling_on(turns: Turns) -> Step:
    """From the opponent's equities, the roller's for rolling on."""
    is_sparse = len(turns.squares) > 100 and np.count_nonzero(turns.moves) < turns.moves.size / 15
    moves = csr_array(turns.moves) if is_sparse else turns.moves
    return lambda opponent: turns.finish[:, None] - moves @ opponent.T


def _sweep(turns: Turns, doubled: Floats, is_centred: bool) -> Step:
    """The same, one roller's square at a time from the last, always using the newest rows.

    Most turns lead forward, so a sweep is worth all the rounds from one snake to the next.
    """
    moves, finish = csr_array(turns.moves), turns.finish
    ends, chances = (np.split(part, moves.indptr[1:-1]) for part in (moves.indices, moves.data))
    least_reply = doubled.T.copy() if is_centred else np.full_like(doubled, -np.inf)

    def step(equity: Floats) -> Floats:
        replies = np.maximum(finish - (moves @ equity.T).T, least_reply, order="C")
        equity = np.empty_like(equity)
        for x in reversed(range(len(finish))):
            np.maximum(finish[x] - chances[x] @ replies[ends[x]], doubled[x], out=equity[x])
            np.maximum(finish - moves @ equity[x], least_reply[x], out=replies[x])
        return equity

    return step


def rollers_cube(turns: Turns, cube_value: int) -> CubeState:
    """The centred cube if the value is 1, and otherwise the roller's."""
    value = power_of_two(cube_value, "cube's value", turns.table.game.rules.cube_limit)
    with one_blas_thread():
        return next(s for s in cube_states(turns) if s.value == value and s.owner != "opponent")


def cube_action(turns: Turns, roller: int, opponent: int, cube_value: int) -> CubeAction:
    pair = turns.index(roller), turns.index(opponent)
    state = rollers_cube(turns, cube_value)
    win, no_double = float(pair_wins(turns)[pair]), float(state.no_double[pair])
    if state.double_take is None:
        return CubeAction(win, no_double, None, None, None, None, "Dead cube", None, None)
    double_take = float(state.double_take[pair])
    doubles = bool(should_double(state.no_double, state.double_take)[pair])
    takes = bool(should_take(state.double_take)[pair])
    offer = "double" if state.owner == "centre" else "redouble"
    return CubeAction(
        win,
        no_double,
        double_take,
        double_pass=1.0,
        should_double=doubles,
        should_take=takes,
        verdict=f"{offer.title() if doubles else f'No {offer}'}, {'take' if takes else 'pass'}",
        wrong_double_cost=abs(min(double_take, 1) - no_double),
        wrong_reply_cost=abs(double_take - 1),
    )


def _horizon(turns: Turns) -> float:
    """No race has more rounds than this on average. A game past the cube's limits is refused."""
    game = turns.table.game
    if game.board.size > MAX_CUBE_SIZE:
        raise InputError(f"The cube is solved for boards of up to {MAX_CUBE_SIZE:,} squares.")
    longest = float(turns.means()[0].max())
    if longest > MAX_CUBE_MEAN_TURNS:
        raise InputError(
            f"{game} can last {longest:.6g} turns on average. The cube is solved for games of up "
            f"to {MAX_CUBE_MEAN_TURNS:,}, past which rounding could spoil its equities."
        )
    return longest
