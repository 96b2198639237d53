"""Real builds, killed or starved, and what a reader and the next build then find."""

import json
import os
import random
import resource
import shutil
import signal
import threading
import time
from itertools import product
from pathlib import Path

import duckdb
import pandas as pd
import polars as pl
import psutil
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import oddsbase
from oddsbase.cli.main import run
from oddsbase.dataset.runs import locked
from oddsbase.tables.tower3 import state_count

pytestmark = pytest.mark.slow

DATA = Path("data")
BUILD = ["build", "--no-prefect", "--only", "tower3", "--only", "tower3_orders", "--max-total"]
SIGNALS = [signal.SIGKILL, signal.SIGTERM, signal.SIGINT]
HELD = """SELECT (SELECT max(total) FROM tower3) AS bound, (SELECT count(*) FROM tower3) AS rows,
    (SELECT count(*) FROM tower3_orders) AS orders"""

# The program, but it signals itself just before its Nth change to the dataset's folder.
SABOTAGED = """
import os, sys, time
from oddsbase.cli.main import main
left, number = int(sys.argv.pop(1)), int(sys.argv.pop(1))
def hook(event, arguments):
    global left
    if event in ("os.rename", "os.remove") and os.path.lexists(arguments[0]):
        left -= 1
        if left == 0:
            os.kill(os.getpid(), number)
            time.sleep(60)
sys.addaudithook(hook)
main()
"""
# Raises the bound until the reader has seen enough, however slow either side is.
KEEPS_BUILDING = """
import itertools, os, sys
from oddsbase.cli.main import run
for bound in itertools.takewhile(lambda _: not os.path.exists("enough"), itertools.count(11)):
    assert run([*sys.argv[1:], str(bound)]) == 0
"""


def whole_bound(row):
    """The dataset's bound, once it is seen to have every row up to that, once, in both tables."""
    assert row["rows"] == row["orders"] == sum(map(state_count, range(3, row["bound"] + 1)))
    return row["bound"]


PLAIN_READERS = [
    lambda folder: len(duckdb.sql(f"SELECT total FROM '{folder}/*.parquet'").fetchall()),
    lambda folder: pl.scan_parquet(f"{folder}/*.parquet").select(pl.len()).collect().item(),
    lambda folder: pl.read_parquet(folder).height,
    lambda folder: len(pd.read_parquet(folder)),
    lambda folder: pq.read_table(folder).num_rows,
]


def bounds_by_glob(*bounds):
    """Which of these bounds each reader finds, with no manifest. None stands for an error."""
    known = {sum(map(state_count, range(3, bound + 1))): bound for bound in bounds}
    for read, table in product(PLAIN_READERS, ["tower3", "tower3_orders"]):
        try:
            yield known[read(f"data/{table}")]
        except (duckdb.Error, pl.exceptions.PolarsError, pa.ArrowException):
            yield None


def finish(cli, contents, bound, expected):
    """The next build must reach the clean build's bytes, and keep every finished file."""
    finished = {path.stat().st_ino for path in DATA.rglob("*.staged")}
    cli.rows(*BUILD, bound)
    assert contents(DATA) == expected
    assert finished <= {path.stat().st_ino for path in DATA.glob("*/*.parquet")}
    assert not Path("data/set-aside").exists()
    assert not [*DATA.rglob("*.staged"), *DATA.rglob("*.tmp")]


def test_a_kill_before_each_step_of_the_commit(cli, processes, contents):
    cli.rows(*BUILD, 10, "--data", "old")
    cli.rows(*BUILD, 12, "--data", "new")
    seen, globbed = [], set()
    for step in range(1, 99):
        shutil.rmtree(DATA, ignore_errors=True)
        shutil.copytree("old", DATA)
        number = SIGNALS[step % 3] if step > 1 else signal.SIGKILL
        result = processes.run(step, number.value, *BUILD, 12, python=["-c", SABOTAGED])
        if result.code == 0:
            break
        assert "Traceback" not in result.err
        seen.append(whole_bound(*cli.rows("sql", HELD)))
        globbed.update(bounds_by_glob(10, 12))
        finish(cli, contents, 12, contents(Path("new")))
    assert seen == sorted(seen)
    assert seen.count(10) >= 6
    assert seen.count(12) >= 3
    assert globbed == {10, None, 12}


