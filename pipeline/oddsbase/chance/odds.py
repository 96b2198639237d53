"""One chance in five forms: a probability, odds for and against, decimal and American odds."""

import re
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from typing import Literal, get_args

from oddsbase.errors import InputError, one_of
from oddsbase.notation import amount_text, fraction_text
from oddsbase.results import Record, Result
from oddsbase.values import Number, exact, exact_probability, for_display

Form = Literal["probability", "for", "against", "decimal", "american"]
Ratio = Number | tuple[Number, Number]

_EVENS = ("evens", "even", "evs", "evn", "ev", "even money")
# A hyphen separates the sides of 5-2, but not of 5e-2.
_RATIO_SIGN = re.compile(r":|to|(?<=\d) ?[-–]")
_SIDE = re.compile(r"(.*\d) ?(against|for|on|in favou?r)")


@dataclass(frozen=True)
class Odds(Result):
    """An event's chance, in each of the usual forms."""

    probability: Fraction

    def __post_init__(self) -> None:
        object.__setattr__(self, "probability", exact_probability(self.probability))

    @property
    def odds_for(self) -> tuple[int, int]:
        """a:b in lowest terms, where the probability is a/(a + b)."""
        wins, cases = self.probability.as_integer_ratio()
        return wins, cases - wins

    @property
    def odds_against(self) -> tuple[int, int]:
        wins, losses = self.odds_for
        return losses, wins

    @property
    def decimal(self) -> Fraction | None:
        """What a fair unit bet returns, with its stake. None for an impossible event."""
        return 1 / self.probability if self.probability else None

    @property
    def american(self) -> Fraction | None:
        """What a fair bet of 100 wins, or minus the stake that wins 100. None at 0 and 1."""
        wins, losses = self.odds_for
        if not wins or not losses:
            return None
        return Fraction(100 * losses, wins) if wins <= losses else Fraction(-100 * wins, losses)

    def _records(self, exact: bool = False) -> list[Record]:
        return [
            {
                "probability": for_display(self.probability, exact),
                "odds_for": ratio_text(self.odds_for),
                "odds_against": ratio_text(self.odds_against),
                "decimal": for_display(self.decimal, exact),
                "american": for_display(self.american, exact),
                "probability_exact": self.probability,
            }
        ]


def convert_odds(value: Ratio, *, form: Form | None = None) -> Odds:
    """Read a probability or odds, such as `35%`, `13:7 against` or `-110`, into every form.

    `form` says how to read a value that could mean several things, such as `3` or `3:1`.
    """
    form = None if form is None else one_of("form of odds", form, get_args(Form))
    if isinstance(value, str):
        if " ".join(value.lower().split()) in _EVENS and form != "probability":
            return Odds(Fraction(1, 2))
        value = _tidied(value)
        if side := _SIDE.fullmatch(value):
            stated: Form = "against" if side[2] == "against" else "for"
            if form not in (None, stated):
                raise InputError(f"{value!r} gives odds {stated}, so it can't be read as {form}.")
            value, form = side[1], stated
    return Odds(_read(value, form) if form else _only_reading(value))


def event_odds(value: Ratio) -> Odds:
    """An event's odds. They are in its favour, unless they have a sign or say `against`."""
    return convert_odds(value, form=None if _is_stated(value) else "for")


def parse_ratio(value: Ratio, what: str) -> tuple[Fraction, Fraction]:
    """Both sides of `5:2`, `5 to 2`, `5-2`, (5, 2) or the American +250. A number x is x:1."""
    if not _is_signed(value):
        return _ratio(value, what)
    won, staked = convert_odds(value, form="american").odds_against
    return Fraction(won), Fraction(staked)


def ratio_text(ratio: tuple[Fraction | int, Fraction | int]) -> str:
    return ":".join(fraction_text(Fraction(side)) for side in ratio)


def value_note(text: str, form: Form | None) -> str | None:
    """A notice of how `convert_odds` reads the text, where people often mean something else."""
    if form is None and re.fullmatch(r"\d+ ?/ ?\d+", text := text.strip()):
        return f"Read {text} as a probability. For a bookmaker's price, write `{text} against`."
    if form == "decimal" and re.fullmatch(r"\d+,\d{3}", text := text.strip()):
        return f"Read {text} as {text.replace(',', '')}. For decimals, write a point."
    return None


