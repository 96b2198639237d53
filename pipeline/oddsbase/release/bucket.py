"""A release in a bucket, which has no rename, and no lock that a killed publisher would release.

Two conditional writes take their place. A publisher claims the next version number by creating
`.work/claims/vN`, which holds the checksums of all that it will upload. And it replaces the pointer
only if that is still as it was at the start, so of two publishers at once, one fails.

A claimed version is abandoned if the pointer lists a later one and not it. Whoever is writing it
began from an older pointer and must fail, so anyone may delete the files that its claim names.
Claims are never deleted.
"""

import base64
import hashlib
import io
from collections import defaultdict
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from oddsbase.dataset.layout import CHECKSUMS, INDEX, POINTER, VERSION, WORK, Pointer, number_of
from oddsbase.dataset.manifest import MANIFEST
from oddsbase.errors import BusyError, InputError, OddsbaseError
from oddsbase.files import ScratchFolder
from oddsbase.phrases import counted, size_text
from oddsbase.progress import notice, track
from oddsbase.release.sites import Site, Write, listed_in, pointer_in, versions_among
from oddsbase.release.version import FRONT_PAGE, Checksums, Version, checksums_text, parse_checksums
from oddsbase.remote.bucket import AT_ONCE, SETTINGS, Bucket, StoreError
from oddsbase.remote.hosts import AbsentError, in_parallel, transfer

CLAIMS = f"{WORK}/claims/"
_TYPES = {
    ".csv": "text/csv",
    ".duckdb": "application/octet-stream",
    ".html": "text/html",
    ".js": "text/javascript",
    ".json": "application/json",
    ".md": "text/markdown",
    ".parquet": "application/vnd.apache.parquet",
    ".svg": "image/svg+xml",
}


