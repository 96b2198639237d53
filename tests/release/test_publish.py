import itertools
import json
import os
import shutil
import subprocess
import zipfile
from pathlib import Path

import duckdb
import polars as pl
import pytest
from cffconvert import Citation

import oddsbase
from oddsbase.dataset.manifest import read_manifest
from oddsbase.dataset.runs import locked
from oddsbase.files import sha256_of
from oddsbase.sql.definitions import named_queries, public_macros, views
from oddsbase.tables.registry import all_tables

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("reused_sql")]


def latest(site="site"):
    return json.loads(Path(site, "latest.json").read_text())["version"]


def versions(site="site"):
    return sorted(path.name for path in Path(site).glob("v*"))


def snapshot(folder):
    return {path: sha256_of(path) for path in Path(folder).rglob("*") if path.is_file()}


def flip_a_byte(path):
    content = path.read_bytes()
    path.write_bytes(content[:9] + bytes([content[9] ^ 1]) + content[10:])


@pytest.mark.skipif(not shutil.which("sha256sum"), reason="needs sha256sum")
def test_sha256sum_accepts_every_file(site):
    checked = subprocess.check_output(["sha256sum", "-c", "SHA256SUMS"], cwd=site / "v1", text=True)
    assert checked.count(": OK") == len(snapshot(site / "v1")) - 1


def test_a_version_is_a_whole_dataset_with_its_files_listed(cli, site, dataset):
    assert cli("verify", "--data", site / "v1").code == 0
    manifest = read_manifest(site / "v1")
    assert manifest == read_manifest(dataset)
    dictionary = (site / "v1/DICTIONARY.md").read_text()
    for name, table in all_tables().items():
        paths = (site / f"v1/files/{name}.txt").read_text().split()
        assert paths == [file.path for file in manifest.tables[name].files]
        section = dictionary.partition(f"## {name}\n")[2].partition("\n## ")[0]
        assert all(f"`{column.name}`" in section for column in table.columns)
        assert "Coverage: " in section and "Accuracy: " in section
    for name, definition in (views() | named_queries() | public_macros()).items():
        section = dictionary.partition(f"### {name}\n")[2].partition("\n#")[0]
        assert section and all(f"| `{column}` |" in section for column in definition.columns)


def test_the_csv_copies_keep_every_digit(site):
    copies = {path.stem: path for path in (site / "v1/csv").iterdir()}
    assert {"bets", "dice", "snakes_pairs"} <= copies.keys() and "snakes_cube" not in copies
    for name, path in copies.items():
        rows = oddsbase.scan(name, site).collect()
        assert pl.read_csv(path, schema=rows.schema).equals(rows), name


def test_the_sql_runs_in_plain_duckdb(site, dataset, monkeypatch):
    script = (site / "v1/sql/oddsbase.sql").read_text()
    assert str(site.parent) not in script
    plain, ours = duckdb.connect(), oddsbase.connect(dataset)
    plain.execute(f"SET VARIABLE release = '{site}/v1/'; {script}")
    for name in named_queries():
        call = f"SELECT count(*) FROM {name}()"
        assert plain.sql(call).fetchall() == ours.sql(call).fetchall()
    monkeypatch.chdir(site / "v1")
    assert len(duckdb.connect().execute(f"{script}; FROM house_edge()").fetchall()) == 66


def test_new_credits_wait_for_a_new_version(cli, small):
    Path("oddsbase.toml").write_text('address = "https://example.org/odds"\npublish = "site"')
    assert "--force" in cli("publish").err and versions() == ["v1"]
    assert cli.rows("publish", "--force")[0]["version"] == "v2"
    Citation(Path("site/v2/CITATION.cff").read_text()).validate()
    assert "https://example.org/odds/v2/" in Path("site/index.html").read_text()


@pytest.mark.parametrize("line", ["licence = 'mine'", "doi = 'soon'", "address = 'javascript:x'"])
def test_bad_credits_are_refused_before_any_work(cli, line):
    Path("oddsbase.toml").write_text(line)
    assert line.split()[2] in cli.refused("build", "--only", "dice", "--publish", "site")
    assert os.listdir() == ["oddsbase.toml"]


