"""The sampler beside that of commit 3a88391, at equal uncertainty, in CPU time on one thread.

Its real tables come from `--sheet`, a file that `oddsbase score` reads.
"""

import json
import os
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from released import RELEASED, environment_for, released_source
from timing import Result, require

from oddsbase.blas import ONE_THREAD
from oddsbase.readers.results import read_results

ERROR = 1e-4
ROOT = Path(__file__).parents[1]

# The last nine of the 2019 WSOP Main Event, in thousands, and a tenth stack of our own.
STACKS = [177_000, 99_300, 60_600, 43_000, 37_800, 33_400, 23_400, 20_200, 20_100, 12_300]
PRIZES = [10_000, 6000, 4000, 3000, 2200, 1850, 1525, 1250, 1000, 800]

PRICE = """
import json, sys, time
from oddsbase import deal

tables, error = json.load(sys.stdin)
deal(*tables[0][:2], error=0.01)  # imports and compiling are no part of the work
rows = []
for stacks, prizes, bet in tables:
    start = time.process_time()
    found = deal(stacks, prizes, bet=bet, error=error, round_to=1e-6)
    seconds, pool = time.process_time() - start, float(found.pool)
    shares = [(float(x.ruin_equity) / pool, x.uncertainty / pool) for x in found.shares]
    rows.append((seconds, shares))
json.dump(rows, sys.stdout)
"""

Table = tuple[list[float], list[float]]


def beside_released(rounds: int, sheet: Path | None = None) -> Iterator[Result]:
    """Tables of five to ten, at a bet of one chip and at about a thirtieth of the mean stack."""
    tables = _from_sheet(sheet) if sheet else [(STACKS[:n], PRIZES[:n]) for n in range(5, 11)]
    with released_source() as released:
        for label, bet in (
            ("one chip", lambda stacks: 1),
            ("a big blind", lambda stacks: float(f"{np.mean(stacks) / 30:.1g}")),
        ):
            work = [(stacks, prizes, bet(stacks)) for stacks, prizes in tables]
            runs = [[_priced(x, work) for x in (ROOT, released)] for _ in range(rounds)]
            ours, theirs = ([run[side][0] for run in runs] for side in (0, 1))
            (values, errors), (old_values, old_errors) = (side[1].T for side in runs[-1])
            apart = np.abs((values - old_values) / np.hypot(errors, old_errors)).max()
            require(apart < 4.5, f"sampled equities are {apart:.1f} uncertainties apart")
            yield Result(
                f"{len(tables)} deals of 5 to 10 players, to {ERROR:.2%}, betting {label}",
                f"commit {RELEASED}",
                ours,
                theirs,
                f"within {apart:.1f} uncertainties",
            )


def _priced(root: Path, tables: list) -> tuple[float, np.ndarray]:
    """The seconds, less what went on being nearer than was asked, and each equity and error."""
    done = subprocess.run(
        [sys.executable, "-c", PRICE],
        input=json.dumps([tables, ERROR]),
        env=os.environ | ONE_THREAD | environment_for(root),
        stdout=subprocess.PIPE,
        text=True,
        check=True,
    )
    rows = json.loads(done.stdout)
    seconds = sum(spent * (np.max(shares, axis=0)[1] / ERROR) ** 2 for spent, shares in rows)
    return seconds, np.vstack([shares for _, shares in rows])


def _from_sheet(sheet: Path) -> list[Table]:
    """Two of each size, at random, of those that weren't settled by a deal."""
    tables = [x for x in read_results(sheet) if x.prizes_by_place == sorted(x.prizes)[::-1]]
    shuffled = [tables[i] for i in np.random.default_rng(0).permutation(len(tables))]
    return [
        ([*map(float, table.stacks)], [*map(float, table.prizes_by_place)])
        for players in range(5, 11)
        for table in [x for x in shuffled if len(x.stacks) == players][:2]
    ]
