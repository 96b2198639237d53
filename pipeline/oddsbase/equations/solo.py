"""The equations of one counter's game: `snakes_squares`, `snakes_visits` and `snakes_lengths`."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import polars as pl

from oddsbase.equations.chain import Chain
from oddsbase.equations.precise import UNDERFLOW, UP, Floats, Precise, relative, relative_error
from oddsbase.equations.rolls import Rolls
from oddsbase.equations.turn import turn_of

MEANS = ("mean_turns", "mean_rolls")

_MAX_CELLS = 10**8
_TAIL = 1e-15
_SLACK = 1e-9  # relative: the rounding allowed in a distribution that is only compared
_TAIL_ROUNDING = 1e-6  # relative: this close to `_TAIL`, a distribution may end or go on
_NEAR_UNDERFLOW = 1e-200  # a chance below this may have been stored as 0, and so have no row


def mean_residuals(spec: Mapping[str, Any], rows: pl.DataFrame) -> dict[str, Floats]:
    chain, stored, reward = _means(spec, rows)
    gaps = chain.moves @ stored + reward.rounded - stored
    return dict(zip(MEANS, relative(gaps, stored).T, strict=True))


def mean_errors(spec: Mapping[str, Any], rows: pl.DataFrame) -> dict[str, Floats]:
    chain, stored, reward = _means(spec, rows)
    truth = chain.enclose(stored, Precise.exactly([[0, 0]]), reward)
    return dict(zip(MEANS, relative_error(stored, truth).T, strict=True))


def visit_residuals(spec: Mapping[str, Any], rows: pl.DataFrame) -> dict[str, Floats]:
    turn, visits = turn_of(spec), rows["mean_visits"].to_numpy()
    arrivals = visits @ turn.chain.moves
    arrivals[turn.start] += 1
    return {"mean_visits": np.abs(arrivals - visits)}


def visit_errors(spec: Mapping[str, Any], rows: pl.DataFrame) -> dict[str, Floats]:
    """The visits to a square are the mean of a reward of 1 for each turn that starts there."""
    turn = turn_of(spec)
    truth = turn.chain.enclose_sums(Precise.exactly(np.eye(rows.height)))[turn.start]
    return {"mean_visits": (truth - Precise.exactly(rows["mean_visits"].to_numpy())).size}


def length_residuals(spec: Mapping[str, Any], rows: pl.DataFrame) -> dict[str, Floats]:
    _, gaps, cells = _lengths(turn_of(spec).chain, rows)
    return {"probability": gaps[cells]}


def length_errors(spec: Mapping[str, Any], rows: pl.DataFrame) -> dict[str, Floats]:
    """A turn only averages the errors so far, so each length adds its largest residual."""
    chain = turn_of(spec).chain
    stored, gaps, cells = _lengths(chain, rows)
    before = np.append(1, np.abs(stored[:, :-1]).max(axis=0))
    rounding = (chain.step.rounding + chain.step.chance_error) * before + UNDERFLOW
    inherited = np.append(0, (gaps.max(axis=0) + rounding).cumsum()[:-1]) + rounding
    return {"probability": (gaps[cells] + inherited[cells[1]]) * UP**2}


def _means(spec: Mapping[str, Any], rows: pl.DataFrame) -> tuple[Chain, Floats, Precise]:
    chain, rolls, _ = turn_of(spec)
    for name, fits in _summaries_fit(Rolls(spec, from_any_square=True), chain, rows).items():
        if not fits.all():
            raise ValueError(f"{name} is wrong for square {rows['square'][int(fits.argmin())]}")
    reward = Precise.stacked([Precise.exactly(np.ones((1, rows.height))), rolls[None]]).T
    return chain, rows.select(MEANS).to_numpy(), reward


def _summaries_fit(game: Rolls, chain: Chain, rows: pl.DataFrame) -> dict[str, Any]:
    """Whether the columns that have no proof agree with the game, as played out here in floats."""
    from scipy.sparse import csr_array

    def is_median(name: str, lasting: Floats) -> Any:
        least, most = ((lasting > 0.5 + slack).sum(axis=1) for slack in (_SLACK, -_SLACK))
        return (least <= stored[name]) & (stored[name] <= most)

    stored, starts = {c.name: c.to_numpy() for c in rows}, list(game.turn_starts.values())
    chance, lasting = _distributions(chain.step.rounded, _TAIL)
    turns = np.arange(chance.shape[1]) + 1
    variance = (chance * (turns - (chance @ turns)[:, None]) ** 2).sum(axis=1)
    allowed = _SLACK * variance + 10 * _TAIL * len(turns) ** 2
    at_mode = (chance * (turns == stored["mode_turns"][:, None])).sum(axis=1)
    fits = {
        "sd_turns": np.abs(stored["sd_turns"] * np.abs(stored["sd_turns"]) - variance) <= allowed,
        "median_turns": is_median("median_turns", lasting),
        "mode_turns": at_mode >= (1 - _SLACK) * chance.max(axis=1),
        "min_turns": game.fewest_turns()[starts] == stored["min_turns"],
    }
    if stored["mean_rolls"].max() * game.end < _MAX_CELLS / 20:
        cells = np.arange(game.end).repeat(len(game.weights)), game.after.ravel()
        chances = np.tile([weight / game.denominator for weight in game.weights], game.end)
        kept = np.flatnonzero(game.always_finishes)
        roll = csr_array((chances, cells))[kept][:, [*kept, game.end]]
        lasting = _distributions(roll, 0.5 - _SLACK)[1][kept.searchsorted(starts)]
        fits["median_rolls"] = is_median("median_rolls", lasting)
    return fits


def _lengths(chain: Chain, rows: pl.DataFrame) -> tuple[Floats, Floats, Any]:
    """The chances and their residuals by square and length, and the cell of each row.

    A length must have a row if it is possible, and at least `_TAIL` of games last that long.
    """
    squares, lengths = rows["square"].unique(maintain_order=True), rows["turns"].to_numpy()
    chance, lasting = _distributions(chain.step.rounded, _TAIL * (1 - _TAIL_ROUNDING))
    for row in np.flatnonzero((lengths < 1) | (lengths > chance.shape[1])).tolist():
        raise ValueError(f"square {rows['square'][row]} has an extra row for {lengths[row]} turns")
    cells = rows["square"].rle_id().to_numpy(), lengths - 1
    stored, has_row = np.zeros(chance.shape), np.zeros(chance.shape, bool)
    stored[cells], has_row[cells] = rows["probability"].to_numpy(), True
    differ = np.nonzero(has_row != ((chance > 0) & (lasting >= _TAIL)))
    size = np.maximum(chance[differ], stored[differ])
    is_wrong = (size == 0) | (size > _NEAR_UNDERFLOW)
    is_wrong &= np.abs(lasting[differ] / _TAIL - 1) > _TAIL_ROUNDING
    for row, length in np.transpose(differ)[is_wrong][:1].tolist():
        problem = "has an extra row" if has_row[row, length] else "has no row"
        raise ValueError(f"square {squares[row]} {problem} for {length + 1} turns")
    gaps = np.column_stack([chain.step.rounded[:, -1], chain.moves @ stored[:, :-1]]) - stored
    return stored, np.abs(gaps, out=gaps), cells


def _distributions(step: Any, tail: float) -> tuple[Floats, Floats]:
    """P(T = t) and P(T ≥ t), by state and t from 1, until the second is below `tail` everywhere."""
    from scipy.sparse import csr_array

    step = abs(csr_array(step))
    moves = step[:, :-1].toarray() if step.nnz > step.shape[0] ** 2 / 4 else step[:, :-1]
    found = [np.column_stack([step[:, [-1]].toarray(), np.ones(step.shape[0])])]
    while found[-1][:, 1].max() >= tail:
        if len(found) * len(found[0]) > _MAX_CELLS:
            raise ValueError("the game is too long for a table")
        found.append(moves @ found[-1])
    chance, lasting = np.array(found).T
    return chance, lasting
