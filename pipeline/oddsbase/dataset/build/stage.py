"""A job: solve one partition, check it, and leave its files in the staging folder."""

from contextlib import ExitStack, closing
from dataclasses import dataclass
from pathlib import Path

import polars as pl
import pyarrow as pa
from threadpoolctl import threadpool_limits

from oddsbase.dataset.build.checks import first_fault
from oddsbase.dataset.build.parquet import PartitionWriter
from oddsbase.dataset.manifest import FileEntry
from oddsbase.errors import OddsbaseError
from oddsbase.tables import all_tables
from oddsbase.tables.declare import Partition


@dataclass(frozen=True)
class Job:
    tables: tuple[str, ...]
    """Those that share one solve."""
    partition: Partition

    @property
    def name(self) -> str:
        return f"{'+'.join(self.tables)} {self.partition.label}"

    @property
    def rows(self) -> int:
        return self.partition.rows * len(self.tables)

    @property
    def bytes(self) -> int:
        per_row = sum(all_tables()[name].bytes_per_row for name in self.tables)
        return round(self.partition.rows * per_row)

    @property
    def seconds(self) -> float:
        return self.partition.rows * sum(all_tables()[name].seconds_per_row for name in self.tables)


def stage(folder: Path, job: Job) -> list[FileEntry]:
    """Safe to run twice, even at once: both runs write the same bytes to the same name."""
    tables = [all_tables()[name] for name in job.tables]
    schema = pl.Schema({name: kind for table in tables for name, kind in table.schema.items()})
    with ExitStack() as stack:
        writers = [
            stack.enter_context(closing(PartitionWriter(folder, table, job.partition)))
            for table in tables
        ]
        for unit in tables[0].partitioning.units(job.partition.spec):
            rows = tables[0].compute(unit)
            if rows.schema != schema:
                rows = rows.select(list(schema)).cast(schema)
            if fault := first_fault(tables, rows):
                raise OddsbaseError(f"{job.name} was not accepted: {fault}.")
            columns = pa.RecordBatchReader.from_stream(rows).read_all()  # `pa.table` loads pandas
            for writer in writers:
                writer.add(columns)
        return [writer.finish() for writer in writers]


def use_one_blas_thread() -> threadpool_limits:
    """The workers fill the cores already, and a sum split among threads would round differently."""
    import scipy.linalg  # noqa: F401  # SciPy brings a BLAS of its own, which must be loaded first

    return threadpool_limits(1, "blas")
