"""The one kind of answer that every method gives. `solve` turns it into the public results."""

import math
from dataclasses import dataclass, replace
from decimal import Context, Decimal
from fractions import Fraction
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from oddsbase.markov import Floats
from oddsbase.ruin.request import Request

UncertaintyKind = Literal["bound", "estimate", "standard_error"]
Number = float | Fraction | Decimal
"""A float, unless fractions or a number of digits were asked for."""

FORMULA, FRACTIONS = "formula", "fractions"
TAIL = 1e-15
"""A distribution of the rounds ends when less than this is left."""

_ARRAYS = "errors", "standard_errors", "allowances", "unreached"


@dataclass
class Answer:
    """Values and their errors. The question decides what the rows and columns are.

        places     a row a player     a column a place
        equities   a row a player     the mean prize
        orders     a row an order     its chance, with the orders as `permutations` lists them
        rounds     one row            the mean and the variance
        winners    a row a player     the chance of winning, and the mean rounds then (or NaN)

    The other arrays may be given in any shape that broadcasts to that of `values`.
    """

    values: NDArray[Any]
    """Floats, or objects among which the exact values are Fractions."""
    errors: Any
    method: str
    kind: UncertaintyKind
    games: int | None = None
    """How many were sampled. The next three fields are a sample's."""
    standard_errors: Any = 0.0
    allowances: Any = 0.0
    """For bias, which more games wouldn't remove."""
    unreached: Any = False
    """Whether no game had the outcome."""
    distribution: Floats | None = None
    """For rounds, if asked for: the chances of 1, 2, … rounds."""

    def __post_init__(self) -> None:
        for name in _ARRAYS:
            setattr(self, name, np.full(self.values.shape, getattr(self, name)))

    def rows(self, chosen: list[int]) -> "Answer":
        return replace(self, **{name: getattr(self, name)[chosen] for name in ("values", *_ARRAYS)})

    def set_known(self, cells: Any, values: Any) -> None:
        """Put in values that have no error."""
        self.values[cells] = values
        for name in _ARRAYS:
            getattr(self, name)[cells] = 0


def averaged_over_equal_stacks(request: Request, rows: Floats) -> Floats:
    alike = request.rule.alike(len(rows))
    # A seat that the rule tells apart gets a negative label of its own.
    labels = np.array([*request.stacks[:alike], *range(alike - len(rows), 0)])
    return np.array([rows[labels == label].mean(axis=0) for label in labels])


def normalised(request: Request, values: Floats) -> Floats:
    """Make approximate values obey what is known of the true ones.

    Equal stacks get equal rows. Chances add up to 1, and a fair win is the share of chips.
    """
    values = averaged_over_equal_stacks(request, values)
    if request.question != "places":
        return values
    if not request.rule.fair:
        return np.asarray(values / values.sum(axis=1, keepdims=True))
    shares, rest = np.array(request.shares, float), np.maximum(values[:, 1:], 0)
    rest[:, 0] += 1e-30  # so that no row is empty
    for _ in range(200):  # Sinkhorn's scaling of columns and rows in turn
        rest /= rest.sum(axis=0)
        rest *= ((1 - shares) / rest.sum(axis=1))[:, None]
    return np.column_stack([shares, np.where(rest < 1e-24, 0, rest)])


def rounded(request: Request, found: Answer) -> Answer:
    """Fractions become floats or Decimals, as was asked, and their errors gain the rounding."""
    if request.exact or found.values.dtype != object:
        return found
    values, errors = found.values.copy(), found.errors.copy()
    divide = Context(prec=int(request.digits or 1)).divide
    for at, true in np.ndenumerate(found.values):
        if isinstance(true, Fraction):
            values[at] = divide(*true.as_integer_ratio()) if request.digits else float(true)
            if moved := max(abs(form - true) for form in _forms(values.item(at))):
                errors[at] = rounded_up(Fraction(errors[at]) + moved)
    return replace(found, values=values, errors=errors)


def rounded_up(error: Fraction) -> float:
    """The least float that isn't below an error, either as it is or as it is printed."""
    nearest = float(error)
    while min(_forms(nearest)) < error:
        nearest = math.nextafter(nearest, math.inf)
    return nearest


def _forms(number: Number) -> list[Fraction]:
    """A float is printed as the shortest decimal that stands for it, which is another number."""
    return [Fraction(number), Fraction(repr(number) if isinstance(number, float) else number)]
