"""A real table: the stacks at some moment, and how each player went on to finish."""

from collections.abc import Iterable
from dataclasses import dataclass
from fractions import Fraction

from oddsbase.errors import InputError
from oddsbase.ruin.request import Amount, exact_amounts
from oddsbase.values import whole


@dataclass(frozen=True, init=False)
class FinishedTable:
    """Each player's stack, place from 1, and prize. Players who tied have the better place."""

    stacks: tuple[Fraction, ...]
    places: tuple[int, ...]
    prizes: tuple[Fraction, ...]
    name: str

    def __init__(
        self,
        stacks: Iterable[Amount],
        places: Iterable[int],
        prizes: Iterable[Amount],
        name: str = "",
    ) -> None:
        fields = {
            "stacks": tuple(exact_amounts(stacks, "stack")),
            "places": tuple(whole(place, "place", 0, 10**9) for place in places),
            "prizes": tuple(exact_amounts(prizes, "prize")),
        }
        vars(self).update(fields, name=name)
        if len({*map(len, fields.values())}) > 1:
            raise InputError(f"{self.label} needs a stack, a place and a prize for each player.")
        if not any(self.stacks):
            raise InputError(f"{self.label} has no chips. Give each player's stack.")
        ranked = sorted(self.places)
        for index, place in enumerate(ranked):
            if place != index + 1 and (index == 0 or place != ranked[index - 1]):
                raise InputError(
                    f"{self.label} has place {place} where {index + 1} "
                    "is due. Count places from 1, and give a row for everyone who was still in."
                )

    @property
    def label(self) -> str:
        return f"Table {self.name[:60]!r}" if self.name else "A table"

    @property
    def prizes_by_place(self) -> list[Fraction]:
        """From first place down."""
        pairs = sorted(zip(self.places, self.prizes, strict=True), key=lambda x: (x[0], -x[1]))
        return [prize for _, prize in pairs]
