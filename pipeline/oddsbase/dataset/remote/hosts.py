"""Where a release is read from: a web host or a folder."""

import os
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import NamedTuple, Protocol, TypeVar

import httpx

from oddsbase import __version__
from oddsbase.errors import InputError, OddsbaseError

T = TypeVar("T")

PAUSES = (0.25, 0.5, 1, 2, 4)
"""Seconds to wait before each new try."""
LONGEST_PAUSE = 60
TIMEOUT = 30
CHUNK = 2**20

# Some hosts answer 403 for a file that isn't there.
_ABSENT = (403, 404, 410)
_PASSING = (408, 425, 429, 500, 502, 503, 504)


class AbsentError(OddsbaseError):
    """The host has no such file."""


class PassingError(OddsbaseError):
    """A fault that another try may not meet."""

    def __init__(self, message: str, pause: float = 0) -> None:
        super().__init__(message)
        self.pause = pause


class Body(NamedTuple):
    chunks: Iterable[bytes]
    is_range: bool
    """If not, the host has sent the file from its start, whatever was asked."""


class Host(Protocol):
    def name(self, path: str = "") -> str:
        """A file's address, for messages."""

    def open(
        self, path: str, start: int = 0, stop: int | None = None
    ) -> AbstractContextManager[Body]: ...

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
            file.seek(start)
            chunks = iter(lambda: file.read(CHUNK), b"")
            yield Body(chunks if stop is None else [file.read(stop - start)], is_range=True)

    def close(self) -> None:
        pass


class WebHost:
    def __init__(self, address: str) -> None:
        try:
            self._base = httpx.URL(address)
        except httpx.InvalidURL as error:
            raise InputError(f"{address!r} is not a web address: {error}.") from None
        if self._base.scheme not in ("http", "https") or not self._base.host:
            raise InputError(f"Can't read {address}. Give an http(s):// address, or a folder.")
        # Ranges count the bytes as stored, so the host mustn't compress them.
        headers = {"User-Agent": f"oddsbase/{__version__}", "Accept-Encoding": "identity"}
        self._client = httpx.Client(follow_redirects=True, timeout=TIMEOUT, headers=headers)

    def name(self, path: str = "") -> str:
        return str(self._url(path).copy_with(userinfo=b"", query=None))

    @contextmanager
    def open(self, path: str, start: int = 0, stop: int | None = None) -> Iterator[Body]:
        last = "" if stop is None else stop - 1
        headers = {"Range": f"bytes={start}-{last}"} if start or stop else {}
        try:
            with self._client.stream("GET", self._url(path), headers=headers) as response:
                self._check(response, path, start)
                yield Body(response.iter_bytes(), is_range=response.status_code == 206)
        except (httpx.TimeoutException, httpx.NetworkError, httpx.RemoteProtocolError) as error:
            cause = str(error).rstrip(".") or type(error).__name__
            raise PassingError(f"Can't read {self.name(path)}: {cause}.") from error
        except httpx.HTTPError as error:
            raise OddsbaseError(f"Can't read {self.name(path)}: {error}") from error

    def close(self) -> None:
        self._client.close()

    def _url(self, path: str) -> httpx.URL:
        folder, mark, query = self._base.raw_path.partition(b"?")
        raw_path = folder.rstrip(b"/") + b"/" + path.encode() + mark + query
        return self._base.copy_with(raw_path=raw_path, fragment=None)

    def _check(self, response: httpx.Response, path: str, start: int) -> None:
        status = response.status_code
        message = f"{self.name(path)} answers {status} {response.reason_phrase}."
        if status in _ABSENT:
            raise AbsentError(message)
        if status in _PASSING:
            asked = response.headers.get("Retry-After", "")
            raise PassingError(message, int(asked) if asked.isdecimal() and len(asked) < 9 else 0)
        if status == 416:
            raise OddsbaseError(f"{self.name(path)} is shorter than the manifest says.")
        if status not in (200, 206):
            raise OddsbaseError(message)
        sent = response.headers.get("Content-Range", "")
        if status == 206 and not sent.startswith(f"bytes {start}-"):
            raise PassingError(f"{self.name(path)} sent another part than was asked for.")


def retrying(attempt: Callable[[], T], headway: Callable[[], int] = lambda: 0) -> T:
    """Try until it works, or until several tries in a row have made no more `headway`."""
    pauses, best = iter(PAUSES), headway()
    while True:
        try:
            return attempt()
        except PassingError as error:
            if headway() > best:
                pauses, best = iter(PAUSES), headway()
            if (pause := next(pauses, None)) is None:
                raise OddsbaseError(
                    f"{error}\nGave up after {len(PAUSES) + 1} tries. Check the address and the"
                    " connection, and try again."
                ) from error
            time.sleep(min(max(pause, error.pause), LONGEST_PAUSE))


def at_most(limit: int, chunks: Iterable[bytes], complaint: str) -> Iterator[bytes]:
    for chunk in chunks:
        if (limit := limit - len(chunk)) < 0:
            raise OddsbaseError(complaint)
        yield chunk
