"""The money still to be paid at a table, and how mean prizes become amounts that add up to it."""

import math
from collections.abc import Iterable, Sequence
from decimal import Decimal
from fractions import Fraction
from itertools import pairwise

from oddsbase.errors import InputError
from oddsbase.markov import Floats
from oddsbase.notation import amount_text
from oddsbase.ruin.request import Amount, checked_stacks, exact_amount, exact_amounts

MAX_PRIZE, MAX_DECIMALS = 10**15, 18
_TIE_DIGITS = 6


class Pool:
    """A table's stacks, and a prize for each. Money is counted in ticks: its last decimal place."""

    def __init__(
        self, stacks: Iterable[Amount], prizes: Iterable[Amount], hold_back: Amount, unit: Amount
    ) -> None:
        self.stacks = checked_stacks(stacks, is_deal=True)
        if (unit := exact_amount(unit, "rounding unit")) == 0:
            raise InputError("The rounding unit must be more than 0, such as 0.01 or 100.")
        held = exact_amount(hold_back, "hold-back")
        paid, self.notices = still_to_pay(prizes, len(self.stacks), held)
        self._places = _decimal_places([*paid, unit])
        self.scale: int = 10**self._places  # ticks in one unit of money
        self.prizes = [int(prize * self.scale) for prize in paid]
        self._step = int(unit * self.scale)
        self.total, self.first_prize = self._money(sum(self.prizes)), self._money(max(self.prizes))
        if not all(self.stacks):
            self.notices.append(
                "A stack of 0 has just gone out, and takes the lowest prize still unpaid."
            )

    def rounded(self, ticks: Floats, may_beat_first: bool = False) -> list[Decimal]:
        """Every seat's money. Those with chips share the better prizes, and the rest the others."""
        seats, values = range(len(self.stacks)), ticks.ravel().tolist()
        live, out = [i for i in seats if self.stacks[i]], [i for i in seats if not self.stacks[i]]
        amounts: dict[int, int] = {}
        for group, prizes in (live, self.prizes[: len(live)]), (out, self.prizes[len(live) :]):
            if group:
                limits = min(prizes), sum(prizes) if may_beat_first else max(prizes)
                ideal, stacks = [values[i] for i in group], [self.stacks[i] for i in group]
                shares = apportion(ideal, stacks, sum(prizes), self._step, limits)
                amounts.update(zip(group, shares, strict=True))
        return [self._money(amounts[seat]) for seat in seats]

    def _money(self, ticks: int) -> Decimal:
        return Decimal(f"{ticks}e-{self._places}")


def still_to_pay(
    given: Iterable[Amount], players: int, hold_back: Fraction
) -> tuple[list[Fraction], list[str]]:
    """One prize for each player, with the hold-back taken off, and any notices."""
    prizes, notices = exact_amounts(given, "prize"), []
    if not any(prizes):
        raise InputError("There is nothing to share: give at least one prize above 0.")
    for better, worse in pairwise(prizes):
        if worse > better:
            raise InputError(
                f"Prizes run from first place down, but {amount_text(worse)} comes after "
                f"{amount_text(better)}. Put the largest first."
            )
    if prizes[0] > MAX_PRIZE:
        raise InputError(f"A prize is limited to {MAX_PRIZE:,}. Use a larger unit of money.")
    if hold_back > prizes[0]:
        raise InputError(
            f"The hold-back of {amount_text(hold_back)} comes off first prize, which is only "
            f"{amount_text(prizes[0])}. Hold back less."
        )
    if gone := sum(1 for prize in prizes[players:] if prize):
        which = f"Prizes {players + 1} to {players + gone} are"
        if gone == 1:
            which = "Third prize is" if players == 2 else f"Prize {players + 1} is"
        notices.append(f"{which} already paid, since only {players} players are left.")
    paid = [prizes[0] - hold_back, *prizes[1:], *[Fraction(0)] * players][:players]
    if paid[0] < paid[1]:
        notices.append("The hold-back leaves first prize below second, so more chips may get less.")
    return paid, notices


def _decimal_places(amounts: Sequence[Fraction]) -> int:
    denominator = math.lcm(*(amount.denominator for amount in amounts))
    for places in range(MAX_DECIMALS + 1):
        if 10**places % denominator == 0:
            return places
    raise InputError(f"Money is limited to {MAX_DECIMALS} decimal places. Round the prizes.")


def apportion(
    values: Sequence[float],
    stacks: Sequence[Fraction | int],
    pool: int,
    unit: int,
    limits: tuple[int, int],
) -> list[int]:
    """Whole amounts near `values`, in multiples of `unit`, that add up to `pool`.

    Each value is rounded down. What is left goes, a unit each, to those who lost most by that, and
    among equals to the larger stack, then to the earlier seat. Nobody ends outside the `limits`.
    If the pool or a limit isn't a multiple of the unit, somebody takes part of one.
    """
    least, most = limits
    # Exact arithmetic on the values' proportions leaves no float error to break the sum.
    weights = [round(math.ldexp(max(value - least, 0.0), 64)) for value in values]
    weights = weights if any(weights) else [1] * len(values)
    scale, above = sum(weights), pool - least * len(values)
    scaled = [least * scale + above * weight for weight in weights]
    amounts = [min(max(ideal // (scale * unit) * unit, least), most) for ideal in scaled]

    def priority(seat: int) -> tuple[float, Fraction | int, int]:
        lost = (scaled[seat] - amounts[seat] * scale) / (scale * unit)
        return -round(lost, _TIE_DIGITS), -stacks[seat], seat

    queue, left = sorted(range(len(values)), key=priority), pool - sum(amounts)
    while left:
        for seat in queue:
            share = min(unit - amounts[seat] % unit, most - amounts[seat], left)
            amounts[seat] += share
            left -= share
    return amounts
