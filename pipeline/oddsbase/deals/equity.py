"""Each player's mean prize under a rule, before any rounding.

Empty stacks have just gone out, and share the last places.
"""

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import accumulate, pairwise

import numpy as np
import scipy

from oddsbase.markov import Floats
from oddsbase.ruin.answers import FORMULA, Answer
from oddsbase.ruin.choice import answer
from oddsbase.ruin.request import Amount, Request, checked_request, exact_amounts

_ROUNDING = 1e-9


def icm_equities(stacks: Iterable[Amount], prizes: Iterable[Amount]) -> tuple[float, ...]:
    """Each player's mean prize under the Independent Chip Model, unrounded.

    A stack of 0 has just gone out, as in `deal`.
    """
    return _by_formula("icm", stacks, prizes)


def irm_equities(stacks: Iterable[Amount], prizes: Iterable[Amount]) -> tuple[float, ...]:
    """Each player's mean prize under the Independent Ruin Model, unrounded.

    A stack of 0 has just gone out, as in `deal`.
    """
    return _by_formula("irm", stacks, prizes)


def _by_formula(
    model: str, stacks: Iterable[Amount], prizes: Iterable[Amount]
) -> tuple[float, ...]:
    request = checked_request(stacks, model, is_deal=True)
    return tuple(equities(request, exact_amounts(prizes, "prize")).values[:, 0].tolist())


def equities(request: Request, prizes: Iterable[Amount]) -> Answer:
    """A row for each seat. The values lie among the prizes, and add up to the pool."""
    game, seats = request.without_empty_seats(), len(request.stacks)
    all_paid = (*map(float, prizes), *[0.0] * seats)
    paid, settled = all_paid[: len(game.stacks)], all_paid[len(game.stacks) : seats]
    if len(paid) == 1:
        found = Answer(np.array([paid]), 0.0, FORMULA, "bound")
    else:
        found = answer(replace(game, question="equities", prizes=paid))
    values, is_rough = found.values[:, 0], found.errors.max() > _ROUNDING * sum(paid)
    if is_rough and game.rule.is_tower and all(a >= b for a, b in pairwise(paid[1:])):
        # The chance of winning is the share of chips, and the rest must rise with the stack too.
        stacks = np.array(game.stacks, float)
        winning = (paid[0] - paid[1]) * stacks / sum(game.stacks)
        values[:] = winning + _rising(_within(values - winning, (paid[1], *paid[1:])), stacks)
    else:
        values[:] = _within(values, paid)
    if settled:
        found = found.rows([count - 1 for count in accumulate(map(bool, request.stacks))])
        found.set_known(np.equal(request.stacks, 0), math.fsum(settled) / len(settled))
    return found


def chip_chop(stacks: Sequence[Amount], prizes: Sequence[float]) -> Floats:
    """The lowest prize each, and the rest in proportion to the chips. Each seat has a prize."""
    chips = np.array(stacks, float)
    paid, settled = np.split(np.array(prizes, float), [np.count_nonzero(chips)])
    values = paid.min() + (paid - paid.min()).sum() * chips / chips.sum()
    return np.asarray(np.where(chips > 0, values, settled.sum() / max(len(settled), 1)))


def _within(values: Floats, prizes: Sequence[float]) -> Floats:
    """Move the values into the prizes' range, and to their sum. Those at its ends move last."""
    least, most, pool = min(prizes), max(prizes), math.fsum(prizes)
    values = np.clip(values, least, most)
    for inner_only in (True, False):
        missing = pool - math.fsum(values)
        room = most - values if missing > 0 else values - least
        if inner_only:
            room = (most - values) * (values - least)
        if room.any() and abs(missing) > 1e-14 * pool:
            values = np.clip(values + missing * room / math.fsum(room), least, most)
    return values


def _rising(values: Floats, stacks: Floats) -> Floats:
    """The nearest values that never fall as the stack grows. Their sum is the same."""
    _, first, group, counts = np.unique(stacks, True, True, True)
    if (np.diff(values[first]) >= 0).all():
        return values
    return np.asarray(scipy.optimize.isotonic_regression(values[first], weights=counts).x[group])
