"""What a fetch reports. It stands apart so that a build's progress needn't import httpx."""

from collections.abc import Sequence

from oddsbase.dataset.manifest import FileEntry


class Watcher:
    """Hears how a fetch is going. This one says nothing."""

    def notice(self, message: str) -> None: ...

    def start(self, files: Sequence[FileEntry]) -> None: ...

    def advance(self, file: FileEntry, size: int) -> None: ...

    def done(self, file: FileEntry) -> None: ...
