"""Query a release where it is: DuckDB reads the byte ranges that it needs, over HTTP.

DuckDB's own HTTP reader is an extension that it would have to download, so the reads go through a
small fsspec file system. The manifest gives each file's size, which saves a request a file.
"""

import logging
import re
import tempfile
import threading
import weakref
from collections.abc import Collection
from datetime import UTC, datetime
from functools import cached_property, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

import duckdb
from fsspec.spec import AbstractBufferedFile, AbstractFileSystem

from oddsbase.dataset.manifest import FileEntry
from oddsbase.dataset.remote.download import download
from oddsbase.dataset.remote.hosts import PassingError, at_most, retrying
from oddsbase.dataset.remote.published import Published, find_release, open_host
from oddsbase.dataset.source import Locate, Source, read_files
from oddsbase.errors import OddsbaseError
from oddsbase.phrases import size_text

if TYPE_CHECKING:
    import polars as pl

PROTOCOL = "release"
MAX_COPIED_BYTES = 500_000_000
_FOOTER_BYTES = 6_000
_STACK = re.compile(r"stack_[1-9]")
_MAX_UNION = 400  # DuckDB limits a statement's depth


class RemoteSource(Source):
    def __init__(self, address: str) -> None:
        release = find_release(open_host(address))
        self.name, self.manifest = release.name, release.manifest
        self._reader = _Reader(release)

    def locate(self, file: FileEntry) -> str:
        return f"{PROTOCOL}://{file.path}"

    hold = locate

    def new_connection(self) -> duckdb.DuckDBPyConnection:
        connection = super().new_connection()
        connection.register_filesystem(_FileSystem(self._reader))
        connection.execute("SET parquet_metadata_cache = true")
        return connection

    def create(self, connection: duckdb.DuckDBPyConnection, statements: str) -> None:
        # A view reads its files' footers. DuckDB would guess at 16 kB for each, thrice their size.
        connection.execute(
            f"SET disable_parquet_prefetching = true; {statements}"
            " RESET disable_parquet_prefetching"
        )

    def select(self, files: list[FileEntry], locate: Locate, words: Collection[str]) -> str:
        """Each file's totals become a test on the sum of the stacks, where they are that sum.

        Given the stacks but no total, DuckDB then skips the files of other totals. It is done only
        where a look-up may come, since it makes even count(*) read the stacks.
        """
        key = self.manifest.tables[files[0].table].key
        stacks = list(filter(_STACK.fullmatch, key))
        spans = [span for file in files for span in file.covers.totals]
        last = dict(zip(key, files[-1].last_key, strict=False))
        are_all_chips = spans and sum(last.get(stack, 0) for stack in stacks) == spans[-1][1]
        if "stack_1" not in words or not are_all_chips or not 1 < len(files) <= _MAX_UNION:
            return read_files(files, locate)
        return " UNION ALL ".join(
            f"{read_files([file], locate)} WHERE {' + '.join(stacks)} BETWEEN {first} AND {last}"
            for file, (first, last) in zip(files, spans, strict=True)
        )

    def scan(self, files: list[FileEntry]) -> "pl.LazyFrame":
        paths = [self.locate(file) for file in files]
        rows: pl.LazyFrame = self.new_connection().read_parquet(paths).pl(lazy=True)
        return rows

    def is_current(self) -> bool:
        return True  # a version never changes

    def remedy(self, command: str, effect: str) -> str:
        return "Ask the publisher, or `oddsbase fetch` the release and build on it."

    def failure(self) -> OddsbaseError | None:
        return self._reader.failure


class _Reader:
    """Byte ranges of a release's files. From a host that serves no ranges, it copies them whole."""

    def __init__(self, release: Published) -> None:
        self.files = {file.path: file for file in release.manifest.files}
        self.failure: OddsbaseError | None = None
        self._release = release
        self._copies: dict[str, Path] = {}
        self._lock = threading.Lock()
        self._footer = lru_cache(4096)(self._read_footer)
        weakref.finalize(self, release.host.close)

    def read(self, path: str, start: int, stop: int) -> bytes:
        size = self.files[path].bytes
        stop, footer_start = min(stop, size), max(0, size - _FOOTER_BYTES)
        try:
            if start >= footer_start:
                return self._footer(path)[start - footer_start : stop - footer_start]
            return self._read(path, start, stop) if start < stop else b""
        except OddsbaseError as error:
            self.failure = error  # DuckDB passes on only its text, within a traceback
            raise

    def _read_footer(self, path: str) -> bytes:
        size = self.files[path].bytes
        return self._read(path, max(0, size - _FOOTER_BYTES), size)

    def _read(self, path: str, start: int, stop: int) -> bytes:
        if not self._copies and (part := retrying(lambda: self._range(path, start, stop))):
            return part
        with self._copy(self.files[path]).open("rb") as copy:
            copy.seek(start)
            return copy.read(stop - start)

    def _range(self, path: str, start: int, stop: int) -> bytes | None:
        length, size = stop - start, self.files[path].bytes
        host, path = self._release.host, self._release.prefix + path
        with host.open(path, start, stop) as body:
            if not body.is_range and length < size:
                return None
            complaint = f"{host.name(path)} sent more than the manifest says. Refused."
            part = b"".join(at_most(length, body.chunks, complaint))
        if len(part) < length:
            raise PassingError(f"{host.name(path)} sent less than the manifest says.")
        return part

    def _copy(self, file: FileEntry) -> Path:
        with self._lock:
            if file.path in self._copies:
                return self._copies[file.path]
            name = self._release.name
            if (
                sum(self.files[path].bytes for path in (*self._copies, file.path))
                > MAX_COPIED_BYTES
            ):
                raise OddsbaseError(
                    f"{name} serves no byte ranges, and this query would download over"
                    f" {size_text(MAX_COPIED_BYTES)}. Use `oddsbase fetch`, and query the copy."
                )
            if not self._copies:
                logging.getLogger(__name__).warning(
                    "%s serves no byte ranges, so each file that is read is downloaded whole.", name
                )
            target = Path(self._scratch.name, file.path)
            download(self._release, file, target, lambda size: None)
            self._copies[file.path] = target
            return target

    @cached_property
    def _scratch(self) -> tempfile.TemporaryDirectory[str]:
        return tempfile.TemporaryDirectory(prefix="oddsbase-")


class _FileSystem(AbstractFileSystem):  # type: ignore[misc]
    protocol = PROTOCOL
    cachable = False

    def __init__(self, reader: _Reader) -> None:
        super().__init__()
        self.reader = reader

    def info(self, path: str, **_: Any) -> dict[str, Any]:
        if (path := self._strip_protocol(path)) not in self.reader.files:
            raise FileNotFoundError(path)
        return {"name": path, "size": self.reader.files[path].bytes, "type": "file"}

    def modified(self, path: str) -> datetime:
        return datetime.fromtimestamp(0, UTC)

    def _open(self, path: str, mode: str = "rb", **_: Any) -> "_File":
        if mode != "rb":
            raise PermissionError("A release is read-only.")
        return _File(self, path, cache_type="none")


class _File(AbstractBufferedFile):  # type: ignore[misc]
    def _fetch_range(self, start: int, end: int) -> bytes:
        reader: _Reader = self.fs.reader
        return reader.read(self.path, start, end)
