"""How long a game lasts, in turns and in rolls."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import islice
from typing import TYPE_CHECKING, Literal

import numpy as np

from oddsbase.errors import InputError
from oddsbase.markov import Flags, Floats
from oddsbase.markov.dense import squarings, variance_of_steps
from oddsbase.markov.graph import fewest_counted, leading_to
from oddsbase.results import Result
from oddsbase.snakes.rolls import GOAL
from oddsbase.snakes.turns import Turns

if TYPE_CHECKING:
    from scipy.sparse import csr_array
Unit = Literal["turns", "rolls"]

TAIL = 1e-15
MAX_STEPS = 500_000
MAX_LENGTH_ROWS = 30_000_000

# Chances that agree this closely are equal but for rounding, as when exactly half of games end.
TIE = 1e-13
_BLOCK = 128
_MAX_MOVES_MADE = 3 * 10**10
_STEPS_BEFORE_SQUARING = 20_000
_MAX_SQUARINGS = 40
_MAX_STATES_SQUARED = 1400  # all the powers then take 630 MB


@dataclass(frozen=True)
class Length(Result):
    """How long a game lasts from one square. A median or mode too far out to find is None."""

    square: int
    mean_turns: float | Fraction
    sd_turns: float
    median_turns: int | None
    mode_turns: int | None
    min_turns: int
    mean_rolls: float | Fraction
    median_rolls: int | None


@dataclass(frozen=True, eq=False)
class LengthChain:
    """A game as a chain whose steps are turns or rolls, with the states to report on."""

    moves: "csr_array[np.float64]"
    finish: Floats
    starts: list[int]

    @property
    def max_steps(self) -> int:
        """The limit on steps, which is lower where each step has many moves."""
        return min(MAX_STEPS, _MAX_MOVES_MADE // max(self.moves.nnz, 1))

    def blocks(self) -> Iterator[tuple[Floats, Floats]]:
        """P(T = t) and P(T > t) for t = 1, 2, …, some at a time, as arrays of steps by states."""
        is_dense = len(self.finish) <= 100 or self.moves.nnz > len(self.finish) ** 2 / 4
        moves = self.moves.toarray() if is_dense else self.moves
        both = np.column_stack([self.finish, self.moves.sum(axis=1)])
        while True:
            block = np.empty((_BLOCK, *both.shape))
            for step in block:
                step[:] = both
                both = moves @ both
            both[both < 1e-290] = 0  # subnormal numbers are slow
            yield block[:, :, 0], block[:, :, 1]

    def ended_by(self, steps: int) -> float:
        """P(T ≤ steps), from the first start."""
        blocks, within = divmod(steps - 1, _BLOCK)
        _, left = next(islice(self.blocks(), blocks, None))
        return 1 - float(left[within, self.starts[0]])


def length_chain(turns: Turns, squares: Sequence[int], unit: Unit = "turns") -> LengthChain:
    from scipy.sparse import csr_array

    rows = [turns.index(square) for square in squares]
    table = turns.table
    if unit == "turns" or table.at_rest.all():
        return LengthChain(csr_array(turns.moves), turns.finish, rows)
    moves, size = table.steps, len(table.positions)
    kept = np.setdiff1d(np.arange(size), [GOAL, *table.may_not_end])
    starts = kept.searchsorted([table.resting_on[square] for square in squares])
    return LengthChain(
        moves[kept][:, kept], moves[kept][:, [GOAL]].toarray().ravel(), starts.tolist()
    )


def summaries(turns: Turns, squares: Sequence[int]) -> list[Length]:
    by_turn = length_chain(turns, squares)
    rows, table = by_turn.starts, turns.table
    mean_turns, mean_rolls = turns.means()
    deviations = np.sqrt(variance_of_steps(turns.moves, turns.finish, mean_turns))[rows]
    medians = quantiles(by_turn, 0.5)
    one_roll = table.at_rest.all()
    fewest, varies = fewest_turns(turns, squares)
    means = np.where(varies, mean_turns[rows], fewest)
    columns = zip(
        [turns.squares[row] for row in rows],
        means.tolist(),
        (deviations * varies).tolist(),
        medians,
        modes(by_turn),
        fewest,
        (means if one_roll else mean_rolls[rows]).tolist(),
        medians if one_roll else quantiles(length_chain(turns, squares, "rolls"), 0.5),
        strict=True,
    )
    return [Length(*values) for values in columns]


def fewest_turns(turns: Turns, squares: Sequence[int]) -> tuple[list[int], list[bool]]:
    """The shortest game from each square, and whether any is longer.

    The graph tells that exactly, where a deviation of 0 would come out as rounding.
    """
    table = turns.table
    fewest = fewest_counted(table.steps, GOAL, table.at_rest)
    has_detour = (fewest[table.after] != (fewest - table.at_rest)[:, None]).any(axis=1)
    has_detour[GOAL] = False
    varied = leading_to(table.steps, np.flatnonzero(has_detour).tolist())
    origins = [table.resting_on[square] for square in squares]
    return fewest[origins].astype(int).tolist(), [origin in varied for origin in origins]


def distributions(turns: Turns, squares: Sequence[int], unit: Unit = "turns") -> list[Floats]:
    """From each square, the chance of each length from 1, until less than `TAIL` is left."""
    chances, counts = [], np.ones(len(squares), dtype=np.int64)
    for ending, left in _until_tail(turns, squares, unit):
        chances.append(ending)
        counts += (left >= TAIL).sum(axis=0)
    return [
        np.concatenate([block[:, column] for block in chances])[:count]
        for column, count in enumerate(counts)
    ]


def check_distributions(turns: Turns) -> None:
    """Refuse a game whose distributions from all its squares are too long, without storing them."""
    deque(_until_tail(turns, turns.squares, "turns"), maxlen=0)


def _until_tail(
    turns: Turns, squares: Sequence[int], unit: Unit
) -> Iterator[tuple[Floats, Floats]]:
    chain = length_chain(turns, squares, unit)
    longest = min(chain.max_steps, MAX_LENGTH_ROWS // len(squares))
    mean = turns.means()[unit == "rolls"][[turns.index(square) for square in squares]].max()
    for ending, left in islice(chain.blocks(), longest // _BLOCK + 1 if mean < longest else 0):
        yield ending[:, chain.starts], left[:, chain.starts]
        if left[-1, chain.starts].max() < TAIL:
            return
    raise InputError(
        f"{turns.table.game} can last {mean:.6g} {unit} on average, so its distribution runs past "
        f"the limit of {longest:,} {unit}. `oddsbase snakes length` still gives its summary."
    )


def falling_short(level: Fraction | float) -> Callable[[Floats, Floats], Flags]:
    """From the chances of having ended and of not, whether fewer than `level` of games have."""
    # Only the smaller of the two chances is known to all its digits.
    if level < 0.5:
        return lambda ended, _: ended < max(float(level) * (1 - TIE), 5e-324)
    return lambda _, left: left > float(1 - level) * (1 + TIE)


def quantiles(chain: LengthChain, level: Fraction | float) -> list[int | None]:
    """From each start, the fewest steps within which at least `level` of games end."""
    falls_short = falling_short(level)
    counts, ended = np.ones(len(chain.starts), dtype=np.int64), np.zeros((1, 1))
    can_square = len(chain.finish) <= _MAX_STATES_SQUARED
    steps = _STEPS_BEFORE_SQUARING if can_square else chain.max_steps
    for ending, left in islice(chain.blocks(), steps // _BLOCK):
        ended = ended[-1] + ending[:, chain.starts].cumsum(axis=0)
        short = falls_short(ended, left[:, chain.starts])
        counts += short.sum(axis=0)
        if not short[-1].any():
            return [int(count) for count in counts]
    far = _far_quantiles(chain, falls_short) if can_square else [None] * len(counts)
    return [b if unmet else int(a) for a, b, unmet in zip(counts, far, short[-1], strict=True)]


def _far_quantiles(
    chain: LengthChain, falls_short: Callable[[Floats, Floats], Flags]
) -> list[int | None]:
    """Find each count a binary digit at a time, from the highest, with Q¹, Q², Q⁴, …."""
    powers = []
    for power in islice(squarings(chain.moves.toarray(), chain.finish), _MAX_SQUARINGS):
        powers.append(power)
        if not falls_short(power.absorbed, power.left)[chain.starts].any():
            break
    where, ended = np.eye(len(chain.finish))[chain.starts], np.zeros(len(chain.starts))
    counts = np.zeros(len(chain.starts), dtype=np.int64)
    for power in reversed(powers):
        ended_later = ended + where @ power.absorbed
        short = falls_short(ended_later, where @ power.left)
        where[short], ended[short] = where[short] @ power.moves, ended_later[short]
        counts = 2 * counts + short
    return [int(count) if count < 2**_MAX_SQUARINGS else None for count in counts + 1]


def modes(chain: LengthChain) -> list[int | None]:
    """From each start, the likeliest length. Of equally likely ones, the shortest."""
    best, lengths = np.zeros(len(chain.starts)), np.zeros(len(chain.starts), dtype=np.int64)
    for index, (ending, left) in enumerate(islice(chain.blocks(), chain.max_steps // _BLOCK)):
        chances = ending[:, chain.starts]
        peak = chances.max(axis=0)
        better = peak > best * (1 + TIE)
        first = (chances >= peak * (1 - TIE)).argmax(axis=0)
        best[better], lengths[better] = peak[better], index * _BLOCK + 1 + first[better]
        # A later chance is an average of the present ones, and is part of what is left.
        settled = np.minimum(ending[-1].max(), left[-1, chain.starts]) <= best * (1 + TIE)
        if settled.all():
            break
    return [int(length) if sure else None for length, sure in zip(lengths, settled, strict=True)]
