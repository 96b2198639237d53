"""How far a game with bets of a fixed size can be from its small-bet limit.

Whether a player finishes in the first r places is decided on the scale of the r-th largest stack.
If that stack is M bets, the limit's chance is off by less than a constant over M², or over M where
everyone antes, which is lopsided. The constants are measured, with a margin: see docs/methods.md.
"""

from collections.abc import Sequence

import numpy as np

from oddsbase.markov.arrays import Floats
from oddsbase.ruin.rules import Rule

_FEWEST_BETS = 4


def cut_values(payoffs: Floats) -> Floats:
    """What it is worth to finish r-th and not one lower, for r from 1. A row of payoffs is a place.

    Winning counts for nothing here, because its chance is the same in the limit.
    """
    values: Floats = np.abs(np.diff(payoffs, axis=0)).max(axis=1)
    values[0] = 0
    return values


def limit_gap(
    model: Rule, stacks: Sequence[int], cuts: Floats, at_least: Floats | None = None
) -> float:
    """The most that the limit misprices a player, if it starts once the stacks are `at_least`."""
    sizes, order = _law(model, stacks)
    chips = np.maximum(sorted(stacks, reverse=True)[:-1], 0.0 if at_least is None else at_least)
    return float((cuts * sizes * ((model.bet or 1) / chips) ** order).max())


def depths_for(model: Rule, stacks: Sequence[int], cuts: Floats, gap: float) -> Floats:
    """The bets that the largest stack, the next, and so on must have for the gap to be so small."""
    sizes, order = _law(model, stacks)
    return np.where(cuts > 0, np.maximum((cuts * sizes / gap) ** (1 / order), _FEWEST_BETS), 0.0)


def rounds_law(model: Rule, players: int) -> tuple[float, int]:
    """c and n: with m bets in the shortest stack, the mean rounds are within c/mⁿ of themselves."""
    return (0.12 * players**2, 1) if model.antes else (2.0, 2)


def _law(model: Rule, stacks: Sequence[int]) -> tuple[Floats, int]:
    crowd = np.minimum(np.arange(1.0, len(stacks)) + 2, len(stacks))
    uneven = any(stack % (model.bet or 1) for stack in stacks)
    if model.antes:
        return (0.05 if uneven else 0.035) * crowd**2, 1
    return (0.1 if uneven else 0.04) * crowd, 2
