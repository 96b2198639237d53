"""Any betting rule, two to ten players, any stacks: choose a method that can answer, and use it.

A `model` is a name from `rules.MODELS`, "brownian" for the small-bet limit of tower, or a user's
rule. `error` is the uncertainty wanted where the answer can't be exact, and `seed` fixes a sample.
"""

from collections.abc import Callable, Sequence
from functools import lru_cache, wraps
from math import inf, prod, ulp
from typing import NamedTuple, ParamSpec, TypeVar

import numpy as np
from threadpoolctl import ThreadpoolController

from oddsbase.errors import InputError
from oddsbase.markov.arrays import Floats
from oddsbase.ruin.answers import Duration, Equities, Orders, Places, UncertaintyKind
from oddsbase.ruin.chains import extrapolation, questions, sizing
from oddsbase.ruin.chains.engine import Chain, Numbers
from oddsbase.ruin.game import (
    Game,
    checked_game,
    is_solved,
    require_few_rounds,
    require_short_distribution,
)
from oddsbase.ruin.request import MAX_ORDER_PLAYERS, ModelChoice
from oddsbase.ruin.rules import Model, Seats, Stacks, any_pair, everyone
from oddsbase.ruin.sampled import sampling
from oddsbase.ruin.sampled.limit_gap import cut_values, limit_gap

ROUNDING = 1e-11
"""The least uncertainty claimed for a chain solved in floats."""
_BEYOND_SAMPLING = 2e-5

FRACTIONS, CHAIN, EXTRAPOLATION, SAMPLING = "fractions", "exact chain", "extrapolation", "sampling"

_Arguments = ParamSpec("_Arguments")
_Answer = TypeVar("_Answer")
_BLAS = ThreadpoolController()


def _one_blas_thread(ask: Callable[_Arguments, _Answer]) -> Callable[_Arguments, _Answer]:
    """On a busy machine, BLAS's threads make these small products several times slower."""

    @wraps(ask)
    def limited(*arguments: _Arguments.args, **options: _Arguments.kwargs) -> _Answer:
        with _BLAS.limit(limits=1, user_api="blas"):
            return ask(*arguments, **options)

    return limited


class _Payoffs(NamedTuple):
    values: Numbers
    method: str
    errors: Floats
    kind: UncertaintyKind


@_one_blas_thread
def places(
    stacks: Sequence[int],
    model: ModelChoice = "tower",
    *,
    bet: int = 1,
    exact: bool = False,
    error: float | None = None,
    seed: int = 0,
) -> Places:
    """Each player's chance of each place."""
    game = checked_game(stacks, model, bet, exact, error, seed)
    values, method, errors, kind = _payoffs(game, np.eye(len(stacks)))
    if method in (EXTRAPOLATION, SAMPLING):
        values = _balanced(values, np.array(game.stacks) / sum(game.stacks))
    chances = tuple(map(tuple, game.as_seated(values).tolist()))
    return Places(chances, method, tuple(game.as_seated(errors.max(axis=1)).tolist()), kind)


@_one_blas_thread
def equities(
    stacks: Sequence[int],
    prizes: Sequence[float],
    model: ModelChoice = "tower",
    *,
    bet: int = 1,
    error: float | None = None,
    seed: int = 0,
) -> Equities:
    """Each player's mean prize. `error` is a part of the pool. The values add up to the pool."""
    game = checked_game(stacks, model, bet, False, error, seed)
    paid = np.array([*map(float, prizes), *[0.0] * len(stacks)][: len(stacks)])
    pool = paid.sum() or 1.0
    shares, method, errors, kind = _payoffs(game, paid[:, None] / pool)
    values = np.clip(shares[:, 0] * pool, paid.min(), paid.max())
    room = (values - paid.min()) * (paid.max() - values) / pool
    if room.any():
        values += (paid.sum() - values.sum()) * room / room.sum()
    values, errors = game.as_seated(values), game.as_seated(errors[:, 0] * pool)
    return Equities(tuple(values.tolist()), method, tuple(errors.tolist()), kind)


