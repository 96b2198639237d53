"""The compiled loop that plays games: by the rules, and in strides of the small-bet limit.

Numba compiles it on first use and keeps the result on disk. Its cache notices changes to this file
alone, so all the compiled code is here. Import it only when there are games to play.
"""

import math
from collections.abc import Callable
from contextlib import suppress
from typing import Any, NamedTuple, TypeVar, cast

import numba
import numpy as np
from numpy.typing import NDArray

from oddsbase.markov import Floats

_Function = TypeVar("_Function", bound=Callable[..., Any])
_U64 = np.uint64

CONTROLS, ROWS = 7, 8
"""A player's control variates in each stage, and the rows that the loop works in."""
_LONGEST_LEAP = 1e17
_LARGE_FIELD = 20  # with more players, the control variates are updated only at each ruin
# `Setup.rows` have a column for each player left. The noise is each stack's change less its
# mean. The variation is the noise's quadratic variation.
_CHIPS, _BEFORE, _NOISE, _VARIATION, _WEIGHT, _STEP, _EXPONENTIAL, _BRIDGE = range(ROWS)
# Nothing here allocates, so it needs none of Numba's slow counting of references.
_OPTIONS = {"error_model": "numpy", "no_cfunc_wrapper": True, "_nrt": False}


class Setup(NamedTuple):
    bet: float
    """Infinite where the rule sets no limit."""
    drawn: bool
    antes: bool
    centred: bool
    beats: Floats
    """The chance that one seat (a row) beats another. Empty if the game is fair."""
    total: float
    depths: Floats
    stride_divisor: float
    """These two are the `Plan`'s."""
    until: int
    """Play stops when no more than this many are left."""
    timed: bool
    """Whether the rounds matter, so that even the shortest stack must be deep for the limit."""
    split_at: float
    """Play also stops once the chips that must be lost before `until` have grown to this."""
    seed: np.uint64
    stage_of: NDArray[np.int64]
    """For each number of players left, which stage of control variates is added to."""
    quantiles: NDArray[np.float32]
    rows: Floats
    sums: Floats
    seats: NDArray[np.int64]
    """These three are scratch space. `sums` holds the present stage's control variates."""


class Games(NamedTuple):
    """A row a game. A player took or shared the places after `players_ahead`, to `worst_place`.

    Both are 0 for those who are still in when play stops.
    """

    stacks: Floats
    worst_place: NDArray[np.int64]
    players_ahead: NDArray[np.int64]
    rounds: Floats
    in_limit: NDArray[np.bool_]
    controls: NDArray[np.float32]
    """Each player's control variates, whose means are zero."""


def _cached(function: _Function) -> _Function:
    compiled = numba.njit(**_OPTIONS)(function)
    with suppress(RuntimeError):  # no folder can be written, so each process compiles it again
        compiled.enable_caching()
    return cast(_Function, compiled)


def _inlined(function: _Function) -> _Function:
    compiler = numba.njit(forceinline=True, no_cpython_wrapper=True, **_OPTIONS)
    return cast(_Function, compiler(function))


