"""A request as the engine takes it, sized before any work is done."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from oddsbase.errors import InputError
from oddsbase.ruin.chains import sizing
from oddsbase.ruin.chains.engine import Numbers, exact_limit
from oddsbase.ruin.chains.states import all_states
from oddsbase.ruin.custom import BettingRule, CheckedRule
from oddsbase.ruin.request import MAX_STACK, ModelChoice, checked_request
from oddsbase.ruin.rules import TOWER, Model, Rule, Seats, Stacks, named_model
from oddsbase.values import whole

MAX_PLAYERS = 10
MAX_DISTRIBUTION_ROUNDS = 2_000_000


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
    request = checked_request(stacks, model, bet, error, seed)
    chips, model = request.stacks, request.model
    if len(chips) > MAX_PLAYERS:
        raise InputError(
            f"Ruin is answered for 2 to {MAX_PLAYERS} players, not {len(chips)}. "
            "The model icm takes more."
        )
    rule: Rule
    if model == "brownian":
        if exact:
            raise InputError("The Brownian limit has no exact fractions. Use the model tower.")
        whole(max(chips), "largest stack, in the stacks' smallest unit,", 1, MAX_STACK)
        rule = TOWER
    elif isinstance(model, str):
        rule = named_model(model, request.bet)
    else:
        rule = CheckedRule(model if isinstance(model, BettingRule) else BettingRule(model))
    alike = rule.alike(len(chips))
    seats = (*sorted(range(alike), key=lambda seat: -chips[seat]), *range(alike, len(chips)))
    in_order = tuple(chips[seat] for seat in seats)
    return Game(rule, in_order, seats, model == "brownian", exact, error and float(error), seed)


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