@_one_blas_thread
def orders(
    stacks: Sequence[int],
    model: ModelChoice = "tower",
    *,
    bet: int = 1,
    exact: bool = False,
    error: float | None = None,
    seed: int = 0,
) -> Orders:
    """The chance of each order of going out. Those who go out together do so in a random order."""
    game = checked_game(stacks, model, bet, exact, error, seed)
    if len(stacks) > MAX_ORDER_PLAYERS:
        raise InputError(
            f"Orders are listed for at most {MAX_ORDER_PLAYERS} players, not {len(stacks)}. "
            "Ask for places instead."
        )
    chances, method, uncertainty, kind = _orders(game)
    seated = {tuple(game.seats[i] + 1 for i in order): p for order, p in chances.items()}
    return Orders(dict(sorted(seated.items())), method, uncertainty, kind)


@_one_blas_thread
def duration(
    stacks: Sequence[int],
    model: ModelChoice = "tower",
    *,
    bet: int = 1,
    exact: bool = False,
    distribution: bool = False,
    error: float | None = None,
    seed: int = 0,
) -> Duration:
    """The rounds until the first ruin. `error` is a part of the mean."""
    game = checked_game(stacks, model, bet, exact, error, seed)
    if game.in_limit:
        raise InputError("The Brownian limit has no rounds to count. Use the model tower.")
    if distribution:
        require_short_distribution(game)
    elif not is_solved(game, "rounds"):
        return _sampled_duration(game)
    chain = questions.timed_chain(
        game.rule, game.starts(range(game.rule.alike(len(stacks)))), exact
    )
    start = int(chain.first.find(chain.codes_of(game.column))[0])
    means = questions.mean_rounds(chain.first)
    mean, variance = means.item(start), questions.variance_of_rounds(chain.first, means).item(start)
    chances = None
    if distribution:
        require_few_rounds(float(means.max()), len(chain.first.steps.source))
        chances = tuple(questions.rounds_distribution(chain.first, start).tolist())
    if exact:
        return Duration(mean, variance, FRACTIONS, 0.0, "bound", chances)
    rounding = mean * (ROUNDING + 1e-15 * float(means.max()))
    return Duration(mean, max(variance, 0.0), CHAIN, rounding, "estimate", chances)


def _sampled_duration(game: Game) -> Duration:
    model, stacks = game.model, game.stacks
    mean, variance, spread = sampling.sample_rounds(model, stacks, game.error, game.seed)
    if len(stacks) == 3 and model.meetings is everyone and model.bet == 1:
        mean = prod(stacks) / (sum(stacks) - 2)  # Engel's formula
        return Duration(mean, variance, "formula, variance by sampling", ulp(mean), "bound")
    return Duration(mean, variance, SAMPLING, spread, "standard_error")


def _payoffs(game: Game, payoffs: Floats) -> _Payoffs:
    """Each player's mean of each column of `payoffs`, which has a row a place."""
    if is_solved(game, "places"):
        chances = _solved_places(game)
        if game.exact:
            return _Payoffs(chances, FRACTIONS, np.zeros(chances.shape), "bound")
        slip = max(np.abs(chances.sum(axis=axis) - 1).max() for axis in (0, 1))
        errors = np.full(len(chances), max(ROUNDING, 10 * slip))
        return _Payoffs(chances @ payoffs, CHAIN, _carried(errors, payoffs), "estimate")
    target = game.error or sampling.DEFAULT_ERROR
    gap = _extrapolation_gap(game, payoffs)
    if gap < target:
        chances, error = extrapolation.four_places(game.stacks, _total_bets(game))
        errors = _carried(np.full(4, error), payoffs) + gap
        if errors.max() <= target:
            return _Payoffs(_pooled(game, chances @ payoffs), EXTRAPOLATION, errors, "estimate")
        _require_worth_sampling(float(errors.max()))
    values, errors = sampling.sample_payoffs(
        game.model, game.stacks, payoffs, game.error, game.seed, game.in_limit
    )
    return _Payoffs(_pooled(game, values), SAMPLING, _pooled(game, errors), "standard_error")


