"""A request about a game of ruin: checked, reduced, and sized before any work is done."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import gcd
from numbers import Integral, Real

import numpy as np

from oddsbase.errors import InputError, unknown
from oddsbase.ruin import sizing
from oddsbase.ruin.custom import BettingRule, CheckedRule, Round
from oddsbase.ruin.engine import Numbers, exact_limit
from oddsbase.ruin.rules import MODELS, TOWER, Model, Rule, Seats, Stacks, named_model
from oddsbase.ruin.states import all_states

MAX_PLAYERS = 10
MAX_STACK = 10**14
MAX_DISTRIBUTION_ROUNDS = 2_000_000

ModelChoice = str | BettingRule | Round


@dataclass(frozen=True)
class Game:
    """A checked request, in the largest unit of chips that changes nothing."""

    rule: Rule
    stacks: Seats
    """Falling, as far as the rule treats the seats alike."""
    seats: Seats
    """Where each of those stacks sat, from 0."""
    in_limit: bool
    exact: bool
    error: float | None
    seed: int

    @property
    def model(self) -> Model:
        assert isinstance(self.rule, Model)  # a user's rule is always solved, or refused
        return self.rule

    @property
    def column(self) -> Stacks:
        return np.array(self.stacks)[:, None]

    def as_seated(self, rows: Numbers) -> Numbers:
        return rows[np.argsort(self.seats)]

    def starts(self, merged: range) -> Stacks:
        """Listing every state is quicker than searching for those that can be reached."""
        if self.exact or not isinstance(self.rule, Model):
            return self.column
        return all_states(sum(self.stacks), len(self.stacks), merged)


def checked_game(
    stacks: Sequence[int], model: ModelChoice, bet: int, exact: bool, error: float | None, seed: int
) -> Game:
    if not 2 <= len(stacks) <= MAX_PLAYERS:
        raise InputError(
            f"Ruin is answered for 2 to {MAX_PLAYERS} players, not {len(stacks)}. "
            "The model icm takes more."
        )
    chips = [_whole("A stack", stack, 1, MAX_STACK) for stack in stacks]
    bet, seed = _whole("The bet", bet, 1, MAX_STACK), _whole("The seed", seed, 0, 2**64 - 1)
    if error is not None and not (isinstance(error, Real) and 1e-15 <= error <= 0.1):
        raise InputError(f"The error must be from 1e-15 to 0.1, such as 0.0001, not {error!r}.")
    rule: Rule
    if model == "brownian":
        if exact:
            raise InputError("The Brownian limit has no exact fractions. Use the model tower.")
        rule = TOWER
    elif isinstance(model, str):
        if model not in MODELS:
            raise unknown("model", model, [*MODELS, "brownian"])
        given = named_model(model, bet)
        unit = 1 if given.drawn else gcd(*chips, given.bet or 0)
        rule, chips = named_model(model, max(bet // unit, 1)), [stack // unit for stack in chips]
    elif bet != 1:
        raise InputError("A rule of your own decides each bet, so leave out the bet size.")
    else:
        rule = CheckedRule(model if isinstance(model, BettingRule) else BettingRule(model))
    alike = rule.alike(len(chips))
    seats = (*sorted(range(alike), key=lambda seat: -chips[seat]), *range(alike, len(chips)))
    in_order = tuple(chips[seat] for seat in seats)
    return Game(rule, in_order, seats, model == "brownian", exact, error and float(error), seed)


def _whole(what: str, value: object, least: int, most: int) -> int:
    if (
        isinstance(value, bool)
        or not isinstance(value, Integral)
        or not least <= int(value) <= most
    ):
        raise InputError(f"{what} must be a whole number from {least} to {most:,}, not {value!r}.")
    return int(value)


def is_solved(game: Game, question: sizing.Question) -> bool:
    """Whether the chain is the method. If it must be, and is plainly too large, refuse."""
    if not isinstance(game.rule, Model):
        return True
    if len(game.stacks) == 2 and question != "rounds":
        return True
    size = sizing.chain_size(game.rule, sum(game.stacks), len(game.stacks), question)
    most = exact_limit(len(game.stacks))
    # Under the other rules few of the states may be in reach, so only a search can tell.
    if game.exact and (game.rule.reversible or game.rule.drawn) and size.states > most:
        raise InputError(
            f"Fractions need a chain of at most {most:,} states, and this one has "
            f"about {_count(size.states)}. Ask for floats, or use fewer chips."
        )
    return game.exact or (not game.in_limit and size.seconds <= sizing.MAX_SECONDS)


def _count(number: float) -> str:
    return f"{number:,.0f}" if number < 1e9 else f"{number:.1e}"


def require_short_distribution(game: Game) -> None:
    if not isinstance(game.rule, Model):
        return
    total, players = sum(game.stacks), len(game.stacks)
    size = sizing.chain_size(game.rule, total, players, "rounds")
    if not is_solved(game, "rounds"):
        raise InputError(
            f"The distribution needs the whole chain, which has about {_count(size.states)} "
            "states. Ask for the mean and variance alone, or use a larger bet."
        )
    require_few_rounds(sizing.typical_rounds(game.rule, total, players) / 2, size.moves)


def require_few_rounds(longest_mean: float, moves: float) -> None:
    rounds = 30 * longest_mean  # the tail falls by a factor of e in a little less than the mean
    if rounds > MAX_DISTRIBUTION_ROUNDS or rounds * moves > 3e10:
        raise InputError(
            f"The distribution runs to about {_count(rounds)} rounds, each of {_count(moves)} "
            "moves. Ask for the mean and variance alone, or use a larger bet."
        )
