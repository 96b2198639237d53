import shutil
from collections import Counter

import pytest

import oddsbase
from oddsbase.dataset.remote import source as remote

LOOK_UP = "FROM tower3 WHERE total = 250 AND stack_1 = 150 AND stack_2 = 70"


def test_a_look_up_reads_little(cli, serve, wide_site):
    host = serve(wide_site)
    (row,) = cli.rows("sql", LOOK_UP, "--data", host.url)
    assert [row] == cli.rows("sql", LOOK_UP, "--data", wide_site)
    assert host.sent < 2_000_000


@pytest.mark.parametrize("table", ["tower3", "tower3_places"])
@pytest.mark.parametrize("stacks", [(1, 1, 1), (150, 70, 30), (298, 1, 1), (299, 1, 1)])
def test_a_look_up_by_stacks_alone_reads_one_file(cli, serve, wide_site, table, stacks):
    sql = f"FROM {table} WHERE stack_1 = {{}} AND stack_2 = {{}} AND stack_3 = {{}}".format(*stacks)
    host = serve(wide_site)
    expected = oddsbase.connect(wide_site).sql(sql).fetchall()
    assert bool(expected) == (sum(stacks) <= 300)
    for ask in (
        lambda: [tuple(row.values()) for row in cli.rows("sql", sql, "--data", host.url)],
        lambda: oddsbase.connect(host.url).sql(sql).fetchall(),
    ):
        host.requests.clear()
        assert sorted(ask()) == sorted(expected)
        reads = Counter(path for path, _ in host.parquet_requests())
        assert sum(count > 1 for count in reads.values()) <= 1  # of the rest, just the footers


def test_a_whole_table_is_the_same_from_afar(serve, wide_site):
    sql = "SELECT total, count(*), max(first_out_1) FROM tower3 GROUP BY ALL ORDER BY ALL"
    there, here = (oddsbase.connect(where) for where in (serve(wide_site).url, wide_site))
    assert there.sql(sql).fetchall() == here.sql(sql).fetchall()


@pytest.mark.parametrize("ranges", [True, False])
def test_python_queries_a_release_in_place(serve, site, dataset, ranges, caplog):
    url, call = serve(site, ranges).url, "FROM surprising_positions()"
    rows = oddsbase.connect(f"{url}/moved/").sql(call).fetchall()
    assert rows and rows == oddsbase.connect(dataset).sql(call).fetchall()
    for name in "bets", "tower3_places":
        there, here = (oddsbase.scan(name, where).collect() for where in (url, dataset))
        assert there.sort(there.columns).equals(here.sort(here.columns))
    assert ("no byte ranges" in caplog.text) != ranges


def test_the_commands_take_an_address(cli, serve, wide_site, monkeypatch):
    url = serve(wide_site).url
    assert cli.rows("tables", "--data", f"{url}/v1")[1]["coverage"] == "totals 3 to 230"
    monkeypatch.setenv("ODDSBASE_DATA", url)
    assert len(cli.rows("query", "icm_deviation", "total=9")) == 21
    assert "oddsbase fetch" in cli.refused("sql", "FROM bets")
    for command in "build", "status":
        assert "oddsbase fetch" in cli.refused(command)


def test_the_process_ends_after_a_query(processes, serve, wide_site):
    url, env = serve(wide_site).url, {"no_proxy": "127.0.0.1"}
    options = "--limit", 3, "--format", "csv", "--data", url
    result = processes.run("sql", "FROM tower3", *options, env=env)
    assert (result.code, result.err, len(result.out.splitlines())) == (0, "", 4)


def test_faults_are_retried_or_named(cli, serve, wide_site):
    host = serve(wide_site)
    host.faults = {"tower3/": [503, "cut", 500]}
    assert len(cli.rows("sql", LOOK_UP, "--data", host.url)) == 1
    host.faults = {"tower3/": [404] * 50}
    message = cli.refused("sql", LOOK_UP, "--data", host.url, code=1)
    assert "404" in message and len(message.splitlines()) == 1


def test_without_ranges_a_large_download_is_refused(cli, serve, wide_site, monkeypatch):
    monkeypatch.setattr(remote, "MAX_COPIED_BYTES", 1_000_000)
    url = serve(wide_site, ranges=False).url
    assert "oddsbase fetch" in cli.refused("sql", LOOK_UP, "--data", url, code=1)


@pytest.mark.parametrize(
    ("number", "key"), [('"first": 3', "first"), ('"cube_limit": ', "cube_limit")]
)
def test_a_manifests_text_never_reaches_the_sql(dataset, tmp_path, number, key):
    copy = shutil.copytree(dataset, tmp_path / "copy")
    manifest = copy / "manifest.json"
    manifest.write_text(manifest.read_text().replace(number, f'"{key}": "text", "was": 3'))
    with pytest.raises(oddsbase.OddsbaseError, match=f"{key} has the wrong type"):
        oddsbase.connect(copy)
