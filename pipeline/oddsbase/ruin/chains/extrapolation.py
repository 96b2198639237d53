"""Four towers with large stacks, from the exact chains of three smaller totals.

At fixed shares of the chips, a chance is close to a polynomial in 1/S². Each total is interpolated
at the shares wanted, and the polynomial through the three is read at the real total.
"""

import numpy as np

from oddsbase.markov import Floats
from oddsbase.ruin.allowances import limit_gaps
from oddsbase.ruin.answers import Answer, normalised
from oddsbase.ruin.chains.totals import seat_places, tower_orders
from oddsbase.ruin.request import Request
from oddsbase.ruin.rules import TOWER, Seats, Stacks
from oddsbase.ruin.work import OutOfReachError

_LEAST_SECOND_SHARE = 0.01  # of the chips, for the second shortest stack
_BEYOND_SAMPLING = 2e-5
_NODES = 7


def by_extrapolation(request: Request) -> Answer | None:
    rule, stacks, total = request.rule, request.stacks, sum(request.stacks)
    if len(stacks) != 4 or not (rule.is_tower and request.may_approximate) or request.is_timed:
        return None
    # The chains have whole bets. If these stacks don't, the limit stands in for the game.
    gap = 0.0 if rule.bet == 1 else float(limit_gaps(request).max())
    if stacks[2] < _LEAST_SECOND_SHARE * total or gap >= request.target:
        return None
    total_bets = np.inf if rule.in_limit or rule.bet != 1 else total
    chances, error = extrapolated(stacks, total_bets, request.question == "orders")
    error = error * request.sensitivity / request.pool + gap
    if request.target < error < _BEYOND_SAMPLING:
        raise OutOfReachError(
            f"The least uncertainty for these stacks is {1.05 * error:.2g}. Ask for that error."
        )
    if error > request.target:
        return None
    if request.question == "orders":
        return Answer(np.maximum(chances, 0)[:, None], error, "extrapolation", "estimate")
    values = normalised(request, chances @ request.payoffs)
    return Answer(values, error * request.pool, "extrapolation", "estimate")


def extrapolated(stacks: Seats, total_bets: float, orders: bool = False) -> tuple[Floats, float]:
    """Four falling stacks' places, or else their orders, and an estimate of the largest error.

    That is judged by dropping the smallest total, and by interpolating on fewer points.
    """
    shares, solved = np.array(stacks) / sum(stacks), []
    if shares[2] >= 0.08:  # with at most one short stack, smaller totals are accurate enough
        totals = (52, 68, 84) if orders else (50, 75, 100)
    else:
        totals = (90, 120, 150) if orders else (100, 150, 200)
    for total in totals:
        states, weights = _stencil(shares, total)
        chances = tower_orders(states) if orders else seat_places(TOWER, states).transpose(1, 2, 0)
        solved.append(chances @ weights)
    steps, wanted = np.array(totals, float) ** -2, total_bets**-2
    best, rougher = np.moveaxis(np.tensordot(_lagrange(steps, wanted), solved, 1), -1, 0)
    from_two = np.tensordot(_lagrange(steps[1:], wanted), np.array(solved)[1:, ..., 0], 1)
    change = (np.abs(best - from_two) + np.abs(best - rougher)).max()
    # A stack under 2% is at or past the edge of the stencil, where the change is too low.
    margin = 3 if shares[3] >= 0.02 else 12
    # The change can be small by chance. This floor is above the errors measured at 2% or more.
    measured = 1e-6 + 5e-4 / (shares[2] * totals[0]) ** 4
    return best, float(max(margin * change, measured))


def _stencil(shares: Floats, total: int) -> tuple[Stacks, Floats]:
    """States around the shares, with two columns of weights: the second uses fewer of them."""
    chips = shares * total
    axes, fine, rough = [], [], []
    for seat in (1, 2, 3):
        nodes = max(1, int(chips[seat]) + 1 - _NODES // 2) + np.arange(_NODES)
        # Where two stacks are short, a chance depends on their ratio: it is smooth in logarithms.
        shift = np.delete(chips, seat).min()
        logs, at = np.log(nodes + shift), np.log(chips[seat] + shift)
        axes.append(nodes)
        fine.append(_lagrange(logs, at))
        rough.append(np.append(_lagrange(logs[:-1], at), 0))
    others = np.array(np.meshgrid(*axes, indexing="ij")).reshape(3, -1)
    weights = [np.einsum("i,j,k", *factors).ravel() for factors in (fine, rough)]
    return np.vstack([total - others.sum(axis=0), others]), np.column_stack(weights)


def _lagrange(nodes: Floats, at: float) -> Floats:
    return np.array([np.prod([(at - b) / (a - b) for b in nodes if b != a]) for a in nodes])
