"""The public questions about a game of ruin, and their results, each built from an `Answer`.

A sample's `uncertainty` is the root of the sum of the squares of `standard_error` and
`bias_allowance`, which like `games` are None with no sample. No game reached the outcomes in
`unreached`. At 95% confidence, the chance of each is under `unreached_below`.
"""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from itertools import compress, permutations
from typing import Any, Literal, TypeVar

import numpy as np
from numpy.typing import NDArray

from oddsbase.errors import InputError, one_of
from oddsbase.notation import plain_number
from oddsbase.output.rounding import Rounding
from oddsbase.results import Record, Result
from oddsbase.ruin.answers import Answer, Number, UncertaintyKind, rounded
from oddsbase.ruin.choice import answer
from oddsbase.ruin.request import (
    Amount,
    Kind,
    ModelChoice,
    Request,
    checked_request,
    checked_stacks,
)
from oddsbase.ruin.rules import IRM

MAX_ORDER_PLAYERS = 8

R = TypeVar("R", bound=Result)
Outcomes = tuple[tuple[int, ...], ...]


@dataclass(frozen=True)
class Places(Result):
    """Each player's chance of each place, with the players in the order given."""

    chances: tuple[tuple[Number, ...], ...]
    """`chances[i][0]` is the chance that player i + 1 wins, and `chances[i][-1]` of being last."""
    method: str
    uncertainty: tuple[float, ...]
    """For each player, the largest uncertainty of any of their chances."""
    uncertainty_kind: UncertaintyKind
    standard_error: tuple[float, ...] | None
    bias_allowance: tuple[float, ...] | None
    games: int | None
    unreached: Outcomes
    """By player and place, both from 1."""
    unreached_below: float | None


def ruin_places(
    stacks: Iterable[Amount],
    *,
    model: ModelChoice = "tower",
    bet: Amount | None = None,
    exact: bool = False,
    digits: int | None = None,
    error: float | None = None,
    seed: int = 0,
    method: Kind | None = None,
    skill: Iterable[Amount] | None = None,
) -> Places:
    """Each player's chance of each place in a game of ruin.

    `model` is tower, brownian, icm, irm, symmetric, centric, all-in or uniform, or a rule of your
    own. `bet` is the bet size in chips, by default 1. The chances are floats, or Fractions if
    `exact`, or Decimals of `digits` significant digits. Where no exact method is quick, `error` is
    the uncertainty wanted, which for a sample is one standard error, and `seed` fixes the sample.
    `method` insists on an "exact" method, or on a "sample".

    Under tower, `skill` has a number for each player, and i beats j with chance sᵢ/(sᵢ + sⱼ). With
    more than 1,000 chips, it needs a `bet`.
    """
    stacks = checked_stacks(stacks)
    request = checked_request(stacks, model, bet, error, seed, method, skill, exact, digits)
    found, seats = rounded(request, answer(request)), range(1, len(stacks) + 1)
    labels = [{"player": i, "stack": plain_number(stack)} for i, stack in enumerate(stacks, 1)]
    unreached = tuple(map(tuple, (np.argwhere(found.unreached) + 1).tolist()))
    build = partial(Places, tuple(map(tuple, found.values.tolist())), unreached=unreached)
    return _result(build, found, labels, {f"place_{n}": None for n in seats}, tuple)


@dataclass(frozen=True)
class Orders(Result):
    """The chance of each order of going out."""

    chances: Mapping[tuple[int, ...], Number]
    """The key (3, 1, 2) means that player 3 goes out, then 1, and 2 wins."""
    method: str
    uncertainty: float
    """The largest uncertainty of any of the chances."""
    uncertainty_kind: UncertaintyKind
    uncertainties: Mapping[tuple[int, ...], float]
    """Each order's own uncertainty, which for a tiny chance may be far below the largest."""
    standard_error: float | None
    bias_allowance: float | None
    games: int | None
    unreached: Outcomes
    unreached_below: float | None


