"""A build's progress: a bar on a terminal, and plain lines elsewhere."""

import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from oddsbase.dataset.build.stage import Job
from oddsbase_flows.progress import Progress, plan_text


class _Bar(Progress):
    def __init__(self) -> None:
        from rich.progress import BarColumn, SpinnerColumn, TaskProgressColumn, TimeElapsedColumn

        from oddsbase.cli.bar import Bar

        super().__init__()
        self.display = Bar(SpinnerColumn(), BarColumn(), TaskProgressColumn(), TimeElapsedColumn())
        self._seconds_done = 0.0

    def notice(self, message: str) -> None:
        self.display.notice(message)

    def start(self, jobs: Sequence[Job]) -> None:
        self.notice(f"Solving {plan_text(jobs)}.")
        self.display.start(sum(job.seconds for job in jobs))

    def done(self, job: Job) -> None:
        self._seconds_done += job.seconds
        self.display.reach(self._seconds_done, job.name)


@contextmanager
def progress_display() -> Iterator[Progress]:
    if not sys.stderr.isatty():
        yield Progress()
        return
    bar = _Bar()
    try:
        yield bar
    finally:
        bar.display.stop()
