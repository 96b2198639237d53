from itertools import permutations
from math import gamma, pi, prod

import pytest

import oddsbase


@pytest.fixture(scope="module")
def db(dataset):
    return oddsbase.connect(dataset)


def icm_of(order, stacks):
    """Malmuth-Harville: each place goes by the share of the chips that are left."""
    left = [stacks[player - 1] for player in reversed(order)]
    return prod(stack / sum(left[i:]) for i, stack in enumerate(left))


def test_places_at_the_papers_state(db):
    rows = db.sql(
        "SELECT place_1, place_2, place_3, icm_place_3, mean_rounds FROM tower3_places"
        " WHERE (stack_1, stack_2, stack_3) = (5, 3, 1) ORDER BY player"
    ).fetchall()
    wins, second, last, icm, rounds = zip(*rows, strict=True)
    assert last == pytest.approx([41707 / 554417, 326513 / 1663251, 1211617 / 1663251], rel=1e-13)
    assert wins == pytest.approx([5 / 9, 3 / 9, 1 / 9])
    assert sum(second) == pytest.approx(1)
    assert icm == pytest.approx([0.0972, 0.2083, 0.6944], abs=5e-5)
    assert rounds == (5, 5, 5)


def test_any_has_each_seating_once_and_agrees_with_places(db):
    rows = db.sql("FROM tower3_any WHERE total = 12").fetchall()
    chances = {(tuple(row[1:4]), row[4]): row[5:] for row in rows}
    assert len(rows) == len(chances) == 6 * 55
    places = db.sql("FROM tower3_places WHERE total = 12").pl()
    for row in places.iter_rows(named=True):
        for seats in permutations((1, 2, 3)):
            stacks = tuple(row[f"stack_{player}"] for player in seats)
            seat = seats.index(row["player"]) + 1
            for place in (1, 2, 3):
                orders = [order for order in permutations((1, 2, 3)) if order[-place] == seat]
                found = [chances[stacks, ">".join(map(str, order))] for order in orders]
                assert sum(p for p, _ in found) == pytest.approx(row[f"place_{place}"], rel=1e-12)
                expected = [icm_of(order, stacks) for order in orders]
                assert [icm for _, icm in found] == pytest.approx(expected, rel=1e-14)
                assert row[f"icm_place_{place}"] == pytest.approx(sum(expected), rel=1e-14)


def test_icm_deviation_puts_the_largest_gap_first(cli, dataset):
    rows = cli.rows("query", "icm_deviation", "total=9", "--data", dataset)
    gaps = [abs(row["gap"]) for row in rows]
    assert len(rows) == 3 * 7
    assert gaps == sorted(gaps, reverse=True)
    [leader] = [r for r in rows if (r["stack_1"], r["stack_2"], r["player"]) == (5, 3, 1)]
    assert leader["ratio"] == pytest.approx((7 / 72) / (41707 / 554417))
    assert leader["gap"] == pytest.approx(7 / 72 - 41707 / 554417)


def test_the_default_total_is_the_largest_built(db):
    totals = db.sql("SELECT DISTINCT stack_1 + stack_2 + stack_3 FROM icm_deviation()")
    assert totals.fetchall() == [(60,)]


@pytest.mark.parametrize("place", [1, 2, 3])
def test_by_total_is_the_worst_of_each_total(db, place):
    rows = db.execute("FROM icm_deviation_by_total(place := ?)", [place]).fetchall()
    worst = f"SELECT 31, max(abs(gap)), max(ratio) FROM icm_deviation(31, {place})"
    assert [row[0] for row in rows] == list(range(3, 61))
    assert rows[31 - 3] == db.sql(worst).fetchall()[0]


def test_scaling_limit_takes_stacks_in_any_order(cli, dataset):
    stacks = ["stack_1=1", "stack_2=3", "stack_3=2"]
    rows = cli.rows("query", "scaling_limit", *stacks, "--data", dataset)
    assert [row["multiple"] for row in rows] == list(range(1, 11))
    assert rows[-1]["first_out_2"] == pytest.approx(0.12671529483873, rel=1e-12)
    assert rows[0]["first_out_1"] == pytest.approx(0.614213197969543, rel=1e-12)
    assert rows[0]["icm_first_out_2"] == pytest.approx(0.15)
    gaps = [row["first_out_2"] - row["limit_first_out_2"] for row in rows]
    assert gaps[4] / gaps[9] == pytest.approx(2**4, rel=0.01)


@pytest.mark.parametrize(
    ("stacks", "player", "expected"),
    [
        ((2, 1, 1), 0, 0.142154976126),
        ((1, 1, 1), 2, 1 / 3),
        ((676, 3268, 1204), 1, 0.0511371888899896),
        ((676, 3268, 1204), 2, 0.321386694995194),
        ((10**6 - 2, 1, 1), 0, gamma(1 / 3) ** 9 / (8 * pi**4) / 10**18),
    ],
)
def test_the_brownian_limit(db, stacks, player, expected):
    row = db.sql(f"FROM brownian_first_out{stacks}").fetchall()[0]
    assert row[player] == pytest.approx(expected, rel=1e-11, abs=0)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["icm_deviation", "total=61"], "totals 3 to 60"),
        (["icm_deviation", "total=ten"], "whole number"),
        (["icm_deviation", "total=9.5"], "whole number"),
        (["icm_deviation", "total=9); DROP VIEW tower3; --"], "whole number"),
        (["icm_deviation", "place=4"], "from 1 to 3"),
        (["icm_deviation", "totl=9"], "Did you mean total?"),
        (["icm_deviation", "total"], "key=value"),
        (["icm_deviation_by_total", "place=0"], "from 1 to 3"),
        (["scaling_limit", "stack_1=0"], "stack_1 must be"),
        (["scaling_limit", "stack_1=100"], "no multiple of that is built"),
        (["scaling_limits"], "Did you mean scaling_limit?"),
    ],
)
def test_a_bad_parameter_is_an_error_and_not_an_empty_result(cli, dataset, arguments, cause):
    assert cause in cli.refused("query", *arguments, "--data", dataset)


def test_in_sql_a_parameter_needs_its_colon(cli, dataset):
    assert "total := value" in cli.refused(
        "sql", "FROM icm_deviation(total = 9)", "--data", dataset
    )
