"""How a run says what it is doing."""

import sys
from collections.abc import Sequence

from oddsbase.dataset.build.runs import Run
from oddsbase.dataset.build.stage import Job
from oddsbase.dataset.sizes import counted, size_text, time_text


class Progress:
    """A line for each event, on standard error."""

    def __init__(self) -> None:
        self._finished, self._count = 0, 0

    def notice(self, message: str) -> None:
        print(message, file=sys.stderr, flush=True)

    def start(self, jobs: Sequence[Job]) -> None:
        self._count = len(jobs)
        self.notice(f"Solving {plan_text(jobs)}.")

    def done(self, job: Job) -> None:
        self._finished += 1
        print(f"[{self._finished}/{self._count}] {job.name}", file=sys.stderr, flush=True)


def plan_text(jobs: Sequence[Job]) -> str:
    rows, size = sum(job.rows for job in jobs), sum(job.bytes for job in jobs)
    return f"{counted(len(jobs), 'partition')}: about {rows:,} rows and {size_text(size)}"


def run_text(run: Run) -> str:
    holds = f"{run.rows:,} rows, {size_text(run.bytes)}"
    if not run.changed:
        return f"Nothing to do: the dataset is up to date, with {holds}."
    work = f"Solved {counted(run.partitions_solved, 'partition')}"
    if run.files_repaired:
        work += f" and repaired {counted(run.files_repaired, 'file')}"
    elif not run.partitions_solved:
        work = "Updated the dataset's files"
    return f"{work} in {time_text(run.seconds)}. The dataset has {holds}."
