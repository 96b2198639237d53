"""Bubble factors: what a player risks by going all in against another, over what they gain."""

from collections.abc import Callable, Iterable
from dataclasses import asdict, dataclass, replace
from fractions import Fraction
from functools import cache, partial
from itertools import permutations
from math import nan

import numpy as np

from oddsbase.blas import one_blas_thread
from oddsbase.deals.equity import equities
from oddsbase.deals.money import still_to_pay
from oddsbase.errors import InputError
from oddsbase.markov import Floats
from oddsbase.output.rounding import Rounding
from oddsbase.results import Record, Result
from oddsbase.ruin import work
from oddsbase.ruin.answers import FORMULA, Answer, UncertaintyKind
from oddsbase.ruin.request import Amount, Kind, Request, checked_request
from oddsbase.ruin.rules import ICM, Seats

MAX_PLAYERS, DEFAULT_ERROR = 30, 0.03
# Without --error, aim for each uncertainty in turn, until the work beside it is done.
_AIMS = ((0.01, 2 / 3 * work.QUICK), (DEFAULT_ERROR, 2 * work.DEFAULT))
_CLEAR_OF_ZERO = 3  # a gain must be this many times its uncertainty
_NEGLIGIBLE = 1e-7  # relative
_OTHERS = "icm_factor", "icm_risk_premium", "ruin_risk_premium"

Pair = tuple[int, int]


@dataclass(frozen=True)
class BubbleFactor:
    """The equity that `player` loses by losing an all-in to `opponent`, over that won by winning.

    A risk premium is how much more than half the time the player must win to break even. Each is
    None where winning gains nothing, or too little to measure.
    """

    player: int
    opponent: int
    icm_factor: float | None
    ruin_factor: float | None
    icm_risk_premium: float | None
    ruin_risk_premium: float | None
    uncertainty: float | None
    """Of `ruin_factor`."""
    ruin_risk_premium_error: float | None
    icm_factor_error: float | None
    icm_risk_premium_error: float | None
    """ICM's two errors are from rounding. The rows have them only if they pass 1e-7 of a value."""


@dataclass(frozen=True)
class Bubble(Result):
    factors: tuple[BubbleFactor, ...]
    """For each ordered pair of players with chips, numbered from 1 in the order given."""
    model: str
    method: str
    uncertainty_kind: UncertaintyKind
    notices: tuple[str, ...]
    _rounding = Rounding(errors={"ruin_factor": "uncertainty"} | {x: f"{x}_error" for x in _OTHERS})

    def _records(self) -> list[Record]:
        how: Record = {"method": self.method, "uncertainty_kind": self.uncertainty_kind}
        rows = [asdict(factor) | how for factor in self.factors]
        if all(
            (row[f"{name}_error"] or 0) <= _NEGLIGIBLE * abs(row[name] or 0)
            for row in rows
            for name in ("icm_factor", "icm_risk_premium")
        ):
            for row in rows:
                del row["icm_factor_error"], row["icm_risk_premium_error"]
        return rows


@one_blas_thread()
def bubble_factors(
    stacks: Iterable[Amount],
    prizes: Iterable[Amount],
    *,
    model: str = "tower",
    bet: Amount | None = None,
    error: float | None = None,
    seed: int = 0,
) -> Bubble:
    """Every pair's bubble factor and risk premium, by ICM and by ruin.

    The two go all in for the shorter stack. `error` is the uncertainty wanted in each ruin factor,
    by default 0.03. The other options are those of `deal`.
    """
    if not isinstance(model, str):
        raise InputError("Bubble factors need a model's name, such as tower.")
    table = checked_request(stacks, model, bet, error, seed, is_deal=True)
    paid, notices = still_to_pay(prizes, len(table.stacks), Fraction(0))
    request, seats = table.without_empty_seats(), (np.flatnonzero(table.stacks) + 1).tolist()
    if len(seats) < 2:
        raise InputError("An all-in needs two stacks with chips.")
    if not all(table.stacks):
        notices.append("A stack of 0 has just gone out, and is left out.")
    if len(seats) > (most := min(MAX_PLAYERS, request.rule.most_priced)):
        raise InputError(
            f"Under {request.rule.name}, bubble factors are for at most {most} players, not "
            f"{len(seats):,}. For one pair, price the three outcomes with deal."
        )
    # Only the steps between the prizes matter.
    steps = tuple(float(prize - paid[len(seats) - 1]) for prize in paid[: len(seats)])
    request = replace(request, question="equities", prizes=steps)
    by_icm, by_ruin = _factors(replace(request, rule=ICM)), _factors(request)
    arrays = []
    for found in by_icm, by_ruin:
        premium, slope = found.values / (1 + found.values) - 0.5, (1 + found.values) ** -2
        arrays.append([found.values, premium, found.errors, found.errors * slope])
    (icm, icm_premium, *icm_errors), (ruin, ruin_premium, *ruin_errors) = arrays
    columns = np.array([icm, ruin, icm_premium, ruin_premium, *ruin_errors, *icm_errors])
    cells = np.where(np.isnan(columns), np.array(None), columns)
    factors = tuple(map(BubbleFactor, *zip(*permutations(seats, 2), strict=True), *cells))
    if any(None in (x.icm_factor, x.ruin_factor) for x in factors):
        notices.append("A factor is empty where winning gains nothing, or too little to measure.")
    target = error or DEFAULT_ERROR
    if rough := np.count_nonzero(by_ruin.errors > target):
        notices.append(
            f"{rough} of the ruin factors are uncertain by more than {target:g}, since winning "
            f"gains so little. See the column uncertainty.{request.irm_advice}"
        )
    return Bubble(factors, request.rule.name, by_ruin.method, by_ruin.kind, tuple(notices))


