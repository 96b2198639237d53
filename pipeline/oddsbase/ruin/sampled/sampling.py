"""Places, prizes, orders and rounds from seeded games, for tables too large to solve.

Games are played by the rules while the stacks that matter are short. After that they follow the
small-bet limit, and each uncertainty includes an allowance for how far that can be from the rules.
"""

from collections import Counter
from collections.abc import Callable
from itertools import combinations, permutations
from math import hypot, sqrt

import numpy as np

from oddsbase.markov.arrays import Floats
from oddsbase.ruin.request import DEFAULT_ERROR
from oddsbase.ruin.rules import Rule, Seats
from oddsbase.ruin.sampled.limit_gap import cut_values
from oddsbase.ruin.sampled.whole_games import (
    BATCH,
    DEFAULT_SECONDS,
    new_dealer,
    require_time,
    timing_dealer,
)

DEFAULT_ROUNDS_ERROR = 3e-3


def sample_payoffs(
    model: Rule, stacks: Seats, payoffs: Floats, error: float | None, seed: int, in_limit: bool
) -> tuple[Floats, Floats]:
    """Each player's mean of each column of `payoffs` (a row a place), and each one's error.

    The swings of the stacks have mean zero and explain most of the luck, so they are regressed out.
    """
    players, kinds = payoffs.shape
    target, by_default = error or DEFAULT_ERROR, error is None
    dealer = new_dealer(model, stacks, cut_values(payoffs), target, in_limit, by_default)
    won = np.zeros((players + 1, players + 1, kinds))
    for outlasted_by, among in combinations(range(players + 1), 2):
        won[among, outlasted_by] = payoffs[outlasted_by:among].mean(axis=0)
    won[0, 0] = payoffs[1]
    controls = players * (players - 2)
    moments = np.zeros((1 + controls + players * kinds,) * 2)
    rng = np.random.default_rng(seed)

    def add(count: int) -> float:
        games = dealer.games(count, rng)
        paid = won.reshape(-1, kinds).take(games.among * (players + 1) + games.outlasted_by, axis=0)
        for kind in np.flatnonzero(payoffs[0] - payoffs[1]):
            paid[..., kind] += games.last_two * (payoffs[0, kind] - payoffs[1, kind])
        rows = np.hstack([np.ones((count, 1)), games.swings, paid.reshape(count, -1)])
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

    _play_enough(add, lambda: float(estimate()[1].max()), dealer.allowance, target, by_default)
    values, errors = (x.reshape(players, kinds) for x in estimate())
    return values, np.hypot(errors, dealer.allowance)


def sample_orders(
    model: Rule, stacks: Seats, error: float | None, seed: int, in_limit: bool
) -> tuple[dict[Seats, float], float]:
    """How often each order of going out came up, and the largest error."""
    players, target = len(stacks), error or DEFAULT_ERROR
    dealer = new_dealer(model, stacks, cut_values(np.eye(players)), target, in_limit, error is None)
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
    model: Rule, stacks: Seats, error: float | None, seed: int
) -> tuple[float, float, float]:
    """The mean and variance of the rounds until the first ruin, and the error of the mean.

    `error` is relative to the mean.
    """
    target = error or DEFAULT_ROUNDS_ERROR
    dealer = timing_dealer(model, stacks, target, error is None)
    rng, sums = np.random.default_rng(seed), np.zeros(4)

    def add(count: int) -> float:
        means, squares, seconds = dealer.rounds(count, rng)
        sums[:] += [count, means.sum(), squares.sum(), float(means @ means)]
        return seconds

    def relative_error() -> float:
        count, first, _, spread = sums
        return sqrt(max(spread / first**2 - 1 / count, 0))

    _play_enough(add, relative_error, dealer.allowance, target, error is None)
    mean, square = (sums[1:3] / sums[0]).tolist()
    return mean, max(square - mean**2, 0.0), mean * hypot(relative_error(), dealer.allowance)


def _play_enough(
    add: Callable[[int], float],
    standard_error: Callable[[], float],
    allowance: float,
    target: float,
    by_default: bool,
) -> None:
    """Add games until the target is met. A target that nobody asked for gives way to the clock."""
    goal = sqrt(max(target**2 - allowance**2, allowance**2 / 4))
    played, seconds = BATCH, add(BATCH)
    while (reached := standard_error()) > goal:
        wanted = played * (reached / goal) ** 2
        count = int(np.clip(1.02 * wanted - played, BATCH / 4, BATCH))
        if by_default and seconds * (played + count) / played > DEFAULT_SECONDS:
            return
        if not by_default and played == BATCH:
            require_time(wanted, seconds * wanted / played)
        seconds += add(count)
        played += count
