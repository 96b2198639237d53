"""Check one file, which is read once: its bytes, its footer, then its rows."""

import hashlib
from contextlib import suppress
from dataclasses import fields, replace
from pathlib import Path
from typing import Any, Literal, NamedTuple

import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
from polars.exceptions import PolarsError

from oddsbase.dataset.checks.proof import WorstValue, worst_in
from oddsbase.dataset.checks.rows import BadFileError, checked_units
from oddsbase.dataset.manifest import FileEntry
from oddsbase.dataset.parquet import entry_of, fingerprint, is_named_for
from oddsbase.tables.declare import Table

Depth = Literal["bytes", "rows", "proof"]
"""`rows` adds the keys, invariants and residuals. `proof` bounds errors in place of residuals."""


class Report(NamedTuple):
    file: FileEntry
    problem: str | None = None
    worst: WorstValue | None = None
    is_proof: bool = False
    """Whether `worst` is a bound on an error, and not a residual."""


def check_file(folder: Path, file: FileEntry, table: Table[Any] | None, depth: Depth) -> Report:
    """Without its table, a file's rows are only counted."""
    report = Report(file)
    try:
        parquet = _opened(folder / file.path, file)
        if depth != "bytes":
            rows = _rows(parquet, file, len(table.key if table else file.first_key))
            del parquet  # its bytes needn't stay in memory
            report = _check_rows(rows, file, table, depth == "proof") if table else report
    except BadFileError as error:
        return Report(file, str(error))
    except (OSError, pa.ArrowException) as error:
        return Report(file, f"unreadable: {error}")
    except (ValueError, LookupError, TypeError, ArithmeticError, MemoryError, PolarsError) as error:
        cause = f"{error} is missing" if isinstance(error, KeyError) else str(error).rstrip(".")
        return Report(file, f"its rows don't fit its spec: {cause}")
    if report.problem or is_named_for(file, file.sha256):
        return report
    return report._replace(problem="altered: its name holds another hash")


def _opened(path: Path, file: FileEntry) -> pq.ParquetFile:
    if not path.is_file():
        raise BadFileError("missing")
    if (size := path.stat().st_size) != file.bytes:
        problem = "cut off" if size < file.bytes else "too long"
        raise BadFileError(f"{problem}: {size} bytes, not {file.bytes}")
    content = path.read_bytes()
    if hashlib.sha256(content).hexdigest() != file.sha256:
        raise BadFileError("damaged: its SHA-256 isn't the manifest's")
    parquet, own = pq.ParquetFile(pa.BufferReader(content)), file
    # A file that another program rewrote has no footer of ours, and fails later, by its name.
    with suppress(ValueError, KeyError, TypeError):
        own = entry_of(parquet.metadata, file.bytes, file.sha256, file.path)
    if wrong := [f.name for f in fields(file) if getattr(own, f.name) != getattr(file, f.name)]:
        raise BadFileError(
            f"misdescribed: its footer and the manifest disagree on {', '.join(wrong)}"
        )
    return parquet


def _rows(parquet: pq.ParquetFile, file: FileEntry, key_width: int) -> pl.DataFrame:
    if parquet.metadata.num_rows != file.rows:
        raise BadFileError(f"it has {parquet.metadata.num_rows} rows, not {file.rows}")
    rows = pl.DataFrame(parquet.read())
    ends = [list(rows.row(i)[:key_width]) if rows.height else [] for i in (0, -1)]
    if ends != [file.first_key, file.last_key]:
        raise BadFileError("its range of keys isn't the manifest's")
    return rows


def _check_rows(rows: pl.DataFrame, file: FileEntry, table: Table[Any], prove: bool) -> Report:
    label, spec = table.partitioning.identify(file.spec)
    if (file.table, file.label) != (table.name, label):
        raise BadFileError(f"misnamed: its spec is that of {label}")
    if file.spec != spec:
        raise BadFileError("its spec isn't one that a build writes")
    earlier = (replace(table, solver_version=n) for n in range(1, table.solver_version))
    if any(fingerprint(version, file.spec) == file.fingerprint for version in earlier):
        table = replace(table, invariants=tuple(r for r in table.invariants if not r.current_only))
    units = checked_units(table, file.spec, rows)
    if not (table.equation and rows.height):
        return Report(file)
    is_proof = prove and table.equation.errors is not None
    worst = worst_in(table, file.spec, units, is_proof)
    # Residuals tell wrong values from those that are only unproved.
    residual = worst_in(table, file.spec, units, False) if is_proof and worst.fails else worst
    if not worst.fails:
        return Report(file, None, worst, is_proof)
    problem = residual.problem(is_proof=False) if residual.fails else worst.problem(is_proof=True)
    return Report(file, problem, worst, is_proof)
