"""Add a version to a published folder, move its pointer, and drop old versions.

A version is written out of sight and appears in one rename. The pointer moves after that, and old
versions go last, so the folder can be served, or this process killed, at any moment.
"""

import json
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from oddsbase.dataset.checks import survey
from oddsbase.dataset.guards import refuse_inside_dataset
from oddsbase.dataset.layout import JOURNAL, STAGING
from oddsbase.dataset.lock import holding
from oddsbase.dataset.manifest import MANIFEST, Manifest, command_for, folder_named, read_manifest
from oddsbase.dataset.settings import Settings
from oddsbase.dataset.update.commit import Notify, clear_staging
from oddsbase.dataset.versions import (
    POINTER,
    RECORD,
    VERSION,
    Pointer,
    dataset_in,
    read_pointer,
    version_named,
)
from oddsbase.errors import BusyError, InputError, OddsbaseError, unknown
from oddsbase.files import sha256_of, sync, write_text
from oddsbase.phrases import counted, size_text
from oddsbase.progress import Progress
from oddsbase.release.contents import first_damaged, write_version
from oddsbase.release.credits import Credits, credits_of
from oddsbase.release.edition import Edition
from oddsbase.release.page.writing import FRONT_PAGE, INDEX, is_our_page


class Outcome(NamedTuple):
    version: str
    changed: bool
    """Whether a version was written, or the pointer moved."""
    message: str


def check_request(settings: Settings) -> Credits:
    """Refuse bad credits, or a folder in which a release would spoil something."""
    site = folder_named(str(settings.publish))
    real, data = site.resolve(), settings.data.resolve()
    if real == data or (site / MANIFEST).exists():
        raise InputError(f"{site} holds a dataset. Publish in a folder of its own.")
    refuse_inside_dataset(site)
    if any(path.exists() and not path.is_dir() for path in (real, *real.parents)):
        raise InputError(f"Can't publish in {site}: it is not a folder.")
    for name in (INDEX, POINTER):
        if (site / name).exists() and not _versions(site) and not _is_ours(site, name):
            raise InputError(f"Publishing would overwrite {site / name}. Use another folder.")
    return credits_of(settings)


def publish_dataset(site: Path, settings: Settings, notify: Notify, force: bool = False) -> Outcome:
    """Verify the dataset, and make it the latest version."""
    credits, data = check_request(settings), dataset_in(settings.data)
    manifest = _verified(data, settings)
    with _holding(site):
        version = None if force else _version_holding(site, manifest, notify)
        if version is None:
            return _add_version(site, data, manifest, credits, settings.keep, notify)
        _mention_new_credits(site / version, credits, notify)
        moved = _point_at(site, version, settings.keep, notify)
    return Outcome(version, moved, f"The data is unchanged, so {version} is the latest in {site}.")


def publish_after_build(settings: Settings, progress: Progress) -> None:
    """The same for a run, which leaves a pointer that was set back until the data changes."""
    site, notify = folder_named(str(settings.publish)), progress.notice
    credits = check_request(settings)
    manifest = read_manifest(settings.data)
    with _holding(site):
        version, pointer = _version_holding(site, manifest, notify), _pointer(site)
        if version is None:
            manifest = manifest if settings.verify else _verified(settings.data, settings)
            notify(
                _add_version(site, settings.data, manifest, credits, settings.keep, notify).message
            )
            return
        _mention_new_credits(site / version, credits, notify)
        is_known = pointer and {version, pointer.version} <= {*pointer.versions} & {
            *_versions(site)
        }
        _point_at(site, pointer.version if pointer and is_known else version, settings.keep, notify)


def set_latest(site: Path, wanted: str) -> Outcome:
    version = version_named(wanted)
    if not _versions(site):
        raise InputError(f"Nothing is published in {site}.")
    with _holding(site):
        if version not in _versions(site):
            raise unknown(f"version in {site}:", version, _versions(site))
        if damaged := first_damaged(site / version):
            raise OddsbaseError(f"{site / version / damaged} is damaged. Choose another version.")
        moved = _point_at(site, version, keep=None, notify=print)
    return Outcome(version, moved, f"The latest version in {site} is now {version}.")


