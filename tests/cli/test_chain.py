import csv
from xml.etree import ElementTree

import polars as pl
import pytest

import oddsbase
from oddsbase.figures.multigraph import multigraph_figure


def test_json_is_one_object_of_fraction_strings(cli):
    chain = cli.rows("chain", 4)
    assert chain["positions"] == [
        {"stack": 2, "state": [2, 1, 1]},
        {"stack": 1, "state": [2, 1, 1]},
    ]
    assert chain["Q"] == [["0", "1/3"], ["1/6", "1/6"]]
    assert (chain["r"], chain["p"]) == (["0", "1/3"], ["1/7", "3/7"])
    assert chain["N"] == [["15/14", "3/7"], ["3/14", "9/7"]]
    assert chain["mean_rounds"] == ["3/2", "3/2"]
    assert [state["kind"] for state in chain["states"]] == ["terminal"] * 2 + ["near-terminal"]
    assert cli.rows("chain", 3)["N"] == [["1"]]


def test_csv_has_a_row_a_position(cli):
    rows = list(csv.DictReader(cli("chain", 9, "--format", "csv").out.splitlines()))
    assert len(rows) == 16
    assert (rows[2]["stack"], rows[2]["p"], rows[2]["Q_2"]) == ("5", "41707/554417", "1/6")


def test_the_page_fits_a_terminal(cli, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    assert "N = 1/14 times\n\n     1  2\n1 | 15  6\n2 |  3 18\n" in cli("chain", 4).out
    assert max(map(len, cli("chain", 9).out.splitlines())) <= 80


def test_a_large_page_says_where_the_fundamental_matrix_is(cli):
    result = cli("chain", 18)
    assert "leads to" in result.out
    assert "--format json" in result.err
    assert "up to 45" in cli.refused("chain", 300)


@pytest.mark.parametrize(("total", "playing", "terminal"), [(3, 0, 2), (4, 1, 2), (9, 6, 5)])
def test_the_multigraph_has_six_arrows_from_each_state_in_play(total, playing, terminal):
    axes = multigraph_figure(total).axes[0]
    assert len(axes.texts) == playing + terminal
    assert len(axes.patches) == playing + terminal + 6 * playing
    for label in axes.texts:
        x, _, z = map(int, label.get_text().split(","))
        assert label.get_position() == (z, x)


@pytest.mark.slow
def test_the_figures_are_written(cli, dataset, tmp_path):
    assert cli("plot", "multigraph", "--total", 7, "--output", "graph.svg").code == 0
    assert cli("plot", "betting-rules", "--data", dataset, "--output", "rules.svg").code == 0
    for name, title in ("graph.svg", "with 7 chips"), ("rules.svg", "with 20 chips"):
        assert ElementTree.parse(tmp_path / name).getroot().tag.endswith("svg")
        assert title in (tmp_path / name).read_text()
    unbuilt = ("--data", dataset, "--stacks", 30, 20, 5, "--output", "no.png")
    assert "Total 55 is not built" in cli.refused("plot", "betting-rules", *unbuilt)


@pytest.mark.parametrize(
    ("format", "name"),
    [
        ("table", "a.txt"),
        ("json", "a.json"),
        ("csv", "a.csv"),
        ("markdown", "a.md"),
        ("latex", "a.tex"),
    ],
)
def test_every_format_is_limited_and_saved(cli, tmp_path, format, name):
    first, third = map(str, oddsbase.position_chain(9).p[0:3:2])
    shown = cli("chain", 9, "--format", format, "--limit", 2).out
    assert first.split("/")[0] in shown
    assert third.split("/")[0] not in shown
    assert cli("chain", 9, "--output", name, "--limit", 2).out == ""
    assert (tmp_path / name).read_text(encoding="utf-8") == shown


def test_parquet_has_the_rows_of_the_python_result(cli, tmp_path):
    cli("chain", 4, "--output", "a.parquet")
    frame = pl.read_parquet(tmp_path / "a.parquet")
    assert frame.equals(oddsbase.position_chain(4).to_polars())
    assert frame["p"].to_list() == ["1/7", "3/7"]
