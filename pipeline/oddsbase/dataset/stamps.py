"""What a build remembers of the files that it has hashed, so that an idle build needn't read them.

Both records are only a cache. If one is lost or damaged, the next build hashes more.
"""

import json
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from oddsbase.dataset.layout import STAMPS, SUSPECTS, WORK
from oddsbase.dataset.manifest import FileEntry
from oddsbase.errors import InputError
from oddsbase.files import write_text

Stamps = dict[str, list[Any]]


def stamps_of(folder: Path, files: Iterable[FileEntry]) -> Stamps:
    """Each file's size and times now, beside what the manifest says of it."""
    stamps = {}
    for file in files:
        with suppress(OSError):
            now = (folder / file.path).stat()
            stamps[file.path] = [now.st_size, now.st_mtime_ns, now.st_ctime_ns, repr(file)]
    return stamps


def unchanged(folder: Path, stamps: Stamps) -> set[str]:
    """The files that are as they were when a build last found them sound."""
    recorded = _read(folder / STAMPS)
    return {path for path, stamp in stamps.items() if recorded.get(path) == stamp}


def record_sound(folder: Path, stamps: Stamps) -> None:
    if _read(folder / STAMPS) != stamps:
        _write(folder / STAMPS, stamps)
    (folder / SUSPECTS).unlink(missing_ok=True)


def suspects(folder: Path) -> set[str]:
    return set(_read(folder / SUSPECTS))


def record_suspects(folder: Path, problems: Mapping[str, str]) -> None:
    """Have the next build check these files in full, whatever their sizes and times."""
    if problems and (folder / WORK).is_dir():
        _write(folder / SUSPECTS, {**_read(folder / SUSPECTS), **problems})


def _read(path: Path) -> dict[str, Any]:
    with suppress(OSError, ValueError, TypeError):
        return dict(json.loads(path.read_bytes()))
    return {}


def _write(path: Path, record: Mapping[str, Any]) -> None:
    with suppress(OSError, InputError):
        write_text(path, json.dumps(record))
