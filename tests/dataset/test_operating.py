"""What a dataset meets over months of unattended runs."""

import errno
import fcntl
import json
import os
from pathlib import Path

import pytest

from oddsbase.dataset import stamps
from oddsbase.dataset.checks import checker
from oddsbase.dataset.manifest import read_manifest
from oddsbase.errors import InputError
from oddsbase_flows.parameters import logging_refusal, read_settings

DATA = Path("data")


@pytest.fixture
def hashed(monkeypatch):
    """The files that have been read to be checked."""
    paths, real = [], checker.check_file

    def check_file(folder, file, *more):
        paths.append(folder / file.path)
        return real(folder, file, *more)

    monkeypatch.setattr(checker, "check_file", check_file)
    return paths


@pytest.mark.parametrize(
    ("wrong", "flags"),
    [
        ("max_totl = 5", []),
        ("max_total = 1", []),
        ("only = ['nope']", []),
        ("plugin = 'absent.py'", []),
        ("board = 'absent.csv'", []),
        ("max_total = 1,000", []),
        ("max_total = 5\nmax-total = 6", []),
        ("output = 'summary.xls'", []),
        ("", ["--workers", "0"]),
        ("", ["--max-total", "many"]),
    ],
)
def test_a_bad_setting_is_logged_in_the_configs_folder(cli, build, wrong, flags):
    build(5, "--data", "mine")
    Path("oddsbase.toml").write_text(f"data = 'mine'\n{wrong}\n")
    cause = cli.refused("build", *flags).removeprefix("Error: ").strip()
    assert cause in cli.refused("status", "--data", "mine", code=1)


@pytest.mark.parametrize("spoil", [lambda path: path.write_text("data = 'mi"), Path.unlink])
def test_a_schedules_unreadable_config_is_logged_in_the_folder_it_began_with(cli, build, spoil):
    build(5, "--data", "mine")
    config = Path("nightly.toml")
    config.touch()
    spoil(config)
    with pytest.raises(InputError), logging_refusal({"config": config}, last_folder="mine"):
        read_settings({"config": config})
    assert "nightly.toml" in cli.refused("status", "--data", "mine", code=1)


@pytest.mark.parametrize("journal", ["", "{", "[]", '{"manifest": ""}', "\0" * 50])
def test_a_damaged_journal_blocks_neither_build_nor_fetch(cli, build, journal):
    build(10, "--data", "source")
    build(8)
    for command in (lambda: build(9), lambda: cli.rows("fetch", "source")):
        (DATA / ".work/commit.json").write_text(journal)
        command()
        assert cli("verify").code == 0
    assert cli.rows("sql", "SELECT max(total) AS n FROM tower3") == [{"n": 10}]


def test_a_time_with_no_zone_is_taken_as_utc(cli, build):
    build(5)
    run = json.loads((DATA / "runs.jsonl").read_text())
    run["finished"] = run["finished"].removesuffix("+00:00")
    (DATA / "runs.jsonl").write_text(json.dumps(run) + "\n")
    assert cli("status", "--max-age", "10m").code == 0


def test_a_tables_folder_may_be_on_another_disk(cli, build, contents, monkeypatch):
    build(12, "--data", "plain")
    Path("disk").mkdir()
    DATA.mkdir()
    (DATA / "tower3").symlink_to(Path("disk").absolute())

    def within_one_disk(rename):
        def checked(source, target):
            if len({Path(path).parent.resolve().name == "disk" for path in (source, target)}) > 1:
                raise OSError(errno.EXDEV, "Invalid cross-device link")
            rename(source, target)

        return checked

    for name in ("replace", "rename"):
        monkeypatch.setattr(os, name, within_one_disk(getattr(os, name)))
    build(10)
    Path("disk/stray.parquet").write_text("mine")
    build(12)
    assert contents(DATA) == contents(Path("plain"))
    assert (DATA / "set-aside/tower3/stray.parquet").read_text() == "mine"
    assert len(list(Path("disk").iterdir())) == 1


def test_an_idle_build_reads_only_the_files_that_changed(build, hashed):
    build(30)
    hashed.clear()
    assert not build(30)["changed"]
    assert hashed == []
    touched = min(DATA.glob("tower3/*"))
    touched.touch()
    build(30)
    build(30)
    assert hashed == [touched]
    build(30, "--verify")
    assert set(hashed) == set(DATA.glob("*/*.parquet"))


def test_damage_that_keeps_the_size_and_times_is_mended_once_verify_names_it(cli, build, contents):
    build(30)
    before, victim = contents(DATA), min(DATA.glob("tower3/*"))
    victim.write_bytes(victim.read_bytes()[::-1])
    files = read_manifest(DATA).files
    stamps.record_intact(DATA, stamps.stamps_of(DATA, files))  # as a decaying disk leaves it
    assert not build(30)["changed"]
    assert victim.name in cli.refused("verify", code=1)
    assert build(30)["files_repaired"] == 1
    assert contents(DATA) == before


def test_nothing_is_done_that_windows_refuses(cli, build, monkeypatch):
    build(8, "--data", "source")
    real = os.fsync

    def fsync(descriptor):
        is_file = os.path.isfile(descriptor)
        assert not is_file or fcntl.fcntl(descriptor, fcntl.F_GETFL) & os.O_ACCMODE != os.O_RDONLY
        real(descriptor)

    monkeypatch.setattr(os, "fsync", fsync)
    monkeypatch.delattr(os, "pread")
    cli.rows("fetch", "source")
    assert cli("sql", "FROM tower3", "--output", "rows.csv").code == 0
    assert cli("odds", "35%", "--output", "odds.md").code == 0
    assert cli("status", "--data", "source").code == 0
