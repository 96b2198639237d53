"""Bubble factors: what a player risks by going all in against another, over what they gain."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass, replace

from oddsbase.blas import one_blas_thread
from oddsbase.deals import showdowns
from oddsbase.deals.pool import still_to_pay, table_of
from oddsbase.deals.showdowns import Factor, Pair
from oddsbase.errors import InputError
from oddsbase.results import Record, Result
from oddsbase.ruin.answers import UncertaintyKind
from oddsbase.ruin.request import Amount, checked_request, exact_amount
from oddsbase.ruin.rules import ICM
from oddsbase.ruin.sampled.plans import most_priced

MAX_PLAYERS = 30


@dataclass(frozen=True)
class BubbleFactor:
    """The equity that `player` loses by losing an all-in to `opponent`, over that won by winning.

    A risk premium is how much more than half the time the player must win to break even. Each is
    None where winning gains nothing, or too little to measure.
    """

    player: int
    opponent: int
    icm_factor: float | None
    ruin_factor: float | None
    icm_risk_premium: float | None
    ruin_risk_premium: float | None
    uncertainty: float | None
    """Of `ruin_factor`."""


@dataclass(frozen=True)
class Bubble(Result):
    factors: tuple[BubbleFactor, ...]
    """For each ordered pair of players with chips, numbered from 1 in the order given."""
    model: str
    method: str
    uncertainty_kind: UncertaintyKind
    notices: tuple[str, ...]

    def _records(self) -> list[Record]:
        how = {"method": self.method, "uncertainty_kind": self.uncertainty_kind}
        return [asdict(factor) | how for factor in self.factors]


@one_blas_thread()
def bubble_factors(
    stacks: Iterable[Amount],
    prizes: Iterable[Amount],
    *,
    model: str = "tower",
    bet: Amount = 1,
    error: float | None = None,
    seed: int = 0,
) -> Bubble:
    """Every pair's bubble factor and risk premium, by ICM and by ruin.

    The two go all in for the shorter stack. `error` is the uncertainty wanted in each ruin factor,
    by default 0.03. The other options are those of `deal`.
    """
    chips = table_of(stacks)
    paid, notices = still_to_pay(prizes, len(chips), exact_amount(0, "hold-back"))
    seats = [seat for seat, stack in enumerate(chips, 1) if stack]
    if len(seats) < len(chips):
        notices.append("A stack of 0 has just gone out, and is left out.")
    if not isinstance(model, str):
        raise InputError("Bubble factors need a model's name, such as tower.")
    request = checked_request(filter(None, chips), model, bet, error, seed, whole_chips=False)
    if len(seats) > (most := min(MAX_PLAYERS, most_priced(request.rule))):
        raise InputError(
            f"Under {request.rule.name}, bubble factors are for at most {most} players, not "
            f"{len(seats):,}. For one pair, price the three outcomes with deal."
        )
    # Only the steps between the prizes matter.
    steps = tuple(float(prize - paid[len(seats) - 1]) for prize in paid[: len(seats)])
    request = replace(request, question="equities", prizes=steps)
    by_icm = showdowns.factors(replace(request, rule=ICM)).factors
    by_ruin, method, kind = showdowns.factors(request)
    notices += _notices(by_icm, by_ruin, error or showdowns.DEFAULT_ERROR)
    factors = tuple(
        BubbleFactor(
            *(seats[player], seats[opponent], icm.value, ruin.value),
            *(_premium(icm.value), _premium(ruin.value), ruin.uncertainty),
        )
        for (player, opponent), icm in by_icm.items()
        for ruin in [by_ruin[player, opponent]]
    )
    return Bubble(factors, request.rule.name, method, kind, tuple(notices))


def _premium(factor: float | None) -> float | None:
    return None if factor is None else factor / (1 + factor) - 0.5


def _notices(by_icm: dict[Pair, Factor], by_ruin: dict[Pair, Factor], target: float) -> list[str]:
    notices = []
    if any(factor.value is None for factor in (*by_icm.values(), *by_ruin.values())):
        notices.append("A factor is empty where winning gains nothing, or too little to measure.")
    if rough := sum((factor.uncertainty or 0) > target for factor in by_ruin.values()):
        notices.append(
            f"{rough} of the ruin factors are uncertain by more than {target:g}, since winning "
            "gains so little. See the column uncertainty."
        )
    return notices
