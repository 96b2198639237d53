"""Places and equities from one thing: each player's mean of what each place pays."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from oddsbase.markov.arrays import Floats
from oddsbase.ruin.answers import Equities, Orders, Places, UncertaintyKind
from oddsbase.ruin.request import Request
from oddsbase.ruin.rules import Seats


class Payoffs(NamedTuple):
    """A row for each of `request.falling`, and a column for each of `request.payoffs`."""

    values: NDArray[Any]
    method: str
    errors: Floats
    kind: UncertaintyKind


def as_answer(find: Callable[[Request], Payoffs | None]) -> Callable[[Request], Any]:
    """A method's answer to "places" and to "equities", with the players as they were seated."""

    def answer(request: Request) -> Places | Equities | None:
        if (found := find(request)) is None:
            return None
        seated = np.argsort(request.seats)
        values, errors = found.values[seated], found.errors[seated].max(axis=1)
        if request.question == "places":
            rows = tuple(map(tuple, values.tolist()))
            return Places(rows, found.method, tuple(errors.tolist()), found.kind)
        money, errors = values[:, 0] * request.pool, errors * request.pool
        return Equities(tuple(money.tolist()), found.method, tuple(errors.tolist()), found.kind)

    return answer


def seated_orders(
    request: Request, chances: dict[Seats, Any], method: str, error: float, kind: UncertaintyKind
) -> Orders:
    """From orders of `request.falling`, numbered from 0."""
    seated = {tuple(request.seats[i] + 1 for i in order): p for order, p in chances.items()}
    return Orders(dict(sorted(seated.items())), method, error, kind)


def carried(errors: Floats, payoffs: Floats) -> Floats:
    """What errors in each player's chances do to the payoffs, given that chances add up to 1."""
    return np.outer(errors, np.abs(payoffs - np.median(payoffs, axis=0)).sum(axis=0))


def pooled(request: Request, rows: Floats) -> Floats:
    """Give equal stacks the mean of their rows."""
    alike = request.rule.alike(len(rows))
    kinds = np.array([*request.falling[:alike], *range(alike - len(rows), 0)])
    return np.array([rows[kinds == kind].mean(axis=0) for kind in kinds])


def tidied(request: Request, values: Floats) -> Floats:
    """Pool the rows. Nudge chances until place 1 is the share of chips, and all sums are 1."""
    values = pooled(request, values)
    if request.question != "places" or not request.rule.fair:
        return values
    shares = np.array(request.falling) / sum(request.falling)
    rest = np.maximum(values[:, 1:], 0)
    rest[:, 0] += 1e-30  # so that no row is empty
    for _ in range(200):
        rest /= rest.sum(axis=0)
        rest *= ((1 - shares) / rest.sum(axis=1))[:, None]
    return np.column_stack([shares, np.where(rest < 1e-24, 0, rest)])
