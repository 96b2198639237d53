"""A question about a game of ruin, checked once for every method."""

import math
from collections.abc import Iterable, Mapping, Set
from dataclasses import dataclass, replace
from decimal import Decimal
from fractions import Fraction
from itertools import compress
from numbers import Real
from statistics import NormalDist
from typing import Literal, TypeAlias, get_args

import numpy as np

from oddsbase.errors import InputError, one_of
from oddsbase.markov import Floats
from oddsbase.notation import amount_text
from oddsbase.ruin import work
from oddsbase.ruin.custom import BettingRule, Round, custom_rule
from oddsbase.ruin.rules import IRM, MODELS, Rule
from oddsbase.values import checked_int
from oddsbase.values import exact as exact_number

Amount = float | Fraction | Decimal
ModelChoice: TypeAlias = str | BettingRule | Round
Question = Literal["places", "equities", "orders", "rounds", "winners"]
Kind = Literal["exact", "sample"]

MAX_STACK, MAX_DIGITS = 10**14, 10_000
MAX_SKILL_RATIO = 10**6
MAX_SKILLED_CHIPS_WITHOUT_BET = 1000
DEFAULT_ERROR, DEFAULT_ROUNDS_ERROR = 5e-4, 3e-3
IRM_ADVICE = " --model irm is a formula that needs no sampling."


@dataclass(frozen=True)
class Request:
    """The stacks and the rule's bet are whole numbers, in the largest unit that changes nothing."""

    stacks: tuple[int, ...]
    rule: Rule
    error: float | None
    seed: int
    method: Kind | None
    exact: bool
    digits: int | None
    question: Question = "places"
    prizes: tuple[float, ...] = ()
    """For "equities": one for each player."""
    distribution: bool = False
    """For "rounds": whether the chance of each length is wanted too."""
    to_end: bool = False
    """Whether rounds are counted until one player is left, and not just until the first ruin."""
    quick_work: float = work.QUICK
    """A chain that needs no more work than this is preferred to an approximation."""
    quick_only: bool = False
    """Whether to refuse, where the answer would need sampling or a larger chain."""

    @property
    def beyond_floats(self) -> bool:
        return self.exact or self.digits is not None

    @property
    def is_timed(self) -> bool:
        return self.question in ("rounds", "winners")

    @property
    def may_approximate(self) -> bool:
        return self.method is None and not self.beyond_floats

    @property
    def target(self) -> float:
        """The uncertainty to meet: in a chance, or as a part of the pool or of the mean rounds."""
        return self.error or (DEFAULT_ROUNDS_ERROR if self.is_timed else DEFAULT_ERROR)

    @property
    def sampling_target(self) -> float:
        """By default, every player's equity must be within `target` in 19 deals of 20.

        Each of n players may then miss with chance 1/(20n), by Bonferroni's inequality.
        """
        if self.error or self.question != "equities":
            return self.target
        return self.target / NormalDist().inv_cdf(1 - 0.025 / len(self.stacks))

    @property
    def shares(self) -> tuple[Fraction, ...]:
        """Of the chips, which in a fair game are the chances of winning."""
        return tuple(Fraction(stack, sum(self.stacks)) for stack in self.stacks)

    @property
    def pool(self) -> float:
        return sum(self.prizes) or 1.0

    @property
    def payoffs(self) -> Floats:
        """What each place (a row) pays: its prize, or else 1 in a column of its own."""
        if self.question == "equities":
            return np.array(self.prizes)[:, None]
        return np.eye(len(self.stacks))

    @property
    def sensitivity(self) -> float:
        """The most that a payoff moves for a unit error in the chances, which add up to 1."""
        return float(np.abs(self.payoffs - np.median(self.payoffs, axis=0)).sum(axis=0).max())

    def in_falling_order(self) -> tuple["Request", list[int]]:
        """The seats that the rule treats alike sorted by stack, and where each seat has gone."""
        alike, players = self.rule.alike(len(self.stacks)), len(self.stacks)
        seats = [*sorted(range(alike), key=lambda seat: -self.stacks[seat]), *range(alike, players)]
        stacks = tuple(self.stacks[seat] for seat in seats)
        falling = self if stacks == self.stacks else replace(self, stacks=stacks)
        return falling, sorted(range(players), key=seats.__getitem__)

    def without_empty_seats(self) -> "Request":
        """The game of those who have chips. If the central seat is empty, none is central."""
        if all(self.stacks):
            return self
        skill = tuple(compress(self.rule.skill, self.stacks))
        centred = self.rule.centred and self.stacks[-1] > 0
        rule = replace(self.rule, skill=skill if len(set(skill)) > 1 else (), centred=centred)
        return replace(self, stacks=tuple(filter(None, self.stacks)), rule=rule)

    @property
    def irm_advice(self) -> str:
        """A sentence for a message about slow sampling, if the formula answers this question."""
        applies = self.rule.is_tower and self.question in ("places", "equities")
        return IRM_ADVICE if applies else ""

    def require_few_games(self, needed: float) -> None:
        if needed > work.MOST:
            raise work.OutOfReachError(
                f"So small an error needs {work.times_the_limit(needed)}. Ask for a larger error: "
                f"twice as much takes a quarter of the games.{self.irm_advice}"
            )

    def require_players(self, most: int, what: str, remedy: str) -> None:
        if (players := len(self.stacks)) > most:
            raise InputError(f"{what} for at most {most:,} players, not {players:,}. {remedy}")


