"""Play many games at once up to the next ruin: round by round, or in the small-bet limit."""

from math import inf, log1p
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from oddsbase.markov.arrays import Floats
from oddsbase.ruin.rules import Rule, gains

# Work is counted, not timed, so that a seed gives one answer on a fast machine and a slow one.
_SECONDS_A_PASS = 2e-5
_SECONDS_A_SEAT_BET = 7e-9
_SECONDS_A_SEAT_STRIDE = 2e-8
_SECONDS_A_SEAT_LEAP = 9e-8
_ROUNDS_BETWEEN_LOOKS = 32
_LEAPS_BETWEEN_LOOKS = 8
_SAFE_VARIANCES, _LONGEST_LEAP = 30, 1e14


class Played(NamedTuple):
    stacks: Floats
    """A row a game."""
    rounds: Floats
    seconds: float


def play_rounds(
    model: Rule,
    meetings: NDArray[np.int64],
    stacks: Floats,
    deep: Floats,
    rng: np.random.Generator,
) -> Played:
    """Play by the rules until somebody is ruined, or the stacks, largest first, reach `deep`."""
    if model.antes and model.bet:
        return _play_antes(model.bet, stacks, deep, rng)
    games, players = stacks.shape
    stacks = stacks.copy()
    chips, seats = stacks.reshape(-1), np.ascontiguousarray(meetings.T)
    rounds, playing = np.zeros(games), np.arange(games) * players
    played, seconds = 0, 0.0
    rising = deep[::-1]
    may_be_deep = rising.sum() < stacks[0].sum()
    while len(playing):
        if may_be_deep and played % _ROUNDS_BETWEEN_LOOKS == 0:
            shallow = (np.sort(stacks.take(playing // players, axis=0)) < rising).any(axis=1)
            rounds[playing[~shallow] // players] = played
            playing = playing[shallow]
        at = seats.take(rng.integers(len(meetings), size=len(playing)), axis=1)
        at += playing
        held = chips.take(at)
        stake = model.largest_stake(held.min(axis=0))
        if model.drawn:
            stake = np.floor(rng.random(len(stake)) * stake) + 1
        held[0] += stake * (len(seats) - 1)
        held[1:] -= stake
        chips[at] = held
        played += 1
        seconds += _SECONDS_A_PASS + _SECONDS_A_SEAT_BET * (at.size + len(stake))
        going = held[1:].min(axis=0) > 0
        if not going.all():
            rounds[playing[~going] // players] = played
            playing = playing[going]
    return Played(stacks, rounds, seconds)


def _play_antes(bet: int, stacks: Floats, deep: Floats, rng: np.random.Generator) -> Played:
    """`play_rounds` where everyone antes, in leaps.

    Nobody is ruined before the shortest stack has paid all its antes, so those rounds can be played
    at once: only the number of pots that each player takes matters. A stack of m antes also
    outlasts m² / 30(players − 1) rounds, but for a chance under e⁻¹⁵ (Chernoff's bound).
    """
    games, players = stacks.shape
    ends, rounds = np.zeros((games, players)), np.zeros(games)
    here, playing = np.ascontiguousarray(stacks.T), np.arange(games)
    even, leaps, seconds = np.full(players, 1 / players), 0, 0.0
    may_be_deep = deep.sum() < stacks[0].sum()
    while len(playing):
        shortest = here.min(axis=0)
        going = shortest > 0
        if may_be_deep and leaps % _LEAPS_BETWEEN_LOOKS == 0:
            going &= (np.sort(here.T) < deep[::-1]).any(axis=1)
        if not going.all():
            ends[playing[~going]] = np.maximum(here.T[~going], 0)
            here, playing, shortest = here.compress(going, axis=1), playing[going], shortest[going]
        stake = np.minimum(shortest, bet)
        antes = shortest / stake
        safe = np.minimum(antes**2 / (_SAFE_VARIANCES * (players - 1)), _LONGEST_LEAP)
        length = np.maximum(antes, safe).astype(np.int64)
        here += stake * (players * rng.multinomial(length, even).T - length)
        rounds[playing] += length
        leaps += 1
        seconds += 2 * _SECONDS_A_PASS + _SECONDS_A_SEAT_LEAP * here.size
    return Played(ends, rounds, seconds)


def seconds_to_ruin(model: Rule, players: int, bets: float) -> float:
    """A guess at one game's work by the rules, if the stacks that matter have about `bets` each."""
    if model.antes:
        leaps = 2 * _SAFE_VARIANCES * log1p(bets / (_SAFE_VARIANCES * (players - 1)))
        return leaps * players * _SECONDS_A_SEAT_LEAP
    return 3 * bets**2 * _SECONDS_A_SEAT_BET


def play_limit(
    meetings: NDArray[np.int64],
    bet: int,
    stacks: Floats,
    caution: float,
    rng: np.random.Generator,
    timed: bool = False,
    ceiling: float = inf,
) -> Played:
    """Follow the Brownian motion that has a round's covariance, until somebody is ruined.

    It stops sooner if every stack has passed `ceiling`.

    A stride is Gaussian, and the law of the Brownian bridge says whether a stack touched zero on
    the way. That is exact unless two stacks touch zero in one stride, so a stride's standard
    deviation is the second shortest stack over `caution`. Once a player is out, the others move
    as they would have, less their part of that player's later gains.
    """
    games, players = stacks.shape
    change = gains(meetings, players)
    covariance = change @ change.T / len(meetings)
    spread = np.sqrt(np.diag(covariance))
    correlation = covariance / np.outer(spread, spread)
    # Unlike the eigenvectors, a Cholesky factor is the same with every LAPACK.
    root = np.linalg.cholesky(correlation[:-1, :-1])
    mixing = np.vstack([root, -spread[:-1] @ root / spread[-1]]).astype(np.float32)

    here = np.ascontiguousarray((stacks / spread).T, np.float32)
    ends, rounds = np.zeros((games, players)), np.zeros(games)
    playing, seconds = np.arange(games), 0.0
    while len(playing):
        stride = _second_smallest(here) / np.float32(caution)
        np.minimum(stride, np.float32(ceiling / spread.max() / 2), out=stride)
        there = mixing @ rng.standard_normal((players - 1, len(playing)), np.float32)
        there *= stride
        there += here
        reach = rng.standard_exponential(len(playing), np.float32) * stride * stride / 2
        touched = here * there <= reach
        over = touched.any(axis=0)
        ended, going = np.flatnonzero(over), np.flatnonzero(~over)
        before, after = here.take(ended, axis=1), there.take(ended, axis=1)
        out = np.where(touched.take(ended, axis=1), before, np.inf).argmin(axis=0)
        ruined = out, np.arange(len(ended))
        if timed:
            lasted = stride.astype(float) ** 2
            lasted[ended] *= _part_before_ruin(before[ruined], after[ruined], lasted[ended], rng)
            rounds[playing] += lasted / bet**2
        final = np.maximum(after - correlation[:, out] * after[ruined], 1e-3 * before)
        final[ruined] = 0
        ends[playing[ended]] = final.T * spread
        seconds += 4 * _SECONDS_A_PASS + _SECONDS_A_SEAT_STRIDE * here.size
        here, playing = there.take(going, axis=1), playing[going]
        if ceiling < inf:
            passed = (here * spread[:, None]).min(axis=0) >= ceiling
            ends[playing[passed]] = here.T[passed] * spread
            here, playing = here.compress(~passed, axis=1), playing[~passed]
    ends *= (stacks.sum(axis=1) / ends.sum(axis=1))[:, None]
    return Played(ends, rounds, seconds)


def _second_smallest(rows: NDArray[np.float32]) -> NDArray[np.float32]:
    least, second = rows[:2].min(axis=0), rows[:2].max(axis=0)
    for row in rows[2:]:
        np.minimum(second, np.maximum(least, row), out=second)
        np.minimum(least, row, out=least)
    return np.asarray(second)


def _part_before_ruin(
    before: NDArray[Any], after: NDArray[Any], variance: Floats, rng: np.random.Generator
) -> Floats:
    """When a Brownian bridge that touches zero first does, as a part of its length."""
    start = before.astype(float)
    odds: Floats = rng.wald(start / np.maximum(np.abs(after), 1e-6 * start), start**2 / variance)
    return odds / (1 + odds)
