"""`tower3_variants`: three players' places under other betting rules."""

from collections.abc import Sequence
from dataclasses import dataclass

import polars as pl

from oddsbase.ruin.chains.states import count_states
from oddsbase.ruin.rules import named_model
from oddsbase.tables.declare import (
    Column,
    Invariant,
    Partition,
    Spec,
    Table,
)
from oddsbase.tables.partitionings import ByTotal
from oddsbase.tables.place_rows import (
    ACCURACY,
    PLAYER,
    TOTAL,
    place_columns,
    place_equation,
    place_invariants,
    solved_rows,
)
from oddsbase.tables.scope import Bound, Scope

MAX_VARIANT_TOTAL = Bound("max_variant_total", "The largest total in tower3_variants", 60, 200)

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
        # All are cut where the largest is, so that a fetch can stop at any cut.
        runs = self._totals("centric").partitions(scope, kept)
        return [
            Partition(
                f"{model}-{bet}-{run.label}",
                {"model": model, "bet": bet, **run.spec},
                sum(map(totals.rows_of, totals.units(run.spec))),
            )
            for model, bet in VARIANTS
            for totals in [self._totals(model)]
            for run in runs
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
            bound=MAX_VARIANT_TOTAL,
            rows_of=lambda total: 3 * count_states(total, 3, alike),
            rows_per_file=2**17,
        )


def _solve_variant(variant: Variant) -> pl.DataFrame:
    model, bet, total = variant
    rule = pl.lit(model).alias("model"), pl.lit(bet, pl.Int64).alias("bet")
    return solved_rows(named_model(model, bet), total, 3).select(*rule, pl.all())


_total, _a, _b, _c = (pl.col(name) for name in ("total", "stack_1", "stack_2", "stack_3"))
_centric = pl.col("model") == "centric"

TOWER3_VARIANTS = Table(
    name="tower3_variants",
    description="Three-player gambler's ruin under other betting rules: each player's places.",
    accuracy=ACCURACY,
    key=(
        Column(
            "model", "string", "The betting rule: tower, all-in, uniform, symmetric or centric."
        ),
        Column("bet", "integer", "The bet in chips under tower, and otherwise 1."),
        TOTAL,
        Column("stack_1", "integer", "The largest stack, leaving aside a central player's."),
        Column("stack_2", "integer", "The next stack."),
        Column("stack_3", "integer", "The smallest stack; under centric, the central player's."),
        PLAYER,
    ),
    values=place_columns(3),
    partitioning=ByVariant(),
    compute=_solve_variant,
    invariants=(
        *place_invariants(3),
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
    equation=place_equation(3),
    solver_version=1,
    bytes_per_row=22,
    seconds_per_row=1e-5,
)
