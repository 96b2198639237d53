"""A download's progress: a bar on a terminal, and a line a file elsewhere."""

import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from rich import progress
from rich.console import Console

from oddsbase.cli.output import notice
from oddsbase.dataset.fetch import Watcher
from oddsbase.dataset.manifest import FileEntry
from oddsbase.dataset.sizes import counted, size_text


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
        self.display = progress.Progress(
            progress.BarColumn(),
            progress.DownloadColumn(),
            progress.TransferSpeedColumn(),
            progress.TimeRemainingColumn(),
            progress.TextColumn("{task.description}", markup=False),
            console=Console(stderr=True),
            transient=True,
        )

    def notice(self, message: str) -> None:
        self.display.console.print(message, markup=False, highlight=False, soft_wrap=True)

    def start(self, files: Sequence[FileEntry]) -> None:
        super().start(files)
        self._bar = self.display.add_task("", total=self.total)
        self.display.start()
        self.display.console.show_cursor()  # a killed fetch couldn't give it back

    def advance(self, file: FileEntry, size: int) -> None:
        self.display.update(self._bar, completed=self.finished + size, description=file.table)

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
