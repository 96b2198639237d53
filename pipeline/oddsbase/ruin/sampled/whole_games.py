"""Whole games: by the rules while the stacks that matter are short, and then in the limit."""

from collections.abc import Iterator
from dataclasses import dataclass
from math import inf
from statistics import NormalDist
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from oddsbase.markov.arrays import Floats
from oddsbase.ruin.method import OutOfReachError
from oddsbase.ruin.rules import Rule, Seats
from oddsbase.ruin.sampled.limit_gap import depths_for, limit_gap, rounds_law
from oddsbase.ruin.sampled.play import Played, play_limit, play_rounds, seconds_to_ruin

BATCH = 16_384
DEFAULT_SECONDS = 7.0
MAX_SECONDS = 600.0
_BOLDEST_STRIDE = 0.0014
_MOST_COPIES = 8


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

    model: Rule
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
                # Places don't need the shortest stack to be deep.
                deep = np.append(self.deep[: live - 1], 0)
                (end, _, cost), in_limit[rows] = self._next_ruin(
                    start, meetings, in_limit[rows], deep, rng
                )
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

    def rounds(self, count: int, rng: np.random.Generator) -> tuple[Floats, Floats, float]:
        """Each game's estimate of the mean rounds to a ruin and of their mean square, and the work.

        Among uneven stacks, the rare games in which the shortest recover decide both. So whenever
        the shortest stack has doubled, a game is split into copies that share its weight.
        """
        players = len(self.stacks)
        meetings = np.array(self.model.meetings(tuple(range(players)), players - 1))
        stacks, origin = np.tile(np.array(self.stacks, float), (count, 1)), np.arange(count)
        rounds, in_limit = np.zeros(count), np.zeros(count, bool)
        means, squares = np.zeros((2, count))
        weight, seconds = 1.0, 0.0
        ceiling = 2.0 * max(self.model.bet or inf, min(self.stacks))
        while len(stacks):
            if 2 * players * ceiling > sum(self.stacks):
                ceiling = inf
            played, in_limit = self._next_ruin(
                stacks, meetings, in_limit, self.deep, rng, timed=True, ceiling=ceiling
            )
            rounds, over = rounds + played.rounds, played.stacks.min(axis=1) == 0
            means += weight * np.bincount(origin[over], rounds[over], count)
            squares += weight * np.bincount(origin[over], rounds[over] ** 2, count)
            seconds += played.seconds + 1e-7 * stacks.size
            going = np.flatnonzero(~over)
            copies = min(round(count / max(len(going), 1)), _MOST_COPIES)
            kept = going.repeat(copies)
            stacks, origin = played.stacks[kept], origin[kept]
            rounds, in_limit = rounds[kept], in_limit[kept]
            weight, ceiling = weight / max(copies, 1), 2 * ceiling
        return means, squares, seconds

    def _next_ruin(
        self,
        stacks: Floats,
        meetings: NDArray[np.int64],
        in_limit: NDArray[np.bool_],
        deep: Floats,
        rng: np.random.Generator,
        timed: bool = False,
        ceiling: float = inf,
    ) -> tuple[Played, NDArray[np.bool_]]:
        """Play until a ruin, or until all are past `ceiling`, and say which reached the limit."""
        rounds, seconds = np.zeros(len(stacks)), 0.0
        if not in_limit.all():
            rows = ~in_limit
            played = play_rounds(self.model, meetings, stacks[rows], np.minimum(deep, ceiling), rng)
            stacks[rows], rounds[rows], seconds = played
        shortest = stacks.min(axis=1)
        rows = (shortest > 0) & (shortest < ceiling)
        if rows.any():
            bet = self.model.bet or 1
            played = play_limit(meetings, bet, stacks[rows], self.caution, rng, timed, ceiling)
            stacks[rows] = played.stacks
            rounds[rows] += played.rounds
            seconds += played.seconds
        return Played(stacks, rounds, seconds), in_limit | rows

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
    model: Rule, stacks: Seats, cuts: Floats, error: float, in_limit: bool, by_default: bool
) -> Dealer:
    """A dealer whose allowance is about half of `error`, unless a default gives way to speed."""
    if model.bet is None:  # these games are short, whatever the stacks
        return Dealer(model, stacks, np.full(len(cuts), inf), inf, 0.0)
    caution, stride_gap = _strides(float(cuts.max()), error)
    if in_limit:
        return Dealer(model, stacks, np.zeros(len(cuts)), caution, stride_gap)
    gap = stride_gap + limit_gap(model, stacks, cuts)
    if model.antes and gap <= 0.75 * error:  # more games cost less than any leaps
        return Dealer(model, stacks, np.zeros(len(cuts)), caution, gap)
    deep = model.bet * depths_for(model, stacks, cuts, 0.3 * error)
    games = max(BATCH, (0.35 * float(cuts.max()) / error) ** 2)
    seconds = games * _seconds_by_the_rules(model, stacks, deep)
    if by_default and seconds > DEFAULT_SECONDS:
        return new_dealer(model, stacks, cuts, 1.1 * error, in_limit, by_default)
    require_time(games, seconds)
    if 2 * deep[1:2].sum() > sum(stacks):  # the limit would never take over
        return Dealer(model, stacks, np.full(len(cuts), inf), inf, 0.0)
    # A cut whose depth is out of reach is always decided by the rules.
    reachable = np.arange(1, len(stacks)) * deep <= sum(stacks)
    gap = limit_gap(model, stacks, cuts * reachable, deep)
    return Dealer(model, stacks, deep, caution, stride_gap + gap)


def timing_dealer(model: Rule, stacks: Seats, error: float, by_default: bool) -> Dealer:
    """The same for the rounds until the first ruin. Its allowance is a part of their mean."""
    players = len(stacks)
    if model.bet is None:
        return Dealer(model, stacks, np.full(players, inf), inf, 0.0)
    size, order = rounds_law(model, players)
    bets = max(4.0, (size / (0.3 * error)) ** (1 / order))
    shortest = min(stacks) / model.bet
    played_to = min(bets, sum(stacks) / players / model.bet) if shortest < bets else 0.0
    games = max(BATCH, 0.3 / error**2)
    seconds = games * seconds_to_ruin(model, players, played_to)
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
        raise OutOfReachError(
            f"So small an error needs about {games:.1e} games, or {seconds / 60:,.0f} minutes, and "
            f"the limit is {MAX_SECONDS / 60:.0f}. Ask for a larger error: twice as much takes a "
            "quarter of the games."
        )


def _seconds_by_the_rules(model: Rule, stacks: Seats, deep: Floats) -> float:
    """A guess at one game's work before its stacks are deep."""
    players = np.arange(2, len(stacks) + 1)
    short = np.array(sorted(stacks, reverse=True)[:-1]) < deep
    if model.antes and short.any():  # a leap is no longer than the shortest stack
        deep, short = np.full(len(deep), deep[short].max()), players > 2
    bets = np.minimum(deep, sum(stacks) / players) / (model.bet or 1)
    stages = zip(players[short].tolist(), bets[short].tolist(), strict=True)
    return sum(seconds_to_ruin(model, *stage) for stage in stages)
