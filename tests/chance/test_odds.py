from decimal import Decimal
from fractions import Fraction as F

import pytest
from hypothesis import given
from hypothesis import strategies as st

from oddsbase import InputError, convert_odds, evaluate_bet
from oddsbase.chance.odds import Odds

chances = st.fractions(0, 1, max_denominator=10**6)
sides = st.integers(1, 1000)


@pytest.mark.parametrize(
    "value",
    [
        *("0.35", "35%", " 35 % ", "7/20", "3.5e-1", 0.35, F(7, 20), Decimal("0.35")),
        *("13:7 against", "26 to 14 Against", "13-7 against", "13/7 against", "7:13 in favour"),
        *("7:13 for", "7-13 on", "+1300/7"),
    ],
)
def test_every_way_to_write_one_chance(value):
    odds = convert_odds(value)
    assert odds.probability == F(7, 20)
    assert (odds.odds_for, odds.odds_against) == ((7, 13), (13, 7))
    assert (odds.decimal, odds.american) == (F(20, 7), F(1300, 7))


@pytest.mark.parametrize(
    ("value", "probability"),
    [("-10000", F(100, 101)), ("+101", F(100, 201)), ("−110", F(11, 21)), (-110, F(11, 21))]
    + [(even, F(1, 2)) for even in ("+100", "-100", "evens", "1:1", (2, 2))],
)
def test_american_and_even_odds(value, probability):
    assert convert_odds(value).probability == probability


@given(chances.filter(lambda p: 0 < p < 1))
def test_each_form_reads_back(p):
    odds = Odds(p)
    forms = {"for": odds.odds_for, "against": odds.odds_against}
    forms |= {"probability": p, "decimal": odds.decimal, "american": odds.american}
    assert {convert_odds(value, form=form) for form, value in forms.items()} == {odds}


def test_the_impossible_and_the_certain():
    never, always = convert_odds("0"), convert_odds("1")
    assert (never.odds_for, never.decimal, never.american) == ((0, 1), None, None)
    assert (always.odds_for, always.decimal, always.american) == ((1, 0), 1, None)


@pytest.mark.parametrize(
    ("value", "readings"),
    [
        ("3", ["1/3 (--as decimal)", "1/4 (--as against)"]),
        ("3:1", ["3/4 (--as for)", "1/4 (--as against)"]),
        ("5/2", ["2/5 (--as decimal)", "2/7 (--as against)"]),
        ("150", ["2/5 (--as american)", "1/150 (--as decimal)"]),
    ],
)
def test_an_ambiguous_value_is_refused_with_its_readings(value, readings):
    with pytest.raises(InputError, match="ambiguous") as error:
        convert_odds(value)
    assert all(reading in str(error.value) for reading in readings)


@pytest.mark.parametrize(
    ("value", "form"),
    [
        *((bad, None) for bad in ("", "abc", "120%", "-5%", "+50", "-0.5", "0:0", "1/0", "1:2:3")),
        *((bad, None) for bad in (None, True, [1, 2], (), float("nan"), float("inf"), 1j)),
        *(("0.5", "decimal"), ("2", "probability"), ("3:1", "decimal"), ("35%", "against")),
        *(("3:1 against", "for"), ("-3:1", "for"), ("3", "malay")),
    ],
)
def test_nonsense_is_refused(value, form):
    with pytest.raises(InputError):
        convert_odds(value, form=form)


@given(sides, sides, sides, sides, sides)
def test_a_bet_has_the_textbook_mean_variance_and_verdict(a, b, n, m, k):
    bet = evaluate_bet(odds=f"{a}:{b}", pays=(n, m), stake=k)
    assert bet.winnings == ((-k, F(b, a + b)), (F(k * n, m), F(a, a + b)))
    assert bet.mean == k * F(a * n - b * m, m * (a + b))
    assert bet.variance == k**2 * F(a * b * (n + m) ** 2, m**2 * (a + b) ** 2)
    assert bet.verdict == ("fair" if a * n == b * m else "favorable" if a * n > b * m else "unfair")


def test_a_float_counts_as_written_so_a_fair_bet_is_fair():
    assert evaluate_bet(probability=0.1, pays="9:1").verdict == "fair"
    assert evaluate_bet(probability=1, pays="1:2").winnings == ((F(1, 2), 1),)


@pytest.mark.parametrize(
    "change",
    [
        *({"stake": stake} for stake in (0, -1, float("nan"), None)),
        *({"pays": pays} for pays in ("1:0", "0:1", "-11", "+50", "x", None)),
        *({"probability": probability} for probability in (None, 1.5)),
        {"odds": "1:1"},
    ],
)
def test_a_bad_bet_is_refused(change):
    with pytest.raises(InputError):
        evaluate_bet(**{"probability": 0.5, "pays": "1:1"} | change)


@pytest.mark.parametrize(
    ("price", "ratio"),
    [("+250", (5, 2)), (" -110", (10, 11)), (-110, (10, 11)), ("-1,250", (2, 25)), ("EVN", (1, 1))],
)
def test_a_signed_price_is_american_odds_in_a_bet(price, ratio):
    assert evaluate_bet(probability=0.3, pays=price) == evaluate_bet(probability=0.3, pays=ratio)
    assert evaluate_bet(odds=price, pays=ratio).verdict == "fair"
    assert convert_odds(price).odds_against == ratio


def test_the_other_readings_of_a_price():
    assert evaluate_bet(probability="30%", pays="+250").mean == F(1, 20)
    assert evaluate_bet(odds="37:1 against", pays=250).winnings[1] == (250, F(1, 38))
    assert convert_odds("+250", form="against").odds_against == (250, 1)
    assert convert_odds("3,50", form="decimal") == convert_odds("3.500", form="decimal")
    assert convert_odds("EVN", form="american").probability == F(1, 2)
