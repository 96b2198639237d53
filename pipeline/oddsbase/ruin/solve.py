"""Places, orders and time for any model: a formula where there is one, and otherwise the engine.

`general` is imported only where it is needed, because SciPy takes longer to load than a formula
takes to answer.
"""

import math
from collections.abc import Iterable
from fractions import Fraction

from oddsbase.errors import InputError
from oddsbase.ruin import icm
from oddsbase.ruin.answers import Duration, Equities, Orders, Places
from oddsbase.ruin.formulas import rounds, three, uneven
from oddsbase.ruin.precision import Precision
from oddsbase.ruin.request import (
    MAX_ORDER_PLAYERS,
    SCALE_FREE,
    Amount,
    ModelChoice,
    Request,
    checked_request,
)

FORMULA = "formula"


def ruin_places(
    stacks: Iterable[Amount],
    *,
    model: ModelChoice = "tower",
    bet: Amount = 1,
    exact: bool = False,
    digits: int | None = None,
    error: float | None = None,
    seed: int = 0,
) -> Places:
    """Each player's chance of each place in a game of ruin.

    `model` is tower, brownian, icm, symmetric, centric, all-in or uniform, or a rule of your own.
    `bet` is the bet size in chips. The chances are floats, or Fractions if `exact`, or Decimals of
    `digits` significant digits. Where no exact method can serve, `error` is the uncertainty wanted
    and `seed` fixes the sample.
    """
    request, precision = checked_request(stacks, model, bet, error, seed), Precision(exact, digits)
    if request.is_duel:
        a, b = (Fraction(stack, sum(request.stacks)) for stack in request.stacks)
        found = Places(((a, b), (b, a)), FORMULA, (0.0, 0.0), "bound")
    elif request.model == "icm":
        found = _icm_places(request.stacks, precision)
    elif three.applies(request, exact=precision.beyond_floats):
        found = three.places(request, exact=exact, digits=digits)
    else:
        from oddsbase.ruin import general

        found = general.places(request.stacks, exact=precision.beyond_floats, **request.options)
    return precision.places(found)


def ruin_orders(
    stacks: Iterable[Amount],
    *,
    model: ModelChoice = "tower",
    bet: Amount = 1,
    exact: bool = False,
    digits: int | None = None,
    error: float | None = None,
    seed: int = 0,
) -> Orders:
    """The chance of each order of going out. The options are those of `ruin_places`."""
    request, precision = checked_request(stacks, model, bet, error, seed), Precision(exact, digits)
    chips = request.stacks
    if request.is_duel or request.model == "icm":
        _require_players(len(chips), MAX_ORDER_PLAYERS, "Orders are listed", "Ask for places.")
        found = Orders(icm.orders(chips), FORMULA, 0.0, "bound")
    elif three.applies(request, exact=precision.beyond_floats) and (
        request.bet == 1 or uneven.is_deep(chips, request.bet)
    ):
        found = three.orders(request, exact=exact, digits=digits)
    else:
        from oddsbase.ruin import general

        found = general.orders(chips, exact=precision.beyond_floats, **request.options)
    return precision.orders(found)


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
) -> Duration:
    """The mean and variance of the rounds until the first ruin, and their distribution if asked.

    The other options are those of `ruin_places`, except that `error` is a part of the mean. The
    distribution is always in floats.
    """
    request, precision = checked_request(stacks, model, bet, error, seed), Precision(exact, digits)
    chips = request.stacks
    if request.model in SCALE_FREE:
        raise InputError(f"The model {request.model} has no rounds to count. Use tower.")
    # With two players, these three rules are one game.
    is_towers = request.is_three_towers or (
        len(chips) == 2 and request.model in ("tower", "symmetric", "centric")
    )
    found = None
    if is_towers and request.bet == 1:
        chances = tuple(rounds.distribution(chips).tolist()) if distribution else None
        found = Duration(*rounds.moments(chips), FORMULA, 0.0, "bound", chances)
    elif is_towers and not (distribution or precision.beyond_floats):
        found = _deep_duration(request)
    if found is None:
        from oddsbase.ruin import general

        found = general.duration(
            chips, exact=precision.beyond_floats, distribution=distribution, **request.options
        )
    return precision.duration(found)


def equities(request: Request, prizes: list[float]) -> Equities:
    """Each player's mean prize. There is one prize for each player."""
    chips = request.stacks
    if request.is_duel or request.model == "icm":
        _require_players(len(chips), icm.MAX_PLAYERS, "Deals are priced", "Split the field.")
        values = icm.equities(chips, prizes)
        errors = tuple(value * icm.ERROR for value in values)
        method = FORMULA if request.is_duel else icm.method_for(len(chips))
        return Equities(tuple(values), method, errors, "estimate")
    if three.applies(request):
        return three.equities(request, prizes)
    from oddsbase.ruin import general

    return general.equities(chips, prizes, **request.options)


def _icm_places(stacks: tuple[int, ...], precision: Precision) -> Places:
    players = len(stacks)
    if precision.beyond_floats:
        _require_players(players, icm.MAX_EXACT_PLAYERS, "ICM is exact", "Ask for floats.")
        exact = tuple(map(tuple, icm.exact_places(stacks)))
        return Places(exact, three.FRACTIONS, (0.0,) * players, "bound")
    _require_players(players, icm.MAX_PLACES_PLAYERS, "ICM gives every place", "Price a deal.")
    chances = icm.places(stacks)
    errors = tuple((chances.max(axis=1) * icm.ERROR).tolist())
    return Places(tuple(map(tuple, chances.tolist())), icm.method_for(players), errors, "estimate")


def _deep_duration(request: Request) -> Duration | None:
    """The formulas at stack/bet, unless the chain is small or they are too far off.

    A bet cut short by a stack ends the game half the time, so on average there are at most two.
    Each adds at most one round to the mean of two players, and three to the mean of three.
    """
    players = len(request.stacks)
    if math.comb(sum(request.stacks), players - 1) <= 100_000:
        return None
    mean, variance = rounds.moments([Fraction(stack, request.bet) for stack in request.stacks])
    slack = 1.0 if players == 2 else 3.0
    if slack > (request.error or 1e-3) * mean:
        return None
    return Duration(mean + Fraction(slack), variance, "formula at stack/bet", slack, "bound")


def _require_players(players: int, most: int, what: str, remedy: str) -> None:
    if players > most:
        raise InputError(f"{what} for at most {most:,} players, not {players:,}. {remedy}")
