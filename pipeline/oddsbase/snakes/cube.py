"""The doubling cube in money play.

Equities are the roller's, per unit of the cube's present value, in arrays of the roller's square
by the opponent's. Double and take is worth twice the roller's equity once the opponent owns the
doubled cube, and a beaver four times that once they own it doubled again. The doubler may refuse a
beaver and lose the doubled stake, so it is never worth less than −2. Whoever may double has the
better of rolling on and the opponent's best reply to a double.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from math import inf
from typing import Literal

import numpy as np

from oddsbase.markov import Flags, Floats
from oddsbase.snakes.cube_solver import CubeSolver, cube_solver
from oddsbase.snakes.limits import INDIFFERENCE
from oddsbase.snakes.turns import Turns

Owner = Literal["centre", "roller", "opponent"]

_TOLERANCE = 1e-13


@dataclass(frozen=True, eq=False)
class CubeState:
    value: int
    owner: Owner
    no_double: Floats
    double_take: Floats | None = None
    """None where the roller can't double."""
    double_beaver: Floats | None = None
    """None where the opponent can't beaver."""
    stakes: tuple[float, float] = (-1.0, 1.0)
    """What equities of −1 and 1 stand for. In a match, they are chances of winning it."""


def should_double(no_double: Floats, double_take: Floats) -> Flags:
    """Where doubling gains, or would be passed. With no gammons, no position is too good for it."""
    return (np.minimum(double_take, 1) - no_double > INDIFFERENCE) | ~should_take(double_take)


def should_take(double_take: Floats) -> Flags:
    return double_take <= 1 + INDIFFERENCE


def cube_states(turns: Turns) -> list[CubeState]:
    """Every value and owner of the cube, however long that takes."""
    with cube_solver(turns, money_levels(turns, 1), budget=inf) as solver:
        return list(money_states(solver))


def money_levels(turns: Turns, lowest: int) -> int:
    return (turns.table.game.rules.cube_limit // lowest).bit_length() - 1


def money_states(solver: CubeSolver, beavers: bool = False) -> Iterator[CubeState]:
    """From the limit down, since each value needs those above."""
    value = solver.turns.table.game.rules.cube_limit
    owned = unowned = solver.cubeless
    owners: tuple[Owner, ...] = ("centre",) if value == 1 else ("roller", "opponent")
    yield from (CubeState(value, owner, owned) for owner in owners)

    take = None
    while (value := value // 2) >= 1:
        beaver = np.maximum(2 * take, -2) if beavers and take is not None else None
        take = 2 * unowned
        doubled = np.minimum(take if beaver is None else np.minimum(take, beaver), 1)
        owned = solver.settle(doubled, doubled if value == 1 else None, owned, _TOLERANCE)
        unowned = solver.roll_on(owned)
        if value == 1:
            yield CubeState(1, "centre", unowned, take, beaver)
        else:
            yield CubeState(value, "roller", solver.roll_on(unowned), take, beaver)
            yield CubeState(value, "opponent", unowned)
