"""Where a release is published. A folder is here, and a bucket keeps the same promises."""

import os
import re
import shutil
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path

from oddsbase.dataset.commit import clear_staging
from oddsbase.dataset.layout import (
    INDEX,
    POINTER,
    STAGING,
    VERSION,
    WORK,
    Pointer,
    number_of,
    parse_pointer,
    parse_record,
    refuse_inside_dataset,
)
from oddsbase.dataset.manifest import MANIFEST
from oddsbase.dataset.runs import locked
from oddsbase.errors import InputError, OddsbaseError
from oddsbase.files import replacing, sha256_of, sync
from oddsbase.release.version import FRONT_PAGE, Checksums, Version, paths_in, version_recorded
from oddsbase.remote.hosts import FolderHost, Host, in_parallel, read_if_any

Write = Callable[[Path, list[Path]], Checksums]
"""Writes a version into the first folder, linking to the same files in the others."""


class Site(ABC):
    host: Host

    @abstractmethod
    def locked(self) -> AbstractContextManager[None]:
        """Within this, changes are made as if no other publisher were at work, or they fail."""

    @abstractmethod
    def version_folders(self) -> list[str]:
        """The folders that are named like a version and aren't half written, oldest first."""

    @abstractmethod
    def names_in_use(self) -> list[str]: ...

    @abstractmethod
    def paths_in(self, version: str) -> list[str]: ...

    @abstractmethod
    def sha256(self, path: str) -> str | None:
        """None if there is no such file."""

    @abstractmethod
    def add(self, version: str, write: Write, data: Path) -> None:
        """Add a whole version of the dataset in `data`."""

    @abstractmethod
    def point(self, pointer: Pointer, page: bytes, dropped: Collection[str]) -> None:
        """Replace the top page, then the pointer, and then delete the `dropped` versions."""

    @abstractmethod
    def write(self, path: str, content: bytes) -> None:
        """Whole or not at all."""

    def name(self, path: str = "") -> str:
        return self.host.name(path)

    def read(self, path: str) -> bytes | None:
        return read_if_any(self.host, path)

    def pointer(self) -> Pointer | None:
        return pointer_in(self.read(POINTER))

    def edited_top_page(self) -> bytes | None:
        """The top page, unless it is missing or is some version's own."""
        page = self.read(INDEX)
        return None if page in map(self.read, front_pages(page)) else page

    def versions(self) -> dict[str, Version]:
        """Oldest first. Another program's `v1/` is left out."""
        listed = listed_in(self.pointer())
        found = [Version(self, name) for name in self.version_folders()]
        in_parallel(lambda version: version.record, found)  # so that they are cached
        return {v.name: v for v in found if v.name in (*listed, version_recorded(v.record))}

    def next_version(self) -> str:
        used = versions_among([*listed_in(self.pointer()), *self.names_in_use()])
        return f"v{max(map(number_of, used), default=0) + 1}"

    def refuse_if_taken(self) -> None:
        """Refuse a place where publishing would overwrite something that isn't ours."""
        if self.read(MANIFEST) is not None:
            raise InputError(f"{self.name()} holds a dataset. Publish in a folder of its own.")
        page, pointer = self.read(INDEX), self.read(POINTER)
        if page and b'<meta name="generator" content="oddsbase' not in page:
            taken = INDEX
        # Beside our versions, a pointer that isn't even JSON is ours, damaged.
        elif pointer and not pointer_in(pointer) and (parse_record(pointer) or not self.versions()):
            taken = POINTER
        else:
            return
        raise InputError(
            f"Publishing would overwrite {self.name(taken)}, which oddsbase didn't write. Move it"
            " away, or use another folder."
        )


class FolderSite(Site):
    """One publisher holds the folder's lock, and a version comes or goes in one rename."""

    def __init__(self, folder: Path) -> None:
        self.host, self._folder = FolderHost(folder), folder

    def refuse_if_taken(self) -> None:
        real = self._folder.resolve()
        if any(path.exists() and not path.is_dir() for path in (real, *real.parents)):
            raise InputError(f"Can't publish in {self._folder}: it is not a folder.")
        super().refuse_if_taken()
        refuse_inside_dataset(self._folder)

    @contextmanager
    def locked(self) -> Iterator[None]:
        work = self._folder / WORK
        made = [path for path in (work, *work.parents) if not path.exists()]
        with locked(self._folder, "publish"):
            clear_staging(self._folder)
            try:
                yield
            except BaseException:
                if made:  # a first publish that fails leaves the place as it found it
                    shutil.rmtree(work, ignore_errors=True)
                    with suppress(OSError):
                        for folder in made[1:]:
                            folder.rmdir()
                raise
            finally:
                clear_staging(self._folder)

    def version_folders(self) -> list[str]:
        return versions_among(path.name for path in self._folder.glob("v*") if path.is_dir())

    def names_in_use(self) -> list[str]:
        return os.listdir(self._folder)

    def paths_in(self, version: str) -> list[str]:
        return paths_in(self._folder / version)

    def sha256(self, path: str) -> str | None:
        return sha256_of(self._folder / path) if (self._folder / path).is_file() else None

    def write(self, path: str, content: bytes) -> None:
        (target := self._folder / path).parent.mkdir(exist_ok=True)
        with replacing(target) as temporary:
            temporary.write_bytes(content)
        sync(target.parent)

    def add(self, version: str, write: Write, data: Path) -> None:
        staged = self._folder / STAGING / version
        # Nothing is linked to the dataset, where a stray write would spoil the release as well.
        write(staged, [self._folder / name for name in reversed(self.versions())])
        for entry in (*staged.rglob("*"), staged):
            sync(entry)
        os.rename(staged, self._folder / version)
        sync(self._folder)

    def point(self, pointer: Pointer, page: bytes, dropped: Collection[str]) -> None:
        for name, content in (INDEX, page), (POINTER, pointer.to_json().encode()):
            if self.read(name) != content:
                self.write(name, content)
        for name in dropped:
            os.renames(self._folder / name, self._folder / STAGING / name)
            clear_staging(self._folder)


def front_pages(top_page: bytes | None) -> set[str]:
    """The top page is replaced just before the pointer, so only its links tell its version."""
    names = re.findall(rb'"(v[0-9]{1,9})/', top_page or b"")
    return {f"{name.decode()}/{FRONT_PAGE}" for name in names}


def listed_in(pointer: Pointer | None) -> list[str]:
    return [*pointer.versions, pointer.version] if pointer else []


def pointer_in(raw: bytes | None) -> Pointer | None:
    with suppress(OddsbaseError):
        return parse_pointer(raw or b"", POINTER)
    return None


def versions_among(names: Iterable[str]) -> list[str]:
    return sorted(set(filter(VERSION.fullmatch, names)), key=number_of)
