"""Chips and money as people type them: `67.6M`, `326,800k`, `67.600.000`, `$10,000`, `50%`."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from fractions import Fraction
from itertools import pairwise
from typing import NamedTuple

from oddsbase.errors import InputError

MAX_AMOUNT_LENGTH = 60
SHELL_HINT = "Shells drop an unquoted $ and the digit after it: leave $ out, or use single quotes."

_SCALES = {"k": 3, "thousand": 3, "m": 6, "mm": 6, "mil": 6, "mio": 6, "million": 6}
_SCALES |= {"b": 9, "bn": 9, "billion": 9}
_CURRENCY = r"(?:(?:us|ca?|au?|r|t)?[$€£¥₹]|usd|eur|gbp|cad|aud|chf)"
_SUFFIX = "|".join(["%", *_SCALES])
_AMOUNT = re.compile(
    rf"'?(?P<sign>[-+]?) ?{_CURRENCY}? ?(?P<late_sign>-?)(?P<digits>\.?\d(?:[\d.,'_ ]*\d)?)\.?"
    rf"(?:e(?P<power>[-+]?\d{{1,2}}))? ?(?P<suffix>{_SUFFIX})? ?(?:{_CURRENCY}|chips?)?",
    re.ASCII,
)
_GROUPED = re.compile(r"\d+|[1-9]\d{0,2}([.,'_ ])\d{3}(?:\1\d{3})*|[1-9]\d?(?:,\d\d)+,\d{3}")
_EITHER_WAY = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")
_MANGLED = re.compile(rf"0\d.*|0?,\d{{3}}.*|{_SUFFIX}|", re.IGNORECASE)


class Prizes(NamedTuple):
    amounts: list[Fraction]
    in_percent: bool


def is_amount(text: str) -> bool:
    """Whether the text can be read as an amount, in some country."""
    match = _match(text)
    return bool(match and _readings(match["digits"]))


def decimal_mark(texts: Iterable[str], default: str | None = None) -> str | None:
    """The decimal mark that these amounts show themselves to use, if they agree on one."""
    shown = set()
    for text in texts:
        if ("." in text or "," in text) and (match := _match(text)):
            readings = _readings(match["digits"])
            shown |= set(readings) if len(readings) == 1 else set()
    return default if not shown else shown.pop() if len(shown) == 1 else None


def parse_amount(
    text: str, what: str, mark: str | None = None, *, percent: bool = False
) -> Fraction:
    """One amount. `mark` is the decimal mark, if known. A percentage is read as its number."""
    if text.isascii() and text.isdigit() and len(text) <= MAX_AMOUNT_LENGTH:
        return Fraction(int(text))
    shown, match = repr(text.strip()[:MAX_AMOUNT_LENGTH]), _match(text)
    readings = _readings(match["digits"]) if match else {}
    if not match or not readings or (match["suffix"] == "%" and not percent):
        raise InputError(f"{shown} is not a {what}. Write it like 1500, 67,600,000 or 67.6M.")
    if match["sign"] == "-" or match["late_sign"]:
        raise InputError(f"A {what} can't be negative, and {shown} is.")
    digits = match["digits"]
    if mark is None and "." in digits and _EITHER_WAY.fullmatch(digits) and not match["suffix"]:
        raise InputError(
            f"The {what} {shown} is ambiguous. Write {digits.replace('.', '')} if the point marks "
            f"thousands, or {digits}0 if it marks decimals."
        )
    value = Fraction(readings.get(mark or ".") or next(iter(readings.values())))
    return value * Fraction(10) ** (int(match["power"] or 0) + _SCALES.get(match["suffix"], 0))


def typed_amounts(texts: Sequence[str], what: str, *, percent: bool = False) -> list[Fraction]:
    """Amounts from a command line, where a shell may have been at them."""
    texts = [text.strip() for text in texts]
    for text in texts:
        if _MANGLED.fullmatch(text):
            raise InputError(f"{text!r} is not a whole {what}. {SHELL_HINT}")
        if what == "stack" and re.fullmatch(r"\d+(,\d\d?)+|\d+(/\d+)+", text):
            raise InputError(
                f"{text!r} is not a stack. Put spaces between stacks, and a point before decimals."
            )
    texts = [text.removesuffix(",") for text in texts]
    mark = decimal_mark(texts)
    return [parse_amount(text, what, mark, percent=percent) for text in texts]


def parse_prizes(text: str) -> Prizes:
    """A list such as `50/30/20`, `50,30,20`, `50% 30% 20%` or `$10,000, $6,000`."""
    parts = _split_prizes(text.strip())
    percents = {part.strip().endswith("%") for part in parts if part.strip() != "0"}
    amounts = typed_amounts(parts, "prize", percent=True)
    if not any(amounts):
        raise InputError(f"Every prize in {text.strip()!r} is 0. {SHELL_HINT}")
    if len(percents) > 1:
        raise InputError("Give every prize as a percentage, or none: 50%/30%/20% or 500/300/200.")
    return Prizes(amounts, percents == {True})


def _split_prizes(text: str) -> list[str]:
    if re.search(r"[/;|]", text):
        return re.split(r"[/;|]", text)
    text = re.sub(rf"(?i)({_CURRENCY}) (?=\d)", r"\1", text) if not text[:1].isdigit() else text
    text = re.sub(rf"(?i)(?<=\d) (?=(?:{_SUFFIX}|{_CURRENCY})(?:[ ,]|$))", "", text)
    if " " in text:
        return [part for part in re.split(r",? +", text) if part != ","]
    if _MANGLED.fullmatch(text):
        return [text]
    parts = text.split(",")
    is_list = len(parts) > 1 and all(is_amount(x) and not _MANGLED.fullmatch(x) for x in parts)
    match = _match(text)
    if not (match and "." in _readings(match["digits"])):  # not one number, grouped by commas
        if len(parts) > 1 and not is_list:
            raise InputError(f"Can't split {text!r} into prizes. Use slashes: 10,000/6,000/4,000.")
        return parts if is_list else [text]
    if is_list:
        values = [parse_amount(part, "prize", ".", percent=True) for part in parts]
        if all(better >= worse for better, worse in pairwise(values)):
            raise InputError(
                f"The prizes {text!r} are ambiguous. Write {'/'.join(parts)} for {len(parts)} "
                f"prizes, or {''.join(parts)} for one."
            )
    return [text]


def _match(text: str) -> re.Match[str] | None:
    if len(text) > MAX_AMOUNT_LENGTH:
        return None
    plain = unicodedata.normalize("NFKC", text).replace("−", "-").replace("’", "'")
    return _AMOUNT.fullmatch(plain.strip(" \t\u200b\u200e\u200f\ufeff").lower())


def _readings(digits: str) -> dict[str, str]:
    """The plain number, for each decimal mark under which the digits make sense."""
    readings = {}
    for mark in ".,":
        whole, _, decimals = digits.partition(mark)
        if _GROUPED.fullmatch(whole or "0") and (decimals.isdigit() or not decimals):
            readings[mark] = re.sub(r"\D", "", whole or "0") + "." + (decimals or "0")
    return readings
