"""Three ways to step towards the equities of a game with a doubling cube.

Each improves E in E = max(f − Q·Rᵀ, mine) and R = max(f − Q·Eᵀ, theirs). Q is one turn, and f the
chance of finishing in it. E is the roller's equity and R the opponent's once on roll. `mine` and
`theirs` are what doubling is worth to each. Arrays are by the square of the player on roll, and
then the other's.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.linalg import solve_triangular
from scipy.sparse import csr_array

from oddsbase.markov.arrays import Floats
from oddsbase.markov.fixed_point import Step
from oddsbase.snakes.turns import Turns


@dataclass(frozen=True, eq=False)
class Method:
    step_for: Callable[[Turns, Floats, Floats], Step]
    """The step, given `mine` and `theirs`."""
    seconds: float
    """What a step costs. It is a model, so that the same games are refused on every machine."""
    steps_a_round: int
    """How many steps to take between extrapolations."""
    solo: Step
    """What a step does to an error in one counter's game. That takes about as many steps to
    settle, and is cheap to try."""


def methods(turns: Turns) -> list[Method]:
    """From the one that needs the fewest steps to the one whose steps are cheapest."""
    moves, size = turns.moves, len(turns.squares)
    forward, back = np.triu(moves, 1), np.tril(moves, -1)
    faces = np.count_nonzero(moves, axis=1)
    cells, work = size**2, size * int(faces.sum())

    def sweep(pivots: Floats, stale: Floats) -> Step:
        fresh, old = np.diag(pivots) - forward, csr_array(stale)
        return lambda error: solve_triangular(fresh, np.asarray(old @ error), check_finite=False)

    by_diagonals = sweep(_leaving(turns), back)
    by_rows = sweep(np.ones(size), np.tril(moves))
    matrix = _matrix(turns)
    product = min(_product_seconds(turns))
    diagonal = 80e-6 * size + 8e-9 * cells * (6 + int(faces.max()))
    return [
        Method(_by_diagonals, diagonal, 2, by_diagonals),
        Method(_by_rows, 15e-6 * size + 30e-9 * cells + 2e-9 * work, 4, by_rows),
        Method(_by_rounds, 10e-6 + 7e-9 * cells + 2 * product, 10, lambda e: matrix @ e),
    ]


def rolling_on(turns: Turns) -> Step:
    """From the opponent's equities, the roller's for rolling on."""
    moves = _matrix(turns)
    return lambda opponent: turns.finish[:, None] - moves @ opponent.T


def _by_rounds(turns: Turns, mine: Floats, theirs: Floats) -> Step:
    """A turn each. It takes a few times as many steps as a game has turns."""
    moves = _matrix(turns)
    finish = np.repeat(turns.finish[:, None], len(turns.finish), axis=1)

    def turn(opponent: Floats, doubled: Floats) -> Floats:
        equity: Floats = moves @ opponent.T
        np.subtract(finish, equity, out=equity)
        return np.maximum(equity, doubled, out=equity)

    return lambda equity: turn(turn(equity, theirs), mine)


def _by_rows(turns: Turns, mine: Floats, theirs: Floats) -> Step:
    """One roller's square at a time from the last, always using the newest rows (Gauss–Seidel).

    Most turns lead forward, so a step is worth all the rounds from one snake to the next.
    """
    moves, finish = csr_array(turns.moves), turns.finish
    ends, chances = (np.split(part, moves.indptr[1:-1]) for part in (moves.indices, moves.data))
    least_reply = theirs.T.copy()

    def step(equity: Floats) -> Floats:
        replies = np.maximum(finish - (moves @ equity.T).T, least_reply, order="C")
        equity = np.empty_like(equity)
        for x in reversed(range(len(finish))):
            np.maximum(finish[x] - chances[x] @ replies[ends[x]], mine[x], out=equity[x])
            np.maximum(finish - moves @ equity[x], least_reply[x], out=replies[x])
        return equity

    return step


def _by_diagonals(turns: Turns, mine: Floats, theirs: Floats) -> Step:
    """The same for the pairs with one sum of squares, where turns often move nothing.

    While neither counter moves, E[x, y] and R[y, x] depend only on each other. That pair of
    equations is solved outright, so the time spent waiting costs no steps.
    """
    size, finish, leaving = len(turns.squares), turns.finish, _leaving(turns)
    stays, onward = turns.moves.diagonal(), turns.moves * (1 - np.eye(size))
    ends = np.argsort(onward == 0, kind="stable")[:, : np.count_nonzero(onward, axis=1).max()]
    chances = np.take_along_axis(onward, ends, axis=1)
    roll_on, row_starts = rolling_on(turns), size * np.arange(size)[:, None]
    either_leaves = (leaving[:, None] + stays[:, None] * leaving).ravel()
    mine, theirs = mine.ravel(), theirs.ravel()

    def moving(squares: slice, replies: Floats) -> Floats:
        """What the turns that leave each square add, as the other's square runs down them."""
        met = replies.take(ends[squares] + row_starts[squares][::-1])
        worth: Floats = finish[squares] - np.einsum("ij,ij->i", chances[squares], met)
        return worth

    def step(equity: Floats) -> Floats:
        replies = np.maximum(roll_on(equity).ravel(), theirs)
        equity = equity.flatten()
        for total in reversed(range(2 * size - 1)):
            low, high = max(total - size + 1, 0), min(total, size - 1)
            x = slice(low, high + 1)
            # The cells [x, total − x]. In reverse, they are the cells [total − x, x].
            cells = slice(total + low * (size - 1), total + high * (size - 1) + 1, size - 1 or 1)
            ours, others = moving(x, replies), moving(x, equity)
            neither_doubles = (ours - stays[x] * others[::-1]) / either_leaves[cells]
            waiting = np.minimum(neither_doubles, ours - stays[x] * theirs[cells][::-1])
            equity[cells] = best = np.maximum(waiting, mine[cells])
            replies[cells] = np.maximum(others - stays[x] * best[::-1], theirs[cells])
        return equity.reshape(size, size)

    return step


def _leaving(turns: Turns) -> Floats:
    """The chance that a turn leaves each square: a sum, since it may be too small to subtract."""
    leaving: Floats = turns.finish + (np.triu(turns.moves, 1) + np.tril(turns.moves, -1)).sum(1)
    return leaving


def _matrix(turns: Turns) -> Any:
    """Q, in whichever form multiplies faster."""
    dense, sparse = _product_seconds(turns)
    return turns.moves if dense < sparse else csr_array(turns.moves)


def _product_seconds(turns: Turns) -> tuple[float, float]:
    """What it costs to multiply equities by Q, as a dense matrix and as a sparse one."""
    size = len(turns.squares)
    dense = 0.05e-9 * size**3 + 2.5e-9 * size**2
    return dense, 8e-6 + 0.55e-9 * size * int(np.count_nonzero(turns.moves))
