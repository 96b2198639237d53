"""The equations of `snakes_squares` and `snakes_lengths`: how long one counter takes."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import polars as pl

from oddsbase.equations.chain import Chain
from oddsbase.equations.precise import (
    UNDERFLOW,
    UP,
    Floats,
    Precise,
    Step,
    relative,
    relative_error,
)
from oddsbase.equations.turn import turn_of

MEANS = ("mean_turns", "mean_rolls")

_MOST_CELLS = 10**8


def mean_residuals(spec: Mapping[str, Any], rows: pl.DataFrame) -> dict[str, Floats]:
    chain, stored, reward = _means(spec, rows)
    gaps = chain.moves @ stored + reward.rounded - stored
    return dict(zip(MEANS, relative(gaps, stored).T, strict=True))


def mean_errors(spec: Mapping[str, Any], rows: pl.DataFrame) -> dict[str, Floats]:
    chain, stored, reward = _means(spec, rows)
    truth = chain.enclose(stored, Precise.exactly([[0, 0]]), reward)
    return dict(zip(MEANS, relative_error(stored, truth).T, strict=True))


def length_residuals(spec: Mapping[str, Any], rows: pl.DataFrame) -> dict[str, Floats]:
    _, _, gaps, cells = _lengths(spec, rows)
    return {"probability": gaps[cells]}


def length_errors(spec: Mapping[str, Any], rows: pl.DataFrame) -> dict[str, Floats]:
    """A turn only averages the errors so far, so each length adds its largest residual."""
    step, stored, gaps, cells = _lengths(spec, rows)
    before = np.append(1, np.abs(stored[:, :-1]).max(axis=0))
    rounding = (step.rounding + step.doubt) * before + UNDERFLOW
    inherited = np.append(0, (gaps.max(axis=0) + rounding).cumsum()[:-1]) + rounding
    return {"probability": (gaps[cells] + inherited[cells[1]]) * UP**2}


def _means(spec: Mapping[str, Any], rows: pl.DataFrame) -> tuple[Chain, Floats, Precise]:
    step, rolls = turn_of(spec, rows["square"].to_list())
    reward = Precise.stacked([Precise.exactly(np.ones((1, rows.height))), rolls[None]]).T
    return Chain(step), rows.select(MEANS).to_numpy(), reward


def _lengths(spec: Mapping[str, Any], rows: pl.DataFrame) -> tuple[Step, Floats, Floats, Any]:
    """The chances and their residuals by square and length, and each row's cell. No row is 0."""
    squares = rows["square"].unique(maintain_order=True)
    lengths = rows["turns"].to_numpy()
    if lengths.min() < 1 or len(squares) * int(lengths.max()) > _MOST_CELLS:
        raise ValueError("a length is out of range")
    step = turn_of(spec, squares.to_list()).step
    cells = rows["square"].rle_id().to_numpy(), lengths - 1
    stored = np.zeros((len(squares), lengths.max()))
    stored[cells] = rows["probability"].to_numpy()
    gaps = np.column_stack([step.rounded[:, -1], step.rounded[:, :-1] @ stored[:, :-1]])
    gaps -= stored
    return step, stored, np.abs(gaps, out=gaps), cells
