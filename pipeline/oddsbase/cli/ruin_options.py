"""The options that describe a table of players, for `ruin`, `duration`, `deal` and `bubble`."""

import os
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path
from typing import Annotated, Any, Literal

from oddsbase.errors import InputError
from oddsbase.notation import amount_text, parse_number
from oddsbase.options import option
from oddsbase.readers.amounts import typed_amounts
from oddsbase.readers.prizes import Prizes, read_prizes
from oddsbase.readers.stacks import Players, players_given, table_given
from oddsbase.settings import Options

Stack = Annotated[str, option("STACK", "Each player's chips: 1500, 67.6M, 45bb or Ann:5000.")]
Seed = Annotated[int, option("N", "Fixes any sampling.")]

_FILE = "Names and stacks from a sheet, a pasted list or a hand history."
_MODEL = "tower, brownian, icm, irm, symmetric, centric, all-in or uniform."
_ERROR = "One standard error, where no exact method is quick: 0.0001 or 0.01%."
_METHOD = "Insist on an exact method, as far as memory allows, or on playing games."
_SKILL = (
    "Each player's skill under tower, such as 1/1.5/2: 2 beats 1 in 2 bets out of 3."
    " With over 1,000 chips, give --bet too."
)
_BET = "The bet, such as the big blind (default: 1)."
_HOLD_BACK = "Taken from first prize, to be played for. 10% is of the prizes still to be paid."
_PRIZES = "From first place down: 50/30/20, 5x10000, a pasted column or a file."


@dataclass(frozen=True, kw_only=True)
class TableOptions(Options):
    file: Annotated[Path | None, option("FILE", _FILE)] = None
    model: Annotated[str, option("NAME", _MODEL)] = "tower"
    bet: Annotated[str | None, option("CHIPS", _BET)] = None
    error: Annotated[float | None, option("PART", _ERROR)] = None
    seed: Seed = 0

    @property
    def stake(self) -> Fraction | None:
        return None if self.bet is None else typed_amounts([self.bet], "bet")[0]

    def for_solver(self) -> dict[str, Any]:
        return {"model": self.model, "bet": self.stake, "error": self.error, "seed": self.seed}


@dataclass(frozen=True, kw_only=True)
class PlayOptions(TableOptions):
    method: Annotated[Literal["exact", "sample"] | None, option("NAME", _METHOD)] = None
    skill: Annotated[str | None, option("S/S/…", _SKILL)] = None

    def for_solver(self) -> dict[str, Any]:
        skill = None if self.skill is None else _read_skill(self.skill)
        return super().for_solver() | {"method": self.method, "skill": skill}


@dataclass(frozen=True, kw_only=True)
class PrizeOptions(TableOptions):
    # It takes all the words up to the next option, so that `split` can see them.
    prizes: Annotated[
        tuple[str, ...], option("LIST|FILE", _PRIZES, consume_multiple=1, allow_repeating=False)
    ] = ()

    def split(self, stacks: Sequence[str]) -> tuple[Sequence[str], Prizes | None]:
        """The stacks may follow a whole list of prizes. In `--prizes 50 30 20`, none is a stack."""
        if not self.prizes:
            return stacks, None
        text, *following = self.prizes
        if following:
            is_whole = os.path.isfile(text) or (
                not text.endswith((",", "/")) and len(read_prizes(text).amounts) > 1
            )
            if stacks or not is_whole:
                joined = "/".join(filter(None, (word.strip(" ,/") for word in self.prizes)))
                raise InputError(
                    f"Only {text.strip()!r} reached --prizes, and the rest would count as stacks. "
                    f"Write --prizes {joined}, or put all the stacks first."
                )
        return stacks or following, read_prizes(text)

    def table(self, stacks: Sequence[str]) -> tuple[Players, Prizes, str]:
        """The players, the prizes, and the start of a sentence that repeats them."""
        (typed, given), bet = self.split(stacks), self.stake
        players, paid = table_given(players_given(typed, self.file), given, bet or Fraction(1))
        read = f"Read stacks {players.text}; prizes {listed(paid.amounts, '%' * paid.in_percent)}"
        return players, paid, read + (f"; bet {amount_text(bet)}" if bet else "")


@dataclass(frozen=True, kw_only=True)
class DealOptions(PlayOptions, PrizeOptions):
    hold_back: Annotated[str, option("AMOUNT", _HOLD_BACK)] = "0"
    round_to: Annotated[str, option("UNIT", "The unit of money.")] = "0.01"

    def for_solver(self) -> dict[str, Any]:
        held = typed_amounts([self.hold_back], "hold-back", "%")[0]
        unit = typed_amounts([self.round_to], "rounding unit")[0]
        return super().for_solver() | {"hold_back": held, "round_to": unit}

    def held(self, terms: dict[str, Any], unpaid: Sequence[Fraction], in_percent: bool) -> Any:
        """The hold-back as an amount. Beside prizes that are percentages, 5% is just 5."""
        held, unit = terms["hold_back"], terms["round_to"]
        if in_percent or not (unit and self.hold_back.strip().endswith("%")):
            return held
        return round(held / 100 * sum(unpaid) / unit) * unit


def _read_skill(text: str) -> list[Fraction]:
    parts = text.split("/") if "/" in text else re.split(r"\s*[,;]\s*|\s+", text.strip())
    if not re.search(r"\d,\d{3}(?!\d)", text):  # 1,500 could be one skill of either size, or two
        with suppress(InputError):
            return [parse_number(part) for part in parts]
    raise InputError(f"Can't read the skills {text[:60]!r}. Write them like 1/1.5/2.")


def listed(amounts: Sequence[Fraction], suffix: str = "") -> str:
    return " / ".join(amount_text(amount) + suffix for amount in amounts)
