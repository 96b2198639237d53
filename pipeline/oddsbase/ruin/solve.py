"""The public questions about a game of ruin: places, orders and time."""

from collections.abc import Iterable
from dataclasses import replace

from oddsbase.errors import InputError
from oddsbase.ruin.answers import Duration, Orders, Places
from oddsbase.ruin.choice import answer
from oddsbase.ruin.precision import Precision
from oddsbase.ruin.request import Amount, Kind, ModelChoice, checked_request

MAX_ORDER_PLAYERS = 8


def ruin_places(
    stacks: Iterable[Amount],
    *,
    model: ModelChoice = "tower",
    bet: Amount = 1,
    exact: bool = False,
    digits: int | None = None,
    error: float | None = None,
    seed: int = 0,
    method: Kind | None = None,
) -> Places:
    """Each player's chance of each place in a game of ruin.

    `model` is tower, brownian, icm, symmetric, centric, all-in or uniform, or a rule of your own.
    `bet` is the bet size in chips. The chances are floats, or Fractions if `exact`, or Decimals of
    `digits` significant digits. Where no exact method can serve, `error` is the uncertainty wanted
    and `seed` fixes the sample. `method` insists on an "exact" method, or on a "sample".
    """
    precision = Precision(exact, digits)
    request = checked_request(stacks, model, bet, error, seed, method=method, precision=precision)
    return precision.places(answer(request))


def ruin_orders(
    stacks: Iterable[Amount],
    *,
    model: ModelChoice = "tower",
    bet: Amount = 1,
    exact: bool = False,
    digits: int | None = None,
    error: float | None = None,
    seed: int = 0,
    method: Kind | None = None,
) -> Orders:
    """The chance of each order of going out. The options are those of `ruin_places`."""
    precision = Precision(exact, digits)
    request = checked_request(stacks, model, bet, error, seed, method=method, precision=precision)
    request.require_players(MAX_ORDER_PLAYERS, "Orders are listed", "Ask for places.")
    return precision.orders(answer(replace(request, question="orders")))


def ruin_duration(
    stacks: Iterable[Amount],
    *,
    model: ModelChoice = "tower",
    bet: Amount = 1,
    distribution: bool = False,
    exact: bool = False,
    digits: int | None = None,
    error: float | None = None,
    seed: int = 0,
    method: Kind | None = None,
) -> Duration:
    """The mean and variance of the rounds until the first ruin, and their distribution if asked.

    The other options are those of `ruin_places`, except that `error` is a part of the mean. The
    distribution is always in floats.
    """
    precision = Precision(exact, digits)
    request = checked_request(stacks, model, bet, error, seed, method=method, precision=precision)
    if request.rule.scale_free:
        raise InputError(f"The model {request.rule.name} has no rounds to count. Use tower.")
    return precision.duration(
        answer(replace(request, question="rounds", distribution=distribution))
    )
