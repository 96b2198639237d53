"""The house rules that a game can have, and the five built-in sets."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Literal, get_args

from oddsbase.chance.dice import Die
from oddsbase.errors import InputError, one_of
from oddsbase.notation import fraction_text
from oddsbase.snakes.boards import MAX_SIZE
from oddsbase.values import checked_int

Overshoot = Literal["stay", "win", "bounce", "bounce-rest"]
ThirdSix = Literal["ordinary", "square-1", "square-1-climb", "start", "cancel"]
Entry = Literal["move", "first-square"]

MAX_CUBE_LIMIT = 2**20
D6 = Die.parse("d6")

_OVERSHOOTS: dict[Overshoot, str] = {
    "stay": "isn't moved",
    "win": "counts as landing on it",
    "bounce": "bounces back, and takes any snake or ladder where it lands",
    "bounce-rest": "bounces back, and takes no snake or ladder where it lands",
}
_THIRD_SIXES: dict[ThirdSix, str] = {
    "ordinary": "is like the others",
    "square-1": "sends the counter to square 1, where it takes no ladder",
    "square-1-climb": "sends the counter to square 1, and up any ladder there",
    "start": "sends the counter back to the start",
    "cancel": "sends the counter back to where the turn began",
}


@dataclass(frozen=True, kw_only=True)
class Rules:
    """A set of house rules for Snakes and Ladders. The defaults are `classic`."""

    name: str = "custom"
    overshoot: Overshoot = "stay"
    """What a roll past the last square does."""
    die: Die = D6
    again: tuple[int, ...] = ()
    """The rolls that earn another."""
    third_six: ThirdSix = "ordinary"
    """What the third such roll in one turn does."""
    enter: tuple[int, ...] = ()
    """The rolls that let a counter leave the start square. With none listed, any does."""
    entry: Entry = "move"
    """Whether such a roll is moved in full, or only puts the counter on the next square."""
    start: int = 0
    chained: bool = False
    """Whether a jump that ends where another begins takes that one too."""
    cube_limit: int = 64

    def __post_init__(self) -> None:
        if not isinstance(self.die, Die):
            raise InputError(f"The die must be a Die, such as Die.parse('d6'), not {self.die!r}.")
        if self.die.faces[0][0] < 0:
            raise InputError(
                f"The die {self.die.name} can roll below 0, and no counter moves back."
            )
        if not isinstance(self.chained, bool):
            raise InputError(f"chained must be true or false, not {self.chained!r}.")
        tidied = {
            "overshoot": one_of("overshoot rule", self.overshoot, _OVERSHOOTS),
            "third_six": one_of("third-six rule", self.third_six, _THIRD_SIXES),
            "entry": one_of("entry rule", self.entry, get_args(Entry)),
            "again": self._rolls(self.again, "again"),
            "enter": self._rolls(self.enter, "enter"),
            "start": checked_int(self.start, "start square", 0, MAX_SIZE - 1),
            "cube_limit": power_of_two(self.cube_limit, "cube limit", MAX_CUBE_LIMIT),
        }
        for rule, value in tidied.items():
            object.__setattr__(self, rule, value)

    @property
    def description(self) -> str:
        """How counters move, in plain sentences."""
        start = f"on square {self.start}" if self.start else "off the board"
        sentences = [f"Counters start {start}. {_rolls_of(self.die)}"]
        if self.enter:
            moved = "is moved in full" if self.entry == "move" else "moves one square"
            sentences.append(f"Leaving the start takes {_any_of(self.enter)}, which {moved}.")
        sentences.append(f"A roll past the last square {_OVERSHOOTS[self.overshoot]}.")
        if self.again:
            sentences.append(f"After {_any_of(self.again)}, the player rolls again.")
            sentences.append(f"The third such roll in a turn {_THIRD_SIXES[self.third_six]}.")
        if self.chained:
            sentences.append("A jump that ends where another begins takes that one too.")
        return " ".join(sentences)

    def _rolls(self, rolls: object, rule: str) -> tuple[int, ...]:
        if isinstance(rolls, str) or not isinstance(rolls, Iterable):
            raise InputError(f"{rule} must be a list of rolls, such as [6], not {rolls!r}.")
        listed = {checked_int(roll, f"roll in {rule}", 0, 10**9) for roll in rolls}
        if missing := listed - {value for value, _ in self.die.faces}:
            raise InputError(
                f"The rule `{rule}` names a roll of {min(missing)}, which the die {self.die.name} "
                f"can't show. Set --{rule} to rolls that it can, or to none."
            )
        return tuple(sorted(listed))


def power_of_two(value: int, what: str, largest: int) -> int:
    number = checked_int(value, what, 1, largest)
    if number.bit_count() != 1:
        raise InputError(f"The {what} must be a power of two, such as 1, 2, 4 or 64, not {number}.")
    return number


def _rolls_of(die: Die) -> str:
    (low, _), (high, _) = die.faces[0], die.faces[-1]
    if low == high:
        return f"Every roll is {low}."
    if len(die.faces) == high - low + 1 and len({chance for _, chance in die.faces}) == 1:
        return f"A roll is from {low} to {high}, each as likely as another."
    chances = ", ".join(f"{roll} ({fraction_text(chance)})" for roll, chance in die.faces)
    return f"The rolls, with their chances, are {chances}."


def _any_of(rolls: tuple[int, ...]) -> str:
    return f"a roll of {' or '.join(map(str, rolls))}"


CLASSIC = Rules(name="classic")
OVERSHOOT = Rules(name="overshoot", overshoot="win")
BOUNCE = Rules(name="bounce", overshoot="bounce")
SIXES = replace(BOUNCE, name="sixes", again=(6,), third_six="square-1")
ELLIS = replace(SIXES, name="ellis", overshoot="bounce-rest")
PRESETS = {rules.name: rules for rules in (CLASSIC, OVERSHOOT, BOUNCE, SIXES, ELLIS)}
