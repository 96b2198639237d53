"""How large a chain would be, and how long it would take, before any of it is built."""

from math import comb, factorial
from typing import NamedTuple

from oddsbase.errors import InputError
from oddsbase.ruin.chains.engine import exact_limit
from oddsbase.ruin.chains.states import count_states
from oddsbase.ruin.method import OutOfReachError
from oddsbase.ruin.request import Question, Request
from oddsbase.ruin.rules import Rule

MAX_SECONDS = 60.0
MAX_DISTRIBUTION_ROUNDS = 2_000_000


class Size(NamedTuple):
    states: int
    """In the largest stage."""
    moves: float
    seconds: float
    """Fitted to one core of a server. Memory grows in step with it."""


def is_searched(request: Request) -> bool:
    """Whether only the states in reach are built. The search then keeps to limits of its own."""
    return bool(request.rule.written) or request.precision.beyond_floats


def seconds(request: Request) -> float:
    return 0.0 if is_searched(request) else _size(request).seconds


def require_room(request: Request) -> None:
    """Refuse a chain that is plainly too large."""
    rule, players = request.rule, len(request.stacks)
    if rule.written:
        return
    size, most = _size(request), exact_limit(players)
    # Under the other rules few of the states may be in reach, so only a search can tell.
    if request.precision.beyond_floats and (rule.reversible or rule.drawn) and size.states > most:
        raise InputError(
            f"Fractions need a chain of at most {most:,} states, and this one has "
            f"about {_count(size.states)}. Ask for floats, or use fewer chips."
        )
    if seconds(request) > MAX_SECONDS:
        what = "The distribution" if request.distribution else "An exact answer"
        raise OutOfReachError(
            f"{what} needs the whole chain, which has about {_count(size.states)} states."
        )
    if request.distribution:
        require_few_rounds(_typical_rounds(rule, sum(request.stacks), players) / 2, size.moves)


def require_few_rounds(longest_mean: float, moves: float) -> None:
    rounds = 30 * longest_mean  # the tail falls by a factor of e in a little less than the mean
    if rounds > MAX_DISTRIBUTION_ROUNDS or rounds * moves > 3e10:
        raise InputError(
            f"The distribution runs to about {_count(rounds)} rounds, each of {_count(moves)} "
            "moves. Ask for the mean and variance alone, or use a larger bet."
        )


def _count(number: float) -> str:
    return f"{number:,.0f}" if number < 1e9 else f"{number:.1e}"


def _size(request: Request) -> Size:
    rule, total, players = request.rule, sum(request.stacks), len(request.stacks)
    question = "places" if request.question == "equities" else request.question
    stages = [players] if question == "rounds" else range(3, players + 1)
    sizes = [_stage_size(rule, total, players, live, question) for live in stages]
    seconds = sum(size.seconds for size in sizes)
    if question == "orders":
        seconds += 3e-4 * factorial(players)
    most = max((size.states for size in sizes), default=1)
    return Size(most, sum(size.moves for size in sizes), seconds)


def _typical_rounds(rule: Rule, total: int, players: int) -> float:
    """Roughly the mean rounds until the first ruin from equal stacks, erring high."""
    if rule.bet is None:
        return 3 * total.bit_length() if rule.drawn else 2
    movers = len(rule.meetings(tuple(range(players)), players - 1)[0])
    return max(2, (total / rule.bet / players) ** 2 / (movers - 1) ** 2)


def _stage_size(rule: Rule, total: int, players: int, live: int, question: Question) -> Size:
    alike = rule.alike(live)
    merged, chains, solves = {
        "places": (alike - 1, 1 + (alike < live) / alike, live - 2),
        "orders": (0, comb(players, live), factorial(players - live)),
        "rounds": (alike, 1, 2),
    }[question]
    states = count_states(total, live, merged)
    moves = float(states * len(rule.meetings(tuple(range(live)), live - 1)))
    if rule.drawn:
        moves *= 1 + total / (2 * live)
    if rule.is_planar(live):
        solving = 1.5e-5 * states
    elif rule.reversible:
        solving = 1.5e-7 * moves * solves
    else:
        iterations = max(25, 4 * total / live / (rule.bet or total))
        solving = 1e-8 * (moves + 10 * states) * iterations * solves / (2 if rule.drawn else 1)
    return Size(states, moves, chains * (4e-8 * players * moves + solving))
