import json
import shutil
from pathlib import Path

import polars as pl
import pytest

from oddsbase.dataset.checks.rows import BadFileError, checked_units
from oddsbase.files import sha256_of
from oddsbase.tables.tower3 import TOWER3

DATA = Path("data")


def flip_a_byte(path):
    raw = bytearray(path.read_bytes())
    raw[len(raw) // 2] ^= 1
    path.write_bytes(raw)


def break_an_invariant(path):
    """As a faulty solver would: the file is whole, and the manifest agrees with it."""
    old = sha256_of(path)
    pl.read_parquet(path).with_columns(pl.col("first_out_1") / 2).write_parquet(path)
    manifest = json.loads((DATA / "manifest.json").read_text())
    [entry] = [file for file in manifest["tables"]["tower3"]["files"] if file["sha256"] == old]
    entry.update(sha256=sha256_of(path), bytes=path.stat().st_size)
    (DATA / "manifest.json").write_text(json.dumps(manifest))


@pytest.mark.parametrize(
    ("damage", "problem"),
    [
        (flip_a_byte, "SHA-256"),
        (lambda path: path.write_bytes(path.read_bytes()[:-9]), "cut off"),
        (Path.unlink, "missing"),
        (break_an_invariant, "somebody is ruined first"),
    ],
)
def test_verify_names_a_bad_file_and_build_repairs_just_that(cli, build, contents, damage, problem):
    build(30)
    before = contents(DATA)
    assert cli("verify").code == 0
    victim = sorted(DATA.glob("tower3/*"))[1]
    damage(victim)

    result = cli("verify", "--format", "json")
    [fault] = json.loads(result.out)
    assert (result.code, DATA / fault["file"]) == (1, victim)
    assert problem in fault["problem"]

    summary = build(5, only=["tower3_orders"])
    assert (summary["files_repaired"], summary["partitions_solved"]) == (1, 1)
    assert contents(DATA) == before


def test_a_stray_file_is_moved_aside_and_never_overwritten(cli, build, contents):
    build(10)
    before = contents(DATA)
    for text in ("first", "second"):
        (DATA / "tower3" / "mine.parquet").write_text(text)
        assert "mine.parquet" in cli.refused("verify", code=1)
        notices = cli("build", "--only", "tower3", "--max-total", 10).err
        assert "Moved tower3/mine.parquet aside" in notices
    assert contents(DATA) == before
    assert {path.read_text() for path in DATA.rglob("mine.parquet")} == {"first", "second"}


def test_a_file_from_another_dataset_is_a_stray_even_with_prune(build):
    build(10)
    build(12, "--data", "other")
    [theirs] = Path("other/tower3").iterdir()
    shutil.copy(theirs, DATA / "tower3")
    build(10, "--prune")
    assert (DATA / "set-aside" / "tower3" / theirs.name).read_bytes() == theirs.read_bytes()


@pytest.mark.parametrize("text", ["", "{", "[]", '{"format_version": 1}', "\0" * 99, None])
def test_a_lost_manifest_is_written_again_from_the_files(cli, build, contents, text):
    build(30, "--extra-total", 44)
    before = contents(DATA)
    (DATA / "manifest.json").unlink()
    if text is not None:
        (DATA / "manifest.json").write_text(text)
        message = cli.refused("sql", "FROM tower3", code=1)
        assert "is damaged" in message
        assert "`oddsbase build`" in message
    assert build(5, only=["tower3"])["partitions_solved"] == 0
    assert contents(DATA) == before


@pytest.mark.parametrize("path", ["../x.parquet", "/x.parquet", "tower3/../../x.parquet"])
def test_a_manifest_path_must_stay_in_its_tables_folder(cli, build, path):
    build(10)
    manifest = json.loads((DATA / "manifest.json").read_text())
    manifest["tables"]["tower3"]["files"][0]["path"] = path
    (DATA / "manifest.json").write_text(json.dumps(manifest))
    assert "leads outside" in cli.refused("verify", code=1)


def test_diff_compares_by_value(cli, build):
    build(30)
    build(31, "--data", "more", only=["tower3"])
    shutil.copytree(DATA, "copy")
    victim = min(Path("copy/tower3").iterdir())
    rows = pl.read_parquet(victim)
    rows.write_parquet(victim, compression="snappy")
    assert cli("diff", "data", "copy").code == 0

    def differences(*arguments):
        result = cli("diff", *arguments, "--format", "json")
        assert result.code == 1
        return [(r["added"], r["removed"], r["changed"]) for r in json.loads(result.out)]

    assert differences("data", "more") == [(80, 0, 0), (0, sum_of_rows(30), 0)]
    assert differences("more", "data")[0] == (0, 80, 0)
    nudge = pl.when(pl.col("total") == 6).then(1 + 1e-9).otherwise(1)
    rows.with_columns(pl.col("first_out_1") * nudge).write_parquet(victim)
    assert differences("data", "copy") == [(0, 0, 3), (0, 0, 0)]
    assert cli("diff", "data", "copy", "--tolerance", 1e-8).code == 0


def sum_of_rows(bound):
    return sum(round(total**2 / 12) for total in range(3, bound + 1))


def test_a_files_rows_are_checked_in_and_between_its_units():
    rows = pl.concat(map(TOWER3.compute, range(3, 17))).select(TOWER3.schema.names())

    def units(rows):
        return checked_units(TOWER3, {"first": 3, "last": 16}, rows)

    assert [unit["total"].unique().item() for unit in units(rows)] == list(range(3, 17))
    with pytest.raises(BadFileError, match="sorted and unique"):
        units(pl.concat([rows[:14], rows[13:]]))
    for lost in (13, 50, rows.height - 1):
        with pytest.raises(BadFileError, match="is missing"):
            units(pl.concat([rows[:lost], rows[lost + 1 :]]))


def test_a_right_file_with_a_loose_proof_is_not_called_repaired(cli, build, monkeypatch):
    def loose(spec, rows):
        return dict.fromkeys(TOWER3.equation.columns, [1e-3] * rows.height)

    monkeypatch.setitem(vars(TOWER3.equation), "errors", loose)
    build(10)
    assert "isn't proved" in cli("verify", "--prove").err
    again = cli("build", "--no-prefect", "--only", "tower3", "--max-total", 10)
    assert "came out the same" in again.err and "repaired" not in again.out
    assert not (DATA / "set-aside").exists() and cli("verify").code == 0


def test_a_build_says_what_it_caps_or_replaces(cli):
    build = "build", "--no-prefect", "--only"
    capped = cli(*build, "tower4", "--max-total", 8, "--max-tower4-total", 12).err
    assert "max_tower4_total is 12, but max_total caps it at 8." in capped
    Path("mine.txt").write_text("size = 20\n3 11\n")
    game = *build, "snakes_games", "--only", "snakes_boards", "--board", "mine.txt"
    assert "has changed" not in cli(*game).err
    shutil.copytree(DATA, "before")
    said = cli(*game, "--size", 25).err
    assert "says 20 squares, but --size makes it 25" in said
    assert "mine under classic has changed" in said
    changes = json.loads(cli("diff", "before", DATA, "--format", "json").out)
    assert [x["largest_change"] for x in changes if x["table_name"] == "snakes_boards"] == [0.2]
