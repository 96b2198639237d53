"""A download's progress: a bar on a terminal, and a line a file elsewhere."""

import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from rich.progress import BarColumn, DownloadColumn, TimeRemainingColumn, TransferSpeedColumn

from oddsbase.cli.bar import Bar
from oddsbase.cli.output import notice
from oddsbase.dataset.manifest import FileEntry
from oddsbase.dataset.sizes import counted, size_text
from oddsbase.dataset.transfer.fetch import Watcher


class _Lines(Watcher):
    def notice(self, message: str) -> None:
        notice(message)

    def start(self, files: Sequence[FileEntry]) -> None:
        self.total, self.finished = sum(file.bytes for file in files), 0
        self.notice(f"Downloading {counted(len(files), 'file')}, {size_text(self.total)}.")

    def done(self, file: FileEntry) -> None:
        self.finished += file.bytes
        self.notice(f"{self.finished / self.total:4.0%} {file.path} ({size_text(file.bytes)})")


class _Bar(_Lines):
    def __init__(self) -> None:
        self.display = Bar(
            BarColumn(), DownloadColumn(), TransferSpeedColumn(), TimeRemainingColumn()
        )

    def notice(self, message: str) -> None:
        self.display.notice(message)

    def start(self, files: Sequence[FileEntry]) -> None:
        super().start(files)
        self.display.start(self.total)

    def advance(self, file: FileEntry, size: int) -> None:
        self.display.reach(self.finished + size, file.table)

    def done(self, file: FileEntry) -> None:
        self.finished += file.bytes


@contextmanager
def transfer_display() -> Iterator[Watcher]:
    if not sys.stderr.isatty():
        yield _Lines()
        return
    bar = _Bar()
    try:
        yield bar
    finally:
        bar.display.stop()
