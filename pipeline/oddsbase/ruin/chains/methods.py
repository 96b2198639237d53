"""One game's answer from its own chain. The same code serves floats and fractions."""

from collections import defaultdict
from collections.abc import Iterator
from fractions import Fraction
from functools import partial
from itertools import accumulate, permutations
from math import nan

import numpy as np
from scipy.sparse import csr_array

from oddsbase.markov import Floats
from oddsbase.ruin.answers import FRACTIONS, TAIL, Answer
from oddsbase.ruin.chains import sizing, totals
from oddsbase.ruin.chains.engine import Chain, Numbers
from oddsbase.ruin.chains.states import all_states
from oddsbase.ruin.request import Request
from oddsbase.ruin.rules import Seats, Stacks

_ROUNDING = 1e-11  # the least uncertainty claimed for a chain solved in floats
_LEAST_FACTORED, _LEAST_ITERATED = 1e-290, 1e-85  # smaller chances have lost their digits


def by_chain(request: Request) -> Answer | None:
    if not sizing.fits(request):
        return None
    solvers = {"orders": _orders, "rounds": _rounds, "winners": _winners}
    found = solvers.get(request.question, _payoffs)(request, np.array(request.stacks)[:, None])
    if request.beyond_floats:
        errors = np.where(found.values == found.values, 0.0, nan)  # a missing mean has no error
        return Answer(found.values, errors, FRACTIONS, "bound", distribution=found.distribution)
    return found


def _solved(values: Numbers, errors: object, distribution: Floats | None = None) -> Answer:
    return Answer(values, errors, "exact chain", "estimate", distribution=distribution)


def _starts(request: Request, start: Stacks, merged: range) -> Stacks:
    """Listing every state is quicker than searching for those that can be reached."""
    total = sum(request.stacks)
    return start if sizing.is_searched(request) else all_states(total, len(start), merged)


def _payoffs(request: Request, start: Stacks) -> Answer:
    rule, exact = request.rule, request.beyond_floats
    if rule.alike(len(start)):
        table = partial(totals.PlaceTable, rule, exact=exact)
        (chances,) = totals.seat_places(rule, start, table if sizing.is_searched(request) else None)
    else:  # with no seats to merge, one pass forwards is quicker than one backwards for each seat
        chances = np.full((len(start),) * 2, Fraction(0) if exact else 0.0)
        for _, live, left, (chance,) in _ruins(request, start):
            out = [seat for seat in live if seat not in left]
            chances[out, len(left) : len(live)] += chance / len(out)
            if len(left) == 1:
                chances[left[0], 0] += chance
    if exact:
        return _solved(chances, 0.0)
    chances = np.clip(chances, 0, 1)
    residual = max(np.abs(chances.sum(axis=axis) - 1).max() for axis in (0, 1))
    return _solved(chances @ request.payoffs, max(_ROUNDING, 10 * residual) * request.sensitivity)


def _orders(request: Request, start: Stacks) -> Answer:
    orders = dict.fromkeys(permutations(range(len(start))), Fraction(0))
    for gone, _, left, (chance,) in _ruins(request, start):
        if len(left) == 1:
            orders[gone + left] += chance
    chances = np.array([*orders.values()], object if request.beyond_floats else float)
    return _solved(chances[:, None], max(_ROUNDING, 10 * abs(chances.sum() - 1)))


def _winners(request: Request, start: Stacks) -> Answer:
    rule, exact = request.rule, request.beyond_floats
    both = np.full((len(start), 2), Fraction(0) if exact else 0.0)
    for _, _, left, chance_and_rounds in _ruins(request, start):
        if len(left) == 1:
            both[left[0]] += chance_and_rounds
    wins, sums = both.T.tolist()
    least = 0 if exact else _LEAST_FACTORED if rule.is_planar(len(wins)) else _LEAST_ITERATED
    means = [total / win if win > least else nan for win, total in zip(wins, sums, strict=True)]
    error = _ROUNDING + 1e-15 * sum(sums) + 10 * abs(sum(wins) - 1)
    wins = request.shares if rule.fair else [min(max(win, 0.0), 1.0) for win in wins]
    return _solved(np.array([wins, means]).T, [[error, error * mean] for mean in means])


