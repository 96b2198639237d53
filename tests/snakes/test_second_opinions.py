"""Every kind of rule, against the simulation and against a player written apart from the solver."""

from collections import Counter
from fractions import Fraction
from itertools import product

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from pytest import approx

import oddsbase
from oddsbase.snakes.cube import cube_states
from oddsbase.snakes.turns import turns_of

THIRD_SIXES = ["ordinary", "square-1", "square-1-climb", "start", "cancel"]
OVERSHOOTS = ["stay", "win", "bounce", "bounce-rest"]


@pytest.mark.parametrize(
    "rules",
    [
        *({"overshoot": overshoot} for overshoot in OVERSHOOTS),
        *({"again": "5,6", "third_six": third_six} for third_six in THIRD_SIXES),
        {"die": "2d6", "overshoot": "bounce"},
        {"die": "0:1,1:5,4:2"},
        {"enter": "1,6"},
        {"enter": 6, "entry": "first-square", "again": 6},
        {"start": 1},
        {"board": {3: 20, 20: 50, 70: 3}, "chained": True},
    ],
    ids=str,
)
def test_played_games_agree_with_the_solvers(rules):
    found = oddsbase.snakes_simulate(oddsbase.snakes_game(**rules), games=20_000, against=[10, 30])
    assert len(found) == 8
    assert max(abs(estimate.z) for estimate in found) < 4


def test_standard_errors_and_seeds():
    game = oddsbase.snakes_game()
    first, same, other = (oddsbase.snakes_simulate(game, games=70_000, seed=s) for s in (1, 1, 2))
    assert first == same != other
    assert first[0].standard_error == approx(25.2249571 / 70_000**0.5, rel=0.03)


def one_turn(game, began):
    """The chance of each (square, rolls) with which a turn ends, by trying every run of rolls."""
    rules, goal, jumps = game.rules, game.board.size, dict(game.board.jumps)

    def jump(square):
        while rules.chained and jumps.get(square) in jumps:
            square = jumps[square]
        return jumps.get(square, square)

    def move(square, roll):
        if square == rules.start and rules.enter and roll not in rules.enter:
            return square
        past = square + roll - goal
        if past <= 0:
            return jump(square + roll)
        return dict(zip(OVERSHOOTS, [square, goal, jump(goal - past), goal - past], strict=True))[
            rules.overshoot
        ]

    ends, rolling = Counter(), {began: 1.0}
    for count in range(1, 70):
        later = Counter()
        for (square, so_far), (roll, chance) in product(rolling.items(), rules.die.faces):
            goes_again, weight = roll in rules.again, so_far * float(chance)
            if goes_again and count == 3 and rules.third_six != "ordinary":
                sent = dict(zip(THIRD_SIXES[1:], [1, jump(1), rules.start, began], strict=True))
                ends[sent[rules.third_six], count] += weight
            elif goes_again and move(square, roll) != goal:
                later[move(square, roll)] += weight
            else:
                ends[move(square, roll), count] += weight
        rolling = later
    return ends


@st.composite
def small_games(draw):
    size = draw(st.integers(6, 12))
    jumps = draw(st.dictionaries(st.integers(1, size - 1), st.integers(1, size), max_size=4))
    again = draw(st.sampled_from([(), (3,), (1,)]))
    try:
        game = oddsbase.snakes_game(
            {begin: end for begin, end in jumps.items() if begin != end},
            size=size,
            die=draw(st.sampled_from(["d3", "d4", "1:2,2:1,3:2"])),
            overshoot=draw(st.sampled_from(OVERSHOOTS)),
            again=again,
            third_six=draw(st.sampled_from(THIRD_SIXES)) if again else None,
            enter=draw(st.sampled_from([(), (3,), (1, 2)])),
            start=draw(st.integers(0, 2)),
            chained=draw(st.booleans()),
            cube_limit=draw(st.sampled_from([1, 2, 8])),
        )
        assume(oddsbase.snakes_length(game).mean_turns < 40)
    except oddsbase.InputError:
        assume(False)
    return game


