"""The equations of `snakes_visits` and `snakes_jump_effects`.

A jump's row holds only what happens from the start square. So its chains are built roll by
roll, and their solutions enclosed: the game itself, the game that stops at the jump, and the game
without it.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np
import polars as pl

from oddsbase.equations.chain import Chain
from oddsbase.equations.precise import Floats, Precise
from oddsbase.equations.snakes_rolls import Rolls, enclosed
from oddsbase.equations.turn import turn_of

EFFECTS = ("mean_uses", "chance_used", "turns_if_removed")

_MOST_TURNS = 1e100


def visit_residuals(spec: Mapping[str, Any], rows: pl.DataFrame) -> dict[str, Floats]:
    chain, start = _turns(spec, rows)
    visits = rows["mean_visits"].to_numpy()
    arrivals = visits @ chain.moves
    arrivals[start] += 1
    return {"mean_visits": np.abs(arrivals - visits)}


def visit_errors(spec: Mapping[str, Any], rows: pl.DataFrame) -> dict[str, Floats]:
    """The visits to a square are the mean of a reward of 1 for each turn that starts there."""
    chain, start = _turns(spec, rows)
    truth = enclosed(chain, Precise.exactly(np.eye(rows.height)))[start]
    return {"mean_visits": (truth - Precise.exactly(rows["mean_visits"].to_numpy())).size}


def effect_errors(spec: Mapping[str, Any], rows: pl.DataFrame) -> dict[str, Floats]:
    if rows.select("from_square", "to_square").rows() != list(map(tuple, spec["board"]["jumps"])):
        raise ValueError("its jumps aren't the board's")
    game, heads = Rolls(spec), rows["from_square"].to_list()
    if not game.always_ends:
        raise ValueError("the game might never end")
    landings = [game.chances_of_taking(head) for head in heads]
    uses = enclosed(game.chain(), Precise.stacked([chances.T for chances in landings]).T)[0]
    mean, chances, changes = game.mean_turns(), [], []
    for head, landing, change in zip(heads, landings, rows["turns_if_removed"], strict=True):
        chances.append(enclosed(game.chain(stop_at=head), landing)[0])
        without = Rolls(spec, removed=head)
        turns = without.mean_turns() if without.always_ends else Precise.exactly([np.inf])
        if (turns.high[0] <= _MOST_TURNS) != (change is not None):
            raise ValueError(f"it is wrong about whether the game ends without the jump on {head}")
        changes.append(Precise.exactly([0]) if change is None else turns - mean)
    truth = Precise.stacked([x[None] for x in (uses, *map(Precise.stacked, (chances, changes)))])
    gaps = truth - Precise.exactly(rows.select(EFFECTS).fill_null(0).to_numpy().T)
    return dict(zip(EFFECTS, gaps.size, strict=True))


def _turns(spec: Mapping[str, Any], rows: pl.DataFrame) -> tuple[Chain, int]:
    squares = rows["square"].to_list()
    if spec["rules"]["start"] not in squares:
        raise ValueError("the start square has no row")
    return Chain(turn_of(spec, squares).step), squares.index(spec["rules"]["start"])
