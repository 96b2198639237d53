"""What checking costs: `verify` beside the release that had no equations, and the proof."""

import json
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from programs import BOUND, ODDSBASE, build, run
from released import RELEASED, environment_for, released_source
from timing import Result


def checks(rounds: int, large: Path) -> Iterator[Result]:
    with tempfile.TemporaryDirectory() as scratch, released_source() as source:
        data, released = Path(scratch, "data"), environment_for(source)
        # That release builds the data, so that both know every table.
        run(sys.executable, "-m", "oddsbase", "build", "--no-prefect", "--data", data, **released)
        yield _verify("the default dataset", data, released, rounds)
        builds, proofs = [], []
        for _ in range(rounds):
            builds.append(build(large, BOUND, 1).cpu)
            proofs.append(_proof(large))
        yield _verify(f"a bound of {BOUND:,}", large, released, rounds)
    worst = max(row["proved_error"] for row in proofs[-1][1])
    yield Result(
        f"`verify --prove` to {BOUND:,}, CPU time",
        "its build",
        [seconds for seconds, _ in proofs],
        builds,
        f"within {worst:g}, relative",
        is_cost=True,
    )


def _verify(what: str, data: Path, released: dict[str, str], rounds: int) -> Result:
    command = sys.executable, "-m", "oddsbase", "verify", "--data", data
    times = [(run(*command).cpu, run(*command, **released).cpu) for _ in range(rounds)]
    ours, theirs = zip(*times, strict=True)
    peer = f"{RELEASED}'s, with no equations"
    return Result(f"`verify` of {what}, CPU time", peer, ours, theirs, "both pass", is_cost=True)


def _proof(data: Path) -> tuple[float, list[dict[str, float]]]:
    cost = run(ODDSBASE, "verify", "--prove", "--data", data, "--format", "json")
    return cost.cpu, json.loads(cost.output)
