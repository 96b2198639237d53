"""What the readers of board files share: their vocabulary, and the board as it is gathered."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from itertools import groupby
from math import prod
from typing import Literal, NamedTuple

from oddsbase.errors import InputError
from oddsbase.notation import whole_number
from oddsbase.readers.account import Account
from oddsbase.readers.house_rules import RULE_NAMES
from oddsbase.readers.text import located
from oddsbase.snakes.boards import DEFAULT_SIZE, MAX_SIZE, Board, add_jump, checked_size

Kind = Literal["snake", "ladder"]
Role = Literal["from", "to", "head", "tail", "top", "bottom", "kind"]

KINDS: dict[str, Kind] = {
    **dict.fromkeys(["snake", "snakes", "chute", "chutes", "slide", "slides"], "snake"),
    **dict.fromkeys(["ladder", "ladders"], "ladder"),
}
_INITIALS: dict[str, Kind] = {"s": "snake", "c": "snake", "l": "ladder"}
_ROLE_WORDS: dict[Role, str] = {
    "from": "from start starting begin beginning source src origin",
    "to": "to end ending finish destination dest dst target",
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
_SIZE = re.compile(
    r"((board|grid|total|num|number|of|no|n) )*(size|squares|cells|tiles|spaces|boardsize)"
    r"|(last|max|final) (square|cell|tile)"
)
_GOAL = re.compile(r"goal( square)?|win(ning)? (square|position|pos|cell)")
_SIDE = re.compile(r"((board|grid|num|number|of|n) )*(rows|columns|cols|width|height)")
_DESCRIPTIONS = {"id", "name", "title", "description", "comment", "notes", "author", "source"}
_DESCRIPTIONS |= {"version", "year", "players", "total", "count", "page"}


def words(text: str) -> list[str]:
    """`startSquare`, `Start square` and `start_square` are the same two words."""
    return re.findall(r"[^\W\d_]+|\d+", re.sub(r"(?<=[a-z])(?=[A-Z][a-z])", " ", text).casefold())


def kind_named(text: str) -> Kind | None:
    name = " ".join(words(text))
    return KINDS.get(name) or _INITIALS.get(name)


def role_named(text: str) -> tuple[Role, Kind | None] | None:
    """What a column or key such as `to`, `Snake head` or `ladder_start` holds."""
    named = [word for word in words(re.sub(r"\([^()]*\)", "", text)) if word not in FILLERS]
    kinds = {KINDS[word] for word in named if word in KINDS}
    rest = [word for word in named if word not in KINDS]
    if len(kinds) == 2 and rest in ([], ["or"]):
        return "kind", None
    if len(rest) == 1 and (role := _ROLES.get(rest[0].removesuffix("s"))) and len(kinds) < 2:
        return role, next(iter(kinds), None)
    return None


def jumps_named(roles: Iterable[Role]) -> int:
    """How many jumps have both their ends among these."""
    return sum(map(set(roles).issuperset, _ENDS))


def kind_in(text: str) -> Kind | None:
    """The kind that the text mentions, unless it mentions both."""
    kinds = {KINDS[word] for word in words(text) if word in KINDS}
    return kinds.pop() if len(kinds) == 1 else None


def square_number(value: object, what: str = "a square") -> int:
    number = whole_number(value) if isinstance(value, str) else None
    if number is None or number < 0:
        shown = repr(value)[:60] if value else "nothing"
        raise InputError(f"{what} must be a whole number, but found {shown}.")
    return number


class Jump(NamedTuple):
    begin: int
    end: int
    kind: Kind | None
    line: int
    """0 inside a structure, whose parser doesn't give one."""
    heading: tuple[int, str]
    """The line and the text of the title or variable that it stands under."""


