"""Compare two datasets by value, however their rows are split into files."""

from pathlib import Path
from typing import NamedTuple

import duckdb

from oddsbase.dataset.manifest import TableEntry, read_manifest
from oddsbase.errors import OddsbaseError
from oddsbase.files import sha256_of
from oddsbase.sql.source import new_connection, read_parquet
from oddsbase.sql.syntax import first_line, identifier


class Difference(NamedTuple):
    table_name: str
    added: int
    removed: int
    changed: int
    largest_change: float | None
    """The largest relative change of a number."""


def compare(old: Path, new: Path, tolerance: float) -> list[Difference]:
    """A row for each table. Numbers agree if they differ by at most `tolerance`, relatively."""
    before, after = read_manifest(old).tables, read_manifest(new).tables
    differences = []
    for name in sorted({*before, *after}):
        if name in before and name in after:
            differences.append(_compare(name, old, before[name], new, after[name], tolerance))
        else:
            added, removed = (side[name].rows if name in side else 0 for side in (after, before))
            differences.append(Difference(name, added, removed, 0, None))
    return differences


def _compare(
    name: str, old: Path, before: TableEntry, new: Path, after: TableEntry, tolerance: float
) -> Difference:
    old_files, new_files = _by_content(old, before), _by_content(new, after)
    if old_files.keys() == new_files.keys():
        return Difference(name, 0, 0, 0, 0.0)
    same = old_files.keys() & new_files.keys()
    types = {column["name"]: column["type"] for column in after.columns}
    shared = [
        c["name"] for c in before.columns if c["name"] in types and c["name"] not in after.key
    ]
    changes, differs = ["0"], [str({c["name"] for c in before.columns} != types.keys())]
    for column in shared:
        a, b = f"old.{identifier(column)}", f"new.{identifier(column)}"
        beyond = "true"
        if types[column] in ("number", "integer"):
            changes.append(f"abs({a} - {b}) / nullif(greatest(abs({a}), abs({b})), 0)")
        if types[column] == "number":
            beyond = f"coalesce({changes[-1]} > {tolerance!r}, true)"
        differs.append(f"({a} IS DISTINCT FROM {b} AND {beyond})")
    sql = f"""
        SELECT count(*) FILTER (in_old IS NULL), count(*) FILTER (in_new IS NULL),
            count(*) FILTER (in_old AND in_new AND ({" OR ".join(differs)})),
            coalesce(max(greatest({", ".join(changes)})), 0)::DOUBLE
        FROM (SELECT *, true AS in_old {_unshared_rows(old_files, same)}) AS old
        FULL JOIN (SELECT *, true AS in_new {_unshared_rows(new_files, same)}) AS new
        USING ({", ".join(map(identifier, after.key))})"""
    try:
        with new_connection() as connection:
            return Difference(name, *connection.execute(sql).fetchall()[0])
    except duckdb.Error as error:
        message = f"Can't compare {name}: {first_line(error)}\nRun `oddsbase verify`."
        raise OddsbaseError(message) from error


def _by_content(folder: Path, table: TableEntry) -> dict[str, Path]:
    paths = ((folder / file.path).absolute() for file in table.files)
    return {sha256_of(path): path for path in paths}


def _unshared_rows(files: dict[str, Path], same: set[str]) -> str:
    """The rows of the files that the other dataset lacks."""
    rest = [path for content, path in files.items() if content not in same]
    return f"{read_parquet(rest or list(files.values())[:1])} WHERE {bool(rest)}"
