"""Run a user's SQL or a named query, creating only what it names."""

import os
import re
import tempfile
from collections.abc import Callable, Mapping
from pathlib import Path

import duckdb

from oddsbase.dataset.manifest import FileEntry
from oddsbase.dataset.query.catalog import (
    Location,
    T,
    define,
    missing_table,
    not_in_dataset,
    while_current,
)
from oddsbase.dataset.query.definitions import named_queries, words_in
from oddsbase.dataset.source import Source
from oddsbase.dataset.sqltext import literal
from oddsbase.errors import InputError, unknown

Consume = Callable[[duckdb.DuckDBPyRelation], T]

# SQL that may look at the catalog, or make up a name as it runs, gets everything.
_NEEDS_ALL = re.compile(
    r"\b(show|describe|pragma|export|information_schema|query|query_table|(duckdb|pg|sqlite)_\w+)\b",
    re.IGNORECASE,
)
_EQUALS = re.compile(rf"\b(?:{'|'.join(named_queries())})\s*\([^)]*?(\w+)\s*=(?!>)")
_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?", re.IGNORECASE | re.ASCII)


def run_sql(path: Location, sql: str, consume: Consume[T]) -> T | None:
    """Give the rows of the last statement, if it has any, to `consume`."""
    if {"copy", "export"}.intersection(words_in(sql)):
        from oddsbase.dataset.query.export import check_copies

        check_copies(sql)
    return while_current(path, lambda source: _run(source, sql, consume))


def run_query(path: Location, name: str, given: Mapping[str, str], consume: Consume[T]) -> T | None:
    """The same for a named query, with its parameters as they were typed."""
    if name not in named_queries():
        raise unknown("query", name, named_queries())
    defaults = named_queries()[name].defaults
    for key in given:
        if not defaults:
            raise InputError(f"{name} takes no parameters, and was given {key}.")
        if key not in defaults:
            raise unknown(f"parameter of {name}:", key, defaults)
    arguments = {key: _as_sql(text, defaults[key]) for key, text in given.items()}
    call = ", ".join(f"{key} := {value}" for key, value in arguments.items())

    def attempt(source: Source) -> T | None:
        keep = _files_for(source, defaults | arguments)
        return _run(source, f"FROM {name}({call})", consume, [name], keep)

    return while_current(path, attempt)


def _as_sql(text: str, default: str) -> str:
    is_number = _NUMBER.fullmatch(text) and not default.startswith("'")
    return text if is_number else literal(text)


def _files_for(source: Source, arguments: Mapping[str, str]) -> Callable[[FileEntry], bool]:
    """A query with a `total`, or a `board` and `rules`, needs no other total's or game's file."""
    total = arguments.get("total", "")
    largest = {table.covers.largest_total for table in source.manifest.tables.values()}
    totals = {int(total)} if total.isdecimal() else largest if total == "NULL" else set()

    def is_asked(column: str, name: str) -> bool:
        return arguments.get(column, literal(name)) == literal(name)

    def keep(file: FileEntry) -> bool:
        if file.covers.totals and totals:
            return any(map(file.covers.has_total, totals))
        return all(
            is_asked("board", game.board) and is_asked("rules", game.rules)
            for game in file.covers.games
        )

    return keep


def _run(
    source: Source,
    sql: str,
    consume: Consume[T],
    words: list[str] | None = None,
    keep: Callable[[FileEntry], bool] | None = None,
) -> T | None:
    if words is None and not _NEEDS_ALL.search(sql):
        words = words_in(sql)
    with source.new_connection() as connection:
        # DuckDB spills into ./.tmp by default, and draws its progress bar among the results.
        spill = Path(tempfile.gettempdir(), f"oddsbase-{os.urandom(8).hex()}")
        connection.execute(
            f"SET temp_directory = {literal(str(spill))}; SET enable_progress_bar = false;"
            " SET python_enable_replacements = false"
        )
        try:
            define(connection, source, source.locate, words, keep)
            rows: duckdb.DuckDBPyRelation | None = connection.sql(sql)
            return None if rows is None else consume(rows)
        except (duckdb.ProgrammingError, duckdb.DataError, duckdb.NotSupportedError) as error:
            if ".parquet" in str(error):
                raise  # perhaps the dataset's fault
            if table := missing_table(error):
                raise not_in_dataset(table, source) from error
            message = str(error).partition("\n\n")[0].removeprefix("Invalid Input Error: ")
            lines = message.splitlines()[:2]
            if isinstance(error, duckdb.BinderException) and (slip := _EQUALS.search(sql)):
                lines[1:] = [f"Give a query's parameter as {slip[1]} := value, not with =."]
            raise InputError("\n".join(lines)) from error
