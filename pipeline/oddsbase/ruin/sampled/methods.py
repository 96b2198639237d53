"""Sampling as a method: when it applies, what it costs, and its answers."""

from math import hypot, prod, ulp

from oddsbase.ruin.answers import Duration, Orders
from oddsbase.ruin.method import Method
from oddsbase.ruin.payoffs import Payoffs, as_answer, pooled, seated_orders, tidied
from oddsbase.ruin.request import Request
from oddsbase.ruin.sampled import lengths, sampling
from oddsbase.ruin.sampled.limit_gap import cut_values
from oddsbase.ruin.sampled.plans import MAX_PLAYERS, games_needed, most_priced

NAME = "sampling"


def _applies(request: Request) -> bool:
    rule = request.rule
    most = most_priced(rule) if request.question == "equities" else MAX_PLAYERS
    return not (rule.by_lot or rule.written or request.distribution) and len(request.stacks) <= most


def _seconds(request: Request) -> float:
    """Without an error to meet, sampling stops by itself within a few seconds."""
    if request.error is None:
        return 0.0
    if request.question in ("orders", "rounds"):
        games = 0.25 / request.error**2
    else:
        games = games_needed(cut_values(request.payoffs), request.error)
    return games * 1e-7 * len(request.stacks) ** 2


@as_answer
def _payoffs(request: Request) -> Payoffs:
    found = sampling.sample_payoffs(
        request.rule, request.falling, request.payoffs, request.error, request.seed
    )
    values, errors = found.values, found.errors
    return Payoffs(tidied(request, values), NAME, pooled(request, errors), "standard_error")


def _orders(request: Request) -> Orders:
    orders, found = sampling.sample_orders(
        request.rule, request.falling, request.error, request.seed
    )
    chances, error = (
        dict(zip(orders, found.values.tolist(), strict=True)),
        float(found.errors.max()),
    )
    return seated_orders(request, chances, NAME, error, "standard_error")


def _rounds(request: Request) -> Duration:
    rule, stacks = request.rule, request.falling
    mean, variance, *errors, _ = lengths.sample_rounds(
        rule, stacks, request.error, request.seed, request.to_end
    )
    spread = hypot(*errors)
    if len(stacks) == 3 and rule.antes and rule.bet == 1 and not request.to_end:
        mean = prod(stacks) / (sum(stacks) - 2)  # Engel's formula
        return Duration(mean, variance, "formula, variance by sampling", ulp(mean), "bound")
    return Duration(mean, variance, NAME, spread, "standard_error")


SAMPLING = Method(
    "sample",
    _applies,
    {"places": _payoffs, "equities": _payoffs, "orders": _orders, "rounds": _rounds},
    _seconds,
)
