"""Places, equities and orders by formula: ICM, IRM, two fair players, and three towers."""

import math
from fractions import Fraction

import numpy as np

from oddsbase.errors import InputError
from oddsbase.ruin import races
from oddsbase.ruin.answers import FORMULA, FRACTIONS, Answer, UncertaintyKind, rounded_up
from oddsbase.ruin.formulas import triangle
from oddsbase.ruin.request import Request

MAX_RACE_PLAYERS, MAX_RACE_PLACES, MAX_EXACT_RACE = 1000, 300, 12
MAX_EXACT_TOTAL, MAX_SERIES_DIGITS = 400, 2000

_LARGEST_CHAIN_TOTAL = 120  # up to here, stacks that the bet doesn't divide are solved as a chain
_FEWEST_BETS = 4
_GAP_CONSTANT = 1.6  # against exact chains, the most found is 1.2
_FLOAT_DIGITS = 17
_SHORT_SERIES_TOTAL = 300


def by_race(request: Request) -> Answer | None:
    """ICM and IRM, and any fair game of two, in which each wins with their share of the chips."""
    rule, stacks, players = request.rule, request.stacks, len(request.stacks)
    is_duel = players == 2 and rule.fair
    if request.method == "sample" or request.is_timed or not (is_duel or rule.is_race):
        return None
    if request.question == "orders":
        return Answer(np.array(races.icm_orders(stacks))[:, None], 0.0, FORMULA, "bound")
    if is_duel:
        chances = np.array([request.shares, request.shares[::-1]])
        if request.question == "places":
            return Answer(chances, 0.0, FORMULA, "bound")
        values = chances.astype(float) @ request.payoffs
        return Answer(values, 4 * np.spacing(values), FORMULA, "bound")
    if request.beyond_floats:
        request.require_players(MAX_EXACT_RACE, "ICM is exact", "Ask for floats.")
        chances = races.icm_by_subsets(np.array([*map(Fraction, stacks)]))
        return Answer(chances, 0.0, FRACTIONS, "bound")
    if request.question == "places":
        what = f"{rule.name.upper()} gives every place"
        request.require_players(MAX_RACE_PLACES, what, "Price a deal.")
        values = races.places(rule.name, stacks)
    else:
        request.require_players(MAX_RACE_PLAYERS, "Deals are priced", "Split the field.")
        values = races.equities(rule.name, stacks, request.prizes)[:, None]
    method = "sum over subsets" if races.is_summed(rule.name, players) else "integral"
    return Answer(values, values * races.ERROR, method, "estimate")


def by_closed_form(request: Request) -> Answer | None:
    """Three towers. If the bet doesn't divide the stacks, the small-bet limit may do."""
    stacks, bet = request.stacks, request.rule.bet or 1
    if len(stacks) != 3 or not request.rule.is_tower or request.is_timed:
        return None
    if bet == 1:
        return None if request.method == "sample" else _closed_form(request)
    is_deep = stacks[1] >= _FEWEST_BETS * bet and sum(stacks) > _LARGEST_CHAIN_TOTAL
    gap = _GAP_CONSTANT * (bet / stacks[1]) ** 3
    if request.question == "equities":
        gap *= abs(request.prizes[1] - request.prizes[2])
    if not (request.may_approximate and is_deep and gap <= request.target * request.pool):
        return None
    limit = _closed_form(request)
    return Answer(limit.values, limit.errors + gap, "small-bet limit", "estimate")


def _closed_form(request: Request) -> Answer:
    in_limit = request.rule.in_limit or request.rule.bet != 1
    if request.question == "equities":
        return _equities(request, in_limit)
    orders = _exact_orders(request) if request.exact else _orders(request, in_limit)
    if request.question == "orders":
        return orders
    pairs = zip(request.shares, orders.values.reshape(3, 2).sum(axis=1), strict=True)
    places = np.array([[win, max(1 - win - last, Fraction(0)), last] for win, last in pairs])
    return Answer(places, 2 * orders.errors.max(), orders.method, orders.kind)


def _labels(is_expanded: bool) -> tuple[str, UncertaintyKind]:
    return ("closed form by expansion", "estimate") if is_expanded else ("closed form", "bound")


def _equities(request: Request, in_limit: bool) -> Answer:
    stacks, (first, second, third) = request.stacks, request.prizes
    last = triangle.limit_first_out(stacks) if in_limit else triangle.first_out(stacks)
    shares = np.array(stacks, dtype=float) / float(sum(stacks))
    values = second + (first - second) * shares - (second - third) * last
    error = triangle.BOUND * abs(second - third) + 8 * math.ulp(max(request.prizes))
    return Answer(values[:, None], error, *_labels(not (in_limit or triangle.is_summed(stacks))))


def _orders(request: Request, in_limit: bool) -> Answer:
    from oddsbase.ruin.formulas.closed_form import order_chances

    stacks, digits = request.stacks, request.digits or _FLOAT_DIGITS
    if digits > MAX_SERIES_DIGITS and (in_limit or sum(stacks) > _SHORT_SERIES_TOTAL):
        raise InputError(
            f"The limit is {MAX_SERIES_DIGITS:,} digits for the Brownian limit, and for more than "
            f"{_SHORT_SERIES_TOTAL} chips. Ask for fewer."
        )
    found = order_chances(stacks, digits + 3, limit=in_limit)
    chances = np.array([[found.chances[order]] for order in triangle.ORDERS])
    return Answer(chances, rounded_up(found.error), *_labels(found.expanded))


def _exact_orders(request: Request) -> Answer:
    stacks, total = request.stacks, sum(request.stacks)
    if request.rule.in_limit:
        raise InputError("The Brownian limit has no exact fractions. Ask for digits instead.")
    if total > MAX_EXACT_TOTAL:
        raise InputError(
            f"Exact fractions are limited to a total of {MAX_EXACT_TOTAL} bets. These {total:,} "
            f"would need about {0.114 * total**2:.2g} digits each. Ask for digits instead."
        )
    from oddsbase.markov.exact import as_fraction
    from oddsbase.ruin.formulas.marching import ExactTriangle

    solved = ExactTriangle(total)
    chances = [
        [as_fraction(solved.win_and_second(stacks[winner - 1], stacks[second - 1]))]
        for _, second, winner in triangle.ORDERS
    ]
    return Answer(np.array(chances), 0.0, FRACTIONS, "bound")
