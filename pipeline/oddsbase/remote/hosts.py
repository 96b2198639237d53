"""Read from a folder, a web server, a bucket or a zip: resume a cut reply, and check the bytes."""

import os
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple, Protocol, TypeVar

from oddsbase.dataset.manifest import FileEntry
from oddsbase.errors import OddsbaseError
from oddsbase.files import sha256_of, sync
from oddsbase.phrases import size_text

T = TypeVar("T")
R = TypeVar("R")

TRIES = 6
TIMEOUT = 30
"""Seconds of silence after which a request has failed."""
CHUNK = 2**16
AT_ONCE = 6
"""As many requests as a browser sends to one host."""
MAX_UNSIZED_BYTES = 256_000_000
"""For a file whose size the manifest doesn't give, such as the manifest."""
LFS_POINTER = b"version https://git-lfs."


class AbsentError(OddsbaseError):
    """The host has no such file."""


class UnavailableError(OddsbaseError):
    """The host was still busy or unreachable after every retry."""


class CutOffError(OddsbaseError):
    """A reply ended early. HTTP libraries don't retry that, so `transfer` resumes it."""


class NoRangesError(OddsbaseError):
    """The host sent a whole file where a part was asked for."""


class Body(NamedTuple):
    chunks: Iterable[bytes]
    is_range: bool
    """If not, the host has sent the file from its start, whatever was asked."""
    size: int | None = None
    """The whole file's, if the host said it."""


class Host(Protocol):
    def name(self, path: str = "") -> str:
        """A file's address, for messages."""

    def open(
        self, path: str, start: int = 0, stop: int | None = None
    ) -> AbstractContextManager[Body]:
        """Start reading a file. The host may ignore the range."""

    def close(self) -> None: ...


class FolderHost:
    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def name(self, path: str = "") -> str:
        return str(self._folder / path)

    @contextmanager
    def open(self, path: str, start: int = 0, stop: int | None = None) -> Iterator[Body]:
        if not os.path.isfile(self._folder / path):
            raise AbsentError(f"There is no file {self.name(path)}.")
        with (self._folder / path).open("rb") as file:
            size = file.seek(0, os.SEEK_END)
            end = size if stop is None else min(stop, size)
            file.seek(start)
            chunks = (file.read(min(CHUNK, end - at)) for at in range(start, end, CHUNK))
            yield Body(chunks, True, size)

    def close(self) -> None:
        pass


def range_header(start: int, stop: int | None) -> dict[str, str]:
    return {"Range": f"bytes={start}-{stop - 1 if stop else ''}"} if start or stop else {}


def size_in(content_range: str) -> int | None:
    """The 99 of `bytes 0-4/99`."""
    size = content_range.rpartition("/")[2]
    return int(size) if size.isdecimal() else None


def gave_up(problem: str, advice: str = "Check the connection, and try again.") -> UnavailableError:
    return UnavailableError(f"{problem}\nGave up after {TRIES} tries. {advice}")


def transfer(
    host: Host,
    path: str,
    write: Callable[[bytes], object],
    start: int = 0,
    stop: int | None = None,
    size: int | None = None,
    limit: int = MAX_UNSIZED_BYTES,
) -> None:
    """Give `write` each byte from `start` on once, however many tries that takes.

    `size` is the file's, by the manifest. With `stop`, the host must serve ranges.
    """
    name, end, done, stalls = host.name(path), stop or size, start, 0
    is_part = stop is not None and (start, stop) != (0, size)
    most = f"the {end:,} bytes that the manifest says" if end else size_text(limit)
    too_short = f"{name} is shorter than the manifest says. Tell the publisher."
    while done != end:
        before = done
        try:
            with host.open(path, done, stop) as body:
                at = done if body.is_range else 0
                for chunk in body.chunks:
                    if at == 0:
                        refuse_lfs_pointer(name, chunk)
                    if size and body.size and body.size < size:
                        raise OddsbaseError(too_short)
                    if is_part and not body.is_range:
                        raise NoRangesError(f"{name} isn't served in byte ranges.")
                    if at + len(chunk) > (end or limit):
                        raise OddsbaseError(f"{name} is longer than {most}. Refused.")
                    write(chunk[done - at :])
                    at += len(chunk)
                    done = max(done, at)
            if end is None:
                return
            if done == before:
                raise OddsbaseError(too_short)
        except CutOffError as error:
            stalls = 0 if done > before else stalls + 1
            if stalls == TRIES:
                raise gave_up(str(error)) from None


def read(
    host: Host, path: str, start: int = 0, stop: int | None = None, size: int | None = None
) -> bytes:
    chunks: list[bytes] = []
    transfer(host, path, chunks.append, start, stop, size)
    return b"".join(chunks)


def read_if_any(host: Host, path: str) -> bytes | None:
    with suppress(AbsentError):
        return read(host, path)
    return None


def is_intact(path: Path, file: FileEntry) -> bool:
    return path.is_file() and path.stat().st_size == file.bytes and sha256_of(path) == file.sha256


def download(
    host: Host,
    path: str,
    file: FileEntry,
    target: Path,
    advance: Callable[[int], None] = lambda amount: None,
) -> None:
    """Leave the file at `target`, once it is checked. `advance` is told the bytes that arrive."""
    part = target.with_suffix(".part")

    def write(chunk: bytes) -> None:
        sink.write(chunk)
        sink.flush()  # so that a killed fetch keeps it
        advance(len(chunk))

    target.parent.mkdir(parents=True, exist_ok=True)
    for _ in range(2):  # the second time from the start, in case the fault was in transit
        with part.open("ab") as sink:
            advance(sink.tell())
            if sink.tell() < file.bytes:
                transfer(host, path, write, start=sink.tell(), size=file.bytes)
        if is_intact(part, file):
            sync(part)
            os.replace(part, target)
            return
        advance(-part.stat().st_size)
        part.unlink()
    raise OddsbaseError(
        f"{host.name(path)} is damaged: its SHA-256 isn't the manifest's. Tell the publisher."
    )


def refuse_lfs_pointer(name: str, start: bytes) -> None:
    if start.startswith(LFS_POINTER):
        raise OddsbaseError(
            f"{name} is a Git LFS pointer, not the file itself. Use an address that serves the"
            " files, or run `git lfs pull` in a clone."
        )


def in_parallel(
    work: Callable[[T], R],
    items: Iterable[T],
    at_once: int = AT_ONCE,
    cancelled: threading.Event | None = None,
) -> list[R]:
    """Each item's result, in order. After a failure, what has begun is finished and no more begins.

    The threads are daemons, unlike an executor's, so that Ctrl-C needn't wait for a silent host.
    """
    waiting = list(enumerate(items))
    queue = iter(waiting)  # shared by the threads, and ended by clearing the list
    results: list[Any] = [None] * len(waiting)
    failures: list[BaseException] = []

    def drain() -> None:
        try:
            for index, item in queue:
                results[index] = work(item)
        except BaseException as error:
            failures.append(error)
            waiting.clear()

    threads = [threading.Thread(target=drain, daemon=True) for _ in range(at_once)]
    try:
        for thread in threads:
            thread.start()
        for thread in threads:
            while thread.is_alive():
                thread.join(0.2)  # Windows can't interrupt a wait that has no end
                if cancelled and cancelled.is_set():
                    raise InterruptedError
    finally:
        waiting.clear()
    if failures:
        raise failures[0]
    return results
