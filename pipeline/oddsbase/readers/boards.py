"""A Snakes and Ladders board from a user's file: JSON, TOML, YAML, a sheet or a plain list."""

import json
import re
import tomllib
from pathlib import Path
from typing import Any

from oddsbase.errors import InputError
from oddsbase.readers.board_lines import read_lines
from oddsbase.readers.jumps import KINDS, SIZE_NAMES, Draft, Kind, Role, role_named, words
from oddsbase.readers.text import read_text
from oddsbase.snakes.boards import Board

MAX_BOARD_CHARACTERS = 1_000_000

_WRAPPERS = {"board", "game", "jumps", "jump", "moves", "data", "snakes and ladders"}
_DESCRIPTIONS = {
    *("id", "name", "title", "description", "comment", "notes"),
    *("author", "source", "version", "year", "players"),
}
_SIDES = {"rows", "columns", "cols", "width", "height"}


class _Entries(list[tuple[Any, Any]]):
    """A mapping that keeps a repeated key, which may be two jumps from one square."""


def read_board(path: Path, name: str, size: int | None = None) -> Board:
    """`size`, if given, outranks the file's."""
    text, draft = read_text(path), Draft()
    if len(text) > MAX_BOARD_CHARACTERS:
        raise InputError(f"{path} is past a board's limit of {MAX_BOARD_CHARACTERS:,} characters.")
    try:
        document = _parse(text, path)
        if document is None:
            read_lines(text, draft, str(path))
        else:
            draft.lines = text.rstrip().split("\n")
            _gather(document, None, draft, str(path))
    except RecursionError as error:
        raise InputError(f"{path} is nested too deeply to be a board.") from error
    if not draft.jumps and not draft.size:
        raise InputError(
            f"{path} has no snakes or ladders. List one a line, such as 4,14, "
            "or use --board empty for a board with none."
        )
    return draft.board(name, size)


def _parse(text: str, path: Path) -> object:
    """The file as nested values, or None if it is just lines."""
    form = path.suffix.lower().lstrip(".")
    if form not in ("json", "toml", "yaml", "yml"):
        if re.match(r"\s*(\{\s*\"|\[\s*[\[{]\s*[\d\"])", text):
            form = "json"
        else:
            return None
    try:
        if form == "json":
            return json.loads(text, object_pairs_hook=_Entries) or []
        return tomllib.loads(text) if form == "toml" else _parse_yaml(text)
    except ValueError as error:
        reason = " ".join(str(error).split())[:200]
        if form == "toml" and (line := re.search(r"overwrite.*line (\d+)", reason)):
            key = text.split("\n")[int(line[1]) - 1].partition("=")[0].strip()
            raise InputError(f"{path}, line {line[1]}: {key} is given twice. Keep one.") from error
        raise InputError(f"{path} isn't valid {form.upper()}: {reason}.") from error


def _parse_yaml(text: str) -> object:
    import yaml

    seen: set[int] = set()

    # Nodes, and not YAML's own values, in which 010 is 8 and a repeated key is lost.
    def plain(node: yaml.Node | None) -> object:
        if id(node) in seen:
            raise ValueError("a board can't use aliases")
        seen.add(id(node))
        if isinstance(node, yaml.MappingNode):
            return _Entries((plain(key), plain(value)) for key, value in node.value)
        if isinstance(node, yaml.SequenceNode):
            return [plain(item) for item in node.value]
        return node.value if node and node.value else []

    try:
        return plain(yaml.compose(text, yaml.SafeLoader))
    except yaml.YAMLError as error:
        raise ValueError(str(error)) from error


def _gather(value: object, kind: Kind | None, draft: Draft, file: str) -> None:
    """Add every jump that a value holds."""
    if isinstance(value, dict | _Entries):
        _gather_entries(
            list(value.items()) if isinstance(value, dict) else value, kind, draft, file
        )
    elif not isinstance(value, list):
        raise InputError(f"{file}: can't read {repr(value)[:60]} as a jump. Write it like [4, 14].")
    elif any(isinstance(item, list | dict) for item in value) or not value:
        for item in value:
            _gather(item, kind, draft, file)
    elif len(value) == 2:
        draft.add(value[0], value[1], kind, file)
    else:
        raise InputError(f"{file}: a jump has two squares, like [4, 14], not {repr(value)[:60]}.")


def _gather_entries(
    entries: list[tuple[Any, Any]], kind: Kind | None, draft: Draft, file: str
) -> None:
    ends: dict[Role, object] = {}
    for key, value in entries:
        if named := role_named(str(key)):
            if named[0] in ends:
                raise InputError(f"{file}: a jump has two values for {key!r}. Keep one.")
            ends[named[0]], kind = value, named[1] or kind
    holds_jumps = any(isinstance(value, list | dict) for _, value in entries)
    if len(ends.keys() - {"kind"}) >= 2 and not holds_jumps:
        draft.add_named(ends, kind, file)
        return
    sides = []
    for key, value in entries:
        name = " ".join(words(str(key)))
        if re.fullmatch(r"[-+\d\s.]+", str(key)):
            draft.add(key, value, kind, file)
        elif name in SIZE_NAMES:
            draft.set_size(value, file)
        elif name in _SIDES:
            sides.append(str(value))
        elif name in KINDS or name in _WRAPPERS:
            _gather([] if value is None else value, KINDS.get(name, kind), draft, file)
        elif ends.keys() - {"kind"} and kind:
            raise InputError(f"{file}: the {kind} at {next(iter(ends.values()))} has only one end.")
        elif name not in _DESCRIPTIONS:
            raise InputError(
                f"{file}: unknown key {str(key)[:60]!r}. A board has size, snakes, ladders or "
                "jumps, and a jump has from and to. Rules go in a file of their own."
            )
    if len(sides) == 2:
        draft.set_size("x".join(sides), file)
    elif sides and not draft.size:
        raise InputError(f"{file}: give both the rows and the columns, or the size.")