def plain_chain(game):
    squares = turns_of(game).squares
    moves, rolls = np.zeros((len(squares), len(squares) + 1)), np.zeros(len(squares))
    for row, square in enumerate(squares):
        for (end, count), chance in one_turn(game, square).items():
            moves[row, [*squares, game.board.size].index(end)] += chance
            rolls[row] += count * chance
    return squares, moves[:, :-1], moves[:, -1], rolls


@given(small_games())
@settings(max_examples=100)
def test_lengths_and_wins_against_plain_linear_systems(game):
    squares, moves, finish, rolls = plain_chain(game)
    size, start = len(squares), squares.index(game.rules.start)
    visits = np.linalg.inv(np.eye(size) - moves)
    means = visits.sum(axis=1)
    for exact in False, True:
        length = oddsbase.snakes_length(game, exact=exact)
        assert isinstance(length.mean_rolls, Fraction) == exact
        assert float(length.mean_turns) == approx(means[start], rel=1e-11)
        assert float(length.mean_rolls) == approx((visits @ rolls)[start], rel=1e-11)
    assert length.sd_turns**2 == approx((visits @ (2 * means - 1) - means**2)[start], abs=1e-9)
    for unit in "turns", "rolls":
        chances = oddsbase.snakes_distribution(game, unit=unit)
        mean = sum(count * chance for count, chance in chances.items())
        assert mean == approx(float(getattr(length, f"mean_{unit}")), rel=1e-11)
        half = np.cumsum(list(chances.values())).searchsorted(0.5 - 1e-12)
        assert getattr(length, f"median_{unit}") == list(chances)[half]
    chances = oddsbase.snakes_distribution(game)
    assert length.min_turns == min(chances)
    assert length.mode_turns == max(chances, key=lambda count: round(chances[count], 12))

    both_move = np.eye(size**2) - np.kron(moves, moves)
    wins = np.linalg.solve(both_move, finish.repeat(size))
    assert list(oddsbase.snakes_pairs(game).values()) == approx(wins, abs=1e-11)
    assert oddsbase.snakes_race(game, [squares[0], squares[-1]])[0] == approx(wins[size - 1])


@given(small_games())
def test_the_cube_against_backward_induction(game):
    squares, moves, finish, _ = plain_chain(game)
    found = {(state.value, state.owner): state for state in cube_states(turns_of(game))}
    other_side = {"centre": "centre", "roller": "opponent", "opponent": "roller"}
    equity = dict.fromkeys(found, np.zeros((len(squares), len(squares))))
    for _ in range(1500):
        rolled = {(v, o): finish[:, None] - moves @ equity[v, other_side[o]].T for v, o in found}
        for (value, owner), no_double in rolled.items():
            equity[value, owner] = no_double
            if owner != "opponent" and value < game.rules.cube_limit:
                doubled = np.minimum(2 * rolled[2 * value, "opponent"], 1)
                equity[value, owner] = np.maximum(no_double, doubled)
    for key, state in found.items():
        assert state.no_double == approx(rolled[key], abs=1e-10)


@pytest.mark.parametrize("rules", ["classic", "ellis"])
def test_the_cube_of_a_large_board_meets_its_equations(rules):
    jumps = {square: square * 37 % 290 for square in range(7, 290, 17)}
    turns = turns_of(oddsbase.snakes_game(jumps, rules, size=300, cube_limit=4))
    found = {(state.value, state.owner): state for state in cube_states(turns)}
    other_side = {"centre": "centre", "roller": "opponent", "opponent": "roller"}
    for (value, owner), state in found.items():
        equity = found[value, other_side[owner]].no_double
        if owner != "roller" and value < 4:
            equity = np.maximum(equity, np.minimum(2 * found[2 * value, "opponent"].no_double, 1))
        rolled = turns.finish[:, None] - turns.moves @ equity.T
        assert np.abs(state.no_double - rolled).max() < 1e-13