@dataclass
class Draft:
    """A board as its file is read."""

    text: str
    account: Account
    line: int = 0
    heading: tuple[int, str] = (0, "")
    size: int | None = None
    goal: int | None = None
    sides: list[int] = field(default_factory=list)
    jumps: list[Jump] = field(default_factory=list)
    maybe_sizes: dict[str, int] = field(default_factory=dict)

    @property
    def highest(self) -> int:
        return max((max(jump[:2]) for jump in self.jumps), default=0)

    def take(self, key: str, value: object, is_assigned: bool = True) -> bool:
        """Take a value such as the size. Returns whether it was of use."""
        name = " ".join(words(key))
        if _SIZE.fullmatch(name):
            sides = value if isinstance(value, list) else re.split("[x×]", str(value), maxsplit=1)
            size = prod(square_number(side, "the size") for side in sides)
            if self.size not in (None, size):
                raise InputError(f"the size is given twice, as {self.size} and {size}.")
            self.size = checked_size(size)
        elif _GOAL.fullmatch(name):
            self.goal = square_number(value, "the goal")
        elif _SIDE.fullmatch(name):
            self.sides.append(square_number(value, key))
        elif not is_assigned:
            return False
        elif name.replace(" ", "_") in RULE_NAMES and value != "0":
            raise unknown_key(key)
        else:
            if name not in _DESCRIPTIONS and (number := whole_number(str(value))):
                self.maybe_sizes[key] = number
            return False
        return True

    def add(self, begin: object, end: object, kind: Kind | None) -> None:
        begin = square_number(begin)
        end = square_number(end, f"the end of the jump from {begin}")
        self.jumps.append(Jump(begin, end, kind, self.line, self.heading))

    def add_named(self, ends: Mapping[Role, object], kind: Kind | None) -> None:
        """Add a jump whose two ends are named, and perhaps its kind."""
        kind = kind_named(str(ends.get("kind", ""))) or kind
        if jumps_named(ends) > 1:
            raise InputError("one entry holds two jumps. Give each its own.")
        if "from" in ends and "to" in ends:
            self.add(ends["from"], ends["to"], kind)
        elif "head" in ends and "tail" in ends:  # people give a ladder's head as either end
            pair = [str(ends["head"]), str(ends["tail"])]
            begin, end = sorted(pair, key=square_number) if kind == "ladder" else pair
            self.add(begin, end, kind)
        elif "top" in ends and "bottom" in ends and kind:
            pair = [str(ends["bottom"]), str(ends["top"])]
            begin, end = pair if kind == "ladder" else pair[::-1]
            self.add(begin, end, kind)
        else:
            raise InputError("can't tell which way a jump leads. Name its ends from and to.")

    def stated_size(self) -> int | None:
        """The size that the file gives or implies."""
        if len(self.sides) == 2:
            self.take("size", "{}x{}".format(*self.sides))
        elif self.sides and not self.size:
            raise InputError("give both the rows and the columns, or the size.")
        if self.size or (self.goal and self.goal >= self.highest):
            return self.size or self.goal
        for key, number in self.maybe_sizes.items():
            if self.highest <= number <= MAX_SIZE and number != DEFAULT_SIZE:
                raise InputError(
                    f"{key} = {number} may be the board's size. Write `size = N`, or give --size."
                )
        return None

    def board(self, name: str, size: int, goal: int | None) -> Board:
        self._check_one_board()
        ends: dict[int, int] = {}
        for begin, end, kind, line, _ in self.jumps:
            try:
                if kind and begin != end and (kind == "ladder") != (end > begin):
                    raise InputError(
                        f"the {kind} from {begin} goes {'up' if end > begin else 'down'}, to {end}."
                        f" Swap its ends, or call it a {'ladder' if kind == 'snake' else 'snake'}."
                    )
                add_jump(ends, begin, end, size, goal)
            except InputError:
                with located(f"line {line}" if line else self._place(begin, end)):
                    raise
        return Board(ends, size=size, name=name, goal=goal)

    def _check_one_board(self) -> None:
        """One board doesn't list a kind twice under one name, nor both kinds twice."""
        seen = Counter[str]()
        for (line, heading), jumps in groupby(self.jumps, lambda jump: jump.heading):
            kinds = {"ladder" if jump.end > jump.begin else "snake" for jump in jumps}
            is_list = any(word in KINDS and word.endswith("s") for word in words(heading))
            if is_list or len(kinds) == 2:
                seen.update([*kinds, f"under {heading}"])
            if min(seen["snake"], seen["ladder"]) > 1 or seen[f"under {heading}"] > 1:
                raise InputError(
                    f"line {line}: a second board begins. Keep one in each file, or if they are "
                    "one board, join the lists."
                )

    def _place(self, begin: int, end: int) -> str:
        numbers = [set(re.findall(r"\d+", line)) for line in self.text.rstrip().split("\n")]
        found = [line for line, held in enumerate(numbers, 1) if {str(begin), str(end)} <= held]
        return f"line {found[0]}" if len(found) == 1 < len(numbers) else ""


def unknown_key(key: str) -> InputError:
    return InputError(
        f"unknown key {key[:60]!r}. A board has size, goal, snakes, ladders or jumps, and a jump "
        "has from and to. Rules go in a file of their own."
    )