@_cached
def play(
    setup: Setup, games: Games, first: int, rng: np.random.Generator | None
) -> tuple[float, float, float]:
    """Play each row of `games` on. Gives the work: the rounds, seat updates and binomial draws.

    A game's draws depend only on the seed, its number and how many players are left. So games from
    two nearby starts stay near each other. `rng` is for leaps, and None where the rule has none.
    """
    players, single_rounds, seat_updates, binomials = games.stacks.shape[1], 0.0, 0.0, 0.0
    chips, seats, rows = setup.rows[_CHIPS], setup.seats, setup.rows
    for game in range(len(games.stacks)):
        live, in_limit, rounds, stopped = 0, games.in_limit[game], 0.0, False
        for seat in range(players):
            chips[live], seats[live] = games.stacks[game, seat], seat
            live += chips[live] > 0
        while live > setup.until and not stopped:
            key = _draw(_draw(setup.seed, first + game), live)
            centred, left = setup.centred and seats[live - 1] == players - 1, live
            restarts = True  # whether the noise starts again from 0
            while left == live:
                least, second, most = _extremes(chips, live)
                if (setup.total - most if setup.until == 1 else least) >= setup.split_at:
                    stopped = True
                    break
                for i in range(live if restarts else 0):
                    rows[_BEFORE, i], rows[_NOISE, i], rows[_VARIATION, i] = chips[i], 0, 0
                key, length = _draw(key, 0), 0.0
                in_limit = in_limit or _is_deep(chips, live, setup.depths, live - 1 + setup.timed)
                if in_limit:
                    length = _stride(setup, chips, live, centred, second, key)
                elif rng is not None:
                    length, draws = _leap(setup, chips, live, least, rng)
                    binomials += draws
                if not (length or in_limit):
                    length = _rounds(setup, chips, live, centred, second, key)
                    single_rounds += length
                for i in range(live):
                    left -= chips[i] <= 0
                restarts = live <= _LARGE_FIELD or left < live
                if restarts and games.controls.size:
                    _add_controls(setup, live)
                rounds += length
                seat_updates += (live + 16) * (1 if restarts else 0.7)
            kept, at = 0, setup.stage_of[live] * CONTROLS
            for i in range(live):
                for kind in range(CONTROLS if games.controls.size else 0):
                    games.controls[game, seats[i], at + kind] += setup.sums[kind, i]
                    setup.sums[kind, i] = 0
                if chips[i] > 0:
                    chips[kept], seats[kept] = chips[i], seats[i]
                    kept += 1
                else:
                    games.worst_place[game, seats[i]] = live
                    games.players_ahead[game, seats[i]] = left
                    games.stacks[game, seats[i]] = 0
            live = left
        for i in range(live):
            games.stacks[game, seats[i]] = chips[i]
        games.in_limit[game] = in_limit
        games.rounds[game] += rounds
    return single_rounds, seat_updates, binomials


@_inlined
def _draw(key: _U64, count: int) -> _U64:
    """64 random bits: an output of SplitMix64 (Steele, Lea and Flood, 2014)."""
    bits = key + _U64(count + 1) * _U64(0x9E3779B97F4A7C15)
    bits = (bits ^ (bits >> _U64(30))) * _U64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> _U64(27))) * _U64(0x94D049BB133111EB)
    return bits ^ (bits >> _U64(31))


@_inlined
def _uniform(bits: _U64) -> float:
    return float(np.int64(bits >> _U64(11))) * 2.0**-53


@_inlined
def _extremes(chips: Floats, live: int) -> tuple[float, float, float]:
    """The shortest stack, the next, and the largest."""
    least, second, most = math.inf, math.inf, 0.0
    for i in range(live):
        second = min(second, max(least, chips[i]))
        least, most = min(least, chips[i]), max(most, chips[i])
    return least, second, most


@_inlined
def _is_deep(chips: Floats, live: int, depths: Floats, ranks: int) -> bool:
    """Whether the largest stack has `depths[0]`, the next `depths[1]`, and so on for `ranks`."""
    for rank in range(ranks - 1, -1, -1):
        enough = 0
        for i in range(live):
            enough += chips[i] >= depths[rank]
        if enough <= rank:
            return False
    return True


@_inlined
def _add_controls(setup: Setup, live: int) -> None:
    """Add a move's noise to each player's control variates, with weights fixed before the move.

    So their means are 0. They are the terms of a Taylor series of the player's equity, in units
    of the mean stack. Equity is most curved for short stacks, and depends on the other short ones.
    """
    before, noise, variation = setup.rows[_BEFORE], setup.rows[_NOISE], setup.rows[_VARIATION]
    weight, unit, sums = setup.rows[_WEIGHT], live / setup.total, setup.sums
    all_slopes = all_bends = 0.0
    for i in range(live):
        size = before[i] = before[i] * unit
        weight[i] = 1 / (1 + size * size)
        variation[i] = (weight[i] * unit) ** 2 * size * (noise[i] * noise[i] - variation[i])
        noise[i] *= unit
        all_slopes += weight[i] * noise[i]
        all_bends += variation[i]
    for i in range(live):
        size, slope = before[i], weight[i] * noise[i]
        sums[0, i] += noise[i]
        sums[1, i] += slope
        sums[2, i] += slope * weight[i]
        sums[3, i] += variation[i]
        sums[4, i] += all_slopes * size
        sums[5, i] += all_slopes * size * weight[i]
        sums[6, i] += all_bends * size * weight[i]


