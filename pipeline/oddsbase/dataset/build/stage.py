"""A job: solve one partition, check it, and leave its files in the staging folder."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import ExitStack, closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import polars as pl
from threadpoolctl import threadpool_limits

from oddsbase.dataset.build.checks import first_fault
from oddsbase.dataset.build.parquet import PartitionWriter
from oddsbase.dataset.manifest import FileEntry
from oddsbase.errors import OddsbaseError
from oddsbase.tables import all_tables
from oddsbase.tables.declare import Partition, Table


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


OnDone = Callable[[Job], None]


def stage(folder: Path, job: Job) -> list[FileEntry]:
    """Safe to run twice, even at once: both runs write the same bytes to the same name."""
    tables = [all_tables()[name] for name in job.tables]
    with ExitStack() as stack:
        writers = [
            stack.enter_context(closing(PartitionWriter(folder, table, job.partition)))
            for table in tables
        ]
        for unit in tables[0].partitioning.units(job.partition.spec):
            solved = tables[0].compute(unit)
            for table, writer in zip(tables, writers, strict=True):
                rows = _columns_of(table, solved)
                if fault := first_fault(table, rows):
                    raise OddsbaseError(
                        f"{table.name} {job.partition.label} was not accepted: {fault}."
                    )
                writer.add(rows)
        return [writer.finish() for writer in writers]


def _columns_of(table: Table[Any], solved: pl.DataFrame) -> pl.DataFrame:
    # Series by series, because a `select` would plan a query for each small unit.
    return pl.DataFrame([solved[name].cast(kind) for name, kind in table.schema.items()])


def use_one_blas_thread() -> threadpool_limits:
    """The workers fill the cores already, and a sum split among threads would round differently."""
    import scipy.linalg  # noqa: F401  # SciPy brings a BLAS of its own, which must be loaded first

    return threadpool_limits(1, "blas")


def stage_all(folder: Path, jobs: Sequence[Job], workers: int, on_done: OnDone) -> list[FileEntry]:
    """Run the jobs in this process. FFTs, hashing and Parquet writing release the GIL."""
    pool = ThreadPoolExecutor(workers)
    files = []
    with use_one_blas_thread():
        try:
            running = {pool.submit(stage, folder, job): job for job in jobs}
            for future in as_completed(running):
                files += future.result()
                on_done(running[future])
        finally:
            pool.shutdown(cancel_futures=True)
    return files
