"""Run a user's SQL or a named query."""

import os
import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import nullcontext, suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, TypeVar

import duckdb

from oddsbase.dataset.manifest import FileEntry
from oddsbase.errors import InputError, OddsbaseError
from oddsbase.files import replacing
from oddsbase.output.writers import MAX_TABLE_ROWS, FileFormat
from oddsbase.progress import notice
from oddsbase.sql import export
from oddsbase.sql.compiler import LACKS_TABLE, load, rows_macro
from oddsbase.sql.connections import Location, not_in_dataset, open_source
from oddsbase.sql.copies import with_targets_checked
from oddsbase.sql.definitions import Definition, Library, all_definitions
from oddsbase.sql.interrupts import interruptible
from oddsbase.sql.library import arguments_as_sql
from oddsbase.sql.source import Source, setting
from oddsbase.sql.syntax import identifier, literal, statements_in, without_sql

if TYPE_CHECKING:
    import polars as pl

T = TypeVar("T")

_MISSING = re.compile(r'(Table|Function) with name "?(\w+)"? does not exist')
_UNBOUND = re.compile(r'Referenced column "(\w+)" was not found because the FROM clause is missing')


class Query(NamedTuple):
    statements: Sequence[str]
    library: Library
    name: str | None = None
    """Set for a named query."""
    arguments: Mapping[str, str] = {}
    """Those of one of our named queries, as SQL. They say which files it needs."""


def sql_query(sql: str, library: Library) -> Query:
    if not (statements := statements_in(sql)):
        raise InputError('The SQL is empty. Try "FROM tower3 LIMIT 5".')
    return Query(statements, library)


def named_query(query: Definition, given: Mapping[str, str], library: Library) -> Query:
    """A named query or a view, with its arguments as they were typed."""
    arguments = arguments_as_sql(query, given)
    call = ", ".join(f"{identifier(key)} := {value}" for key, value in arguments.items())
    sql = f"FROM {identifier(query.name)}" + ("" if query.is_view else f"({call})")
    return Query([sql], library, query.name, {} if query.is_users else query.parameters | arguments)


def query_frame(path: Location, name: str, **values: object) -> "pl.DataFrame":
    """The rows of one of our named queries. A value of None takes the parameter's default."""
    given = {key: str(value) for key, value in values.items() if value is not None}
    library = all_definitions()
    query = named_query(library[name], given, library)
    rows: pl.DataFrame = _run(path, query, lambda db, _: db.sql(query.statements[0]).pl())
    return rows


def column_types(path: Location, query: Query) -> dict[str, str]:
    sql = f"SELECT column_name, column_type FROM (DESCRIBE {query.statements[0]})"
    return _run(path, query, lambda db, _: dict(db.execute(sql).fetchall()))


def write_answer(
    path: Location, query: Query, format: FileFormat, file: Path | None, limit: int | None
) -> bool:
    """Write the last statement's rows, if it has any. Returns whether the limit cut them short."""

    def write(db: duckdb.DuckDBPyConnection, source: Source) -> bool:
        *earlier, last = query.statements
        memory_limit = setting(db, "memory_limit")
        if earlier:
            with suppress(duckdb.IOException):  # the script may yet write an IMPORT's folder
                db.extract_statements(";".join(query.statements))  # so that a typo runs nothing
        for statement in earlier:
            db.execute(with_targets_checked(db, statement)).fetchall()
        is_short = limit is not None and limit <= MAX_TABLE_ROWS
        limits_memory = not is_short and setting(db, "memory_limit") == memory_limit
        if (rows := db.sql(with_targets_checked(db, last))) is None:
            if file:
                raise InputError(f"The last statement gives no rows, so {file} wasn't written.")
            return False
        with replacing(file.absolute()) if file else nullcontext() as target:
            work = partial(export.export, db, rows, format, target, limit)
            written = export.with_memory_limit(db, work) if limits_memory else work()
            if file and file.is_file():
                _refuse_if_read(db, file)
        if file:
            notice(f"Wrote {file}.")
        if written.is_empty:
            _state_coverage(db, source)
        return written.is_cut

    return _run(path, query, write, logs_files=bool(file and file.is_file()))


