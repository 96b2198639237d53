"""The last release, as a peer."""

import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from programs import run

RELEASED = "3a88391"
ITS_BENCHMARKS = ("towers", "four", "snakes", "icm", "build", "lookup", "startup", "default")


@contextmanager
def released_source() -> Iterator[Path]:
    archive = subprocess.check_output(["git", "archive", RELEASED], cwd=Path(__file__).parents[1])
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run(["tar", "-x"], input=archive, cwd=folder, check=True)
        yield Path(folder)


def environment_for(source: Path) -> dict[str, str]:
    """With this, Python imports that source in place of the checkout."""
    return {"PYTHONPATH": ":".join(str(source / name) for name in ("pipeline", "flows", "queries"))}


def its_rows(name: str, rounds: int) -> Iterator[str]:
    """The release's own run of one of its benchmarks."""
    with released_source() as source:
        command = [source / "benchmarks/run.py", "--only", name, "--rounds", rounds]
        printed = run(sys.executable, *command, **environment_for(source)).output
    yield from (f"| At {RELEASED}: {line[2:]}" for line in printed.splitlines()[2:])
