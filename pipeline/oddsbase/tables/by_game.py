"""What the Snakes and Ladders tables share: their keys, and a file for each game or board."""

import hashlib
import json
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, fields
from fractions import Fraction
from typing import Any

import polars as pl

from oddsbase.chance.dice import Die
from oddsbase.equations.turn import squares_of
from oddsbase.errors import InputError
from oddsbase.notation import fraction_text
from oddsbase.snakes.boards import FIXED_BOARDS, Board
from oddsbase.snakes.game import Game
from oddsbase.snakes.limits import check_tabulable
from oddsbase.snakes.rules import PRESETS, Rules
from oddsbase.tables.declare import Column, Partition, Spec
from oddsbase.tables.scope import Scope

BOARD = Column("board", "string", "The board's name.")
GAME = (BOARD, Column("rules", "string", "The rule set's name."))
SQUARE = Column("square", "integer", "The square on which the counter starts its turn.")
FROM_SQUARE = Column("from_square", "integer", "A ladder's foot, or a snake's head.")
TO_SQUARE = Column("to_square", "integer", "Where it leads.")
PAIR = (
    Column("roller", "integer", "The square of the player who is about to roll."),
    Column("opponent", "integer", "The other player's square."),
)

_ROWS_PER_BATCH = 250_000


@dataclass(frozen=True)
class ByBoard:
    rows_of: Callable[[Board], int]
    unit_key: tuple[str, ...] = ("board",)

    def partitions(self, scope: Scope, kept: Sequence[Spec]) -> list[Partition]:
        current, _ = _current_meanings(scope)
        boards = {old.name: current.get(old.name, old) for old in map(board_of, kept)}
        boards |= {game.board.name: game.board for game in scope.games}
        return [Partition(*self._of(b), self.rows_of(b)) for _, b in sorted(boards.items())]

    def identify(self, spec: Spec) -> tuple[str, Spec]:
        return self._of(board_of(spec))

    def units(self, spec: Spec) -> list[Board]:
        return [board_of(spec)]

    def coverage(self, specs: Sequence[Spec]) -> str:
        return ", ".join(spec["name"] for spec in specs)

    def _of(self, board: Board) -> tuple[str, Spec]:
        return _label(board.name), _board_spec(board)


@dataclass(frozen=True)
class ByGame:
    rows_of: Callable[[Game], int]
    split: Callable[[Game], Iterable[Any]] = lambda game: [game]
    """A game's units: the game itself, or batches of its rows where all could take gigabytes."""
    ignores: tuple[str, ...] = ("cube_limit", "die_name")
    """The entries of a rule set that don't change the table's rows."""
    holds: Callable[[Game], bool] = lambda game: True
    unit_key: tuple[str, ...] = ("board", "rules")

    def partitions(self, scope: Scope, kept: Sequence[Spec]) -> list[Partition]:
        boards, rule_sets = _current_meanings(scope)
        games = {(game.board.name, game.rules.name): game for game in scope.games}
        for old in map(game_of, kept):
            board, rules = old.board.name, old.rules.name
            if (board, rules) not in games:
                redefined = boards.get(board, old.board), rule_sets.get(rules, old.rules)
                games[board, rules] = self._redefined(old, *redefined)
        held = (game for _, game in sorted(games.items()) if self.holds(game))
        return [Partition(*self._of(game), self.rows_of(game)) for game in held]

    def identify(self, spec: Spec) -> tuple[str, Spec]:
        return self._of(game_of(spec))

    def units(self, spec: Spec) -> Iterable[Any]:
        return self.split(game_of(spec))

    def coverage(self, specs: Sequence[Spec]) -> str:
        rule_sets: dict[str, list[str]] = {}
        for spec in specs:
            rule_sets.setdefault(spec["board"]["name"], []).append(spec["rules"]["name"])
        return "; ".join(f"{board}: {', '.join(names)}" for board, names in rule_sets.items())

    def _redefined(self, old: Game, board: Board, rules: Rules) -> Game:
        try:
            game = Game(board, rules)
            if self._of(game) != self._of(old):
                check_tabulable(game)
        except InputError as error:
            raise InputError(
                f"{old} is already built, and can't be built again after this change (--prune "
                f"drops every game that isn't asked for).\n{error}"
            ) from error
        return game

    def _of(self, game: Game) -> tuple[str, Spec]:
        rules = {k: value for k, value in _rules_spec(game.rules).items() if k not in self.ignores}
        spec = {"board": _board_spec(game.board), "rules": rules}
        return _label(game.board.name, game.rules.name), spec


def with_game_key(game: Game, rows: pl.DataFrame) -> pl.DataFrame:
    """The rows, with the columns `board` and `rules`."""
    return rows.with_columns(board=pl.lit(game.board.name), rules=pl.lit(game.rules.name))


