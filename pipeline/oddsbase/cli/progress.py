"""The progress of a build or a fetch: a bar on a terminal, and plain lines elsewhere."""

import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING

from oddsbase.cli.output import notice
from oddsbase.dataset.build.stage import Job
from oddsbase.dataset.manifest import FileEntry
from oddsbase.dataset.sizes import counted, size_text
from oddsbase.dataset.transfer.watcher import Watcher
from oddsbase_flows.progress import Progress

if TYPE_CHECKING:
    from oddsbase.cli.bar import Bar


class _Display:
    _bar: "Bar | None" = None
    _completed = 0.0

    def notice(self, message: str) -> None:
        (self._bar.notice if self._bar else notice)(message)

    def close(self) -> None:
        if self._bar:
            self._bar.stop()

    def _show_bar(self, total: float, in_bytes: bool) -> None:
        if sys.stderr.isatty():
            from oddsbase.cli.bar import Bar

            self._bar = Bar(total, in_bytes)


class BuildProgress(_Display, Progress):
    def start(self, jobs: Sequence[Job]) -> None:
        super().start(jobs)
        self._show_bar(sum(job.seconds for job in jobs), in_bytes=False)

    def done(self, job: Job) -> None:
        self._completed += job.seconds
        if self._bar:
            self._bar.reach(self._completed, job.name)
        else:
            super().done(job)


class FetchProgress(_Display, Watcher):
    def start(self, files: Sequence[FileEntry]) -> None:
        self._total = sum(file.bytes for file in files)
        self.notice(f"Downloading {counted(len(files), 'file')}, {size_text(self._total)}.")
        self._show_bar(self._total, in_bytes=True)

    def advance(self, file: FileEntry, size: int) -> None:
        if self._bar:
            self._bar.reach(self._completed + size, file.table)

    def done(self, file: FileEntry) -> None:
        self._completed += file.bytes
        if not self._bar:
            notice(f"{self._completed / self._total:4.0%} {file.path} ({size_text(file.bytes)})")
