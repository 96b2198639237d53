from collections import Counter
from fractions import Fraction as F
from itertools import product
from math import prod

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import chisquare

from oddsbase import Die, InputError, mean_throws, simulate_die

weighted_dice = st.dictionaries(st.integers(-9, 9), st.integers(1, 9), min_size=1, max_size=4).map(
    Die.weighted
)


def test_platonic_dice_are_fair():
    names = "tetrahedron", "cube", "Octahedron", "dodecahedron", "icosahedron"
    for name, sides in zip(names, (4, 6, 8, 12, 20), strict=True):
        assert Die.parse(name).faces == tuple((n, F(1, sides)) for n in range(1, sides + 1))


@pytest.mark.parametrize(
    ("name", "short_axis", "variance"),
    [
        ("ace-six-flat", {1, 6}, F(15, 4)),
        ("Two five flat", {2, 5}, F(11, 4)),
        ("three_four_flat", {3, 4}, F(9, 4)),
    ],
)
def test_flat_dice(name, short_axis, variance):
    die = Die.parse(name)
    assert dict(die.faces) == {n: F(1, 4 if n in short_axis else 8) for n in range(1, 7)}
    assert (die.mean, die.variance) == (F(7, 2), variance)


def test_a_backgammon_roll_averages_49_sixths():
    assert Die.parse("backgammon").mean == F(49, 6)


@given(st.lists(weighted_dice, min_size=2, max_size=3))
def test_a_sum_is_what_listing_every_throw_gives(dice):
    expected = Counter()
    for throw in product(*(die.faces for die in dice)):
        expected[sum(value for value, _ in throw)] += prod(chance for _, chance in throw)
    total = sum(dice[1:], dice[0])
    assert dict(total.faces) == expected
    assert Die.parse(total.name) == total


@pytest.mark.parametrize(
    ("typed", "name"),
    [
        *(("1D6", "d6"), (" 2 d6 ", "2d6"), ("2d6 - 1 + d4", "2d6-1+d4"), ("3*cube", "3d6")),
        *(("1: 5; 2: 1", "1:5,2:1"), ("2:25% 1:.75", "1:3/4,2:1/4"), ("1:1e-1,2:1", "1:1/10,2:1")),
        ("2 ace-six-flat", "2xace-six-flat"),
    ],
)
def test_dice_as_people_type_them(typed, name):
    assert Die.parse(typed).name == name
    assert Die.parse(typed) == Die.parse(name)


def test_the_mean_of_a_large_sum():
    assert Die.parse("100d20+5").mean == 1055


@pytest.mark.parametrize(
    "text",
    [
        *("", "6", "d0", "0d6", "d", "d6+", "d-6", "d2.5", "loaded", "1:0", "1:-1,2:3", "1:1,1:2"),
        *("1.5:1", "d100001", "1001d2", "999d1000", "1000d100", "99999999999:1", "d" + "9" * 5000),
        *("2x1:1,999999999:1", "d6+" * 2000 + "d6", None, 6),
    ],
)
@pytest.mark.slow
def test_a_bad_or_huge_die_is_refused(text):
    with pytest.raises(InputError):
        Die.parse(text)


@pytest.mark.parametrize("faces", [(), ((1, F(1, 2)),), ((2, F(1, 2)), (1, F(1, 2))), ((1, 1.0),)])
def test_faces_that_are_no_distribution_are_refused(faces):
    with pytest.raises(InputError):
        Die(faces, "bad")


def test_the_quantile_function_steps_at_the_cumulative_chances():
    die = Die.parse("ace-six-flat")
    assert [die.quantile(u) for u in (0, "1/4", 0.26, "3/4", 0.76, 1)] == [1, 1, 2, 5, 6, 6]


@pytest.mark.parametrize(("text", "method"), [("d6", "ceiling"), ("2d6", "quantile")])
def test_each_throw_is_the_quantile_of_its_random_number(text, method):
    die = Die.parse(text)
    throws = simulate_die(die, 500, seed=3)
    uniforms = 1 - np.random.default_rng(3).random(500)
    assert throws.method == method
    assert throws.counts == Counter(die.quantile(F(u)) for u in uniforms)


