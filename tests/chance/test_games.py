import random
from fractions import Fraction as F

import pytest
from hypothesis import given
from hypothesis import strategies as st

from oddsbase import InputError, game_bets, game_outcomes, red_and_black


def ways(game, cases):
    return {outcome: chance * cases for outcome, chance in game_outcomes(game).items()}


def test_poker_hands():
    assert ways("poker", 2_598_960) == {
        "straight_flush": 40,
        "four_of_a_kind": 624,
        "full_house": 3744,
        "flush": 5108,
        "straight": 10_200,
        "three_of_a_kind": 54_912,
        "two_pair": 123_552,
        "one_pair": 1_098_240,
        "high_card": 1_302_540,
    }
    assert list(ways("Poker dice", 7776).values()) == [6, 150, 300, 1200, 1800, 3600, 720]


def test_lottery_and_keno():
    assert ways("lottery", 13_983_816)["match_3"] == 246_820
    assert [ways("keno", 4108)[f"pick_3_match_{n}"] for n in range(4)] == [1711, 1770, 570, 57]


def test_switching_helps_only_if_the_host_knows():
    doors = game_outcomes("monty_hall")
    assert doors["knowing_host_switch_wins"] == F(2, 3)
    assert doors["blind_host_switch_wins"] == F(1, 2)


def test_the_edge_of_every_craps_bet():
    edges = {
        F(7, 495): "pass come",
        F(3, 220): "dont_pass dont_come",
        F(0): " ".join(f"odds_{n} lay_odds_{n}" for n in (4, 5, 6, 8, 9, 10)),
        F(1, 66): "place_6 place_8",
        F(1, 25): "place_5 place_9",
        F(1, 18): "field",
        F(1, 15): "place_4 place_10",
        F(1, 11): "big_6 big_8 hard_6 hard_8",
        F(1, 9): "hard_4 hard_10 any_craps three eleven",
        F(5, 36): "two twelve",
        F(1, 6): "any_seven",
    }
    expected = {name: edge for edge, names in edges.items() for name in names.split()}
    assert {name: -bet.mean for name, bet in game_bets("craps").items()} == expected


def test_craps_agrees_with_played_games():
    dice = random.Random(1)

    def ending():
        point = dice.randint(1, 6) + dice.randint(1, 6)
        if point in (7, 11, 2, 3, 12):
            return "natural" if point in (7, 11) else "craps"
        while (roll := dice.randint(1, 6) + dice.randint(1, 6)) not in (7, point):
            pass
        return f"point_{point}_{'made' if roll == point else 'missed'}"

    played, exact = [ending() for _ in range(20_000)], game_outcomes("craps")
    assert len(set(played)) == 14
    for name in set(played):
        assert abs(played.count(name) - 20_000 * exact[name]) < 4 * (20_000 * exact[name]) ** 0.5


def test_roulette():
    american = {name: bet.mean for name, bet in game_bets("roulette").items()}
    assert american.pop("five_number") == F(-3, 38)
    assert set(american.values()) == {F(-1, 19)}
    european = {name: bet.mean for name, bet in game_bets("roulette_european").items()}
    assert european == dict.fromkeys(american, F(-1, 37))
    assert ways("roulette", 38) == {"red": 18, "black": 18, "green": 2}


def test_chuck_a_luck_and_high_low():
    bet = game_bets("chuck-a-luck")["number"]
    assert (bet.mean, bet.variance) == (F(-17, 216), F(57815, 46656))
    assert [bet.mean for bet in game_bets("high_low").values()] == [F(-1, 6)] * 3


def test_an_unknown_game_or_one_with_no_payouts_is_refused():
    with pytest.raises(InputError, match="Did you mean poker"):
        game_outcomes("pokr")
    with pytest.raises(InputError, match="no standard payouts"):
        game_bets("keno")


def test_red_and_black_from_3_to_8():
    bold, timid = (red_and_black(3, 8, p="18/38", strategy=s) for s in ("bold", "timid"))
    assert (bold.win, bold.mean_games) == (F(2349, 6859), F(622, 361))
    assert (timid.win, timid.mean_games) == pytest.approx((0.280972, 14.292250), abs=1e-6)


@given(
    st.fractions(F(1, 50), F(49, 50), max_denominator=50), st.integers(0, 20), st.integers(1, 20)
)
def test_timid_play_has_the_closed_form(p, x, rest):
    a, r = x + rest, (1 - p) / p
    win = F(x, a) if r == 1 else (r**x - 1) / (r**a - 1)
    games = x * rest if r == 1 else (x - a * win) / (1 - 2 * p)
    timid = red_and_black(x, a, p=p, strategy="timid")
    assert (timid.win, timid.mean_games) == (win, games)


@given(st.integers(1, 20), st.integers(1, 20))
def test_bold_play_of_a_fair_or_certain_game(x, rest):
    assert red_and_black(x, x + rest, p=0.5, strategy="bold").win == F(x, x + rest)
    assert [red_and_black(x, x + rest, p=p, strategy="bold").win for p in (0, 1)] == [0, 1]


@pytest.mark.parametrize(
    "change",
    [
        {"fortune": 9},
        {"fortune": 1.5},
        {"target": 10**6},
        {"p": 2},
        {"p": 18 / 38, "target": 999},
        {"strategy": "rash"},
    ],
)
def test_bad_red_and_black_is_refused(change):
    with pytest.raises(InputError):
        red_and_black(**{"fortune": 3, "target": 8, "p": 0.4, "strategy": "bold"} | change)
