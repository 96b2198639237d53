from fractions import Fraction
from pathlib import Path

import polars as pl
import pytest
from PIL import Image

import oddsbase
from oddsbase.tables.tower3_exact import TOWER3_EXACT


@pytest.fixture
def query(cli, dataset):
    return lambda *words: cli.rows("query", *words, "--data", dataset)


def test_the_exact_table_matches_the_floats(dataset):
    exact = oddsbase.scan("tower3_exact", dataset).collect()
    both = exact
    for table in ("tower3", "tower3_orders"):
        both = both.join(oddsbase.scan(table, dataset).collect(), on=exact.columns[:4])
    assert len(both) == len(exact) > 200
    for name in exact.columns[4:]:
        assert [str(Fraction(text)) for text in both[name]] == both[name].to_list()
        floats = both[name.removesuffix("_exact")].to_list()
        assert [float(Fraction(x)) for x in both[name]] == pytest.approx(floats, rel=1e-12, abs=0)


def test_the_exact_invariants_hold_past_floats_range_and_can_fail():
    def holds(rows):
        return all(rows.select(x.holds.all()).item() for x in TOWER3_EXACT.invariants)

    rows = TOWER3_EXACT.compute(61)
    assert rows["out_123_exact"].str.len_bytes().max() > 700
    assert holds(rows)
    assert not holds(rows.with_columns(out_123_exact=pl.col("out_132_exact")))


def test_the_triangle_has_every_seating_once(query):
    rows = query("icm_triangle", "total=9")
    seatings = [(row["stack_1"], row["stack_2"], row["stack_3"]) for row in rows]
    assert seatings == [(a, b, 9 - a - b) for a in range(1, 8) for b in range(1, 9 - a)]
    for stacks, row in zip(seatings, rows, strict=True):
        tower, icm = (oddsbase.ruin_places(stacks, model=x).chances[0][2] for x in ("tower", "icm"))
        assert (row["gap"], row["ratio"]) == pytest.approx((icm - tower, icm / tower))


def test_where_fifteen_percent_holds(query):
    leader, _, short = query("icm_within", "total=4")
    assert (leader["share_within"], leader["max_ratio"]) == (0, pytest.approx(7 / 6))
    assert (short["share_within"], short["max_ratio"]) == (1, pytest.approx(35 / 36))
    assert query("icm_within", "total=4", "tolerance=0.17")[0]["share_within"] == 1


@pytest.mark.parametrize("stacks", [(3, 2, 1), (1, 4, 1)])
def test_the_limit_is_reached_at_fourth_order(query, stacks):
    rows = query("limit_convergence", *(f"stack_{i}={x}" for i, x in enumerate(stacks, 1)))
    assert rows[0]["observed_order"] is None
    assert rows[-1]["observed_order"] == pytest.approx(4, abs=0.03)


def test_equal_stacks_have_no_order(query):
    rows = query("limit_convergence", "stack_1=1", "stack_2=1")
    assert {row["observed_order"] for row in rows} == {None}


def test_rare_ruin(query):
    rows = query("rare_ruin")
    assert (rows[1]["total"], rows[1]["scaled"]) == (4, pytest.approx(64 / 14))
    assert rows[-1]["constant"] == pytest.approx(4.55979449996, rel=1e-11)
    assert 0 < rows[-1]["relative_gap"] < 1e-6


def test_mispriced_deals_agree_with_the_calculator(query):
    rows = query("mispriced_deals", "prize_1=10000", "prize_2=6000", "prize_3=1500.5", "total=17")
    assert abs(rows[0]["gap"]) == max(abs(row["gap"]) for row in rows)
    for row in rows[:5]:
        stacks = [row[f"stack_{player}"] for player in (1, 2, 3)]
        share = oddsbase.deal(stacks, (10000, 6000, 1500.5), round_to=1e-6).shares[
            row["player"] - 1
        ]
        for column in ("ruin_equity", "icm_equity", "gap"):
            assert row[column] == pytest.approx(float(getattr(share, column)), abs=3e-6)


@pytest.mark.parametrize(
    "words",
    [
        "icm-triangle",
        "icm-triangle --total 4 --place 1",
        "convergence",
        "rare-ruin",
        "mispriced-deals",
    ],
)
def test_figures_are_drawn(cli, dataset, words):
    assert cli("plot", *words.split(), "--data", dataset, "--output", "f.png").code == 0
    assert len(Image.open(Path("f.png")).getcolors(2**20)) > 100


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("query mispriced_deals prize_2=70", "from 0 to 50"),
        ("query icm_triangle total=999", "not built"),
        ("plot icm-triangle --total 3 --output f.png", "4 or more"),
        ("plot convergence --stacks 2 2 2 --output f.png", "differ"),
    ],
)
def test_refusals(cli, dataset, words, cause):
    assert cause in cli.refused(*words.split(), "--data", dataset)
