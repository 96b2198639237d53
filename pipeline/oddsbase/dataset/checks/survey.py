"""What is really in a dataset's folder, beside what its manifest says."""

import os
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, NamedTuple

import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq

from oddsbase.dataset.checks.rows import first_fault_in_file
from oddsbase.dataset.manifest import FileEntry, Manifest
from oddsbase.dataset.parquet import fingerprint, is_named_for
from oddsbase.dataset.stamps import record_suspects
from oddsbase.files import sha256_of
from oddsbase.tables.declare import Table
from oddsbase.tables.registry import Tables

_MOST_THREADS = 4  # each holds a unit's rows, and the disk is the limit soon after


class Fault(NamedTuple):
    path: str
    problem: str


def verify(folder: Path, manifest: Manifest, tables: Tables) -> list[Fault]:
    """Every damaged, missing or stray file, and every file whose rows break an invariant."""
    faults = damaged(folder, manifest.files, tables, check_rows=True)
    record_suspects(folder, dict(faults))
    strays = unlisted(folder, manifest, tables)
    return faults + [Fault(path, "stray: it isn't in the manifest") for path in strays]


def damaged(
    folder: Path, files: Iterable[FileEntry], tables: Tables, check_rows: bool
) -> list[Fault]:
    def fault(file: FileEntry) -> Fault | None:
        problem = _problem(folder / file.path, file, tables.get(file.table), check_rows)
        return Fault(file.path, problem) if problem else None

    with ThreadPoolExecutor(min(os.cpu_count() or 1, _MOST_THREADS)) as pool:
        return [found for found in pool.map(fault, files) if found]


def unlisted(folder: Path, manifest: Manifest, tables: Tables) -> list[str]:
    """The Parquet files in the tables' folders that a glob would read, but the manifest lacks."""
    listed = {file.path for file in manifest.files}
    names = sorted({*tables, *manifest.tables})
    paths = (path for name in names for path in sorted((folder / name).glob("*")))
    found = (f"{p.parent.name}/{p.name}" for p in paths if p.suffix.lower() == ".parquet")
    return [path for path in found if path not in listed]


def _problem(path: Path, file: FileEntry, table: Table[Any] | None, check_rows: bool) -> str | None:
    if not path.is_file():
        return "missing"
    size = path.stat().st_size
    if size != file.bytes:
        return f"{'cut off' if size < file.bytes else 'too long'}: {size} bytes, not {file.bytes}"
    if sha256_of(path) != file.sha256:
        return "damaged: its SHA-256 isn't the manifest's"
    if check_rows and (problem := _problem_in_rows(path, file, table)):
        return problem
    return None if is_named_for(file, file.sha256) else "altered: its name holds another hash"


def _problem_in_rows(path: Path, file: FileEntry, table: Table[Any] | None) -> str | None:
    try:
        with pq.ParquetFile(path.absolute()) as parquet:
            return _problem_in_extent(parquet, file) or _problem_in_values(parquet, file, table)
    except (OSError, pa.ArrowException) as error:
        return f"unreadable: {error}"


def _problem_in_extent(parquet: pq.ParquetFile, file: FileEntry) -> str | None:
    if parquet.metadata.num_rows != file.rows:
        return f"it has {parquet.metadata.num_rows} rows, not {file.rows}"
    if not file.rows:
        return None
    key = parquet.schema_arrow.names[: len(file.first_key)]
    first, last = (
        pl.DataFrame(parquet.read_row_group(i, key)) for i in (0, parquet.num_row_groups - 1)
    )
    if [list(first.row(0)), list(last.row(-1))] != [file.first_key, file.last_key]:
        return "its range of keys isn't the manifest's"
    return None


def _problem_in_values(
    parquet: pq.ParquetFile, file: FileEntry, table: Table[Any] | None
) -> str | None:
    if table is None:
        return None
    is_current = file.fingerprint == fingerprint(table, file.spec)
    if not is_current and parquet.schema_arrow.names != table.schema.names():
        return None  # another release's columns, of which these invariants can't speak
    groups = (pl.DataFrame(parquet.read_row_group(i)) for i in range(parquet.num_row_groups))
    return first_fault_in_file(table, groups)