def ruin_orders(
    stacks: Iterable[Amount],
    *,
    model: ModelChoice = "tower",
    bet: Amount | None = None,
    exact: bool = False,
    digits: int | None = None,
    error: float | None = None,
    seed: int = 0,
    method: Kind | None = None,
    skill: Iterable[Amount] | None = None,
) -> Orders:
    """The chance of each order of going out. The options are those of `ruin_places`."""
    request = checked_request(stacks, model, bet, error, seed, method, skill, exact, digits)
    if request.rule == IRM:
        raise InputError("The model irm gives places, not orders. Use the model tower or icm.")
    request.require_players(MAX_ORDER_PLAYERS, "Orders are listed", "Ask for places.")
    found = rounded(request, answer(replace(request, question="orders")))
    orders = list(permutations(range(1, len(request.stacks) + 1)))
    labels = [{"out_order": ">".join(map(str, order))} for order in orders]
    chances = dict(zip(orders, _listed(found.values[:, 0]), strict=True))
    errors = dict(zip(orders, _listed(found.errors[:, 0]), strict=True))
    unreached = tuple(compress(orders, found.unreached.flat))
    build = partial(Orders, chances, uncertainties=errors, unreached=unreached)
    return _result(build, found, labels, {"probability": None}, max)


@dataclass(frozen=True)
class Duration(Result):
    """The number of rounds until the first ruin, or until one player is left."""

    mean: Number
    variance: Number
    method: str
    uncertainty: float
    """Of the mean, in rounds."""
    uncertainty_kind: UncertaintyKind
    distribution: tuple[float, ...] | None
    """If asked for, the chances of 1, 2, … rounds, until less than 1e-15 is left."""
    standard_error: float | None
    bias_allowance: float | None
    games: int | None
    variance_error: float | None
    """The uncertainty of a variance that is sampled or approximate. It is never a bound."""

    def _records(self) -> list[Record]:
        if self.distribution is not None:
            return [{"rounds": n, "probability": p} for n, p in enumerate(self.distribution, 1)]
        (row,) = super()._records()
        return [{k: x for k, x in row.items() if self.variance_error or k != "var_rounds_error"}]


def ruin_duration(
    stacks: Iterable[Amount],
    *,
    model: ModelChoice = "tower",
    bet: Amount | None = None,
    distribution: bool = False,
    exact: bool = False,
    digits: int | None = None,
    error: float | None = None,
    seed: int = 0,
    method: Kind | None = None,
    skill: Iterable[Amount] | None = None,
    until: Literal["first", "end"] = "first",
) -> Duration:
    """The mean and variance of the rounds until the "first" ruin, or until the "end" of the game.

    The distribution, if asked for, is always in floats. The other options are those of
    `ruin_places`, except that `error` is a part of the mean.
    """
    request = checked_request(stacks, model, bet, error, seed, method, skill, exact, digits)
    to_end = one_of("choice of until", until, ["first", "end"]) == "end" and len(request.stacks) > 2
    found = _timed(replace(request, question="rounds", distribution=distribution, to_end=to_end))
    chances = None if found.distribution is None else tuple(found.distribution.tolist())
    variance_error, found = float(found.errors[0, 1]) or None, rounded(request, found)
    mean, variance = _listed(found.values[0])
    build = partial(Duration, mean, variance, distribution=chances, variance_error=variance_error)
    return _result(build, found, [{}], {"mean_rounds": None, "var_rounds": "var_rounds_error"}, max)


@dataclass(frozen=True)
class DurationByWinner(Result):
    """The mean length of the whole game given who wins it, with the players in the order given."""

    wins: tuple[Number, ...]
    means: tuple[Number | None, ...]
    """None for a player whom no sampled game saw win, or whose chance is too small for floats."""
    method: str
    uncertainty: tuple[float | None, ...]
    """Of each mean, in rounds."""
    uncertainty_kind: UncertaintyKind
    win_errors: tuple[float, ...]
    """The uncertainty of each chance of winning."""
    standard_error: tuple[float | None, ...] | None
    bias_allowance: tuple[float | None, ...] | None
    games: int | None
    unreached: Outcomes
    """By player, and place 1."""
    unreached_below: float | None