def test_a_glob_at_each_step_of_a_fetch_gives_the_old_rows_the_new_or_an_error(cli, monkeypatch):
    cli.rows(*BUILD, 10)
    cli.rows(*BUILD, 12, "--data", "new")
    globbed = set()

    def then_read(change):
        def changed(*arguments, **options):
            change(*arguments, **options)
            globbed.update(bounds_by_glob(10, 12))

        return changed

    with monkeypatch.context() as patch:
        for name in ("rename", "replace", "unlink"):
            patch.setattr(os, name, then_read(getattr(os, name)))
        cli.rows("fetch", "new")
    assert globbed == {10, None, 12}
    assert set(bounds_by_glob(12)) == {12}


def test_a_signal_at_seeded_moments(cli, processes, contents):
    cli.rows(*BUILD, 200, "--data", "old")
    cli.rows(*BUILD, 330, "--data", "new")
    expected, moments = contents(Path("new")), random.Random(7)
    for number in SIGNALS * 2:
        shutil.rmtree(DATA, ignore_errors=True)
        shutil.copytree("old", DATA)
        build = processes.start(*BUILD, 330)
        assert build.stderr.readline().startswith("Solving")
        time.sleep(moments.uniform(0, 1.2))
        build.send_signal(number)
        processes.all_end_soon()
        assert whole_bound(*cli.rows("sql", HELD)) in (200, 330)
        finish(cli, contents, 330, expected)


@pytest.mark.parametrize("room", [0, 300, 20_000])
def test_a_full_disk(cli, processes, contents, room):
    cli.rows(*BUILD, 10)
    cli.rows(*BUILD, 40, "--data", "new")

    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))

    result = processes.run(*BUILD, 40, preexec_fn=limit_file_size)
    assert result.code == 1
    assert "too large" in result.err
    assert "Traceback" not in result.err
    assert whole_bound(*cli.rows("sql", HELD)) == 10
    assert "The last run failed" in cli.refused("status", code=1)
    finish(cli, contents, 40, contents(Path("new")))
    assert [row["outcome"] for row in cli.rows("status")] == ["built", "failed", "built"]


def test_queries_during_builds_see_whole_datasets(cli, processes):
    cli.rows(*BUILD, 10)
    builds = processes.start(*BUILD, python=["-c", KEEPS_BUILDING])
    threading.Thread(target=builds.communicate).start()
    seen = []
    while builds.poll() is None:
        if len(set(seen)) > 5:
            Path("enough").touch()
        seen.append(whole_bound(*cli.rows("sql", HELD)))
        seen.append(whole_bound(*oddsbase.connect().sql(HELD).pl().to_dicts()))
    assert builds.returncode == 0
    assert seen == sorted(seen)
    assert len(set(seen)) > 2


@pytest.fixture(scope="module")
def built_to_500(tmp_path_factory):
    """By one worker, undisturbed."""
    folder = tmp_path_factory.mktemp("undisturbed")
    assert run([*BUILD, "500", "--workers", "1", "--data", str(folder)]) == 0
    return folder


def test_workers_give_the_same_bytes_and_the_death_of_one_costs_a_retry(
    cli, processes, contents, built_to_500
):
    build = processes.start(*BUILD, 500, "--workers", 2)
    processes.kill_while_writing(lambda: psutil.Process(build.pid).children(), build)
    err = build.communicate()[1]
    assert (build.returncode, "A worker died" in err) == (0, True), err
    processes.all_end_soon()
    finish(cli, contents, 500, contents(built_to_500))


def test_a_killed_build_leaves_no_worker_and_loses_no_finished_file(
    cli, processes, contents, built_to_500
):
    build = processes.start(*BUILD, 500, "--workers", 2)
    processes.wait_for(lambda: build.stderr.readline().startswith("[2/"))
    assert len(processes.alive()) > 2
    build.kill()
    processes.all_end_soon()
    finish(cli, contents, 500, contents(built_to_500))


def test_a_second_build_is_refused_with_the_holder_named(cli, processes):
    with locked(DATA, "build"):
        result = processes.run(*BUILD, 10)
        holder = json.loads(Path("data/.work/holder.json").read_text())
    assert result.code == 75
    assert f"process {holder['pid']}" in result.err


def test_status_reports_a_killed_build_and_its_lock_does_not_block(cli, processes):
    cli.rows(*BUILD, 10)
    processes.run(2, signal.SIGKILL.value, *BUILD, 12, python=["-c", SABOTAGED])
    assert "Killed" in cli.refused("status", code=1)
    cli.rows(*BUILD, 12)
    assert [row["outcome"] for row in cli.rows("status")] == ["built", "failed", "built"]
