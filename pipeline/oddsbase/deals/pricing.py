"""A deal at a final table: ruin equity beside ICM and the chip chop, in rounded money."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from fractions import Fraction
from itertools import pairwise

from oddsbase.deals.equity import equities
from oddsbase.deals.money import apportion
from oddsbase.errors import InputError
from oddsbase.notation import amount_text
from oddsbase.ruin.answers import FORMULA, Equities, UncertaintyKind
from oddsbase.ruin.request import (
    Amount,
    ModelChoice,
    check_sampling,
    checked_model,
    checked_request,
    exact_amount,
    exact_amounts,
)
from oddsbase.ruin.rules import ICM

MAX_RUIN_PLAYERS = 10
MAX_PRIZE = 10**15
MAX_DECIMALS = 18

_NOTABLE_ERROR = 1e-3


@dataclass(frozen=True)
class Share:
    """What one player gets by each way of dealing."""

    ruin_equity: Decimal | None
    """The mean prize if the game were played out under the model. None past ten players."""
    icm_equity: Decimal
    chip_chop: Decimal
    """The lowest prize each, and the rest in proportion to the chips."""
    gap: Decimal | None
    """ICM minus ruin equity."""
    uncertainty: float
    """Of the ruin equity before it is rounded, in money."""


@dataclass(frozen=True)
class Deal:
    """Each player's share, in the order given. Each kind of share adds up to the pool."""

    shares: tuple[Share, ...]
    pool: Decimal
    """The prizes still to be paid, less the hold-back."""
    method: str
    uncertainty_kind: UncertaintyKind
    notices: tuple[str, ...]
    """What the players should know before they agree."""


def deal(
    stacks: Iterable[Amount],
    prizes: Iterable[Amount],
    *,
    model: ModelChoice = "tower",
    bet: Amount = 1,
    hold_back: Amount = 0,
    round_to: Amount = 0.01,
    error: float | None = None,
    seed: int = 0,
) -> Deal:
    """Price a deal by ruin equity, ICM and the chip chop.

    `prizes` run from first place down. A stack of 0 has just gone out. `hold_back` comes off first
    prize, to be played for. `error` is a part of the pool. The other options are as in
    `ruin_places`.
    """
    chips, unit = exact_amounts(stacks, "stack"), exact_amount(round_to, "rounding unit")
    if len(chips) < 2 or not any(chips):
        raise InputError("A deal needs at least two stacks, and one of them must have chips.")
    if unit == 0:
        raise InputError("The rounding unit must be more than 0, such as 0.01 or 100.")
    paid, notices = _still_to_pay(prizes, len(chips), exact_amount(hold_back, "hold-back"))
    places = _decimal_places([*paid, unit])
    ticks, step = [int(prize * 10**places) for prize in paid], int(unit * 10**places)
    live = [seat for seat, stack in enumerate(chips) if stack]
    playing, settled = ticks[: len(live)], ticks[len(live) :]
    if settled:
        notices.append("A stack of 0 has just gone out, and takes the lowest prize still unpaid.")
    if len(live) > MAX_RUIN_PLAYERS:
        notices.append(
            f"Ruin equity needs at most {MAX_RUIN_PLAYERS} players, so it is left empty."
        )
    weights, by_ruin, by_icm = _equities([chips[i] for i in live], playing, model, bet, error, seed)

    def seated(values: Sequence[float], most: int = max(playing)) -> list[int]:
        won = iter(apportion(values, weights, sum(playing), step, (min(playing), most)))
        out = iter(_shared_evenly(settled, step))
        return [next(won if stack else out) for stack in chips]

    def money(amount: int) -> Decimal:
        return Decimal(f"{amount}e-{places}")

    rest, total = sum(playing) - min(playing) * len(live), sum(weights)
    chop = seated([min(playing) + rest * weight / total for weight in weights], sum(playing))
    if max(chop) > max(ticks):
        notices.append(
            f"The chip chop gives the leader {money(max(chop)):,f}, which is more than first prize."
        )
    answer = by_ruin or by_icm
    if error is None and max(answer.uncertainty) > _NOTABLE_ERROR * sum(ticks):
        notices.append(
            f"Ruin equity is uncertain by {max(answer.uncertainty) / sum(ticks):.2%} of the pool. "
            "Ask for less error, such as --error 0.05%, for a closer answer."
        )
    errors = dict(zip(live, answer.uncertainty, strict=True))
    ruin = seated(by_ruin.values) if by_ruin else None
    shares = tuple(
        Share(
            ruin_equity=money(ruin[seat]) if ruin else None,
            icm_equity=money(icm),
            chip_chop=money(chop[seat]),
            gap=money(icm - ruin[seat]) if ruin else None,
            uncertainty=errors.get(seat, 0.0) / 10**places,
        )
        for seat, icm in enumerate(seated(by_icm.values))
    )
    return Deal(shares, money(sum(ticks)), answer.method, answer.uncertainty_kind, tuple(notices))


