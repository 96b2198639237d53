"""A release in a zip, of which only the parts that are wanted are read."""

import io
import shutil
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from itertools import pairwise
from pathlib import Path

from oddsbase.dataset.layout import POINTER
from oddsbase.dataset.manifest import MANIFEST
from oddsbase.errors import InputError, OddsbaseError
from oddsbase.files import ScratchFolder
from oddsbase.progress import notice, track
from oddsbase.remote.hosts import (
    CHUNK,
    AbsentError,
    Body,
    CutOffError,
    FolderHost,
    Host,
    read,
    transfer,
)

_BLOCK = 2**16
"""The least that is asked for. A zip's last block usually holds its whole index."""
_HAS_TRAILER = 0x08
"""The flag of a member whose bytes are followed by a data descriptor."""
_UNREADABLE = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError)


class ZipHost:
    def __init__(self, outer: Host, file: str) -> None:
        self._name, self._closing = outer.name(file), ExitStack()
        self._closing.callback(outer.close)
        self._outer, self._file, self._size = outer, file, 0
        try:
            with outer.open(file, 0, 1) as body:
                size = body.size if body.is_range else None
        except AbsentError as error:
            raise InputError(f"{error} Check the zip's name.") from None
        if size is None:
            notice(f"{self._name} isn't served in byte ranges, so it is downloaded whole.")
            self._copy_to(self._closing.enter_context(ScratchFolder()) / "release.zip")
        else:
            self._read_index(size)
        # A zip made by hand often has the release in a folder.
        tops = [n for n in self._zip.namelist() if n.rpartition("/")[2] in (POINTER, MANIFEST)]
        top = min(tops, key=lambda name: name.count("/"), default="")
        self._prefix = top[: top.rfind("/") + 1]

    def name(self, path: str = "") -> str:
        return f"{self._name}/{path}".rstrip("/")

    @contextmanager
    def open(self, path: str, start: int = 0, stop: int | None = None) -> Iterator[Body]:
        try:
            member = self._zip.getinfo(self._prefix + path)
        except KeyError:
            raise AbsentError(f"{self._name} holds no {path}.") from None
        end = min(stop or member.file_size, member.file_size)
        is_plain = member.compress_type == zipfile.ZIP_STORED and ~member.flag_bits & _HAS_TRAILER
        if not (is_plain and path.endswith(".parquet") and start < end):
            with self._unpacking(), self._zip.open(member) as stream:
                yield Body(iter(lambda: stream.read(CHUNK), b""), False)
            return
        # A member's bytes end where the next record starts, so its own header needn't be read.
        offset = self._next_record[member.header_offset] - member.file_size
        with self._outer.open(self._file, offset + start, offset + end) as body:
            if not body.is_range:
                raise CutOffError(f"{self._name} sent another part than was asked for.")
            yield Body(body.chunks, True)

    def download(self, folder: Path, spare_bytes: int) -> None:
        """Read from a copy in `folder` from now on, if that leaves `spare_bytes` free."""
        folder.mkdir(parents=True, exist_ok=True)
        has_room = shutil.disk_usage(folder).free > self._size + spare_bytes
        if has_room and not isinstance(self._outer, FolderHost):
            # Named by its members' checksums, so that only a copy of the same zip is resumed.
            members = repr([(m.filename, m.CRC) for m in self._zip.infolist()]).encode()
            self._copy_to(folder / f".{zlib.crc32(members)}-{self._size}.zip")

    def close(self) -> None:
        self._closing.close()

    def _read_index(self, size: int) -> None:
        with self._unpacking():
            self._zip = zipfile.ZipFile(_Seekable(self._outer, self._file, size))
        starts = sorted(member.header_offset for member in self._zip.infolist())
        self._size, self._next_record = size, dict(pairwise([*starts, self._zip.start_dir]))

    def _copy_to(self, copy: Path) -> None:
        def write(chunk: bytes) -> None:
            advance(sink.write(chunk))

        free = shutil.disk_usage(copy.parent).free
        with copy.open("ab") as sink, track("Downloading", self._size, True) as advance:
            advance(start := sink.tell())
            transfer(self._outer, self._file, write, start, size=self._size or None, limit=free)
        self._closing.callback(copy.unlink, missing_ok=True)
        self._outer, self._file = FolderHost(copy.parent), copy.name
        self._read_index(copy.stat().st_size)

    @contextmanager
    def _unpacking(self) -> Iterator[None]:
        try:
            yield
        except OddsbaseError:
            raise
        except _UNREADABLE as error:
            raise OddsbaseError(
                f"{self._name} is damaged, or isn't a zip ({error}). Download it again, or give"
                " the address of the file itself and not of a page about it."
            ) from error


class _Seekable(io.RawIOBase):
    """A host's file, for `zipfile`, whose many small reads are served from the last block."""

    def __init__(self, host: Host, path: str, size: int) -> None:
        self._host, self._path, self._size, self._at = host, path, size, 0
        self._block_start, self._block = 0, b""

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        self._at = max(0, offset + (0, self._at, self._size)[whence])
        return self._at

    def read(self, size: int | None = -1) -> bytes:
        start = min(self._at, self._size)
        self._at = self._size if size is None or size < 0 else min(start + size, self._size)
        if not self._block_start <= start <= self._at <= self._block_start + len(self._block):
            self._block_start = min(start, max(0, self._size - _BLOCK))
            stop = min(max(self._at, start + _BLOCK), self._size)
            self._block = read(self._host, self._path, self._block_start, stop, self._size)
        return self._block[start - self._block_start : self._at - self._block_start]