def test_versions_never_change_and_share_their_files(cli, grow):
    grow("dice")
    assert cli.rows("publish", "site")[0]["changed"]
    first, whole_site = snapshot("site/v1"), snapshot("site")
    assert not cli.rows("publish", "site")[0]["changed"]
    assert snapshot("site") == whole_site
    grow("bets", options=["--publish", "site"])
    assert (latest(), snapshot("site/v1")) == ("v2", first)
    (dice,) = Path("site/v2/dice").iterdir()
    assert dice.samefile(Path("site/v1/dice", dice.name))
    assert not dice.samefile(Path("data/dice", dice.name))
    assert Path("site/v2/csv/dice.csv").samefile("site/v1/csv/dice.csv")
    for target in "site/v1", "site":
        assert "never changes" in cli.refused("build", "--only", "outcomes", "--data", target)
    assert snapshot("site/v1") == first


def test_a_file_system_with_no_links_gets_copies(cli, grow, monkeypatch):
    def refuse(*_):
        raise PermissionError

    monkeypatch.setattr(os, "link", refuse)
    for table in "dice", "bets":
        grow(table, options=["--publish", "site"])
    assert cli("verify", "--data", "site/v2").code == 0


def test_a_pointer_set_back_stays_until_the_data_changes(cli, grow):
    for table in "dice", "bets":
        grow(table, options=["--publish", "site"])
    assert cli("publish", "site", "--latest", "1").code == 0
    grow("bets", options=["--publish", "site", "--keep", "1"])
    assert (latest(), versions()) == ("v1", ["v1", "v2"])
    assert 'href="v1/' in Path("site/index.html").read_text()
    assert "v1, v2" in cli.refused("publish", "site", "--latest", "v7")
    grow("outcomes", options=["--publish", "site", "--keep", "2"])
    assert (latest(), versions()) == ("v3", ["v2", "v3"])


def test_a_version_number_is_never_used_again(cli, grow, small):
    shutil.rmtree("site/v1")
    grow("dice", options=["--publish", "site"])
    assert (latest(), versions()) == ("v2", ["v2"])


def test_damage_is_never_published_or_handed_on(cli, small):
    flip_a_byte(next(Path("site/v1/dice").iterdir()))
    assert "is damaged" in cli("publish", "site").err
    assert latest() == "v2" and cli("verify", "--data", "site/v2").code == 0
    assert "damaged" in cli.refused("publish", "site", "--latest", "v1", code=1)
    flip_a_byte(next(Path("data/dice").iterdir()))
    assert "dice/" in cli.refused("publish", "elsewhere", code=1)
    assert not Path("elsewhere").exists()


def test_a_refused_publish_leaves_someones_folder_as_it_was(cli, small):
    Path("blog").mkdir()
    flip_a_byte(next(Path("data/dice").iterdir()))
    for place in "blog", "blog/new/odds":
        cli.refused("publish", place, code=1)
        assert "Nothing is published" in cli.refused("publish", place, "--latest", "v1")
        assert "no dataset" in cli.refused("publish", place, "--data", "absent")
        assert os.listdir("blog") == []


def test_a_failure_at_any_rename_leaves_a_whole_release(cli, grow, monkeypatch):
    grow("dice", options=["--publish", "before"])
    grow("bets")
    for failing in itertools.count():
        site, steps = shutil.copytree("before", f"site{failing}"), itertools.count()

        def faulty(real, steps=steps, failing=failing):
            def step(source, target):
                if Path(source).name != ".link" and next(steps) == failing:
                    raise OSError(28, "No space left on device")
                real(source, target)

            return step

        with monkeypatch.context() as patch:
            patch.setattr(os, "rename", faulty(os.rename))
            patch.setattr(os, "replace", faulty(os.replace))
            cli("publish", site, "--keep", "1")
        if next(steps) <= failing:
            break
        assert cli("verify", "--data", Path(site, latest(site))).code == 0
        grow("bets", options=["--publish", site, "--keep", "1"])
        assert (latest(site), versions(site)) == ("v2", ["v2"])
    assert failing >= 5