class BucketSite(Site):
    host: Bucket

    def __init__(self, address: str) -> None:
        self.host = Bucket(address)
        if not self.host.has_keys:
            raise InputError(f"Publishing in {self.name()} needs keys. Set {SETTINGS}.")
        self._pointer: bytes | None = None

    @contextmanager
    def locked(self) -> Iterator[None]:
        # The ETag first: if the pointer changes in between, the older ETag fails the write.
        self._etag, self._pointer = self._head(POINTER).get("ETag"), self.read(POINTER)
        try:
            yield
        except (BusyError, AbsentError) as error:
            # A file may be gone because another publisher has deleted its version.
            if isinstance(error, AbsentError) and self.read(POINTER) == self._pointer:
                raise
            self._tidy()
            raise self._busy() from None

    def pointer(self) -> Pointer | None:
        return pointer_in(self._pointer)

    def version_folders(self) -> list[str]:
        """Those that the pointer lists, and any other that is whole and may yet be listed."""
        listed, abandoned = listed_in(self.pointer()), self._abandoned(self.pointer())
        return [
            name
            for name in self._listing()
            if name in listed or (name not in abandoned and self._head(f"{name}/{MANIFEST}"))
        ]

    def names_in_use(self) -> list[str]:
        return self._listing() + self._listing(CLAIMS)

    def paths_in(self, version: str) -> list[str]:
        paths = self.host.listing(f"{version}/", deep=True)
        return [path.partition("/")[2] for path in paths if not path.endswith("/")]

    def sha256(self, path: str) -> str | None:
        """As it was recorded at the upload. An object that another program wrote is read."""
        with suppress(AbsentError):
            for name, value in self.host.call("head_object", path).get("Metadata", {}).items():
                if name.lower() == "sha256":
                    return str(value)
            transfer(self.host, path, (digest := hashlib.sha256()).update, limit=2**63)
            return digest.hexdigest()
        return None

    def write(self, path: str, content: bytes) -> None:
        self._put(path, content)

    def add(self, version: str, write: Write, data: Path) -> None:
        earlier = self._listing()[::-1]
        sources: dict[str, list[str]] = defaultdict(list)  # objects by SHA-256, newest first
        for name, contents in zip(earlier, in_parallel(self._contents, earlier), strict=True):
            for path, sha256 in contents.items():
                sources[sha256].append(f"{name}/{path}")

        def place(path: str) -> None:
            target, sha256 = f"{version}/{path}", files[path]
            if not any(self._copy(source, target, sha256) for source in sources[sha256]):
                with (folder / path).open("rb") as body:
                    self._upload(target, body, sha256)
                sent.append(sizes[path])
            advance(sizes[path])

        sent: list[int] = []
        with ScratchFolder() as folder:
            checksums = write(folder, [data])
            self._claim(version, checksums_text(checksums).encode())
            files = _with_own_hash(checksums)
            sizes = {path: (folder / path).stat().st_size for path in files}
            # The manifest goes last. Until it is there, no reader takes the folder for a version.
            with track("Uploading", sum(sizes.values()), in_bytes=True) as advance:
                in_parallel(place, [path for path in files if path != MANIFEST], AT_ONCE)
                if version in self._abandoned(pointer_in(self.read(POINTER))):
                    raise self._busy()
                place(MANIFEST)
        notice(
            f"Uploaded {counted(len(sent), 'file')}, {size_text(sum(sent))}."
            f" The bucket had the other {len(files) - len(sent):,}."
        )

    def point(self, pointer: Pointer, page: bytes, dropped: Collection[str]) -> None:
        wanted = pointer.to_json().encode()
        if self.read(POINTER) not in (self._pointer, wanted):
            raise self._busy()
        for name in set(dropped) - set(self._listing(CLAIMS)):  # a folder uploaded by hand
            self._put(CLAIMS + name, Version(self, name).read(CHECKSUMS), IfNoneMatch="*")
        if self.read(INDEX) != page:
            self._put(INDEX, page)
        if self._pointer != wanted:
            self._replace_pointer(wanted)
        self._pointer = wanted
        self._tidy()

    def _replace_pointer(self, wanted: bytes) -> None:
        # Stores based on Ceph match an ETag only without its quotes.
        etags = [self._etag, self._etag.strip('"')] if self._etag else []
        for condition in [{"IfMatch": etag} for etag in etags] or [{"IfNoneMatch": "*"}]:
            # A write may succeed, lose its answer, and then fail its condition on the retry.
            if self._put(POINTER, wanted, **condition) or self.read(POINTER) == wanted:
                return
            if self._head(POINTER).get("ETag") != self._etag:
                raise self._busy()
        raise self._no_conditional_writes()

    def _claim(self, version: str, checksums: bytes) -> None:
        claim = CLAIMS + version
        if not self._put(claim, checksums, IfNoneMatch="*") and self.read(claim) != checksums:
            raise self._busy()
        # A store that ignores conditions accepts these false ones.
        for condition in {"IfNoneMatch": "*"}, {"IfMatch": f'"{"0" * 32}"'}:
            if self._put(claim, checksums, **condition):
                raise self._no_conditional_writes()

    def _contents(self, name: str) -> Checksums:
        """What a version should hold, even if it was never finished."""
        claimed = parse_checksums(self.read(CLAIMS + name))
        return _with_own_hash(claimed or Version(self, name).checksums)

    def _tidy(self) -> None:
        """Make the top page that of the latest version, and delete the abandoned versions."""
        pointer = None
        while (now := pointer_in(self.read(POINTER))) and now != pointer:
            pointer, page = now, self.read(f"{now.version}/{FRONT_PAGE}")
            if page and page != self.read(INDEX):
                self._put(INDEX, page)
        for version in self._abandoned(pointer) & set(self._listing()):
            self._delete(version)

    def _delete(self, version: str) -> None:
        """Only the objects that are as the claim says. The manifest goes first."""
        claimed = self._contents(version)

        def delete(path: str) -> None:
            if path in claimed and self.sha256(f"{version}/{path}") == claimed[path]:
                self.host.call("delete_object", f"{version}/{path}")

        delete(MANIFEST)
        in_parallel(delete, self.paths_in(version), AT_ONCE)

    def _abandoned(self, pointer: Pointer | None) -> set[str]:
        listed = listed_in(pointer)
        newest = max(map(number_of, listed), default=0)
        return {name for name in self._listing(CLAIMS) if number_of(name) < newest} - {*listed}

    def _listing(self, folder: str = "") -> list[str]:
        return versions_among(Path(path).name for path in self.host.listing(folder))

    def _head(self, path: str) -> dict[str, Any]:
        with suppress(AbsentError):
            return self.host.call("head_object", path)
        return {}

    def _put(self, path: str, content: bytes, **condition: str) -> bool:
        """Write the object unless the condition fails, and say whether it did."""
        sha256 = hashlib.sha256(content).hexdigest()
        try:
            self._upload(path, io.BytesIO(content), sha256, **condition)
        except (AbsentError, StoreError) as error:
            status = error.status if isinstance(error, StoreError) else 404
            if condition and status in (404, 412):  # 404 is for If-Match on a deleted object
                return False
            meanings = {409: self._busy(), 501: self._no_conditional_writes()}
            raise meanings.get(status, error) from None
        return True

    def _upload(self, path: str, body: io.BufferedIOBase, sha256: str, **condition: str) -> None:
        """In one request, so that the object is whole or absent. The store checks the MD5."""
        md5 = hashlib.file_digest(body, lambda: hashlib.md5(usedforsecurity=False)).digest()
        body.seek(0)
        options = _headers(path, sha256) | {"ContentMD5": base64.b64encode(md5).decode()}
        self.host.call("put_object", path, Body=body, **options, **condition)

    def _copy(self, source: str, path: str, sha256: str) -> bool:
        """Have the store copy an object, if it still has this content. Says whether it did."""
        with suppress(AbsentError):
            if self.sha256(source) == sha256:
                origin = {"CopySource": self.host.location(source), "MetadataDirective": "REPLACE"}
                self.host.call("copy_object", path, **origin, **_headers(path, sha256))
                return True
        return False

    def _busy(self) -> BusyError:
        return BusyError(
            f"Another publisher is changing {self.name()}. Try again when it has finished."
        )

    def _no_conditional_writes(self) -> OddsbaseError:
        return OddsbaseError(
            f"The store of {self.name()} has no conditional writes, so two publishers could spoil a"
            " release. Publish in a folder, and upload that: the version first, then latest.json."
        )


def _with_own_hash(checksums: Checksums) -> Checksums:
    """With the hash of `SHA256SUMS` itself."""
    return {**checksums, CHECKSUMS: hashlib.sha256(checksums_text(checksums).encode()).hexdigest()}


def _headers(path: str, sha256: str) -> dict[str, Any]:
    kind = _TYPES.get(Path(path).suffix, "text/plain")
    is_in_version = VERSION.fullmatch(path.partition("/")[0])
    return {
        "ContentType": f"{kind}; charset=utf-8" if kind.startswith("text/") else kind,
        "CacheControl": "public, max-age=31536000, immutable" if is_in_version else "no-cache",
        "Metadata": {"sha256": sha256},
    }
