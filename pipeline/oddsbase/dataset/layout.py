"""Where things are in a dataset's folder and in a published one, and what can't be written."""

import json
import os
import re
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from oddsbase.dataset.manifest import MANIFEST, FileEntry, Manifest, manifest_if_any
from oddsbase.errors import InputError, OddsbaseError

RUN_LOG = "runs.jsonl"
SET_ASIDE = "set-aside"
WORK = ".work"
LOCK = f"{WORK}/lock"
HOLDER = f"{WORK}/holder.json"
JOURNAL = f"{WORK}/commit.json"
STAMPS = f"{WORK}/stamps.json"
SUSPECTS = f"{WORK}/suspects.json"
UNLOGGED = f"{WORK}/unlogged-failure"
STAGING = f"{WORK}/staging"
MARKER = "0-commit-in-progress.parquet"
"""In a table's folder during a commit. It sorts first, so even a read of one row opens it."""

# A published folder holds versions that never change, and a pointer to the latest.
POINTER = "latest.json"
INDEX = "index.html"
RECORD = "release.json"
CHECKSUMS = "SHA256SUMS"
VERSION = re.compile(r"v[1-9][0-9]{0,8}")


def staged_path(folder: Path, file: FileEntry) -> Path:
    """Where a finished file waits for the commit. No glob for *.parquet finds it there."""
    return folder / STAGING / f"{file.path}.staged"


@dataclass(frozen=True)
class Pointer:
    version: str
    manifest_sha256: str
    versions: list[str]
    """All that were there when the pointer was written, oldest first."""

    def to_json(self) -> str:
        return json.dumps(asdict(self), indent=1) + "\n"


def parse_pointer(raw: bytes, origin: str) -> Pointer:
    try:
        record = json.loads(raw)
        pointer = Pointer(record["version"], record["manifest_sha256"], list(record["versions"]))
        if all(VERSION.fullmatch(name) for name in (pointer.version, *pointer.versions)):
            return pointer
    except (ValueError, KeyError, TypeError, RecursionError):
        pass
    raise OddsbaseError(
        f"{origin} doesn't point to a version of a release. Check the address, or name a version"
        " with --version."
    )


def parse_record(raw: bytes) -> dict[str, Any]:
    """A JSON object that we can do without. A damaged one is read as empty."""
    with suppress(ValueError, TypeError, RecursionError):
        return dict(json.loads(raw))
    return {}


def read_pointer(site: Path) -> Pointer:
    return parse_pointer((site / POINTER).read_bytes(), str(site / POINTER))


def dataset_in(folder: Path) -> Path:
    """The folder itself or, if it is a published one, its latest version."""
    has_pointer = not (folder / MANIFEST).exists() and (folder / POINTER).is_file()
    return folder / read_pointer(folder).version if has_pointer else folder


def is_published(folder: Path) -> bool:
    """Whether this is, or would be, a version's folder in a release. A copy elsewhere isn't."""
    real = folder.resolve()
    is_version = VERSION.fullmatch(real.name.lower()) or (real / RECORD).exists()
    return bool(is_version) and is_site(real.parent)


def is_site(folder: Path) -> bool:
    """Whether a release is published here. Other programs write files called latest.json too."""
    if not (folder / POINTER).is_file():
        return False
    with suppress(OSError, OddsbaseError):
        return bool(read_pointer(folder))
    return any(folder.glob(f"v*/{RECORD}"))


def number_of(version: str) -> int:
    return int(version[1:])


def version_named(version: str | int) -> str:
    """`v2`, whether given as that or as 2."""
    name = f"v{str(version).strip().lower().removeprefix('v').rstrip('/')}"
    if not VERSION.fullmatch(name):
        raise InputError(f"{version!r} is not a version. Write it like v2.")
    return name


def refuse_inside_dataset(path: Path) -> None:
    for real in _write_targets(path):
        if any(map(is_published, (real, *real.parents))):
            raise InputError(
                f"Refusing to write {path}: a published version never changes."
                " Choose a place outside it."
            )
        if real.name.lower() in (POINTER, INDEX) and is_site(real.parent):
            raise InputError(
                f"Refusing to write {path}: it is part of a release, and only `oddsbase publish`"
                " changes it. Choose another name."
            )
        for folder in real.parents:
            if (folder / MANIFEST).exists() or (folder / LOCK).exists():
                from oddsbase.tables.registry import all_tables

                inside = real.relative_to(folder).parts[0].lower()
                listed = manifest_if_any(folder) or Manifest()
                if inside in (*all_tables(), *listed.tables, WORK, MANIFEST, RUN_LOG):
                    raise InputError(
                        f"Refusing to write {path}: {folder / inside} is part of a dataset."
                        " Choose a file outside it."
                    )


def refuse_if_published(folder: Path) -> None:
    """Refuse to keep a dataset in a published folder, or anywhere within one of its versions."""
    around = (place for real in _write_targets(folder) for place in (real, *real.parents))
    if published := folder if is_site(folder) else next(filter(is_published, around), None):
        raise InputError(
            f"{published} is published, and a release never changes. Use another --data, into"
            f" which `oddsbase fetch {published}` can copy it."
        )


def _write_targets(path: Path) -> set[Path]:
    """The path as it is written, and with its symbolic links followed."""
    return {Path(os.path.abspath(path)), path.parent.resolve() / path.name, path.resolve()}
