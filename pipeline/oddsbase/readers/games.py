"""Snakes and Ladders games, from the names or files of their boards and rules."""

import os
import re
import unicodedata
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import fields, replace
from pathlib import Path
from typing import Any, TypeVar

from oddsbase.chance.dice import Die
from oddsbase.errors import InputError, hyphenated, one_of, unknown
from oddsbase.notation import whole_number
from oddsbase.readers.boards import read_board
from oddsbase.readers.text import error_location, read_toml
from oddsbase.snakes.boards import BUILT_IN_BOARDS, DEFAULT_SIZE, FIXED_BOARDS, Board, checked_size
from oddsbase.snakes.game import Game
from oddsbase.snakes.limits import check_tabulable
from oddsbase.snakes.rules import PRESETS, Entry, Overshoot, Rules, ThirdSix

NameOrFile = str | os.PathLike[str]
Named = TypeVar("Named", Board, Rules)
_RULE_NAMES = tuple(rule.name for rule in fields(Rules) if rule.name != "name")


def snakes_game(
    board: NameOrFile | Mapping[int, int] = "milton-bradley",
    rules: NameOrFile = "classic",
    *,
    size: int | None = None,
    goal: int | None = None,
    overshoot: Overshoot | None = None,
    die: Die | str | None = None,
    again: Iterable[int] | int | str | None = None,
    third_six: ThirdSix | None = None,
    enter: Iterable[int] | int | str | None = None,
    entry: Entry | None = None,
    start: int | None = None,
    chained: bool | None = None,
    cube_limit: int | None = None,
) -> Game:
    """A game of Snakes and Ladders, from a board, a rule set and any changes to single rules.

    The board is a built-in's name, a file, or jumps as `{from: to}`. The rule set is a preset's
    name or a TOML file. `goal` is the winning square, if it isn't the last.
    """
    changes = {rule: value for rule, value in locals().items() if rule in _RULE_NAMES}
    if isinstance(board, Mapping):
        played = Board(board, size=DEFAULT_SIZE if size is None else size, goal=goal)
    else:
        played = load_board(board, size, goal)
    base = load_rules(rules)
    house = _with_changes(base, changes)
    return Game(played, base if house == base else replace(house, name=f"modified {base.name}"))


def load_games(boards: Sequence[str], rules: Sequence[str], size: int | None) -> tuple[Game, ...]:
    """Every board under every rule set, each checked to fit the dataset.

    No boards means milton-bradley, and no rules means all the presets. `size` is for the boards
    that have no fixed size.
    """
    boards = boards or ["milton-bradley"]
    sized = [source for source in boards if _built_in(source, FIXED_BOARDS) is None] or boards
    loaded = _distinct(load_board(source, size if source in sized else None) for source in boards)
    rule_sets = _distinct(load_rules(source) for source in rules or PRESETS)
    games = tuple(Game(board, rule_set) for board in loaded for rule_set in rule_sets)
    for game in games:
        check_tabulable(game)
    return games


def load_board(source: NameOrFile, size: int | None = None, goal: int | None = None) -> Board:
    size = None if size is None else checked_size(size)
    name = _built_in(source, BUILT_IN_BOARDS)
    if name is None:
        return read_board(*_file(source, "board", BUILT_IN_BOARDS), size, goal)
    if name not in FIXED_BOARDS:
        return Board(size=size or DEFAULT_SIZE, name=name, goal=goal)
    board = FIXED_BOARDS[name]
    if size not in (None, board.size):
        raise InputError(f"{name} has {board.size} squares, not {size}. Leave out --size.")
    return board if goal is None else replace(board, goal=goal)


def load_rules(source: NameOrFile) -> Rules:
    """A preset, or a file whose missing rules are those of its `base`, by default classic."""
    if preset := _built_in(source, PRESETS):
        return PRESETS[preset]
    path, name = _file(source, "rule set", PRESETS)
    if not (document := read_toml(path)):
        raise InputError(f'{path} has no rules. Write one a line, such as overshoot = "bounce".')
    with error_location(path):
        given = {hyphenated(key).replace("-", "_"): value for key, value in document.items()}
        if len(given) < len(document):
            raise InputError("A rule is given twice, in two spellings. Keep one.")
        given = {key: value for key, value in given.items() if key not in ("name", "description")}
        base = one_of("base", given.pop("base", "classic"), PRESETS)
        return _with_changes(replace(PRESETS[base], name=name), given)


def _with_changes(rules: Rules, changes: Mapping[str, object]) -> Rules:
    """The rules with some replaced. A change of None is no change."""
    for rule in changes:
        if rule not in _RULE_NAMES:
            raise unknown("rule", rule, _RULE_NAMES)
    given = {rule: _rule_value(rule, value) for rule, value in changes.items() if value is not None}
    result = replace(rules, **given)
    if "third_six" in given and result.third_six != "ordinary" and not result.again:
        raise InputError("A rule for the third six needs a roll that goes again. Set again to 6.")
    if "entry" in given and result.entry != "move" and not result.enter:
        raise InputError("A rule for entry needs the rolls that enter. Set enter, say to 6.")
    return result


def _rule_value(rule: str, value: Any) -> Any:
    """A rule as people write it, in the type that `Rules` checks."""
    if rule == "die":
        return value if isinstance(value, Die) else Die.parse(str(value).strip("[]()"))
    if rule in ("again", "enter") and type(value) in (int, str):
        text = str(value).strip().lower()
        is_none = text in ("", "none") or (rule, text) == ("enter", "any")
        if not (is_none or re.fullmatch(r"[0-9]{1,9}([,;\s]+[0-9]{1,9})*", text)):
            raise InputError(f"{rule} takes rolls, such as 6 or 1,6, or none, and not {value!r}.")
        return tuple(map(int, re.findall(r"[0-9]+", text)))
    if isinstance(value, str):
        return hyphenated(value) if (number := whole_number(value)) is None else number
    return value


def _built_in(source: object, names: Collection[str]) -> str | None:
    name = hyphenated(source) if isinstance(source, str) else None
    return name if name in names else None


def _file(source: NameOrFile, what: str, built_in: Collection[str]) -> tuple[Path, str]:
    """The file, and the name that it gives."""
    if not isinstance(source, str | os.PathLike):
        raise InputError(f"A {what} is given by its name or its file, not as {source!r}.")
    text = os.fspath(source)
    path = Path(os.path.expanduser(text))
    if not text.strip() or not os.path.exists(path):
        raise InputError(f"{unknown(what, text, built_in)} There is no such file either.")
    if path.is_dir():
        raise InputError(f"{path} is a folder. Give the file of the {what}.")
    name = unicodedata.normalize("NFC", path.stem).strip()
    if _built_in(name, built_in):
        raise InputError(f"{path} would be named {name}, like a built-in {what}. Rename the file.")
    if not name or any(unicodedata.category(letter) in ("Cc", "Cs") for letter in name):
        raise InputError(f"The name of {text!r} is blank or can't be printed. Rename the file.")
    return path, name


def _distinct(items: Iterable[Named]) -> list[Named]:
    by_name: dict[str, Named] = {}
    for item in items:
        if by_name.setdefault(item.name, item) != item:
            raise InputError(f"Two different files would both be named {item.name}. Rename one.")
    return list(by_name.values())
