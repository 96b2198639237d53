"""The rows that the explorer of Snakes and Ladders shows, as scripts that it loads when needed.

Scripts load from a file:// page too, where fetching would be refused. Floats keep every bit.
"""

import base64
import json
from pathlib import Path
from typing import Any

import duckdb
import polars as pl

from oddsbase.dataset.manifest import FileEntry, Manifest
from oddsbase.snakes.game import Game
from oddsbase.tables.by_game import game_of

MAX_BOARD_SIZE = 400
MAX_GAMES = 100
FIRST_GAME = ["milton-bradley", "classic"]
FIRST_SQUARES = [65, 81]


def write_games(
    folder: Path, manifest: Manifest, connection: duckdb.DuckDBPyConnection
) -> list[dict[str, Any]]:
    """A script for each game, and for each value of its cube. Returns all but those rows."""
    games = []
    for file in pair_files(manifest)[:MAX_GAMES]:
        board, rules = names = file.first_key[:2]
        game, with_cube = game_of(file.spec), cube_game(manifest, names)
        script = f"game-{Path(file.path).stem.rpartition('-')[0]}"
        pairs = _rows_of(connection, "snakes_pairs", names)
        _write(folder, script, {"win": pairs["win"]})
        if with_cube:
            cubes = _rows_of(connection, "snakes_cube", names).partition_by("cube_value")
            for rows in cubes:
                _write(folder, f"{script}-cube-{rows['cube_value'][0]}", _equities(rows))
        squares = pairs["roller"].unique(maintain_order=True).to_list()
        has_example = set(FIRST_SQUARES) <= set(squares)
        games.append(
            {
                "board": board,
                "rules": rules,
                "meaning": game.rules.description,
                "size": game.board.size,
                "goal": game.board.goal,
                "jumps": {begin: game.landing[begin] for begin, _ in game.board.jumps},
                "squares": squares,
                "example": FIRST_SQUARES if has_example else squares[:1] * 2,
                "cubeLimit": with_cube and with_cube.rules.cube_limit,
                "script": script,
            }
        )
    return games


def pair_files(manifest: Manifest) -> list[FileEntry]:
    """The files of the games that the page can show, with the usual game first."""
    files = (file for file in manifest.files if file.table == "snakes_pairs" and file.rows)
    small = (file for file in files if file.spec["board"]["size"] <= MAX_BOARD_SIZE)
    return sorted(small, key=lambda file: file.first_key[:2] != FIRST_GAME)


def cube_game(manifest: Manifest, names: list[str]) -> Game | None:
    """The game with its cube's limit, if `snakes_cube` has it and the cube can be turned."""
    files = (f for f in manifest.files if f.table == "snakes_cube" and f.first_key[:2] == names)
    games = (game_of(file.spec) for file in files)
    return next((game for game in games if game.rules.cube_limit > 1), None)


def _rows_of(connection: duckdb.DuckDBPyConnection, table: str, names: list[str]) -> pl.DataFrame:
    query = f"FROM {table} WHERE board = ? AND rules = ? ORDER BY roller, opponent"
    rows: pl.DataFrame = connection.sql(query, params=names).pl()
    return rows


def _equities(rows: pl.DataFrame) -> dict[str, pl.Series]:
    """The page works out each verdict, so a dataset that stored other ties shows the right one."""
    owners = sorted(set(rows["owner"]))
    no_double = {owner: rows.filter(owner=owner)["no_double"] for owner in owners}
    return no_double | {"doubleTake": rows["double_take"].drop_nulls()}


def _write(folder: Path, name: str, columns: dict[str, pl.Series]) -> None:
    packed = {
        key: base64.b64encode(values.to_numpy().astype("<f8").tobytes()).decode()
        for key, values in columns.items()
    }
    text = f"window.oddsbaseRows[{json.dumps(name)}] = {json.dumps(packed)};\n"
    (folder / f"{name}.js").write_bytes(text.encode())
