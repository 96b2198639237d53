"""The total of the highest few of several like dice, as in 4d6kh3."""

from collections.abc import Mapping
from math import comb

from oddsbase.errors import InputError

MAX_THROWN = 100
MAX_WORK = 30_000_000  # coefficients handled: 100d100kh50 is just within it


def highest_total(ways: Mapping[int, int], thrown: int, kept: int) -> dict[int, int]:
    """In how many ways the highest `kept` of `thrown` dice have each total.

    Let t be the lowest value kept. Some number a < `kept` of the dice are above t, and of the
    others at least `kept` - a show t. The total is t times `kept`, plus what the a exceed t by.
    """
    from flint import fmpz_poly

    low, high = min(ways), max(ways)
    if thrown > MAX_THROWN or len(ways) * kept**2 * (high - low) > MAX_WORK:
        raise InputError(
            f"Keeping dice is limited to {MAX_THROWN} dice, and to about the work of 100d100kh50."
        )
    totals, below = fmpz_poly([]), 0
    for t, at in sorted(ways.items()):
        excess = fmpz_poly([0, *(ways.get(value, 0) for value in range(t + 1, high + 1))])
        series = fmpz_poly([])
        for above in reversed(range(kept)):
            rest = thrown - above
            ties = range(kept - above, rest + 1)
            others = sum(comb(rest, n) * at**n * below ** (rest - n) for n in ties)
            series = series * excess + comb(thrown, above) * others
        totals += series.left_shift(kept * (t - low))
        below += at
    return {total: int(n) for total, n in enumerate(totals.coeffs(), kept * low) if n}
