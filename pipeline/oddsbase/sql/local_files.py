"""Local files as a connection reads them: held open, and checked against the manifest."""

import os
import threading
import weakref
from pathlib import Path
from typing import TYPE_CHECKING, Any

from oddsbase.dataset.file_system import ManifestFiles
from oddsbase.dataset.manifest import FileEntry

if TYPE_CHECKING:
    from oddsbase.sql.source import Source


class Pin:
    """An open file, which stays readable after a build has replaced it. Linux only."""

    def __init__(self, path: Path) -> None:
        descriptor = os.open(path, os.O_RDONLY)
        weakref.finalize(self, os.close, descriptor)
        # With this process's number in it, the path serves a child process too.
        self.path = f"{os.path.realpath('/proc/self')}/fd/{descriptor}"


_pins: "weakref.WeakValueDictionary[tuple[int, int], Pin]" = weakref.WeakValueDictionary()
_lock = threading.Lock()


def pinned(path: Path) -> Pin | None:
    """Connections share their pins, and leave the program half of the files that it may open."""
    if not os.path.isdir("/proc/self/fd"):
        return None
    with _lock:
        try:
            status = path.stat()
            pin = _pins.get(identity := (status.st_dev, status.st_ino))
            if pin is None and len(_pins) < os.sysconf("SC_OPEN_MAX") // 2:
                pin = _pins[identity] = Pin(path)
        except OSError:
            return None
        return pin


class CheckedFiles(ManifestFiles):
    """A source's files, each hashed before it is first read."""

    protocol = "checked"

    def __init__(self, source: "Source") -> None:
        super().__init__(source.manifest)
        self._source = source

    def glob(self, path: str, **_: Any) -> list[str]:
        """DuckDB calls this as it plans each query. An unchanged file it can then read directly."""
        file = self.files[self._strip_protocol(path)]
        return [self._source.places[file.path] if self._source.checks.is_unchanged(file) else path]

    def unstrip_protocol(self, name: str) -> str:
        return name  # DuckDB calls this on what `glob` returns

    def read_range(self, file: FileEntry, start: int, stop: int) -> bytes:
        [place] = self._source.checked_paths([file], however_slow=True)
        with open(place, "rb") as stream:
            stream.seek(start)
            return stream.read(stop - start)
