"""Every state of one total under one rule, for the tables."""

from typing import NamedTuple

from oddsbase.markov.arrays import Floats
from oddsbase.ruin.chains.questions import mean_rounds, seat_places, timed_chain, whole_table
from oddsbase.ruin.chains.states import all_states
from oddsbase.ruin.rules import Model, Stacks


class WholeTotal(NamedTuple):
    states: Stacks
    """Ascending, with the seats that the rule treats alike in falling order."""
    places: Floats
    """By state, player and place."""
    mean_rounds: Floats


def solve_total(model: Model, total: int, players: int) -> WholeTotal:
    states = all_states(total, players, range(model.alike(players)))
    places = seat_places(model, states, lambda _, seat: whole_table(model, total, players, seat))
    return WholeTotal(states, places, mean_rounds(timed_chain(model, states).first))
