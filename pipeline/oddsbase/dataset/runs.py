"""One writer at a time, and the run log: a line of JSON for each build, however it ended."""

import json
import os
import socket
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import asdict, dataclass, fields
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, Literal, NamedTuple, Self

from filelock import FileLock, Timeout

from oddsbase.dataset.layout import HOLDER, LOCK, RUN_LOG, UNLOGGED, WORK, refuse_if_published
from oddsbase.dataset.manifest import manifest_if_any
from oddsbase.errors import BusyError, InputError, OddsbaseError, redact
from oddsbase.files import write_text
from oddsbase.phrases import counted, size_text, time_text
from oddsbase.progress import notice

Outcome = Literal["built", "idle", "failed"]


@dataclass(frozen=True)
class Run:
    started: str
    finished: str
    outcome: Outcome
    changed: bool = False
    seconds: float = 0.0
    partitions_solved: int = 0
    files_repaired: int = 0
    files_removed: int = 0
    rows: int = 0
    bytes: int = 0
    error: str | None = None

    @classmethod
    def ending_now(cls, started: float, outcome: Outcome, **facts: Any) -> Self:
        seconds = round(time.time() - started, 2)
        return cls(timestamp(started), timestamp(), outcome, seconds=seconds, **facts)

    @property
    def finished_at(self) -> datetime:
        """A time with no zone is taken as UTC, in which the log is written."""
        moment = datetime.fromisoformat(self.finished)
        return moment if moment.tzinfo else moment.replace(tzinfo=UTC)

    @property
    def summary(self) -> str:
        holds = f"{counted(self.rows, 'row')}, {size_text(self.bytes)}"
        if not self.changed:
            return f"Nothing to do: the dataset is up to date, with {holds}."
        work = f"Solved {counted(self.partitions_solved, 'partition')}"
        if self.files_repaired:
            work += f" and repaired {counted(self.files_repaired, 'file')}"
        elif not self.partitions_solved:
            work = "Updated the dataset's files"
        return f"{work} in {time_text(self.seconds)}. The dataset has {holds}."


class _LockHolder(NamedTuple):
    """Who holds the lock. A record that outlasts its process shows that it was killed."""

    command: str
    pid: int
    host: str
    since: str

    def __str__(self) -> str:
        return f"oddsbase {self.command} (process {self.pid} on {self.host}, since {self.since})"

    def as_killed(self) -> list[Run]:
        run = Run(self.since, self.since, "failed", error=f"Killed before it finished: {self}.")
        return [run] if self.command == "build" else []


@contextmanager
def locked(folder: Path, command: str) -> Iterator[None]:
    """Hold the folder's lock, making the folder if need be. The system frees a dead holder's."""
    manifest_if_any(folder)  # a newer format is refused before anything is touched
    if command != "publish":
        refuse_if_published(folder)
    try:
        (folder / WORK).mkdir(parents=True, exist_ok=True)
    except (FileExistsError, NotADirectoryError):
        raise InputError(f"{folder} is not a folder. Name one with --data.") from None
    lock = FileLock(folder / LOCK)
    try:
        lock.acquire(timeout=0.5)  # a new holder needs a moment to write its record
    except Timeout:
        holder = _read_holder(folder) or "another oddsbase"
        raise BusyError(f"{folder} is held by {holder}. Try again when it has finished.") from None
    try:
        for run in dead.as_killed() if (dead := _read_holder(folder)) else ():
            log_run(folder, run)
        for unfinished in list((folder / WORK).glob("*.tmp")):
            unfinished.unlink(missing_ok=True)
        me = _LockHolder(command, os.getpid(), socket.gethostname(), timestamp())
        write_text(folder / HOLDER, json.dumps(me._asdict()))
        yield
    finally:
        (folder / HOLDER).unlink(missing_ok=True)
        lock.release()


@contextmanager
def logging_failure(folder: Path, started: float) -> Iterator[None]:
    """Hold the folder for a build, and log any failure of the block. A busy lock isn't logged."""
    with ExitStack() as stack:
        is_held = False
        try:
            stack.enter_context(locked(folder, "build"))
            is_held = True
            yield
        except OSError as error:
            message = f"The build in {folder} failed: {error}\nFix that, and build again."
            _log_failure(folder, started, message)
            raise OddsbaseError(message) from error
        except BaseException as error:
            if is_held:
                reason = str(error) if isinstance(error, Exception) else "Stopped by a signal."
                _log_failure(folder, started, reason or type(error).__name__)
            raise


def log_stop(folder: Path, reason: str) -> None:
    """If this process holds the folder, log its run as failed, just before it exits on a signal."""
    holder = _read_holder(folder)
    if holder and (holder.pid, holder.host) == (os.getpid(), socket.gethostname()):
        _log_failure(folder, datetime.fromisoformat(holder.since).timestamp(), reason)
        (folder / HOLDER).unlink(missing_ok=True)


def log_run(folder: Path, run: Run) -> None:
    lines = "".join(f"{json.dumps(asdict(each))}\n" for each in (*_unlogged(folder), run))
    try:
        with (folder / RUN_LOG).open("a+b") as log:
            log.seek(max(log.seek(0, os.SEEK_END) - 1, 0))
            is_cut_short = log.read(1) not in (b"", b"\n")  # a full disk can cut the last line
            log.write(b"\n" * is_cut_short + lines.encode())
        (folder / UNLOGGED).unlink(missing_ok=True)
    except OSError as error:
        notice(f"Couldn't add this run to the run log: {error}")
        if run.outcome == "failed":
            with suppress(OSError):
                (folder / UNLOGGED).touch()  # an empty file needs no space


def read_runs(folder: Path) -> list[Run]:
    """Oldest first, with any failure that couldn't log itself."""
    import psutil

    runs = []
    with suppress(FileNotFoundError, NotADirectoryError):
        for line in (folder / RUN_LOG).read_bytes().splitlines():
            with suppress(ValueError, TypeError, KeyError):
                record = json.loads(line)
                run = Run(**{f.name: record[f.name] for f in fields(Run) if f.name in record})
                runs += [run] if run.finished_at else []
    runs += _unlogged(folder)
    holder = _read_holder(folder)
    if holder and holder.host == socket.gethostname() and not psutil.pid_exists(holder.pid):
        # Read again, in case it ended well just now.
        runs += holder.as_killed() if holder == _read_holder(folder) else []
    return runs


def require_healthy(last: Run, max_seconds: float | None) -> None:
    if last.outcome == "failed":
        raise OddsbaseError(f"The last run failed: {last.error}")
    age = (datetime.now(UTC) - last.finished_at).total_seconds()
    if max_seconds is not None and age > max_seconds:
        raise OddsbaseError(
            f"The last run ended {time_text(age)} ago, which is older than"
            f" {time_text(max_seconds)}. Check that the schedule is running."
        )


def timestamp(seconds: float | None = None) -> str:
    return datetime.fromtimestamp(seconds or time.time(), UTC).isoformat(timespec="milliseconds")


def _log_failure(folder: Path, started: float, reason: str) -> None:
    log_run(folder, Run.ending_now(started, "failed", error=redact(reason)))


def _unlogged(folder: Path) -> Iterator[Run]:
    with suppress(OSError):
        moment = timestamp((folder / UNLOGGED).stat().st_mtime)
        yield Run(moment, moment, "failed", error="It couldn't write its log. Is the disk full?")


def _read_holder(folder: Path) -> _LockHolder | None:
    try:
        return _LockHolder(**json.loads((folder / HOLDER).read_bytes()))
    except (OSError, ValueError, TypeError):
        return None
