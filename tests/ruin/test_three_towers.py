import csv
import random
from decimal import Decimal
from fractions import Fraction
from functools import cache
from itertools import permutations
from pathlib import Path

import numpy as np
import pytest
from flint import arb, ctx
from hypothesis import given, settings
from hypothesis import strategies as st

from oddsbase import InputError, ruin_duration, ruin_orders, ruin_places
from oddsbase.deals.equity import equities
from oddsbase.markov.exact import as_fraction
from oddsbase.ruin.chains import totals
from oddsbase.ruin.chains.states import all_states
from oddsbase.ruin.formulas import closed_form
from oddsbase.ruin.formulas.marching import ExactTriangle
from oddsbase.ruin.formulas.triangle import BOUND, first_out, limit_first_out
from oddsbase.ruin.request import checked_request
from oddsbase.ruin.rules import named_model

REFERENCE = list(
    csv.DictReader(Path(__file__).with_name("tower3_reference.csv").read_text().splitlines())
)
any_stack = st.floats(0, 12).map(lambda power: round(10**power))
triangle = cache(ExactTriangle)


def one_chip(stacks):
    pairs = list(permutations(np.flatnonzero(stacks), 2))
    for winner, loser in pairs:
        after = [x + (seat == winner) - (seat == loser) for seat, x in enumerate(stacks)]
        yield Fraction(1, len(pairs)), after


def near(expected, relative):
    return pytest.approx(expected, rel=relative, abs=0)


@pytest.mark.parametrize("row", REFERENCE, ids=lambda row: row["stack_1"])
def test_reference_values(row):
    stacks = [int(row[f"stack_{player}"]) for player in (1, 2, 3)]
    for order, chance in ruin_orders(stacks).chances.items():
        assert chance == near(float(row["out_{}{}{}".format(*order)]), 1e-14)
    for player, chances in zip((3, 2, 1), ruin_places(stacks[::-1]).chances, strict=True):
        assert chances[2] == near(float(row[f"first_out_{player}"]), 1e-14)


@pytest.mark.parametrize("stacks", [(1, 1, 1), (2, 1, 1), (1, 2, 2), (3, 1, 5), (4, 7, 3)])
def test_marching_gives_the_fractions_of_the_chain_built_from_the_rules(stacks):
    assert (
        ruin_orders(stacks, exact=True).chances
        == ruin_orders(stacks, model=one_chip, exact=True).chances
    )


@given(st.sampled_from([13, 30, 61]), st.data())
def test_digits_are_those_of_the_exact_fraction(total, data):
    a = data.draw(st.integers(1, total - 2))
    b = data.draw(st.integers(1, total - a - 1))
    found = ruin_orders((a, b, total - a - b), digits=60)
    exact = as_fraction(triangle(total).win_and_second(a, b))
    slip = abs(Fraction(found.chances[3, 2, 1]) - exact)
    assert slip <= found.uncertainty < 1e-60
    assert slip < exact / 10**59


@pytest.mark.parametrize("stacks", [(3000, 1, 1), (2, 1500, 1400), (40, 2800, 3), (1, 170, 2900)])
def test_the_expansion_agrees_with_the_plain_sum(stacks, monkeypatch):
    expanded = closed_form.order_chances(stacks, 30)
    monkeypatch.setattr(closed_form, "_PLAIN_TERMS", 10**6)
    plain = closed_form.order_chances(stacks, 36)
    assert expanded.expanded and not plain.expanded
    for order, chance in plain.chances.items():
        assert abs(expanded.chances[order] - chance) <= expanded.error < chance / 10**30


def test_the_rarest_ruin_matches_its_published_constant():
    total = 10**12 + 2
    with ctx.workdps(60):
        constant = (arb(1) / 3).gamma() ** 9 / (16 * arb.pi() ** 4)
        expected = Fraction(Decimal(constant.str(50, radius=False))) / total**3
    found = ruin_orders((total - 2, 1, 1), digits=45).chances[1, 2, 3]
    assert abs(Fraction(found) / expected - 1) < 1e-43


@pytest.mark.slow
@settings(max_examples=12)
@given(any_stack, any_stack, any_stack)
def test_each_chance_is_the_mean_of_its_six_neighbours(a, b, c):
    def u(a, b, c):
        if min(a, b, c) == 0:
            return Fraction(a, a + b) if c == 0 else 0
        return closed_form.order_chances((a, b, c), 40).chances[3, 2, 1]

    steps = [(1, -1, 0), (1, 0, -1), (0, 1, -1)]
    around = sum(u(a + s * x, b + s * y, c + s * z) for x, y, z in steps for s in (1, -1))
    assert abs(around / (6 * u(a, b, c)) - 1) < 1e-39


@pytest.mark.slow
@given(any_stack, any_stack, any_stack)
def test_the_quick_floats_are_within_their_error(a, b, c):
    # For the limit, this sets the series against the conformal map.
    for model, quick in (("tower", first_out), ("brownian", limit_first_out)):
        last = [row[2] for row in ruin_places((a, b, c), model=model).chances]
        assert quick((a, b, c)) == pytest.approx(last, abs=BOUND / 10, rel=0)


