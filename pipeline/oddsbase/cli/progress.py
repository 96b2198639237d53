"""A build's progress: a bar on a terminal, and plain lines elsewhere."""

import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from oddsbase.dataset.stage import Job
from oddsbase_flows.progress import Progress, plan_text


class _Bar(Progress):
    def __init__(self) -> None:
        from rich import progress
        from rich.console import Console

        super().__init__()
        self.display = progress.Progress(
            progress.SpinnerColumn(),
            progress.BarColumn(),
            progress.TaskProgressColumn(),
            progress.TimeElapsedColumn(),
            progress.TextColumn("{task.description}", markup=False),
            console=Console(stderr=True),
            transient=True,
        )

    def notice(self, message: str) -> None:
        self.display.console.print(message, markup=False, highlight=False, soft_wrap=True)

    def start(self, jobs: Sequence[Job]) -> None:
        self.notice(f"Solving {plan_text(jobs)}.")
        self._bar = self.display.add_task("starting", total=sum(job.seconds for job in jobs))
        self.display.start()
        self.display.console.show_cursor()  # a killed build couldn't give it back

    def done(self, job: Job) -> None:
        self.display.update(self._bar, advance=job.seconds, description=job.name)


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
