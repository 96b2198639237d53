"""What the ruin solvers return. Each answer says how it was found, and how right it is."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from decimal import Decimal
from fractions import Fraction
from functools import cached_property
from typing import Literal

from oddsbase.notation import plain_number
from oddsbase.results import Record, Result

Number = float | Fraction | Decimal
"""A float, unless fractions or a number of digits were asked for."""
UncertaintyKind = Literal["bound", "estimate", "standard_error"]

FORMULA, FRACTIONS = "formula", "fractions"
TAIL = 1e-15

Outcomes = tuple[tuple[int, ...], ...]


class _Answer(Result):
    """A sample's `uncertainty` is the root of the sum of the squares of two parts.

    Those are `standard_error` and `bias_allowance`, which like `games` are None with no sample.
    No game reached the outcomes in `unreached`. At 95% confidence, the chance of each is under
    `unreached_below`.
    """

    games: int | None
    unreached: Outcomes
    unreached_below: float | None

    @cached_property
    def _missed(self) -> set[tuple[int, ...]]:
        return set(self.unreached)

    def _parts(self, error: float | None, allowance: float | None) -> Record:
        if self.games is None:
            return {}
        return {"standard_error": error, "bias_allowance": allowance, "games": self.games}

    def _unreached(self, keys: Mapping[str, tuple[int, ...]]) -> Record:
        """Of a row whose columns have these keys."""
        if self.games is None:
            return {}
        names = " ".join(name for name, key in keys.items() if key in self._missed) or None
        return {"unreached": names, "unreached_below": names and self.unreached_below}


def _accuracy(method: str, uncertainty: float | None, kind: UncertaintyKind) -> Record:
    return {"method": method, "uncertainty": uncertainty, "uncertainty_kind": kind}


@dataclass(frozen=True)
class Places(_Answer):
    """Each player's chance of each place, with the players in the order given."""

    chances: tuple[tuple[Number, ...], ...]
    """`chances[i][0]` is the chance that player i + 1 wins, and `chances[i][-1]` of being last."""
    method: str
    uncertainty: tuple[float, ...]
    """For each player, the largest uncertainty of any of their chances."""
    uncertainty_kind: UncertaintyKind
    standard_error: tuple[float, ...] | None = None
    bias_allowance: tuple[float, ...] | None = None
    games: int | None = None
    unreached: Outcomes = ()
    """By player and place, both from 1."""
    unreached_below: float | None = None
    _stacks: tuple[str, ...] = field(default=(), compare=False)
    """As text, so that `dataclasses.asdict` of floats is JSON."""

    def _records(self) -> list[Record]:
        parts = self.standard_error, self.bias_allowance
        places = {f"place_{n + 1}": n + 1 for n in range(len(self.chances))}
        stacks = [plain_number(Fraction(stack)) for stack in self._stacks]
        return [
            {"player": i + 1, "stack": stacks[i] if stacks else None}
            | dict(zip(places, chances, strict=True))
            | _accuracy(self.method, self.uncertainty[i], self.uncertainty_kind)
            | self._parts(*(part[i] if part else None for part in parts))
            | self._unreached({name: (i + 1, place) for name, place in places.items()})
            for i, chances in enumerate(self.chances)
        ]


@dataclass(frozen=True)
class Orders(_Answer):
    """The chance of each order of going out."""

    chances: Mapping[tuple[int, ...], Number]
    """The key (3, 1, 2) means that player 3 goes out, then 1, and 2 wins."""
    method: str
    uncertainty: float
    """The largest uncertainty of any of the chances."""
    uncertainty_kind: UncertaintyKind
    uncertainties: Mapping[tuple[int, ...], float] = field(default_factory=dict)
    """Each order's own uncertainty, which for a tiny chance may be far below the largest."""
    standard_error: float | None = None
    bias_allowance: float | None = None
    games: int | None = None
    unreached: Outcomes = ()
    unreached_below: float | None = None

    def _records(self) -> list[Record]:
        return [
            {"out_order": ">".join(map(str, order)), "probability": self.chances[order]}
            | _accuracy(self.method, uncertainty, self.uncertainty_kind)
            | self._parts(self.standard_error, self.bias_allowance)
            | self._unreached({"probability": order})
            for order, uncertainty in self.uncertainties.items()
        ]


@dataclass(frozen=True)
class Duration(_Answer):
    """The number of rounds until the first ruin, or until one player is left."""

    mean: Number
    variance: Number
    method: str
    uncertainty: float
    """Of the mean, in rounds."""
    uncertainty_kind: UncertaintyKind
    distribution: tuple[float, ...] | None = None
    """If asked for, the chances of 1, 2, … rounds, until less than 1e-15 is left."""
    standard_error: float | None = None
    bias_allowance: float | None = None
    games: int | None = None

    def _records(self) -> list[Record]:
        if self.distribution is not None:
            return [{"rounds": n, "probability": p} for n, p in enumerate(self.distribution, 1)]
        return [
            {"mean_rounds": self.mean, "var_rounds": self.variance}
            | _accuracy(self.method, self.uncertainty, self.uncertainty_kind)
            | self._parts(self.standard_error, self.bias_allowance)
        ]


@dataclass(frozen=True)
class DurationByWinner(_Answer):
    """The mean length of the whole game given who wins it, with the players in the order given."""

    wins: tuple[Number, ...]
    means: tuple[Number | None, ...]
    """None for a player whom no sampled game saw win, or whose chance is too small for floats."""
    method: str
    uncertainty: tuple[float | None, ...]
    """Of each mean, in rounds."""
    uncertainty_kind: UncertaintyKind
    win_errors: tuple[float, ...]
    """The uncertainty of each chance of winning."""
    standard_error: tuple[float | None, ...] | None = None
    bias_allowance: tuple[float | None, ...] | None = None
    games: int | None = None
    unreached: Outcomes = ()
    """By player, and place 1."""
    unreached_below: float | None = None

    def _records(self) -> list[Record]:
        parts = self.standard_error, self.bias_allowance
        return [
            {"player": i + 1, "win": win, "mean_rounds": self.means[i]}
            | _accuracy(self.method, self.uncertainty[i], self.uncertainty_kind)
            | {"win_error": self.win_errors[i]}
            | self._parts(*(part[i] if part else None for part in parts))
            | self._unreached({"win": (i + 1, 1)})
            for i, win in enumerate(self.wins)
        ]


@dataclass(frozen=True)
class Equities:
    """Each player's mean prize, unrounded, with the players in the order given."""

    values: tuple[float, ...]
    method: str
    uncertainty: tuple[float, ...]
    """For each player, in the units of the prizes."""
    uncertainty_kind: UncertaintyKind
    standard_error: tuple[float, ...] | None = None
    bias_allowance: tuple[float, ...] | None = None