def _factors(request: Request) -> Answer:
    """For each ordered pair, or NaN. The last prize is 0, and the error is that of each factor."""
    (falling, ranks), alike = request.in_falling_order(), request.rule.alike(len(request.stacks))
    if not any(request.prizes):
        return Answer(np.full(len(ranks) * (len(ranks) - 1), nan), nan, FORMULA, "bound")
    # Seats with equal stacks get the very same numbers, from one pair that stands for them all.
    labels = [(stack, seat >= alike) for seat, stack in enumerate(falling.stacks)]
    chosen = {(labels[a], labels[b]): (a, b) for a, b in permutations(range(len(ranks)), 2)}
    pairs, row_of = list(chosen.values()), {both: row for row, both in enumerate(chosen)}
    found = _solved(falling, pairs, "exact") or _solved(falling, pairs) or _sampled(falling, pairs)
    return found.rows([row_of[labels[a], labels[b]] for a, b in permutations(ranks, 2)])


def _outcomes(of_state: Callable[[Seats], Floats], stacks: Seats, pair: Pair) -> list[Floats]:
    """The first player's column now, after winning the all-in, and after losing it."""
    (a, b), change = pair, np.zeros(len(stacks), object)
    change[a], change[b] = (stake := min(stacks[a], stacks[b])), -stake
    return [of_state(tuple(stacks + sign * change))[:, a] for sign in (0, 1, -1)]


def _ratio(loss: Floats, gain: Floats, gain_error: Floats) -> Floats:
    return np.maximum(loss / np.where(gain > _CLEAR_OF_ZERO * gain_error, gain, nan), 0.0)


def _solved(request: Request, pairs: list[Pair], method: Kind | None = None) -> Answer | None:
    """Each outcome is priced as a deal is. None if that needs sampling, or misses the error."""
    target, answers = request.error or DEFAULT_ERROR, []
    # A factor divides by a gain of a few hundredths of the pool, so equities need a smaller error.
    table = replace(request, method=method, error=target / 30, quick_only=True)

    @cache
    def priced(state: Seats) -> Floats:
        answers.append(found := equities(replace(table, stacks=state), request.prizes))
        return np.hstack([found.values, found.errors]).T

    try:
        outcomes = np.array([_outcomes(priced, request.stacks, pair) for pair in pairs])
    except work.OutOfReachError:
        return None
    (now, won, lost), (now_error, won_error, lost_error) = outcomes.T
    values = _ratio(now - lost, won - now, now_error + won_error)
    errors = (now_error + lost_error + values * (now_error + won_error)) / (won - now)
    if method != "exact" and not (errors <= target).all():
        return None
    return Answer(values, errors, max(answers, key=lambda x: x.errors.max()).method, "estimate")


def _sampled(request: Request, pairs: list[Pair]) -> Answer:
    """The three outcomes of an all-in are played with the same draws, so most noise cancels."""
    from oddsbase.ruin.sampled.games import Tally, error_left
    from oddsbase.ruin.sampled.methods import PayoffSampler

    stacks, target = request.stacks, request.error or DEFAULT_ERROR
    # An average stack is worth a few hundredths of the pool, so this keeps the bias small.
    sampler, tally = PayoffSampler(request, target / 100), Tally(len(pairs), 2)
    simulator, sampler.batch = sampler.simulator, min(sampler.batch, 6_400_000 // len(stacks) ** 3)
    # The limit's bias changes smoothly with the stacks, so a small stake sees little of it.
    stakes = np.take(stacks, pairs).min(axis=1) / np.mean(stacks)
    allowances = simulator.allowance * np.minimum(stakes, 1)

    def errors(of_loss: float, of_gain: Floats | float) -> Floats:
        """The standard error and the allowance of a weighted sum of the loss and the gain."""
        size = np.hypot(of_loss, of_gain)
        rare = 0.3 * size / tally.games  # for an outcome that no game has had
        return np.array([np.hypot(tally.error(of_loss, of_gain), rare), allowances * size])

    wanted, first = np.ones(len(pairs)), 0  # batches for each pair
    while len(unfinished := np.flatnonzero(wanted)):
        began, played = simulator.work, cache(partial(sampler.payoffs, first=first))
        for row in unfinished:
            now, won, lost = _outcomes(played, stacks, pairs[row])
            tally.add(np.hstack([now - lost, won - now]), row)
        (loss, gain), first = tally.means.T, first + sampler.batch
        values = _ratio(loss, gain, np.hypot(*errors(0, 1)))
        noise, bias = errors(1, -values) / gain
        aims = [target] if request.error else [x for x, most in _AIMS if simulator.work < most]
        if not aims:
            break
        batches = tally.games / sampler.batch
        more = np.maximum((noise / error_left(aims[0], bias)) ** 2 - 1, 0) * batches
        wanted = np.where(np.isnan(values), batches < 64, more)  # a gain near 0 gets 64 batches
        if request.error:
            request.require_few_games((simulator.work - began) / len(unfinished) * wanted.sum())
    return Answer(values, np.hypot(noise, bias), "sampling", "standard_error")