def test_fergusons_limit():
    leader, other, _ = ruin_places((2, 1, 1), model="brownian").chances
    assert leader[2] == pytest.approx(0.142154976126, abs=1e-12)
    assert (round(leader[1], 6), round(other[1], 6)) == (0.357845, 0.321077)
    assert ruin_places((0.5, 0.25, 0.25), model="brownian").chances[0] == leader


@pytest.mark.slow
@pytest.mark.parametrize(("total", "bet"), [(151, 2), (200, 7), (241, 20)])
def test_the_small_bet_limit_is_within_its_uncertainty_of_the_exact_chain(total, bet):
    states = all_states(total, 3, range(1, 3))
    states = states[:, np.sort(states, axis=0)[1] >= 4 * bet]
    exact = totals.whole_table(named_model("tower", bet), total, 3, 0).at(states)[:, 2]
    middle = np.sort(states, axis=0)[1] / bet
    worst = np.argsort(-np.abs(limit_first_out(states)[0] - exact) * middle**3)[:30]
    for index in [*worst, *random.Random(1).sample(range(len(exact)), 60)]:
        request = checked_request(states[:, index].tolist(), "tower", bet, error=0.1)
        found = equities(request, (1, 1))
        assert found.method == "small-bet limit"
        assert abs(1 - found.values[0, 0] - exact[index]) <= min(found.errors[0, 0], 0.02)


@pytest.mark.parametrize("stacks", [(101, 61, 31), (5, 170, 32), (1, 90, 90)])
def test_uneven_places_and_orders_say_how_right_they_are(stacks):
    found, exact = ruin_places(stacks, bet=7, error=0.1), ruin_places(stacks, bet=7, method="exact")
    assert found.method != exact.method == "exact chain"
    assert np.abs(np.subtract(found.chances, exact.chances)).max() <= found.uncertainty[0]
    found, exact = ruin_orders(stacks, bet=7, error=0.1), ruin_orders(stacks, bet=7, method="exact")
    assert found.chances == pytest.approx(exact.chances, abs=found.uncertainty, rel=0)
    assert ruin_places(stacks, bet=7, error=1e-9).method == "exact chain"


def test_a_bet_that_divides_the_stacks_only_changes_the_unit():
    assert ruin_places((5000, 3000, 1000), bet=1000) == ruin_places((5, 3, 1))


@pytest.mark.parametrize(
    "stacks", [(1, 1), (2, 2), (1, 4), (7, 11), (1, 1, 1), (2, 1, 1), (9, 4, 17)]
)
def test_duration_against_the_chain(stacks):
    found = ruin_duration(stacks, distribution=True)
    chain = ruin_duration(stacks, model=one_chip, distribution=True)
    assert (found.mean, found.variance) == pytest.approx((chain.mean, chain.variance), rel=1e-11)
    assert abs(len(found.distribution) - len(chain.distribution)) <= 1
    shared = min(len(found.distribution), len(chain.distribution))
    assert found.distribution[:shared] == near(chain.distribution[:shared], 1e-10)


def test_the_published_tail_of_the_duration():
    found = ruin_duration((10, 10, 10), distribution=True)
    assert (found.mean, found.variance) == (100, 4950)
    assert round(sum(found.distribution[311:]), 3) == 0.017


@pytest.mark.slow
@pytest.mark.parametrize("stacks", [(151, 150, 149), (70_001, 40_000)])
def test_uneven_duration_is_within_its_bound(stacks):
    found, chain = ruin_duration(stacks, bet=2), ruin_duration(stacks, bet=2, method="exact")
    assert (found.method, chain.method) == ("formula at stack/bet", "exact chain")
    assert abs(found.mean - chain.mean) <= found.uncertainty + chain.uncertainty
    assert abs(found.variance - chain.variance) <= found.variance_error < 1e-3 * chain.variance


@pytest.mark.parametrize(
    ("stacks", "options", "cause"),
    [
        ([5], {}, "at least two"),
        ("531", {}, "list of numbers"),
        ([5, 3, 0], {}, "more than 0"),
        ([5, 3, -1], {}, "negative"),
        ([5, 3, True], {}, "must be a number"),
        ([5, 3, float("nan")], {}, "finite"),
        ([5, 3, 1.5], {}, "whole numbers"),
        ([10**15, 3, 1], {}, "limited to"),
        ([5, 3, 1], {"bet": 0}, "more than 0"),
        ([5, 3, 1], {"model": "towr"}, "Did you mean tower"),
        ([5, 3, 1], {"model": "all-in", "bet": 2}, "leave out the bet"),
        ([5, 3, 1], {"digits": 0}, "number of digits"),
        ([5, 3, 1], {"digits": 5, "exact": True}, "not both"),
        ([5, 3, 1], {"model": "brownian", "exact": True}, "no exact fractions"),
        ([500, 300, 101], {"exact": True}, "Ask for digits"),
        ([500, 300, 101], {"digits": 5000}, "Ask for fewer"),
        ([5, 3, 1], {"error": 0}, "The error must be"),
    ],
)
def test_refusals(stacks, options, cause):
    with pytest.raises(InputError, match=cause):
        ruin_places(stacks, **options)
