"""The mean length of a game, in fractions."""

from collections import defaultdict
from fractions import Fraction
from math import lcm, log10

from oddsbase.errors import InputError
from oddsbase.markov.exact import expected_rewards
from oddsbase.markov.graph import reachable
from oddsbase.snakes.rolls import GOAL, RollTable

MAX_DIGITS = 12_000


def exact_means(table: RollTable, square: int) -> tuple[Fraction, Fraction]:
    """The mean turns and the mean rolls, from a square from which the game is sure to end."""
    origin, rules = table.resting_on[square], table.game.rules
    met = sorted(reachable(table.steps, [origin]) - {GOAL}, key=table.positions.__getitem__)
    # A turn of at most three rolls is one step. One that can go on for ever is several.
    states = [n for n in met if table.at_rest[n] or rules.third_six == "ordinary"]
    _check_size(table, len(states))
    index = {position: row for row, position in enumerate(states)}
    chances = [chance for _, chance in rules.die.faces]
    moves, rewards = [], []
    for position in states:
        ends: dict[int, Fraction] = defaultdict(Fraction)
        rolls, rolling = Fraction(0), [(position, Fraction(1))]
        while rolling:
            here, so_far = rolling.pop()
            rolls += so_far
            for there, chance in zip(table.after[here].tolist(), chances, strict=True):
                if there in index:
                    ends[index[there]] += so_far * chance
                elif there != GOAL:
                    rolling.append((there, so_far * chance))
        moves.append(ends)
        rewards.append([Fraction(int(table.at_rest[position])), rolls])
    mean_turns, mean_rolls = expected_rewards(moves, rewards)[index[origin]]
    return mean_turns, mean_rolls


def _check_size(table: RollTable, states: int) -> None:
    rules = table.game.rules
    rolls_a_step = 3 if rules.again and rules.third_six != "ordinary" else 1
    cases = lcm(*(chance.denominator for _, chance in rules.die.faces))
    digits = states * rolls_a_step * log10(cases)
    if digits > MAX_DIGITS:
        raise InputError(
            f"The exact mean of {table.game} could have {digits:,.0f} digits, and the limit is "
            f"{MAX_DIGITS:,}. Leave out --exact."
        )