def ruin_duration_by_winner(
    stacks: Iterable[Amount],
    *,
    model: ModelChoice = "tower",
    bet: Amount | None = None,
    exact: bool = False,
    digits: int | None = None,
    error: float | None = None,
    seed: int = 0,
    method: Kind | None = None,
    skill: Iterable[Amount] | None = None,
) -> DurationByWinner:
    """Each player's chance of winning, and the mean rounds of the games that they win.

    The options are those of `ruin_duration`.
    """
    request = checked_request(stacks, model, bet, error, seed, method, skill, exact, digits)
    found = rounded(request, _timed(replace(request, question="winners", to_end=True)))
    labels = [{"player": seat + 1} for seat in range(len(request.stacks))]
    (wins, means), errors = map(_listed, found.values.T), _listed(found.errors[:, 0])
    unreached = tuple((seat + 1, 1) for seat in np.flatnonzero(found.unreached[:, 0]).tolist())
    build = partial(DurationByWinner, wins, means, win_errors=errors, unreached=unreached)
    return _result(build, found, labels, {"win": "win_error", "mean_rounds": None}, tuple)


def _timed(request: Request) -> Answer:
    if request.rule.scale_free:
        raise InputError(f"The model {request.rule.name} has no rounds to count. Use tower.")
    return answer(request)


def _result(
    build: Callable[..., R],
    found: Answer,
    labels: list[Record],
    columns: dict[str, str | None],
    summary: Callable[..., Any],
) -> R:
    """Add the rows, and the fields that say how right a result is: each a `summary` of the rows'.

    `columns` maps each value's name to that of its own error. Those with None share the row's
    `uncertainty`, which is the largest of theirs.
    """
    own_errors = {name: error for name, error in columns.items() if error}
    shared = [name not in own_errors for name in columns]
    arrays = found.errors, found.standard_errors, found.allowances
    errors, noise, bias = (_listed(array[:, shared].max(axis=1)) for array in arrays)
    fields = {
        "method": found.method,
        "uncertainty": summary(errors),
        "uncertainty_kind": found.kind,
        "standard_error": found.games and summary(noise),
        "bias_allowance": found.games and summary(bias),
        "games": found.games,
    }
    if has_outcomes := bool(labels[0]):
        # An outcome with a chance of 3/games would come up in 95% of such samples.
        missed = found.allowances[found.unreached].tolist()
        fields["unreached_below"] = 3 / (found.games or 1) + max(missed) if missed else None
    rows = []
    for i, label in enumerate(labels):
        row = label | dict(zip(columns, _listed(found.values[i]), strict=True))
        row |= {"method": found.method, "uncertainty": errors[i], "uncertainty_kind": found.kind}
        row |= {name: found.errors.item(i, j) for j, name in enumerate(columns.values()) if name}
        if found.games:
            row |= {"standard_error": noise[i], "bias_allowance": bias[i], "games": found.games}
        if found.games and has_outcomes:
            row["unreached"] = " ".join(compress(columns, found.unreached[i])) or None
            row["unreached_below"] = row["unreached"] and fields["unreached_below"]
        rows.append(row)
    # Chains, ICM and IRM get tiny chances right too, so theirs aren't rounded to the row's error.
    is_fine = not own_errors and found.kind == "estimate" and max(errors) < 1e-10
    digits = Rounding.to_uncertainty([] if is_fine else [*compress(columns, shared)], ["stack"])
    return build(**fields)._shown_as(rows, replace(digits, errors={**digits.errors, **own_errors}))


def _listed(column: NDArray[Any]) -> tuple[Any, ...]:
    """With None for NaN, the one value that differs from itself."""
    return tuple(value if value == value else None for value in column.tolist())
