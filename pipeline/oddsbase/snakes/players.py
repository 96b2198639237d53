"""How long a game of several players lasts: all their turns, until the first finishes.

Counters never meet. With s(t) the chance that one is unfinished after t turns, n players are all
unfinished after tn + k turns in all with chance s(t + 1)ᵏ · s(t)ⁿ⁻ᵏ.
"""

from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import islice

import numpy as np

from oddsbase.errors import InputError
from oddsbase.markov import Floats
from oddsbase.snakes.lengths import (
    TAIL,
    TIE,
    Length,
    LengthChain,
    falling_short,
    fewest_turns,
    length_chain,
)
from oddsbase.snakes.turns import Turns

_NEGLIGIBLE = 1e-22  # what is left then adds nothing, even to the variance


@dataclass(frozen=True, eq=False)
class SharedGame:
    """A game of several players who start on one square. Arrays are by the turn, from the first."""

    turns: Turns
    square: int
    players: int
    others_left: Floats
    """The chance that no other player has finished. A row is a round, with a column a player."""
    ending: Floats
    left: Floats

    def summary(self) -> Length:
        lengths = np.arange(1, len(self.ending) + 1)
        chances = self.ending / self.ending.sum()
        mean, median = float(lengths @ chances), self.quantile(0.5)
        one_roll = self.turns.table.at_rest.all()
        (fewest,), _ = fewest_turns(self.turns, [self.square])
        return Length(
            self.turns.squares[self.turns.index(self.square)],
            mean_turns=mean,
            sd_turns=float((lengths - mean) ** 2 @ chances) ** 0.5,
            median_turns=median,
            mode_turns=1 + int((chances >= chances.max() * (1 - TIE)).argmax()),
            min_turns=(fewest - 1) * self.players + 1,
            mean_rolls=mean if one_roll else self._mean_rolls(),
            median_rolls=median if one_roll else None,
        )

    def quantile(self, level: Fraction | float) -> int:
        return 1 + int(falling_short(level)(self.ending.cumsum(), self.left).sum())

    def distribution(self) -> Floats:
        return self.ending[: 1 + (self.left >= TAIL).sum()]

    def _mean_rolls(self) -> float:
        # `blocks` gives Qᵗ·finish. With a turn's mean rolls for `finish`, that is turn t's rolls.
        chain = replace(length_chain(self.turns, [self.square]), finish=self.turns.rolls)
        rolls = (row[chain.starts[0]] for block, _ in chain.blocks() for row in block)
        rounds = len(self.others_left)
        return float(np.fromiter(islice(rolls, rounds), float) @ self.others_left.sum(axis=1))


def shared_game(turns: Turns, square: int, players: int, tail: float = 1) -> SharedGame:
    """It is followed until much less than `tail` is left."""
    chain = length_chain(turns, [square])
    ending, left = _until(chain, turns, min(_NEGLIGIBLE, tail / 2) ** (1 / players), players)
    before, earlier = np.append(1, left[:-1])[:, None], np.arange(players)
    others = left[:, None] ** earlier * before ** (players - 1 - earlier)
    both = ((chances[:, None] * others).ravel() for chances in (ending, left))
    return SharedGame(turns, square, players, others, *both)


def _until(chain: LengthChain, turns: Turns, tail: float, players: int) -> Floats:
    """One counter's chances of ending on each turn, and of going on."""
    (row,), limit = chain.starts, chain.max_steps
    blocks, rounds = [], 0
    is_hopeless = turns.means()[0][row] > limit * players
    for ending, left in () if is_hopeless else chain.blocks():
        blocks.append(np.array([ending[:, row], left[:, row]]))
        if left[-1, row] <= tail:
            return np.hstack(blocks)
        if (rounds := rounds + len(left)) >= limit:
            break
    raise InputError(
        f"On {turns.table.game}, a game of {players} can run past the limit of {limit:,} rounds. "
        "The length of one player's game has no such limit."
    )
