import csv
from fractions import Fraction
from itertools import permutations
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from scipy.sparse.linalg import splu

from oddsbase import ruin_orders
from oddsbase.markov.exact import expected_rewards
from oddsbase.ruin.formulas.strip import order_chances, win_and_second
from oddsbase.ruin.formulas.triangle import ORDERS, sorted_states
from oddsbase.tables.tower3 import state_count

# Computed apart from this project's code, in 50-digit arithmetic. The last row is past any table.
REFERENCE = list(csv.DictReader(Path(__file__).with_name("tower3_reference.csv").open()))[:-1]


def plain_system(total):
    """The chain as the rules give it, for the event that c goes out first and a wins."""
    states = [(a, b, total - a - b) for a in range(1, total) for b in range(1, total - a)]
    index = {state: i for i, state in enumerate(states)}
    moves, rewards = [{} for _ in states], [Fraction(0)] * len(states)
    for i, state in enumerate(states):
        for winner, loser in permutations(range(3), 2):
            after = tuple(s + (k == winner) - (k == loser) for k, s in enumerate(state))
            if after in index:
                moves[i][index[after]] = Fraction(1, 6)
            elif after[2] == 0:
                rewards[i] += Fraction(after[0], 6 * total)
    return states, moves, rewards


@pytest.mark.parametrize("total", range(3, 22))
def test_matches_fractions_from_the_plain_linear_system(total):
    states, moves, rewards = plain_system(total)
    exact = expected_rewards(moves, [[reward] for reward in rewards])
    u = win_and_second(total)
    for (a, b, _), (truth,) in zip(states, exact, strict=True):
        assert abs(Fraction(u[a, b]) / truth - 1) < 1e-13


@pytest.mark.slow
# Totals on either side of where interpolation and a new block begin, with quick and slow FFTs.
@pytest.mark.parametrize("total", [63, 64, 192, 193, 194, 195, 224, 226, 318])
def test_every_state_matches_a_refined_sparse_solve(total):
    states, moves, rewards = plain_system(total)
    rows, columns = zip(*((i, j) for i, row in enumerate(moves) for j in row), strict=True)
    system = 6 * sparse.eye(len(states)) - sparse.csc_array((np.ones(len(rows)), (rows, columns)))
    known = np.array([np.longdouble(int(6 * total * reward)) for reward in rewards]) / total
    factors = splu(system.tocsc(), permc_spec="MMD_AT_PLUS_A")
    truth = factors.solve(known.astype(float)).astype(np.longdouble)
    truth += factors.solve((known - system.astype(np.longdouble) @ truth).astype(float))
    a, b, _ = np.array(states).T
    assert np.abs(win_and_second(total)[a, b] / truth - 1).max() < 1e-12


@pytest.mark.parametrize("row", REFERENCE, ids=lambda row: "-".join(list(row.values())[:3]))
def test_matches_the_reference_values(row):
    state = np.array([[int(row[f"stack_{player}"])] for player in (1, 2, 3)])
    expected = [float(row["out_{}{}{}".format(*order)]) for order in ORDERS]
    np.testing.assert_allclose(order_chances(state.sum(), state)[:, 0], expected, rtol=1e-11)


@pytest.mark.slow
@pytest.mark.parametrize("total", [715, 721, 733, 922, 982, 997, 1000, 2999])
def test_the_worst_placed_states_match_ball_arithmetic(total):
    """The terms cancel most at the tip, and beside a side just outside each corner solved again."""
    u = win_and_second(total)
    for a, b in [(1, 1), (1, total // 3), (total // 3, 1), (1, total // 9)]:
        truth = ruin_orders([a, b, total - a - b]).chances[3, 2, 1]
        assert abs(u[a, b] / truth - 1) < 5e-12


@pytest.mark.slow
@given(st.integers(3, 700))
def test_the_game_is_fair_from_every_state(total):
    states = sorted_states(total)
    chances = order_chances(total, states)
    for player in (1, 2, 3):
        wins = chances[[order[-1] == player for order in ORDERS]].sum(axis=0)
        np.testing.assert_allclose(wins, states[player - 1] / total, rtol=1e-11)


@pytest.mark.parametrize("total", range(3, 40))
def test_lists_each_sorted_state_once_in_order(total):
    expected = [
        (a, b, total - a - b) for a in range(total) for b in range(a + 1) if b >= total - a - b >= 1
    ]
    assert list(map(tuple, sorted_states(total).T)) == expected
    assert state_count(total) == len(expected)
