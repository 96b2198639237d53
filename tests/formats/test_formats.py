"""Each folder here is a dataset that a release built, named for its format. Never rebuild one."""

import shutil
from fractions import Fraction
from pathlib import Path

import pytest

import oddsbase
from oddsbase.dataset.manifest import FORMAT_VERSION


@pytest.fixture(params=range(1, FORMAT_VERSION + 1), autouse=True)
def released(cli, request):
    shutil.copytree(Path(__file__).with_name(str(request.param)), "data")


def test_it_opens_whole(cli):
    assert cli("verify").code == 0
    tables = cli.rows("tables")
    assert len(tables) >= 14
    connection = oddsbase.connect()
    for table in tables:
        rows = connection.sql(f"FROM {table['table_name']}").pl()
        assert rows.height == table["rows"] > 0
        assert rows.equals(oddsbase.scan(table["table_name"]).collect())


def test_it_answers_the_named_queries(cli):
    assert cli.rows("query", "scaling_limit")[0]["first_out_1"] == pytest.approx(25 / 197)
    assert len(cli.rows("query", "icm_deviation")) == 3 * 7
    [start] = cli.rows("query", "cube_actions", "board=tiny", "--limit", 1)
    game = oddsbase.snakes_game({3: 8, 10: 2}, size=12)
    assert start["no_double"] == pytest.approx(oddsbase.snakes_cube(game, 0, 0).no_double)
    [row] = cli.rows("sql", "FROM tower3_exact WHERE (stack_1, stack_2, stack_3) = (5, 3, 1)")
    assert Fraction(row["first_out_1_exact"]) == Fraction(41707, 554417)


def test_a_build_extends_it(cli):
    options = ["--only", "tower3", "--only", "snakes_pairs", "--rules", "classic"]
    cli.rows("build", "--no-prefect", "--max-total", 10, *options)
    assert cli("verify").code == 0
    assert cli.rows("sql", "SELECT max(total) AS n FROM tower3") == [{"n": 10}]
    assert cli.rows("sql", "SELECT count(DISTINCT board) AS n FROM snakes_pairs") == [{"n": 2}]