@_inlined
def _rounds(
    setup: Setup, chips: Floats, live: int, centred: bool, second: float, key: _U64
) -> float:
    """Play a short run of rounds between pairs, or until a ruin. Gives how many."""
    noise, variation, seats = setup.rows[_NOISE], setup.rows[_VARIATION], setup.seats
    most = 1 + int(live * min((second / setup.bet) ** 2 / 12 + 0.15, 64))
    for played in range(most):
        bits = _draw(key, 2 * played + 1)
        a = int(np.int64((bits >> _U64(32)) * _U64(live) >> _U64(32)))
        b = int(np.int64((bits & _U64(0xFFFFFFFF)) * _U64(live - 1) >> _U64(32)))
        if centred:
            a, b = (live - 1, b) if bits >> _U64(63) else (b, live - 1)
        else:
            b += b >= a
        stake = min(chips[a], chips[b], setup.bet)
        if setup.drawn:
            stake = np.floor(_uniform(_draw(key, 2 * played + 2)) * stake) + 1
        deviation = stake
        if setup.beats.size:
            chance = setup.beats[seats[a], seats[b]]
            won = _uniform(_draw(key, 2 * played + 2)) < chance
            deviation, stake = 2 * stake * (won - chance), stake * (2 * won - 1)
        chips[a], chips[b] = chips[a] + stake, chips[b] - stake
        noise[a], noise[b] = noise[a] + deviation, noise[b] - deviation
        variation[a], variation[b] = variation[a] + deviation**2, variation[b] + deviation**2
        if min(chips[a], chips[b]) == 0:
            return played + 1.0
    return float(most)


@_inlined
def _leap(
    setup: Setup, chips: Floats, live: int, least: float, rng: np.random.Generator
) -> tuple[float, float]:
    """Play at once all the rounds that everyone will outlast, but for a chance under e⁻¹⁵.

    Only the number of times that each meeting came up matters then, and that is multinomial.
    Gives the rounds and the binomial draws: no rounds, if they are quicker to play one by one.
    """
    noise, variation = setup.rows[_NOISE], setup.rows[_VARIATION]
    if setup.antes:
        stake = min(least, setup.bet)
        antes = least / stake
        length = rest = int(min(max(antes, antes**2 / (30 * (live - 1))), _LONGEST_LEAP))
        for i in range(live):
            pots = rng.binomial(rest, 1 / (live - i)) if i < live - 1 else rest
            gain = stake * (live * pots - length)
            noise[i], variation[i] = noise[i] + gain, variation[i] + stake**2 * (live - 1) * length
            chips[i], rest = max(chips[i] + gain, 0), rest - pots
        return float(length), float(live)
    seats, pairs = setup.seats, live * (live - 1) // 2
    safe = _LONGEST_LEAP
    for i in range(live):
        drift = 0.0
        for j in range(live):
            drift += (2 * setup.beats[seats[i], seats[j]] - 1) / pairs
        # Freedman's bound: in t rounds, a stack falls by under drift·t + √(60t/live) + 20 bets.
        room, scatter = max(chips[i] / setup.bet - 21, 0), math.sqrt(60 / live)
        root = 2 * room / (scatter + math.sqrt(scatter**2 + 4 * max(-drift, 0) * room))
        safe = min(safe, root**2)
    if safe < 30 * pairs:
        return 0.0, 0.0
    rest, draws = int(safe), 2.0 * pairs
    for i in range(live):
        for j in range(i):
            met = rng.binomial(rest, 1 / pairs) if pairs > 1 else rest
            chance = setup.beats[seats[i], seats[j]]
            wins = rng.binomial(met, chance)
            gain, deviation = setup.bet * (2 * wins - met), 2 * setup.bet * (wins - met * chance)
            chips[i], chips[j] = chips[i] + gain, chips[j] - gain
            noise[i], noise[j] = noise[i] + deviation, noise[j] - deviation
            variation[i], variation[j] = variation[i] + deviation**2, variation[j] + deviation**2
            rest, pairs = rest - met, pairs - 1
    return float(int(safe)), draws


