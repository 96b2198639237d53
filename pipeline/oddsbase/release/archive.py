"""One version as a zip, whose bytes depend only on the version's files."""

import hashlib
import stat
import zipfile
from contextlib import suppress
from pathlib import Path
from typing import cast

from oddsbase.dataset.layout import CHECKSUMS, RECORD, parse_record, refuse_inside_dataset
from oddsbase.errors import InputError, OddsbaseError
from oddsbase.files import replacing
from oddsbase.release.version import Version, foreign_files, parse_checksums, version_recorded
from oddsbase.remote.hosts import transfer

_UNIX = 3


def check_archive(path: Path) -> None:
    if path.suffix.lower() != ".zip" or path.is_dir():
        raise InputError(f"The archive {path} must be a file whose name ends in .zip.")
    refuse_inside_dataset(path)
    if path.is_file() and path.stat().st_size and not _is_as_published(path):
        raise InputError(
            f"{path} isn't an archive that `publish` wrote, or has been changed since, so it won't"
            " be replaced. Move it away, or choose another name."
        )


def write_archive(path: Path, version: Version) -> None:
    """Nothing is compressed: Parquet is already, and so a reader can take any range of it."""
    check_archive(path)  # again, since a long proof may have run
    sizes = {file.path: file.bytes for file in version.manifest.files}

    def write(chunk: bytes) -> None:
        sink.write(chunk)
        digest.update(chunk)

    path.parent.mkdir(parents=True, exist_ok=True)
    with replacing(path) as temporary, zipfile.ZipFile(temporary, "w") as archive:
        for name in sorted({*version.checksums, CHECKSUMS}):
            member, digest = zipfile.ZipInfo(name), hashlib.sha256()  # dated 1980, the earliest
            member.create_system, member.external_attr = _UNIX, (stat.S_IFREG | 0o644) << 16
            member.file_size = sizes.get(name, 0)  # so that a file of over 2 GB gets 64-bit fields
            with archive.open(member, "w") as sink:
                transfer(version.site.host, f"{version.name}/{name}", write, size=sizes.get(name))
            is_intact = version.checksums.get(name) in (None, digest.hexdigest())
            if not is_intact or not version.checksums:
                raise OddsbaseError(
                    f"{version.site.name(f'{version.name}/{name}')} is damaged, so {path} wasn't"
                    " written. Publish again, with --force."
                )


def _is_as_published(path: Path) -> bool:
    def sha256(name: str) -> str:
        with archive.open(name) as member:
            return hashlib.file_digest(cast(zipfile.ZipExtFile, member), "sha256").hexdigest()

    with suppress(zipfile.BadZipFile, KeyError, RuntimeError), zipfile.ZipFile(path) as archive:
        if version_recorded(parse_record(archive.read(RECORD))):
            checksums = parse_checksums(archive.read(CHECKSUMS))
            return not foreign_files(archive.namelist(), checksums, sha256)
    return False
