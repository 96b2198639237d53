from fractions import Fraction
from itertools import islice

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from scipy.sparse import csr_array

from oddsbase.markov import dense, exact
from oddsbase.markov.graph import fewest_counted, leading_to, reachable


@st.composite
def chains(draw):
    """Rows of chances, the last of each being the exit's, which may be minute."""
    size = draw(st.integers(1, 6))
    rows = []
    for _ in range(size):
        weights = draw(st.lists(st.integers(0, 9), min_size=size, max_size=size))
        weights.append(Fraction(1, 10 ** draw(st.integers(0, 30))))
        rows.append([weight / sum(weights) for weight in weights])
    return rows


@given(chains())
def test_moments_keep_their_digits_however_slow_the_chain(rows):
    moves = [dict(enumerate(row[:-1])) for row in rows]
    means = [mean for (mean,) in exact.expected_rewards(moves, [[1]] * len(rows))]
    squares = exact.expected_rewards(moves, [[2 * mean - 1] for mean in means])
    variances = [float(square - mean**2) for (square,), mean in zip(squares, means, strict=True)]
    floats = np.array(rows, dtype=float)
    found = dense.expected_rewards(floats[:, :-1], floats[:, -1], np.ones(len(rows)))
    assert found == approx([float(mean) for mean in means], rel=1e-13)
    variance = dense.variance_of_steps(floats[:, :-1], floats[:, -1], found)
    assert variance == approx(variances, rel=1e-11)


def test_squaring_keeps_a_chance_of_exit_that_rounding_hides():
    moves, exits = np.array([[1 / 3, 2 / 3], [0.1, 0.9]]), np.full(2, 2.0**-80)
    leap = next(islice(dense.squarings(moves, exits), 80, None))
    assert leap.left == approx(np.exp(-1), rel=1e-13)


def steps_of(successors):
    states = range(len(successors))
    return csr_array([[0.5 * (j in row) for j in states] for row in successors])


def test_graph_searches():
    graph = steps_of([[1, 2], [3], [4], [], [3], [0]])
    assert reachable(graph, [2]) == {2, 3, 4}
    assert leading_to(graph, [2]) == {0, 2, 5}
    counted = np.array([True, True, False, True, False, True])
    assert fewest_counted(graph, 3, counted).tolist() == [1, 1, 0, 0, 0, 2]
    assert fewest_counted(graph, 2, counted).tolist() == [1, np.inf, 0, np.inf, np.inf, 2]


@given(st.lists(st.lists(st.integers(0, 11), max_size=2), min_size=12, max_size=12))
def test_the_states_that_lead_to_a_target(successors):
    graph = steps_of(successors)
    assert leading_to(graph, [0]) == {s for s in range(12) if 0 in reachable(graph, [s])}
