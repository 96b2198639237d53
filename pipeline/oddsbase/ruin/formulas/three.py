"""The answers for three players under tower or brownian."""

import math
from collections.abc import Callable, Mapping
from fractions import Fraction
from itertools import permutations

import numpy as np

from oddsbase.errors import InputError
from oddsbase.ruin.answers import FRACTIONS, Equities, Number, Orders, Places, UncertaintyKind
from oddsbase.ruin.formulas import first_out, uneven
from oddsbase.ruin.method import Method
from oddsbase.ruin.precision import up
from oddsbase.ruin.request import Question, Request

CLOSED_FORM, EXPANSION = "closed form", "closed form by expansion"
LIMIT, PLAYED_AHEAD = "small-bet limit", "play ahead, then limit"

MAX_EXACT_TOTAL = 400
MAX_SERIES_DIGITS = 2000
LARGEST_CHAIN_TOTAL = 120
"""Up to here, stacks that aren't multiples of the bet are solved as a chain."""

_FLOAT_DIGITS = 17
_SHORT_SERIES_TOTAL = 300


def _are_three_towers(request: Request) -> bool:
    return len(request.stacks) == 3 and request.rule.is_tower


def _is_near_the_limit(request: Request) -> bool:
    stacks, bet = request.stacks, request.rule.bet or 1
    if not _are_three_towers(request) or sum(stacks) <= LARGEST_CHAIN_TOTAL:
        return False
    return request.question != "orders" or uneven.is_deep(stacks, bet)


def _if_close_enough(request: Request) -> Places | Equities | Orders | None:
    found = _ANSWERS[request.question](request)
    return found if np.max(found.uncertainty) <= request.target * request.pool else None


def _orders(request: Request) -> Orders:
    """In fractions, which `precision` has yet to turn into the kind of number asked for."""
    stacks, bet, digits = request.stacks, request.rule.bet or 1, request.precision.digits
    limit = request.rule.in_limit or bet != 1
    if request.precision.exact:
        return Orders(_exact_orders(request), FRACTIONS, 0.0, "bound")
    from oddsbase.ruin.formulas.closed_form import order_chances

    if (digits or 0) > MAX_SERIES_DIGITS and (limit or sum(stacks) > _SHORT_SERIES_TOTAL):
        raise InputError(
            f"The limit is {MAX_SERIES_DIGITS:,} digits for the Brownian limit, and for more than "
            f"{_SHORT_SERIES_TOTAL} chips. Ask for fewer."
        )
    found = order_chances(stacks, (digits or _FLOAT_DIGITS) + 3, limit=limit)
    if bet != 1:
        return Orders(found.chances, LIMIT, uneven.limit_gap(stacks, bet), "estimate")
    kind: UncertaintyKind = "estimate" if found.expanded else "bound"
    return Orders(
        found.chances, EXPANSION if found.expanded else CLOSED_FORM, up(found.error), kind
    )


def _places(request: Request) -> Places:
    stacks, bet = request.stacks, request.rule.bet or 1
    kind: UncertaintyKind = "estimate"
    if uneven.is_deep(stacks, bet) or bet == 1:
        found = _orders(request)
        last = [_first_out(found.chances, player) for player in (1, 2, 3)]
        error = found.uncertainty * (2 if bet == 1 else 1)
        method, kind = found.method, found.uncertainty_kind
    else:
        chances, error = uneven.first_out(stacks, bet)
        method, last = PLAYED_AHEAD, [Fraction(chance) for chance in chances]
    rows = tuple(
        (win, max(1 - win - p, Fraction(0)), p) for win, p in zip(request.shares, last, strict=True)
    )
    return Places(rows, method, (error,) * 3, kind)


def _equities(request: Request) -> Equities:
    stacks, bet, error = request.stacks, request.rule.bet or 1, first_out.ERROR
    if request.rule.in_limit:
        method, last = CLOSED_FORM, first_out.limit_first_out(stacks)
    elif bet == 1:
        method, last = CLOSED_FORM, first_out.first_out(stacks)
    else:
        method = LIMIT if uneven.is_deep(stacks, bet) else PLAYED_AHEAD
        last, error = uneven.first_out(stacks, bet)
    first, second, third = request.prizes
    shares = np.array(stacks, dtype=float) / float(sum(stacks))
    values = second + (first - second) * shares - (second - third) * last
    uncertainty = error * abs(second - third) + 4 * math.ulp(max(request.prizes))
    return Equities(tuple(values.tolist()), method, (uncertainty,) * 3, "estimate")


def _first_out(chances: Mapping[tuple[int, ...], Number], player: int) -> Fraction:
    return sum((Fraction(p) for order, p in chances.items() if order[0] == player), Fraction(0))


def _exact_orders(request: Request) -> dict[tuple[int, ...], Number]:
    stacks, total = request.stacks, sum(request.stacks)
    if request.rule.in_limit:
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


_ANSWERS: dict[Question, Callable[[Request], Places | Equities | Orders]] = {
    "places": _places,
    "equities": _equities,
    "orders": _orders,
}
WHOLE_BETS = Method(
    "exact", lambda request: _are_three_towers(request) and request.rule.bet == 1, _ANSWERS
)
UNEVEN_BETS = Method(None, _is_near_the_limit, dict.fromkeys(_ANSWERS, _if_close_enough))
