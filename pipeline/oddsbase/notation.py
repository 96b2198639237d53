"""Numbers as text, both ways."""

import re
from decimal import Decimal
from fractions import Fraction

from oddsbase.errors import InputError

MAX_NUMBER_LENGTH = 1000

_DECIMAL = r"(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d{1,3})?"
_NUMBER = re.compile(rf"([-+]?)\s*({_DECIMAL})\s*(?:/\s*({_DECIMAL}))?\s*(%?)", re.ASCII)


def parse_number(text: str, what: str = "number") -> Fraction:
    """Read `0.35`, `35%`, `7/20` or `3.5e-1` exactly."""
    if len(text) > MAX_NUMBER_LENGTH:
        raise InputError(f"The {what} is longer than the limit of {MAX_NUMBER_LENGTH} characters.")
    match = _NUMBER.fullmatch(text.strip().replace("−", "-"))
    if not match:
        raise InputError(f"{text.strip()!r} is not a {what}. Write it like 0.35, 35% or 7/20.")
    sign, top, bottom, percent = match.groups()
    divisor = Fraction(bottom or 1) * (100 if percent else 1)
    if divisor == 0:
        raise InputError(f"The {what} {text.strip()!r} divides by zero.")
    return Fraction(sign + top) / divisor


def fraction_text(value: Fraction) -> str:
    """`3/7`, or `2` for a whole number, however many digits it has."""
    # Decimal isn't subject to Python's limit on printing long integers.
    top = str(Decimal(value.numerator))
    return top if value.denominator == 1 else f"{top}/{Decimal(value.denominator)}"


def amount_text(value: Fraction | int) -> str:
    """`67,600,000` or `142.5`: chips or money, as they are shown back to the user."""
    return f"{Decimal(plain_number(value)):,f}"


def plain_number(value: Fraction | int) -> int | Decimal:
    """A whole number as an int, and any other as a Decimal."""
    return int(value) if value.denominator == 1 else Decimal(value.numerator) / value.denominator
