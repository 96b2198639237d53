"""The sizes and times of files that had the right hash, so that they needn't be hashed again.

A build keeps its record in the dataset. Readers keep theirs in the user's cache, because a dataset
may be read-only. Every record is only a cache: if one is lost or damaged, more files are hashed.
"""

import hashlib
import json
import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from itertools import filterfalse
from pathlib import Path
from typing import Any

from platformdirs import user_cache_path

from oddsbase.dataset.layout import STAMPS, SUSPECTS, WORK, parse_record
from oddsbase.dataset.manifest import FileEntry
from oddsbase.errors import InputError
from oddsbase.files import sha256_of, write_text

Stamps = dict[str, list[Any]]


def stamps_of(folder: Path, files: Iterable[FileEntry]) -> Stamps:
    """Each file's size and times now, beside what the manifest says of it."""
    stamps = {}
    for file in files:
        with suppress(OSError):
            stamps[file.path] = _stamp(folder / file.path, file)
    return stamps


def unchanged(folder: Path, stamps: Stamps) -> set[str]:
    """The files that are as they were when a build last found them intact."""
    recorded = _read(folder / STAMPS)
    return {path for path, stamp in stamps.items() if recorded.get(path) == stamp}


def record_intact(folder: Path, stamps: Stamps) -> None:
    if _read(folder / STAMPS) != stamps:
        _write(folder / STAMPS, stamps)
    (folder / SUSPECTS).unlink(missing_ok=True)


def suspects(folder: Path) -> set[str]:
    return set(_read(folder / SUSPECTS))


def record_suspects(folder: Path, problems: Mapping[str, str]) -> None:
    """Have the next build check these files in full, whatever their sizes and times."""
    if problems and (folder / WORK).is_dir():
        _write(folder / SUSPECTS, {**_read(folder / SUSPECTS), **problems})


class FileChecks:
    """A reader's check of files against the manifest. `places` says where each path is read."""

    def __init__(self, folder: Path, places: Mapping[str, str]) -> None:
        name = hashlib.sha256(os.fsencode(folder.resolve())).hexdigest()[:32]
        self._record = user_cache_path("oddsbase") / "stamps" / f"{name}.json"
        self._places, suspected = places, suspects(folder)
        self._built, self._hashed = (
            {path: stamp for path, stamp in _read(record).items() if path not in suspected}
            for record in (folder / STAMPS, self._record)
        )

    def is_unchanged(self, file: FileEntry) -> bool:
        """Whether the file is, right now, as it was when it was last hashed."""
        try:
            stamp = _stamp(self._places[file.path], file)
        except OSError:
            return False
        return stamp in (self._built.get(file.path), self._hashed.get(file.path))

    def damage(self, files: Iterable[FileEntry], may_hash: bool) -> Iterator[tuple[str, str]]:
        """The path of each damaged file, and what is wrong with it."""
        before = dict(self._hashed)
        for file in filterfalse(self.is_unchanged, files):
            try:
                stamp = _stamp(place := self._places[file.path], file)
                if stamp[0] != file.bytes:
                    yield file.path, f"has {stamp[0]:,} bytes, not the manifest's {file.bytes:,}"
                elif may_hash and sha256_of(Path(place)) != file.sha256:
                    yield file.path, "doesn't have the manifest's SHA-256"
                elif may_hash:
                    self._hashed[file.path] = stamp
            except FileNotFoundError:
                yield file.path, "is missing"
            except OSError as error:
                yield file.path, f"can't be read ({error.strerror})"
        if (now := dict(self._hashed)) != before:  # a copy, since other threads may add to it
            with suppress(OSError):
                self._record.parent.mkdir(parents=True, exist_ok=True)
            _write(self._record, now)


def _stamp(path: Path | str, file: FileEntry) -> list[Any]:
    now = os.stat(path)
    return [now.st_size, now.st_mtime_ns, now.st_ctime_ns, repr(file)]


def _read(path: Path) -> dict[str, Any]:
    with suppress(OSError):
        return parse_record(path.read_bytes())
    return {}


def _write(path: Path, record: Mapping[str, Any]) -> None:
    with suppress(OSError, InputError):
        write_text(path, json.dumps(record))
