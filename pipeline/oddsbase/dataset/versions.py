"""How a published folder is laid out: versions that never change, and a pointer to the latest."""

import json
import re
from dataclasses import asdict, dataclass
from pathlib import Path

from oddsbase.dataset.manifest import MANIFEST
from oddsbase.errors import InputError, OddsbaseError

POINTER = "latest.json"
RECORD = "release.json"
CHECKSUMS = "SHA256SUMS"
VERSION = re.compile(r"v[1-9][0-9]{0,8}")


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


def read_pointer(site: Path) -> Pointer:
    return parse_pointer((site / POINTER).read_bytes(), str(site / POINTER))


def dataset_in(folder: Path) -> Path:
    """The folder itself or, if it is a published one, its latest version."""
    is_site = not (folder / MANIFEST).exists() and (folder / POINTER).is_file()
    return folder / read_pointer(folder).version if is_site else folder


def is_published(folder: Path) -> bool:
    """Whether this is a version in its published folder, and not a copy of one."""
    return (folder / RECORD).exists() and (folder.resolve().parent / POINTER).exists()


def refuse_if_published(folder: Path) -> None:
    if is_published(folder) or (folder / POINTER).exists():
        raise InputError(
            f"{folder} is published, and a release never changes. Use another --data, into which"
            f" `oddsbase fetch {folder}` can copy it."
        )


def version_named(version: str | int) -> str:
    """`v2`, whether given as that or as 2."""
    name = f"v{str(version).strip().lower().removeprefix('v').rstrip('/')}"
    if not VERSION.fullmatch(name):
        raise InputError(f"{version!r} is not a version. Write it like v2.")
    return name
