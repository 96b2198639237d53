"""When the small-bet limit may take over from the rules, and how far off that leaves an answer."""

from math import inf, log1p
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from oddsbase.markov.arrays import Floats
from oddsbase.ruin.method import OutOfReachError
from oddsbase.ruin.rules import Rule, Seats
from oddsbase.ruin.sampled.limit_gap import depths_for, limit_gap, rounds_law

DEFAULT_SECONDS = 7.0
MAX_SECONDS = 600.0
MAX_PLAYERS, MAX_PRICED_PLAYERS = 10, 200
MAX_SKILLED_BETS = 2 * 10**9
_BOLDEST_STRIDE = 0.006
_FEWEST_GAMES = 1000


class Plan(NamedTuple):
    deep: Floats
    """The chips that the largest stack, the next, and so on need for the limit to take over."""
    caution: float
    """How many of a stride's standard deviations make the second shortest stack."""
    allowance: float
    """How far the answer can be off, however many games are played."""
    timed: bool = False


def most_priced(rule: Rule) -> int:
    """How many players can be priced. Antes and skill need too many rounds in a larger field."""
    return MAX_PRICED_PLAYERS if rule.fair and not rule.antes else MAX_PLAYERS


def plan_places(rule: Rule, stacks: Seats, cuts: Floats, error: float, by_default: bool) -> Plan:
    """A plan whose allowance is about half of `error`, unless a default gives way to speed."""
    if rule.bet is None or rule.skill:
        return _by_the_rules(rule, stacks)
    caution, stride_gap = _strides(float(cuts.max()), error)
    if rule.in_limit:
        return Plan(np.zeros(len(cuts)), caution, stride_gap)
    gap = stride_gap + limit_gap(rule, stacks, cuts)
    if rule.antes and gap <= 0.75 * error:  # more games cost less than any leaps
        return Plan(np.zeros(len(cuts)), caution, gap)
    deep = rule.bet * depths_for(rule, stacks, cuts, 0.3 * error)
    games = games_needed(cuts, error)
    seconds = games * _seconds_by_the_rules(rule, stacks, deep)
    if by_default and seconds > DEFAULT_SECONDS:
        return plan_places(rule, stacks, cuts, 1.1 * error, by_default)
    require_time(games, seconds)
    if 2 * deep[1:2].sum() > sum(stacks):  # the limit would never take over
        return _by_the_rules(rule, stacks)
    # A cut whose depth is out of reach is always decided by the rules.
    reachable = np.arange(1, len(stacks)) * deep <= sum(stacks)
    return Plan(deep, caution, stride_gap + limit_gap(rule, stacks, cuts * reachable, deep))


def plan_rounds(rule: Rule, stacks: Seats, error: float, by_default: bool) -> Plan:
    """The same for a number of rounds. Its allowance is a part of their mean."""
    if rule.bet is None or rule.skill:
        return _by_the_rules(rule, stacks)
    players = len(stacks)
    size, order = rounds_law(rule, players)
    bets = max(4.0, (size / (0.3 * error)) ** (1 / order))
    shortest = min(stacks) / rule.bet
    played_to = min(bets, sum(stacks) / players / rule.bet) if shortest < bets else 0.0
    games = max(_FEWEST_GAMES, 0.3 / error**2)
    seconds = games * _seconds_to_ruin(rule, players, played_to)
    if by_default and seconds > DEFAULT_SECONDS:
        return plan_rounds(rule, stacks, 1.1 * error, by_default)
    require_time(games, seconds)
    if players * bets * rule.bet > sum(stacks):  # the limit would never take over
        return _by_the_rules(rule, stacks)
    caution, stride_gap = _strides(1.0, error)
    gap = stride_gap + size / max(bets, shortest) ** order
    return Plan(np.full(players, bets * rule.bet), caution, gap, timed=True)


def games_needed(cuts: Floats, error: float) -> float:
    """A guess, from the largest step between two prizes."""
    return max(_FEWEST_GAMES, (0.15 * float(cuts.max()) / error) ** 2)


def require_time(games: float, seconds: float) -> None:
    if seconds > MAX_SECONDS:
        raise OutOfReachError(
            f"So small an error needs about {games:.1e} games, or {seconds / 60:,.0f} minutes, and "
            f"the limit is {MAX_SECONDS / 60:.0f}. Ask for a larger error: twice as much takes a "
            "quarter of the games."
        )


def _by_the_rules(rule: Rule, stacks: Seats) -> Plan:
    if rule.skill and sum(stacks) > MAX_SKILLED_BETS * (rule.bet or 1):
        raise OutOfReachError(
            f"With skill, a table is limited to {MAX_SKILLED_BETS:,} bets. Use a larger bet, "
            "such as the big blind."
        )
    return Plan(np.full(len(stacks), inf), inf, 0.0)


def _strides(at_stake: float, error: float) -> tuple[float, float]:
    """The caution that keeps the strides' own error to a fifth of `error`, and that error."""
    # A stride touches a second wall with chance 2Φ(−caution), and 1% of that was measured as error.
    weight = 0.05 * at_stake
    caution = -NormalDist().inv_cdf(min(error / 5 / max(weight, 1e-9), _BOLDEST_STRIDE))
    return caution, weight * NormalDist().cdf(-caution)


def _seconds_by_the_rules(rule: Rule, stacks: Seats, deep: Floats) -> float:
    """A guess at one game's work before its stacks are deep."""
    players = np.arange(2, len(stacks) + 1)
    short = np.array(sorted(stacks, reverse=True)[:-1]) < deep
    if rule.antes and short.any():  # a leap is no longer than the shortest stack
        deep, short = np.full(len(deep), deep[short].max()), players > 2
    bets = np.minimum(deep, sum(stacks) / players) / (rule.bet or 1)
    stages = zip(players[short].tolist(), bets[short].tolist(), strict=True)
    return sum(_seconds_to_ruin(rule, *stage) for stage in stages)


def _seconds_to_ruin(rule: Rule, players: int, bets: float) -> float:
    """A guess at one game's work by the rules, if the stacks that matter have about `bets` each."""
    if rule.antes:
        return 60 * log1p(bets / (30 * (players - 1))) * players * 6e-8
    return 6e-9 * bets**2
