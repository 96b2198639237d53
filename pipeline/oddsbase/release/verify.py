"""Verify whatever is named: a dataset, a release's folder, address or zip, or one file."""

import re
import shutil
from collections.abc import Callable
from contextlib import closing, suppress
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from oddsbase.dataset.checks.checker import CheckResult, Fault, check_dataset
from oddsbase.dataset.layout import (
    CHECKSUMS,
    INDEX,
    POINTER,
    RECORD,
    WORK,
    dataset_in,
    is_published,
    read_pointer,
)
from oddsbase.dataset.manifest import (
    MANIFEST,
    FileEntry,
    Manifest,
    TableEntry,
    command_for,
    folder_named,
    is_address,
    manifest_if_any,
    parse_manifest,
    read_manifest,
)
from oddsbase.dataset.parquet import footer_entry_or_none
from oddsbase.dataset.plan import table_entry
from oddsbase.errors import InputError, OddsbaseError
from oddsbase.files import ScratchFolder, require_space
from oddsbase.progress import notice, track
from oddsbase.release.sites import FolderSite, front_pages
from oddsbase.release.version import Version
from oddsbase.remote.hosts import AbsentError, in_parallel, refuse_lfs_pointer, transfer
from oddsbase.remote.published import open_release
from oddsbase.tables.registry import Tables, all_tables

_DOWNLOAD = "Download it again."
# A browser may have added to the name, as in "… (1).parquet".
_HASH_IN_NAME = re.compile(r"-([0-9a-f]{12})(?![0-9a-z])")


class Verification(NamedTuple):
    manifest: Manifest
    checks: CheckResult
    remedy: str
    """What to do about a fault."""
    success: str
    """What was shown of the files' bytes, if there is no fault."""


_Check = Callable[[Path, list[Fault], str, str], Verification]


def verify(data: str, plugins: tuple[str, ...], prove: bool) -> Verification:
    def check(folder: Path, other_faults: list[Fault], remedy: str, success: str) -> Verification:
        while True:
            manifest = read_manifest(folder)
            found = check_dataset(folder, manifest, plugins, prove=prove)
            # If a build has committed meanwhile, the faults may only be the files it replaced.
            if not found.faults or read_manifest(folder) == manifest:
                found = replace(found, faults=other_faults + found.faults)
                return Verification(manifest, found, remedy, success)

    path = None if is_address(data) else folder_named(data)
    if path and not (path.is_file() or path.suffix.lower() in (".zip", ".parquet")):
        return _verify_folder(path, check)
    with ScratchFolder() as scratch:
        if path and path.suffix.lower() != ".zip":
            file = _dataset_of_one(path, scratch, all_tables(plugins))
            if not (named := _HASH_IN_NAME.findall(path.name)):
                notice(
                    "Its name has lost the hash that it is checked by. Look for its SHA-256 in the"
                    f" release's {CHECKSUMS}: {file.sha256}"
                )
                return check(scratch, [], _DOWNLOAD, "Its hash wasn't checked")
            wrong = Fault(path.name, "damaged: its SHA-256 isn't the one in its name")
            faults = [] if file.sha256.startswith(named[-1]) else [wrong]
            return check(scratch, faults, _DOWNLOAD, "It matches the hash in its name")
        _copy_release(data, scratch)
        remedy = "Tell the publisher, who can publish the dataset again with --force."
        return _verify_folder(scratch, check)._replace(remedy=_DOWNLOAD if path else remedy)


