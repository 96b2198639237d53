"""What is really in a dataset's folder, beside what its manifest says."""

from collections.abc import Callable, Container, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from oddsbase.blas import one_blas_thread
from oddsbase.dataset.checks.files import Depth, Report, examine
from oddsbase.dataset.manifest import MANIFEST, FileEntry, Manifest
from oddsbase.dataset.parquet import fingerprint, recognise
from oddsbase.dataset.stamps import record_suspects, suspects
from oddsbase.tables.declare import Column
from oddsbase.tables.registry import Tables
from oddsbase.workers import cores

_MOST_THREADS = 4  # each holds a unit's rows, and the disk is the limit soon after


class Fault(NamedTuple):
    path: str
    problem: str


def verify(folder: Path, manifest: Manifest, tables: Tables) -> list[Fault]:
    """Every damaged, missing, misdescribed or stray file, and every file with a wrong row."""
    return faults_found(folder, manifest, tables, examined(folder, manifest.files, tables))


def faults_found(
    folder: Path, manifest: Manifest, tables: Tables, reports: Iterable[Report]
) -> list[Fault]:
    """The faults of these reports, which the next build will mend, and those of the whole."""
    faults = _faults(reports)
    record_suspects(folder, dict(faults))
    strays = unlisted(folder, manifest, tables)
    faults += [Fault(path, "stray: it isn't in the manifest") for path in strays]
    wrong = ", ".join(_misdescribed(manifest, tables))
    return faults + [Fault(MANIFEST, f"it misdescribes the columns of {wrong}")] * bool(wrong)


def damaged(
    folder: Path, files: Iterable[FileEntry], tables: Tables, check_rows: bool
) -> list[Fault]:
    """A file that `verify` has named is proved too, since only a proof may show its fault."""
    named = suspects(folder)

    def depth(file: FileEntry) -> Depth:
        return "bytes" if not check_rows else "proof" if file.path in named else "rows"

    return _faults(examined(folder, files, tables, depth))


def examined(
    folder: Path,
    files: Iterable[FileEntry],
    tables: Tables,
    depth: Callable[[FileEntry], Depth] = lambda file: "rows",
) -> list[Report]:
    def report(file: FileEntry) -> Report:
        with one_blas_thread():
            return examine(folder, file, tables.get(file.table), depth(file))

    with ThreadPoolExecutor(min(cores(), _MOST_THREADS)) as pool:
        return list(pool.map(report, files))


def unlisted(folder: Path, manifest: Manifest, tables: Tables) -> list[str]:
    """The Parquet files in the tables' folders that a glob would read, but the manifest lacks."""
    listed = {file.path for file in manifest.files}
    names = sorted({*tables, *manifest.tables})
    paths = (path for name in names for path in sorted((folder / name).glob("*")))
    found = (f"{p.parent.name}/{p.name}" for p in paths if p.suffix.lower() == ".parquet")
    return [path for path in found if path not in listed]


def as_built(
    folder: Path, manifest: Manifest, tables: Tables, bad: Container[str]
) -> Iterator[FileEntry]:
    """The listed files. A bad one may be the manifest's fault, so its own footer comes first.

    With no footer either, an entry is left out unless its spec gives its fingerprint.
    """
    for file in manifest.files:
        table, entry = tables.get(file.table), manifest.tables[file.table]
        if file.path in bad and (own := recognise(folder / file.path)):
            yield own
        elif file.path not in bad or not table or table.source_hash:  # a plugin's may have changed
            yield file
        else:
            columns = tuple(Column(c["name"], c["type"], "") for c in entry.columns)
            then = replace(table, key=(), values=columns, solver_version=entry.solver_version)
            if fingerprint(then, file.spec) == file.fingerprint:
                yield file


def _faults(reports: Iterable[Report]) -> list[Fault]:
    return [Fault(report.file.path, report.problem) for report in reports if report.problem]


def _misdescribed(manifest: Manifest, tables: Tables) -> Iterator[str]:
    """The tables whose files have today's columns, while the manifest lists others."""
    for name, entry in manifest.tables.items():
        table, file = tables.get(name), entry.files[0]
        if table and file.fingerprint == fingerprint(table, file.spec):
            columns = [(column["name"], column["type"]) for column in entry.columns]
            is_keyed = entry.key == [column.name for column in table.key]
            if not is_keyed or columns != [(c.name, c.type) for c in table.columns]:
                yield name
