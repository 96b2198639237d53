"""The one checker, for `verify`, `verify --prove`, `build --verify` and `publish`."""

from collections.abc import Container, Iterable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import NamedTuple

from oddsbase.blas import one_blas_thread
from oddsbase.dataset.checks.files import Depth, Report, check_file
from oddsbase.dataset.checks.proof import Records, TableProof, record_of, recorded, table_proof
from oddsbase.dataset.layout import MARKER
from oddsbase.dataset.manifest import MANIFEST, FileEntry, Manifest
from oddsbase.dataset.stamps import record_suspects
from oddsbase.errors import OddsbaseError
from oddsbase.progress import track
from oddsbase.tables import TABLE_NAMES
from oddsbase.tables.by_game import ambiguous_name
from oddsbase.tables.declare import Equation
from oddsbase.tables.registry import Tables, all_tables
from oddsbase.workers import cores, how_many_fit, mapped

_MAX_THREADS = 4  # each holds a file in memory, and more are no faster than the disk
_BYTES_PER_PROCESS = 4_000_000  # less is proved in the time that a process takes to start

_Work = tuple[FileEntry, Depth]


class Fault(NamedTuple):
    path: str
    problem: str


@dataclass(frozen=True)
class CheckResult:
    faults: list[Fault]
    reports: list[Report]
    """One for each file that was read."""
    records: Records
    """The proofs of the manifest's files, new or known, for a release to keep."""
    proofs: dict[str, TableProof]
    """What those show of each table."""
    unchecked: list[str]
    """The tables whose rows weren't checked, because their plugin wasn't given."""


def check_dataset(
    folder: Path,
    manifest: Manifest,
    plugins: tuple[str, ...],
    *,
    prove: bool = False,
    known: Records | None = None,
    checked: Container[str] = (),
) -> CheckResult:
    """Check every file's bytes and rows, and the folder against the manifest.

    A file with a proof among those `known` isn't proved again. `checked` holds the paths whose rows
    have passed in this run, and those files are read only for a proof. The next build repairs the
    bad files. It can't repair a name with two meanings, so that raises an error.
    """
    tables, known = all_tables(plugins), known or {}
    ours = {file.path: file.spec for file in manifest.files if file.table in TABLE_NAMES}
    if problem := ambiguous_name(ours):
        raise OddsbaseError(problem)
    equations = {name: table.equation for name, table in tables.items()}
    work: list[_Work] = []
    for file in manifest.files:
        if prove and _needs_proof(equations.get(file.table), known.get(file.sha256)):
            work.append((file, "proof"))
        elif file.path not in checked:
            work.append((file, "rows"))
    reports = _reports(folder, work, plugins)
    faults = _faults(reports)
    record_suspects(folder, dict(faults))
    for path in unlisted(folder, manifest, tables):
        stray = "left by an unfinished commit" if MARKER in path else "it isn't in the manifest"
        faults.append(Fault(path, f"stray: {stray}"))
    if wrong := ", ".join(_misdescribed(manifest, tables)):
        faults.append(Fault(MANIFEST, f"it misdescribes the columns of {wrong}"))
    records = {file.sha256: known[file.sha256] for file in manifest.files if file.sha256 in known}
    for file, _, worst, is_proof in reports:
        if worst and is_proof:
            records[file.sha256] = record_of(equations[file.table], worst)
    proofs = {n: table_proof(n, t, equations.get(n), records) for n, t in manifest.tables.items()}
    unchecked = [name for name in manifest.tables if name not in tables]
    return CheckResult(faults, reports, dict(sorted(records.items())), proofs, unchecked)


def check_files(
    folder: Path, depths: Mapping[str, Depth], manifest: Manifest, plugins: tuple[str, ...]
) -> list[Fault]:
    """Check only the files at these paths, each to its own depth. It writes nothing."""
    work = [(file, depths[file.path]) for file in manifest.files if file.path in depths]
    return _faults(_reports(folder, work, plugins))


def unlisted(folder: Path, manifest: Manifest, tables: Iterable[str]) -> list[str]:
    """The Parquet files in the tables' folders that a glob would read, but the manifest lacks."""
    listed = {file.path for file in manifest.files}
    names = sorted({*tables, *manifest.tables})
    paths = (path for name in names for path in sorted((folder / name).glob("*")))
    found = (f"{p.parent.name}/{p.name}" for p in paths if p.suffix.lower() == ".parquet")
    return [path for path in found if path not in listed]


def _needs_proof(equation: Equation | None, record: object) -> bool:
    worst = equation and recorded(equation, record)
    return bool(equation and equation.errors and (not worst or worst.fails))


def _reports(folder: Path, work: list[_Work], plugins: tuple[str, ...]) -> list[Report]:
    to_prove, reports = sum(file.bytes for file, depth in work if depth == "proof"), []
    size, check = sum(file.bytes for file, _ in work), partial(_report, folder, plugins)
    # Checking a file takes up to three times the memory of solving it.
    costs = {name: 3 * table.memory_per_row for name, table in all_tables(plugins).items()}
    needs = (file.rows * costs.get(file.table, 0) for file, _ in work)
    at_once = max(1, min(cores(), how_many_fit(needs)))
    with ExitStack() as stack:
        advance = stack.enter_context(track("Proving" if to_prove else "Checking", size))
        # A proof holds the GIL for much of its time, so a long one is worth starting processes.
        if (processes := min(at_once, to_prove // _BYTES_PER_PROCESS)) > 1:
            done = stack.enter_context(mapped(check, work, processes))
        else:
            threads = stack.enter_context(ThreadPoolExecutor(min(at_once, _MAX_THREADS)))
            done = threads.map(check, work)
        for report in done:
            reports.append(report)
            advance(report.file.bytes)
    return reports


def _report(folder: Path, plugins: tuple[str, ...], work: _Work) -> Report:
    file, depth = work
    with one_blas_thread():
        return check_file(folder, file, all_tables(plugins).get(file.table), depth)


def _faults(reports: Iterable[Report]) -> list[Fault]:
    return [Fault(report.file.path, report.problem) for report in reports if report.problem]


def _misdescribed(manifest: Manifest, tables: Tables) -> Iterator[str]:
    for name, entry in manifest.tables.items():
        if table := tables.get(name):
            columns = [(column["name"], column["type"]) for column in entry.columns]
            has_key = entry.key == [column.name for column in table.key]
            if not has_key or columns != [(c.name, c.type) for c in table.columns]:
                yield name
