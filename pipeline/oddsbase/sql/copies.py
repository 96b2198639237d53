"""Refuse a COPY or EXPORT that would write into a dataset. DuckDB has no setting for this."""

import os
import re
from itertools import takewhile
from pathlib import Path

import duckdb

from oddsbase.dataset.layout import LOCK, POINTER, refuse_inside_dataset
from oddsbase.dataset.manifest import MANIFEST
from oddsbase.errors import InputError
from oddsbase.sql.source import setting
from oddsbase.sql.syntax import Token, literal, text_of, tokens_in

_FILE_SCHEME = re.compile(r"^file:(//localhost|//)?(/(?=[A-Za-z]:)|(?=/))")


def with_targets_checked(db: duckdb.DuckDBPyConnection, statement: str) -> str:
    """The statement with each target as a plain string, so that it writes where it was checked."""
    tokens = list(tokens_in(statement))
    # Last first, so that a replacement doesn't shift the offsets of the others.
    for start in sorted(filter(None, (_target_of(tokens, i) for i in range(len(tokens)))))[::-1]:
        target, options = _split(tokens[start:])
        # Where either begins with an operator or a parameter, the path can't be known.
        if not all(t.is_string or re.match(r'[\w"(]', t.text) for t in target[:1] + options[:1]):
            raise _unknown_target(target[0].text)
        if target[0].is_string or target[0].text == "(":
            name = _evaluated(db, text_of(statement, target))
            before, after = statement[: target[0].start], statement[target[-1].end :]
            statement = f"{before} {literal(name)} {after}"
        else:
            name = "".join(token.name for token in target)
        overwrites = any(token.name.strip("'").lower() == "overwrite" for token in options)
        _check(_as_path(db, name), overwrites)
    return statement


def _target_of(tokens: list[Token], index: int) -> int | None:
    """Where the target begins, if a COPY or EXPORT begins here, even within another statement."""
    words = [token.word for token in tokens[index : index + 4]]
    if words[:2] == ["export", "database"] and len(words) > 2:
        return index + (4 if words[3:] == ["to"] and index + 4 < len(tokens) else 2)
    if words[0] != "copy":
        return None
    for later in range(index + 1, len(tokens) - 1):
        depth, word = tokens[later].depth - tokens[index].depth, tokens[later].word
        if depth < 0 or (depth == 0 and word in ("to", "from")):
            return later + 1 if depth == 0 and word == "to" else None
    return None


def _split(tokens: list[Token]) -> tuple[list[Token], list[Token]]:
    """The target and the options that follow it."""
    first, length = tokens[0], 1
    rest = list(takewhile(lambda token: token.depth >= first.depth, tokens))
    if first.text == "(":  # an expression
        length = 2 + len(list(takewhile(lambda token: token.depth > first.depth, rest[1:])))
    elif first.is_string:  # in one or more pieces
        length = len(list(takewhile(lambda token: token.is_string, rest)))
    else:  # a name such as out.csv
        while length + 1 < len(rest) and rest[length].text == ".":
            length += 2
    return rest[:length], rest[length:]


def _evaluated(db: duckdb.DuckDBPyConnection, expression: str) -> str:
    try:
        [(name,)] = db.execute(f"SELECT {expression}").fetchall()
    except (duckdb.ProgrammingError, duckdb.DataError, ValueError) as error:
        raise _unknown_target(expression) from error
    if not isinstance(name, str):
        raise _unknown_target(expression)
    return name


def _unknown_target(written: str) -> InputError:
    return InputError(
        f"Refusing to write to {written}: it isn't clear which path that is, and it might be a"
        " dataset's. Write the path in quotes, as TO 'mine.csv'."
    )


def _as_path(db: duckdb.DuckDBPyConnection, name: str) -> Path:
    """The path as DuckDB reads it."""
    if name.startswith("~"):
        name = (setting(db, "home_directory") or str(Path.home())) + name[1:]
    return Path(_FILE_SCHEME.sub("", name))


def _check(path: Path, overwrites: bool) -> None:
    refuse_inside_dataset(path)
    folders = [path] if path.is_dir() else []
    # With OVERWRITE, DuckDB first deletes every file below the folder, and follows links.
    for folder, below, files in os.walk(path, followlinks=True) if overwrites else ():
        if MANIFEST in files or POINTER in files or Path(folder, LOCK).exists():
            raise InputError(
                f"Refusing to overwrite {path}: that would delete the dataset in {folder}."
                " Choose another folder."
            )
        folders += filter(os.path.islink, (Path(folder, name) for name in below))
    for written in folders:
        refuse_inside_dataset(written / "data_0")
