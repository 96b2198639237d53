"""The methods that solve chains: the game's own, or smaller ones to extrapolate from."""

from functools import lru_cache
from math import inf

import numpy as np

from oddsbase.ruin.answers import FRACTIONS, Duration, DurationByWinner, Equities, Orders, Places
from oddsbase.ruin.chains import extrapolation, questions, sizing
from oddsbase.ruin.chains.engine import Chain
from oddsbase.ruin.chains.states import all_states
from oddsbase.ruin.method import Method, OutOfReachError
from oddsbase.ruin.payoffs import carried, seated, seated_orders, seated_payoffs, tidied
from oddsbase.ruin.request import Request
from oddsbase.ruin.rules import Stacks
from oddsbase.ruin.sampled.limit_gap import cut_values, limit_gap

SOLVED, EXTRAPOLATED = "exact chain", "extrapolation"
MAX_PLAYERS = 10
ROUNDING = 1e-11
"""The least uncertainty claimed for a chain solved in floats."""
_BEYOND_SAMPLING = 2e-5
_LEAST_FACTORED, _LEAST_ITERATED = 1e-290, 1e-85  # smaller chances have lost their digits

# The tables in a batch of deals often have the same total.
_remembered_table = lru_cache(maxsize=16)(questions.whole_table)


def _start(request: Request) -> Stacks:
    return np.array(request.falling)[:, None]


def _starts(request: Request, merged: range) -> Stacks:
    """Listing every state is quicker than searching for those that can be reached."""
    if sizing.is_searched(request):
        return _start(request)
    return all_states(sum(request.stacks), len(request.stacks), merged)


def _solved_payoffs(request: Request) -> Places | Equities:
    sizing.require_room(request)
    rule, exact = request.rule, request.precision.beyond_floats

    def table(starts: Stacks, seat: int) -> questions.PlaceTable:
        if sizing.is_searched(request):
            return questions.PlaceTable(rule, starts, seat, exact)
        whole = _remembered_table if sizing.seconds(request) < 0.1 else questions.whole_table
        return whole(rule, sum(request.stacks), len(request.stacks), seat)

    if rule.alike(len(request.stacks)):
        chances = questions.seat_places(rule, _start(request), table)[0]
    else:
        chain = Chain(rule, _starts(request, range(0)), exact=exact)
        chances = questions.places_from(chain, _start(request))
    if exact:
        return seated_payoffs(request, chances, FRACTIONS, np.zeros(chances.shape), "bound")
    chances, payoffs = np.clip(chances, 0, 1), request.payoffs
    slip = max(np.abs(chances.sum(axis=axis) - 1).max() for axis in (0, 1))
    errors = np.full(len(chances), max(ROUNDING, 10 * slip))
    return seated_payoffs(request, chances @ payoffs, SOLVED, carried(errors, payoffs), "estimate")


def _solved_orders(request: Request) -> Orders:
    sizing.require_room(request)
    chain = Chain(request.rule, _starts(request, range(0)), exact=request.precision.beyond_floats)
    solved = questions.order_chances(chain, _start(request), chain.zeros(1, 1) + 1)
    chances = {order: chance.item() for order, chance in solved.items()}
    if chain.exact:
        return seated_orders(request, chances, FRACTIONS, 0.0, "bound")
    error = max(ROUNDING, 10 * abs(sum(chances.values()) - 1))
    return seated_orders(request, chances, SOLVED, error, "estimate")


