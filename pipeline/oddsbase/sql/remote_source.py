"""Query a release where it is: DuckDB reads just the files and byte ranges that it needs."""

from collections.abc import Sequence

import duckdb

from oddsbase.dataset.manifest import FileEntry, TableEntry
from oddsbase.errors import OddsbaseError
from oddsbase.remote.hosts import AT_ONCE
from oddsbase.remote.published import open_release
from oddsbase.remote.ranges import ReleaseFiles
from oddsbase.sql.pruning import pruned_rows
from oddsbase.sql.source import Source, new_connection
from oddsbase.workers import cores


class RemoteSource(Source):
    def __init__(self, address: str) -> None:
        release = open_release(address)
        self.name, self.manifest = release.name, release.manifest
        self._files = ReleaseFiles(release)

    def new_connection(self) -> duckdb.DuckDBPyConnection:
        db = new_connection()
        db.register_filesystem(self._files)
        threads = max(cores(), AT_ONCE)  # each spends most of its time waiting for the host
        return db.execute(f"SET parquet_metadata_cache = true; SET threads = {threads}")

    def select(self, table: TableEntry, files: list[FileEntry]) -> str:
        return pruned_rows(table, files, lambda file: f"{ReleaseFiles.protocol}://{file.path}")

    def checked_paths(self, files: Sequence[FileEntry], however_slow: bool = False) -> list[str]:
        return []

    def is_current(self) -> bool:
        return True  # a version never changes

    def remedy(self, command: str, effect: str) -> str:
        return "Ask the publisher, or `oddsbase fetch` the release and build on it."

    def failure(self, error: duckdb.Error) -> OddsbaseError | None:
        return self._files.failure or super().failure(error)

    def cancel_reads(self) -> None:
        self._files.cancelled.set()

    def _damage(self, files: Sequence[FileEntry], however_slow: bool = False) -> None:
        """A range of bytes can't be checked against a hash."""
