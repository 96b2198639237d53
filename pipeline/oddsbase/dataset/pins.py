"""Keep a file readable after a build has replaced it, by holding it open. Linux only."""

import os
import threading
import weakref
from pathlib import Path

import duckdb


class Pin:
    """An open file, which is closed once nothing refers to it."""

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


def hand_over(pins: list[Pin], connection: duckdb.DuckDBPyConnection) -> None:
    """Keep the pins until the database has gone, which may be after the connection object has.

    A descriptor closed any sooner could be reused, and would point a cursor at another file. A
    registered file system is the one Python object that DuckDB keeps for just that long.
    """
    from fsspec import AbstractFileSystem

    holder = AbstractFileSystem(skip_instance_cache=True)
    holder.protocol, holder.pins = "pins", pins
    connection.register_filesystem(holder)
