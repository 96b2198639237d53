"""How large a chain would be, and how long it would take, before any of it is built."""

from math import comb, factorial
from typing import Literal, NamedTuple

from oddsbase.ruin.chains.engine import is_planar
from oddsbase.ruin.chains.states import count_states
from oddsbase.ruin.rules import Model

Question = Literal["places", "orders", "rounds"]

MAX_SECONDS = 3.0


class Size(NamedTuple):
    states: int
    """In the largest stage."""
    moves: float
    seconds: float
    """Fitted to one core of a server. Memory grows in step with it."""


def chain_size(model: Model, total: int, players: int, question: Question) -> Size:
    stages = [players] if question == "rounds" else range(3, players + 1)
    sizes = [_stage_size(model, total, players, live, question) for live in stages]
    seconds = sum(size.seconds for size in sizes)
    if question == "orders":
        seconds += 3e-4 * factorial(players)
    most = max((size.states for size in sizes), default=1)
    return Size(most, sum(size.moves for size in sizes), seconds)


def typical_rounds(model: Model, total: int, players: int) -> float:
    """Roughly the mean rounds until the first ruin from equal stacks, erring high."""
    if model.bet is None:
        return 3 * total.bit_length() if model.drawn else 2
    movers = len(model.meetings(tuple(range(players)), players - 1)[0])
    return max(2, (total / model.bet / players) ** 2 / (movers - 1) ** 2)


def _stage_size(model: Model, total: int, players: int, live: int, question: Question) -> Size:
    alike = model.alike(live)
    merged, chains, solves = {
        "places": (alike - 1, 1 + (alike < live) / alike, live - 2),
        "orders": (0, comb(players, live), factorial(players - live)),
        "rounds": (alike, 1, 2),
    }[question]
    states = count_states(total, live, merged)
    moves = float(states * len(model.meetings(tuple(range(live)), live - 1)))
    if model.drawn:
        moves *= 1 + total / (2 * live)
    if is_planar(model, live):
        solving = 1.5e-5 * states
    elif model.reversible:
        solving = 1.5e-7 * moves * solves
    else:
        iterations = max(25, 4 * total / live / (model.bet or total))
        solving = 1e-8 * (moves + 10 * states) * iterations * solves / (2 if model.drawn else 1)
    return Size(states, moves, chains * (4e-8 * players * moves + solving))
