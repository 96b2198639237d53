"""Progress bars and notices, on standard error."""

import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Protocol

from oddsbase.errors import redact

_QUIET_SECONDS = 1.0  # work that is over sooner shows nothing
_SECONDS_A_LINE = 5.0
_is_shown = ContextVar("is_shown", default=False)


class Advance(Protocol):
    def __call__(self, amount: float, label: str = "") -> None:
        """Count this much more as done. Label only the steps that deserve a line in a log."""


@contextmanager
def showing_progress(is_shown: bool = True) -> Iterator[None]:
    """Whether `track` shows anything within the block. In a caller's own Python, it doesn't."""
    token = _is_shown.set(is_shown)
    try:
        yield
    finally:
        _is_shown.reset(token)


@contextmanager
def track(what: str, total: float, in_bytes: bool = False) -> Iterator[Advance]:
    """Follow one piece of work, such as "Proving": by a bar on a terminal, and else by lines.

    Any thread may call what this yields.
    """
    if not _is_shown.get():
        yield lambda amount, label="": None
        return
    if not sys.stderr.isatty():
        yield _lines(what, total)
        return
    from rich import progress
    from rich.console import Console

    columns: list[progress.ProgressColumn] = [progress.SpinnerColumn(), progress.BarColumn()]
    if in_bytes:
        columns += [progress.DownloadColumn(), progress.TransferSpeedColumn()]
        columns.append(progress.TimeRemainingColumn())
    else:
        columns += [progress.TaskProgressColumn(), progress.TimeElapsedColumn()]
    columns.append(progress.TextColumn("{task.description}", markup=False))
    console = Console(stderr=True, markup=False, highlight=False, soft_wrap=True)
    bar = progress.Progress(*columns, console=console, transient=True, redirect_stdout=False)
    with bar:  # meanwhile, what is written to standard error goes above the bar
        task = bar.add_task(what, total=total)
        console.show_cursor()  # a killed process couldn't give it back
        yield lambda amount, label="": bar.update(task, advance=amount, description=label or None)


def notice(message: str) -> None:
    # One write, so that two threads' lines don't mix.
    sys.stderr.write(f"{redact(message)}\n")
    sys.stderr.flush()


def _lines(what: str, total: float) -> Advance:
    done, due, lock = 0.0, time.monotonic() + _QUIET_SECONDS, threading.Lock()

    def advance(amount: float, label: str = "") -> None:
        nonlocal done, due
        with lock:
            done += amount
            if label or (time.monotonic() >= due and done < total):
                notice(label or f"{what}: {done / total:.0%}")
                due = time.monotonic() + _SECONDS_A_LINE

    return advance
