"""The dice experiment: throws made from random numbers U in (0, 1]."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from fractions import Fraction
from itertools import accumulate, count
from typing import Literal, get_args

import numpy as np
from numpy.typing import NDArray

from oddsbase.chance.dice import Die, as_die
from oddsbase.errors import InputError, one_of
from oddsbase.results import Record, Result
from oddsbase.values import checked_int, for_display

Method = Literal["ceiling", "quantile", "rejection"]

MAX_THROWS = 10**9
_BATCH = 2**18


@dataclass(frozen=True)
class Throws(Result):
    """How often each value of a die came up in a simulation."""

    counts: dict[int, int]
    method: Method
    throws: int
    """The throws made. Under rejection these are the other die's, rejected ones included."""
    _die: Die = field(compare=False)
    _using: Die | str | None = field(compare=False)

    def _records(self, exact: bool = False) -> list[Record]:
        runs = sum(self.counts.values())
        rows = self._die._records(exact)
        for row, times in zip(rows, self.counts.values(), strict=True):
            row |= {"count": times, "frequency": times / runs}
        if self._using:
            mean = for_display(mean_throws(self._die, using=self._using), exact)
            rows = [r | {"mean_throws": mean, "observed_throws": self.throws / runs} for r in rows]
        # The cumulative chances go last, so that a count stands beside its probability.
        last = ("at_most", "at_least")
        return [dict(sorted(row.items(), key=lambda item: item[0] in last)) for row in rows]


def simulate_die(
    die: Die | str,
    runs: int = 1000,
    *,
    seed: int = 0,
    method: Method | None = None,
    using: Die | str | None = None,
) -> Throws:
    """Throw a die `runs` times, from a seed, and count each value.

    A fair die is thrown as ⌈nU⌉, and any other by its quantile function. With `using`, one fair
    die is made from throws of another, by rejection.
    """
    die, runs = as_die(die), checked_int(runs, "number of throws", 1, MAX_THROWS)
    random = np.random.default_rng(checked_int(seed, "seed", 0, 2**128))
    method = method or ("rejection" if using else "ceiling" if die.is_fair else "quantile")
    method = one_of("method", method, get_args(Method))
    if (method == "rejection") != (using is not None):
        raise InputError("Rejection, and no other method, needs a die to throw: --using d20.")
    if method == "ceiling" and not die.is_fair:
        raise InputError(f"⌈nU⌉ gives only fair dice such as d6. Use quantile for {die.name}.")

    sides, throws = len(die.faces), runs
    if using is not None:
        counts, throws = _by_rejection(random, die, as_die(using), runs)
    elif method == "ceiling":
        counts = _tally((_ceiling(sides, u) - 1 for u in _uniforms(random, runs)), sides)
    else:
        levels = np.array([float(level) for level in accumulate(p for _, p in die.faces)])
        counts = _tally((np.searchsorted(levels, u) for u in _uniforms(random, runs)), sides)
    values = (value for value, _ in die.faces)
    return Throws(dict(zip(values, counts.tolist(), strict=True)), method, throws, die, using)


def mean_throws(die: Die | str, *, using: Die | str) -> Fraction:
    """The mean number of throws of one fair die that rejection needs to give one of another."""
    die, using = as_die(die), as_die(using)
    digits = _throws_an_attempt(die, using)
    return Fraction(digits * len(using.faces) ** digits, len(die.faces))


def _throws_an_attempt(die: Die, using: Die) -> int:
    """One, unless the die in hand is the smaller. Then its throws are the digits of a number."""
    if not (die.is_fair and using.is_fair and len(using.faces) > 1):
        raise InputError("Rejection needs two fair dice, as in d13 from d20, and can't use a d1.")
    return next(digits for digits in count(1) if len(using.faces) ** digits >= len(die.faces))


def _by_rejection(
    random: np.random.Generator, die: Die, using: Die, runs: int
) -> tuple[NDArray[np.int64], int]:
    if runs * mean_throws(die, using=using) > MAX_THROWS:
        raise InputError(f"That needs over {MAX_THROWS:,} throws of {using.name}. Ask for fewer.")
    sides, base, digits = len(die.faces), len(using.faces), _throws_an_attempt(die, using)
    counts, attempts, left = np.zeros(sides, np.int64), 0, runs
    while left:
        thrown = _ceiling(base, 1 - random.random((_BATCH // digits, digits)))
        scores = (thrown - 1) @ base ** np.arange(digits)
        kept = np.flatnonzero(scores < sides)[:left]
        counts += np.bincount(scores[kept], minlength=sides)
        left -= len(kept)
        attempts += len(scores) if left else int(kept[-1]) + 1
    return counts, attempts * digits


def _uniforms(random: np.random.Generator, runs: int) -> Iterator[NDArray[np.float64]]:
    for done in range(0, runs, _BATCH):
        yield 1 - random.random(min(_BATCH, runs - done))


def _ceiling(sides: int, uniforms: NDArray[np.float64]) -> NDArray[np.int64]:
    return np.ceil(sides * uniforms).astype(np.int64)


def _tally(batches: Iterator[NDArray[np.int64]], sides: int) -> NDArray[np.int64]:
    return sum(
        (np.bincount(batch, minlength=sides) for batch in batches), np.zeros(sides, np.int64)
    )
