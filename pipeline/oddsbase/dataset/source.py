"""Where DuckDB and polars find a dataset's files."""

import os
import tempfile
from collections.abc import Callable, Collection
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import duckdb

from oddsbase.dataset.manifest import MANIFEST, FileEntry, Manifest, command_for, read_manifest
from oddsbase.dataset.pins import Pin, hand_over, pinned
from oddsbase.dataset.sqltext import literal, unglobbed
from oddsbase.errors import OddsbaseError

if TYPE_CHECKING:
    import polars as pl

Locate = Callable[[FileEntry], str]


class Source:
    """A dataset as one manifest lists it."""

    def __init__(self, folder: Path, may_be_absent: bool = False) -> None:
        self.name, self._folder = str(folder), folder.absolute()
        self._is_absent = may_be_absent and not (folder / MANIFEST).exists()
        self.manifest = Manifest() if self._is_absent else read_manifest(folder)

    def locate(self, file: FileEntry) -> str:
        """Where DuckDB finds the file."""
        return unglobbed(f"{self._folder}/{file.path}")

    def hold(self, file: FileEntry) -> str:
        """The same, but still good after a build has replaced the file, where that can be had."""
        if pin := pinned(self._folder / file.path):
            self._pins.append(pin)
        return pin.path if pin else self.locate(file)

    def hold_as_long_as(self, connection: duckdb.DuckDBPyConnection) -> None:
        """Files are otherwise held for as long as this object lives."""
        if self._pins:
            hand_over(self._pins, connection)

    def new_connection(self) -> duckdb.DuckDBPyConnection:
        return new_connection()

    def select(self, files: list[FileEntry], locate: Locate, words: Collection[str]) -> str:
        """SQL for the rows of one table's files. `words` are those of the query to come."""
        return read_files(files, locate)

    def scan(self, files: list[FileEntry]) -> "pl.LazyFrame":
        import polars as pl

        paths = [self._folder / file.path for file in files]
        return pl.scan_parquet(paths, glob=False, hive_partitioning=False)

    def is_current(self) -> bool:
        return self._is_absent or read_manifest(self._folder) == self.manifest

    def remedy(self, command: str, effect: str) -> str:
        return f"`{command_for(self.name, command)}` {effect}."

    def failure(self) -> OddsbaseError | None:
        """Why a read failed, if more is known than DuckDB says."""
        return None

    def abandon_reads(self) -> None:
        """Stop waiting for a host, so that an interrupted query can end."""

    @cached_property
    def _pins(self) -> list[Pin]:
        return []


def new_connection() -> duckdb.DuckDBPyConnection:
    """By default, DuckDB would download extensions unasked, and spill into ./.tmp."""
    spill = os.path.join(tempfile.gettempdir(), f"oddsbase-{os.urandom(8).hex()}")
    return duckdb.connect(config={"autoinstall_known_extensions": False, "temp_directory": spill})


def read_files(files: list[FileEntry], locate: Locate) -> str:
    # The last file is the one that a build most often replaces, so it is located first.
    paths = ",\n    ".join(reversed([literal(locate(file)) for file in reversed(files)]))
    return f"FROM read_parquet([\n    {paths}\n], hive_partitioning := false)"
