import subprocess
import sys
from pathlib import Path

from PIL import Image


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
    assert cli.rows("dice", "2d6", "--exact")[5] == {"value": 7, "probability": "1/6"}
    assert cli.rows("dice", "ace-six-flat", "--summary")[0]["variance"] == 3.75
    assert cli.rows("dice", "d13", "--using", "d20", "--exact")[0]["mean_throws"] == "20/13"
    assert "not a die" in cli.refused("dice", "six")


def test_the_dice_experiment_is_seeded(cli):
    first, again, other = (cli.rows("dice", "d6", "--simulate", 1000, "--seed", s) for s in "112")
    assert first == again != other
    assert sum(row["count"] for row in first) == 1000


def test_plot_dice(cli):
    assert cli("plot", "dice", "ace-six-flat", "--output", "flat.png").code == 0
    assert cli("plot", "dice", "--die", "d500", "--output", "wide.svg").code == 0
    assert Image.open("flat.png").size == (960, 540)
    assert "d500: mean 250.5" in Path("wide.svg").read_text()
