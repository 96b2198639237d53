"""No reader answers from a file that isn't the manifest's."""

import os
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import duckdb
import polars as pl
import pytest

import oddsbase
from oddsbase.dataset import stamps
from oddsbase.remote.published import open_release
from oddsbase.remote.ranges import ReleaseFiles
from oddsbase.sql import source
from oddsbase.sql.local_files import CheckedFiles

LOOK_UP = "FROM tower3 WHERE total = 9"


@pytest.fixture
def hashed(monkeypatch, tmp_path):
    """The files that readers hash."""
    monkeypatch.setattr(stamps, "user_cache_path", lambda _: tmp_path / "cache")
    files, real = [], stamps.sha256_of
    monkeypatch.setattr(stamps, "sha256_of", lambda path: files.append(path) or real(path))
    return files


@pytest.fixture
def large(monkeypatch):
    """Any dataset counts as too large to hash ahead."""
    monkeypatch.setattr(source, "MAX_BYTES_HASHED_AHEAD", 0)
    monkeypatch.setattr(source, "_BYTES_A_BRANCH", 1)


def change_the_rows(path):
    pl.read_parquet(path).with_columns(first_out_1=0.5).write_parquet(path)


def flip_a_byte(path):
    before, raw = path.stat(), bytearray(path.read_bytes())
    raw[len(raw) // 3] ^= 1
    path.write_bytes(raw)
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))


@pytest.mark.parametrize(
    ("damage", "cause"),
    [(change_the_rows, "bytes, not"), (flip_a_byte, "SHA-256"), (Path.unlink, "is missing")],
)
def test_every_reader_refuses_a_changed_file(cli, build, damage, cause):
    build(10)
    [file] = Path("data/tower3").iterdir()
    damage(file)
    for command in (["sql", LOOK_UP], ["query", "icm_deviation"], ["shell"], ["catalog", "c.db"]):
        message = cli.refused(*command, code=1)
        assert str(file) in message and cause in message and "`oddsbase build` repairs" in message
    for read in (
        oddsbase.connect,
        lambda: oddsbase.scan("tower3"),
        lambda: oddsbase.scan("tower3_places"),
        lambda: oddsbase.figure("icm-triangle"),
    ):
        with pytest.raises(oddsbase.OddsbaseError, match=cause):
            read()
    assert len(cli.rows("sql", "FROM tower3_orders WHERE total = 9")) == 7
    build(10)
    assert len(cli.rows("sql", LOOK_UP)) == 7


@pytest.mark.parametrize("damage", [change_the_rows, flip_a_byte])
def test_an_open_connection_refuses_a_file_that_is_written_in_place(build, damage):
    build(10)
    connection = oddsbase.connect()
    [file] = Path("data/tower3").iterdir()
    file.touch()
    assert len(connection.execute(LOOK_UP).fetchall()) == 7
    damage(file)
    with pytest.raises(duckdb.Error, match=f"{file.name} .* the manifest's"):
        connection.execute(LOOK_UP).fetchall()


def test_a_built_dataset_is_not_hashed_and_a_copy_is_hashed_once(cli, build, hashed):
    build(10)
    expected = cli.rows("sql", LOOK_UP)
    assert not hashed
    shutil.copytree("data", "copy")
    before = sorted(Path("copy").rglob("*"))
    for _ in range(2):
        assert cli.rows("sql", LOOK_UP, "--data", "copy") == expected
        assert len(hashed) == 2
    assert sorted(Path("copy").rglob("*")) == before
    flip_a_byte(next(Path("copy/tower3").iterdir()))
    assert "SHA-256" in cli.refused("sql", LOOK_UP, "--data", "copy", code=1)


@pytest.mark.parametrize(
    "read",
    [
        lambda cli, total: cli.rows("sql", f"FROM tower3 WHERE total = {total}", "--data", "copy"),
        lambda _, total: oddsbase.connect("copy").table("tower3").filter(f"total = {total}").pl(),
        lambda _, total: oddsbase.scan("tower3", "copy").filter(total=total).collect(),
    ],
    ids=["sql", "connect", "scan"],
)
def test_in_a_large_copy_only_the_file_that_is_read_is_hashed(cli, build, hashed, large, read):
    build(30)
    shutil.copytree("data", "copy")
    last = max(Path("copy/tower3").iterdir())
    flip_a_byte(last)
    for _ in range(2):
        assert len(read(cli, 9)) == 7
        assert len(hashed) == 1
    failures = (AssertionError, duckdb.Error, pl.exceptions.PolarsError)
    with pytest.raises(failures, match=f"{last.name} doesn't have the manifest's SHA-256"):
        read(cli, 30)


def test_a_file_that_verify_has_named_is_hashed_whatever_its_times(cli, build):
    build(10)
    flip_a_byte(next(Path("data/tower3").iterdir()))
    files = source.read_manifest(Path("data")).files
    stamps.record_intact(Path("data"), stamps.stamps_of(Path("data"), files))  # a decaying disk
    cli.refused("verify", code=1)
    assert "SHA-256" in cli.refused("sql", LOOK_UP, code=1)


@pytest.mark.parametrize("is_remote", [False, True])
def test_threads_that_share_a_file_each_read_where_they_sought(build, is_remote):
    build(10)
    [path] = Path("data/tower3").iterdir()
    local = source.Source(Path("data"), is_long_lived=True)
    files = ReleaseFiles(open_release("data")) if is_remote else CheckedFiles(local)
    file, raw = files.open(f"tower3/{path.name}"), path.read_bytes()
    with ThreadPoolExecutor(1) as other:
        file.seek(100)
        other.submit(file.seek, len(raw) - 4).result()
        assert file.read(50) == raw[100:150]
        assert other.submit(file.read, 50).result() == b"PAR1"
    assert file.read(50) == raw[150:200]
