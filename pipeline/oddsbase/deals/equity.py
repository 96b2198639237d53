"""Each player's mean prize under a rule, before any rounding."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import TypeVar

import numpy as np

from oddsbase.markov.arrays import Floats
from oddsbase.ruin.answers import Equities
from oddsbase.ruin.choice import answer
from oddsbase.ruin.request import Request

Stack = TypeVar("Stack")

_ROUNDING = 1e-9


def equities(request: Request, prizes: Sequence[float]) -> Equities:
    """The values lie among the prizes, and add up to the pool. The error is a part of the pool."""
    players = len(request.stacks)
    paid = (*map(float, prizes), *[0.0] * players)[:players]
    found: Equities = answer(replace(request, question="equities", prizes=paid))
    values = np.array(found.values)
    is_rough = max(found.uncertainty) > _ROUNDING * sum(paid)
    if is_rough and request.rule.is_tower and all(a >= b for a, b in pairwise(paid[1:])):
        # The chance of winning is the share of chips, and the rest must rise with the stack too.
        stacks = np.array(request.stacks, float)
        winning = (paid[0] - paid[1]) * stacks / sum(request.stacks)
        values = winning + _rising(_within(values - winning, (paid[1], *paid[1:])), stacks)
    else:
        values = _within(values, paid)
    return replace(found, values=tuple(values.tolist()))


def with_empty_stacks(
    stacks: Sequence[Stack],
    prizes: Sequence[float],
    price: Callable[[list[Stack], Sequence[float]], Sequence[float]],
) -> list[float]:
    """Empty stacks have just gone out, and share the last places. `price` values the others."""
    live = [stack for stack in stacks if stack]
    paid = [*prizes, *[0.0] * len(stacks)][: len(stacks)]
    playing, settled = paid[: len(live)], paid[len(live) :]
    values = iter(price(live, playing) if len(live) > 1 else playing)
    return [next(values) if stack else math.fsum(settled) / len(settled) for stack in stacks]


def chip_chop(stacks: Sequence[float], prizes: Sequence[float]) -> list[float]:
    """The lowest prize each, and the rest in proportion to the chips."""
    rest, total = sum(prizes) - min(prizes) * len(stacks), sum(stacks)
    return [min(prizes) + rest * stack / total for stack in stacks]


def _within(values: Floats, prizes: Sequence[float]) -> Floats:
    """Nudge the values among the prizes and to their sum. Those at an edge move last."""
    least, most, pool = min(prizes), max(prizes), math.fsum(prizes)
    values = np.clip(values, least, most)
    for spares_edges in (True, False):
        missing = pool - math.fsum(values)
        room = most - values if missing > 0 else values - least
        if spares_edges:
            room = (most - values) * (values - least)
        if room.any() and abs(missing) > 1e-14 * pool:
            values = np.clip(values + missing * room / math.fsum(room), least, most)
    return values


def _rising(values: Floats, stacks: Floats) -> Floats:
    """The nearest values that never fall as the stack grows. Their sum is the same."""
    _, first, kind, counts = np.unique(stacks, True, True, True)
    if (np.diff(values[first]) >= 0).all():
        return values
    from scipy.optimize import isotonic_regression

    return np.asarray(isotonic_regression(values[first], weights=counts).x[kind])
