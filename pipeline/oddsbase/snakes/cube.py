"""The doubling cube under best play.

Equities are the roller's, per unit of the cube's present value, in arrays of the roller's square
by the opponent's. With Q one turn and f the chance of finishing in it, rolling on is worth
f − Q·Eᵀ, where E is the opponent's equity. Double and take is worth twice the roller's equity once
the opponent owns the doubled cube. Whoever may double has max(roll on, min(double and take, 1)).
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy.sparse import csr_array

from oddsbase.markov.dense import Floats
from oddsbase.snakes.races import pair_wins
from oddsbase.snakes.turns import Turns

Owner = Literal["centre", "roller", "opponent"]

# A choice that gains no more than this is a tie: no double, and a take.
INDIFFERENCE = 1e-9
_TOLERANCE = 1e-14


@dataclass(frozen=True, eq=False)
class CubeState:
    value: int
    owner: Owner
    no_double: Floats
    double_take: Floats | None = None
    """None where the roller can't double."""


def should_double(no_double: Floats, double_take: Floats) -> np.typing.NDArray[np.bool_]:
    return np.minimum(double_take, 1) - no_double > INDIFFERENCE


def should_take(double_take: Floats) -> np.typing.NDArray[np.bool_]:
    return double_take <= 1 + INDIFFERENCE


def cube_states(turns: Turns) -> Iterator[CubeState]:
    """Every value and owner of the cube, from the limit down, since each needs the one above."""
    value = turns.table.game.rules.cube_limit
    owned = unowned = 2 * pair_wins(turns) - 1
    owners: tuple[Owner, ...] = ("centre",) if value == 1 else ("roller", "opponent")
    yield from (CubeState(value, owner, owned) for owner in owners)

    is_sparse = np.count_nonzero(turns.moves) < turns.moves.size / 20
    moves = csr_array(turns.moves) if is_sparse else turns.moves
    longest = float(turns.means()[0].max())

    def roll_on(opponent: Floats) -> Floats:
        return turns.finish[:, None] - moves @ opponent.T

    while (value := value // 2) >= 1:
        double_take = 2 * unowned
        doubled = np.minimum(double_take, 1)
        if value == 1:
            centred = _settle(roll_on, doubled, owned, 2 * longest)
            yield CubeState(1, "centre", roll_on(centred), double_take)
        else:
            owned = _settle(lambda equity: roll_on(roll_on(equity)), doubled, owned, longest)
            unowned = roll_on(owned)
            yield CubeState(value, "roller", roll_on(unowned), double_take)
            yield CubeState(value, "opponent", unowned)


def _settle(
    wait: Callable[[Floats], Floats], doubled: Floats, equity: Floats, steps: float
) -> Floats:
    """Solve E = max(wait(E), doubled), by repeating it from a guess.

    A game has at most `steps` waits on average, so the error is at most that times the last change.
    """
    least_change = max(_TOLERANCE / steps, 1e-15)
    for _ in range(int(100 * steps)):
        for _ in range(8):
            before, equity = equity, np.maximum(wait(equity), doubled)
        if np.abs(equity - before).max() <= least_change:
            break
    return equity