@contextmanager
def _holding(site: Path) -> Iterator[None]:
    try:
        with holding(site, "publish"):
            clear_staging(site)
            try:
                yield
            finally:
                clear_staging(site)
    except OSError as error:
        raise OddsbaseError(
            f"Publishing in {site} failed: {error}\nMend that, and publish again."
        ) from error


def _verified(data: Path, settings: Settings) -> Manifest:
    manifest = read_manifest(data)
    faults = survey.verify(data, manifest, settings.tables)
    if faults and (read_manifest(data) != manifest or (data / JOURNAL).exists()):
        raise BusyError(f"A build is changing {data}, or was cut off. Publish after a whole one.")
    if faults:
        raise OddsbaseError(
            f"Nothing was published: {counted(len(faults), 'bad file')}, the first"
            f" {faults[0].path} ({faults[0].problem}).\n"
            f"`{command_for(data, 'build --verify')}` repairs the dataset."
        )
    return manifest


def _version_holding(site: Path, manifest: Manifest, notify: Notify) -> str | None:
    """The version pointed at, or else the newest, if it has this data and is whole."""
    pointer, versions = _pointer(site), _versions(site)
    for version in dict.fromkeys([*([pointer.version] if pointer else []), *versions[-1:]]):
        with suppress(OddsbaseError):
            if read_manifest(site / version) == manifest:
                if not (damaged := first_damaged(site / version)):
                    return version
                notify(f"{site / version / damaged} is damaged, so {version} won't do.")
    return None


def _add_version(
    site: Path, data: Path, manifest: Manifest, credits: Credits, keep: int | None, notify: Notify
) -> Outcome:
    pointer = _pointer(site)
    taken = [*(pointer.versions if pointer else []), *filter(VERSION.fullmatch, os.listdir(site))]
    version = f"v{max(map(_number, taken), default=0) + 1}"
    edition = Edition(version, datetime.now(UTC).date(), credits, manifest)
    earlier = [site / name for name in reversed(_versions(site))]
    write_version(site / STAGING / version, edition, data, earlier)
    os.rename(site / STAGING / version, site / version)
    sync(site)
    _point_at(site, version, keep, notify)
    if credits.creator is None:
        notify('The citation names nobody. Set creator = "…" in oddsbase.toml to be credited.')
    holds = f"{counted(len(manifest.tables), 'table')}, {size_text(edition.bytes)}"
    return Outcome(version, True, f"Published {version} ({holds}). Its page is {site / INDEX}.")


def _point_at(site: Path, version: str, keep: int | None, notify: Notify) -> bool:
    """Make a version the latest, then drop those past `keep`. Says whether the pointer moved."""
    before, versions = _pointer(site), _versions(site)
    dropped = [name for name in versions[: -keep if keep else 0] if name != version]
    kept = [name for name in versions if name not in dropped]
    pointer = Pointer(version, sha256_of(site / version / MANIFEST), kept)
    page = (site / version / FRONT_PAGE).read_text(encoding="utf-8")
    for name, text in (INDEX, page), (POINTER, pointer.to_json()):
        if not (site / name).is_file() or (site / name).read_bytes() != text.encode():
            write_text(site / name, text)
            sync(site)
    for name in dropped:
        (site / STAGING).mkdir(exist_ok=True)
        os.rename(site / name, site / STAGING / name)  # so that no half of one is ever served
        shutil.rmtree(site / STAGING / name)
        notify(f"Deleted {site / name}.")
    return before is None or before.version != version


def _mention_new_credits(version: Path, credits: Credits, notify: Notify) -> None:
    record = json.loads((version / RECORD).read_bytes())
    if changed := [key for key, value in asdict(credits).items() if record.get(key) != value]:
        notify(
            f"The config's {', '.join(changed)} will reach the next version."
            " `oddsbase publish --force` writes one now."
        )


def _versions(site: Path) -> list[str]:
    names = (record.parent.name for record in site.glob(f"v*/{RECORD}"))
    return sorted(filter(VERSION.fullmatch, names), key=_number)


def _number(version: str) -> int:
    return int(version[1:])


def _pointer(site: Path) -> Pointer | None:
    with suppress(FileNotFoundError, OddsbaseError):
        return read_pointer(site)
    return None


def _is_ours(site: Path, name: str) -> bool:
    return is_our_page(site / name) if name == INDEX else _pointer(site) is not None
