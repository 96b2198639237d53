import json
import os
import shutil
import socket
from pathlib import Path

import pytest

import oddsbase
from oddsbase.dataset.manifest import Coverage, FileEntry, read_manifest
from oddsbase.dataset.runs import locked
from oddsbase.release.fetch import _files_with_totals

pytestmark = pytest.mark.slow
PLUGIN = """
import polars as pl
from oddsbase.plugin import Column, Table, Whole

key, values = (Column("n", "integer", "A."),), (Column("value", "integer", "B."),)
rows = pl.DataFrame(dict(n=[1], value=[{}]))
MINE = Table("mine", "Mine.", "Exact.", key, values, Whole("1", 1), lambda _: rows)
"""


def files_of(folder, table="tower3"):
    return read_manifest(Path(folder)).tables[table].files


def coverage(cli):
    return {row["table_name"]: row["coverage"] for row in cli.rows("tables")}


@pytest.mark.parametrize("ranges", [True, False])
def test_a_whole_release_arrives_and_is_fetched_once(cli, serve, site, ranges):
    host = serve(site, ranges)
    assert "100%" in cli("fetch", host.url).err
    assert read_manifest(Path("data")) == read_manifest(site / "v1")
    host.requests.clear()
    assert not cli.rows("fetch", host.url)[0]["changed"] and not host.parquet_requests()


@pytest.mark.parametrize("ending", ["/", "/index.html#use", "/latest.json", "/v2", "/moved/v2/"])
def test_any_address_of_the_release_will_do(cli, serve, wide_site, ending):
    assert cli("fetch", serve(wide_site).url + ending, "--table", "dice").code == 0
    assert list(coverage(cli)) == ["dice"]


def test_a_folder_will_do(cli, wide_site):
    for source in wide_site, wide_site / "v1", (wide_site / "index.html").as_uri():
        assert files_of(oddsbase.fetch(source, "copy", tables="dice"), "dice")
        shutil.rmtree("copy")


def test_an_update_downloads_only_what_changed(cli, serve, wide_site):
    host = serve(wide_site)
    cli.rows("fetch", host.url, "--version", "v1")
    host.requests.clear()
    cli.rows("fetch", host.url)
    old, new = files_of(wide_site / "v1"), files_of(wide_site / "v2")
    assert old[0] == new[0]
    assert sorted(host.parquet_requests()) == [(f"/v2/{file.path}", None) for file in new[1:]]
    assert cli("verify").code == 0 and not Path("data/set-aside").exists()


def test_a_part_is_a_dataset_that_build_can_extend(cli, serve, wide_site):
    url, last = serve(wide_site).url, files_of(wide_site / "v2")[0].spec["last"]
    cli.rows("fetch", url, "--table", "tower3", "--max-total", 50)
    assert coverage(cli) == {"tower3": f"totals 3 to {last}"} and cli("verify").code == 0
    assert cli.rows("sql", "SELECT max(total) AS n FROM tower3") == [{"n": last}]
    assert "no table dice" in cli.refused("sql", "FROM dice")
    (run,) = cli.rows("build", "--no-prefect", "--only", "tower3", "--max-total", last + 1)
    assert run["partitions_solved"] == 1
    cli.rows("fetch", url, "--table", "dice")
    assert coverage(cli)["tower3"] == f"totals 3 to {last + 1}"
    cli.rows("fetch", url, "--table", "dice", "--prune")
    assert list(coverage(cli)) == ["dice"] and not Path("data/tower3").exists()


def test_rows_that_the_release_lacks_are_kept_aside(cli, grow, wide_site):
    grow("tower3", options=["--max-total", 5, "--extra-total", 301])
    Path("data/tower3/mine.parquet").write_text("mine")
    assert cli("fetch", wide_site, "--max-total", 5).err.count("aside, to") == 2
    assert len(os.listdir("data/set-aside/tower3")) == 2 and cli("verify").code == 0


def test_a_users_table_of_the_same_name_is_kept_aside(cli, grow):
    for folder, value in ("theirs", 1), ("data", 2):
        Path(f"{folder}.py").write_text(PLUGIN.format(value))
        grow("mine", options=["--plugin", f"{folder}.py", "--data", folder])
    [mine] = files_of("data", "mine")
    content = Path("data", mine.path).read_bytes()
    assert "aside" in cli("fetch", "theirs").err
    assert Path("data/set-aside", mine.path).read_bytes() == content
    assert cli.rows("sql", "SELECT value FROM mine") == [{"value": 1}]


def test_one_name_never_comes_to_mean_two_boards(cli, grow):
    for folder, jump in ("theirs", 7), ("data", 8):
        Path("mine.json").write_text(json.dumps({"size": 10, "jumps": {"3": jump}}))
        game = ["--board", "mine.json", "--rules", "classic", "--data", folder]
        grow("snakes_jumps", "snakes_games", options=game)
    before = read_manifest(Path("data"))
    assert "two meanings" in cli.refused("fetch", "theirs", "--table", "snakes_jumps")
    assert read_manifest(Path("data")) == before
    assert cli("fetch", "theirs").err.count("aside, to") == 2 and cli("verify").code == 0


def test_a_fetch_repairs_the_folder(cli, wide_site):
    cli.rows("fetch", wide_site, "--table", "dice")
    Path("data", files_of("data", "dice")[0].path).write_text("spoilt")
    assert cli.rows("fetch", wide_site, "--table", "dice")[0]["files_downloaded"] == 1
    Path("data/manifest.json").write_text("{")
    assert cli.rows("fetch", wide_site, "--table", "dice")[0]["files_downloaded"] == 0
    assert cli("verify").code == 0