def _verify_folder(given: Path, check: _Check) -> Verification:
    folder = dataset_in(given)
    if is_published(folder):
        is_latest = dataset_in(folder.resolve().parent) == folder.resolve()
        advice = "publish the dataset again" if is_latest else "restore it from a copy"
        remedy = f"A version never changes, so {advice}."
    # A copy of a version stops being a release once a build or a fetch has written in it.
    elif any((folder / n).exists() for n in (RECORD, CHECKSUMS)) and not (folder / WORK).exists():
        remedy = _DOWNLOAD
    else:
        repair = f"`{command_for(folder, 'build --verify')}` repairs the dataset."
        return check(folder, [], repair, "Every file matches the manifest")
    if (manifest := manifest_if_any(folder)) is None:
        raise OddsbaseError(f"{folder / MANIFEST} is missing or damaged. {remedy}")
    # The checker compares the tables' files with the manifest, and finds strays among them.
    version = Version(FolderSite(folder), ".")
    faults = version.faults({file.path: file.sha256 for file in manifest.files})
    if is_published(folder) and version.checksums:
        faults += [stray for stray in version.strays() if not stray.path.endswith(".parquet")]
    if folder != given:
        if not faults and read_pointer(given).manifest_sha256 != version.sha256(MANIFEST):
            faults.append(Fault(f"../{POINTER}", "damaged: it holds another manifest's SHA-256"))
        site = FolderSite(given)
        if site.edited_top_page() or not site.read(INDEX):
            faults.append(Fault(f"../{INDEX}", "missing or damaged: it isn't any version's page"))
    return check(folder, faults, remedy, f"Every file matches the manifest and {CHECKSUMS}")


def _copy_release(address: str, copy: Path) -> None:
    """Every file of the version as the host has it, damaged or not, and the files above it."""

    def download(path: str) -> None:
        (copy / path).parent.mkdir(parents=True, exist_ok=True)
        with suppress(AbsentError), (copy / path).open("wb") as sink:
            transfer(release.host, path, sink.write, size=sizes.get(path))
            advance(sizes.get(path, 0))
            return
        (copy / path).unlink()

    with closing(open_release(address)) as release:
        prefix, site = release.prefix, FolderSite(copy)
        sizes = {prefix + file.path: file.bytes for file in release.manifest.files}
        require_space(copy, sum(sizes.values()), "check", "Set TMPDIR to a folder with more room.")
        release.prefetch(sum(sizes.values()), copy)
        with track("Downloading", sum(sizes.values()), in_bytes=True) as advance:
            first = [prefix + name for name in (CHECKSUMS, MANIFEST, RECORD)]
            in_parallel(download, [*first, POINTER, INDEX] if prefix else first)
            listed = (prefix + path for path in Version(site, prefix or ".").checksums)
            in_parallel(download, {*sizes, *listed, *front_pages(site.read(INDEX))} - {*first})


def _dataset_of_one(path: Path, folder: Path, tables: Tables) -> FileEntry:
    """Make `folder` a dataset of one downloaded file, and say what its footer says it holds."""
    if not path.is_file():
        raise InputError(f"There is no file {path}.")
    with path.open("rb") as stream:
        refuse_lfs_pointer(str(path), start := stream.read(100))
    if path.suffix.lower() != ".parquet" and not start.startswith(b"PAR1"):
        raise InputError(f"{path} is not a folder, a zip or a Parquet file. Give one of those.")
    if not (file := footer_entry_or_none(path)):
        problem = f"{path} is cut off or damaged, or isn't a Parquet file that oddsbase wrote."
        raise OddsbaseError(f"{problem} {_DOWNLOAD}")
    entry = TableEntry("", "", "", 0, [], [], [])
    if file.table in tables:
        entry = table_entry(tables[file.table], [file.spec])
    manifest = Manifest({file.table: replace(entry, files=[file], coverage=_coverage(file))})
    raw = manifest.to_json().encode()
    parse_manifest(raw, f"in the footer of {path}")  # refuses a path that leaves the folder
    (folder / MANIFEST).write_bytes(raw)
    (folder / file.table).mkdir()
    shutil.copyfile(path, folder / file.path)
    notice(f"{path.name} is a file of {file.table}, and holds {_coverage(file)}.")
    return file


def _coverage(file: FileEntry) -> str:
    parts = [f"{name} {file.spec[name]}" for name in ("model", "bet") if name in file.spec]
    if "jumps" in file.spec:
        parts.append(f"the board {file.spec.get('name')}")
    parts += [f"the board {game.board} under {game.rules} rules" for game in file.covers.games]
    parts += filter(None, [file.covers.totals_text])
    return ", ".join(parts) or f"the keys from {file.first_key} to {file.last_key}"