def _ruins(request: Request, start: Stacks) -> Iterator[tuple[Seats, Seats, Seats, Numbers]]:
    """Each way to a ruin: who has gone out in order, who is in before and after, and its chance.

    It goes forwards through a chain with nothing merged, in one solve a stage. The order is empty
    unless orders are asked for. If rounds are, the chance is followed by the mean of the rounds so
    far, with other games counted as 0.
    """
    timed, ordered = request.is_timed, request.question == "orders"
    starts = _starts(request, start, range(0))
    chain = Chain(request.rule, starts, exact=request.beyond_floats, timed=timed)
    arriving: dict[Seats, dict[Seats, Numbers]] = defaultdict(dict)
    arriving[chain.first.live][()] = first = chain.zeros(len(chain.first.codes), 1 + timed)
    first[chain.find_first(start), 0] += 1
    for live, stage in chain.stages.items():
        for gone, arrivals in arriving.pop(live).items():
            visits = stage.solve(arrivals[:, :1], transposed=True)
            if timed:
                visits = np.hstack([visits, stage.solve(visits + arrivals[:, 1:], transposed=True)])
            for left, (source, codes, chance) in stage.exits.items():
                out = [seat for seat in live if seat not in left]
                orders = [gone + tie for tie in permutations(out)] if ordered else [()]
                flow = visits[source] * chance[:, None] / len(orders)
                if later := chain.stages.get(left):
                    landed = chain.zeros(len(later.codes), 1 + timed)
                    np.add.at(landed, later.find(codes), flow)
                    for order in orders:
                        arriving[left][order] = arriving[left].get(order, 0) + landed
                total = flow.sum(axis=0)
                yield from ((order, live, left, total) for order in orders)


def _rounds(request: Request, start: Stacks) -> Answer:
    starts = _starts(request, start, range(request.rule.alike(len(start))))
    chain = totals.timed_chain(request.rule, starts, request.beyond_floats, request.to_end)
    state, everyone = int(chain.find_first(start)[0]), chain.first.live
    means = totals.summed_rewards(chain, lambda live: 1)
    # T² is the sum of 2t − 1, over the t rounds that are left at each state on the way.
    squares = totals.summed_rewards(chain, lambda live: 2 * means[live] - 1)
    mean, longest = means[everyone].item(state), float(max(x.max() for x in means.values()))
    values = np.array([[mean, max(squares[everyone].item(state) - mean * mean, 0)]])
    errors = [mean * (_ROUNDING + 1e-15 * longest), 0]
    if not request.distribution:
        return _solved(values, errors)
    moves = sum(len(stage.steps.source) for stage in chain.stages.values())
    sizing.require_few_rounds(request, longest, moves)
    return _solved(values, errors, _distribution(chain, state))


def _distribution(chain: Chain, start: int) -> Floats:
    """The chance that a timed chain ends in round 1, 2, …, until less than `TAIL` is left."""
    *firsts, end = accumulate((len(stage.codes) for stage in chain.stages.values()), initial=0)
    first_of, parts = dict(zip(chain.stages, firsts, strict=True)), []
    for live, stage in chain.stages.items():
        for left, (source, codes, chance) in ((live, stage.steps), *stage.exits.items()):
            later = chain.stages.get(left)
            targets = first_of[left] + later.find(codes) if later else np.full(len(codes), end)
            parts.append((chance.astype(float), targets, first_of[live] + source))
    steps, targets, sources = map(np.concatenate, zip(*parts, strict=True))
    onwards = csr_array((steps, (targets, sources)), shape=(end + 1, end + 1))
    here, chances = np.zeros(end + 1), []
    here[start] = 1
    while here[:end].sum() >= TAIL:
        here = onwards @ here
        chances.append(here[end])
    return np.array(chances)
