"""Numbers as text, both ways. `scan_number` reads every number that a user gives."""

import re
import unicodedata
from decimal import Decimal
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple

from oddsbase.errors import InputError

MAX_NUMBER_LENGTH = 1000

SCALES = {"k": 3, "thousand": 3, "m": 6, "mm": 6, "mil": 6, "mio": 6, "million": 6}
SCALES |= {"b": 9, "bn": 9, "billion": 9}
CURRENCY = r"(?:(?:us|ca?|au?|r|t)?[$€£¥₹]|usd|eur|gbp|cad|aud|chf)"
SUFFIX = rf"(?:%|bbs?|big blinds?|chips?|{'|'.join(SCALES)})"
NUMBER = re.compile(
    rf"'?(?P<sign>[-+]?) ?{CURRENCY}? ?(?P<late_sign>-?)(?P<digits>\.?\d(?:[\d.,'_ ]*\d)?)\.?"
    rf"(?:e(?P<power>[-+]?\d{{1,3}}))? ?(?P<scale>{'|'.join(SCALES)})?? ?"
    rf"(?:(?P<percent>%)|(?P<blinds>bbs?|big blinds?)|{CURRENCY}|chips?)?",
    re.ASCII,
)
GROUPED = re.compile(r"\d+|[1-9]\d{0,2}([.,'_ ])\d{3}(?:\1\d{3})*|[1-9]\d?(?:,\d\d)+,\d{3}")


class ScannedNumber(NamedTuple):
    """A number as it was written, before its decimal mark is known."""

    readings: dict[str, Fraction]
    """Its value under each decimal mark with which it makes sense, the point first."""
    digits: str
    is_scaled: bool
    """Whether it has an exponent, or a suffix such as `k`."""
    unit: str
    """`%`, `bb` or nothing. It leaves the value as it is."""

    @property
    def is_ambiguous(self) -> bool:
        return len(set(self.readings.values())) > 1 and not self.is_scaled


@lru_cache(maxsize=4096)  # a long sheet repeats its prizes
def scan_number(text: str) -> ScannedNumber | None:
    """The readings of `-1,250`, `3,50`, `67.6M`, `$10 000`, `6.76e7`, `35%` or `45bb`, if any."""
    plain = unicodedata.normalize("NFKC", text).replace("−", "-").replace("’", "'")
    plain = plain.strip(" \t\n\u200b\u200e\u200f\ufeff").lower()
    match = NUMBER.fullmatch(plain) if len(plain) <= MAX_NUMBER_LENGTH else None
    if not match or (match["sign"] and match["late_sign"]):
        return None
    power = int(match["power"] or 0) + SCALES.get(match["scale"], 0)
    sign = match["sign"] or match["late_sign"]
    readings = {}
    for mark in ".,":
        whole, _, decimals = match["digits"].partition(mark)
        if GROUPED.fullmatch(whole or "0") and (decimals.isdigit() or not decimals):
            whole = re.sub(r"\D", "", whole)
            readings[mark] = Fraction(f"{sign}{whole}.{decimals}0e{power}")
    unit = "bb" if match["blinds"] else match["percent"] or ""
    is_scaled = bool(match["scale"] or match["power"])
    return ScannedNumber(readings, match["digits"], is_scaled, unit) if readings else None


def parse_number(text: str, what: str = "number") -> Fraction:
    """Read `0.35`, `35%`, `7/20` or `1,000` exactly. Where either mark fits, it is the point."""
    if len(text) > MAX_NUMBER_LENGTH:
        raise InputError(f"The {what} is longer than the limit of {MAX_NUMBER_LENGTH} characters.")
    top, slash, bottom = text.partition("/")
    above, below = scan_number(top), scan_number(bottom if slash else "1")
    if not (above and below) or "bb" in (above.unit, below.unit) or (slash and above.unit):
        raise InputError(f"{text.strip()!r} is not a {what}. Write it like 0.35, 35% or 7/20.")
    value, divisor = (next(iter(side.readings.values())) for side in (above, below))
    if divisor == 0:
        raise InputError(f"The {what} {text.strip()!r} divides by zero.")
    return value / divisor / (100 if above.unit or below.unit else 1)


def whole_number(text: str) -> int | None:
    """The whole number in `1,000`, `10k` or `16.0`, if it is one. `1.000` may be 1 or 1,000."""
    number = scan_number(text)
    if not number or number.unit or re.fullmatch(r"[1-9]\d{0,2}\.000", number.digits):
        return None
    value = next(iter(number.readings.values()))
    return int(value) if value.denominator == 1 else None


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
