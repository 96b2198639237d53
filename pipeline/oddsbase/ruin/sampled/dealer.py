"""Whole games: by the rules while the stacks that matter are short, and then in the limit."""

from collections.abc import Iterator
from dataclasses import dataclass
from math import inf
from statistics import NormalDist
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from oddsbase.errors import InputError
from oddsbase.markov.arrays import Floats
from oddsbase.ruin.rules import Model, Seats, everyone
from oddsbase.ruin.sampled.limit_gap import depths_for, limit_gap, rounds_law
from oddsbase.ruin.sampled.play import SECONDS_A_SEAT_BET, play_limit, play_rounds

BATCH = 16_384
DEFAULT_SECONDS = 7.0
MAX_SECONDS = 600.0
_BOLDEST_STRIDE = 0.0014


class Games(NamedTuple):
    """A row a game. A player took, or shared, the places after `outlasted_by` up to `among`.

    Both are 0 for those who are still in once no more than two are left.
    """

    among: NDArray[np.int64]
    outlasted_by: NDArray[np.int64]
    last_two: Floats
    """The shares of the chips once no more than two are left."""
    swings: Floats
    """Each share's change between one ruin and the next. The mean of each column is zero."""
    seconds: float


@dataclass(frozen=True)
class Dealer:
    """Plays games from one start."""

    model: Model
    stacks: Seats
    deep: Floats
    """The chips that the largest stack, the next, and so on need for the limit to take over."""
    caution: float
    allowance: float
    """How far the answer can be off, however many games are played."""

    def games(self, count: int, rng: np.random.Generator) -> Games:
        players = len(self.stacks)
        stacks = np.tile(np.array(self.stacks, float), (count, 1))
        among, outlasted_by = np.zeros((2, count, players), np.int64)
        swings = np.zeros((count, max(players - 2, 0), players))
        left, in_limit, seconds = np.full(count, players), np.zeros(count, bool), 0.0
        for live in range(players, 2, -1):
            before = stacks.copy()
            for rows, meetings in self._groups(before, left == live, live):
                table, seated = stacks[rows], before[rows] > 0
                start = table[seated].reshape(-1, live)
                end, _, in_limit[rows], cost = self.next_ruin(start, meetings, in_limit[rows], rng)
                table[seated] = end.ravel()
                stacks[rows], left[rows] = table, np.count_nonzero(end, axis=1)
                seconds += cost
            out = (before > 0) & (stacks == 0)
            among += out * live
            outlasted_by += out * left[:, None]
            swings[:, live - 3] = stacks - before
        total = sum(self.stacks)
        seconds += 5e-8 * count * players**2
        return Games(
            among, outlasted_by, stacks / total, swings.reshape(count, -1) / total, seconds
        )

    def next_ruin(
        self,
        stacks: Floats,
        meetings: NDArray[np.int64],
        in_limit: NDArray[np.bool_],
        rng: np.random.Generator,
        timed: bool = False,
    ) -> tuple[Floats, Floats, NDArray[np.bool_], float]:
        """The stacks then, the rounds taken, which games are now in the limit, and the work."""
        rounds, seconds = np.zeros(len(stacks)), 0.0
        if not in_limit.all():
            rows = ~in_limit
            # Places don't need the shortest stack to be deep, but the time until its ruin does.
            deep = self.deep if timed else np.append(self.deep[: stacks.shape[1] - 1], 0)
            played = play_rounds(self.model, meetings, stacks[rows], deep, rng)
            stacks[rows], rounds[rows], seconds = played
        rows = stacks.min(axis=1) > 0
        if rows.any():
            bet = self.model.bet or 1
            played = play_limit(meetings, bet, stacks[rows], self.caution, rng, timed)
            stacks[rows] = played.stacks
            rounds[rows] += played.rounds
            seconds += played.seconds
        return stacks, rounds, rows, seconds

    def _groups(
        self, stacks: Floats, chosen: NDArray[np.bool_], live: int
    ) -> Iterator[tuple[NDArray[np.intp], NDArray[np.int64]]]:
        """The chosen games with their meetings, apart by whether a central player is still in."""
        players = len(self.stacks)
        central = (stacks[:, -1] > 0) & (self.model.alike(players) < players)
        for rows, centre in ((chosen & central, live - 1), (chosen & ~central, live)):
            if rows.any():
                yield (
                    np.flatnonzero(rows),
                    np.array(self.model.meetings(tuple(range(live)), centre)),
                )


