"""The answers for three players under tower or brownian."""

import math
from collections.abc import Mapping
from fractions import Fraction
from itertools import permutations

import numpy as np

from oddsbase.errors import InputError
from oddsbase.ruin.answers import Equities, Number, Orders, Places, UncertaintyKind
from oddsbase.ruin.formulas import first_out, uneven
from oddsbase.ruin.precision import up
from oddsbase.ruin.request import Request

FRACTIONS = "fractions"
CLOSED_FORM, EXPANSION = "closed form", "closed form by expansion"
LIMIT, PLAYED_AHEAD = "small-bet limit", "play ahead, then limit"

MAX_EXACT_TOTAL = 400
MAX_SERIES_DIGITS = 2000
LARGEST_CHAIN_TOTAL = 120
"""Up to here, stacks that aren't multiples of the bet are solved as a chain."""

_FLOAT_DIGITS = 17
_SHORT_SERIES_TOTAL = 300


def applies(request: Request, *, exact: bool = False) -> bool:
    """Whether this module has the best method for three players."""
    if not request.is_three_towers:
        return False
    if request.bet == 1:
        return True
    if exact or sum(request.stacks) <= LARGEST_CHAIN_TOTAL:
        return False
    return (
        request.error is None or uneven.first_out(request.stacks, request.bet)[1] <= request.error
    )


def orders(request: Request, *, exact: bool, digits: int | None) -> Orders:
    """In fractions, which `precision` has yet to turn into the kind of number asked for."""
    stacks, limit = request.stacks, request.model == "brownian" or request.bet != 1
    if exact:
        return Orders(_exact_orders(request), FRACTIONS, 0.0, "bound")
    from oddsbase.ruin.formulas.closed_form import order_chances

    if (digits or 0) > MAX_SERIES_DIGITS and (limit or sum(stacks) > _SHORT_SERIES_TOTAL):
        raise InputError(
            f"The limit is {MAX_SERIES_DIGITS:,} digits for the Brownian limit, and for more than "
            f"{_SHORT_SERIES_TOTAL} chips. Ask for fewer."
        )
    found = order_chances(stacks, (digits or _FLOAT_DIGITS) + 3, limit=limit)
    if request.bet != 1:
        return Orders(found.chances, LIMIT, uneven.limit_gap(stacks, request.bet), "estimate")
    kind: UncertaintyKind = "estimate" if found.expanded else "bound"
    return Orders(
        found.chances, EXPANSION if found.expanded else CLOSED_FORM, up(found.error), kind
    )


def places(request: Request, *, exact: bool, digits: int | None) -> Places:
    stacks, total = request.stacks, sum(request.stacks)
    kind: UncertaintyKind = "estimate"
    if uneven.is_deep(stacks, request.bet) or request.bet == 1:
        found = orders(request, exact=exact, digits=digits)
        last = [_first_out(found.chances, player) for player in (1, 2, 3)]
        error = found.uncertainty * (2 if request.bet == 1 else 1)
        method, kind = found.method, found.uncertainty_kind
    else:
        chances, error = uneven.first_out(stacks, request.bet)
        method, last = PLAYED_AHEAD, [Fraction(chance) for chance in chances]
    wins = (Fraction(stack, total) for stack in stacks)
    rows = tuple((win, max(1 - win - p, Fraction(0)), p) for win, p in zip(wins, last, strict=True))
    return Places(rows, method, (error,) * 3, kind)


def equities(request: Request, prizes: list[float]) -> Equities:
    stacks, error = request.stacks, first_out.ERROR
    if request.model == "brownian":
        method, last = CLOSED_FORM, first_out.limit_first_out(stacks)
    elif request.bet == 1:
        method, last = CLOSED_FORM, first_out.first_out(stacks)
    else:
        method = LIMIT if uneven.is_deep(stacks, request.bet) else PLAYED_AHEAD
        last, error = uneven.first_out(stacks, request.bet)
    first, second, third = prizes
    shares = np.array(stacks, dtype=float) / float(sum(stacks))
    values = second + (first - second) * shares - (second - third) * last
    uncertainty = error * abs(second - third) + 4 * math.ulp(max(prizes))
    return Equities(tuple(values.tolist()), method, (uncertainty,) * 3, "estimate")


def _first_out(chances: Mapping[tuple[int, ...], Number], player: int) -> Fraction:
    return sum((Fraction(p) for order, p in chances.items() if order[0] == player), Fraction(0))


def _exact_orders(request: Request) -> dict[tuple[int, ...], Number]:
    stacks, total = request.stacks, sum(request.stacks)
    if request.model == "brownian":
        raise InputError("The Brownian limit has no exact fractions. Ask for digits instead.")
    if total > MAX_EXACT_TOTAL:
        raise InputError(
            f"Exact fractions are limited to a total of {MAX_EXACT_TOTAL} bets. These {total:,} "
            f"would need about {0.114 * total**2:.2g} digits each. Ask for digits instead."
        )
    from oddsbase.ruin.formulas.marching import ExactTriangle, as_fraction

    triangle = ExactTriangle(total)
    return {
        order: as_fraction(triangle.win_and_second(stacks[order[2] - 1], stacks[order[1] - 1]))
        for order in permutations((1, 2, 3))
    }
