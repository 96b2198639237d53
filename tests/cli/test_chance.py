import subprocess
import sys
from pathlib import Path

import pytest
from PIL import Image

import oddsbase


def test_odds_prints_every_form(cli):
    assert cli.rows("odds", "35%") == [
        {
            "probability": 0.35,
            "odds_for": "7:13",
            "odds_against": "13:7",
            "decimal": 20 / 7,
            "american": 1300 / 7,
            "probability_exact": "7/20",
        }
    ]
    assert "+185.714" in cli("odds", "35%").out


def test_odds_are_typed_with_no_escaping(cli):
    assert cli.rows("odds", "-110", "--exact")[0]["probability"] == "11/21"
    assert cli.rows("odds", "+150")[0]["probability"] == 0.4
    assert cli.rows("odds", "3", "to", "1", "against")[0]["probability"] == 0.25
    assert cli.rows("odds", "3", "--as", "decimal")[0]["odds_against"] == "2:1"
    assert "ambiguous" in cli.refused("odds", "3")


def test_extreme_odds_have_an_answer(cli):
    assert cli.rows("odds", "0")[0]["decimal"] is None
    assert cli.rows("odds", "1e-400")[0]["decimal"] == "1" + "0" * 400


@pytest.mark.slow
def test_odds_loads_no_heavy_library():
    script = "import sys, oddsbase.cli.main as m; m.run(['odds', '35%']); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert "oddsbase.chance.odds" in loaded
    assert not {"numpy", "flint", "polars", "duckdb", "rich"} & set(loaded)


def test_bet(cli):
    roulette = "bet", "--odds", "1:37", "--pays", "35:1", "--stake", "10", "--exact"
    (row,) = cli.rows(*roulette)
    assert (row["mean"], row["verdict"], row["if_won"]) == ("-10/19", "unfair", "350")
    assert cli.rows(*roulette, "--distribution") == [
        {"winnings": "-10", "probability": "37/38"},
        {"winnings": "350", "probability": "1/38"},
    ]
    assert cli.rows("bet", "--probability", "60%", "--pays", "1:1")[0]["mean"] == 0.2
    assert "stake" in cli.refused(*roulette, "--stake", "-5")


def test_dice(cli):
    assert cli.rows("dice", "2d6", "--exact")[5]["probability"] == "1/6"
    assert cli.rows("dice", "ace-six-flat", "--summary")[0]["variance"] == 3.75
    assert cli.rows("dice", "d13", "--using", "d20", "--exact")[0]["mean_throws"] == "20/13"
    assert "not a die" in cli.refused("dice", "six")


def test_the_dice_experiment_is_seeded(cli):
    first, again, other = (cli.rows("dice", "d6", "--simulate", 1000, "--seed", s) for s in "112")
    assert first == again != other
    assert sum(row["count"] for row in first) == 1000


@pytest.mark.slow
def test_plot_dice(cli):
    assert cli("plot", "dice", "ace-six-flat", "--output", "flat.png").code == 0
    assert cli("plot", "dice", "--die", "d500", "--output", "wide.svg").code == 0
    assert Image.open("flat.png").size == (960, 540)
    assert "d500: mean 250.5" in Path("wide.svg").read_text()


@pytest.mark.parametrize(
    ("words", "said"),
    [
        ("odds 4/6", "as a probability. For a bookmaker's price, write `4/6 against`"),
        ("bet --odds 37:1 --pays 35:1", "a chance of 37/38. For odds against, write"),
        ("bet --odds -110 --pays 1:1", "American odds, a chance of 11/21"),
        ("bet --probability 0.5 --pays -110", "American odds, 10:11"),
        ("bet --probability 0.5 --pays 2.5", "as 2.5:1. For decimal odds, which include the stake"),
    ],
)
def test_a_reading_with_a_rival_is_named(cli, words, said):
    assert said in cli(*words.split()).err


def test_the_chances_of_at_most_and_at_least(cli):
    ten = cli.rows("dice", "2d6", "--exact")[8]
    assert ten == {"value": 10, "probability": "1/12", "at_most": "11/12", "at_least": "1/6"}


@pytest.mark.parametrize(
    ("words", "result"),
    [
        ("odds 35%", lambda: oddsbase.convert_odds("35%")),
        ("bet --odds 1:2 --pays 3:1", lambda: oddsbase.evaluate_bet(odds="1:2", pays="3:1")),
        ("dice 2d6", lambda: oddsbase.Die.parse("2d6")),
        ("dice d5 --using d6 --simulate 50", lambda: oddsbase.simulate_die("d5", 50, using="d6")),
    ],
)
def test_python_gives_the_rows_that_are_printed(cli, words, result):
    assert result().to_polars().to_dicts() == cli.rows(*words.split())
