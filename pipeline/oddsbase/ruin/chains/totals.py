"""Every state of one total under one rule, for the tables."""

from typing import NamedTuple

from oddsbase.blas import one_blas_thread
from oddsbase.markov.arrays import Floats
from oddsbase.ruin.chains.questions import mean_rounds, seat_places, timed_chain, whole_table
from oddsbase.ruin.chains.states import all_states
from oddsbase.ruin.request import ModelChoice, checked_model
from oddsbase.ruin.rules import Rule, Stacks


class WholeTotal(NamedTuple):
    states: Stacks
    """Ascending, with the seats that the rule treats alike in falling order."""
    places: Floats
    """By state, player and place."""
    mean_rounds: Floats


@one_blas_thread()
def solve_total(model: Rule | ModelChoice, total: int, players: int) -> WholeTotal:
    """The rule may be a user's own, and need be neither fair nor symmetric."""
    rule = model if isinstance(model, Rule) else checked_model(model)
    states = all_states(total, players, range(rule.alike(players)))
    places = seat_places(rule, states, lambda _, seat: whole_table(rule, total, players, seat))
    (rounds,) = mean_rounds(timed_chain(rule, states)).values()
    return WholeTotal(states, places, rounds)
