"""The options that choose a Snakes and Ladders game, which every command about one shares."""

from dataclasses import dataclass
from typing import Annotated

from oddsbase.options import option
from oddsbase.phrases import counted
from oddsbase.progress import notice
from oddsbase.readers.games import snakes_game
from oddsbase.settings import Options
from oddsbase.snakes.boards import BUILT_IN_BOARDS, EMPTY
from oddsbase.snakes.game import Game
from oddsbase.snakes.rules import PRESETS, Entry, Overshoot, ThirdSix

From = Annotated[int | None, option("SQUARE", "By default, the start square.", name="--from")]
Seed = Annotated[int, option("S", "The same seed plays the same games.")]
Games = Annotated[int, option("N", "How many games to play.")]
Players = Annotated[int, option("N", "Count all the turns of up to 8, until the first finishes.")]

_DIE = "d6, 2d6, a name, or weights such as 1:5,2:1."


@dataclass(frozen=True, kw_only=True)
class CubeOptions(Options):
    cube_value: Annotated[
        int, option("V", "1 is the centred cube. Above 1, the roller owns it.")
    ] = 1
    away: Annotated[
        tuple[int, int] | None,
        option("A B", "Match play: the roller needs A points, and the opponent B."),
    ] = None
    post_crawford: Annotated[
        bool, option(None, "A side is 1 away, and the Crawford game is over.")
    ] = False


@dataclass(frozen=True, kw_only=True)
class GameOptions(Options):
    """The names are those of `snakes_game`."""

    board: Annotated[str, option("NAME|FILE", f"{', '.join(BUILT_IN_BOARDS)}, or a file.")] = (
        "milton-bradley"
    )
    size: Annotated[int | None, option("N", "The last square of an empty board or a file's.")] = (
        None
    )
    goal: Annotated[int | None, option("SQUARE", "The winning square, if not the last.")] = None
    rules: Annotated[str, option("NAME|FILE", f"{', '.join(PRESETS)}, or a TOML file.")] = "classic"
    overshoot: Annotated[Overshoot | None, option("RULE", "For a roll past the last square.")] = (
        None
    )
    die: Annotated[str | None, option("DIE", _DIE, allow_leading_hyphen=True)] = None
    again: Annotated[str | None, option("ROLLS", "The rolls that go again: 6, 1,6 or none.")] = None
    third_six: Annotated[ThirdSix | None, option("RULE", "For the third such roll in a turn.")] = (
        None
    )
    enter: Annotated[str | None, option("ROLLS", "The rolls needed to leave the start.")] = None
    entry: Annotated[Entry | None, option("RULE", "That roll is moved, or is one square.")] = None
    start: Annotated[int | None, option("SQUARE", "Where counters start; 0 is off the board.")] = (
        None
    )
    chained: Annotated[
        bool | None, option(None, "Whether one jump can lead to another.", negative="--no-chained")
    ] = None
    cube_limit: Annotated[int | None, option("V", "The cube's highest value (presets: 64).")] = None

    def read(self) -> Game:
        """The game, which is also described on standard error."""
        game = snakes_game(**self.given())
        board, rules = game.board, game.rules
        ladders = sum(end > begin for begin, end in board.jumps)
        jumps = f"{counted(ladders, 'ladder')} and {counted(len(board.jumps) - ladders, 'snake')}"
        is_size_assumed = board.name == EMPTY and self.size is None
        size = counted(board.size, "square") + " (assumed)" * is_size_assumed
        goal = f", with the goal on {board.goal}" * (board.goal != board.size)
        notice(f"Board {board.name}: {jumps} on {size}{goal}.")
        notice(f"Rules {rules.name}: {rules.description}")
        return game
