"""A question about a game of ruin, checked once for every method."""

import math
from collections.abc import Iterable, Mapping, Set
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from numbers import Rational, Real
from typing import TYPE_CHECKING, Any, TypeAlias

from oddsbase.errors import InputError, unknown
from oddsbase.notation import amount_text
from oddsbase.ruin.rules import MODELS, named_model
from oddsbase.values import whole

if TYPE_CHECKING:
    from oddsbase.ruin.custom import BettingRule, Round

Amount = float | Fraction | Decimal
ModelChoice: TypeAlias = "str | BettingRule | Round"

MAX_STACK = 10**14
MAX_ORDER_PLAYERS = 8
SCALE_FREE = ("brownian", "icm")
"""The models that have no bets, so that only the stacks' proportions matter."""


@dataclass(frozen=True)
class Request:
    """The stacks and the bet are whole numbers, in the largest unit that changes nothing."""

    stacks: tuple[int, ...]
    model: ModelChoice
    bet: int
    error: float | None
    seed: int

    @property
    def is_three_towers(self) -> bool:
        return len(self.stacks) == 3 and self.model in ("tower", "brownian")

    @property
    def is_duel(self) -> bool:
        """Two players in a fair game, which each wins with their share of the chips."""
        return len(self.stacks) == 2 and isinstance(self.model, str)

    @property
    def options(self) -> dict[str, Any]:
        """What `general` takes besides the stacks."""
        return {"model": self.model, "bet": self.bet, "error": self.error, "seed": self.seed}


def checked_request(
    stacks: Iterable[Amount],
    model: ModelChoice,
    bet: Amount,
    error: float | None,
    seed: int,
    *,
    whole_chips: bool = True,
) -> Request:
    chips, stake = exact_amounts(stacks, "stack"), exact_amount(bet, "bet")
    model = checked_model(model, stake)
    if len(chips) < 2:
        raise InputError(f"A game needs at least two stacks, not {len(chips)}.")
    if not all(chips):
        raise InputError("Each stack must be more than 0. Leave out the players who are out.")
    check_sampling(error, seed)
    counts_chips = model == "uniform" or not isinstance(model, str)
    if counts_chips or (whole_chips and model not in SCALE_FREE):
        for amount in (*chips, stake):
            if amount.denominator != 1:
                raise InputError(
                    f"Stacks and bets are whole numbers of chips, and {amount_text(amount)} isn't. "
                    "If these are big blinds, give the chips, with the big blind as the bet."
                )
    has_bet = isinstance(model, str) and model in MODELS and MODELS[model].bet is not None
    amounts = [*chips, stake] if has_bet else chips
    scale = math.lcm(*(amount.denominator for amount in amounts))
    counts = [amount.numerator * (scale // amount.denominator) for amount in amounts]
    unit = 1 if counts_chips else math.gcd(*counts)
    counts = [amount // unit for amount in counts]
    if max(*chips, stake) > MAX_STACK or (max(counts) > MAX_STACK and model not in SCALE_FREE):
        raise InputError(
            f"Stacks and bets are limited to {MAX_STACK:,} of their smallest unit. "
            "Use fewer chips, or fewer decimal places."
        )
    return Request(tuple(counts[: len(chips)]), model, counts[-1] if has_bet else 1, error, seed)


def checked_model(model: ModelChoice, bet: Fraction) -> ModelChoice:
    if bet == 0:
        raise InputError("The bet must be more than 0.")
    if not isinstance(model, str):
        if bet != 1:
            raise InputError("A rule of your own decides each bet, so leave out the bet size.")
        return model
    name = model.strip().lower().replace("_", "-")
    if name not in (*MODELS, *SCALE_FREE):
        raise unknown("model", model, [*MODELS, *SCALE_FREE])
    if name in MODELS and bet != 1:
        named_model(name, bet=2)  # refuses a model that has no bet size
    return name


def check_sampling(error: float | None, seed: int) -> None:
    if error is not None and not (isinstance(error, Real) and 1e-15 <= error <= 0.1):
        raise InputError(f"The error must be from 1e-15 to 0.1, such as 0.0001, not {error!r}.")
    whole(seed, "seed", 0, 2**64 - 1)


def exact_amounts(values: Iterable[Amount], what: str) -> list[Fraction]:
    if isinstance(values, str | bytes | Mapping | Set) or not isinstance(values, Iterable):
        raise InputError(f"Give the {what}s as a list of numbers, not {values!r}.")
    return [exact_amount(value, what) for value in values]


def exact_amount(value: object, what: str) -> Fraction:
    """A number that isn't negative. A float stands for the decimal that it prints as."""
    if isinstance(value, Fraction):
        amount = value
    elif isinstance(value, Rational) and not isinstance(value, bool):
        amount = Fraction(int(value.numerator), int(value.denominator))
    elif isinstance(value, Real | Decimal) and not isinstance(value, bool):
        decimal = value if isinstance(value, Decimal) else Decimal(repr(float(value)))
        if not decimal.is_finite() or (decimal and abs(decimal.adjusted()) > 30):
            raise InputError(f"A {what} must be a finite number of ordinary size, not {value}.")
        amount = Fraction(decimal)
    else:
        raise InputError(f"A {what} must be a number, not {value!r}.")
    if amount.numerator < 0:
        raise InputError(f"A {what} can't be negative, and {amount_text(amount)} is.")
    if max(amount.numerator, amount.denominator).bit_length() > 200:
        raise InputError(f"A {what} is limited to 60 digits.")
    return amount
