"""How the game is played. Every solver, and the simulation, takes its moves from here."""

from dataclasses import dataclass, field

from oddsbase.errors import InputError
from oddsbase.snakes.boards import MILTON_BRADLEY, Board
from oddsbase.snakes.rules import CLASSIC, PRESETS, Rules

Position = tuple[int, int, int]
"""A counter's square, the sixes rolled so far this turn, and the square on which the turn began.

A "six" is any roll that goes again. What can't affect the play is held at 0, or at one six.
"""


def resting(square: int) -> Position:
    """A counter between turns."""
    return square, 0, 0


@dataclass(frozen=True)
class Game:
    """A Snakes and Ladders board with the rules that it is played by."""

    board: Board = MILTON_BRADLEY
    rules: Rules = CLASSIC
    landing: tuple[int, ...] = field(init=False, repr=False, compare=False)
    """For each square, where a counter that lands there ends up."""

    def __post_init__(self) -> None:
        if not isinstance(self.board, Board) or not isinstance(self.rules, Rules):
            raise InputError("Game takes a Board and Rules. For names and files, use snakes_game.")
        if self.rules.start >= self.board.size:
            raise InputError(
                f"The start square, {self.rules.start}, must come before the last square of "
                f"{self.board.name}, {self.board.size}."
            )
        ends = dict(self.board.jumps)
        ends = _chained(ends) if self.rules.chained else ends
        landing = tuple(ends.get(square, square) for square in range(self.board.size + 1))
        object.__setattr__(self, "landing", landing)

    def __str__(self) -> str:
        return f"{self.board.name} under {self.rules.name}"

    def roll_six(self, position: Position, roll: int) -> Position:
        """Where a roll that goes again leads. Any other roll is one `move`, and ends the turn."""
        square, sixes, began = position
        rules = self.rules
        if sixes == 2:
            return resting(self.punish_third_six(began))
        reached = self.move(square, roll)
        if reached == self.board.size:
            return resting(reached)
        if rules.third_six == "ordinary":
            return reached, 1, 0
        if rules.third_six == "cancel" and sixes == 0:
            began = square
        return reached, sixes + 1, began

    def move(self, square: int, roll: int) -> int:
        rules = self.rules
        if rules.enter and square == rules.start:
            if roll not in rules.enter:
                return square
            if rules.entry == "first-square":
                return self.landing[square + 1]
        if square + roll > self.board.size:
            return self.overshoot(square, roll)
        return self.landing[square + roll] if roll else square

    def overshoot(self, square: int, roll: int) -> int:
        goal, first_square = self.board.size, min(self.rules.start, 1)
        bounced = max(goal - (square + roll - goal), first_square)
        match self.rules.overshoot:
            case "stay":
                return square
            case "win":
                return goal
            case "bounce":
                return self.landing[bounced]
            case "bounce-rest":
                return bounced

    def punish_third_six(self, began: int) -> int:
        match self.rules.third_six:
            case "square-1":
                return 1
            case "square-1-climb":
                return self.landing[1]
            case "start":
                return self.rules.start
            case _:
                return began


def _chained(ends: dict[int, int]) -> dict[int, int]:
    """Where each jump leads in the end, if every jump that it meets is taken too."""
    final: dict[int, int] = {}
    for square in ends:
        path: dict[int, None] = {}
        while square in ends and square not in final:
            if square in path:
                *others, last = list(path)[list(path).index(square) :]
                raise InputError(
                    f"The jumps on {', '.join(map(str, others))} and {last} lead to each other, "
                    "so with chained jumps a move would never end. Drop one, or the chaining."
                )
            path[square] = None
            square = ends[square]
        final.update(dict.fromkeys(path, final.get(square, square)))
    return final


DEFAULT_GAMES = tuple(Game(MILTON_BRADLEY, rules) for rules in PRESETS.values())
