"""Sampling as a method: when it applies, what it costs, and its answers."""

from math import prod, ulp

from oddsbase.ruin.answers import Duration, Orders
from oddsbase.ruin.method import Method
from oddsbase.ruin.payoffs import Payoffs, as_answer, pooled, seated_orders, tidied
from oddsbase.ruin.request import Request
from oddsbase.ruin.sampled import sampling

NAME = "sampling"
MAX_PLAYERS = 10


def _applies(request: Request) -> bool:
    rule = request.rule
    is_played = rule.fair and not rule.by_lot
    return is_played and len(request.stacks) <= MAX_PLAYERS and not request.distribution


def _seconds(request: Request) -> float:
    """Without an error to meet, sampling stops by itself within a few seconds."""
    return 1e-7 * len(request.stacks) / request.error**2 if request.error else 0.0


@as_answer
def _payoffs(request: Request) -> Payoffs:
    rule = request.rule
    values, errors = sampling.sample_payoffs(
        rule, request.falling, request.payoffs, request.error, request.seed, rule.in_limit
    )
    return Payoffs(tidied(request, values), NAME, pooled(request, errors), "standard_error")


def _orders(request: Request) -> Orders:
    rule = request.rule
    chances, error = sampling.sample_orders(
        rule, request.falling, request.error, request.seed, rule.in_limit
    )
    return seated_orders(request, chances, NAME, error, "standard_error")


def _rounds(request: Request) -> Duration:
    rule, stacks = request.rule, request.falling
    mean, variance, spread = sampling.sample_rounds(rule, stacks, request.error, request.seed)
    if len(stacks) == 3 and rule.antes and rule.bet == 1:
        mean = prod(stacks) / (sum(stacks) - 2)  # Engel's formula
        return Duration(mean, variance, "formula, variance by sampling", ulp(mean), "bound")
    return Duration(mean, variance, NAME, spread, "standard_error")


SAMPLING = Method(
    "sample",
    _applies,
    {"places": _payoffs, "equities": _payoffs, "orders": _orders, "rounds": _rounds},
    _seconds,
)
