"""`tower3_variants`: three players' places under other betting rules."""

from collections.abc import Iterator, Sequence

import polars as pl

from oddsbase.ruin.chains.states import count_states
from oddsbase.ruin.rules import named_model
from oddsbase.tables import towers
from oddsbase.tables.declare import Column, Invariant, Partition, Spec, Table
from oddsbase.tables.partitionings import ByTotal, totals_of
from oddsbase.tables.scope import Bound, Scope
from oddsbase.tables.tower3 import state_count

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


def _rows_of(total: int, model: str = "centric") -> int:
    return 3 * count_states(total, 3, named_model(model).alike(3))


class _ByVariant:
    """Runs of totals, for each model and bet in turn.

    Every variant has every total that any has, so that queries can compare them. All split into
    files where centric, the largest, does, so that a fetch can stop at any file.
    """

    unit_key = ("model", "bet", "total")
    _runs = ByTotal(3, MAX_VARIANT_TOTAL, _rows_of, rows_per_file=2**17)

    def partitions(self, scope: Scope, kept: Sequence[Spec]) -> list[Partition]:
        runs = self._runs.partitions(scope, kept)
        specs = ({"model": m, "bet": bet, **run.spec} for m, bet in VARIANTS for run in runs)
        return [
            Partition(*self.identify(s), sum(_rows_of(total, s["model"]) for total in totals_of(s)))
            for s in specs
        ]

    def identify(self, spec: Spec) -> tuple[str, Spec]:
        (label, run), model, bet = self._runs.identify(spec), spec["model"], int(spec["bet"])
        return f"{model}-{bet}-{label}", {"model": model, "bet": bet, **run}

    def units(self, spec: Spec) -> list[Variant]:
        return [(spec["model"], spec["bet"], total) for total in totals_of(spec)]

    def coverage(self, specs: Sequence[Spec]) -> str:
        return f"{len(VARIANTS)} betting rules, {self._runs.coverage(specs)}"


def _solve(variant: Variant) -> pl.DataFrame:
    model, bet, total = variant
    rule = pl.lit(model).alias("model"), pl.lit(bet, pl.Int64).alias("bet")
    return towers.solved_rows(named_model(model, bet), total, 3).select(*rule, pl.all())


def _keys(spec: Spec) -> Iterator[pl.DataFrame]:
    model, bet, alike = spec["model"], spec["bet"], 2 if spec["model"] == "centric" else 3
    if (model, bet) not in VARIANTS:
        raise ValueError(f"the table has no model {model} with a bet of {bet}")
    totals = towers.each_total(lambda t: towers.place_keys(t, 3, alike), MAX_VARIANT_TOTAL, spec)
    return (keys.with_columns(model=pl.lit(model), bet=bet) for keys in totals)


_total, _a, _b, _c = (pl.col(name) for name in ("total", "stack_1", "stack_2", "stack_3"))
_centric = pl.col("model") == "centric"

TOWER3_VARIANTS = Table(
    name="tower3_variants",
    description="Three-player gambler's ruin under other betting rules: each player's places.",
    accuracy=towers.ACCURACY,
    key=(
        Column(
            "model", "string", "The betting rule: tower, all-in, uniform, symmetric or centric."
        ),
        Column("bet", "integer", "The bet in chips under tower, and otherwise 1."),
        towers.TOTAL,
        Column("stack_1", "integer", "The largest stack, leaving aside a central player's."),
        Column("stack_2", "integer", "The next stack."),
        Column("stack_3", "integer", "The smallest stack; under centric, the central player's."),
        towers.PLAYER,
    ),
    values=towers.place_columns(3),
    partitioning=_ByVariant(),
    compute=_solve,
    invariants=(
        towers.is_fair(3),
        *towers.place_invariants(3),
        Invariant("the stacks are sorted", (_a >= _b) & ((_b >= _c) | _centric)),
        Invariant(
            "no state of a total is missing",
            pl.len()
            == 3 * pl.when(_centric).then((_total - 1) ** 2 // 4).otherwise(state_count(_total)),
        ),
        Invariant(
            "under symmetric the first ruin takes abc/(total − 2) rounds",
            (pl.col("model") != "symmetric")
            | ((pl.col("mean_rounds") * (_total - 2) / (_a * _b * _c) - 1).abs() <= 1e-10),
        ),
    ),
    equation=towers.place_equation(3),
    keys=_keys,
    bytes_per_row=22,
    seconds_per_row=1e-5,
)