def square_keys(spec: Spec) -> list[pl.DataFrame]:
    return [with_game_key(game_of(spec), pl.DataFrame({"square": squares_of(spec)}))]


def pair_keys(spec: Spec) -> pl.DataFrame:
    squares = squares_of(spec)
    return with_game_key(game_of(spec), square_pairs(squares, squares))


def square_pairs(rollers: list[int], opponents: list[int]) -> pl.DataFrame:
    left, right = pl.DataFrame({"roller": rollers}), pl.DataFrame({"opponent": opponents})
    return left.join(right, how="cross", maintain_order="left_right")


def batches(squares: int, rows_each: int) -> list[slice]:
    """Runs of squares whose rows fit in memory together."""
    step = max(_ROWS_PER_BATCH // rows_each, 1)
    return [slice(first, first + step) for first in range(0, squares, step)]


def definitions(specs: Iterable[Spec]) -> list[tuple[str, str, str]]:
    """The kind, name and description of each board and rule set that these files' specs hold."""
    found = {}
    # Only some tables' specs have the cube's limit and the die's name. Sort those last, to win.
    for spec in sorted(specs, key=lambda spec: len(spec.get("rules", ()))):
        board = board_of(spec.get("board", spec))
        found["board", board.name] = board.description
        if "rules" in spec:
            rules = game_of(spec).rules
            cube = f" In money play the doubling cube goes up to {rules.cube_limit:,}."
            has_cube = "cube_limit" in spec["rules"]
            found["rule set", rules.name] = rules.description + (cube if has_cube else "")
    return [(kind, name, text) for (kind, name), text in sorted(found.items())]


def ambiguous_name(specs: Mapping[str, Spec]) -> str | None:
    """From the spec at each path, a message if one name is given to two boards or rule sets.

    A built-in name may mean only the built-in board or rules.
    """
    uses = [("oddsbase itself", "board", _board_spec(board)) for board in FIXED_BOARDS.values()]
    uses += [("oddsbase itself", "rules", _rules_spec(rules)) for rules in PRESETS.values()]
    for path, spec in specs.items():
        parts = {"board": spec} if "jumps" in spec else spec
        kinds = (kind for kind in ("board", "rules") if isinstance(parts.get(kind), dict))
        uses += [(path, kind, parts[kind]) for kind in kinds]
    first_uses: dict[tuple[str, str, str], tuple[Any, str]] = {}
    for path, kind, spec in uses:
        # Entry by entry, since a table's specs leave out the rules that don't change its rows.
        name = str(spec.get("name"))
        for entry, value in {"goal": spec.get("size"), **spec}.items():
            first, where = first_uses.setdefault((kind, name, entry), (value, path))
            if value != first:
                return (
                    f"The name {name!r} has two meanings: {where} and {path} disagree on its"
                    f" {entry}. Build with the --{kind} that you mean, or fetch every table from"
                    " one release."
                )
    return None


def _current_meanings(scope: Scope) -> tuple[dict[str, Board], dict[str, Rules]]:
    """The board and the rule set of each name. A build's own replace those that are stored."""
    games = scope.redefined + scope.games
    boards = FIXED_BOARDS | {game.board.name: game.board for game in games}
    return boards, PRESETS | {game.rules.name: game.rules for game in games}


def _board_spec(board: Board) -> Spec:
    spec = {"name": board.name, "size": board.size, "jumps": [list(jump) for jump in board.jumps]}
    # Left out where it is the last square, so that such boards' files keep their fingerprints.
    return spec if board.goal == board.size else spec | {"goal": board.goal}


def _rules_spec(rules: Rules) -> Spec:
    return {rule.name: getattr(rules, rule.name) for rule in fields(Rules)} | {
        "die": [[value, fraction_text(chance)] for value, chance in rules.die.faces],
        "die_name": rules.die.name,
        "again": list(rules.again),
        "enter": list(rules.enter),
    }


def board_of(spec: Spec) -> Board:
    return Board(spec["jumps"], size=spec["size"], name=spec["name"], goal=spec.get("goal"))


def game_of(spec: Spec) -> Game:
    rules = dict(spec["rules"])
    faces = tuple((value, Fraction(chance)) for value, chance in rules.pop("die"))
    die = Die(faces, rules.pop("die_name", "die"))
    return Game(board_of(spec["board"]), Rules(die=die, **rules))


def _label(*names: str) -> str:
    """The names in lower-case ASCII, with their hash if that changed them, to keep it unique."""
    safe = [re.sub(r"[^a-z0-9]+", "-", name.lower())[:40].strip("-") or "x" for name in names]
    if safe != list(names):
        safe.append(hashlib.sha256(json.dumps(names).encode()).hexdigest()[:12])
    return "_".join(safe)
