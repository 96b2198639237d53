"""The options of `oddsbase deal`, once read. They serve one table or a whole sheet."""

from collections.abc import Sequence
from fractions import Fraction
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from oddsbase.readers.amounts import Prizes

if TYPE_CHECKING:
    from oddsbase.deals.comparing import Comparison
    from oddsbase.deals.pricing import Deal

Amounts = Sequence[Fraction]


class Terms(NamedTuple):
    prizes: Prizes | None
    model: str
    bet: Fraction
    hold_back: Fraction
    hold_back_in_percent: bool
    round_to: Fraction
    error: float | None
    seed: int
    method: Literal["exact", "sample"] | None
    skill: Amounts | None

    def held(self, unpaid: Amounts) -> Fraction:
        """A percentage is of the prizes still to be paid, unless they are percentages too."""
        if not self.hold_back_in_percent or (self.prizes and self.prizes.in_percent):
            return self.hold_back
        return round(self.hold_back / 100 * sum(unpaid) / self.round_to) * self.round_to

    def price(
        self, stacks: Amounts, prizes: Amounts, bet: Fraction, skill: Amounts | None
    ) -> "Deal":
        from oddsbase.deals.pricing import deal

        options = self._options(prizes[: len(stacks)])
        return deal(stacks, prizes, model=self.model, bet=bet, skill=skill, **options)

    def compare(self, stacks: Amounts, prizes: Amounts) -> "Comparison":
        from oddsbase.deals.comparing import compare_deals

        return compare_deals(stacks, prizes, bet=self.bet, **self._options(prizes[: len(stacks)]))

    def _options(self, unpaid: Amounts) -> dict[str, Any]:
        held = self.held(unpaid) if self.round_to else 0
        sampling = {"error": self.error, "seed": self.seed, "method": self.method}
        return {"hold_back": held, "round_to": self.round_to, **sampling}
