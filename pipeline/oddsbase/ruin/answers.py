"""What the ruin solvers return. Each answer says how it was found, and how right it is."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from decimal import Decimal
from fractions import Fraction
from typing import Literal

Number = float | Fraction | Decimal
"""A float, unless fractions or a number of digits were asked for."""
UncertaintyKind = Literal["bound", "estimate", "standard_error"]

FORMULA, FRACTIONS = "formula", "fractions"


@dataclass(frozen=True)
class Places:
    """Each player's chance of each place, with the players in the order given."""

    chances: tuple[tuple[Number, ...], ...]
    """`chances[i][0]` is the chance that player i + 1 wins, and `chances[i][-1]` of being last."""
    method: str
    uncertainty: tuple[float, ...]
    """For each player, the largest uncertainty of any of their chances."""
    uncertainty_kind: UncertaintyKind


@dataclass(frozen=True)
class Orders:
    """The chance of each order of going out."""

    chances: Mapping[tuple[int, ...], Number]
    """The key (3, 1, 2) means that player 3 goes out, then 1, and 2 wins."""
    method: str
    uncertainty: float
    """The largest uncertainty of any of the chances."""
    uncertainty_kind: UncertaintyKind
    uncertainties: Mapping[tuple[int, ...], float] = field(default_factory=dict)
    """Each order's own uncertainty, which for a tiny chance may be far below the largest."""


@dataclass(frozen=True)
class Duration:
    """The number of rounds until the first ruin."""

    mean: Number
    variance: Number
    method: str
    uncertainty: float
    """Of the mean, in rounds."""
    uncertainty_kind: UncertaintyKind
    distribution: tuple[float, ...] | None = None
    """If asked for, the chances of 1, 2, … rounds, until less than 1e-15 is left."""


@dataclass(frozen=True)
class Equities:
    """Each player's mean prize, unrounded, with the players in the order given."""

    values: tuple[float, ...]
    method: str
    uncertainty: tuple[float, ...]
    """For each player, in the units of the prizes."""
    uncertainty_kind: UncertaintyKind
