import json
import shutil
from pathlib import Path

import duckdb
import polars as pl
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st

from oddsbase.dataset.manifest import read_manifest
from oddsbase.tables.registry import all_tables
from oddsbase.tables.scope import Scope
from oddsbase.tables.tower3 import TOWER3, state_count
from oddsbase.tables.tower3_orders import TOWER3_ORDERS

DATA = Path("data")


def totals_by_glob(table="tower3"):
    """Each total, checking that a plain glob gives each of its rows once."""
    counts = duckdb.sql(
        f"SELECT total, count(*) FROM 'data/{table}/*.parquet' GROUP BY 1 ORDER BY 1"
    )
    assert all(rows == state_count(total) for total, rows in counts.fetchall())
    return [total for total, _ in counts.fetchall()]


def inodes():
    return {path: path.stat().st_ino for path in DATA.glob("*/*.parquet")}


def test_a_second_build_has_nothing_to_do(build):
    assert build(30)["changed"]
    before = inodes()
    assert not build(30)["changed"]
    assert inodes() == before
    assert totals_by_glob() == list(range(3, 31))


def test_raising_the_bound_redoes_only_the_last_file(build):
    build(30)
    before = inodes()
    build(40)
    assert len(before.items() - inodes().items()) == 2 < len(before)
    assert totals_by_glob() == totals_by_glob("tower3_orders") == list(range(3, 41))


def test_the_bytes_depend_on_neither_steps_nor_workers(build, contents):
    build(12, only=["tower3_orders"])
    build(25, "--extra-total", 33, "--workers", 1)
    build(40, "--workers", 3)
    build(40, "--data", "at-once", "--workers", 2)
    assert contents(DATA) == contents(Path("at-once"))


def test_nothing_is_deleted_without_prune(build):
    build(30, "--extra-total", 50)
    (DATA / "tower3" / "notes.txt").write_text("mine")
    assert not build(10, only=["tower3"])["changed"]
    assert totals_by_glob("tower3_orders") == [*range(3, 31), 50]

    build(10, "--prune", only=["tower3_orders"])
    assert totals_by_glob("tower3_orders") == list(range(3, 11))
    assert list(read_manifest(DATA).tables) == ["tower3_orders"]
    assert [path.name for path in (DATA / "tower3").iterdir()] == ["notes.txt"]


def test_a_new_solver_rebuilds_all_of_its_table_and_no_other(build, monkeypatch):
    build(30)
    before = inodes()
    monkeypatch.setitem(vars(TOWER3), "solver_version", 2)
    build(10)
    kept = {path.parent.name for path, _ in before.items() & inodes().items()}
    assert kept == {"tower3_orders"}
    assert totals_by_glob() == list(range(3, 31))
    assert read_manifest(DATA).tables["tower3"].solver_version == 2


@pytest.mark.parametrize(
    ("spoil", "claim"),
    [
        (lambda rows: rows.with_columns(pl.col("out_312") * 1.000001), "player 2 wins"),
        (lambda rows: rows.with_columns(out_123=float("nan")), "out_123 is finite"),
        (lambda rows: rows.with_columns(out_123=None), "never null"),
        (lambda rows: rows.reverse(), "sorted and unique"),
        (lambda rows: rows.slice(1), "no state of a total is missing"),
    ],
)
def test_a_partition_that_breaks_an_invariant_is_not_accepted(
    cli, build, contents, monkeypatch, spoil, claim
):
    build(10)
    before, solve = contents(DATA), TOWER3_ORDERS.compute
    monkeypatch.setitem(vars(TOWER3_ORDERS), "compute", lambda total: spoil(solve(total)))
    options = ["--no-prefect", "--only", "tower3_orders", "--max-total", 12]
    assert claim in cli.refused("build", *options, code=1)
    assert contents(DATA) == before
    assert not list(DATA.rglob("*.tmp"))


@given(st.integers(3, 3000), st.integers(3, 3000))
def test_partitions_are_even_and_do_not_depend_on_the_bound(one, other):
    low, high = (
        TOWER3.partitioning.partitions(Scope({"max_total": n}), []) for n in sorted([one, other])
    )
    assert low[:-1] == high[: len(low) - 1]
    assert all(2**18 <= part.rows < 3 * 2**18 for part in high[:-1])
    totals = [total for part in high for total in TOWER3.partitioning.units(part.spec)]
    assert totals == list(range(3, max(one, other) + 1))


def test_a_dry_run_plans_the_largest_bound_and_writes_nothing(cli):
    rows = cli.rows("build", "--dry-run", "--max-total", 10_000, "--only", "tower3")
    assert rows[0]["estimated_rows"] == pytest.approx(10_000**3 / 36, rel=1e-3)
    assert not DATA.exists()


def test_a_dry_runs_estimates_are_near_the_truth(cli, dataset):
    plan = cli.rows("build", "--dry-run", "--config", dataset.with_name("oddsbase.toml"))
    built = read_manifest(dataset).tables
    assert {row["table_name"] for row in plan} == set(built) == set(all_tables())
    for column, actual in ("estimated_rows", "rows"), ("estimated_bytes", "bytes"):
        total = sum(getattr(table, actual) for table in built.values())
        assert 0.5 < sum(row[column] for row in plan) / total < 2


def test_too_little_disk_is_refused_before_any_work(cli, monkeypatch):
    usage = shutil.disk_usage(".")._replace(free=10**6)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: usage)
    assert "1 MB free" in cli.refused("build")
    assert not list(DATA.rglob("*.parquet*"))


def test_a_newer_format_is_refused_and_left_untouched(cli, build):
    build(10)
    manifest = DATA / "manifest.json"
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | {"format_version": 2}))
    before = {path: path.stat().st_mtime_ns for path in DATA.rglob("*")}
    for command in (["build"], ["sql", "SELECT 1"], ["verify"], ["tables"]):
        assert "Upgrade oddsbase" in cli.refused(*command, code=1)
    assert {path: path.stat().st_mtime_ns for path in DATA.rglob("*")} == before


def test_files_use_only_what_every_parquet_reader_takes(dataset):
    for file in read_manifest(dataset).files:
        metadata = pq.read_metadata(dataset / file.path)
        assert metadata.schema.names == all_tables()[file.table].schema.names()
        for column in metadata.row_group(0).to_dict()["columns"]:
            assert column["compression"] == "ZSTD"
            assert set(column["encodings"]) <= {"PLAIN", "RLE", "RLE_DICTIONARY"}
            assert not (column["physical_type"] == "DOUBLE" and column["has_dictionary_page"])