def event_note(text: str) -> str | None:
    """A notice of how `event_odds` reads the text, where people often mean something else."""
    odds = event_odds(text)
    chance = f"a chance of {fraction_text(odds.probability)}"
    if _is_signed(text):
        return f"Read --odds {text.strip()} as American odds, {chance}."
    if _is_stated(text) or odds.odds_for == (1, 1):
        return None
    return (
        f"Read --odds {text.strip()} as odds in favour, {chance}. "
        f"For odds against, write --odds '{text.strip()} against'."
    )


def payout_note(text: str) -> str | None:
    """A notice of how a payout is read, where people often mean something else."""
    won, staked = parse_ratio(text, "payout")
    read = f"Read --pays {text.strip()} as"
    if _is_signed(text):
        return f"{read} American odds, {ratio_text((won, staked))}."
    if len(_sides(text)) > 1 or "/" in text or won <= 1:
        return None
    rival = f"American odds, write +{text.strip()}"
    if won < 100:
        rival = f"decimal odds, which include the stake, write {amount_text(won - 1)}:1"
    return f"{read} {amount_text(won)}:1. For {rival}."


def _is_signed(value: Ratio) -> bool:
    if isinstance(value, tuple) or len(_sides(value)) > 1:
        return False
    return str(value).lstrip().startswith(("+", "-", "−"))


def _is_stated(value: Ratio) -> bool:
    return _is_signed(value) or (isinstance(value, str) and bool(_SIDE.fullmatch(_tidied(value))))


def _ratio(value: Ratio, what: str) -> tuple[Fraction, Fraction]:
    sides = _sides(value)
    if len(sides) > 2 or not sides:
        raise InputError(f"The {what} must have two sides, as in 5:2.")
    try:
        first, second = (exact(side, what) for side in (*sides, 1)[:2])
    except InputError:
        raise InputError(
            f"Can't read the {what} {str(value)[:60]!r}. Write it like 35:1."
        ) from None
    if first < 0 or second < 0 or first == second == 0:
        raise InputError(f"The sides of the {what} can't be negative, or both 0. Write, say, 5:2.")
    return first, second


def _tidied(text: str) -> str:
    tidy = " ".join(text.lower().split())
    return "1:1" if tidy in _EVENS else tidy


def _sides(value: Ratio) -> tuple[Number, ...]:
    if isinstance(value, str):
        return tuple(_RATIO_SIGN.split(_tidied(value)))
    return value if isinstance(value, tuple) else (value,)


def _read(value: Ratio, form: Form) -> Fraction:
    """The probability that the value gives in this form."""
    if isinstance(value, str) and "%" in value and form != "probability":
        raise InputError(f"{value!r} is a percentage, so it can only be read as a probability.")
    if form in ("for", "against"):
        first, second = _ratio(value, "odds")
        return (first if form == "for" else second) / (first + second)
    if isinstance(value, tuple) or len(_sides(value)) > 1:
        raise InputError(f"{value!r} is a ratio. Read it as odds for or against, not as {form}.")
    if form == "probability":
        return exact_probability(value)
    number = exact(value, "number")
    if form == "decimal":
        if number < 1:
            raise InputError("Decimal odds include the stake, so they are at least 1.")
        return 1 / number
    if abs(number) < 100:
        raise InputError(
            "A number with a sign is American odds, which are +100 or more, or -100 or less."
        )
    return 100 / (number + 100) if number > 0 else number / (number - 100)


def _only_reading(value: Ratio) -> Fraction:
    text = value if isinstance(value, str) else ""
    if isinstance(value, tuple) or len(_sides(value)) > 1:
        readings = {form: _read(value, form) for form in ("for", "against")}
    elif "%" in text:
        return _read(value, "probability")
    elif (number := exact(value, "probability or odds value")) < 0 or text.startswith("+"):
        return _read(value, "american")
    elif number <= 1:
        return number
    else:
        readings = {}
        for form in ("decimal", "against", "for", "american"):
            with suppress(InputError):
                readings[form] = _read(value, form)
    if len(chances := set(readings.values())) == 1:
        return chances.pop()
    choices = ", ".join(f"{fraction_text(p)} (--as {form})" for form, p in readings.items())
    raise InputError(
        f"{text or 'The value'} is ambiguous. Its probability could be {choices}.\n"
        "Say which with --as (in Python, form=), or add % to a percentage."
    )
