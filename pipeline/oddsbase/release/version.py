"""A published version, read back: its records, and whether its files are as published."""

import hashlib
import re
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from oddsbase.dataset.checks.checker import Fault
from oddsbase.dataset.layout import CHECKSUMS, INDEX, RECORD, parse_record
from oddsbase.dataset.manifest import MANIFEST, Manifest, parse_manifest
from oddsbase.errors import OddsbaseError
from oddsbase.remote.hosts import in_parallel

if TYPE_CHECKING:
    from oddsbase.release.sites import Site

PROOFS = "proofs.json"
FRONT_PAGE = "page/front.html"
"""Copied to the top of the release while its version is the latest."""

Checksums = Mapping[str, str]
"""Each path's SHA-256."""

# The list may come from anyone, so no part of a path may lead out of its folder.
_PART = r"[^./\\:\x00-\x1f][^/\\:\x00-\x1f]*"
_LINE = re.compile(rf"([0-9a-f]{{64}})  ({_PART}(?:/{_PART})*)")
_FILE_BROWSERS = (".DS_Store", "Thumbs.db")


@dataclass
class Version:
    """Any of its files may be missing or damaged, and is then read as empty."""

    site: "Site"
    name: str

    def read(self, path: str) -> bytes:
        return self.site.read(f"{self.name}/{path}") or b""

    def sha256(self, path: str) -> str | None:
        return self.site.sha256(f"{self.name}/{path}")

    @cached_property
    def record(self) -> dict[str, Any]:
        return parse_record(self.read(RECORD))

    @cached_property
    def checksums(self) -> Checksums:
        return parse_checksums(self.read(CHECKSUMS))

    @cached_property
    def manifest(self) -> Manifest:
        raw = self.read(MANIFEST)
        with suppress(OddsbaseError):
            return parse_manifest(raw, self.name)
        return Manifest()

    def proofs(self) -> dict[str, Any]:
        """A damaged record might understate an error, so it is ignored."""
        raw = self.read(PROOFS)
        is_intact = hashlib.sha256(raw).hexdigest() == self.checksums.get(PROOFS)
        return parse_record(raw) if is_intact else {}

    def faults(self, hashed: Checksums) -> list[Fault]:
        """Against `SHA256SUMS`. A file whose hash is in `hashed` isn't read."""
        expected = {MANIFEST, RECORD, INDEX, *(file.path for file in self.manifest.files)}
        if unlisted := sorted(expected - self.checksums.keys()):
            return [Fault(CHECKSUMS, f"missing or damaged: it doesn't list {unlisted[0]}")]
        hashes = in_parallel(lambda path: hashed.get(path) or self.sha256(path), self.checksums)
        damaged = f"damaged: its SHA-256 isn't the one in {CHECKSUMS}"
        return [
            Fault(path, damaged if found else "missing")
            for (path, listed), found in zip(self.checksums.items(), hashes, strict=True)
            if found != listed
        ]

    def strays(self) -> list[Fault]:
        """Hidden files don't count, since hosts add their own."""
        paths = _unlisted(self.site.paths_in(self.name), self.checksums)
        return [Fault(p, f"stray: it isn't in {CHECKSUMS}") for p in paths if "/." not in f"/{p}"]

    def first_fault(self) -> str | None:
        for path, problem in self.faults({}) or self.strays():
            return f"{self.site.name(f'{self.name}/{path}')} is {problem}"
        return None

    def foreign_files(self) -> list[str]:
        checksums = self.checksums if version_recorded(self.record) == self.name else {}
        return foreign_files(self.site.paths_in(self.name), checksums, self.sha256)


def version_recorded(record: Mapping[str, Any]) -> str | None:
    """The version that a `release.json` describes, if oddsbase wrote it."""
    return record.get("version") if {"oddsbase_version", "licence"} <= record.keys() else None


def foreign_files(
    paths: list[str], checksums: Checksums, sha256: Callable[[str], str | None]
) -> list[str]:
    """The files that someone may have added or edited, which must therefore never be deleted."""
    listed = sorted(checksums.keys() & paths)
    hashes = zip(listed, in_parallel(sha256, listed), strict=True)
    return _unlisted(paths, checksums) + [p for p, found in hashes if found != checksums[p]]


def checksums_text(checksums: Checksums) -> str:
    return "".join(f"{checksums[path]}  {path}\n" for path in sorted(checksums))


def parse_checksums(raw: bytes | None) -> Checksums:
    """Empty, if the list is missing or has a damaged line."""
    lines = [_LINE.fullmatch(line) for line in (raw or b"").decode(errors="replace").splitlines()]
    return {line[2]: line[1] for line in lines if line} if all(lines) else {}


def paths_in(folder: Path) -> list[str]:
    files = (path for path in folder.rglob("*") if path.is_symlink() or not path.is_dir())
    return [path.relative_to(folder).as_posix() for path in files]


def _unlisted(paths: Iterable[str], checksums: Checksums) -> list[str]:
    others = {*paths} - {*checksums} - ({CHECKSUMS} if checksums else set())
    return sorted(path for path in others if path.rpartition("/")[2] not in _FILE_BROWSERS)
