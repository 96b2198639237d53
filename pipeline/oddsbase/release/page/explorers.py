"""The rows that the page's explorers show, as scripts that it loads when they are needed.

Scripts load from a file:// page too, where fetching would be refused. Floats keep every bit.
"""

import base64
import json
from pathlib import Path
from typing import Any

import duckdb
import polars as pl

from oddsbase.dataset.manifest import FileEntry, Manifest
from oddsbase.spans import merged_spans

MAX_TOTAL = 300
MAX_BOARD_SIZE = 400
MAX_GAMES = 100
FIRST_GAME = ["milton-bradley", "classic"]


def write_totals(
    folder: Path, manifest: Manifest, connection: duckdb.DuckDBPyConnection
) -> list[list[int]]:
    """A script for each total of `tower3`. Returns the runs of totals that are covered."""
    if "tower3" not in manifest.tables:
        return []
    rows = connection.sql(
        f"SELECT total, first_out_1, first_out_2 FROM tower3 WHERE total <= {MAX_TOTAL}"
        " ORDER BY total, stack_1, stack_2"
    ).pl()
    totals = rows.partition_by("total", as_dict=True)
    for (total,), states in totals.items():
        # The third chance is the largest, so subtracting the others from 1 loses nothing.
        chances = [_packed(states[column]) for column in ("first_out_1", "first_out_2")]
        _write(folder, f"total-{total}", chances)
    return [list(span) for span in merged_spans((total, total) for (total,) in totals)]


def write_games(
    folder: Path, manifest: Manifest, connection: duckdb.DuckDBPyConnection
) -> list[dict[str, Any]]:
    """A script for each game of `snakes_pairs`. Returns the games that are covered."""
    games = []
    for file in pair_files(manifest)[:MAX_GAMES]:
        board, rules = names = file.first_key[:2]
        pairs = connection.sql(
            "SELECT roller, win FROM snakes_pairs WHERE board = ? AND rules = ?"
            " ORDER BY roller, opponent",
            params=names,
        ).pl()
        game = {
            "size": file.spec["board"]["size"],
            "jumps": file.spec["board"]["jumps"],
            "squares": pairs["roller"].unique(maintain_order=True).to_list(),
            "win": _packed(pairs["win"]),
            "cube": _cube(connection, names) if has_live_cube(manifest, names) else None,
        }
        script = f"game-{Path(file.path).stem.rpartition('-')[0]}"
        _write(folder, script, game)
        games.append({"board": board, "rules": rules, "script": script})
    return games


def pair_files(manifest: Manifest) -> list[FileEntry]:
    """The files of the games that the page can show, with the usual game first."""
    files = (file for file in manifest.files if file.table == "snakes_pairs" and file.rows)
    small = (file for file in files if file.spec["board"]["size"] <= MAX_BOARD_SIZE)
    return sorted(small, key=lambda file: file.first_key[:2] != FIRST_GAME)


def has_live_cube(manifest: Manifest, names: list[str]) -> bool:
    cubes = (file for file in manifest.files if file.table == "snakes_cube")
    return any(f.first_key[:2] == names and f.spec["rules"]["cube_limit"] > 1 for f in cubes)


def _cube(connection: duckdb.DuckDBPyConnection, names: list[str]) -> dict[str, Any]:
    actions = connection.sql("FROM cube_actions(board := ?, rules := ?)", params=names).pl()
    verdicts = sorted(set(actions["verdict"]))
    return {
        "verdicts": verdicts,
        "verdict": "".join(str(verdicts.index(verdict)) for verdict in actions["verdict"]),
        "noDouble": _packed(actions["no_double"]),
        "doubleTake": _packed(actions["double_take"]),
    }


def _packed(values: pl.Series) -> str:
    return base64.b64encode(values.to_numpy().astype("<f8").tobytes()).decode()


def _write(folder: Path, name: str, content: object) -> None:
    text = f"window.oddsbaseRows[{json.dumps(name)}] = {json.dumps(content)};\n"
    (folder / f"{name}.js").write_text(text, encoding="utf-8")
