"""Absorbing chains in fractions."""

from collections.abc import Mapping, Sequence
from fractions import Fraction

from flint import fmpq, fmpq_mat


def expected_rewards(
    moves: Sequence[Mapping[int, Fraction]], rewards: Sequence[Sequence[Fraction | int]]
) -> list[list[Fraction]]:
    """Solve X = R + QX, where `moves[i][j]` is Q's chance of a step from state i to state j.

    A column of R that holds the chances of being absorbed in one step gives the chances of ever
    being absorbed there. A column of ones gives the mean number of steps.
    """
    size = len(moves)
    system = fmpq_mat(size, size)
    for i, row in enumerate(moves):
        system[i, i] = 1
        for j, chance in row.items():
            system[i, j] -= _to_flint(chance)
    solution = system.solve(fmpq_mat([[_to_flint(value) for value in row] for row in rewards]))
    return [[*map(as_fraction, row)] for row in solution.tolist()]


def as_fraction(value: fmpq) -> Fraction:
    return Fraction(int(value.p), int(value.q))


def _to_flint(value: Fraction | int) -> fmpq:
    return fmpq(value.numerator, value.denominator)
