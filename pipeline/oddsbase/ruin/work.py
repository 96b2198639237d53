"""The one budget of work for every method, in states and moves.

Work is counted and never timed, so that every machine chooses the same method and stops a sample at
the same game. The unit is one move of a chain in one pass of an iterative solver.
"""

from oddsbase.errors import InputError

QUICK = 3e8
"""An exact method that needs no more is always preferred to an approximate one."""
DEFAULT = 7e8
"""Sampling stops here, unless an error was asked for."""
MOST = 6e10
"""More is refused."""

# A chain: each seat of a move that is built, a move under multigrid, a state under sparse LU, a
# state of one-chip towers in one solve, and an order of going out that is listed.
BUILD, MULTIGRID, FACTOR, LATTICE, ORDER = 4, 15, 1500, 275, 30_000
# A sampled game: a round, a seat in one step, a binomial draw, a control variate, a payoff, and a
# seat that is copied when the game is split.
ROUND, SEAT, BINOMIAL, CONTROL, PAYOFF, COPY = 0.4, 0.45, 6, 0.1, 2, 20
GAME = 10
"""A guess at a whole game's work, over the square of the number of players."""


class OutOfReachError(InputError):
    """A method can't meet the request within its limits. Another may."""


def times_the_limit(work: float) -> str:
    return f"about {max(float(f'{work / MOST:.2g}'), 1.1):,g} times the most work allowed"
