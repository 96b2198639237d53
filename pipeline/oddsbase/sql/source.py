"""Where DuckDB finds a dataset's files, and the refusal of those that aren't the manifest's."""

import os
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import duckdb

from oddsbase.dataset.manifest import (
    FileEntry,
    Manifest,
    NoDatasetError,
    TableEntry,
    command_for,
    read_manifest,
)
from oddsbase.dataset.stamps import FileChecks
from oddsbase.errors import OddsbaseError
from oddsbase.sql.pruning import pruned_rows
from oddsbase.sql.syntax import first_line, literal, unglobbed

MAX_BYTES_HASHED_AHEAD = 128_000_000
"""With more than this unchecked, as in a large copy, a file is hashed when a query reads it."""
_BYTES_A_BRANCH = 24_000_000
"""Smaller branches take longer to plan than they save in hashing."""


class Source:
    """A dataset in a folder, as one manifest lists it."""

    absent: NoDatasetError | None = None
    """Set if the folder has no dataset. SQL that reads no table can still run."""

    def __init__(self, folder: Path, is_long_lived: bool) -> None:
        """A long-lived one holds its files open, so that they outlast a build."""
        self.name, self.folder = str(folder), folder.absolute()
        while True:
            try:
                self.manifest = read_manifest(folder)
            except NoDatasetError as error:
                self.manifest, self.absent = Manifest(), error
            self.places = {file.path: f"{self.folder}/{file.path}" for file in self.manifest.files}
            if is_long_lived:
                from oddsbase.sql.local_files import pinned

                self._pins = {path: pinned(Path(place)) for path, place in self.places.items()}
                self.places |= {path: pin.path for path, pin in self._pins.items() if pin}
            self.checks = FileChecks(self.folder, self.places)
            unchecked = [file for file in self.manifest.files if not self.checks.is_unchanged(file)]
            if not unchecked or self.is_current():  # or else a build has just taken the files
                break
        self._hashes_ahead = sum(file.bytes for file in unchecked) <= MAX_BYTES_HASHED_AHEAD
        self._checks_on_read = is_long_lived or not self._hashes_ahead

    def new_connection(self) -> duckdb.DuckDBPyConnection:
        db = new_connection()
        if self._checks_on_read:
            from oddsbase.sql.local_files import CheckedFiles

            # DuckDB keeps a file system, and with it our pins, until its last cursor has gone.
            # A descriptor closed any sooner could be reused, and point a cursor at another file.
            db.register_filesystem(CheckedFiles(self))
        return db

    def select(self, table: TableEntry, files: list[FileEntry]) -> str:
        """SQL for the rows of some of a table's files, in a connection from `new_connection`."""
        if message := self._damage(files):
            return f"FROM range(error({literal(message)})::BIGINT)"
        if not self._checks_on_read:
            return read_parquet([self.places[file.path] for file in files])
        if all(map(self.checks.is_unchanged, files)):
            return read_parquet([_checked(file) for file in files])
        together = _BYTES_A_BRANCH * len(table.files) // table.bytes
        return pruned_rows(table, files, _checked, together)

    def checked_paths(self, files: Sequence[FileEntry], however_slow: bool = False) -> list[str]:
        """Where the files are, or nothing if hashing them is slow. A damaged one is refused."""
        if message := self._damage(files, however_slow):
            raise OddsbaseError(message)
        is_checked = however_slow or all(map(self.checks.is_unchanged, files))
        return [self.places[file.path] for file in files] if is_checked else []

    def is_current(self) -> bool:
        return bool(self.absent) or read_manifest(self.folder) == self.manifest

    def remedy(self, command: str, effect: str) -> str:
        return f"`{command_for(self.name, command)}` {effect}."

    def failure(self, error: duckdb.Error) -> OddsbaseError | None:
        """The cause of a failed query, if it lies in the dataset's files."""
        if not (files := [file for file in self.manifest.files if file.path in str(error)]):
            return None
        message = f"{first_line(error)}\n{self.remedy('build', 'repairs it')}"
        return OddsbaseError(self._damage(files, however_slow=True) or message)

    def cancel_reads(self) -> None:
        """Stop waiting for a host, so that an interrupted query can end."""

    def _damage(self, files: Sequence[FileEntry], however_slow: bool = False) -> str | None:
        """The message for the first of the files that is damaged."""
        for path, cause in list(self.checks.damage(files, however_slow or self._hashes_ahead)):
            return f"{Path(self.name, path)} {cause}. {self.remedy('build', 'repairs it')}"
        return None


def read_parquet(paths: Sequence[object]) -> str:
    names = ", ".join(literal(unglobbed(path)) for path in paths)
    return f"FROM read_parquet([{names}], hive_partitioning := false)"


def new_connection() -> duckdb.DuckDBPyConnection:
    """By default, DuckDB would download extensions unasked, and spill into ./.tmp."""
    spill = os.path.join(tempfile.gettempdir(), f"oddsbase-{os.urandom(8).hex()}")
    db = duckdb.connect(config={"autoinstall_known_extensions": False, "temp_directory": spill})
    # The progress bar would be printed among the rows. Where there is none, this SET would fail.
    if setting(db, "enable_progress_bar"):
        db.execute("SET enable_progress_bar = false")
    return db


def setting(db: duckdb.DuckDBPyConnection, name: str) -> Any:
    return db.execute(f"SELECT current_setting('{name}')").fetchall()[0][0]


def _checked(file: FileEntry) -> str:
    return f"checked://{file.path}"
