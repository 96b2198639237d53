"""Keep a file readable after a build has replaced it, by holding it open. Linux only.

A descriptor is never closed: a cursor may outlive its connection, and a reused number would
point it at another file.
"""

import os
import threading
from pathlib import Path

MAX_PINS = 256

_descriptors: dict[tuple[int, int], int] = {}
_lock = threading.Lock()


def pinned(path: Path) -> str | None:
    """A lasting path to this file, or None if there is none to be had."""
    if not os.path.isdir("/proc/self/fd"):
        return None
    with _lock:
        try:
            status = path.stat()
            identity = (status.st_dev, status.st_ino)
            if identity not in _descriptors and len(_descriptors) < MAX_PINS:
                _descriptors[identity] = os.open(path, os.O_RDONLY)
        except OSError:
            return None
        return f"/proc/self/fd/{_descriptors[identity]}" if identity in _descriptors else None
