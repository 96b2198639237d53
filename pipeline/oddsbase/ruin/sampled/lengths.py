"""The rounds until the first ruin, or until the end, from seeded games.

Among uneven stacks, the rare games in which the short stacks recover decide the mean. So whenever
the chips that must still be lost have doubled, a game is split into copies that share its weight.
"""

from collections.abc import Callable
from math import inf
from typing import NamedTuple

import numpy as np

from oddsbase.markov.arrays import Floats
from oddsbase.ruin.rules import Rule, Seats
from oddsbase.ruin.sampled.games import Croupier
from oddsbase.ruin.sampled.layout import Games
from oddsbase.ruin.sampled.plans import plan_rounds
from oddsbase.ruin.sampled.sampling import Sample

DEFAULT_ROUNDS_ERROR = 3e-3
_MOST_COPIES = 8
_SECONDS_A_COPIED_SEAT = 2e-7


class Length(NamedTuple):
    mean: float
    variance: float
    standard_error: float
    allowance: float
    """For bias. Both errors are of the mean, in rounds."""
    games: int


def sample_rounds(
    rule: Rule, stacks: Seats, error: float | None, seed: int, to_end: bool = False
) -> Length:
    """The rounds until the first ruin, or until one player is left. `error` is part of the mean."""
    sums = _Sums(rule, stacks, error, seed, to_end, lambda stacks: np.ones((len(stacks), 1)))
    mean, square = float(sums.means[0]), float(sums.squares[0] / sums.weights[0])
    spread = mean * float(sums.relative_errors()[0])
    return Length(mean, max(square - mean**2, 0.0), spread, mean * sums.allowance, sums.games)


def sample_rounds_by_winner(
    rule: Rule, stacks: Seats, error: float | None, seed: int
) -> tuple[Sample, Sample]:
    """Each player's chance of winning, and the mean rounds if they do: NaN if they never did."""
    sums = _Sums(rule, stacks, error, seed, True, np.sign)
    count, wins = sums.games, sums.weights / sums.weights.sum()
    spread = np.sqrt(np.maximum(sums.products[0] - sums.weights**2 / count, 0) + 1) / count
    means, errors = sums.means, sums.means * sums.relative_errors()
    return (
        Sample(wins, spread, 0.0, count, sums.reached),
        Sample(means, errors, means * sums.allowance, count, sums.reached),
    )


class _Sums:
    """Plays enough games. `classify` gives the final stacks a 1 in the column of their class."""

    def __init__(
        self,
        rule: Rule,
        stacks: Seats,
        error: float | None,
        seed: int,
        to_end: bool,
        classify: Callable[[Floats], Floats],
    ) -> None:
        target, by_default = error or DEFAULT_ROUNDS_ERROR, error is None
        plan = plan_rounds(rule, stacks, target, by_default)
        self._croupier = Croupier(rule, stacks, plan, seed, 1 if to_end else len(stacks) - 1)
        self._stacks, self._classify, self._numbered = stacks, classify, 0
        self._first_ceiling = 2.0 * max(
            rule.bet or inf, sum(stacks) - max(stacks) if to_end else min(stacks)
        )
        classes = classify(np.ones((1, len(stacks)))).shape[1]
        self.allowance, self.games = plan.allowance, 0
        self.reached = np.zeros(classes, np.int64)
        self.weights, self.rounds, self.squares = np.zeros((3, classes))
        self.products = np.zeros((3, classes))
        """Over the games as they began: weight², weight × rounds, and rounds²."""
        self._croupier.play_enough(
            self._add, lambda: np.nanmax(self.relative_errors()), plan.allowance, target, by_default
        )

    @property
    def means(self) -> Floats:
        return self.rounds / np.where(self.reached, self.weights, np.nan)

    def relative_errors(self) -> Floats:
        """Of each ratio of rounds to weight. The last term speaks for a class seen only once."""
        means, (ww, wr, rr) = self.means, self.products
        variance = np.maximum(rr - 2 * means * wr + means**2 * ww, 0) / (means * self.weights) ** 2
        return np.asarray(np.sqrt(variance + 1 / np.maximum(self.reached, 1) ** 2))

    def _add(self, count: int) -> None:
        croupier, players = self._croupier, len(self._stacks)
        games, origin = croupier.new_games(self._stacks, count), np.arange(count)
        weights, rounds = np.zeros((2, count, len(self.weights)))
        weight, ceiling = 1.0, self._first_ceiling
        while len(origin):
            if 2 * players * ceiling > sum(self._stacks):
                ceiling = inf
            croupier.play(games, self._numbered, ceiling)
            croupier.seconds += _SECONDS_A_COPIED_SEAT * games.stacks.size
            self._numbered += len(origin)
            over = np.count_nonzero(games.stacks, axis=1) <= croupier.until
            classes, lasted = self._classify(games.stacks[over]), games.rounds[over, None]
            np.add.at(weights, origin[over], weight * classes)
            np.add.at(rounds, origin[over], weight * classes * lasted)
            self.squares += weight * (classes * lasted**2).sum(axis=0)
            self.reached += np.count_nonzero(classes, axis=0)
            going = np.flatnonzero(~over)
            copies = min(round(count / max(len(going), 1)), _MOST_COPIES)
            kept = going.repeat(max(copies, 1))
            games, origin = Games._make(rows[kept] for rows in games), origin[kept]
            weight, ceiling = weight / max(copies, 1), 2 * ceiling
        self.games += count
        self.weights += weights.sum(axis=0)
        self.rounds += rounds.sum(axis=0)
        self.products += np.sum([weights**2, weights * rounds, rounds**2], axis=1)
