"""Places, prizes, orders and rounds from seeded games.

The functions named `sample_…` give the estimates as they come. `by_sampling` then makes them obey
what is known exactly.
"""

from collections import Counter
from dataclasses import replace
from itertools import permutations
from math import inf
from typing import Any

import numpy as np
from numpy.typing import NDArray

from oddsbase.markov import Floats
from oddsbase.ruin import work
from oddsbase.ruin.answers import Answer, averaged_over_equal_stacks, normalised
from oddsbase.ruin.formulas.rounds import known_mean
from oddsbase.ruin.request import DEFAULT_ROUNDS_ERROR, Request
from oddsbase.ruin.rules import Seats
from oddsbase.ruin.sampled.games import BATCH, Simulator, Tally
from oddsbase.ruin.sampled.kernel import Games

_MOST_CONTROLS_AT_ONCE, _MOST_COPIES = 2**23, 8
_RIDGE = 0.3


def by_sampling(request: Request) -> Answer:
    if request.question == "orders":
        return sample_orders(request)
    if request.is_timed:
        return _rounds(request)
    found = sample_payoffs(request)
    games, arrays = found.games or 0, (found.values, found.standard_errors, found.unreached)
    values, errors, missed = (averaged_over_equal_stacks(request, array) for array in arrays)
    unreached = missed == 1
    if request.question == "places":
        # After the control variates are subtracted, a rare outcome's value may be negative.
        values = np.where(unreached, 0, np.where(values > 0, values, 0.5 / games))
        unreached[:, 0] &= not request.rule.fair  # a fair win isn't sampled
    return _answer(normalised(request, values), errors, found.allowances, games, unreached)


def _rounds(request: Request) -> Answer:
    """Where a formula gives the first column, it replaces the sample's."""
    mean = known_mean(request)
    if mean and request.target < DEFAULT_ROUNDS_ERROR:  # an exact mean meets any error
        request = replace(request, error=None)
    found = sample_rounds(request)
    if mean or (request.question == "winners" and request.rule.fair):
        found.values = found.values.astype(object)
        found.set_known(np.s_[:, 0], mean or request.shares)
    return replace(found, method="formula, variance by sampling") if mean else found


def _answer(values: Floats, errors: Any, allowances: Any, games: int, unreached: Any) -> Answer:
    both = np.hypot(errors, allowances)
    return Answer(values, both, "sampling", "standard_error", games, errors, allowances, unreached)


