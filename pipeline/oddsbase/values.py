"""The numbers that callers give, checked and made exact."""

import sys
from decimal import Decimal
from fractions import Fraction
from numbers import Integral, Rational, Real

from oddsbase.errors import InputError
from oddsbase.notation import parse_number

Number = Fraction | Decimal | float | int | str


def exact(value: Number, what: str) -> Fraction:
    """The value as a fraction. A float counts as it is written, so 0.35 is 7/20."""
    if isinstance(value, Fraction):
        return value
    if isinstance(value, bool) or not isinstance(value, str | Decimal | Real):
        raise InputError(f"The {what} must be a number, not {type(value).__name__}.")
    if isinstance(value, str):
        return parse_number(value, what)
    if isinstance(value, Rational):
        return Fraction(int(value.numerator), int(value.denominator))
    decimal = Decimal(str(value))
    if not decimal.is_finite() or abs(decimal.adjusted()) > 1000:
        raise InputError(f"The {what} must be a finite number of ordinary size, not {value}.")
    return Fraction(decimal)


def exact_probability(value: Number) -> Fraction:
    chance = exact(value, "probability")
    if not 0 <= chance <= 1:
        raise InputError("A probability must be between 0 and 1. Write it like 0.35, 35% or 7/20.")
    return chance


def for_display(value: Fraction | None, exact: bool = False) -> Fraction | float | None:
    """A float, unless fractions are asked for or the value is beyond a float's range."""
    if value is None or exact:
        return value
    fits = value == 0 or sys.float_info.min <= abs(value) <= sys.float_info.max
    return float(value) if fits else value


def checked_int(value: object, what: str, low: int, high: int) -> int:
    if isinstance(value, bool) or not isinstance(value, Integral) or not low <= int(value) <= high:
        raise InputError(f"The {what} must be a whole number from {low:,} to {high:,}.")
    return int(value)
