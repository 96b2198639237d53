"""From an address, as people paste it, to a version of a release and its untrusted manifest."""

import hashlib
import os
import re
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

from oddsbase.dataset.layout import (
    POINTER,
    RECORD,
    Pointer,
    parse_pointer,
    parse_record,
    version_named,
)
from oddsbase.dataset.manifest import (
    MANIFEST,
    DamagedManifestError,
    Manifest,
    folder_named,
    is_address,
    parse_manifest,
)
from oddsbase.errors import InputError, OddsbaseError
from oddsbase.remote.archive import ZipHost
from oddsbase.remote.bucket import Bucket, is_bucket
from oddsbase.remote.hosts import AbsentError, FolderHost, Host, UnavailableError, read, read_if_any

HUB = "https://huggingface.co"

# People paste the address of the page, or of a file that they were looking at.
_PAGE_NAME = re.compile(r"(?<![^/])(index\.html|latest\.json|manifest\.json|README\.md)(?=$|[?#])")
# Zenodo's API puts /content after a file's name.
_ZIP = re.compile(r"([^?#]*[^/?#]/)([^/?#]+\.zip(?:/content)?)/?(\?[^#]*)?(?:#.*)?", re.IGNORECASE)
_HUB_NAME = re.compile(r"hf://datasets/([^/]+/[^/@]+)(?:@([^/]+))?(/.*)?", re.IGNORECASE)
_HUB_PAGE = re.compile(
    r"(https?://[^/]+)/datasets/([^/?#]+/[^/?#]+)"
    r"(?:/(?:tree|blob)/([^/?#]+)(/[^?#]*)?|/?)(?:[?#].*)?",
    re.IGNORECASE,
)
_HUB_HOSTS = ("huggingface.co", "www.huggingface.co", "hf.co")


@dataclass(frozen=True)
class Published:
    host: Host
    prefix: str
    """The version's folder, such as `v2/`. Empty if the address was a dataset's own."""
    manifest: Manifest

    @property
    def name(self) -> str:
        return self.host.name(self.prefix)

    def prefetch(self, bytes_wanted: int, folder: Path) -> None:
        """If most of a zip's tables are wanted, download it into `folder` in one request.

        A request for each file would pass the rate limit of a host such as Zenodo.
        """
        is_most = 2 * bytes_wanted > sum(file.bytes for file in self.manifest.files)
        if is_most and isinstance(self.host, ZipHost):
            self.host.download(folder, spare_bytes=bytes_wanted)

    def close(self) -> None:
        self.host.close()


def open_release(source: str | os.PathLike[str], version: str | int | None = None) -> Published:
    """The version asked for; else the latest; else the dataset at the address itself."""
    wanted = None if version is None or version == "latest" else version_named(version)
    failures = []
    places = candidate_addresses(source)
    # A bucket is tried without the user's keys too, since expired ones fail on a public bucket.
    for place, use_keys in product(places, [True, False] if is_bucket(places[0]) else [True]):
        with ExitStack() as on_failure:
            try:
                on_failure.callback((host := _open_host(place, use_keys)).close)
                release = _find_version(host, wanted) if wanted else _find_latest(host)
            except UnavailableError:
                raise
            except OddsbaseError as error:
                failures.append(error)
            else:
                on_failure.pop_all()
                return release
    raise failures[0]


def _find_latest(host: Host) -> Published:
    pointer, bad_pointer = None, None
    if (raw := read_if_any(host, POINTER)) is not None:
        try:
            pointer = parse_pointer(raw, host.name(POINTER))
        except OddsbaseError as error:  # some hosts answer with a page for any missing file
            bad_pointer = error
    try:
        return _dataset_at(host, f"{pointer.version}/" if pointer else "", pointer)
    except DamagedManifestError as error:
        raise bad_pointer or error from None
    except AbsentError as error:
        if pointer:
            advice = f"If {pointer.version} is being uploaded, try again later."
            raise OddsbaseError(f"{error}\n{advice}") from None
        advice = f"Give the folder that holds {POINTER}."
        absent = InputError(f"There is no release at {host.name()}. {error}\n{advice}")
        raise bad_pointer or absent from None


def _find_version(host: Host, wanted: str) -> Published:
    with suppress(AbsentError):
        return _dataset_at(host, f"{wanted}/")
    latest = _find_latest(host)  # an archive is one version, which its record names
    record = parse_record(read_if_any(host, POINTER if latest.prefix else RECORD) or b"")
    if not latest.prefix and record.get("version") == wanted:
        return latest
    held = ", ".join(record.get("versions", [])) if latest.prefix else record.get("version", "none")
    raise InputError(f"{host.name()} has no version {wanted}. It has {held}.")


def _dataset_at(host: Host, prefix: str, pointer: Pointer | None = None) -> Published:
    name, raw = host.name(prefix + MANIFEST), read(host, prefix + MANIFEST)
    if pointer and pointer.manifest_sha256 != hashlib.sha256(raw).hexdigest():
        raise OddsbaseError(
            f"{name} is damaged: its SHA-256 isn't the one in {POINTER}. Tell the publisher."
        )
    return Published(host, prefix, parse_manifest(raw, name))


def candidate_addresses(source: str | os.PathLike[str]) -> list[str]:
    """The places that an address may mean, the likeliest first.

    Hugging Face serves a dataset's files under /resolve/, and so do its mirrors, which can be told
    from other hosts only by trying.
    """
    text = _PAGE_NAME.sub("", os.fspath(source).strip())
    hub = os.environ.get("HF_ENDPOINT", HUB).rstrip("/")
    if text.lower().startswith("file://"):
        return [url2pathname(urlsplit(text).path)]
    if name := _HUB_NAME.fullmatch(text):
        return [_hub_files(hub, *name.groups())]
    if page := _HUB_PAGE.fullmatch(text):
        origin, *place = page.groups()
        if origin == hub or origin.partition("//")[2].lower() in _HUB_HOSTS:
            return [_hub_files(hub, *place)]
        files = _hub_files(origin, *place)
        return [files, text] if page[3] else [text, files]
    return [text]


def _open_host(place: str, use_keys: bool) -> Host:
    if not is_address(place) and not is_bucket(place):
        path = folder_named(place)
        is_zip = path.suffix.lower() == ".zip" and not path.is_dir()
        return ZipHost(FolderHost(path.parent), path.name) if is_zip else FolderHost(path)
    archive = _ZIP.fullmatch(place)
    folder = archive[1] + (archive[3] or "") if archive else place
    if is_bucket(place):
        host: Host = Bucket(folder, use_keys)
    else:
        from oddsbase.remote.web import WebHost  # requests is slow to import

        host = WebHost(folder)
    return ZipHost(host, archive[2]) if archive else host


def _hub_files(origin: str, dataset: str, revision: str | None, path: str | None) -> str:
    return f"{origin}/datasets/{dataset}/resolve/{revision or 'main'}{path or ''}"
