"""A Snakes and Ladders board from a user's file: its structures first, and then its other lines."""

import re
from pathlib import Path
from typing import Any

from oddsbase.errors import InputError
from oddsbase.progress import notice
from oddsbase.readers.account import Account
from oddsbase.readers.board_lines import read_lines
from oddsbase.readers.jumps import (
    KINDS,
    Draft,
    Kind,
    Role,
    kind_in,
    kind_named,
    role_named,
    unknown_key,
    words,
)
from oddsbase.readers.sheets import sheet_text
from oddsbase.readers.structures import Entries, Structure, is_flat, structures
from oddsbase.readers.text import located
from oddsbase.snakes.boards import DEFAULT_SIZE, Board

MAX_BOARD_CHARACTERS = 1_000_000

_WRAPPERS = {"board", "game", "config", "data", "jump", "jumps", "moves", "portals", "transitions"}
_WRAPPERS |= {"teleports", "shortcuts", "links", "connections", "special"}
_OTHER_THING = re.compile(r"(?i)colou?r|^(player|pos|score|dice|coord)")


def read_board(path: Path, name: str, size: int | None = None, goal: int | None = None) -> Board:
    """`size` and `goal` outrank the file's. What wasn't used is named on standard error."""
    text = sheet_text(path, together=KINDS)
    if len(text) > MAX_BOARD_CHARACTERS:
        raise InputError(f"{path} is past a board's limit of {MAX_BOARD_CHARACTERS:,} characters.")
    with located(path):
        found, rest = structures(text, path.suffix)
        draft = Draft(text, Account(rest))
        _gather_variables(found, draft)
        read_lines(rest, draft)
        is_plain = (draft.size or draft.goal or draft.sides) and not draft.account.ignored
        if not (draft.jumps or is_plain):
            raise InputError(
                "found no snakes or ladders. List one a line, such as 4,14, or write "
                "{4: 14, 16: 6}. For a board with none, use --board empty."
            )
        size = size or draft.stated_size()
        board = draft.board(name, size or DEFAULT_SIZE, draft.goal if goal is None else goal)
    draft.account.report(path)
    if size is None:
        notice(
            f"{path} gives no size, so {DEFAULT_SIZE} squares are assumed. --size gives another."
        )
    return board


def _gather_variables(found: list[Structure], draft: Draft) -> None:
    """A variable may have any name, unless others are named for the snakes and the ladders."""
    are_named = {kind_in(name) for _, name, _ in found} >= {"snake", "ladder"}
    for line, name, value in found:
        draft.heading = line, name
        if name and is_flat(value):
            continue
        if _OTHER_THING.search(name) and len(found) > 1:
            draft.account.ignored.append(name)
        elif re.search("(?i)length|offset|delta", name):
            raise InputError(f"line {line}: give each jump's two squares, like {{4: 14}}.")
        elif are_named and name and not {*KINDS, *_WRAPPERS} & {*words(name)}:
            raise InputError(f"line {line}: {name} may hold jumps. Keep only the board's lists.")
        else:
            _gather(value, kind_in(name), draft)
    draft.heading = 0, ""
    lists = Entries((name, value) for _, name, value in found if name and is_flat(value))
    _gather_entries(lists, None, draft)


def _gather(value: object, kind: Kind | None, draft: Draft) -> None:
    """Add every jump that a value holds."""
    if isinstance(value, Entries):
        _gather_entries(value, kind, draft)
    elif not isinstance(value, list):
        if value:
            raise InputError(f"can't read {repr(value)[:60]} as a jump. Write it like [4, 14].")
    elif value and is_flat(value):
        squares = [item for item in value if not kind_named(item)]
        if len(squares) != 2:
            raise InputError(
                f"a jump has two squares, not [{', '.join(value)[:60]}]. Write the jumps like "
                "[[4, 14], [16, 6]]."
            )
        draft.add(squares[0], squares[1], next(filter(None, map(kind_named, value)), kind))
    elif all(is_flat(row) and len(row) == len(value) for row in value) and "'-1'" in repr(value):
        _gather_grid(value, draft)
    elif sum(isinstance(item, Entries) and "ladders" in dict(item) for item in value) > 1:
        raise InputError("it lists several boards. Keep one in each file.")
    else:
        for item in value:
            _gather(item, kind, draft)


def _gather_grid(rows: list[list[str]], draft: Draft) -> None:
    """The board as it is drawn, winding up from the bottom left. A plain square holds -1."""
    cells = [cell for up, row in enumerate(rows[::-1]) for cell in row[:: -1 if up % 2 else 1]]
    draft.take("size", str(len(cells)))
    for square, cell in enumerate(cells, 1):
        if cell not in ("-1", str(square)):
            draft.add(str(square), cell, None)
    notice("Read a grid that winds up from the bottom left. To begin on square 1, give --start 1.")


def _gather_entries(entries: Entries, kind: Kind | None, draft: Draft) -> None:
    """A mapping is one jump with its ends named, or holds jumps, lists of ends and settings."""
    roles = [(named, key, value) for key, value in entries if (named := role_named(key))]
    ends: dict[Role, Any] = {role: value for (role, _), _, value in roles}
    holds_jumps = any(isinstance(v, list) and (kind_in(k) or role_named(k)) for k, v in entries)
    if len(ends.keys() - {"kind"}) >= 2 and not holds_jumps:
        if len(ends) < len(roles):
            raise InputError("a jump has two values for one of its ends. Keep one.")
        draft.add_named(ends, next((own for (_, own), _, _ in roles if own), kind))
        for key, value in entries:
            draft.account.ignore(key, "" if role_named(key) else value)
        return
    lists: dict[Kind | None, dict[Role, list[str]]] = {}
    for key, value in entries:
        named, said = role_named(key), set(words(key))
        if re.fullmatch(r"[-+\d\s.,]+", key):
            if isinstance(value, Entries):  # such as 4: {"to": 14}
                _gather_entries(Entries([("from", key), *value]), kind, draft)
            else:
                draft.add(key, value, kind)
        elif named and is_flat(value) and named[0] != "kind":
            lists.setdefault(named[1] or kind, {})[named[0]] = value
        elif named and kind and named[0] != "kind":
            raise InputError(f"the {kind} at {value} has only one end.")
        elif draft.take(key, value) or not re.search(r"\d", str(value)):
            continue
        elif _OTHER_THING.search(key):
            draft.account.ignored.append(key)
        elif said & {*KINDS, *_WRAPPERS} and isinstance(value, list):
            if is_flat(value) and any(map(str.isalpha, said - {*KINDS, *_WRAPPERS})):
                raise unknown_key(key)
            _gather(value, kind_in(key) if said & KINDS.keys() else kind, draft)
        elif said <= {*KINDS} or (isinstance(value, list) and (value[3:] or not is_flat(value))):
            raise unknown_key(key)
        else:
            draft.account.ignored.append(key)
    for own, columns in lists.items():
        if len(set(map(len, columns.values()))) > 1:
            raise InputError(f"the lists of the {own or 'jump'}s' ends differ in length.")
        for values in zip(*columns.values(), strict=True):
            draft.add_named(dict(zip(columns, values, strict=True)), own)
