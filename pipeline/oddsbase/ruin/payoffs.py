"""Places and equities from one thing: each player's mean of what each place pays."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from oddsbase.markov.arrays import Floats
from oddsbase.ruin.answers import Equities, Orders, Places, UncertaintyKind
from oddsbase.ruin.request import Request
from oddsbase.ruin.rules import Seats


def seated(request: Request, rows: NDArray[Any]) -> tuple[Any, ...]:
    """From a row for each of `request.falling`, to the order given."""
    return tuple(rows[np.argsort(request.seats)].tolist())


def seated_payoffs(
    request: Request, values: NDArray[Any], method: str, errors: Floats, kind: UncertaintyKind
) -> Places | Equities:
    """From a row for each of `request.falling`, and a column for each of `request.payoffs`."""
    uncertainty = seated(request, errors.max(axis=1) * request.pool)
    if request.question == "places":
        return Places(tuple(map(tuple, seated(request, values))), method, uncertainty, kind)
    return Equities(seated(request, values[:, 0] * request.pool), method, uncertainty, kind)


def seated_orders(
    request: Request, chances: dict[Seats, Any], method: str, error: float, kind: UncertaintyKind
) -> Orders:
    """From orders of `request.falling`, numbered from 0."""
    given = {tuple(request.seats[i] + 1 for i in order): p for order, p in chances.items()}
    return Orders(dict(sorted(given.items())), method, error, kind)


def carried(errors: Floats, payoffs: Floats) -> Floats:
    """What errors in each player's chances do to the payoffs, given that chances add up to 1."""
    return np.outer(errors, np.abs(payoffs - np.median(payoffs, axis=0)).sum(axis=0))


def pooled(request: Request, rows: Floats) -> Floats:
    """Give equal stacks the mean of their rows."""
    alike = request.rule.alike(len(rows))
    kinds = np.array([*request.falling[:alike], *range(alike - len(rows), 0)])
    return np.array([rows[kinds == kind].mean(axis=0) for kind in kinds])


def tidied(request: Request, values: Floats) -> Floats:
    """Pool the rows. Nudge chances until they add up, and a fair win is the share of chips."""
    values = pooled(request, values)
    if request.question != "places":
        return values
    if not request.rule.fair:
        return np.asarray(values / values.sum(axis=1, keepdims=True))
    shares = np.array(request.falling) / sum(request.falling)
    rest = np.maximum(values[:, 1:], 0)
    rest[:, 0] += 1e-30  # so that no row is empty
    for _ in range(200):
        rest /= rest.sum(axis=0)
        rest *= ((1 - shares) / rest.sum(axis=1))[:, None]
    return np.column_stack([shares, np.where(rest < 1e-24, 0, rest)])
