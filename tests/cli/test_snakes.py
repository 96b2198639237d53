from pathlib import Path
from xml.etree import ElementTree

import pytest
from PIL import Image
from pytest import approx

SMALL = ["--board", "empty", "--size", 12]
BUILD = ["build", "--no-prefect", "--max-total", 3]
QUERIES = ["surprising_positions", "cube_actions", "cube_rule_of_thumb", "cube_takes"]


def test_length(cli):
    (row,) = cli.rows("snakes", "length", "--from", 99, "--exact")
    assert row == {
        "square": 99,
        "mean_turns": "6",
        "sd_turns": approx(30**0.5),
        "median_turns": 4,
        "mode_turns": 1,
        "min_turns": 1,
        "mean_rolls": "6",
        "median_rolls": 4,
    }
    median = cli.rows("snakes", "length", "--rules", "ellis", "--quantile", "50%")
    assert median == [{"quantile": 0.5, "turns": 29, "rolls": 34}]
    assert len(cli.rows("snakes", "length", "--quantiles")) == 9
    first = cli.rows("snakes", "length", "--distribution")[0]
    assert first == {"turns": 7, "probability": approx(47 / 31104)}
    assert "rolls" in cli.rows("snakes", "length", "--distribution", "--rolls")[0]


def test_flags_change_single_rules(cli):
    spelled_out = ["--overshoot", "Bounce-Rest", "--again", 6, "--third-six", "square-1"]
    assert cli.rows("snakes", "length", *spelled_out) == cli.rows(
        "snakes", "length", "--rules", "ellis"
    )
    assert cli.rows("snakes", "length", "--rules", "sixes", "--again", "none") == cli.rows(
        "snakes", "length", "--rules", "bounce"
    )


def test_race_cube_wager_and_simulate(cli):
    first, second = cli.rows("snakes", "race", 65, 81)
    assert first == {"player": 1, "square": 65, "win": approx(0.611568123365833)}
    assert second["win"] == approx(1 - first["win"])
    (action,) = cli.rows("snakes", "cube", 86, 2, "--cube-value", 2)
    assert (action["verdict"], action["double_take"]) == ("Redouble, pass", approx(1.00877961))
    assert "taking would cost the opponent 0.0049" in cli("snakes", "cube", 86, 2).err
    assert cli.rows("snakes", "cube", 86, 2, "--cube-limit", 1)[0]["verdict"] == "Dead cube"
    bets = cli.rows("snakes", "wager", 75, 90)
    assert [(bet["roller"], bet["verdict"]) for bet in bets] == [(75, "favorable"), (90, "unfair")]
    played = cli.rows("snakes", "simulate", "--games", 1000, "--seed", 3)[0]
    assert played["exact"] == approx(39.2251223082349)
    assert abs(played["estimate"] - played["exact"]) < 4 * played["standard_error"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["length", "--die", "2d6"], "dead squares"),
        (["length", "--board", "milton-bradly"], "Did you mean milton-bradley"),
        (["length", "--rules", "."], "is a folder"),
        (["length", "--exact", "--distribution"], "Give one"),
        (["race", 4, 10], "ladder takes the counter up to 14"),
        (["race", 5, -3], "from 0 to 99"),
    ],
)
def test_refusals(cli, arguments, message):
    assert message in cli.refused("snakes", *arguments)


@pytest.mark.parametrize("name", ["board", "games", "length", "wins", "cube"])
def test_each_figure_takes_a_users_board(cli, name):
    Path("$a_{b$ <&>.csv").write_text("size,12\n3,9\n11,2\n")
    game = ["--board", "$a_{b$ <&>.csv", "--rules", "sixes"]
    assert cli("plot", f"snakes-{name}", *game, "--output", "a.svg").code == 0
    assert ElementTree.parse("a.svg").getroot().tag.endswith("svg")


def test_the_animation_has_a_frame_for_each_roll(cli):
    game = [*SMALL, "--die", "3:1", "--games", 2]
    assert cli("plot", "snakes-games", *game, "--output", "a.gif").code == 0
    with Image.open("a.gif") as animation:
        assert animation.n_frames == 2 * 5


def test_a_board_that_cannot_be_finished_is_drawn_but_not_played(cli):
    game = [*SMALL, "--die", "5:1"]
    assert cli("plot", "snakes-board", *game, "--output", "a.png").code == 0
    assert "can't be finished" in cli.refused("plot", "snakes-games", *game, "--output", "a.gif")


def test_a_users_game_in_the_dataset(cli):
    name, only = "Gran's [1] board; é", ["--only", "snakes_pairs"]
    tables = ["snakes_jumps", "snakes_games", "snakes_pairs", "snakes_cube"]
    build = [*BUILD, *(word for table in tables for word in ("--only", table))]
    board, rules = Path(f"{name}.csv"), Path("2024.toml")
    game = ["--board", board, "--rules", rules]
    board.write_text("size,20\n3,17\n18,2\n")
    rules.write_text('base = "sixes"\ncube_limit = 4\n')

    def stored_win(rules):
        rows = cli.rows("query", "cube_actions", f"board={name}", f"rules={rules}")
        return rows[0]["win"], rows[0]["no_double"]

    def solved_win(rules):
        (row,) = cli.rows("snakes", "cube", 0, 0, "--board", board, "--rules", rules)
        return approx((row["win"], row["no_double"]))

    assert cli(*build, *game, "--rules", "classic").code == 0
    for query in QUERIES:
        rows = cli.rows("query", query, f"board={name}", "rules=2024")
        assert rows or query == "cube_rule_of_thumb"  # on this board the rule is never wrong
    assert stored_win(2024) == solved_win(rules)
    assert not cli.rows(*build, *game)[0]["changed"]

    board.write_text("size,20\n3,16\n")
    assert cli(*BUILD, *only, *game).code == 0
    assert stored_win("classic") == solved_win("classic")
    assert cli.rows("sql", "SELECT to_square FROM snakes_jumps") == [{"to_square": 16}]

    assert cli(*build, *game, "--prune").code == 0
    assert cli.rows("sql", "SELECT rules FROM snakes_games") == [{"rules": "2024"}]
    assert "not built" in cli.refused("query", "cube_actions", f"board={name}")
    assert cli("verify").code == 0


def test_a_game_too_large_for_the_cube_table_says_so(cli):
    tables = ["--only", "snakes_pairs", "--only", "snakes_cube", "--only", "snakes_jumps"]
    assert cli(*BUILD, *tables, *SMALL, "--rules", "classic").code == 0
    Path("long.toml").write_text("size = 501")
    result = cli(*BUILD, *tables, "--board", "long.toml", "--rules", "classic")
    assert "snakes_cube leaves out long under classic" in result.err
    assert "too large" in cli.refused("query", "cube_actions", "board=long")
    assert cli.rows("sql", "FROM snakes_jumps") == []
