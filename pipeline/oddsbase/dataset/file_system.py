"""A manifest's files as a read-only file system, which DuckDB's threads can read at once."""

import threading
from collections.abc import Callable
from datetime import UTC, datetime
from functools import partial
from typing import Any

from fsspec import AbstractFileSystem

from oddsbase.dataset.manifest import FileEntry, Manifest


class ManifestFiles(AbstractFileSystem):  # type: ignore[misc]
    """Serves PROTOCOL://PATH. The manifest gives each file's size, which saves asking for it."""

    cachable = False

    def __init__(self, manifest: Manifest) -> None:
        super().__init__()
        self.files = {file.path: file for file in manifest.files}

    def read_range(self, file: FileEntry, start: int, stop: int) -> bytes:
        raise NotImplementedError

    def info(self, path: str, **_: Any) -> dict[str, Any]:
        if (path := self._strip_protocol(path)) not in self.files:
            raise FileNotFoundError(path)
        return {"name": path, "size": self.files[path].bytes, "type": "file"}

    def modified(self, path: str) -> datetime:
        return datetime.fromtimestamp(0, UTC)

    def _open(self, path: str, mode: str = "rb", **_: Any) -> "_SharedFile":
        if mode != "rb":
            raise PermissionError("A dataset's files are read-only.")
        return _SharedFile(self.info(path)["size"], partial(self.read_range, self.files[path]))


class _SharedFile:
    """Each thread has its own position: DuckDB seeks, then reads, on one handle with no lock."""

    def __init__(self, size: int, read_range: Callable[[int, int], bytes]) -> None:
        self._size, self._read_range = size, read_range
        self._positions: dict[int, int] = {}

    def seek(self, position: int) -> None:
        self._positions[threading.get_ident()] = position

    def tell(self) -> int:
        return self._positions.get(threading.get_ident(), 0)

    def read(self, length: int) -> bytes:
        start = self.tell()
        stop = min(start + length, self._size)
        self.seek(stop)
        return self._read_range(start, stop) if start < stop else b""

    def close(self) -> None:
        """Nothing is held open between reads."""