def checked_request(
    stacks: Iterable[Amount],
    model: ModelChoice,
    bet: Amount | None = None,
    error: float | None = None,
    seed: int = 0,
    method: Kind | None = None,
    skill: Iterable[Amount] | None = None,
    exact: bool = False,
    digits: int | None = None,
    *,
    is_deal: bool = False,
) -> Request:
    """A deal's stacks may be 0, or fractions such as big blinds."""
    chips, stake = checked_stacks(stacks, is_deal), exact_amount(1 if bet is None else bet, "bet")
    rule = checked_model(model, stake)
    if error is not None and not (isinstance(error, Real) and 1e-15 <= error <= 0.1):
        raise InputError(f"The error must be from 1e-15 to 0.1, such as 0.0001, not {error!r}.")
    checked_int(seed, "seed", 0, 2**64 - 1)
    method = None if method is None else one_of("method", method, get_args(Kind))
    if digits is not None and checked_int(digits, "number of digits", 1, MAX_DIGITS) and exact:
        raise InputError("Ask for exact fractions or for a number of digits, not both.")
    if method == "sample" and (exact or digits):
        raise InputError("A sample has no fractions or digits. Leave out --method sample.")
    if rule == IRM and (exact or digits):
        raise InputError(
            "The model irm has no fractions or digits: it is an integral, right to 1e-12. "
            "Leave out --exact and --digits, or use the model tower or icm."
        )
    counts_chips = rule.drawn or rule.custom_moves
    if counts_chips or not (is_deal or rule.scale_free):
        for amount in (*chips, stake):
            if amount.denominator != 1:
                raise InputError(
                    f"Stacks and bets are whole numbers of chips, and {amount_text(amount)} isn't. "
                    "If these are big blinds, give the chips, with the big blind as the bet."
                )
    amounts = [*chips, stake] if rule.bet and not rule.scale_free else chips
    counts = [int(amount) for amount in amounts] if counts_chips else _in_lowest_terms(amounts)
    live = sum(map(bool, chips))
    has_formula = rule.is_race or (rule.in_limit and live <= 3 and method != "sample")
    if max(*chips, stake) > MAX_STACK or (max(counts) > MAX_STACK and not has_formula):
        raise InputError(
            f"Stacks and bets are limited to {MAX_STACK:,} of their smallest unit. "
            "Use fewer chips, or fewer decimal places."
        )
    if skill is not None:
        rule = replace(rule, skill=_checked_skill(skill, rule, len(chips)))
    if rule.skill and bet is None and sum(chips) > MAX_SKILLED_CHIPS_WITHOUT_BET:
        raise InputError(
            f"With more than {MAX_SKILLED_CHIPS_WITHOUT_BET:,} chips, skill needs a bet. The edge "
            "counts in every bet, so at one chip a bet the best player would nearly always win. "
            "Give --bet (bet= in Python), such as the big blind."
        )
    rule, error = rule.with_bet(counts[-1]), error and float(error)
    return Request(tuple(counts[: len(chips)]), rule, error, seed, method, exact, digits)


def checked_stacks(stacks: Iterable[Amount], is_deal: bool = False) -> list[Fraction]:
    chips = exact_amounts(stacks, "stack")
    if len(chips) < 2:
        raise InputError(f"A game needs at least two stacks, not {len(chips)}.")
    if not any(chips):
        raise InputError("Every stack is 0, but one of them must have chips.")
    if not (is_deal or all(chips)):
        raise InputError("Each stack must be more than 0. Leave out the players who are out.")
    return chips


def checked_model(model: ModelChoice, bet: Fraction | int = 1) -> Rule:
    """The rule, if it takes such a bet. Its own bet is set once the unit of chips is known."""
    if bet == 0:
        raise InputError("The bet must be more than 0.")
    if not isinstance(model, str):
        if bet != 1:
            raise InputError("A rule of your own decides each bet, so leave out the bet size.")
        return custom_rule(model if isinstance(model, BettingRule) else BettingRule(model))
    rule = MODELS[one_of("model", model, MODELS)]
    if bet != 1 and not (rule.bet or rule.scale_free):
        raise InputError(
            f"Under {rule.name} the stacks decide each bet, so leave out the bet size."
        )
    return rule


def _checked_skill(given: Iterable[Amount], rule: Rule, players: int) -> tuple[int, ...]:
    skill = exact_amounts(given, "skill")
    if rule.name != "tower" or rule.custom_moves:
        raise InputError(f"Skill is for the model tower, not {rule.name}. Leave one of them out.")
    if len(skill) != players:
        raise InputError(f"Give one skill for each of {players} stacks, not {len(skill)}.")
    if not all(skill) or max(skill) > MAX_SKILL_RATIO * min(skill):
        raise InputError(
            f"Each skill must be above 0, and within {MAX_SKILL_RATIO:,} times the rest."
        )
    return tuple(_in_lowest_terms(skill)) if len(set(skill)) > 1 else ()


def _in_lowest_terms(amounts: list[Fraction]) -> list[int]:
    scale = math.lcm(*(amount.denominator for amount in amounts))
    counts = [amount.numerator * (scale // amount.denominator) for amount in amounts]
    unit = math.gcd(*counts)
    return [count // unit for count in counts]


def exact_amounts(values: Iterable[Amount], what: str) -> list[Fraction]:
    if isinstance(values, str | bytes | Mapping | Set) or not isinstance(values, Iterable):
        raise InputError(f"Give the {what}s as a list of numbers, not {values!r}.")
    return [exact_amount(value, what) for value in values]


def exact_amount(value: Amount | str, what: str) -> Fraction:
    if isinstance(value, str):  # 1,500 could mean either of two amounts
        raise InputError(f"A {what} must be a number, not {value!r}.")
    amount = exact_number(value, what)
    if amount.numerator < 0:
        raise InputError(f"A {what} can't be negative, and {amount_text(amount)} is.")
    if max(amount.numerator, amount.denominator).bit_length() > 200:
        raise InputError(f"A {what} is limited to 60 digits.")
    return amount
