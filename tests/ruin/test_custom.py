from fractions import Fraction

import numpy as np
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

from oddsbase import BettingRule, InputError, deal, ruin_duration, ruin_orders, ruin_places
from oddsbase.ruin.chains import engine


def biased(stacks):
    a, b = stacks
    yield 0.6, (a + 1, b - 1)
    yield 0.4, (a - 1, b + 1)


def test_an_unfair_game_follows_the_classical_formula():
    odds = Fraction(2, 3)
    wins = (1 - odds**3) / (1 - odds**8)
    assert ruin_places((3, 5), model=biased, exact=True).chances == (
        (wins, 1 - wins),
        (1 - wins, wins),
    )
    assert ruin_duration((3, 5), model=biased, exact=True).mean == 5 * (8 * wins - 3)
    assert float(deal((3, 5), (10, 0), model=biased).shares[0].ruin_equity) == round(
        10 * float(wins), 2
    )


def test_only_states_in_reach_are_built_however_many_the_chips():
    def first_takes_the_next(stacks):
        taker, loser, *_ = (seat for seat, stack in enumerate(stacks) if stack)
        after = list(stacks)
        after[taker], after[loser] = stacks[taker] + stacks[loser], 0
        return [(0.5, stacks), (0.5, after)]

    stacks = [10**12 + seat for seat in range(5)]
    assert ruin_orders(stacks, model=first_takes_the_next).chances[2, 3, 4, 5, 1] == 1
    assert np.argmax(ruin_places(stacks, model=first_takes_the_next).chances, 1).tolist() == [
        0,
        4,
        3,
        2,
        1,
    ]
    assert ruin_duration(stacks, model=first_takes_the_next, exact=True).variance == 2


@pytest.mark.parametrize(
    ("rule", "says"),
    [
        (lambda s: None, "must yield pairs"),
        (lambda s: [((0, 0, 6), 1)], "must yield pairs"),
        (lambda s: [], "add up to 0"),
        (lambda s: [(0.9, (0, 0, 6))], "add up to 0.9"),
        (lambda s: [(-1, s), (2, (0, 0, 6))], "not a chance"),
        (lambda s: [(float("nan"), s)], "not a chance"),
        (lambda s: [(1, (0, 6))], "every player's stack"),
        (lambda s: [(1, (0, 0.5, 5.5))], "must be integers"),
        (lambda s: [(1, (-1, 1, 6))], "lose more than they have"),
        (lambda s: [(1, (0, 0, 5))], "chips must add up"),
        (lambda s: [(1, (0, 3, 3) if s[0] else (6, 0, 0))], "must stay out"),
        (lambda s: [(1, s[::-1])], r"nobody is ever ruined from \(1, 2, 3\)"),
        (lambda s: [(0.5, (2, 2, 2)), (0.5, (0, 0, 6) if s[0] == 3 else s)], "ever ruined"),
        (BettingRule(lambda s: [(1, (6, 0, 0))], symmetric=True), "isn't symmetric"),
        (3, "a function of the stacks"),
    ],
)
def test_a_faulty_rule_is_named_with_its_fault(rule, says):
    with pytest.raises(InputError, match=says):
        ruin_places((3, 2, 1), model=rule)


def test_too_large_a_chain_is_refused(monkeypatch):
    monkeypatch.setattr(engine, "MAX_EXPLORED_MOVES", 1000)
    with pytest.raises(InputError, match="more than 1,000 moves"):
        ruin_places((10**6, 10**6), model=biased)


def test_an_answer_holds_blas_to_one_thread_and_lets_go():
    def threads():
        return {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"}

    def watched(stacks):
        seen.append(threads())
        return [(1, (2, 0))]

    seen = []
    with threadpool_limits(2):
        ruin_places((1, 1), model=watched)
        assert (seen, threads()) == ([{1}], {2})
