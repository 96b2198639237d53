"""Add a version to a release, move its pointer, and drop old versions.

A version is whole before the pointer moves, and old versions go last. So a release can be served,
or this process killed, at any moment.
"""

import hashlib
from contextlib import suppress
from datetime import UTC, datetime
from functools import partial
from typing import Any, NamedTuple

from oddsbase.dataset.checks.checker import CheckResult, check_dataset
from oddsbase.dataset.layout import (
    CHECKSUMS,
    INDEX,
    JOURNAL,
    SET_ASIDE,
    Pointer,
    dataset_in,
    version_named,
)
from oddsbase.dataset.manifest import (
    MANIFEST,
    Manifest,
    command_for,
    folder_named,
    is_address,
    read_manifest,
)
from oddsbase.errors import BusyError, InputError, OddsbaseError, unknown
from oddsbase.phrases import counted, size_text
from oddsbase.progress import notice
from oddsbase.release.archive import check_archive, write_archive
from oddsbase.release.bucket import BucketSite
from oddsbase.release.contents import write_version
from oddsbase.release.edition import Edition, credits_of
from oddsbase.release.sites import FolderSite, Site, listed_in
from oddsbase.release.version import FRONT_PAGE, Version
from oddsbase.remote.bucket import is_bucket
from oddsbase.remote.hosts import UnavailableError, in_parallel, read
from oddsbase.settings import Settings


class Outcome(NamedTuple):
    version: str
    changed: bool
    """Whether a version was written, or the pointer moved."""
    message: str


def check_request(settings: Settings) -> None:
    """Refuse bad credits or keys, or a place where a release would overwrite something."""
    with suppress(UnavailableError):  # a build goes ahead while the store is down
        _open_site(settings)


def publish(
    settings: Settings,
    *,
    force: bool = False,
    latest: str | None = None,
    after_build: bool = False,
) -> Outcome:
    """Make the dataset the latest version or, with `latest`, only point at that version.

    `after_build`, unchanged data isn't checked again, and a pointer that was set back stays.
    """
    site = _open_site(settings)
    try:
        with site.locked():
            publisher = _Publisher(site, settings)
            if latest is None:
                outcome = publisher.update(force, after_build)
            else:
                outcome = publisher.set_latest(version_named(latest))
            if settings.archive:
                write_archive(settings.archive, Version(site, outcome.version))
                notice(f"Wrote {outcome.version} as {settings.archive}.")
    except OSError as error:
        raise OddsbaseError(
            f"Publishing in {site.name()} failed: {error}\nFix that, and publish again."
        ) from error
    return outcome


def _open_site(settings: Settings) -> Site:
    if not settings.publish:
        raise InputError("Name the folder to publish in, as in `oddsbase publish site`.")
    credits_of(settings)
    if settings.archive:
        check_archive(settings.archive)
    place = str(settings.publish)
    if is_bucket(place):
        site: Site = BucketSite(place)
    elif is_address(place):
        raise InputError(
            f"Can't publish to a {place.partition(':')[0]}:// address. Give s3://BUCKET/PATH, or a"
            " folder to upload."
        )
    elif folder_named(place).resolve() == settings.folder.resolve():
        raise InputError(f"{place} holds a dataset. Publish in a folder of its own.")
    else:
        site = FolderSite(folder_named(place))
    site.refuse_if_taken()
    return site


