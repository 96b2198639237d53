"""What the readers of board files share: their vocabulary, and the board as it is gathered."""

import re
import unicodedata
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Literal

from oddsbase.errors import InputError
from oddsbase.snakes.boards import DEFAULT_SIZE, Board, add_jump, checked_size

Kind = Literal["snake", "ladder"]
Role = Literal["from", "to", "head", "tail", "top", "bottom", "kind"]

KINDS: dict[str, Kind] = {
    **dict.fromkeys(["snake", "snakes", "chute", "chutes", "slide", "slides"], "snake"),
    **dict.fromkeys(["ladder", "ladders"], "ladder"),
}
_INITIALS: dict[str, Kind] = {"s": "snake", "c": "snake", "l": "ladder"}
_ROLE_WORDS: dict[Role, str] = {
    "from": "from start starts starting begin begins beginning source src origin",
    "to": "to end ends ending finish destination dest dst target",
    "head": "head mouth",
    "tail": "tail",
    "top": "top",
    "bottom": "bottom foot base",
    "kind": "type kind",
}
_ROLES = {word: role for role, words in _ROLE_WORDS.items() for word in words.split()}
_ENDS: list[set[Role]] = [{"from", "to"}, {"head", "tail"}, {"top", "bottom"}]
FILLERS = {
    *("square", "squares", "sq", "position", "pos", "cell", "point", "tile", "space", "number"),
    *("jump", "goes", "leads", "moves", "at", "on", "of", "no"),
}
SIZE_NAMES = {
    *("size", "squares", "cells", "goal", "board size", "last square", "number of squares"),
    *("num squares", "total squares", "boardsize"),
}


def words(text: str) -> list[str]:
    """`startSquare`, `Start square` and `start_square` are the same two words."""
    return re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z][a-z])", " ", text).casefold())


def kind_named(text: str) -> Kind | None:
    name = " ".join(words(text))
    return KINDS.get(name) or _INITIALS.get(name)


def role_named(text: str) -> tuple[Role, Kind | None] | None:
    """What a column or key such as `to`, `Snake head` or `ladder_start` holds."""
    named = [word for word in words(re.sub(r"\(.*\)", "", text)) if word not in FILLERS]
    kinds = {KINDS[word] for word in named if word in KINDS}
    rest = [word for word in named if word not in KINDS]
    if len(kinds) == 2 and rest in ([], ["or"]):
        return "kind", None
    if len(rest) == 1 and rest[0] in _ROLES and len(kinds) < 2:
        return _ROLES[rest[0]], next(iter(kinds), None)
    return None


def jumps_named(roles: Iterable[Role]) -> int:
    """How many jumps have both their ends among these."""
    return sum(map(set(roles).issuperset, _ENDS))


def square_number(value: object, where: str, what: str = "a square") -> int:
    text = unicodedata.normalize("NFKC", str(value)).strip().lstrip("'")
    if re.fullmatch(r"[1-9][,' ][0-9]{3}", text):
        return int(text[0] + text[2:])
    # Not 1.000, which may be a thousand.
    if re.fullmatch(r"\+?[0-9]{1,9}([.,]0{1,2}|(\.[0-9]{1,9})?[eE]\+?0?[0-9])?", text):
        number = Fraction(text.replace(",", "."))
        if number.denominator == 1:
            return int(number)
    shown = "nothing" if value in ("", None) else repr(value)[:60]
    raise InputError(f"{where}: {what} must be a whole number, but found {shown}.")


@dataclass
class Draft:
    """A board as its file is read. `where` is the file, with the line if it has lines."""

    size: int | None = None
    jumps: list[tuple[int, int, str]] = field(default_factory=list)
    lines: list[str] = field(default_factory=list)
    """The text of a JSON or TOML file, in which to find the line that its parser doesn't give."""

    def set_size(self, value: object, where: str) -> None:
        texts = re.split("[x×]", str(value), maxsplit=1)
        sides = [square_number(side, where, "the size") for side in texts]
        size = sides[0] * sides[1] if len(sides) == 2 else sides[0]
        if self.size not in (None, size):
            raise InputError(f"{where}: the size is given twice, as {self.size} and {size}.")
        try:
            self.size = checked_size(size)
        except InputError as error:
            raise InputError(f"{where}: {error}") from error

    def add(self, begin: object, end: object, kind: Kind | None, where: str) -> None:
        begin = square_number(begin, where)
        end = square_number(end, where, f"the end of the jump from {begin}")
        if kind and begin != end and (kind == "ladder") != (end > begin):
            way = "up" if end > begin else "down"
            raise InputError(
                f"{self._place(begin, end, where)}: the {kind} from {begin} goes {way}, to {end}. "
                f"Swap its ends, or call it a {'ladder' if kind == 'snake' else 'snake'}."
            )
        self.jumps.append((begin, end, where))

    def add_named(self, ends: Mapping[Role, object], kind: Kind | None, where: str) -> None:
        """Add a jump whose two ends are named, and perhaps its kind."""
        kind = kind_named(str(ends.get("kind", ""))) or kind
        if jumps_named(ends) > 1:
            raise InputError(f"{where}: one entry holds two jumps. Give each its own.")
        if "from" in ends and "to" in ends:
            self.add(ends["from"], ends["to"], kind, where)
        elif "head" in ends and "tail" in ends and kind != "ladder":
            self.add(ends["head"], ends["tail"], kind, where)
        elif "head" in ends and "tail" in ends:  # people give a ladder's head as either end
            low, high = sorted(square_number(ends[end], where) for end in ("head", "tail"))
            self.add(low, high, kind, where)
        elif "top" in ends and "bottom" in ends and kind:
            upwards = ends["bottom"], ends["top"]
            begin, end = upwards if kind == "ladder" else upwards[::-1]
            self.add(begin, end, kind, where)
        else:
            raise InputError(
                f"{where}: can't tell which way a jump leads. Name its ends from and to."
            )

    def board(self, name: str, size: int | None) -> Board:
        size = size or self.size or DEFAULT_SIZE
        ends: dict[int, int] = {}
        for begin, end, where in self.jumps:
            try:
                add_jump(ends, begin, end, size)
            except InputError as error:
                raise InputError(f"{self._place(begin, end, where)}: {error}") from error
        return Board(ends, size=size, name=name)

    def _place(self, begin: int, end: int, where: str) -> str:
        numbers = (set(re.findall(r"\d+", line)) for line in self.lines)
        found = [line for line, held in enumerate(numbers, 1) if {str(begin), str(end)} <= held]
        return f"{where}, line {found[0]}" if len(found) == 1 and len(self.lines) > 1 else where
