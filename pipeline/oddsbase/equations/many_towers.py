"""The equation of `tower_n`, for the game's places and for ICM's.

A player's chance of a place is its mean after a round, and the mean rounds are one more than
theirs. A ruin leads to the rows of one player fewer. ICM is exactly the tower game in which two
players meet with a chance proportional to the product of their stacks.
"""

from functools import partial
from typing import Any

import numpy as np
import polars as pl

from oddsbase.equations.chain import relative_errors
from oddsbase.equations.precise import Floats, relative
from oddsbase.equations.rounds import Round

PLAYER_COUNTS = range(5, 10)


def residuals(spec: object, rows: pl.DataFrame) -> dict[str, Floats]:
    return _by_column(rows, "tower", prove=False) | _by_column(rows, "icm", prove=False)


def errors(spec: object, rows: pl.DataFrame) -> dict[str, Floats]:
    return _by_column(rows, "tower", prove=True) | _by_column(rows, "icm", prove=True)


def _by_column(rows: pl.DataFrame, model: str, prove: bool) -> dict[str, Floats]:
    """Go up from one player. A game too small for the table is solved here, then bounded alike."""
    total, prefix = rows["total"][0], "icm_" if model == "icm" else ""
    places = [f"{prefix}place_{place}" for place in range(1, PLAYER_COUNTS.stop)]
    timed = [] if prefix else ["mean_rounds"]
    # A place past the number of players has chance 0.
    sizes = {name: np.where(rows[name].to_numpy() == 0, 0, np.inf) for name in places + timed}
    smaller, smaller_error = np.ones((1, 1)), np.zeros(1)
    for players in range(2, min(total + 1, PLAYER_COUNTS.stop)):
        game, is_stored = Round(total, players, model), players in PLAYER_COUNTS
        names, first = places[:players] + timed, int((rows["players"] < players).sum())
        own = slice(first, first + game.stacks.size)
        values = rows[own, names].to_numpy(order="c") if is_stored else _solved(game, smaller)
        means_after = partial(_means_after, game, smaller, values)
        if prove:
            end_error = np.pad(smaller_error, (0, values.shape[1] - len(smaller_error)))
            found = relative_errors(values, game.stacks.repeat(players, 1), means_after, end_error)
        else:
            found = relative(means_after(values[:, :0])[0] - values, values)
        for name, column in zip(names, found.T, strict=True) if is_stored else ():
            sizes[name][own] = column
        smaller, smaller_error = values[:, :players], found[:, :players].max(axis=0)
    return sizes


def _solved(game: Round, smaller: Floats) -> Any:
    from scipy.sparse import eye_array
    from scipy.sparse.linalg import splu

    step, size = game.matrix(game.stacks).tocsc(), game.stacks.size
    # Without pivoting nothing cancels off the diagonal, so the small chances keep their digits.
    system = (eye_array(size) - step[:, :size]).tocsc()
    factors = splu(system, "MMD_AT_PLUS_A", 0.0, options={"SymmetricMode": True})
    return factors.solve(step[:, size:] @ _ends(smaller, len(game.stacks)))


def _means_after(
    game: Round, smaller: Floats, values: Floats, others: Floats
) -> tuple[Floats, Floats]:
    """After a round: of the game's values, and of other columns that are 0 after a ruin."""
    known, width = np.hstack([values, others]), values.shape[1]
    after = game.mean(np.vstack([known, _ends(smaller, known.shape[1])]))
    after[:, len(game.stacks) : width] += 1  # the round itself counts towards the mean rounds
    return after[:, :width], after[:, width:]


def _ends(smaller: Floats, width: int) -> Floats:
    """The places after a ruin: the smaller game's, with a row more a state for the player out."""
    left = smaller.shape[1]
    ends = np.zeros((len(smaller) // left, left + 1, width))
    ends[:, :left, :left] = smaller.reshape(-1, left, left)
    ends[:, left, left] = 1
    return ends.reshape(-1, width)
