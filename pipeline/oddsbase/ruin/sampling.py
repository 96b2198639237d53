"""Places, prizes, orders and rounds from seeded games, for tables too large to solve.

Games are played by the rules while two or more stacks are short. After that they follow the
small-bet limit, and each uncertainty includes an allowance for how far that can be from the rules.
"""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import permutations
from math import hypot, inf, sqrt
from statistics import NormalDist
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from oddsbase.errors import InputError
from oddsbase.ruin.play import Floats, play_limit, play_rounds
from oddsbase.ruin.rules import Model, Seats, everyone

DEFAULT_ERROR = 5e-4
DEFAULT_SECONDS = 6.0
MAX_SECONDS = 600.0
_FIRST_BATCH, _LARGEST_BATCH = 8192, 40_000
_DEEPEST_BY_DEFAULT = 100


class GapLaw(NamedTuple):
    """The limit is within `size` / M^`order` of the rules, if all but one have M bets or more."""

    size: float
    order: float


def gap_law(model: Model, stacks: Sequence[int]) -> GapLaw:
    """Measured against exact chains, with a margin. docs/models.md has the figures."""
    if model.meetings is everyone:
        return GapLaw(0.4, 1)
    whole = all(stack % (model.bet or 1) == 0 for stack in stacks)
    return GapLaw(0.06 if whole else 0.3, 2)


class Games(NamedTuple):
    """A row a game. A player took, or shared, the places after `outlasted_by` up to `among`."""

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
    deep: float
    """The chips that all but one must have before the limit takes over."""
    caution: float
    allowance: float
    """How far a chance can be off, however many games are played."""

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
        seconds += 4e-8 * count * players**2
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
            played = play_rounds(self.model, meetings, stacks[rows], self.deep, rng)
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


def new_dealer(model: Model, stacks: Seats, bias: float, in_limit: bool, capped: bool) -> Dealer:
    """A dealer whose chances are off by about `bias` at most. If `capped`, speed comes first."""
    if model.bet is None:
        return Dealer(model, stacks, inf, inf, 0.0)
    # A stride touches its second wall with chance 2Φ(−caution), and a twentieth of that is lost.
    caution = max(3.0, -NormalDist().inv_cdf(min(2.5 * bias, 0.1)))
    stride_gap = 0.1 * NormalDist().cdf(-caution)
    if in_limit:
        return Dealer(model, stacks, 0.0, caution, stride_gap)
    size, order = gap_law(model, stacks)
    bets = max(4.0, (size / (0.75 * bias)) ** (1 / order))
    bets = min(bets, _DEEPEST_BY_DEFAULT) if capped else bets
    if 2 * bets * model.bet > sum(stacks):
        return Dealer(model, stacks, inf, inf, 0.0)
    depth = max(bets, sorted(stacks)[1] / model.bet)
    return Dealer(model, stacks, bets * model.bet, caution, stride_gap + size / depth**order)


def sample_payoffs(
    model: Model, stacks: Seats, payoffs: Floats, error: float | None, seed: int, in_limit: bool
) -> tuple[Floats, Floats]:
    """Each player's mean of each column of `payoffs` (a row a place), and each one's error.

    The swings of the stacks have mean zero and explain most of the luck, so they are regressed out.
    """
    players, kinds = payoffs.shape
    # Near a corner the limit swaps neighbouring places, so only their difference is at stake.
    at_stake = float(np.abs(np.diff(payoffs, axis=0)).max())
    target = error or DEFAULT_ERROR
    dealer = new_dealer(model, stacks, target / 2 / max(at_stake, 0.05), in_limit, error is None)
    running = np.vstack([np.zeros(kinds), payoffs.cumsum(axis=0)])
    controls = players * (players - 2)
    moments = np.zeros((1 + controls + players * kinds,) * 2)
    rng = np.random.default_rng(seed)

    def add(count: int) -> float:
        games = dealer.games(count, rng)
        shared = np.maximum(games.among - games.outlasted_by, 1)[..., None]
        won = (running[games.among] - running[games.outlasted_by]) / shared
        share = games.last_two[..., None]
        won += share * (payoffs[0] - payoffs[1]) + (share > 0) * payoffs[1]
        rows = np.hstack([np.ones((count, 1)), games.swings, won.reshape(count, -1)])
        moments[:] += rows.T @ rows
        return games.seconds

    def estimate() -> tuple[Floats, Floats]:
        count = moments[0, 0]
        means = moments[0, 1:] / count
        covariance = moments[1:, 1:] / count - np.outer(means, means)
        cross = covariance[:controls, controls:]
        # The ridge keeps a swing that was seen only a few times from being trusted.
        slopes = np.linalg.solve(covariance[:controls, :controls] + np.eye(controls) / count, cross)
        unexplained = np.diag(covariance)[controls:] - (slopes * cross).sum(axis=0)
        variance = np.maximum(unexplained, 0) / (count - 2 * controls)
        errors = np.sqrt(variance + (np.ptp(payoffs) / count) ** 2)  # what was never seen
        return means[controls:] - means[:controls] @ slopes, errors

    allowance = dealer.allowance * at_stake
    _play_enough(add, lambda: float(estimate()[1].max()), allowance, target, error is None)
    values, errors = (x.reshape(players, kinds) for x in estimate())
    return values, np.hypot(errors, allowance)


