"""`tower3_variants` and `tower4`, with their views and queries."""

from itertools import permutations

import numpy as np
import polars as pl
import pytest

import oddsbase
from oddsbase import ruin_duration, ruin_places
from oddsbase.dataset.checks.rows import first_fault
from oddsbase.tables.scope import Scope
from oddsbase.tables.tower3_variants import TOWER3_VARIANTS, VARIANTS
from oddsbase.tables.tower4 import TOWER4


@pytest.fixture(scope="module")
def sql(dataset):
    with oddsbase.connect(dataset) as connection:
        yield lambda text: connection.sql(text).pl()


def icm(stacks):
    places = np.zeros((len(stacks), len(stacks)))
    for ranking in permutations(range(len(stacks))):
        ranked = np.take(stacks, ranking)
        places[ranking, range(len(stacks))] += np.prod(ranked / ranked[::-1].cumsum()[::-1])
    return places


@pytest.mark.parametrize(
    ("view", "total"), [("tower3_by_rule", 8), ("tower3_by_rule", 9), ("tower4_places", 11)]
)
def test_every_row_of_a_total(sql, view, total):
    rows = sql(f"FROM {view} WHERE total = {total} ORDER BY player")
    states = rows.partition_by(pl.selectors.matches("^(model|bet|stack_.)$"))
    assert len(states) == {8: 42, 9: 58, 11: 11}[total]
    for state in states:
        first, stacks = state.row(0, named=True), state["stack"].to_list()
        assert state.select("^stack_.$").row(0) == tuple(stacks)
        rule = {"model": first.get("model", "tower"), "bet": first.get("bet", 1), "exact": True}
        exact = np.array(ruin_places(stacks, **rule).chances, float)
        assert state.select("^place_.$").to_numpy() == pytest.approx(exact, rel=1e-11, abs=0)
        assert state.select("^icm_place_.$").to_numpy() == pytest.approx(icm(stacks), rel=1e-12)
        assert first["mean_rounds"] == pytest.approx(float(ruin_duration(stacks, **rule).mean))


def test_the_corner_of_four_towers():
    rows = TOWER4.compute(100)
    assert first_fault([TOWER4], rows) is None
    leader = rows.row(-4, named=True)
    assert (leader["stack_1"], leader["player"]) == (97, 1)
    assert leader["place_4"] == pytest.approx(3.047622700924e-9, rel=1e-11, abs=0)


def test_a_total_does_not_depend_on_what_was_solved_before():
    first = TOWER4.compute(56), TOWER3_VARIANTS.compute(("uniform", 1, 40))
    TOWER4.compute(55), TOWER3_VARIANTS.compute(("uniform", 1, 41))
    assert TOWER4.compute(56).equals(first[0])
    assert TOWER3_VARIANTS.compute(("uniform", 1, 40)).equals(first[1])


@pytest.mark.parametrize(
    ("table", "unit"), [(TOWER4, 12), (TOWER3_VARIANTS, ("centric", 1, 12))], ids=["four", "three"]
)
def test_invariants_catch_wrong_and_missing_rows(table, unit):
    rows = table.compute(unit)
    slip = (pl.int_range(pl.len()) == 7) * 1e-8
    shifted = rows.with_columns(pl.col("place_2") + slip, pl.col("place_3") - slip)
    assert "somebody takes place_2" in first_fault([table], shifted)
    assert "missing" in first_fault([table], rows.filter(pl.col("stack_2") > 1))


def test_files_are_in_key_order_and_a_lower_bound_keeps_what_is_built():
    partitioning = TOWER3_VARIANTS.partitioning
    files = partitioning.partitions(Scope({"max_variant_total": 150}), [])
    units = [unit for file in files for unit in partitioning.units(file.spec)]
    assert units == sorted((*rule, total) for rule in VARIANTS for total in range(3, 151))
    specs = [file.spec for file in files]
    assert partitioning.partitions(Scope({"max_variant_total": 10}), specs) == files
    assert partitioning.coverage(specs) == "6 betting rules, totals 3 to 150"


def test_icm_by_rule_averages_over_every_seating(sql):
    rules = sql("FROM icm_by_rule(total := 7)")
    assert rules.height == 7
    assert rules["mean_abs_gap"].round(12).is_sorted()
    seatings = [(a, b, 7 - a - b) for a in range(1, 6) for b in range(1, 7 - a)]
    for rule in rules.iter_rows(named=True):
        solved = [ruin_places(s, model=rule["model"], bet=rule["bet"]).chances for s in seatings]
        gaps = np.abs(np.subtract(solved, [icm(s) for s in seatings]))[..., 2]
        assert (rule["mean_abs_gap"], rule["max_abs_gap"]) == pytest.approx(
            (gaps.mean(), gaps.max())
        )


def test_growing_bet_takes_stacks_in_any_order(sql):
    rows = sql("FROM growing_bet(stack_1 := 3, stack_2 := 1, stack_3 := 5)")
    assert rows["bet"].to_list() == [1, 2, 3, None]
    leader = [41707 / 554417, 0.0871115933410536, 0.113515294770591, 0.115575826175733]
    assert rows["first_out_3"].to_list() == pytest.approx(leader, rel=1e-11)
    assert rows.select("^icm_.*$").row(0) == pytest.approx(icm((3, 1, 5))[:, 2])


def test_four_tower_deviation(sql):
    rows = sql("FROM tower4_icm_deviation(total := 10)")
    assert rows["gap"].abs().is_sorted(descending=True)
    leader = rows.filter(stack_1=4, stack_2=3, stack_3=2, player=1).row(0, named=True)
    assert leader["ratio"] == pytest.approx(icm((4, 3, 2, 1))[0, 3] / 0.0539228539401961)
    worst = sql("FROM tower4_icm_deviation_by_total() WHERE total = 10").row(0)
    assert worst == (10, rows["gap"].abs().max(), rows["ratio"].max())


def test_four_tower_scaling_extrapolates_towards_the_limit(sql):
    rows = sql("FROM tower4_scaling_limit(stack_1 := 1, stack_4 := 4)")
    assert rows["multiple"].to_list() == [1, 2]
    assert rows["first_out_1"][0] == pytest.approx(0.600035442847325)
    limit = [0.603325, 0.107431, 0.236345, 0.052899]
    assert rows.select("^extrapolated_.*$").row(1) == pytest.approx(limit, abs=1e-4)
    assert rows.select("^icm_.*$").row(0) == pytest.approx(icm((1, 3, 2, 4))[:, 3])


@pytest.mark.parametrize(
    ("query", "setting", "says"),
    [
        ("icm_by_rule", "total=21", "Total 21 is not built"),
        ("icm_by_rule", "place=4", "place must be"),
        ("growing_bet", "stack_1=30", "Total 39 is not built"),
        ("tower4_icm_deviation", "total=3", "Total 3 is not built"),
        ("tower4_icm_deviation_by_total", "place=last", "place must be"),
        ("tower4_scaling_limit", "stack_1=40", "no multiple of that is built"),
    ],
)
def test_what_is_not_built_is_an_error(cli, dataset, query, setting, says):
    assert says in cli.refused("query", query, setting, "--data", dataset)
