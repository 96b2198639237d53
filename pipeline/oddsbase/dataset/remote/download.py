"""One file of a release: resume it, check its length and hash, and only then give it its name."""

import os
from collections.abc import Callable
from pathlib import Path

from oddsbase.dataset.manifest import FileEntry
from oddsbase.dataset.remote.hosts import PassingError, at_most, retrying
from oddsbase.dataset.remote.published import Published
from oddsbase.errors import OddsbaseError
from oddsbase.files import sha256_of, sync


def is_whole(path: Path, file: FileEntry) -> bool:
    return path.is_file() and path.stat().st_size == file.bytes and sha256_of(path) == file.sha256


def download(
    release: Published, file: FileEntry, target: Path, on_size: Callable[[int], None]
) -> None:
    """Leave the file at `target`. `on_size` hears how much of it has arrived."""
    path, part = release.prefix + file.path, target.with_suffix(".part")
    name = release.host.name(path)
    too_long = f"{name} is longer than the {file.bytes:,} bytes that the manifest says. Refused."

    def size() -> int:
        return part.stat().st_size if part.exists() else 0

    def carry_on() -> None:
        with (
            release.host.open(path, size()) as body,
            part.open("ab" if body.is_range else "wb") as sink,
        ):
            for chunk in at_most(file.bytes - sink.tell(), body.chunks, too_long):
                sink.write(chunk)
                sink.flush()  # so that a killed fetch keeps it
                on_size(sink.tell())
        if size() < file.bytes:
            raise PassingError(f"{name} ends after {size():,} of its {file.bytes:,} bytes.")

    target.parent.mkdir(parents=True, exist_ok=True)
    for _ in range(2):  # the second time from the start, in case the fault was in transit
        if size() < file.bytes:
            retrying(carry_on, headway=size)
        if is_whole(part, file):
            sync(part)
            os.replace(part, target)
            return
        part.unlink(missing_ok=True)
    raise OddsbaseError(f"{name} is damaged: its SHA-256 isn't the manifest's. Tell the publisher.")
