"""Three kinds of step of value iteration, for a game with a doubling cube.

Each improves E in E = max(f − Q·Rᵀ, mine) and R = max(f − Q·Eᵀ, theirs). Q is one turn, and f the
chance of finishing in it. E is the roller's equity and R the opponent's once on roll. `mine` and
`theirs` are what doubling is worth to each. Arrays are by the square of the player on roll, and
then the other's.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from oddsbase.markov import Floats
from oddsbase.markov.dense import expected_rewards
from oddsbase.markov.fixed_point import Step
from oddsbase.snakes.turns import Turns

_FEWEST_WAITS_FOR_DIAGONALS = 200  # turns of a game that move nothing
_MOST_SQUARES_FOR_ROUNDS = 200


class Method(NamedTuple):
    step_for: Callable[[Turns, Floats, Floats], Step]
    """The step, given `mine` and `theirs`."""
    work: float
    """What a step costs, in units of about two multiplications of a sparse product."""
    steps_a_round: int
    """How many steps to take between extrapolations."""


def method_for(turns: Turns) -> Method:
    """Diagonals where most turns stay put, rows on a large board, and otherwise rounds."""
    size, faces = len(turns.squares), np.count_nonzero(turns.moves, axis=1)
    means, _ = turns.means()
    waits = expected_rewards(turns.moves, turns.finish, turns.moves.diagonal())
    if waits[means.argmax()] > max(means.max() / 2, _FEWEST_WAITS_FOR_DIAGONALS):
        return Method(_by_diagonals, 80_000 * size + 8 * size**2 * (6 + int(faces.max())), 2)
    if size > _MOST_SQUARES_FOR_ROUNDS:
        return Method(_by_rows, 15_000 * size + 30 * size**2 + 2 * size * int(faces.sum()), 4)
    return Method(_by_rounds, 10_000 + 7 * size**2 + 2 * min(_product_work(turns)), 10)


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
    from scipy.sparse import csr_array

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
    from scipy.sparse import csr_array

    dense, sparse = _product_work(turns)
    return turns.moves if dense < sparse else csr_array(turns.moves)


def _product_work(turns: Turns) -> tuple[float, float]:
    """What it costs to multiply equities by Q, as a dense matrix and as a sparse one."""
    size = len(turns.squares)
    return size**3 / 20 + 2.5 * size**2, 8000 + 0.55 * size * int(np.count_nonzero(turns.moves))
