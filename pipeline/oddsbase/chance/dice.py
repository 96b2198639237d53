"""Dice: fair, flat, weighted and summed."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from itertools import accumulate, product
from math import lcm, log10

from oddsbase.chance.bets import mean_of, variance_of
from oddsbase.chance.kept_dice import highest_total
from oddsbase.errors import InputError
from oddsbase.notation import fraction_text
from oddsbase.results import Record, Result
from oddsbase.values import Number, checked_int, exact, exact_probability, for_display

MAX_VALUES = 100_000
MAX_FACE = 10**9
MAX_DICE = 1000
MAX_DIGITS = 20_000_000  # in all the numerators of one distribution
MAX_TEXT_LENGTH = 20_000

PLATONIC_SIDES = {
    "tetrahedron": 4,
    "cube": 6,
    "hexahedron": 6,
    "octahedron": 8,
    "dodecahedron": 12,
    "icosahedron": 20,
}
_SIX = range(1, 7)
NAMED_WEIGHTS: dict[str, Mapping[int, int]] = {
    # The two faces on a flat die's short axis are twice as likely as the others.
    "ace-six-flat": Counter([*_SIX, 1, 6]),
    "two-five-flat": Counter([*_SIX, 2, 5]),
    "three-four-flat": Counter([*_SIX, 3, 4]),
    # A double is played twice over.
    "backgammon": Counter(4 * a if a == b else a + b for a, b in product(_SIX, _SIX)),
}

_SMALL_DICE = {"coin": (0, 1), "df": (-1, 0, 1)}
_NAMES = ["coin", *NAMED_WEIGHTS, *PLATONIC_SIDES]

_WHOLE = r"-?[0-9]{1,18}"
_FACE = r"-?(?:0|[1-9][0-9]{0,17})"  # not the 000 of 1,000
_FACES = re.compile(rf"(?:d?[\[{{] ?)?{_FACE}(?:(?: ?[,;] ?| ){_FACE})+(?: ?[\]}}])?")
_MINUS_DIE = rf"- ?(?:[0-9]+ ?[x*×]? ?)?(?:d ?[0-9%f]|d?[\[{{]|{'|'.join(_NAMES)})"
_MINUS = rf"(?=- ?[0-9]+ ?(?:$|[-+])|(?i:{_MINUS_DIE}))"
_NEXT_TERM = re.compile(rf"\+|(?<=[\w%\]}}])(?<!\de) ?{_MINUS}")
_KEEP = re.compile(r"(.+?) ?(k[hl]?|d[hl]) ?([0-9]{0,9})")
_REPEATED = re.compile(r"([0-9]{1,18})(?: ?[x*×] ?| ?(?=[a-z]))(.+)")


@dataclass(frozen=True)
class Die(Result):
    """The values that a throw can show, in rising order, each with its exact chance.

    Make one with `parse`, `fair` or `weighted`, or add two.
    """

    faces: tuple[tuple[int, Fraction], ...]
    name: str = field(compare=False)

    def __post_init__(self) -> None:
        values = [
            checked_int(value, "value of a face", -MAX_FACE, MAX_FACE) for value, _ in self.faces
        ]
        if values != sorted(set(values)):
            raise InputError("A die's values must be in rising order. Use Die.weighted.")
        exactly = all(isinstance(p, Fraction | int) and p > 0 for _, p in self.faces)
        if not exactly or sum(self._ways()[0]) != self._ways()[1]:
            raise InputError("A die's chances must be fractions that add to 1. Use Die.weighted.")

    @classmethod
    def fair(cls, sides: int) -> "Die":
        """The die on which 1 to `sides` are equally likely."""
        chance = Fraction(1, checked_int(sides, "number of sides", 1, MAX_VALUES))
        return cls(tuple((value, chance) for value in range(1, sides + 1)), f"d{sides}")

    @classmethod
    def weighted(cls, weights: Mapping[int, Number], name: str | None = None) -> "Die":
        """The die whose values have chances in proportion to their weights."""
        if not isinstance(weights, Mapping) or len(weights) > MAX_VALUES:
            raise InputError(f"A die needs a weight for each value, and at most {MAX_VALUES:,}.")
        shares = sorted(
            (checked_int(value, "value of a face", -MAX_FACE, MAX_FACE), exact(weight, "weight"))
            for value, weight in weights.items()
        )
        total = sum(share for _, share in shares)
        if total == 0 or any(share < 0 for _, share in shares):
            raise InputError("A die's weights can't be negative, and one must be above 0.")
        name = name or ",".join(f"{value}:{fraction_text(share)}" for value, share in shares)
        return cls(tuple((value, share / total) for value, share in shares if share), name)

    @classmethod
    def parse(cls, text: str) -> "Die":
        """Read `2d6+1`, `4d6kh3`, a name such as `coin`, faces `1,1,2` or weights `1:5,2:1`."""
        if not isinstance(text, str) or len(text) > MAX_TEXT_LENGTH:
            raise InputError(
                f"Write a die as text like d6, in at most {MAX_TEXT_LENGTH:,} letters."
            )
        tidy = " ".join(text.lower().replace("−", "-").split())
        terms = [tidy] if _FACES.fullmatch(tidy) else [x.strip() for x in _NEXT_TERM.split(tidy)]
        if all(re.fullmatch(_WHOLE, term) for term in terms):
            raise _not_a_die(tidy)
        dice: list[tuple[int, Die]] = []
        for term in terms:
            dice.append(_term(term, tidy))
            _check_size(dice)
        return _sum(dice)

    @property
    def mean(self) -> Fraction:
        return mean_of(self.faces)

    @property
    def variance(self) -> Fraction:
        return variance_of(self.faces)

    @property
    def is_fair(self) -> bool:
        """Whether the values are 1 to n, all equally likely."""
        chance = Fraction(1, len(self.faces))
        return all(face == (value, chance) for value, face in enumerate(self.faces, 1))

    def quantile(self, level: Number) -> int:
        """The least value at which the chances add up to `level`."""
        cumulative = list(accumulate(chance for _, chance in self.faces))
        return self.faces[bisect_left(cumulative, exact_probability(level))][0]

    def __add__(self, other: "Die") -> "Die":
        """The total of two independent throws."""
        if not isinstance(other, Die):
            return NotImplemented
        _check_size([(1, self), (1, other)])
        return _sum([(1, self), (1, other)])

    def _records(self, exact: bool = False) -> list[Record]:
        ways, cases = self._ways()
        return [
            {
                "value": value,
                "probability": for_display(chance, exact),
                "at_most": for_display(Fraction(so_far, cases), exact),
                "at_least": for_display(Fraction(cases - so_far + own, cases), exact),
            }
            for (value, chance), own, so_far in zip(self.faces, ways, accumulate(ways), strict=True)
        ]

    def _ways(self) -> tuple[list[int], int]:
        """The chances as whole numbers over one denominator."""
        cases = lcm(*(p.denominator for _, p in self.faces))
        return [p.numerator * (cases // p.denominator) for _, p in self.faces], cases


def as_die(die: Die | str) -> Die:
    return die if isinstance(die, Die) else Die.parse(die)


def _single(text: str, whole_text: str) -> Die:
    name = re.sub(r"[ _]", "-", text)
    if name in _SMALL_DICE:
        return Die.weighted(Counter(_SMALL_DICE[name]), name.replace("df", "dF"))
    if name == "d%":
        return Die.fair(100)
    if _FACES.fullmatch(text):
        faces = re.findall(_WHOLE, text)
        return Die.weighted(Counter(map(int, faces)), f"[{','.join(faces)}]")
    if name in NAMED_WEIGHTS:
        return Die.weighted(NAMED_WEIGHTS[name], name)
    if name in PLATONIC_SIDES:
        return Die.fair(PLATONIC_SIDES[name])
    if sides := re.fullmatch(r"d ?([0-9]{1,18})", text):
        return Die.fair(int(sides[1]))
    if re.fullmatch(_WHOLE, constant := text.replace("- ", "-")):
        return Die.weighted({int(constant): 1}, constant)
    weights: dict[int, str] = {}
    for item in re.split(r" ?[,;] ?| ", re.sub(" ?: ?", ":", text).rstrip(",;")):
        if not (face := re.fullmatch(f"({_WHOLE}):([^:]+)", item)):
            raise _not_a_die(whole_text)
        if int(face[1]) in weights:
            raise InputError(f"The die gives the value {face[1]} two weights. Keep one.")
        weights[int(face[1])] = face[2]
    return Die.weighted(weights)


def _term(text: str, whole_text: str) -> tuple[int, Die]:
    """How many of which die. The count is negative for dice that are taken away."""
    sign, text = (-1, text[1:].strip()) if re.match(_MINUS_DIE, text) else (1, text)
    repeated = _REPEATED.fullmatch(text)
    count, single = (int(repeated[1]), repeated[2]) if repeated else (1, text)
    count = checked_int(count, "number of dice", 1, MAX_DICE)
    if not (keep := _KEEP.fullmatch(single)):
        return sign * count, _single(single, whole_text)
    die, how, some = _single(keep[1], whole_text), keep[2], int(keep[3] or 1)
    kept = checked_int(some if how[0] == "k" else count - some, "number of dice kept", 1, count)
    up = -1 if how in ("kl", "dh") else 1
    ways = {up * value: n for (value, _), n in zip(die.faces, die._ways()[0], strict=True)}
    totals = {up * total: n for total, n in highest_total(ways, count, kept).items()}
    name = f"{_repeated_name(count, die.name)}k{'h' if up > 0 else 'l'}{kept}"
    return sign, Die.weighted(totals, name)


def _check_size(dice: Sequence[tuple[int, Die]]) -> None:
    if (count := sum(abs(n) for n, _ in dice)) == 1 and dice[0][0] == 1:
        return
    values = 1 + sum(abs(n) * (die.faces[-1][0] - die.faces[0][0]) for n, die in dice)
    if count > MAX_DICE or values > MAX_VALUES:
        raise InputError(
            f"A sum can have at most {MAX_DICE:,} dice, and span {MAX_VALUES:,} values."
        )
    if values * sum(abs(n) * log10(die._ways()[1]) for n, die in dice) > MAX_DIGITS:
        raise InputError(f"The sum's fractions would pass {MAX_DIGITS:,} digits. Use fewer dice.")


def _sum(dice: Sequence[tuple[int, Die]]) -> Die:
    """The total of so many of each die, by multiplying their generating polynomials."""
    if len(dice) == 1 and dice[0][0] == 1:
        return dice[0][1]
    from flint import fmpz_poly

    ways, cases, lowest = fmpz_poly([1]), 1, 0
    for count, die in dice:
        (low, _), (high, _) = die.faces[0], die.faces[-1]
        numerators, denominator = die._ways()
        by_value = {value: n for (value, _), n in zip(die.faces, numerators, strict=True)}
        values = range(low, high + 1) if count > 0 else range(high, low - 1, -1)
        ways *= fmpz_poly([by_value.get(value, 0) for value in values]) ** abs(count)
        cases *= denominator ** abs(count)
        lowest += values[0] * count
    faces = ((value, Fraction(int(n), cases)) for value, n in enumerate(ways.coeffs(), lowest) if n)
    name = "+".join(_repeated_name(count, die.name) for count, die in dice)
    return Die(tuple(faces), re.sub(rf"\+{_MINUS}", "", name))


def _repeated_name(count: int, name: str) -> str:
    if count < 0:
        return f"-{_repeated_name(-count, name)}"
    if count == 1:
        return name
    return f"{count}{name}" if re.fullmatch(r"d(\d+|F)", name) else f"{count}x{name}"


def _not_a_die(text: str) -> InputError:
    return InputError(
        f"{text[:60]!r} is not a die. Write d6, 2d6, d8-d4+1, 4d6kh3, d%, 4dF, faces such as 1,1,2,"
        f"\nweights such as 1:5,2:1, or a name: {', '.join(_NAMES)}."
    )
