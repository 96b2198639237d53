"""How much of each table a build is asked for."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from oddsbase.snakes.game import DEFAULT_GAMES, Game

SMALLEST_TOTAL = 3


@dataclass(frozen=True)
class Bound:
    """A setting that says how far a table goes. Declare it in the table's own file.

    Its `name` is the config's key. Give the bound to `ByTotal`, which reads its value.
    """

    name: str
    description: str
    default: int
    limit: int
    least: int = SMALLEST_TOTAL

    def __call__(self, scope: "Scope") -> int:
        return 0 if scope.is_empty else int(scope.bounds.get(self.name, self.default))


@dataclass(frozen=True)
class Extras:
    """A repeatable setting that names single totals past a table's bound."""

    name: str
    description: str
    limit: int
    least: int = SMALLEST_TOTAL

    def __call__(self, scope: "Scope") -> tuple[int, ...]:
        return tuple(scope.bounds.get(self.name, ()))


MAX_TOTAL = Bound("max_total", "The largest total, in every tower table", 300, 10_000)


@dataclass(frozen=True)
class Scope:
    bounds: Mapping[str, Any] = field(default_factory=dict)
    """The value of each `Bound` and `Extras` that was set."""
    games: tuple[Game, ...] = DEFAULT_GAMES
    redefined: tuple[Game, ...] = ()
    """Games that aren't asked for, but whose boards and rules replace any of the same names."""
    is_empty: bool = False

    @property
    def max_total(self) -> int:
        return MAX_TOTAL(self)

    def capped_bounds(self) -> Iterator[str]:
        """A sentence for each largest total that was set above `max_total`."""
        for name, value in self.bounds.items():
            if name.endswith("_total") and isinstance(value, int) and value > self.max_total:
                yield f"{name} is {value:,}, but max_total caps it at {self.max_total:,}."

    def nothing_new(self) -> "Scope":
        """The scope of a table that `--only` leaves out: only redefined games change in it."""
        return Scope(games=(), redefined=self.games, is_empty=True)