def icm_equities(stacks: Iterable[Amount], prizes: Iterable[Amount]) -> tuple[float, ...]:
    """Each player's mean prize under the Independent Chip Model, unrounded."""
    request = checked_request(stacks, "icm", 1, None, 0)
    paid = [*map(float, exact_amounts(prizes, "prize")), *[0.0] * len(request.stacks)]
    return equities(request, paid[: len(request.stacks)]).values


def _equities(
    chips: list[Fraction],
    ticks: list[int],
    model: ModelChoice,
    bet: Amount,
    error: float | None,
    seed: int,
) -> tuple[Sequence[int], Equities | None, Equities]:
    """The live stacks as whole numbers, and their equities by ruin and by ICM."""
    prizes = [float(prize) for prize in ticks]
    if len(chips) == 1:
        checked_model(model, exact_amount(bet, "bet"))
        check_sampling(error, seed)
        won = Equities((prizes[0],), FORMULA, (0.0,), "bound")
        return [1], won, won
    request = checked_request(chips, model, bet, error, seed, whole_chips=False)
    by_icm = equities(replace(request, rule=ICM), prizes)
    by_ruin = equities(request, prizes) if len(chips) <= MAX_RUIN_PLAYERS else None
    return request.stacks, by_ruin, by_icm


def _still_to_pay(
    given: Iterable[Amount], players: int, hold_back: Fraction
) -> tuple[list[Fraction], list[str]]:
    """One prize for each player, with the hold-back taken off, and any notices."""
    prizes, notices = exact_amounts(given, "prize"), []
    if not any(prizes):
        raise InputError("There is nothing to share: give at least one prize above 0.")
    for better, worse in pairwise(prizes):
        if worse > better:
            raise InputError(
                f"Prizes run from first place down, but {amount_text(worse)} comes after "
                f"{amount_text(better)}. Put the largest first."
            )
    if prizes[0] > MAX_PRIZE:
        raise InputError(f"A prize is limited to {MAX_PRIZE:,}. Use a larger unit of money.")
    if hold_back > prizes[0]:
        raise InputError(
            f"The hold-back of {amount_text(hold_back)} comes off first prize, which is only "
            f"{amount_text(prizes[0])}. Hold back less."
        )
    if gone := sum(1 for prize in prizes[players:] if prize):
        which = f"Prizes {players + 1} to {players + gone} are"
        if gone == 1:
            which = "Third prize is" if players == 2 else f"Prize {players + 1} is"
        notices.append(f"{which} already paid, since only {players} players are left.")
    paid = [prizes[0] - hold_back, *prizes[1:], *[Fraction(0)] * players][:players]
    if paid[0] < paid[1]:
        notices.append("The hold-back leaves first prize below second, so more chips may get less.")
    return paid, notices


def _decimal_places(amounts: Sequence[Fraction]) -> int:
    denominator = math.lcm(*(amount.denominator for amount in amounts))
    for places in range(MAX_DECIMALS + 1):
        if 10**places % denominator == 0:
            return places
    raise InputError(f"Money is limited to {MAX_DECIMALS} decimal places. Round the prizes.")


def _shared_evenly(prizes: list[int], unit: int) -> list[int]:
    if not prizes:
        return []
    even = [sum(prizes) / len(prizes)] * len(prizes)
    return apportion(even, [0] * len(prizes), sum(prizes), unit, (min(prizes), max(prizes)))