class PayoffSampler:
    """What each game pays each player as a part of the pool, less its control variates.

    The control variates are weighted by a regression on the first batch. Their means are zero, so
    any weights leave the answer unbiased, and good ones shrink its variance. One set of weights
    serves all the players, so that even 200 of them need few games to find it.
    """

    def __init__(self, request: Request, error: float) -> None:
        payoffs, players = request.payoffs / request.pool, len(request.stacks)
        self.simulator = Simulator(request, error)
        self.batch = min(BATCH, _MOST_CONTROLS_AT_ONCE // (players * self.simulator.controls))
        self._weights: NDArray[np.float32] | None = None
        self._chip_value = (payoffs[0] - payoffs[1]) / sum(request.stacks)  # between the last two
        # By `worst_place` and `players_ahead`: the mean payoff of the places that were shared.
        sums, places = np.vstack([0 * payoffs[0], payoffs.cumsum(axis=0)]), np.arange(players + 1)
        self._paid = (sums[:, None] - sums) / np.maximum(places[:, None] - places, 1)[..., None]
        self._paid[0, 0] = payoffs[1]
        self.reached = np.zeros(payoffs.shape, bool)
        """By player and column, whether any game has paid something."""

    def payoffs(self, stacks: Seats, first: int | None = None) -> Floats:
        """A batch by game, player and column. Batches with one `first` have the same draws."""
        simulator, players = self.simulator, len(stacks)
        games = simulator.play(simulator.new_games(stacks, self.batch, with_controls=True), first)
        finishes = games.worst_place * (players + 1) + games.players_ahead
        paid: Floats = self._paid.reshape(-1, len(self._chip_value)).take(finishes, axis=0)
        paid += games.stacks[..., None] * self._chip_value
        if not self.reached.all():
            self.reached |= paid.any(axis=0)
        controls = games.controls.reshape(-1, simulator.controls)
        if self._weights is None:
            centred = (paid - paid.mean(axis=0)).reshape(len(controls), -1).astype(np.float32)
            # The ridge keeps a control variate that is nearly always 0 from getting a large weight.
            squares = controls.T @ controls + _RIDGE * np.eye(simulator.controls)
            self._weights = np.linalg.solve(squares, controls.T @ centred).astype(np.float32)
        paid -= (controls @ self._weights).reshape(paid.shape)
        simulator.work += work.CONTROL * controls.size + work.PAYOFF * paid.size
        return paid


def sample_payoffs(request: Request) -> Answer:
    """The answer to "places" or to "equities"."""
    sampler, pool = PayoffSampler(request, request.sampling_target), request.pool
    simulator, tally = sampler.simulator, Tally(*request.payoffs.shape, 1)
    swing = np.ptp(request.payoffs) / pool

    def errors() -> Floats:
        # The second term allows for an outcome so rare that no game has had it.
        return np.asarray(np.hypot(tally.error(1), swing / tally.games))

    for _ in simulator.batches(lambda: errors().max()):
        tally.add(sampler.payoffs(request.stacks)[..., None])
    unreached = request.question == "places" and ~sampler.reached
    values, allowance = tally.means[..., 0] * pool, simulator.allowance * pool
    return _answer(values, errors() * pool, allowance, simulator.played, unreached)


def sample_orders(request: Request) -> Answer:
    """Every order has the standard error of the least certain."""
    simulator, players, size = Simulator(request, request.target), len(request.stacks), 4 * BATCH
    # A stream of its own, since leaps draw from the seed's.
    rng, seen = np.random.default_rng([request.seed, 1]), Counter[int]()
    digits = players ** np.arange(players)

    def error() -> float:
        hits = np.array([*seen.values()])
        return float(np.sqrt(hits * (1 - hits / seen.total()) + 1).max() / seen.total())

    for _ in simulator.batches(error):
        games = simulator.play(simulator.new_games(request.stacks, size))
        rank = games.worst_place + rng.random((size, players))  # ties fall at random
        # Of those still in, the winner is drawn in proportion to the chips.
        chips = games.stacks.cumsum(axis=1)
        rank[np.arange(size), (chips <= rng.random((size, 1)) * chips[:, -1:]).sum(axis=1)] = -1
        seen.update((np.argsort(-rank, axis=1) @ digits).tolist())
        simulator.work += 3 * work.PAYOFF * rank.size
    hits = np.array([[seen[code]] for code in ([*permutations(range(players))] @ digits).tolist()])
    return _answer(hits / seen.total(), error(), simulator.allowance, seen.total(), hits == 0)


def sample_rounds(request: Request) -> Answer:
    """The answer to "rounds" or to "winners"."""
    simulator, by_winner = Simulator(request, request.target), request.question == "winners"
    tally = Tally(len(request.stacks) if by_winner else 1, 4)

    def moments() -> tuple[Floats, Floats, Floats, Floats]:
        """The weight (NaN with no game), the means of T and T², and the first's standard error."""
        weight, total, square, ended = np.where(tally.means[:, 3], tally.means.T, np.nan)
        mean = total / weight
        # With n games, mean/n keeps the error above zero even if they all lasted as long.
        error = np.hypot(tally.error(-mean, 1, 0, 0) / weight, mean / (ended * tally.games))
        return weight, mean, square / weight, error

    for _ in simulator.batches(lambda: np.nanmax(moments()[3] / moments()[1])):
        tally.add(_split_games(request, simulator, len(tally.games)))
    (weight, mean, square, error), games = moments(), int(tally.games[0])
    if by_winner:
        values = np.column_stack([np.nan_to_num(weight / np.nansum(weight)), mean])
        errors = np.column_stack([np.hypot(tally.error(1, 0, 0, 0), 1 / games), error])
        unreached = np.outer(np.isnan(weight), [True, False])
        return _answer(values, errors, values * [0, simulator.allowance], games, unreached)
    values = np.column_stack([mean, np.maximum(square - mean**2, 0)])
    errors = np.column_stack([error, tally.error(2 * mean**2 - square, -2 * mean, 1, 0) / weight])
    # The variance is in squared rounds, so its relative bias is twice the mean's.
    return _answer(values, errors, values * simulator.allowance * [1, 2], games, False)


def _split_games(request: Request, simulator: Simulator, rows: int) -> Floats:
    """By game and winner (or in one row): weighted sums of 1, T and T² for T rounds, and a count.

    Among uneven stacks, the rare games in which the short stacks recover decide the mean. So each
    time that the chips still to be lost have doubled, a game splits into copies of less weight.
    """
    stacks, sums, weight = request.stacks, np.zeros((BATCH, rows, 4)), 1.0
    games, origin = simulator.new_games(stacks, BATCH), np.arange(BATCH)
    to_lose = sum(stacks) - max(stacks) if request.to_end else min(stacks)
    split_at = 2.0 * max(request.rule.bet or inf, to_lose)
    while len(origin):
        is_uneven = 2 * len(stacks) * split_at <= sum(stacks)
        simulator.play(games, split_at=split_at if is_uneven else inf)
        simulator.work += work.COPY * games.stacks.size
        over = np.count_nonzero(games.stacks, axis=1) <= simulator.until
        cells = origin[over], games.stacks[over].argmax(axis=1) * (rows > 1)
        powers = weight * np.vander(games.rounds[over], 3, increasing=True)
        np.add.at(sums, cells, np.column_stack([powers, np.ones(len(powers))]))
        going = np.flatnonzero(~over)
        copies = min(max(round(BATCH / max(len(going), 1)), 1), _MOST_COPIES)
        kept = going.repeat(copies)
        games, origin = Games._make(array[kept] for array in games), origin[kept]
        weight, split_at = weight / copies, 2 * split_at
    return sums
