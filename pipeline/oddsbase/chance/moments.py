"""The mean and variance of an exact distribution."""

from collections.abc import Iterable
from fractions import Fraction
from typing import TypeVar

Value = TypeVar("Value", int, Fraction)


def mean_of(distribution: Iterable[tuple[Value, Fraction]]) -> Fraction:
    return sum((value * chance for value, chance in distribution), Fraction(0))


def variance_of(distribution: Iterable[tuple[Value, Fraction]]) -> Fraction:
    pairs = list(distribution)
    return mean_of((value**2, chance) for value, chance in pairs) - mean_of(pairs) ** 2
