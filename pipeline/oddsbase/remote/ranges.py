"""A release's files as a file system that reads only the byte ranges asked for.

DuckDB would have to download its own HTTP reader, so its reads go through fsspec.
"""

import threading
import weakref
from contextlib import suppress
from functools import cache, lru_cache

from oddsbase.dataset.file_system import ManifestFiles
from oddsbase.dataset.manifest import FileEntry
from oddsbase.errors import OddsbaseError
from oddsbase.files import ScratchFolder
from oddsbase.phrases import size_text
from oddsbase.progress import notice
from oddsbase.remote.hosts import FolderHost, NoRangesError, download, in_parallel, read
from oddsbase.remote.published import Published

MAX_COPIED_BYTES = 500_000_000
"""From a host that serves no ranges, files are copied whole, up to this much."""
_FOOTER_BYTES = 2**14


class ReleaseFiles(ManifestFiles):
    protocol = "release"

    def __init__(self, release: Published) -> None:
        super().__init__(release.manifest)
        self.failure: OddsbaseError | None = None
        """The last one. DuckDB passes on only its text, within a traceback."""
        self.cancelled = threading.Event()
        self._release = release
        self._copies: dict[str, threading.Lock] = {}
        self._lock, self._scratch = threading.Lock(), cache(ScratchFolder)
        self._read_footer = lru_cache(1024)(self._read)
        weakref.finalize(self, release.close)

    def read_range(self, file: FileEntry, start: int, end: int) -> bytes:
        path, size = file.path, file.bytes
        footer = max(0, size - _FOOTER_BYTES)

        def fetch(stop: int) -> bytes:
            if start >= footer:  # DuckDB reads a footer in several pieces
                return self._read_footer(path, footer, size)[start - footer : stop - footer]
            return self._read(path, start, stop)

        try:
            # In a thread of its own, since DuckDB can't end a query while a read is waiting.
            return in_parallel(fetch, [end], 1, self.cancelled)[0]
        except OddsbaseError as error:
            self.failure = error
            raise

    def _read(self, path: str, start: int, stop: int) -> bytes:
        release, file = self._release, self.files[path]
        if not self._copies:
            with suppress(NoRangesError):
                return read(release.host, release.prefix + path, start, stop, file.bytes)
        with self._lock:
            if sum(self.files[each].bytes for each in {*self._copies, path}) > MAX_COPIED_BYTES:
                raise OddsbaseError(
                    f"{release.name} serves no byte ranges, and this query would download over"
                    f" {size_text(MAX_COPIED_BYTES)}. Use `oddsbase fetch`, and query the copy."
                )
            if not self._copies:
                notice(f"{release.name} serves no byte ranges, so files are downloaded whole.")
            copying, folder = self._copies.setdefault(path, threading.Lock()), self._scratch().path
        with copying:
            if not (folder / path).exists():
                download(release.host, release.prefix + path, file, folder / path)
        return read(FolderHost(folder), path, start, stop, file.bytes)
