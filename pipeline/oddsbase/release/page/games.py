"""The games that the explorer of Snakes and Ladders shows, with their rows as scripts to load.

Scripts load from a file:// page too, where fetching would be refused. Floats keep every bit.
"""

import base64
import json
from collections import defaultdict
from pathlib import Path
from typing import Any, NamedTuple

import duckdb
import numpy as np
import polars as pl
from numpy.typing import ArrayLike

from oddsbase.dataset.manifest import FileEntry, Manifest
from oddsbase.markov import Floats
from oddsbase.snakes.game import Game
from oddsbase.snakes.turns import turns_of
from oddsbase.tables import TABLE_NAMES
from oddsbase.tables.by_game import game_of

MAX_BOARD_SIZE = 400
MAX_GAMES = 100
FIRST_GAME = ("milton-bradley", "classic")
FIRST_SQUARES = [65, 81]


class ShownGame(NamedTuple):
    game: Game
    script: str
    cube_limit: int
    """0 if `snakes_cube` doesn't hold the game."""


def choose_games(manifest: Manifest) -> tuple[list[ShownGame], dict[str, list[str]]]:
    """Those to show, with the usual game first, and the others' names under each reason."""
    files: dict[tuple[str, str], dict[str, FileEntry]] = defaultdict(dict)
    for file in manifest.files:
        if file.table in TABLE_NAMES and "rules" in file.spec:
            files[file.spec["board"]["name"], file.spec["rules"]["name"]][file.table] = file
    shown: list[ShownGame] = []
    left_out = defaultdict(list)
    for names in sorted(files, key=lambda names: (names != FIRST_GAME, names)):
        pairs, cube = files[names].get("snakes_pairs"), files[names].get("snakes_cube")
        if not pairs:
            reason = "this version has no snakes_pairs for it"
        elif not pairs.rows:
            reason = "the game may never end, from any square"
        elif pairs.spec["board"]["size"] > MAX_BOARD_SIZE:
            reason = f"the page draws boards of up to {MAX_BOARD_SIZE} squares"
        elif len(shown) == MAX_GAMES:
            reason = f"the page shows up to {MAX_GAMES} games"
        else:
            game, label = game_of((cube or pairs).spec), pairs.label
            shown.append(ShownGame(game, f"game-{label}", game.rules.cube_limit if cube else 0))
            continue
        left_out[reason].append(", ".join(names))
    return shown, left_out


def write_game(folder: Path, shown: ShownGame, db: duckdb.DuckDBPyConnection) -> dict[str, Any]:
    """Write a script for the game and for each value of its cube, and describe it for the page."""
    game, script, cube_limit = shown

    def rows_of(table: str) -> pl.DataFrame:
        query = f"FROM {table} WHERE board = ? AND rules = ? ORDER BY roller, opponent"
        rows: pl.DataFrame = db.sql(query, params=[game.board.name, game.rules.name]).pl()
        return rows

    pairs = rows_of("snakes_pairs")
    _write(folder, script, win=_win_chances(game, pairs["win"].to_numpy()))
    # No verdicts: the page derives them, since an older dataset may break ties in another way.
    for rows in rows_of("snakes_cube").partition_by("cube_value") if cube_limit > 1 else []:
        no_double = {who: rows.filter(owner=who)["no_double"] for who in sorted({*rows["owner"]})}
        name = f"{script}-cube-{rows['cube_value'][0]}"
        _write(folder, name, **no_double, doubleTake=rows["double_take"].drop_nulls())
    squares = pairs["roller"].unique(maintain_order=True).to_list()
    goal = f" The goal is square {game.board.goal}, which a counter may pass."
    return {
        "board": game.board.name,
        "rules": game.rules.name,
        "meaning": game.rules.description + (goal if game.board.goal < game.board.size else ""),
        "size": game.board.size,
        "goal": game.board.goal,
        "jumps": {begin: game.landing[begin] for begin, _ in game.board.jumps},
        "squares": squares,
        "example": FIRST_SQUARES if {*FIRST_SQUARES} <= {*squares} else squares[:1] * 2,
        "cubeLimit": cube_limit,
        "script": script,
    }


def _win_chances(game: Game, stored: Floats) -> Floats:
    """Exactly 1 where the roller can't lose, and only there. A float rounds 1 − 1e-20 up to 1."""
    turns = turns_of(game)
    steps = turns.moves > 0
    # After so many turns: whether a counter from each square may be playing, or may have finished.
    playing, finished = steps.any(axis=1), turns.finish > 0
    may_lose = np.outer(playing, finished)
    for _ in turns.squares:
        playing, finished = steps @ playing, finished | steps @ finished
        may_lose |= np.outer(playing, finished)
    return np.where(may_lose.ravel(), np.minimum(stored, np.nextafter(1, 0)), 1.0)


def _write(folder: Path, name: str, **columns: ArrayLike) -> None:
    packed = {
        key: base64.b64encode(np.asarray(values, "<f8").tobytes()).decode()
        for key, values in columns.items()
    }
    text = f"window.oddsbaseRows[{json.dumps(name)}] = {json.dumps(packed)};\n"
    (folder / f"{name}.js").write_bytes(text.encode())
