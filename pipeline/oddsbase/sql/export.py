"""Write a query's rows, in their order and in little memory, however many there are."""

import sys
from collections.abc import Callable, Iterator
from contextlib import nullcontext, suppress
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple, TextIO

import duckdb

from oddsbase.errors import InputError, OddsbaseError
from oddsbase.output import Format
from oddsbase.output.rounding import UNROUNDED
from oddsbase.output.writers import (
    FORMULA_START,
    MAX_TABLE_ROWS,
    SIGNED_NUMBER,
    FileFormat,
    write_rows,
)
from oddsbase.sql.source import setting
from oddsbase.sql.syntax import first_line, literal

# Past this DuckDB spills to disk, or waits for the writer. Each thread needs more on top of it.
MEMORY_LIMIT = "180MB"
_SORT_LIMIT = "90MB"
MAX_THREADS = 8
_BATCH_ROWS = 2048
_EXACT_NUMBERS = ("tinyint", "smallint", "integer", "bigint", "hugeint", "decimal")


class Written(NamedTuple):
    is_empty: bool
    is_cut: bool = False
    """Whether the query has rows beyond the limit. Parquet doesn't say."""


def export(
    db: duckdb.DuckDBPyConnection,
    rows: duckdb.DuckDBPyRelation,
    format: FileFormat,
    file: Path | None = None,
    limit: int | None = None,
) -> Written:
    """Write to the file, or else to standard output. Parquet needs a file."""
    if format == "parquet":
        query = (rows if limit is None else rows.limit(limit)).sql_query()
        options = "FORMAT parquet, COMPRESSION zstd, USE_TMP_FILE false"
        copied = db.execute(f"COPY ({query}\n) TO {literal(file)} ({options})").fetchall()
        return Written(copied == [(0,)] and limit != 0)
    with file.open("w", encoding="utf-8", newline="") if file else nullcontext(sys.stdout) as out:
        return _stream(db, rows, format, limit, out)


def with_memory_limit(db: duckdb.DuckDBPyConnection, work: Callable[[], Written]) -> Written:
    """A long sort may fit only on one thread. A step that can't spill gets all that it needs."""
    memory, threads = setting(db, "memory_limit"), setting(db, "threads")
    for settings in (
        f"SET threads = {min(threads, MAX_THREADS)}",
        # A sort would otherwise take so much of the limit that reading its input may fail.
        f"SET threads = 1; SET operator_memory_limit = '{_SORT_LIMIT}'",
    ):
        with suppress(duckdb.OutOfMemoryException):
            db.execute(f"{settings}; SET memory_limit = '{MEMORY_LIMIT}'")
            return work()
    db.execute("RESET operator_memory_limit")
    db.execute(f"SET threads = {threads}; SET memory_limit = {literal(memory)}")
    return work()


def _stream(
    db: duckdb.DuckDBPyConnection,
    rows: duckdb.DuckDBPyRelation,
    format: Format,
    limit: int | None,
    stream: TextIO,
) -> Written:
    # In a subquery, DuckDB tells apart columns of the same name, so that JSON keeps them all.
    names = rows.columns if len({*rows.columns}) == len(rows.columns) else rows.select("*").columns
    most = MAX_TABLE_ROWS if format == "table" and limit is None else limit
    rows = rows if most is None else rows.limit(most + 1)
    # A relation's own iterator would first store all the rows.
    db.execute((_csv_lines(rows) if format == "csv" else rows).sql_query())
    first = db.fetchmany(MAX_TABLE_ROWS + 1 if format == "table" else _BATCH_ROWS)
    if len(first[:limit]) > MAX_TABLE_ROWS:
        raise InputError(f"A table's limit is {MAX_TABLE_ROWS:,} rows. Use --format csv.")
    found = chain(first, chain.from_iterable(iter(lambda: db.fetchmany(_BATCH_ROWS), [])))
    taken = islice(found, limit)
    try:
        write_rows(names, () if format == "csv" else taken, UNROUNDED, format, stream, limit)
        while lines := "".join(line for (line,) in islice(taken, _BATCH_ROWS)):
            stream.write(lines)
        return Written(not first, next(found, None) is not None)
    except (duckdb.IOException, duckdb.OutOfMemoryException) as error:
        if stream is not sys.stdout and stream.seekable():
            raise
        # On DuckDB's own error the query would start again, and repeat the rows printed so far.
        remedy = "Run it again. For more memory, begin with SET memory_limit = '4GB';"
        raise OddsbaseError(f"The rows stop short: {first_line(error)}\n{remedy}") from error


def _csv_lines(rows: duckdb.DuckDBPyRelation) -> duckdb.DuckDBPyRelation:
    """Each row as `output.writers` would write it, but several times quicker."""

    def cells() -> Iterator[str]:
        for position, kind in enumerate(rows.types, start=1):
            text = f"#{position}::VARCHAR"
            if kind.id in ("float", "double"):  # DuckDB would give NaN its sign
                text = f"CASE WHEN isnan(#{position}) THEN 'nan' ELSE {text} END"
            elif kind.id not in _EXACT_NUMBERS:  # an ENUM or a BLOB can hold a formula too
                text = (
                    f"CASE WHEN regexp_matches({text}, {literal(FORMULA_START)})"
                    f" AND NOT regexp_matches({text}, {literal(SIGNED_NUMBER)})"
                    f" THEN '''' || {text} ELSE {text} END"
                )
                text = (
                    f"""CASE WHEN regexp_matches(#{position}::VARCHAR, '^$|[",\\r\\n]')"""
                    f""" THEN '"' || replace({text}, '"', '""') || '"' ELSE {text} END"""
                )
            yield f"coalesce({text}, '')"

    line = f"concat_ws(',', {', '.join(cells())})"
    # A reader would skip an empty line.
    return rows.project(f"""coalesce(nullif({line}, ''), '""') || chr(10)""")
