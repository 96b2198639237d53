"""A job: solve one partition, check it, and leave its files in the staging folder."""

import traceback
from contextlib import ExitStack, closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import polars as pl
import pyarrow as pa

from oddsbase.blas import one_blas_thread
from oddsbase.dataset.checks.rows import first_fault
from oddsbase.dataset.manifest import FileEntry
from oddsbase.dataset.parquet import PartitionWriter, fingerprint
from oddsbase.errors import OddsbaseError
from oddsbase.progress import showing_progress
from oddsbase.tables.declare import Partition, Table
from oddsbase.tables.registry import all_tables


@dataclass(frozen=True)
class Job:
    folder: Path
    tables: tuple[str, ...]
    """Those that share one solve."""
    partition: Partition
    fingerprints: tuple[str, ...]
    """Those that the plan expects, one for each table."""
    plugins: tuple[str, ...]
    bytes: int
    seconds: float
    memory: float
    """Estimates."""

    @property
    def name(self) -> str:
        return f"{'+'.join(self.tables)} {self.partition.label}"

    @property
    def rows(self) -> int:
        return self.partition.rows * len(self.tables)


def stage(job: Job) -> list[FileEntry]:
    """Safe to run twice, even at once: both runs write the same bytes to the same name."""
    import scipy.linalg  # noqa: F401  # SciPy's own BLAS can be limited only once it is loaded

    declared = all_tables(job.plugins)
    tables = [declared[name] for name in job.tables]
    if tuple(fingerprint(table, job.partition.spec) for table in tables) != job.fingerprints:
        raise OddsbaseError(
            f"The code of {job.name} has changed since the build began, or differs on a worker."
            " Build again, with the same code everywhere."
        )
    schema = pl.Schema({name: kind for table in tables for name, kind in table.schema.items()})
    with one_blas_thread(), showing_progress(False), ExitStack() as stack:
        writers = [
            stack.enter_context(closing(PartitionWriter(job.folder, table, job.partition)))
            for table in tables
        ]
        for unit in tables[0].partitioning.units(job.partition.spec):
            rows = _solved(job, tables[0], unit, schema)
            if fault := first_fault(tables, rows):
                raise OddsbaseError(f"{job.name} was not accepted: {fault}.")
            columns = pa.RecordBatchReader.from_stream(rows).read_all()  # `pa.table` loads pandas
            for writer in writers:
                writer.add(columns)
        return [writer.finish() for writer in writers]


def _solved(job: Job, table: Table[Any], unit: object, schema: pl.Schema) -> pl.DataFrame:
    """The code may be a plugin's, so a failure says where it happened."""
    try:
        rows = table.compute(unit)
    except (OddsbaseError, OSError):
        raise
    except Exception as error:
        where = traceback.extract_tb(error.__traceback__, limit=2)[-1]
        raise OddsbaseError(
            f"Solving {job.name} failed at {where.filename}, line {where.lineno}: "
            f"{type(error).__name__}: {error}"
        ) from error
    if not isinstance(rows, pl.DataFrame) or schema.keys() - set(rows.columns):
        raise OddsbaseError(
            f"{job.name} was not accepted: compute must return a polars DataFrame with the columns "
            f"{', '.join(schema)}."
        )
    return rows if rows.schema == schema else rows.select(list(schema)).cast(schema)
