"""The options of `oddsbase deal`, once read. They serve one table or a whole sheet."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import TYPE_CHECKING

from oddsbase.readers.amounts import Prizes

if TYPE_CHECKING:
    from oddsbase.deals.pricing import Deal


@dataclass(frozen=True)
class Terms:
    prizes: Prizes | None
    model: str
    bet: Fraction
    hold_back: Fraction
    hold_back_in_percent: bool
    round_to: Fraction
    error: float | None
    seed: int

    def held(self, unpaid: Sequence[Fraction]) -> Fraction:
        """A percentage is of the prizes still to be paid, unless they are percentages too."""
        if not self.hold_back_in_percent or (self.prizes and self.prizes.in_percent):
            return self.hold_back
        return round(self.hold_back / 100 * sum(unpaid) / self.round_to) * self.round_to

    def price(
        self, stacks: Sequence[Fraction], prizes: Sequence[Fraction], bet: Fraction
    ) -> "Deal":
        from oddsbase.deals.pricing import deal

        return deal(
            stacks,
            prizes,
            model=self.model,
            bet=bet,
            hold_back=self.held(prizes[: len(stacks)]) if self.round_to else 0,
            round_to=self.round_to,
            error=self.error,
            seed=self.seed,
        )