class _Publisher:
    """One change to a site that is being held."""

    def __init__(self, site: Site, settings: Settings) -> None:
        self.site, self.settings = site, settings
        self.versions, self.pointer = site.versions(), site.pointer()
        self.data, self.credits = dataset_in(settings.folder), credits_of(settings)

    def set_latest(self, name: str) -> Outcome:
        if not self.versions:
            raise InputError(f"Nothing is published in {self.site.name()}.")
        if name not in self.versions:
            raise unknown(f"version in {self.site.name()}:", name, self.versions)
        if fault := self.versions[name].first_fault():
            raise OddsbaseError(f"{fault}. Choose another version.")
        moved = self._point_at(name, keep=None)
        return Outcome(name, moved, f"The latest version in {self.site.name()} is now {name}.")

    def update(self, force: bool, after_build: bool) -> Outcome:
        manifest = read_manifest(self.data)
        if force or not (same := self._version_with(manifest)):
            return self._add(manifest, is_verified=after_build and self.settings.verify)
        name, advice = same.name, "`oddsbase publish --force` writes one now."
        if keys := self.credits.changes_from(same.record):
            notice(f"The config's {keys} will reach the next version. {advice}")
        if not self.settings.no_prove and same.record.get("is_proved") is False:
            notice(f"{name} isn't proved, and the next version will be. {advice}")
        if not after_build:
            self._check(manifest)
        elif name in listed_in(self.pointer) and self._latest() in self.versions:
            name = self._latest()
        moved = self._point_at(name, self.settings.keep)
        news = (
            f"{name} has this data, so it is now"
            if moved
            else f"The data is unchanged, so {name} is"
        )
        return Outcome(name, moved, f"{news} the latest in {self.site.name()}.")

    def _latest(self) -> str:
        return self.pointer.version if self.pointer else ""

    def _version_with(self, manifest: Manifest) -> Version | None:
        """The version pointed at, or else the newest, if it has this data and is whole."""
        for name in dict.fromkeys([self._latest(), *list(self.versions)[-1:]]):
            if name in self.versions and self.versions[name].manifest == manifest:
                if not (fault := self.versions[name].first_fault()):
                    return self.versions[name]
                notice(f"{fault}, so {name} can't be the latest.")
        return None

    def _check(self, manifest: Manifest, **how: Any) -> CheckResult:
        data = self.data
        found = check_dataset(data, manifest, self.settings.plugin, **how)
        if not (faults := found.faults):
            return found
        if read_manifest(data) != manifest or (data / JOURNAL).exists():
            raise BusyError(
                f"A build is changing {data}, or was cut off. Publish after a whole one."
            )
        raise OddsbaseError(
            f"Nothing was published: {counted(len(faults), 'bad file')}, the first {faults[0].path}"
            f" ({faults[0].problem}).\n`{command_for(data, 'build --verify')}` repairs the dataset."
            " If only a proof failed, --no-prove publishes it unproved."
        )

    def _add(self, manifest: Manifest, is_verified: bool) -> Outcome:
        earlier, keep = [*self.versions.values()], self.settings.keep
        proofs = in_parallel(Version.proofs, earlier)
        known = {sha256: proof for each in proofs for sha256, proof in each.items()}
        checked = {file.path for file in manifest.files if is_verified}
        found = self._check(
            manifest, prove=not self.settings.no_prove, known=known, checked=checked
        )
        if names := ", ".join(found.unchecked):
            notice(f"The rows of {names} weren't checked: that needs their --plugin.")
        name, today = self.site.next_version(), datetime.now(UTC).date()
        staying = earlier[max(len(earlier) + 1 - keep, 0) :] if keep else earlier
        previous = earlier[-1] if earlier else None
        edition = Edition(name, today, self.credits, manifest, found, staying, previous)
        self.site.add(name, partial(write_version, edition, self.data), self.data)
        self.versions[name] = Version(self.site, name)
        self._point_at(name, keep)
        if self.credits.creator is None:
            notice('The citation names nobody. Set creator = "…" in oddsbase.toml to be credited.')
        holds = f"{counted(len(manifest.tables), 'table')}, {size_text(edition.bytes)}"
        return Outcome(
            name, True, f"Published {name} ({holds}). Its page is {self.site.name(INDEX)}."
        )

    def _point_at(self, latest: str, keep: int | None) -> bool:
        """Make a version the latest, and delete those past `keep`. Says if the pointer moved."""
        site, dropped = self.site, []
        for name in list(self.versions)[:-keep] if keep else []:
            if name == latest:
                continue
            if paths := self.versions[name].foreign_files():
                path = site.name(f"{name}/{paths[0]}")
                notice(f"Keeping {name}: {path} isn't as {CHECKSUMS} has it, so it may be yours.")
            else:
                notice(f"Deleting {site.name(name)}.")
                dropped.append(name)
        if edited := site.edited_top_page():
            copy = f"{SET_ASIDE}/index-{hashlib.sha256(edited).hexdigest()[:12]}.html"
            site.write(copy, edited)
            notice(f"{INDEX} isn't as it was published, so it is kept as {site.name(copy)}.")
        kept = [name for name in self.versions if name not in dropped]
        manifest, page = (read(site.host, f"{latest}/{path}") for path in (MANIFEST, FRONT_PAGE))
        site.point(Pointer(latest, hashlib.sha256(manifest).hexdigest(), kept), page, dropped)
        return latest != self._latest()