def _run(
    path: Location,
    query: Query,
    work: Callable[[duckdb.DuckDBPyConnection, Source], T],
    logs_files: bool = False,
) -> T:
    """Ctrl-C stops it. It starts again if a build takes a file away after the manifest was read."""
    while True:
        source, problems = open_source(path, may_be_absent=True), {}
        try:
            with source.new_connection() as db, interruptible(db, source.cancel_reads):
                problems = load(db, source.manifest, query.library)
                if query.name in problems:
                    raise InputError(problems[query.name])
                db.execute(_rows_macro(source, query.arguments))
                _configure(db, logs_files)
                return work(db, source)
        except duckdb.Error as error:
            if not (failure := source.failure(error)):
                raise _explained(error, source, query.library, problems) from error
            is_missing = isinstance(error, duckdb.IOException | duckdb.InvalidInputException)
            if not is_missing or source.is_current():
                raise failure from error


def _configure(db: duckdb.DuckDBPyConnection, logs_files: bool) -> None:
    """DuckDB logs the tables that are read. Its log of files grows with each read."""
    db.execute(
        "SET python_enable_replacements = false;"
        f" SET enabled_log_types = '{'oddsbase,FileSystem' if logs_files else 'oddsbase'}';"
        " SET logging_mode = 'enable_selected'; SET logging_level = 'trace';"
        " SET enable_logging = true"
    )


def _rows_macro(source: Source, arguments: Mapping[str, str]) -> str:
    """A query with a `total`, or a `board` and `rules`, needs no other total's or game's file."""
    tables, total = source.manifest.tables, arguments.get("total", "")
    largest = {table.covers.largest_total for table in tables.values()}
    totals = {int(total)} if total.isdecimal() else largest if total == "NULL" else set()

    def is_asked(column: str, name: str) -> bool:
        return arguments.get(column, literal(name)) == literal(name)

    def is_needed(file: FileEntry) -> bool:
        if file.covers.totals and totals:
            return any(map(file.covers.has_total, totals))
        games = file.covers.games
        return all(is_asked("board", g.board) and is_asked("rules", g.rules) for g in games)

    logged = {}
    for name, table in tables.items():
        sql = literal(source.select(table, list(filter(is_needed, table.files)) or table.files[:1]))
        logged[name] = f"write_log('{name}', log_type := 'oddsbase', return_value := {sql})"
    return rows_macro(logged)


def _state_coverage(db: duckdb.DuckDBPyConnection, source: Source) -> None:
    read = db.execute("SELECT message FROM duckdb_logs WHERE type = 'oddsbase'").fetchall()
    tables = source.manifest.tables.items()
    if covers := [f"{name} covers {table.coverage}." for name, table in tables if (name,) in read]:
        notice(f"There are no rows. {' '.join(covers)}")
    elif source.absent:
        notice(f"There are no rows. {source.absent}")


def _refuse_if_read(db: duckdb.DuckDBPyConnection, file: Path) -> None:
    reads = "SELECT DISTINCT path FROM duckdb_logs_parsed('FileSystem') WHERE op = 'READ'"
    for (path,) in db.execute(reads).fetchall():
        if os.path.exists(path) and file.samefile(path):
            raise InputError(f"Refusing to replace {file}: the SQL reads it. Choose another name.")


def _explained(
    error: duckdb.Error, source: Source, library: Library, problems: Mapping[str, str]
) -> OddsbaseError:
    if missing := _MISSING.search(str(error)):
        if missing[2].lower() in problems:
            return InputError(problems[missing[2].lower()])
        if missing[1] == "Table":
            return not_in_dataset(missing[2], source, library)
    if source.absent and LACKS_TABLE in str(error):
        return source.absent
    message = without_sql(error)
    if (column := _UNBOUND.search(message)) and any(
        column[1] in definition.parameters for definition in library.values()
    ):
        message += f"\nIf it is a query's parameter, write {column[1]} := value."
    is_users = isinstance(
        error, duckdb.ProgrammingError | duckdb.DataError | duckdb.NotSupportedError
    )
    return (InputError if is_users or "No files found" in message else OddsbaseError)(message)