def _carried(errors: Floats, payoffs: Floats) -> Floats:
    """What errors in each player's chances do to the payoffs, given that chances add up to 1."""
    return np.outer(errors, np.abs(payoffs - np.median(payoffs, axis=0)).sum(axis=0))


def _solved_places(game: Game) -> Numbers:
    rule, total, players = game.rule, sum(game.stacks), len(game.stacks)

    def table(starts: Stacks, seat: int) -> questions.PlaceTable:
        if game.exact or not isinstance(rule, Model) or players == 2:
            return questions.PlaceTable(rule, starts, seat, game.exact)
        small = sizing.chain_size(rule, total, players, "places").seconds < 0.1
        return (_remembered_table if small else questions.whole_table)(rule, total, players, seat)

    chances: Numbers = questions.seat_places(rule, game.column, table)[0]
    return chances if game.exact else np.clip(chances, 0, 1)


# The tables in a batch of deals often have the same total.
_remembered_table = lru_cache(maxsize=16)(questions.whole_table)


def _orders(game: Game) -> tuple[dict[Seats, float], str, float, UncertaintyKind]:
    if is_solved(game, "orders"):
        starts = game.column if len(game.stacks) == 2 else game.starts(range(0))
        chain = Chain(game.rule, starts, exact=game.exact)
        solved = questions.order_chances(chain, game.column, chain.zeros(1, 1) + 1)
        chances = {order: chance.item() for order, chance in solved.items()}
        if game.exact:
            return chances, FRACTIONS, 0.0, "bound"
        return chances, CHAIN, max(ROUNDING, 10 * abs(sum(chances.values()) - 1)), "estimate"
    target, gap = game.error or sampling.DEFAULT_ERROR, _extrapolation_gap(game, np.eye(4))
    if gap < target:
        chances, error = extrapolation.four_orders(game.stacks, _total_bets(game))
        if error + gap <= target:
            return chances, EXTRAPOLATION, error + gap, "estimate"
        _require_worth_sampling(error + gap)
    chances, error = sampling.sample_orders(
        game.model, game.stacks, game.error, game.seed, game.in_limit
    )
    return chances, SAMPLING, error, "standard_error"


def _require_worth_sampling(extrapolation_error: float) -> None:
    if extrapolation_error < _BEYOND_SAMPLING:
        raise InputError(
            f"The least uncertainty for these stacks is {1.05 * extrapolation_error:.2g}. "
            "Ask for that error, or use a larger bet so that the chain can be solved."
        )


def _extrapolation_gap(game: Game, payoffs: Floats) -> float:
    """How far the game may be from what extrapolation finds. Infinite where that doesn't apply."""
    model, stacks = game.model, game.stacks
    if len(stacks) != 4 or model.meetings is not any_pair or model.bet is None:
        return inf
    if stacks[2] < extrapolation.LEAST_SECOND_SHARE * sum(stacks):
        return inf
    return 0.0 if model.bet == 1 else limit_gap(model, stacks, cut_values(payoffs))


def _total_bets(game: Game) -> float:
    return inf if game.in_limit or game.model.bet != 1 else sum(game.stacks)


def _pooled(game: Game, rows: Floats) -> Floats:
    """Give equal stacks the mean of their rows."""
    alike = game.rule.alike(len(rows))
    kinds = np.array([*game.stacks[:alike], *[0] * (len(rows) - alike)])
    return np.array([rows[kinds == kind].mean(axis=0) for kind in kinds])


def _balanced(chances: Floats, shares: Floats) -> Floats:
    """Nudge approximate chances until place 1 is the share of chips, and all sums are 1."""
    rest = np.maximum(chances[:, 1:], 0)
    rest[:, 0] += 1e-30  # so that no row is empty
    for _ in range(200):
        rest /= rest.sum(axis=0)
        rest *= ((1 - shares) / rest.sum(axis=1))[:, None]
    return np.column_stack([shares, np.where(rest < 1e-24, 0, rest)])