def sample_orders(
    model: Model, stacks: Seats, error: float | None, seed: int, in_limit: bool
) -> tuple[dict[Seats, float], float]:
    """How often each order of going out came up, and the largest error."""
    players, target = len(stacks), error or DEFAULT_ERROR
    dealer = new_dealer(model, stacks, target / 2, in_limit, error is None)
    rng, seen = np.random.default_rng(seed), Counter[int]()
    digits = players ** np.arange(players)

    def add(count: int) -> float:
        games = dealer.games(count, rng)
        winner = (games.last_two.cumsum(axis=1) <= rng.random((count, 1))).sum(axis=1)
        rank = games.among + rng.random((count, players))  # ties fall at random
        rank[np.arange(count), np.minimum(winner, players - 1)] = -1
        seen.update((np.argsort(-rank, axis=1) @ digits).tolist())
        return games.seconds

    def standard_error() -> float:
        count = seen.total()
        return sqrt(max(hits * (1 - hits / count) for hits in seen.values()) + 1) / count

    _play_enough(add, standard_error, dealer.allowance, target, error is None)
    count = seen.total()
    chances = {order: seen[int(digits @ order)] / count for order in permutations(range(players))}
    return chances, hypot(standard_error(), dealer.allowance)


def sample_rounds(
    model: Model, stacks: Seats, error: float | None, seed: int
) -> tuple[float, float, float]:
    """The mean and variance of the rounds until the first ruin, and the error of the mean.

    `error` is relative to the mean.
    """
    players, target = len(stacks), error or 4 * DEFAULT_ERROR
    # Relative to itself, a time is about ten times as sensitive as a chance.
    dealer = new_dealer(model, stacks, target / 20, False, error is None)
    meetings = np.array(model.meetings(tuple(range(players)), players - 1))
    rng, sums = np.random.default_rng(seed), np.zeros(5)

    def add(count: int) -> float:
        start = np.tile(np.array(stacks, float), (count, 1))
        _, rounds, _, seconds = dealer.next_ruin(start, meetings, np.zeros(count, bool), rng, True)
        sums[:] += [np.sum(rounds**power) for power in range(5)]
        return seconds + 1e-7 * count

    def relative_error() -> float:
        count, first, second, _, fourth = sums
        if second**2 < 5 * fourth:
            raise InputError(
                "These stacks are too many chips to solve, and too uneven to sample: a few rare, "
                "long games decide the mean. Use a larger bet, or fewer chips."
            )
        return sqrt(max(second / first**2 - 1 / count, 0))

    _play_enough(
        add, relative_error, 10 * dealer.allowance, target, error is None, 8 * _FIRST_BATCH
    )
    mean, second = (sums[1:3] / sums[0]).tolist()
    return mean, second - mean**2, mean * hypot(relative_error(), 10 * dealer.allowance)


def _play_enough(
    add: Callable[[int], float],
    standard_error: Callable[[], float],
    allowance: float,
    target: float,
    by_default: bool,
    first_batch: int = _FIRST_BATCH,
) -> None:
    """Add games until the target is met. A target that nobody asked for gives way to the clock."""
    goal = sqrt(max(target**2 - allowance**2, target**2 / 4))
    played, seconds = first_batch, add(first_batch)
    while (reached := standard_error()) > goal:
        wanted = played * (reached / goal) ** 2
        if by_default and seconds > DEFAULT_SECONDS:
            return
        if not by_default and played == first_batch and seconds * wanted / played > MAX_SECONDS:
            least = target * sqrt(seconds * wanted / played / MAX_SECONDS)
            raise InputError(
                f"That error would take about {wanted:.1e} games, or "
                f"{seconds * wanted / played / 60:,.0f} minutes. "
                f"Ask for about {least / target:.2g} times as much or more."
            )
        count = int(np.clip(1.02 * wanted - played, _FIRST_BATCH / 2, _LARGEST_BATCH))
        seconds += add(count)
        played += count
