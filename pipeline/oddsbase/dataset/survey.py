"""What is really in a dataset's folder, beside what its manifest says."""

import os
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

import polars as pl

from oddsbase.dataset.checks import first_fault_in_file
from oddsbase.dataset.manifest import FileEntry, Manifest
from oddsbase.dataset.parquet import fingerprint, is_named_for
from oddsbase.files import sha256_of
from oddsbase.tables import all_tables

_MOST_THREADS = 4  # each holds a whole file's rows


class Fault(NamedTuple):
    path: str
    problem: str


def verify(folder: Path, manifest: Manifest) -> list[Fault]:
    """Every damaged, missing or stray file, and every file whose rows break an invariant."""
    strays = [Fault(path, "stray: it isn't in the manifest") for path in unlisted(folder, manifest)]
    return damaged(folder, manifest.files, check_rows=True) + strays


def damaged(folder: Path, files: Iterable[FileEntry], check_rows: bool) -> list[Fault]:
    def fault(file: FileEntry) -> Fault | None:
        problem = _problem(folder / file.path, file, check_rows)
        return Fault(file.path, problem) if problem else None

    with ThreadPoolExecutor(min(os.cpu_count() or 1, _MOST_THREADS)) as pool:
        return [found for found in pool.map(fault, files) if found]


def unlisted(folder: Path, manifest: Manifest) -> list[str]:
    """The Parquet files in the tables' folders that a glob would read, but the manifest lacks."""
    listed = {file.path for file in manifest.files}
    tables = sorted({*all_tables(), *manifest.tables})
    paths = (path for table in tables for path in sorted((folder / table).glob("*")))
    found = (f"{p.parent.name}/{p.name}" for p in paths if p.suffix.lower() == ".parquet")
    return [path for path in found if path not in listed]


def _problem(path: Path, file: FileEntry, check_rows: bool) -> str | None:
    if not path.is_file():
        return "missing"
    size = path.stat().st_size
    if size != file.bytes:
        return f"{'cut off' if size < file.bytes else 'too long'}: {size} bytes, not {file.bytes}"
    if sha256_of(path) != file.sha256:
        return "damaged: its SHA-256 isn't the manifest's"
    if check_rows and (problem := _problem_in_rows(path, file)):
        return problem
    return None if is_named_for(file, file.sha256) else "altered: its name holds another hash"


def _problem_in_rows(path: Path, file: FileEntry) -> str | None:
    try:
        rows = pl.read_parquet(path.absolute(), glob=False, hive_partitioning=False)
    except (OSError, pl.exceptions.PolarsError) as error:
        return f"unreadable: {error}"
    if rows.height != file.rows:
        return f"it has {rows.height} rows, not {file.rows}"
    ends = [list(row[: len(file.first_key)]) for row in rows.head(1).rows() + rows.tail(1).rows()]
    if ends and ends != [file.first_key, file.last_key]:
        return "its range of keys isn't the manifest's"
    table = all_tables().get(file.table)
    if table is None:
        return None
    is_current = file.fingerprint == fingerprint(table, file.spec)
    if not is_current and rows.schema != table.schema:
        return None  # another release's columns, of which these invariants can't speak
    return first_fault_in_file(table, rows)
