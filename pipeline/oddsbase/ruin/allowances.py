"""How far a game is from its small-bet limit, and so when a sampled game may switch to the limit.

Whether a player finishes in the first r places is decided on the scale of the r-th largest stack.
If that stack is M bets, the limit's chance is off by less than a constant over M², or over M where
everyone antes, since a round is then skewed. For the mean rounds, every stack counts. The constants
are fitted: see docs/methods.md.

Arrays here have an entry for each rank, from the largest stack down. Errors are in a chance, or
parts of the pool or of the mean rounds.
"""

from math import inf
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from oddsbase.markov import Floats
from oddsbase.ruin import work
from oddsbase.ruin.request import Request

MAX_SKILLED_BETS = 2 * 10**9
_FEWEST_BETS, _FEWEST_GAMES = 4, 1000
_LARGEST_TAIL = 0.006  # Φ(−2.5): a stride's deviation is at most 1/2.5 of the second shortest stack


class Plan(NamedTuple):
    depths: Floats
    """The chips that the largest stack, the next, and so on need for the limit to take over."""
    stride_divisor: float
    """The second shortest stack over a stride's standard deviation."""
    allowance: float
    """How far the answer can be off, however many games are played."""


def limit_gaps(request: Request, at_least: Floats | float = 0.0) -> Floats:
    """The most that the limit is off, if it takes over once the stacks are `at_least`."""
    constants, power = _gap_law(request)
    chips = np.maximum(sorted(request.stacks, reverse=True), at_least)
    return np.asarray(constants * ((request.rule.bet or 1) / chips) ** power)


def plan_for(request: Request, error: float) -> Plan:
    """The allowance is about half of `error`, or more if a default would take too much work."""
    rule, total, players = request.rule, sum(request.stacks), len(request.stacks)
    every_round = Plan(np.full(players, inf), inf, 0.0)
    if rule.skill and total > MAX_SKILLED_BETS * (rule.bet or 1):
        raise work.OutOfReachError(
            f"With skill, a table is limited to {MAX_SKILLED_BETS:,} bets. Use a larger bet, "
            "such as the big blind."
        )
    if rule.bet is None or rule.skill:
        return every_round
    # A stride takes a second stack to 0 with chance 2Φ(−divisor). The measured bias is 1% of that.
    weight = 0.05 * float(_at_stake(request).max())
    tail = min(error / 5 / max(weight, 1e-9), _LARGEST_TAIL)
    divisor, stride_gap = -NormalDist().inv_cdf(tail), weight * tail
    gap = stride_gap + (0.0 if rule.in_limit else float(limit_gaps(request).max()))
    if rule.in_limit or (rule.antes and gap <= 0.75 * error):  # close enough to start in the limit
        return Plan(np.zeros(players), divisor, gap)
    constants, power = _gap_law(request)
    bets = np.maximum((constants / (0.3 * error)) ** (1 / power), _FEWEST_BETS * (constants > 0))
    needed = games_needed(request, error) * _work_before_limit(request, bets)
    if request.error is None and needed > work.DEFAULT:
        return plan_for(request, 1.1 * error)
    request.require_few_games(needed)
    # If the table has too few chips for the stacks to be that deep, every round is played.
    depths = rule.bet * bets
    reachable = np.arange(1, players + 1) * depths <= total
    if not reachable[-1 if request.is_timed else 1]:
        return every_round
    return Plan(depths, divisor, stride_gap + float(limit_gaps(request, depths)[reachable].max()))


def games_needed(request: Request, error: float) -> float:
    """A guess, from one game's standard deviation."""
    deviation = 0.55 if request.is_timed else 0.15 * float(_at_stake(request).max())
    return max(_FEWEST_GAMES, (deviation / error) ** 2)


def _at_stake(request: Request) -> Floats:
    """What it is worth to finish r-th and not one lower. The limit gets the winner right."""
    if request.is_timed:
        return np.ones(len(request.stacks))
    steps = np.abs(np.diff(request.payoffs / request.pool, axis=0)).max(axis=1)
    return np.array([0, *steps[1:], 0])


def _gap_law(request: Request) -> tuple[Floats, int]:
    """c and n: with M bets at a rank, the limit is off by less than c/Mⁿ."""
    rule, players, at_stake = request.rule, len(request.stacks), _at_stake(request)
    if request.is_timed:
        return (at_stake * 0.12 * players**2, 1) if rule.antes else (at_stake * 2, 2)
    rivals = np.minimum(np.arange(players) + 3, players)
    broken_bets = any(stack % (rule.bet or 1) for stack in request.stacks)
    if rule.antes:
        return at_stake * (0.05 if broken_bets else 0.035) * rivals**2, 1
    return at_stake * (0.1 if broken_bets else 0.04) * rivals, 2


def _work_before_limit(request: Request, depths: Floats) -> float:
    """A guess at one game's work, until the stacks have so many bets."""
    stacks = np.sort(request.stacks)[::-1] / (request.rule.bet or 1)
    ranks = np.arange(len(stacks))[slice(-1, None) if request.is_timed else slice(1, -1)]
    wanted, live = (depths * (stacks < depths))[ranks], np.minimum(ranks + 2, len(stacks))
    if not request.rule.antes:
        return float(1.5 * work.ROUND * (np.minimum(wanted, stacks.sum() / live) ** 2).sum())
    # A leap is no longer than the shortest stack, so one short stack slows every stage.
    bets = np.minimum(wanted.max(initial=0), stacks.sum() / live)
    return float(60 * work.BINOMIAL * (live * np.log1p(bets / (30 * (live - 1)))).sum())
