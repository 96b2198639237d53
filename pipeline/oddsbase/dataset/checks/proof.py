"""Prove a dataset's files on every core, and say what that shows of each table."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from oddsbase.dataset.checks.files import Report, examine
from oddsbase.dataset.checks.fit import Worst, worst_of
from oddsbase.dataset.manifest import FileEntry, Manifest, TableEntry
from oddsbase.dataset.stamps import record_suspects
from oddsbase.errors import OddsbaseError
from oddsbase.progress import SILENT, Progress
from oddsbase.tables.declare import Equation, ErrorKind
from oddsbase.tables.registry import Tables, all_tables
from oddsbase.workers import cores, mapped

Records = dict[str, dict[str, Any]]
"""What was proved of each file, by its SHA-256, as JSON values."""

_BYTES_A_WORKER = 4_000_000  # less is proved in the time that a worker takes to start


@dataclass(frozen=True)
class TableProof:
    table_name: str
    claimed_error: float | None = None
    proved_error: float | None = None
    """Rounded up. None unless every file has a bound."""
    error_kind: ErrorKind | None = None
    """None if the table has no proof."""
    equation: str = ""
    unproved_columns: tuple[str, ...] = ()

    @property
    def sentence(self) -> str:
        if self.error_kind is None and self.equation:
            return "No proof: its equation is checked, but its error isn't bounded."
        if self.error_kind is None:
            return "No proof: only its invariants are checked."
        if self.proved_error is None:
            return "Not proved: the proof was skipped."
        within = f"within {self.proved_error:g}, {self.error_kind}"
        said = f"Proved {'exact' if self.error_kind == 'exact' else within}."
        left = ", ".join(self.unproved_columns)
        return f"{said} No proof covers {left}." if left else said


def prove(
    folder: Path,
    manifest: Manifest,
    plugins: tuple[str, ...],
    known: Records | None = None,
    progress: Progress = SILENT,
) -> Records:
    """The records of the manifest's files. Those that are `known` aren't proved again."""
    tables = all_tables(plugins)
    files = [file for file in manifest.files if _provable(tables, file.table)]
    records = {f.sha256: (known or {})[f.sha256] for f in files if _holds(tables, f, known or {})}
    reports = proved(folder, [f for f in files if f.sha256 not in records], plugins, progress)
    if failures := {report.file.path: report.problem for report in reports if report.problem}:
        record_suspects(folder, failures)
        raise OddsbaseError("The proof of {} failed: {}.".format(*min(failures.items())))
    return dict(sorted((records | records_of(reports, tables)).items()))


def proved(
    folder: Path, files: Sequence[FileEntry], plugins: tuple[str, ...], progress: Progress
) -> list[Report]:
    """Check each file in full, with its errors in place of its residuals."""
    size, reports = sum(file.bytes for file in files), []
    workers = min(cores(), len(files), size // _BYTES_A_WORKER)
    with (
        progress.track("Proving", size) as advance,
        mapped(partial(_report, folder, plugins), files, workers) as done,
    ):
        for report in done:
            reports.append(report)
            advance(report.file.bytes)
    return reports


def records_of(reports: Iterable[Report], tables: Tables) -> Records:
    return {
        file.sha256: {**worst._asdict(), "columns": list(equation.columns)}
        for file, _, worst in reports
        if worst and (equation := _provable(tables, file.table))
    }


def table_proofs(manifest: Manifest, tables: Tables, records: Records) -> list[TableProof]:
    return [_table_proof(name, entry, tables, records) for name, entry in manifest.tables.items()]


def _table_proof(name: str, entry: TableEntry, tables: Tables, records: Records) -> TableProof:
    values = [column["name"] for column in entry.columns if column["name"] not in entry.key]
    equation = tables[name].equation if name in tables else None
    if equation is None or not {*equation.columns} <= {*values}:
        return TableProof(name, unproved_columns=tuple(values))
    if equation.errors is None:
        return TableProof(name, equation=equation.statement, unproved_columns=tuple(values))
    found = [_recorded(equation, records.get(file.sha256)) for file in entry.files if file.rows]
    worst, claim = worst_of(filter(None, found)), equation.claimed_error
    # An inexact fraction's residual says nothing of its error.
    is_bound = worst and math.isfinite(worst.size) and not (worst.fails and worst.kind == "exact")
    return TableProof(
        name,
        claimed_error=worst.claimed if worst else None if callable(claim) else claim,
        proved_error=worst.rounded if worst and is_bound and all(found) else None,
        error_kind=equation.kind,
        equation=equation.statement,
        unproved_columns=tuple(value for value in values if value not in equation.columns),
    )


def _report(folder: Path, plugins: tuple[str, ...], file: FileEntry) -> Report:
    return examine(folder, file, all_tables(plugins).get(file.table), "proof")


def _provable(tables: Tables, name: str) -> Equation | None:
    equation = tables[name].equation if name in tables else None
    return equation if equation and equation.errors else None


def _holds(tables: Tables, file: FileEntry, records: Records) -> bool:
    equation = _provable(tables, file.table)
    worst = equation and _recorded(equation, records.get(file.sha256))
    return bool(worst and not worst.fails)


def _recorded(equation: Equation, record: Any) -> Worst | None:
    """None if the record is malformed, or speaks of other columns than the equation's."""
    match record:
        case {"size": float(size), "claimed": float(), "column": _, "state": _} if size >= 0:
            if (record.get("kind"), record.get("columns")) == (equation.kind, [*equation.columns]):
                return Worst(*(record[field] for field in Worst._fields))
    return None
