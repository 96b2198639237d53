"""`tower3_variants` and `tower4`: every place under other betting rules, and for four players."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from oddsbase.ruin.chains.states import count_states
from oddsbase.ruin.rules import named_model
from oddsbase.tables.declare import (
    Column,
    Invariant,
    Partition,
    Spec,
    Table,
    agree,
    are_probabilities,
)
from oddsbase.tables.partitionings import ByTotal
from oddsbase.tables.scope import Scope

VARIANTS = (
    ("all-in", 1),
    ("centric", 1),
    ("symmetric", 1),
    ("tower", 2),
    ("tower", 3),
    ("uniform", 1),
)
"""Each model and bet, in key order."""

Variant = tuple[str, int, int]
"""A model, a bet and a total."""


@dataclass(frozen=True)
class ByVariant:
    """Runs of totals, for each model and bet in turn."""

    unit_key: tuple[str, ...] = ("model", "bet", "total")

    def partitions(self, scope: Scope, kept: Sequence[Spec]) -> list[Partition]:
        # Every variant has every total that any has, so that queries can compare them.
        return [
            Partition(
                f"{model}-{bet}-{run.label}", {"model": model, "bet": bet, **run.spec}, run.rows
            )
            for model, bet in VARIANTS
            for run in self._totals(model).partitions(scope, kept)
        ]

    def units(self, spec: Spec) -> list[Variant]:
        totals = self._totals(spec["model"]).units(spec)
        return [(spec["model"], spec["bet"], total) for total in totals]

    def coverage(self, specs: Sequence[Spec]) -> str:
        one_rule = [spec for spec in specs if spec["model"] == specs[0]["model"]]
        return f"{len(VARIANTS)} betting rules, {self._totals('tower').coverage(one_rule)}"

    def _totals(self, model: str) -> ByTotal:
        alike = named_model(model).alike(3)
        return ByTotal(
            smallest=3,
            bound=lambda scope: scope.max_variant_total,
            rows_of=lambda total: 3 * count_states(total, 3, alike),
            rows_per_file=2**17,
        )


def _rows(model: str, bet: int, total: int, players: int) -> pl.DataFrame:
    from oddsbase.ruin.chains.totals import solve_total

    states, places, rounds = solve_total(named_model(model, bet), total, players)
    seats = range(players)
    return pl.DataFrame(
        {
            "total": np.full(len(rounds) * players, total),
            **{f"stack_{seat + 1}": np.repeat(states[seat], players) for seat in seats},
            "player": np.tile(np.arange(players) + 1, len(rounds)),
            **{f"place_{place + 1}": places[..., place].ravel() for place in seats},
            "mean_rounds": np.repeat(rounds, players),
        }
    )


def _solve_variant(variant: Variant) -> pl.DataFrame:
    model, bet, total = variant
    rule = pl.lit(model).alias("model"), pl.lit(bet, pl.Int64).alias("bet")
    return _rows(model, bet, total, 3).select(*rule, pl.all())


def _solve_four(total: int) -> pl.DataFrame:
    return _rows("tower", 1, total, 4)


def _values(players: int) -> tuple[Column, ...]:
    meanings = {1: "wins", players: "is ruined first"}
    places = (
        Column(
            f"place_{n}",
            "number",
            f"The chance that the player {meanings.get(n, f'takes place {n}')}.",
        )
        for n in range(1, players + 1)
    )
    return (*places, Column("mean_rounds", "number", "The mean rounds until the first ruin."))


def _invariants(players: int) -> tuple[Invariant, ...]:
    numbers = range(1, players + 1)
    stacks, places = [f"stack_{n}" for n in numbers], [f"place_{n}" for n in numbers]
    own_stack = pl.sum_horizontal(pl.col(f"stack_{n}") * (pl.col("player") == n) for n in numbers)
    return (
        Invariant(
            "the stacks are positive, and add up to the total",
            (pl.min_horizontal(stacks) >= 1) & (pl.sum_horizontal(stacks) == pl.col("total")),
        ),
        are_probabilities(*places),
        agree(
            "a player wins with chance stack/total",
            pl.col("place_1"),
            own_stack / pl.col("total"),
            1e-12,
        ),
        agree("each player takes some place", pl.sum_horizontal(places), 1.0, 1e-12),
        *(
            agree(f"somebody takes {place}", pl.col(place).sum().over(stacks), 1.0, 1e-10)
            for place in places[1:]
        ),
        Invariant("a ruin takes at least a round", pl.col("mean_rounds") >= 1 - 1e-12),
    )


_TOTAL = Column("total", "integer", "The chips in play.")
_PLAYER = Column("player", "integer", "Whose places these are: the holder of that stack.")
_ACCURACY = "Within 1e-9 relative, the smallest chances included."
_total, _a, _b, _c, _d = (pl.col(name) for name in ("total", *(f"stack_{n}" for n in "1234")))
_centric = pl.col("model") == "centric"

TOWER3_VARIANTS = Table(
    name="tower3_variants",
    description="Three-player gambler's ruin under other betting rules: each player's places.",
    accuracy=_ACCURACY,
    key=(
        Column(
            "model", "string", "The betting rule: tower, all-in, uniform, symmetric or centric."
        ),
        Column("bet", "integer", "The bet in chips under tower, and otherwise 1."),
        _TOTAL,
        Column("stack_1", "integer", "The largest stack, leaving aside a central player's."),
        Column("stack_2", "integer", "The next stack."),
        Column("stack_3", "integer", "The smallest stack; under centric, the central player's."),
        _PLAYER,
    ),
    values=_values(3),
    partitioning=ByVariant(),
    compute=_solve_variant,
    invariants=(
        *_invariants(3),
        Invariant("the stacks are sorted", (_a >= _b) & ((_b >= _c) | _centric)),
        Invariant(
            "no state of a total is missing",
            pl.len()
            == 3 * pl.when(_centric).then((_total - 1) ** 2 // 4).otherwise((_total**2 + 6) // 12),
        ),
        Invariant(
            "under symmetric the first ruin takes abc/(total − 2) rounds",
            (pl.col("model") != "symmetric")
            | ((pl.col("mean_rounds") * (_total - 2) / (_a * _b * _c) - 1).abs() <= 1e-10),
        ),
    ),
    solver_version=1,
    bytes_per_row=22,
    seconds_per_row=1e-5,
)

TOWER4 = Table(
    name="tower4",
    description="Four-player gambler's ruin: each player's chance of each place.",
    accuracy=_ACCURACY,
    key=(
        _TOTAL,
        Column("stack_1", "integer", "The largest stack."),
        Column("stack_2", "integer", "The second largest stack."),
        Column("stack_3", "integer", "The third largest stack."),
        Column("stack_4", "integer", "The smallest stack, at least 1."),
        _PLAYER,
    ),
    values=_values(4),
    partitioning=ByTotal(
        smallest=4,
        bound=lambda scope: scope.max_tower4_total,
        rows_of=lambda total: 4 * count_states(total, 4, 4),
        rows_per_file=2**17,
    ),
    compute=_solve_four,
    invariants=(
        *_invariants(4),
        Invariant("the stacks are sorted", (_a >= _b) & (_b >= _c) & (_c >= _d)),
        Invariant(
            "no state of a total is missing",
            pl.len() == 4 * ((_total**3 + 3 * _total**2 - 9 * _total * (_total % 2) + 72) // 144),
        ),
        Invariant(
            "a larger stack is safer, but never safe",
            (pl.col("place_4") > 0) & ((pl.col("player") == 1) | (pl.col("place_4").diff() >= 0)),
        ),
    ),
    solver_version=1,
    bytes_per_row=27,
    seconds_per_row=7e-6,
)