def test_rejection_ignores_the_high_throws():
    thrown = iter(np.ceil(20 * (1 - np.random.default_rng(5).random(2000))))
    counts, throws = Counter(), 0
    while counts.total() < 1000:
        throws += 1
        if (score := next(thrown)) <= 13:
            counts[score] += 1
    simulated = simulate_die("d13", 1000, using="d20", seed=5)
    assert (simulated.counts, simulated.throws) == (counts, throws)


@pytest.mark.parametrize(
    ("die", "using", "mean"), [("d13", "d20", F(20, 13)), ("d20", "d6", F(18, 5)), ("d8", "d2", 3)]
)
def test_rejection_is_fair_and_takes_the_mean_number_of_throws(die, using, mean):
    throws = simulate_die(die, 400_000, using=using)
    assert mean_throws(die, using=using) == mean
    assert sum(throws.counts.values()) == 400_000
    assert chisquare(list(throws.counts.values())).pvalue > 0.001
    assert throws.throws / 400_000 == pytest.approx(mean, rel=0.005)


@pytest.mark.parametrize(
    "options",
    [
        *({"runs": runs} for runs in (0, 10**10, 2.5, True)),
        *({"method": method} for method in ("rejection", "luck")),
        *({"using": using} for using in ("2d6", "d1")),
        {"seed": -1},
        {"die": "2d6", "method": "ceiling"},
        {"die": "d2", "using": "d10000", "runs": 10**6},
    ],
)
def test_a_bad_simulation_is_refused(options):
    with pytest.raises(InputError):
        simulate_die(**{"die": "d6"} | options)


def thrown(faces, count, score):
    return Counter(score(sorted(throw)) for throw in product(faces, repeat=count))


@pytest.mark.parametrize(
    ("text", "ways"),
    [
        ("d%", Counter(range(1, 101))),
        ("4dF", thrown([-1, 0, 1], 4, sum)),
        ("3xcoin", thrown([0, 1], 3, sum)),
        *((x, thrown(range(1, 7), 4, lambda t: sum(t[1:]))) for x in ("4d6kh3", "4d6k3", "4d6dl")),
        ("2d20kl1", thrown(range(1, 21), 2, min)),
        ("2d20kh + 5", thrown(range(1, 21), 2, lambda t: max(t) + 5)),
        ("d6-d6", Counter(a - b for a, b in product(range(6), repeat=2))),
        ("d4 - 2d3 - 1", Counter(a - b - c - 2 for a, b, c in product(range(4), *[range(3)] * 2))),
        ("coin-[1,1,5]", Counter(a - b for a, b in product([0, 1], [1, 1, 5]))),
        *((x, {-1: 1, 1: 2}) for x in ("1,1,-1", "1 1 -1", "[1, -1, 1]", "d{-1,1,1}")),
    ],
)
def test_notation_against_every_throw(text, ways):
    die = Die.parse(text)
    assert die == Die.weighted(ways) == Die.parse(die.name)


@given(st.lists(st.integers(-4, 9), min_size=2, max_size=4), st.integers(1, 4), st.integers(1, 4))
def test_kept_dice_against_every_throw(faces, kept, dropped):
    count = min(kept + dropped, 5)
    highest = Die.weighted(thrown(faces, count, lambda t: sum(t[-kept:])))
    lowest = Die.weighted(thrown(faces, count, lambda t: sum(t[:kept])))
    assert Die.parse(f"{count}x{faces}kh{kept}") == highest
    assert Die.parse(f"{count}x{faces}kl{kept}") == lowest


@pytest.mark.parametrize("text", ["2d6kh3", "2d6kh0", "1,000", "1,2:3", "200d6kh3", "9d9999kh5"])
def test_bad_notation_is_refused(text):
    with pytest.raises(InputError):
        Die.parse(text)
