"""Stream a query's rows to a file."""

import os
import re
from pathlib import Path

import duckdb

from oddsbase.dataset.guards import refuse_inside_dataset
from oddsbase.dataset.manifest import MANIFEST
from oddsbase.dataset.query.definitions import words_in
from oddsbase.dataset.sqltext import identifier, literal
from oddsbase.errors import InputError
from oddsbase.files import FORMULA_START, SIGNED_NUMBER, csv_text, replacing

_COPY_TARGET = re.compile(r"""\b(TO|DATABASE)\s*(['"]|\$\$)((?:(?!\2).|\2\2)*)\2""", re.IGNORECASE)


def check_copies(sql: str) -> None:
    """Refuse a COPY or EXPORT into a dataset. DuckDB has no setting that would."""
    for _, quote, target in _COPY_TARGET.findall(sql):
        path = Path(os.path.expanduser(target.replace(quote * 2, quote)))
        refuse_inside_dataset(path)
        # With OVERWRITE, DuckDB first deletes every file below the folder.
        if "overwrite" in words_in(sql) and (held := next(path.rglob(MANIFEST), None)):
            raise InputError(
                f"Refusing to overwrite {path}: that would delete the dataset in {held.parent}."
                " Choose another folder."
            )


def write_rows(rows: duckdb.DuckDBPyRelation, path: Path) -> None:
    with replacing(path.absolute()) as temporary:
        if path.suffix.lower() == ".parquet":
            rows.write_parquet(str(temporary), compression="zstd")
        else:
            _as_text(rows).write_csv(str(temporary), header=True)


def _as_text(rows: duckdb.DuckDBPyRelation) -> duckdb.DuckDBPyRelation:
    """`files.csv_text`, in SQL."""

    def column(position: int, name: str, kind: str) -> str:
        cell = f"#{position}"
        if kind == "VARCHAR":
            cell = (
                f"CASE WHEN regexp_matches({cell}, {literal(FORMULA_START)})"
                f" AND NOT regexp_matches({cell}, {literal(SIGNED_NUMBER)})"
                f" THEN '''' || {cell} ELSE {cell} END"
            )
        return f"{cell} AS {identifier(csv_text(name))}"

    columns = enumerate(zip(rows.columns, map(str, rows.types), strict=True), start=1)
    return rows.project(", ".join(column(i, name, kind) for i, (name, kind) in columns))
