"""Checks on the values that a caller gives."""

from numbers import Integral

from oddsbase.errors import InputError


def whole_number(value: object, what: str, low: int, high: int) -> int:
    if isinstance(value, bool) or not isinstance(value, Integral):
        raise InputError(f"{what} must be a whole number, not {value!r}.")
    if not low <= int(value) <= high:
        given = f", not {value}" if abs(int(value)) < 10**30 else ""
        raise InputError(f"{what} must be from {low:,} to {high:,}{given}.")
    return int(value)
