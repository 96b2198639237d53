"""Where DuckDB and polars find a dataset's files."""

from collections.abc import Callable, Collection
from pathlib import Path
from typing import TYPE_CHECKING

import duckdb

from oddsbase.dataset.manifest import (
    FileEntry,
    command_for,
    read_manifest,
)
from oddsbase.dataset.pins import pinned
from oddsbase.dataset.sqltext import literal, unglobbed
from oddsbase.errors import OddsbaseError

if TYPE_CHECKING:
    import polars as pl

Locate = Callable[[FileEntry], str]


class Source:
    """A dataset as one manifest lists it."""

    def __init__(self, folder: Path) -> None:
        self.name = str(folder)
        self.manifest = read_manifest(folder)
        self._folder = folder.absolute()

    def locate(self, file: FileEntry) -> str:
        """Where DuckDB finds the file."""
        return unglobbed(f"{self._folder}/{file.path}")

    def hold(self, file: FileEntry) -> str:
        """The same, but still good after a build has replaced the file, where that can be had."""
        return pinned(self._folder / file.path) or self.locate(file)

    def new_connection(self) -> duckdb.DuckDBPyConnection:
        # DuckDB would otherwise download extensions unasked.
        return duckdb.connect(config={"autoinstall_known_extensions": False})

    def create(self, connection: duckdb.DuckDBPyConnection, statements: str) -> None:
        connection.execute(statements)

    def select(self, files: list[FileEntry], locate: Locate, words: Collection[str]) -> str:
        """SQL for the rows of one table's files. `words` are those of the query to come."""
        return read_files(files, locate)

    def scan(self, files: list[FileEntry]) -> "pl.LazyFrame":
        import polars as pl

        paths = [self._folder / file.path for file in files]
        return pl.scan_parquet(paths, glob=False, hive_partitioning=False)

    def is_current(self) -> bool:
        return read_manifest(self._folder) == self.manifest

    def remedy(self, command: str, effect: str) -> str:
        return f"`{command_for(self.name, command)}` {effect}."

    def failure(self) -> OddsbaseError | None:
        """Why a read failed, if more is known than DuckDB says."""
        return None


def read_files(files: list[FileEntry], locate: Locate) -> str:
    # The last file is the one that a build most often replaces, so it is located first.
    paths = ",\n    ".join(reversed([literal(locate(file)) for file in reversed(files)]))
    return f"FROM read_parquet([\n    {paths}\n], hive_partitioning := false)"
