"""Which digits a reader is shown: ten at most, and none far below the uncertainty."""

import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from decimal import ROUND_CEILING, Context, Decimal
from fractions import Fraction
from typing import NamedTuple

from oddsbase.notation import fraction_text, plain_number

TABLE_DIGITS = 10

_UNCERTAINTIES = ("uncertainty", "standard_error", "bias_allowance")


class Cell(NamedTuple):
    text: str
    is_number: bool


@dataclass(frozen=True)
class Rounding:
    """How a result's columns are shown. Any that it doesn't name has ten digits at most."""

    money: Collection[str] = ()
    """These get thousands separators."""
    errors: Mapping[str, str] = field(default_factory=dict)
    """For each approximate column, the column of its error."""
    has_uncertainty: bool = False
    """Whether the row has an `uncertainty`, which its `uncertainty_kind` may call a `bound`."""

    @classmethod
    def to_uncertainty(cls, columns: Collection[str], money: Collection[str] = ()) -> "Rounding":
        """For a row whose `uncertainty` is that of these columns."""
        return cls(money, dict.fromkeys(columns, "uncertainty"), has_uncertainty=True)

    def is_error(self, name: str) -> bool:
        """An error is shown to two digits."""
        return name in self.errors.values() or (self.has_uncertainty and name in _UNCERTAINTIES)

    def cells(self, columns: Sequence[str], row: Sequence[object]) -> list[Cell]:
        values = dict(zip(columns, row, strict=True))
        texts = [
            self._text(name, value, values.get(self.errors.get(name, "")))
            for name, value in zip(columns, row, strict=True)
        ]
        is_bound = self.has_uncertainty and values.get("uncertainty_kind") == "bound"
        if is_bound and isinstance(bound := values["uncertainty"], float | Decimal):
            # The bound must also hold for the rounded digits beside it.
            moved = (
                abs(Decimal(text.replace(",", "")) - Decimal(value))
                for name, value, text in zip(columns, row, texts, strict=True)
                if self.errors.get(name) == "uncertainty"
                if isinstance(value, float) and math.isfinite(value)
            )
            widened = two_digits_up(Decimal(str(bound)) + max(moved, default=0))
            texts[columns.index("uncertainty")] = _error_text(widened)
        return [Cell(text, _is_number(value)) for text, value in zip(texts, row, strict=True)]

    def _text(self, name: str, value: object, error: object) -> str:
        if self.is_error(name) and isinstance(value, float | Decimal):
            return _error_text(value)
        if name in self.money and isinstance(value, Fraction):
            value = plain_number(value)
        if isinstance(value, float):
            return _float_text(value, error, "," if name in self.money else "")
        if name in self.money and _is_number(value):
            return f"{Decimal(str(value)):,f}"
        return printable(cell_text(value))


UNROUNDED = Rounding()


def cell_text(value: object) -> str:
    """One value, with every digit."""
    if value is None:
        return ""
    if isinstance(value, bool):
        return str(value).lower()
    return fraction_text(value) if isinstance(value, Fraction) else str(value)


def two_digits_up(bound: float | Decimal) -> Decimal:
    """Rounded up, so that it is still a bound."""
    return Context(prec=2, rounding=ROUND_CEILING).create_decimal(bound)


def printable(text: str) -> str:
    """Control characters in a user's text must not reach the terminal."""
    return "".join(c if c.isprintable() else " " for c in text)


def _is_number(value: object) -> bool:
    return isinstance(value, int | float | Decimal | Fraction) and not isinstance(value, bool)


def _error_text(error: float | Decimal) -> str:
    if 100 <= error < 1e15:
        return f"{float(f'{error:.2g}'):,.0f}"
    return f"{float(error):.2g}" if float(error) or not error else f"{error:.2g}"


def _float_text(value: float, error: object, separator: str) -> str:
    """Down to the second digit of the error, but never rounded to a bare 0 or 1."""
    if not value or not math.isfinite(value):
        return f"{value + 0.0:g}"
    size = math.floor(math.log10(abs(value)))
    if isinstance(error, float | Decimal) and 0 < float(error) < math.inf:
        places = 1 - math.floor(math.log10(error))
        for sure in (0, 1):
            if round(value, places) == sure != value and 0 < value < 1:
                places = 1 - math.floor(math.log10(abs(value - sure)))
        if size + places < TABLE_DIGITS:
            if not -4 <= size < 15:
                return f"{value:.{max(size + places, 0)}e}"
            separator = "," if places < 0 else separator  # as its error has
            return f"{round(value, places) + 0:{separator}.{max(places, 0)}f}"
    if separator and size >= TABLE_DIGITS:
        return f"{value:,.0f}"
    return f"{value:{separator}.{TABLE_DIGITS}g}"