def new_dealer(
    model: Model, stacks: Seats, cuts: Floats, error: float, in_limit: bool, by_default: bool
) -> Dealer:
    """A dealer whose allowance is half of `error`, unless a default error gives way to speed."""
    if model.bet is None:  # these games are short, whatever the stacks
        return Dealer(model, stacks, np.full(len(cuts), inf), inf, 0.0)
    caution, stride_gap = _strides(float(cuts.max()), error)
    if in_limit:
        return Dealer(model, stacks, np.zeros(len(cuts)), caution, stride_gap)
    deep = model.bet * depths_for(model, stacks, cuts, 0.3 * error)
    games = max(BATCH, (0.35 * float(cuts.max()) / error) ** 2)
    seconds = games * _seconds_by_the_rules(model, stacks, deep)
    if by_default and seconds > DEFAULT_SECONDS:
        return new_dealer(model, stacks, cuts, 1.1 * error, in_limit, by_default)
    require_time(games, seconds)
    if 2 * deep[1:2].sum() > sum(stacks):  # the limit would never take over
        return Dealer(model, stacks, np.full(len(cuts), inf), inf, 0.0)
    return Dealer(model, stacks, deep, caution, stride_gap + limit_gap(model, stacks, cuts, deep))


def timing_dealer(model: Model, stacks: Seats, error: float, by_default: bool) -> Dealer:
    """The same for the rounds until the first ruin. Its allowance is a part of their mean."""
    players = len(stacks)
    if model.bet is None:
        return Dealer(model, stacks, np.full(players, inf), inf, 0.0)
    size, order = rounds_law(model, players)
    bets = max(4.0, (size / (0.3 * error)) ** (1 / order))
    shortest, next_shortest = (stack / model.bet for stack in sorted(stacks)[:2])
    movers = players if model.meetings is everyone else 2
    variance = (movers - 1) * movers / players
    rounds = (shortest < bets) * shortest * min(bets, 2 * next_shortest) / variance
    games = max(BATCH, 0.3 / error**2)
    seconds = games * rounds * (movers + 1) * SECONDS_A_SEAT_BET
    if by_default and seconds > DEFAULT_SECONDS:
        return timing_dealer(model, stacks, 1.1 * error, by_default)
    require_time(games, seconds)
    if players * bets * model.bet > sum(stacks):  # the limit would never take over
        return Dealer(model, stacks, np.full(players, inf), inf, 0.0)
    caution, stride_gap = _strides(1.0, error)
    gap = stride_gap + size / max(bets, shortest) ** order
    return Dealer(model, stacks, np.full(players, bets * model.bet), caution, gap)


def _strides(at_stake: float, error: float) -> tuple[float, float]:
    """The caution that keeps the strides' own error to a fifth of `error`, and that error."""
    # A stride touches a second wall with chance 2Φ(−caution), and a tenth of that is an error.
    weight = 0.2 * at_stake
    caution = -NormalDist().inv_cdf(min(error / 5 / max(weight, 1e-9), _BOLDEST_STRIDE))
    return caution, weight * NormalDist().cdf(-caution)


def require_time(games: float, seconds: float) -> None:
    if seconds > MAX_SECONDS:
        raise InputError(
            f"So small an error needs about {games:.1e} games, or {seconds / 60:,.0f} minutes, and "
            f"the limit is {MAX_SECONDS / 60:.0f}. Ask for a larger error: twice as much takes a "
            "quarter of the games."
        )


def _seconds_by_the_rules(model: Model, stacks: Seats, deep: Floats) -> float:
    """A guess at one game's work before its stacks are deep.

    A round among k players adds k(k − 1) squared bets to the mean sum of the squared stacks.
    """
    ranks = np.arange(1, len(stacks))
    short = np.array(sorted(stacks, reverse=True)[:-1]) < deep
    bets = np.minimum(deep, sum(stacks) / (ranks + 1)) / (model.bet or 1)
    movers = ranks + 1 if model.meetings is everyone else 2
    work = 2 * bets**2 / (movers * (movers - 1)) * (movers + 1) * SECONDS_A_SEAT_BET
    return float(work[short].sum())
