"""The lemmas and theorems of David's paper, against the chain built from the rules."""

from collections import Counter
from fractions import Fraction
from functools import cache

import numpy as np
import pytest

from oddsbase import InputError, position_chain
from oddsbase.ruin.chains.positions import multigraph

chain_of = cache(position_chain)
every_total = pytest.mark.parametrize("total", range(4, 19))


def playing(total):
    """The paper's non-terminal states."""
    return [s for s, kind in chain_of(total).paper_states.items() if kind != "terminal"]


def tau(total, state, after):
    """How many of the six bets take each position of one state to each of another."""
    chain = chain_of(total)
    return Counter({
        (start.stack, end.stack): 6 * chance
        for start, row in zip(chain.positions, chain.Q, strict=True)
        for end, chance in zip(chain.positions, row, strict=True)
        if chance and (start.state, end.state) == (state, after)
    })  # fmt: skip


def with_even_terminal(chain):
    """Q and r as the paper has them: reaching three equal stacks is worth a third."""
    Q, r = np.array(chain.Q), np.array(chain.r)
    return (Q, r) if chain.total % 3 else (Q[:-1, :-1], r[:-1] + Q[:-1, -1] / 3)


def test_example_1():
    chain = position_chain(4)
    assert chain.positions == ((2, (2, 1, 1)), (1, (2, 1, 1)))
    assert (6 * np.array(chain.Q)).tolist() == [[0, 2], [1, 1]]
    assert chain.r == (0, Fraction(1, 3))
    assert chain.p == (Fraction(1, 7), Fraction(3, 7))
    assert (14 * np.array(chain.N)).tolist() == [[15, 6], [3, 18]]
    assert chain.mean_rounds == (Fraction(3, 2),) * 2


def test_example_2():
    chain = chain_of(9)
    assert [p.stack for p in chain.positions] == [7, 6, 5, 4, 5, 4, 1, 2, 3, 1, 2, 3, 1, 1, 2, 3]
    assert playing(9) == [(7, 1, 1), (6, 2, 1), (5, 3, 1), (4, 4, 1), (5, 2, 2), (4, 3, 2)]
    assert [round(float(chain.p[i]), 6) for i in (2, 8, 13)] == [0.075227, 0.196310, 0.728463]


def test_example_2_prints_its_matrix_in_another_order_than_its_vector():
    printed = """
        020000000000000 111010000000000 010111000000000 001001001010000 022002000000000
        001111000010000 000000010001000 000000101101000 000100010110000 000000011011101
        000101001100001 000000110100100 000000000101011 000000000000202 000000000110111
    """
    printed_Q = np.array([list(map(int, row)) for row in printed.split()])
    printed_r = np.array([0, 0, 0, 0, 0, 1, 6, 0, 0, 1, 0, 6, 6, 6, 1])
    solved = np.linalg.solve(np.eye(15) - printed_Q / 6, printed_r / 18)
    assert round(solved[2], 4) == 0.0688
    # It numbers the 1 of (4, 4, 1) fourteenth, though the text lists it tenth.
    order = [*range(9), 10, 11, 12, 13, 9, 14]
    Q, r = with_even_terminal(chain_of(9))
    assert np.array_equal(6 * Q[order][:, order], printed_Q)
    printed_r[[9, 10]] = printed_r[[10, 9]]
    assert np.array_equal(18 * r[order], printed_r)


@every_total
def test_lemma_1_and_its_converse(total):
    for x, y, z in playing(total):
        near = chain_of(total).paper_states[x, y, z] == "near-terminal"
        assert near == (z == 1 or (x == y + 1 and z == y - 1))


@every_total
def test_lemma_2_and_its_converse(total):
    edges = multigraph(total)
    for state in playing(total):
        x, y, z = state
        twice = (y == x - 1 and z == y - 1) or state in [(x, x, x - 1), (x, x - 1, x - 1)]
        assert edges[state, state] == (2 if twice else y == x - 1 or z == y - 1)


@every_total
def test_lemma_3_and_the_layout(total):
    compass = {(0, 0), (1, 0), (-1, 0), (0, 1), (0, -1), (1, -1), (-1, 1)}
    for (before, after), count in multigraph(total).items():
        x, y, z = before
        assert (after[0] - x, after[2] - z) in compass
        if x != z and before != after:
            assert count == (2 if y in (x, z) else 1)


@every_total
def test_theorem_1_holds_once_its_first_two_cases_are_kept_to_loops(total):
    for state in playing(total):
        x, y, z = state
        for after in {b for a, b in multigraph(total) if a == state} & set(playing(total)):
            u, v, w = after
            if after == state:  # Remark 1
                images = [(x, z, y)] * (z == y - 1) + [(y, x, z)] * (y == x - 1)
                if y in (x, z):
                    images = [(y, x, z), (z, y, x)] if y == z else [(x, z, y), (z, y, x)]
            elif z == y:
                images = [(u, v, w), (u, w, v)]
            elif y == x:
                images = [(u, v, w), (v, u, w)]
            else:
                images = [(u, v, w)]
            seats = [state.index(stack) for stack in set(state)]
            expected = Counter((state[seat], image[seat]) for image in images for seat in seats)
            assert tau(total, state, after) == expected


def test_theorem_1_fails_as_worded():
    assert tau(9, (6, 2, 1), (5, 3, 1))[2, 1] == 0  # (i) says that y goes to w
    assert tau(9, (4, 3, 2), (5, 3, 1))[4, 3] == 0  # (ii) says that x goes to v
    assert tau(4, (2, 1, 1), (2, 1, 1))[2, 2] == 0  # (iii) says that x goes to u twice
    assert tau(5, (2, 2, 1), (2, 2, 1))[1, 1] == 0  # (iv) says that z goes to w twice


@every_total
def test_theorem_2_and_the_papers_system(total):
    chain = chain_of(total)
    Q, r = with_even_terminal(chain)
    for (stack, (x, y, z)), phi in zip(chain.positions, r, strict=False):
        assert phi == Fraction(stack == 1, 3) + Fraction(x - 1 == y == z + 1, 18)
    p = np.array(chain.p[: len(r)])
    assert (p - Q @ p == r).all()


@pytest.mark.parametrize("total", range(3, 14))
def test_one_matrix_serves_ruin_and_time(total):
    chain = chain_of(total)
    N, Q = np.array(chain.N), np.array(chain.Q)
    assert np.array_equal(N - Q @ N, np.eye(len(Q)))
    assert tuple(N @ chain.r) == chain.p
    formula = tuple(Fraction(3 * x * y * z, total) for _, (x, y, z) in chain.positions)
    assert tuple(N.sum(axis=1)) == chain.mean_rounds == formula
    chance = dict(zip(chain.positions, chain.p, strict=True))
    assert {sum(chance[stack, state] for stack in state) for _, state in chance} == {1}


@pytest.mark.parametrize("total", [2, -9, 4.0, "9", True, 46, 10**30])
def test_a_total_that_cannot_be_shown(total):
    with pytest.raises(InputError, match="total"):
        position_chain(total)
