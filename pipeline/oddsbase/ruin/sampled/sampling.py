"""Places, prizes and orders from seeded games, for tables too large to solve."""

from collections import Counter
from itertools import permutations
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from oddsbase.markov.arrays import Floats
from oddsbase.ruin.request import DEFAULT_ERROR
from oddsbase.ruin.rules import Rule, Seats
from oddsbase.ruin.sampled.games import BATCH, Croupier, winners
from oddsbase.ruin.sampled.limit_gap import cut_values
from oddsbase.ruin.sampled.plans import plan_places

_MOST_HEDGES_AT_ONCE = 2**23
_RIDGE = 0.3
_SECONDS_A_HEDGE, _SECONDS_A_PAYOFF = 1e-9, 2e-8


class Sample(NamedTuple):
    values: Floats
    standard_errors: Floats
    allowance: float | Floats
    """For bias, which more games wouldn't remove."""
    games: int
    reached: NDArray[np.int64]
    """How many games ended in each way. Those in which a player was among the last two count for
    first place and for second."""

    @property
    def errors(self) -> Floats:
        return np.hypot(self.standard_errors, self.allowance)


class Valuer:
    """What each game pays each player, less the part that was luck.

    The luck is the kernel's sums, weighted by a regression on the first batch. Their means are
    zero, so any weights leave the answer right, and good ones make it far more certain. One set of
    weights serves all the players, so that even 200 of them need few games to find it.
    """

    def __init__(
        self, rule: Rule, stacks: Seats, payoffs: Floats, error: float, seed: int, by_default: bool
    ) -> None:
        plan, players = (
            plan_places(rule, stacks, cut_values(payoffs), error, by_default),
            len(stacks),
        )
        self.allowance = plan.allowance
        self.croupier = Croupier(rule, stacks, plan, seed, until=2 if rule.fair else 1)
        self.batch = min(BATCH, _MOST_HEDGES_AT_ONCE // (players * self.croupier.hedges))
        self.reached = np.zeros((players, players + 1), np.int64)
        self._weights: NDArray[np.float32] | None = None
        self._duel = (payoffs[0] - payoffs[1]) / sum(stacks)
        # By `among` and `outlasted_by`: the mean of the places between.
        sums, places = np.vstack([0 * payoffs[0], payoffs.cumsum(axis=0)]), np.arange(players + 1)
        shared = np.maximum(places[:, None] - places, 1)[..., None]
        self._paid = (sums[:, None] - sums) / shared
        self._paid[0, 0] = payoffs[1]

    def worth(self, stacks: Seats, first: int) -> Floats:
        """A batch by game, player and column. Batches with one `first` have the same draws."""
        croupier, players = self.croupier, len(stacks)
        games = croupier.play(croupier.new_games(stacks, self.batch, hedged=True), first)
        ways = games.among * (players + 1) + games.outlasted_by
        paid: Floats = self._paid.reshape(-1, len(self._duel)).take(ways, axis=0)
        paid += games.stacks[..., None] * self._duel
        hedges = games.hedges.reshape(-1, croupier.hedges)
        if self._weights is None:
            surprise = (paid - paid.mean(axis=0)).reshape(len(hedges), -1).astype(np.float32)
            # The ridge keeps a sum that was seldom more than 0 from being trusted.
            squares = hedges.T @ hedges + _RIDGE * np.eye(croupier.hedges)
            self._weights = np.linalg.solve(squares, hedges.T @ surprise).astype(np.float32)
        paid -= (hedges @ self._weights).reshape(paid.shape)
        croupier.seconds += _SECONDS_A_HEDGE * hedges.size + _SECONDS_A_PAYOFF * paid.size
        self._count(games.among, games.outlasted_by, croupier.until)
        return paid

    def _count(self, among: NDArray[np.int64], outlasted_by: NDArray[np.int64], until: int) -> None:
        """Keep the counts as steps, up at the best place taken and down past the worst."""
        rows, size = np.arange(among.shape[1]) * (among.shape[1] + 1), self.reached.size
        up = np.bincount((rows + outlasted_by).ravel(), minlength=size)
        down = np.bincount((rows + np.where(among, among, until)).ravel(), minlength=size)
        self.reached += (up - down).reshape(self.reached.shape)


def sample_payoffs(
    rule: Rule, stacks: Seats, payoffs: Floats, error: float | None, seed: int
) -> Sample:
    """Each player's mean of each column of `payoffs`, which has a row a place."""
    target, by_default = error or DEFAULT_ERROR, error is None
    valuer = Valuer(rule, stacks, payoffs, target, seed, by_default)
    played, sums, squares = 0, *np.zeros((2, *payoffs.shape))

    def add(count: int) -> None:
        nonlocal played
        worth = valuer.worth(stacks, played)
        sums[:] += worth.sum(axis=0)
        squares[:] += np.einsum("gpc,gpc->pc", worth, worth)
        played += count

    def standard_errors() -> Floats:
        variance = np.maximum(squares / played - (sums / played) ** 2, 0) / played
        errors: Floats = np.sqrt(variance + (np.ptp(payoffs) / played) ** 2)  # what was never seen
        return errors

    valuer.croupier.play_enough(
        add, lambda: standard_errors().max(), valuer.allowance, target, by_default, valuer.batch
    )
    reached = valuer.reached.cumsum(axis=1)[:, :-1]
    return Sample(sums / played, standard_errors(), valuer.allowance, played, reached)


def sample_orders(
    rule: Rule, stacks: Seats, error: float | None, seed: int
) -> tuple[list[Seats], Sample]:
    """Every order of going out, and how often each came up."""
    players, target, by_default = len(stacks), error or DEFAULT_ERROR, error is None
    plan = plan_places(rule, stacks, cut_values(np.eye(players)), target, by_default)
    croupier = Croupier(rule, stacks, plan, seed, until=2 if rule.fair else 1)
    # A stream of its own, since leaps draw from the seed's.
    rng, seen = np.random.default_rng([seed, 1]), Counter[int]()
    digits = players ** np.arange(players)

    def add(count: int) -> None:
        games = croupier.play(croupier.new_games(stacks, count), seen.total())
        rank = games.among + rng.random((count, players))  # ties fall at random
        rank[np.arange(count), winners(games, rng)] = -1
        seen.update((np.argsort(-rank, axis=1) @ digits).tolist())
        croupier.seconds += 3 * _SECONDS_A_PAYOFF * rank.size

    def standard_errors(hits: NDArray[np.int64]) -> Floats:
        count = seen.total()
        return np.asarray(np.sqrt(hits * (1 - hits / count) + 1) / count)

    def largest() -> float:
        return float(standard_errors(np.array([*seen.values()])).max())

    croupier.play_enough(add, largest, plan.allowance, target, by_default, 4 * BATCH)
    orders = list(permutations(range(players)))
    hits, count = np.array([seen[code] for code in (orders @ digits).tolist()]), seen.total()
    return orders, Sample(hits / count, standard_errors(hits), plan.allowance, count, hits)
