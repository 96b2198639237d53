"""The run log: one line of JSON for each build, whatever came of it."""

import json
import os
from contextlib import suppress
from dataclasses import asdict, dataclass, fields
from datetime import datetime
from pathlib import Path
from typing import Literal

from oddsbase.dataset.build.lock import Holder, dead_holder
from oddsbase.dataset.layout import RUN_LOG


@dataclass(frozen=True)
class Run:
    started: str
    finished: str
    outcome: Literal["built", "idle", "failed"]
    changed: bool = False
    seconds: float = 0.0
    partitions_solved: int = 0
    files_repaired: int = 0
    files_removed: int = 0
    rows: int = 0
    bytes: int = 0
    error: str | None = None


def killed_run(holder: Holder) -> Run:
    return Run(holder.since, holder.since, "failed", error=f"Killed before it finished: {holder}.")


def append_run(folder: Path, run: Run) -> None:
    with (folder / RUN_LOG).open("a+b") as log:
        # A full disk may have cut the last line short.
        size = log.seek(0, os.SEEK_END)
        is_open = size > 0 and os.pread(log.fileno(), 1, size - 1) != b"\n"
        log.write(b"\n" * is_open + json.dumps(asdict(run)).encode() + b"\n")


def read_runs(folder: Path) -> list[Run]:
    """Oldest first, with a killed build that no later one has yet logged."""
    runs = []
    with suppress(FileNotFoundError, NotADirectoryError):
        for line in (folder / RUN_LOG).read_bytes().splitlines():
            with suppress(ValueError, TypeError, KeyError):
                record = json.loads(line)
                datetime.fromisoformat(record["finished"])
                runs.append(
                    Run(**{f.name: record[f.name] for f in fields(Run) if f.name in record})
                )
    holder = dead_holder(folder)
    return [*runs, killed_run(holder)] if holder and holder.command == "build" else runs
