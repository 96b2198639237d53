"""An answer covers its printed digits, says what a sample missed, and gives advice that works."""

import csv
import re
from dataclasses import replace
from fractions import Fraction
from math import hypot
from pathlib import Path
from types import SimpleNamespace

import psutil
import pytest

import oddsbase
from oddsbase import InputError, ruin_orders, ruin_places
from oddsbase.ruin.choice import answer
from oddsbase.ruin.request import checked_request


def printed(cli, *words):
    return list(csv.DictReader(cli(*words, "--format", "csv").out.splitlines()))


@pytest.mark.parametrize("digits", [[], ["--digits", 5], ["--digits", 25]])
@pytest.mark.parametrize(
    "words",
    [
        "ruin 3 2 1 --orders",
        "ruin 11 2 6",
        "ruin 1 6",
        "ruin 3 2 1 5 --model icm --orders",
        "duration 4 2 1",
    ],
)
def test_a_bound_covers_the_printed_digits(cli, words, digits):
    truths = printed(cli, *words.split(), "--exact")
    for row, truth in zip(printed(cli, *words.split(), *digits), truths, strict=True):
        assert row["uncertainty_kind"] == "bound"
        names = [name for name in row if re.match("place_|probability|mean_rounds", name)]
        bound = Fraction(row["uncertainty"])
        assert max(abs(Fraction(row[name]) - Fraction(truth[name])) for name in names) <= bound
        assert bound <= max(Fraction(truth[name]) for name in names) / 10 ** (4 if digits else 15)


def test_a_bound_covers_the_float_itself():
    found, exact = ruin_orders((3, 2, 1)), ruin_orders((3, 2, 1), exact=True).chances
    for order, chance in found.chances.items():
        assert abs(Fraction(chance) - exact[order]) <= found.uncertainties[order]


@pytest.mark.slow
def test_a_place_that_no_game_reached_is_not_a_bare_zero(cli):
    words = ["ruin", 1, 259, 1, 1, "--error", 0.005]
    short, leader, *_ = cli.rows(*words)
    assert "place_4" in leader["unreached"].split()
    assert 3 / leader["games"] <= leader["unreached_below"] < 0.01
    assert short["unreached"] is None
    shown = cli(*words)
    assert "No game reached" in shown.err
    assert re.search(r"259 .* <0\.00\d+ ", shown.out)


@pytest.mark.slow
def test_a_sampled_certainty_is_not_a_bare_one(cli):
    words = ["ruin", 300, 200, 100, "--skill", "1/3/9", "--method", "sample"]
    for more in [], ["--orders"]:
        cells = cli(*words, *more).out.split("In every row")[0].split()
        assert any(cell.startswith(">0.99") for cell in cells)
        assert not {"0", "1.0000", "0.0000"} & set(cells)


@pytest.mark.slow
@pytest.mark.parametrize("words", ["ruin", "ruin --orders", "duration", "duration --by-winner"])
def test_a_sample_keeps_its_two_errors_apart(cli, words):
    rows = cli.rows(*words.split(), 9000, 7001, 5000, 3000, "--method", "sample", "--error", 0.02)
    for row in rows:
        assert min(row["standard_error"], row["bias_allowance"]) > 0
        parts = hypot(row["standard_error"], row["bias_allowance"])
        assert row["uncertainty"] == pytest.approx(parts)


@pytest.mark.slow
def test_the_exact_method_takes_four_towers_with_300_chips(cli):
    leader = cli.rows("ruin", 297, 1, 1, 1, "--method", "exact")[0]
    assert leader["method"] == "exact chain"
    # The published values at 100 and 200 chips fall like a power of the total.
    power = 3.047622700924e-9 / 5.78008523769e-11
    assert leader["place_4"] == pytest.approx(5.78008523769e-11 / power**0.58496, rel=1e-3)


def test_an_error_past_sampling_goes_to_a_slow_chain():
    request = checked_request((5, 4, 3, 2, 1), "tower", error=1e-9)
    assert answer(replace(request, quick_work=0)).method == "exact chain"


def test_a_chain_is_refused_where_memory_is_short(monkeypatch):
    monkeypatch.setattr(psutil, "virtual_memory", lambda: SimpleNamespace(available=5e8))
    with pytest.raises(InputError, match=r"746,225 states.* 1 GB.*the 0\.5 GB free"):
        ruin_places((297, 1, 1, 1), method="exact")


