"""The compiled sampler against formulas, chains and a plain simulation."""

import subprocess
import sys
from dataclasses import replace
from itertools import combinations
from math import hypot

import numpy as np
import pytest

from oddsbase import ruin_places
from oddsbase.ruin.rules import MODELS, TOWER
from oddsbase.ruin.sampled.lengths import sample_rounds, sample_rounds_by_winner
from oddsbase.ruin.sampled.sampling import sample_payoffs

pytestmark = pytest.mark.slow


def test_a_field_of_twelve_against_plain_play():
    stacks, games, rng = (9, 7, 6, 5, 4, 3, 3, 2, 2, 1, 1, 1), 4000, np.random.default_rng(1)
    prizes = np.array([30, 22, 16, 12, 9, 7, 4, 0, 0, 0, 0, 0]) / 100
    chips, won = np.tile(stacks, (games, 1)), np.zeros((games, 12))
    while len(rows := np.flatnonzero((left := np.count_nonzero(chips, axis=1)) > 3)):
        winner, loser = np.argsort(rng.random((len(rows), 12)) + (chips[rows] == 0))[:, :2].T
        chips[rows, winner] += 1
        chips[rows, loser] -= 1
        won[rows, loser] = prizes[left[rows] - 1] * (chips[rows, loser] == 0)
    last = {}
    for game, row in enumerate(chips):
        three = tuple(row[row > 0].tolist())
        last[three] = last.get(three) or ruin_places(three).chances
        won[game, row > 0] = last[three] @ prizes[:3]
    found = sample_payoffs(TOWER, stacks, prizes[:, None], 2e-4, 0)
    spread = np.hypot(won.std(axis=0) / games**0.5, found.errors[:, 0])
    assert np.abs((found.values[:, 0] - won.mean(axis=0)) / spread).max() < 3.5


@pytest.mark.parametrize("stacks", [(3, 2, 1), (20, 3, 2, 2)])
def test_strides_reach_the_limit(stacks):
    found = sample_payoffs(MODELS["brownian"], stacks, np.eye(len(stacks)), 5e-4, 0)
    exact = ruin_places(stacks, model="brownian").chances
    assert np.abs((found.values - exact) / found.errors).max() < 3.5
    assert (found.reached[:, 2:].sum(axis=0) == found.games).all()


def test_centric_strides_against_the_chain():
    stacks = (130, 70, 100)
    found = sample_payoffs(MODELS["centric"], stacks, np.eye(3), 1e-3, 0)
    exact = ruin_places(stacks, model="centric").chances
    assert found.allowance > 0
    assert np.abs((found.values - exact) / found.errors).max() < 3.5


@pytest.mark.parametrize(
    ("stacks", "skill"), [((5, 3, 1), (2, 3, 4)), ((130, 90, 80), (100, 101, 101))]
)
def test_skill_in_rounds_and_in_leaps(stacks, skill):
    found = sample_payoffs(replace(TOWER, skill=skill), stacks, np.eye(3), 4e-3, 0)
    exact = ruin_places(stacks, skill=skill, method="exact").chances
    assert found.allowance == 0
    assert np.abs((found.values - exact) / found.errors).max() < 3.5


def test_what_no_game_reached_is_counted():
    found = sample_payoffs(TOWER, (10**6, 1, 1, 1), np.eye(4), 0.01, 0)
    assert found.reached[0].tolist() == [found.games, found.games, 0, 0]


@pytest.mark.parametrize("stacks", [(5, 3, 1), (9000, 5000, 700, 40), (10**7, 3, 2)])
def test_the_whole_game_lasts_the_sum_of_the_pairs_products(stacks):
    found = sample_rounds(TOWER, stacks, 0.02, 0, to_end=True)
    error = hypot(found.standard_error, found.allowance)
    assert abs(found.mean - sum(a * b for a, b in combinations(stacks, 2))) < 3.5 * error
    assert error <= 0.02 * found.mean


def test_the_length_by_winner():
    wins, rounds = sample_rounds_by_winner(TOWER, (5, 3, 1), 0.01, 0)
    assert np.abs((wins.values - np.array([5, 3, 1]) / 9) / wins.errors).max() < 3.5
    exact = [20.048955329, 25.576190044, 30.026653223]
    assert np.abs((rounds.values - exact) / rounds.errors).max() < 3.5


def test_exact_answers_do_not_load_the_compiler():
    code = "import oddsbase, sys; oddsbase.deal([4, 3, 2, 1], [5, 3]); exit('numba' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
