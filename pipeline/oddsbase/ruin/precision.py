"""Fractions as the kind of number that was asked for, with the rounding added to their error."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from decimal import Context, Decimal
from fractions import Fraction
from typing import Any

from oddsbase.errors import InputError
from oddsbase.ruin.answers import Duration, DurationByWinner, Number, Orders, Places
from oddsbase.values import whole

MAX_DIGITS = 10_000


@dataclass(frozen=True)
class Precision:
    """Exact fractions, so many significant digits, or else floats."""

    exact: bool
    digits: int | None

    def __post_init__(self) -> None:
        if self.digits is not None:
            whole(self.digits, "number of digits", 1, MAX_DIGITS)
            if self.exact:
                raise InputError("Ask for exact fractions or for a number of digits, not both.")

    @property
    def beyond_floats(self) -> bool:
        return self.exact or self.digits is not None

    def places(self, found: Places) -> Places:
        pairs = zip(found.chances, found.uncertainty, strict=True)
        rows, errors = zip(*(self._rounded(row, error) for row, error in pairs), strict=True)
        return replace(found, chances=rows, uncertainty=errors)

    def orders(self, found: Orders) -> Orders:
        chances, errors = {}, {}
        for order, chance in found.chances.items():
            chances[order], errors[order] = self._one(chance, found.uncertainty)
        largest = max(errors.values())
        return replace(found, chances=chances, uncertainty=largest, uncertainties=errors)

    def duration(self, found: Duration) -> Duration:
        mean, error = self._one(found.mean, found.uncertainty)
        return replace(found, mean=mean, variance=self._number(found.variance), uncertainty=error)

    def by_winner(self, found: DurationByWinner) -> DurationByWinner:
        wins, win_errors = zip(*map(self._one, found.wins, found.win_errors), strict=True)
        means, errors = zip(*map(self._one, found.means, found.uncertainty), strict=True)
        return replace(found, wins=wins, means=means, uncertainty=errors, win_errors=win_errors)

    def _one(self, value: Any, error: Any) -> tuple[Any, Any]:
        (rounded,), error = self._rounded([value], error)
        return rounded, error

    def _rounded(self, values: Iterable[Number], error: float) -> tuple[tuple[Number, ...], float]:
        pairs = [(value, self._number(value)) for value in values]
        slip = max((_slip(old, new) for old, new in pairs if isinstance(old, Fraction)), default=0)
        return tuple(new for _, new in pairs), up(Fraction(error) + slip) if slip else error

    def _number(self, value: Number) -> Number:
        if self.exact or not isinstance(value, Fraction):
            return value
        if self.digits is None:
            return float(value)
        context = Context(prec=int(self.digits))
        return context.divide(Decimal(value.numerator), Decimal(value.denominator))


FLOATS = Precision(exact=False, digits=None)


def _forms(number: Number) -> list[Fraction]:
    """A float is printed as the shortest decimal that stands for it, which is another number."""
    return [Fraction(number), Fraction(repr(number) if isinstance(number, float) else number)]


def _slip(true: Fraction, given: Number) -> Fraction:
    return max(abs(form - true) for form in _forms(given))


def up(error: Fraction) -> float:
    """The least float that isn't below an error, either as it is or as it is printed."""
    nearest = float(error)
    while min(_forms(nearest)) < error:
        nearest = math.nextafter(nearest, math.inf)
    return nearest