def test_the_default_error_holds_for_broken_bets():
    assert max(ruin_places((101, 13, 17), bet=6).uncertainty) <= 5e-4
    assert max(ruin_places((101, 43, 17), bet=6).uncertainty) <= 5e-4
    assert max(ruin_places((101, 43, 17), bet=6, error=0.1).uncertainty) > 5e-4


@pytest.mark.slow
def test_the_least_error_that_is_advised_is_met():
    with pytest.raises(InputError, match="least uncertainty") as refusal:
        ruin_places((4, 3, 2, 1), model="brownian", error=1e-9)
    assert "bet" not in str(refusal.value)
    advised = float(re.search(r"is (\S+)\. Ask", str(refusal.value))[1])
    assert max(ruin_places((4, 3, 2, 1), model="brownian", error=advised).uncertainty) <= advised


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("ruin 4 3 2 1 --model brownian --method exact", "no exact method"),
        ("ruin 4 3 2 1 --model icm --method sample", "never sampled"),
        ("deal 901 800 700 600 500 --prizes 5/3 --error 1e-7", "--model irm"),
        ("ruin 4 3 2 1 --exact --method sample", "no fractions"),
        ("ruin 4000 3000 2000 1001 --method exact", "multiples of it"),
        ("ruin 4000 3000 2000 1001 --method exact --model all-in", "to fewer chips"),
        ("ruin 5 3 1 --skill 1/x/2", "Write them like"),
        ("ruin 5 3 1 --skill 1/1,500/2", "Write them like"),
        ("duration 5 3 1 --by-winner --until first", "--until end"),
    ],
)
def test_refusals(cli, words, cause):
    assert cause in cli.refused(*words.split())


@pytest.mark.parametrize("skill", ["1/1.5/2", "2,3,4", " 1 1.5 2", "1 / 1,5 / 2"])
def test_the_command_prints_the_rows_of_the_python_result(cli, skill):
    found = oddsbase.ruin_places((5, 3, 1), skill=(1, 1.5, 2))
    assert cli.rows("ruin", 5, 3, 1, "--skill", skill) == found.to_polars().to_dicts()


def test_a_table_keeps_the_digits_of_a_tiny_chance(cli):
    assert "9.119589e-36" in cli("ruin", 999999999998, 1, 1).out
    assert "3.047622701e-09" in cli("ruin", 97, 1, 1, 1).out


@pytest.mark.parametrize("words", ["ruin", "ruin --orders", "duration", "duration --by-winner"])
def test_a_sample_says_when_it_stops_short_of_its_usual_error(cli, monkeypatch, words):
    table = *words.split(), 30, 20, 10, "--model", "uniform", "--method", "sample"
    assert "stopped short" not in cli(*table, "--error", 0.05).err
    monkeypatch.setattr("oddsbase.ruin.work.DEFAULT", 1)
    usual = 0.003 if "duration" in words else 0.0005
    assert f"stopped short of its usual error. To go on, give --error {usual}." in cli(*table).err


def test_the_means_bound_leaves_out_the_variances_rounding(cli):
    def bound(*words):
        return re.search(r"(\S+)\s+bound", cli("duration", *words).out)[1]

    assert bound(50_000, 30_000, 20_000) == "0"
    assert 3 <= float(bound(50_000, 30_000, 20_001, "--bet", 100)) <= 3.1


@pytest.mark.parametrize("more", [[], ["--model", "irm"], ["--compare"]])
def test_rounding_is_never_called_a_gain(cli, more):
    table = "deal", 12_000, 75_000, 6000, 16_000, "--prizes", "5000/3000/2000/1000", *more
    assert "ICM pays more than" in cli(*table).err
    assert "(+100" not in cli(*table, "--round-to", 100).err


def test_what_could_mean_two_things_is_refused(cli):
    assert "ambiguous" in cli.refused("bet", "--odds", "1:1", "--pays", "1:1", "--stake", "1.500")
    assert "like 35:1" in cli.refused("bet", "--odds", "1:1", "--pays", "10 for 1")
    Path("t.csv").write_text("stack_0,stack_1,stack_2\n5,3,1\n")
    assert "from 1" in cli.refused("deal", "--batch", "t.csv", "--prizes", "50/30")
    assert "Error: Writing" in cli.refused("deal", "--batch", "t.csv", "--output", "t.csv")
    with pytest.raises(InputError, match="read_results"):
        oddsbase.score_models("t.csv")
