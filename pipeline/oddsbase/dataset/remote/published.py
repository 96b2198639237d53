"""Find a version of a release, and read its manifest as a stranger's."""

import hashlib
import os
import re
from contextlib import suppress
from dataclasses import dataclass
from urllib.parse import unquote, urlsplit

from oddsbase.dataset.manifest import (
    MANIFEST,
    Manifest,
    folder_named,
    is_address,
    parse_manifest,
)
from oddsbase.dataset.remote.hosts import (
    AbsentError,
    FolderHost,
    Host,
    WebHost,
    at_most,
    retrying,
)
from oddsbase.dataset.versions import POINTER, Pointer, parse_pointer, version_named
from oddsbase.errors import InputError, OddsbaseError

MAX_MANIFEST_BYTES = 256 * 2**20

# People paste the address of the page, or of a file that they were looking at.
_LANDING = re.compile(r"(?<![^/])(index\.html|latest\.json|manifest\.json)(?=$|[?#])")


@dataclass(frozen=True)
class Published:
    host: Host
    prefix: str
    """The version's folder, such as `v2/`. Empty if the address was a dataset's own."""
    manifest: Manifest

    @property
    def name(self) -> str:
        return self.host.name(self.prefix)


def open_host(source: str | os.PathLike[str]) -> Host:
    text = _LANDING.sub("", os.fspath(source).strip())
    if text.lower().startswith("file://"):
        text = unquote(urlsplit(text).path)
    return WebHost(text) if is_address(text) else FolderHost(folder_named(text))


def find_release(host: Host, version: str | int | None = None) -> Published:
    """The version asked for; else the latest; else the dataset at the address itself."""
    wanted = None if version is None or version == "latest" else version_named(version)
    pointer, bad_pointer = None, None
    if wanted is None:
        with suppress(AbsentError):
            raw = _read(host, POINTER)
            try:
                pointer = parse_pointer(raw, host.name(POINTER))
            except OddsbaseError as error:  # some hosts answer with a page for any missing file
                bad_pointer = error
    prefix = f"{pointer.version}/" if pointer else f"{wanted}/" if wanted else ""
    try:
        raw = _read(host, prefix + MANIFEST)
    except AbsentError as error:
        raise bad_pointer or _not_found(host, wanted, pointer, error) from None
    if bad_pointer and not raw.lstrip().startswith(b"{"):
        raise bad_pointer
    manifest = parse_manifest(raw, host.name(prefix + MANIFEST))
    if pointer and hashlib.sha256(raw).hexdigest() != pointer.manifest_sha256:
        raise OddsbaseError(
            f"{host.name(prefix + MANIFEST)} is damaged: its SHA-256 isn't the one in {POINTER}."
            " Tell the publisher."
        )
    return Published(host, prefix, manifest)


def _read(host: Host, path: str) -> bytes:
    complaint = f"{host.name(path)} is past the limit of {MAX_MANIFEST_BYTES // 2**20} MB."

    def attempt() -> bytes:
        with host.open(path) as body:
            return b"".join(at_most(MAX_MANIFEST_BYTES, body.chunks, complaint))

    return retrying(attempt)


def _not_found(
    host: Host, wanted: str | None, pointer: Pointer | None, error: AbsentError
) -> OddsbaseError:
    if pointer:
        return OddsbaseError(f"{error}\nIf {pointer.version} is being uploaded, try again later.")
    with suppress(OddsbaseError):
        versions = ", ".join(parse_pointer(_read(host, POINTER), POINTER).versions)
        return InputError(f"{host.name()} has no version {wanted}. It has {versions}.")
    return InputError(
        f"There is no release at {host.name()}. {error}\nGive the folder that holds {POINTER}."
    )