def _solved_rounds(request: Request) -> Duration:
    sizing.require_room(request)
    starts = _starts(request, range(request.rule.alike(len(request.stacks))))
    exact = request.precision.beyond_floats
    chain = questions.timed_chain(request.rule, starts, exact, request.to_end)
    start, everyone = int(chain.first.find(chain.codes_of(_start(request)))[0]), chain.first.live
    means = questions.mean_rounds(chain)
    mean, longest = means[everyone].item(start), float(max(x.max() for x in means.values()))
    variance = questions.mean_square_rounds(chain, means)[everyone].item(start) - mean * mean
    chances = None
    if request.distribution:
        moves = sum(len(stage.steps.source) for stage in chain.stages.values())
        sizing.require_few_rounds(request, longest, moves)
        chances = tuple(questions.rounds_distribution(chain, start).tolist())
    if exact:
        return Duration(mean, variance, FRACTIONS, 0.0, "bound", chances)
    rounding = mean * (ROUNDING + 1e-15 * longest)
    return Duration(mean, max(variance, 0.0), SOLVED, rounding, "estimate", chances)


def _solved_winners(request: Request) -> DurationByWinner:
    sizing.require_room(request)
    rule, players, exact = request.rule, len(request.stacks), request.precision.beyond_floats
    chain = Chain(rule, _starts(request, range(0)), exact=exact, timed=True)
    solved = questions.wins_and_rounds(chain, _start(request))
    wins, sums = (seated(request, column) for column in solved.T)
    least = 0 if exact else _LEAST_FACTORED if rule.is_planar(players) else _LEAST_ITERATED
    means = tuple(g / h if h > least else None for h, g in zip(wins, sums, strict=True))
    if exact:
        return DurationByWinner(wins, means, FRACTIONS, (0.0,) * players, "bound", (0.0,) * players)
    rounding = ROUNDING + 1e-15 * sum(sums) + 10 * abs(sum(wins) - 1)
    errors = tuple(mean and mean * rounding for mean in means)
    wins = request.shares if rule.fair else tuple(min(max(win, 0.0), 1.0) for win in wins)
    return DurationByWinner(wins, means, SOLVED, errors, "estimate", (rounding,) * players)


CHAIN = Method(
    "exact",
    lambda request: not request.rule.scale_free and len(request.stacks) <= MAX_PLAYERS,
    {
        "places": _solved_payoffs,
        "equities": _solved_payoffs,
        "orders": _solved_orders,
        "rounds": _solved_rounds,
        "winners": _solved_winners,
    },
    sizing.seconds,
)


def _is_near_smaller_chains(request: Request) -> bool:
    if len(request.stacks) != 4 or not request.rule.is_tower:
        return False
    is_smooth = request.falling[2] >= extrapolation.LEAST_SECOND_SHARE * sum(request.stacks)
    return is_smooth and _gap(request) < request.target


def _gap(request: Request) -> float:
    """How far the game may be from the one that is extrapolated, whose stacks are whole bets."""
    rule = request.rule
    return 0.0 if rule.bet == 1 else limit_gap(rule, request.falling, cut_values(request.payoffs))


def _total_bets(request: Request) -> float:
    return inf if request.rule.in_limit or request.rule.bet != 1 else sum(request.stacks)


def _meets_target(request: Request, error: float) -> bool:
    if request.target < error < _BEYOND_SAMPLING:
        raise OutOfReachError(
            f"The least uncertainty for these stacks is {1.05 * error:.2g}. Ask for that error."
        )
    return error <= request.target


def _extrapolated_payoffs(request: Request) -> Places | Equities | None:
    chances, error = extrapolation.four_places(request.falling, _total_bets(request))
    errors = carried(np.full(4, error), request.payoffs) + _gap(request)
    if not _meets_target(request, float(errors.max())):
        return None
    return seated_payoffs(
        request, tidied(request, chances @ request.payoffs), EXTRAPOLATED, errors, "estimate"
    )


def _extrapolated_orders(request: Request) -> Orders | None:
    chances, error = extrapolation.four_orders(request.falling, _total_bets(request))
    if not _meets_target(request, error := error + _gap(request)):
        return None
    return seated_orders(request, chances, EXTRAPOLATED, error, "estimate")


EXTRAPOLATION = Method(
    None,
    _is_near_smaller_chains,
    {
        "places": _extrapolated_payoffs,
        "equities": _extrapolated_payoffs,
        "orders": _extrapolated_orders,
    },
)