def test_a_folder_that_would_be_spoilt_is_refused(cli, small):
    Path("blog").mkdir()
    Path("blog/index.html").write_text("mine")
    before = snapshot(".")
    for target in "data", "data/dice", "blog", "blog/index.html", "site/v1", "site/v1/csv":
        assert target in cli.refused("publish", target)
    assert snapshot(".") == before
    with locked(Path("site"), "publish"):
        assert "oddsbase publish" in cli.refused("publish", "site", code=75)


def test_another_programs_versions_are_left_alone(cli, grow, small):
    Path("app/v1").mkdir(parents=True)
    shutil.copytree("data", "app/v2")  # a dataset, which isn't a published version
    for name in "v1/release.json", "index.html", "latest.json":
        Path("app", name).write_text('{"version": "v1"}')
    for name in "index.html", "latest.json":
        before = snapshot("app")
        assert name in cli.refused("publish", "app") and snapshot("app") == before
        Path("app", name).unlink()
    theirs = snapshot("app")
    assert cli.rows("publish", "app", "--keep", 1)[0]["version"] == "v3"
    assert theirs.items() <= snapshot("app").items()
    assert json.loads(Path("app/latest.json").read_text())["versions"] == ["v3"]


def test_a_users_file_in_a_release_is_never_lost(cli, small):
    Path("site/v1/notes.txt").write_text("mine")
    Path("site/latest.json").write_text('{"vers')
    cli.rows("publish", "site")
    said = cli("publish", "site", "--force", "--keep", 1).err
    assert "notes.txt" in said and "Deleting site/v2" in said and versions() == ["v1", "v3"]
    Path("site/index.html").write_text("my own page")
    assert "index.html" in cli.refused("publish", "site", "--force")


def test_an_edited_top_page_is_kept_aside(cli, small):
    cli.rows("publish", "site")
    page = Path("site/index.html")
    edited = page.read_bytes().replace(b"</footer>", b"Club night is Friday</footer>")
    page.write_bytes(edited)
    said = cli("publish", "site", "--force").err
    [copy] = Path("site/set-aside").iterdir()
    assert copy.read_bytes() == edited and copy.name in said and b"Friday" not in page.read_bytes()
    cli.rows("publish", "site", "--force", "--keep", 1)
    cli.rows("verify", "--data", "site")
    assert list(Path("site/set-aside").iterdir()) == [copy]


def test_an_edited_file_keeps_its_version_and_its_archive(cli, small):
    cli.rows("publish", "site", "--archive", "odds.zip")
    Path("site/v1/README.md").write_text("my own card")
    said = cli("publish", "site", "--keep", 1).err
    assert "Keeping v1: site/v1/README.md" in said and versions() == ["v1", "v2"]
    with zipfile.ZipFile("odds.zip") as ours, zipfile.ZipFile("edited.zip", "w") as edited:
        for name in ours.namelist():
            edited.writestr(name, Path("site/v1", name).read_bytes())
    assert "won't be replaced" in cli.refused("publish", "site", "--archive", "edited.zip")
    Path("site/v1/README.md").unlink()
    cli.rows("publish", "site", "--keep", 1, "--archive", "odds.zip")
    assert versions() == ["v2"]


def test_a_run_whose_publishing_fails_is_a_failed_run(cli, grow):
    with locked(Path("site"), "publish"):
        assert cli("build", "--no-prefect", "--only", "dice", "--publish", "site").code == 75
    assert cli("status").code == 1
    grow("dice", options=["--publish", "site"])
    assert latest() == "v1"


def test_a_published_folder_can_be_checked_but_not_written(cli, small):
    assert cli("verify", "--data", "site").code == cli("diff", "data", "site").code == 0
    for path in "site/v1/csv/dice.csv", "site/v1/new.csv":
        assert "never changes" in cli.refused("sql", "SELECT 1", "--output", path)
    next(Path("site/v1/dice").iterdir()).write_text("damaged")
    result = cli("verify", "--data", "site")
    assert result.code == 1 and "publish the dataset again" in result.err