@pytest.mark.parametrize("ranges", [True, False])
def test_transient_faults_are_retried(cli, serve, wide_site, ranges):
    host = serve(wide_site, ranges)
    host.faults = {"latest": [503, "cut"], "manifest": [429], "dice/": [500, "flip", "cut", 502]}
    cli.rows("fetch", host.url, "--table", "dice")
    assert not any(host.faults.values()) and cli("verify").code == 0
    assert host.parquet_requests()[-1][1] == f"bytes={files_of('data', 'dice')[0].bytes // 2}-"


def test_a_link_that_keeps_dropping_still_gets_there(cli, serve, wide_site):
    host = serve(wide_site)
    host.faults = {"dice/": ["cut"] * 10}
    cli.rows("fetch", host.url, "--table", "dice")
    assert host.sent < 2 * files_of("data", "dice")[0].bytes + 20_000


@pytest.mark.parametrize(
    ("fault", "says"),
    [("flip", "SHA-256"), ("longer", "longer than"), (404, "404"), (503, "Gave up"), (401, "401")],
)
def test_a_failed_fetch_leaves_the_earlier_dataset_whole(cli, serve, wide_site, fault, says):
    host, last = serve(wide_site), files_of(wide_site / "v2")[-1]
    cli.rows("fetch", wide_site / "v1")
    host.faults = {last.path: [fault] * 20}
    message = cli.refused("fetch", host.url, code=1)
    assert says in message and last.path in message.splitlines()[-1 - (fault == 503)]
    assert sorted(Path("data").glob("tower3/*")) == [Path("data", f.path) for f in files_of("data")]
    assert read_manifest(Path("data")) == read_manifest(wide_site / "v1")
    host.faults = {}
    assert cli.rows("fetch", host.url)[0]["files_downloaded"] == 1


def test_a_killed_fetch_resumes(cli, serve, wide_site, processes):
    host, file = serve(wide_site), files_of(wide_site / "v2")[1]
    host.faults = {file.path: ["stall"]}
    process = processes.start("fetch", host.url, env={"no_proxy": "127.0.0.1"})
    half = file.bytes // 2
    processes.wait_for(
        lambda: [
            p for p in Path().rglob("*.part") if p.stem in file.path and p.stat().st_size == half
        ]
    )
    process.kill()
    process.communicate()
    host.requests.clear()
    cli.rows("fetch", host.url)
    assert (f"/v2/{file.path}", f"bytes={half}-") in host.parquet_requests()
    assert read_manifest(Path("data")) == read_manifest(wide_site / "v2")


@pytest.mark.parametrize(
    ("change", "says"),
    [
        *(
            ({"path": p}, "outside")
            for p in ("../x.parquet", "/x.parquet", "tower3/../../x.parquet")
        ),
        ({"bytes": 10}, "longer than"),
        ({"bytes": -1}, "damaged"),
        ({"spec": {"first": "'; --", "last": 5}}, "damaged"),
    ],
)
def test_a_bad_manifest_is_refused(cli, grow, serve, change, says):
    grow("tower3", options=["--max-total", 5, "--data", "theirs"])
    manifest = json.loads(Path("theirs/manifest.json").read_text())
    manifest["tables"]["tower3"]["files"][0] |= change
    Path("theirs/manifest.json").write_text(json.dumps(manifest))
    for source in "theirs", serve("theirs").url:
        assert says in cli.refused("fetch", source, code=1)
    assert all(path.parts[0] == "theirs" for path in Path().rglob("*.parquet"))


def test_a_manifest_must_be_the_one_that_the_pointer_names(cli, grow):
    grow("dice", options=["--publish", "site"])
    with Path("site/v1/manifest.json").open("a") as manifest:
        manifest.write(" ")
    assert "latest.json" in cli.refused("fetch", "site", "--data", "copy", code=1)


def test_bad_requests_are_refused_and_leave_nothing(cli, serve, wide_site):
    url = serve(wide_site).url
    assert "It has v1, v2" in cli.refused("fetch", url, "--version", 9)
    assert "not a version" in cli.refused("fetch", url, "--version", "../x")
    assert "Did you mean dice" in cli.refused("fetch", url, "--table", "dic")
    assert "at least 3" in cli.refused("fetch", url, "--max-total", 0)
    assert "no release" in cli.refused("fetch", f"{url}/elsewhere")
    assert "no release" in cli.refused("fetch", "elsewhere")
    assert "http(s)" in cli.refused("fetch", url.replace("http", "ftp"))
    assert "not a folder" in cli.refused("fetch", url, "--data", url)
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        assert "Gave up" in cli.refused(
            "fetch", f"http://127.0.0.1:{silent.getsockname()[1]}", code=1
        )
    assert not os.listdir()
    with locked(Path("data"), "build"):
        cli.refused("fetch", url, code=75)


def test_a_total_is_taken_for_every_betting_rule_or_for_none():
    def file(model, first, last):
        spec = {"model": model, "first": first, "last": last}
        return FileEntry(f"t/{model}-{first}.parquet", 1, "", 1, [], [], spec, "")

    files = [file("a", 3, 9), file("a", 10, 20), file("b", 3, 20), file("a", 21, 30)]
    assert _files_with_totals(files, Coverage(((0, 5),))) == files[:3]
