"""How well rows fit their table's equation, and what a proof shows of each file and table."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from oddsbase.dataset.checks.rows import BadFileError, state_text
from oddsbase.dataset.manifest import TableEntry
from oddsbase.output.rounding import two_digits_up
from oddsbase.tables.declare import Equation, ErrorKind, Spec, Table

UNPROVED = "its accuracy isn't proved"

Records = dict[str, dict[str, Any]]
"""What was proved of each file, by its SHA-256, as JSON values for a release to keep."""


class WorstValue(NamedTuple):
    """The largest residual or error that fails its claim, or the largest of all if none does."""

    size: float
    """Infinite where there is no bound."""
    claimed: float
    kind: ErrorKind
    column: str
    state: str

    @property
    def fails(self) -> bool:
        return self.size > self.claimed

    @property
    def rounded(self) -> float:
        """The size, rounded up to two digits."""
        return float(two_digits_up(self.size))

    def problem(self, is_proof: bool) -> str:
        where = f"{self.column} at {self.state}"
        if self.kind == "exact":
            return f"its equation doesn't hold exactly, and fits worst for {where}"
        sizes = f"{self.rounded:g}, {self.kind}, and the table claims {self.claimed:g}"
        if is_proof:
            return f"{UNPROVED}: the error of {where} may be {sizes}"
        return f"its equation fails: {where} misses it by {sizes}"


@dataclass(frozen=True)
class TableProof:
    table_name: str
    claimed_error: float | None = None
    proved_error: float | None = None
    """Rounded up. None unless every file has a bound."""
    error_kind: ErrorKind | None = None
    """None if the table has no proof."""
    equation: str = ""
    unproved_columns: tuple[str, ...] = ()

    @property
    def sentence(self) -> str:
        if self.error_kind is None and self.equation:
            return "No proof: its equation is checked, but its error isn't bounded."
        if self.error_kind is None:
            return "No proof: it has no equation, but its rows are checked."
        if self.proved_error is None:
            return "Not proved: the proof was skipped."
        within = f"within {self.proved_error:g}, {self.error_kind}"
        said = f"Proved {'exact' if self.error_kind == 'exact' else within}."
        left = ", ".join(self.unproved_columns)
        return f"{said} No proof covers {left}." if left else said


def worst_in(
    table: Table[Any], spec: Spec, units: Iterable[pl.DataFrame], prove: bool
) -> WorstValue:
    """Of the errors' bounds if `prove`, and else of the residuals. Each value has its own claim."""
    equation, peaks = table.equation, []
    assert equation
    measure = equation.errors if prove and equation.errors else equation.residuals
    for unit in units:
        with np.errstate(all="ignore"):
            found = measure(spec, unit)
        claim = equation.claimed_error
        least = float(claim(unit) if callable(claim) else claim)
        for column in equation.columns:
            sizes = np.abs(np.asarray(found.get(column, ()), np.float64))
            if sizes.shape != (unit.height,):
                raise BadFileError(f"its equation doesn't give a size for each row of {column}")
            row, claimed = int(sizes.argmax()), least  # the first NaN, if there is one
            if share := equation.claimed_share:
                claims = np.maximum(least, share * unit[column].fill_null(0).abs().to_numpy())
                fails = ~(sizes <= claims)
                row = int((sizes * fails).argmax()) if fails.any() else row
                claimed = float(claims[row])
            size = math.inf if math.isnan(sizes[row]) else float(sizes[row])
            peaks.append((size, claimed, column, unit, row))
    size, claimed, column, unit, row = max(peaks, key=_severity)
    return WorstValue(size, claimed, equation.kind, column, state_text(table, unit[row]))


def record_of(equation: Equation | None, worst: WorstValue) -> dict[str, Any]:
    return {**worst._asdict(), "columns": list(equation.columns if equation else ())}


def recorded(equation: Equation, record: Any) -> WorstValue | None:
    """None if the record is malformed, or speaks of other columns than the equation's."""
    match record:
        case {"size": float(size), "claimed": float(claimed), "column": column, "state": state}:
            worst = WorstValue(size, claimed, equation.kind, column, state)
            return worst if size >= 0 and record == record_of(equation, worst) else None
    return None


def table_proof(
    name: str, entry: TableEntry, equation: Equation | None, records: Records
) -> TableProof:
    values = tuple(column["name"] for column in entry.columns if column["name"] not in entry.key)
    statement = equation.statement if equation else ""
    if not (equation and equation.errors):
        return TableProof(name, equation=statement, unproved_columns=values)
    found = [recorded(equation, records.get(file.sha256)) for file in entry.files if file.rows]
    worst, claim = max(filter(None, found), key=_severity, default=None), equation.claimed_error
    # An inexact fraction's residual says nothing of its error.
    is_bound = worst and math.isfinite(worst.size) and not (worst.fails and worst.kind == "exact")
    proved = worst.rounded if worst and is_bound and all(found) else None
    return TableProof(
        name,
        claimed_error=worst.claimed if worst else None if callable(claim) else claim,
        proved_error=proved if entry.rows else 0.0,
        error_kind=equation.kind,
        equation=statement,
        unproved_columns=tuple(value for value in values if value not in equation.columns),
    )


def _severity(peak: tuple[float, float, *tuple[Any, ...]]) -> tuple[bool, float]:
    """From a size and its claim: one that fails is worse than any that doesn't."""
    return peak[0] > peak[1], peak[0]
