"""Who finishes first, and a bet on it. Counters never meet, so their lengths are independent."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import islice

import numpy as np

from oddsbase.chance.bets import Verdict, evaluate_bet
from oddsbase.chance.odds import Ratio, parse_ratio
from oddsbase.errors import InputError
from oddsbase.markov import Floats
from oddsbase.markov.dense import squarings
from oddsbase.results import Record, Result
from oddsbase.snakes.lengths import length_chain
from oddsbase.snakes.turns import Turns, too_slow
from oddsbase.values import Number

MAX_PLAYERS = 8

_UNDECIDED = 1e-17
_ROUNDS_BEFORE_SQUARING = 20_000
_MAX_SQUARINGS = 350


def pair_wins(turns: Turns) -> Floats:
    """`W[x, y]`, the chance that the player on x, about to roll, beats the one on y.

    W = Σ (Qᵗf)(Qᵗ1)ᵀ over t ≥ 0, where f is the chance of finishing in one turn. Each squaring
    of Q doubles the number of terms summed, and no term is negative.
    """
    powers = squarings(turns.moves, turns.finish)
    # While the terms are fewer than the squares, their factors are cheaper to carry than their sum.
    factors = np.array([turns.finish, np.ones_like(turns.finish)])
    while len(factors) <= len(turns.squares):
        factors = np.concatenate([factors, factors @ next(powers).moves.T])
    wins: Floats = factors[::2].T @ factors[1::2]
    for power, _, left in islice(powers, _MAX_SQUARINGS):
        wins += power @ wins @ power.T
        if (power @ left).max() ** 2 < _UNDECIDED:
            return np.minimum(wins, 1)
    raise too_slow(turns.table.game)


def race_wins(turns: Turns, squares: Sequence[int]) -> list[float]:
    """Each player's chance of finishing first, if they roll in the order given."""
    if not 2 <= len(squares) <= MAX_PLAYERS:
        raise InputError(f"A race needs 2 to {MAX_PLAYERS} players' squares, not {len(squares)}.")
    chain = length_chain(turns, squares)
    wins, before, rounds = np.zeros(len(squares)), np.ones((1, len(squares))), 0
    limit = chain.max_steps if len(squares) > 2 else _ROUNDS_BEFORE_SQUARING
    is_hopeless = turns.means()[0][chain.starts].min() > limit
    for ending, left in chain.blocks():
        after = left[:, chain.starts]
        before = np.vstack([before[-1], after[:-1]])
        for player, state in enumerate(chain.starts):
            others = after[:, :player].prod(axis=1) * before[:, player + 1 :].prod(axis=1)
            wins[player] += ending[:, state] @ others
        before, rounds, undecided = after, rounds + len(after), after[-1].prod()
        # Going on until the least chance is settled keeps its digits too.
        if undecided <= _UNDECIDED * wins.min() or rounds >= limit or is_hopeless:
            break
    if undecided <= _UNDECIDED:
        return [float(win) for win in wins / wins.sum()]
    if len(squares) == 2:
        return _race_of_two(turns, *chain.starts)
    raise InputError(
        f"On {turns.table.game}, this race can run past the limit of {limit:,} rounds. "
        "A race of two has no such limit."
    )


def _race_of_two(turns: Turns, first: int, second: int) -> list[float]:
    wins = pair_wins(turns)
    # Not one minus the first chance, which would round a small one away.
    return [float(wins[first, second]), float(wins[second] @ turns.moves[first])]


@dataclass(frozen=True)
class Wager(Result):
    """A bet that wins if one player finishes first."""

    win: float
    fair_odds: float | None
    """x, where paying x:1 would be fair. None if the player can't win."""
    pays: str
    mean: float
    """The expected gain."""
    variance: float
    verdict: Verdict
    to_roll: int
    """The number of the player who rolls next, from 1."""
    roller: int
    """That player's square."""

    def _records(self) -> list[Record]:
        return [{"to_roll": self.to_roll, "roller": self.roller} | super()._records()[0]]


def wager_on(
    win: float, lose: float, pays: Ratio, stake: Number, to_roll: int, roller: int
) -> Wager:
    """Both chances are given, since either may be too small to find as one minus the other."""
    house, gambler = parse_ratio(pays, "payout")
    odds = Fraction(win), Fraction(lose)
    # Rounding must not make a fair bet, such as 5:6 on a chance of 6/11, favour either side.
    gain, loss = odds[0] * house, odds[1] * gambler
    if abs(gain - loss) < loss / 10**12:
        odds = gambler, house
    bet = evaluate_bet(pays=pays, odds=odds, stake=stake)
    try:
        mean, variance = float(bet.mean), float(bet.variance)
    except OverflowError as error:
        raise InputError("The stake or the payout is too large. Use a larger unit.") from error
    fair_odds = lose / win if win else None
    return Wager(win, fair_odds, bet.pays, mean, variance, bet.verdict, to_roll, roller)
