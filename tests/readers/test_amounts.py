from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from oddsbase import InputError
from oddsbase.readers.amounts import parse_amount, parse_prizes, typed_amounts


@pytest.mark.parametrize(
    "text",
    [
        *("67.6M", "67.6m", "67,6M", "67,600k", "67,600,000", "67.600.000", "67 600 000", "6.76e7"),
        *("67\u202f600\u202f000", "67'600'000", "6,76,00,000", "$67,600,000.00", "67.600.000,00 €"),
        *("67.6 million", "0.0676bn", "67600000.0", "67_600_000", "67.6M chips"),
    ],
)
def test_one_amount_however_it_is_typed(text):
    assert parse_amount(text, "stack") == 67_600_000


@given(st.integers(0, 10**14), st.sampled_from([",.", ".,", " ,", "'."]))
def test_grouped_money(cents, marks):
    text = f"{cents // 100:,}.{cents % 100:02}".translate(str.maketrans(",.", marks))
    assert parse_amount(text, "prize") == Fraction(cents, 100)


@pytest.mark.parametrize(
    "text", ["", "abc", "nan", "1,23,4", "1.2.3", "5%", "25bb", "1e999", "9" * 99]
)
def test_what_is_not_an_amount(text):
    with pytest.raises(InputError, match="is not a stack"):
        parse_amount(text, "stack")


def test_a_point_before_three_digits_is_read_from_the_other_amounts():
    assert typed_amounts(["1.500", "2.000.000"], "stack") == [1500, 2_000_000]
    assert typed_amounts(["1.500", "2.5"], "stack") == [1.5, 2.5]
    with pytest.raises(InputError, match=r"Write 1500 if .* or 1\.5000 if"):
        typed_amounts(["1.500", "900"], "stack")


@pytest.mark.parametrize(
    ("text", "amounts"),
    [
        *((text, [50, 30, 20]) for text in ("50/30/20", "50,30,20", "50 30 20", "50, 30, 20")),
        *((text, [50, 30, 20]) for text in ("50% 30% 20%", "50 % 30 % 20 %", "$50,$30,$20")),
        *((text, [10_000, 6000]) for text in ("$10,000/$6,000", "$10,000, $6,000", "10k,6k")),
        *((text, [10_000, 6000]) for text in ("10000,6000", "10 000 € / 6 000 €", "$ 10k $ 6k")),
        ("10,000", [10_000]),
        ("$1,500", [1500]),
        ("100,76,0", [100, 76, 0]),
        ("228,142.5,85.5", [228, 142.5, 85.5]),
    ],
)
def test_prize_lists(text, amounts):
    assert parse_prizes(text).amounts == amounts


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("500,300,200", "Write 500/300/200"),
        ("10,000,6,000", "Use slashes"),
        ("50%/30/20", "every prize as a percentage"),
        ("50/-30", "negative"),
        *((text, "single quotes") for text in ("0,000", "0,000/,000", "0/0/0", "0M/M/M", "//")),
        *((text, "single quotes") for text in ("0,500", "0000/000", "0,000,,000")),
    ],
)
def test_prize_lists_that_are_refused(text, cause):
    with pytest.raises(InputError, match=cause):
        parse_prizes(text)