@_inlined
def _stride(
    setup: Setup, chips: Floats, live: int, centred: bool, second: float, key: _U64
) -> float:
    """Follow the Brownian motion that has a round's covariance. Gives the rounds that this took.

    The stride is Gaussian, and the law of the Brownian bridge says whether and when a stack touched
    zero on the way. The stride ends there. That is exact unless two stacks touch zero, so a
    stride's standard deviation is the second shortest stack over `setup.stride_divisor`.
    """
    step, exponentials, bridge = setup.rows[_STEP], setup.rows[_EXPONENTIAL], setup.rows[_BRIDGE]
    size = centre_size = min(second, setup.split_at) / setup.stride_divisor
    if centred:  # the centre meets everyone, and so moves further
        far = math.sqrt(live - 1.0)
        least, next_least, _ = _extremes(chips, live - 1)
        room = max(least, min(next_least, chips[live - 1] / far))
        size = min(room, setup.split_at) / setup.stride_divisor
        centre_size = size * far
    _normal_step(setup, step, live, centred, size, key)
    out, part = -1, 1.0
    for i in range(live):
        variance, end = (centre_size if i == live - 1 else size) ** 2, chips[i] + step[i]
        if 2 * chips[i] * end <= exponentials[i] * variance:
            when = _part_before_ruin(setup, chips[i], end, variance, _draw(key, 2 * live + i + 1))
            if when <= part:
                out, part = i, when
    if out < 0:
        for i in range(live):
            chips[i] += step[i]
    else:
        key = _draw(key, live + 1)
        _normal_step(setup, bridge, live, centred, size * math.sqrt(part * (1 - part)), key)
        # The others make up what the bridge leaves of the ruined stack, as their covariance says.
        rest, total = chips[out] + part * step[out] + bridge[out], 0.0
        to_centre = centred and out < live - 1
        for i in range(live):
            share = 1.0 * (i == live - 1) if to_centre else 1 / (live - 1)
            chips[i] = abs(chips[i] + part * step[i] + bridge[i] + share * rest) * (i != out)
            total += chips[i]
        for i in range(live):
            chips[i] *= setup.total / total
    for i in range(live):
        setup.rows[_NOISE, i] = chips[i] - setup.rows[_BEFORE, i]
        setup.rows[_VARIATION, i] += part * (centre_size if i == live - 1 else size) ** 2
    a_round = live - 1.0 if setup.antes else 1 / (live - 1) if centred else 2 / live
    return part * (size / setup.bet) ** 2 / a_round


@_inlined
def _normal_step(
    setup: Setup, step: Floats, live: int, centred: bool, size: float, key: _U64
) -> None:
    """Fill `step` with moves that add up to 0, and a row of the setup with exponential draws."""
    total = 0.0
    for i in range(live):
        bits = _draw(key, i + 1)
        step[i] = setup.quantiles[0, bits >> _U64(48)]
        setup.rows[_EXPONENTIAL, i] = setup.quantiles[1, bits & _U64(0xFFFF)]
        total += step[i]
    if centred:
        step[live - 1] -= total
        mean, scale = 0.0, size
    else:
        mean, scale = total / live, size * math.sqrt(live / (live - 1))
    for i in range(live):
        step[i] = (step[i] - mean) * scale


@_inlined
def _part_before_ruin(setup: Setup, start: float, end: float, variance: float, bits: _U64) -> float:
    """When a Brownian bridge that touches zero first does, as a part of its length.

    The odds are inverse Gaussian, drawn as by Michael, Schucany and Haas (1976).
    """
    beyond = max(abs(end), 1e-9 * start)
    half = setup.quantiles[0, bits & _U64(0xFFFF)] ** 2 * variance / (2 * start * beyond)
    ratio = 1 + half + math.sqrt(half * (half + 2))
    odds: float = start / beyond * (1 / ratio if _uniform(bits) * (1 + ratio) < ratio else ratio)
    return odds / (1 + odds)
