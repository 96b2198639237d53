"""Open a dataset in DuckDB or polars, through its manifest."""

import os
import re
from collections.abc import Callable, Collection, Iterator
from typing import TYPE_CHECKING, TypeVar

import duckdb

from oddsbase.dataset.manifest import (
    FileEntry,
    Manifest,
    folder_named,
    is_address,
    or_default,
)
from oddsbase.dataset.query.definitions import Definition, all_definitions, needed_by, views
from oddsbase.dataset.source import Locate, Source
from oddsbase.dataset.sqltext import literal
from oddsbase.dataset.versions import dataset_in
from oddsbase.errors import InputError, OddsbaseError, unknown

if TYPE_CHECKING:
    import polars as pl

Location = str | os.PathLike[str] | None
T = TypeVar("T")

_MISSING_TABLE = re.compile(r'Table with name "?(\w+)"? does not exist')


def open_source(path: Location) -> Source:
    name = or_default(path)
    if is_address(name):
        from oddsbase.dataset.remote.source import RemoteSource

        return RemoteSource(os.fspath(name))
    return Source(dataset_in(folder_named(name)))


def connect(path: Location = None) -> duckdb.DuckDBPyConnection:
    """A DuckDB connection with every table, view and named query of a dataset.

    `path` is the dataset's folder, or a release's address: by default `$ODDSBASE_DATA`, else
    `data`. The connection keeps to the dataset as it was when opened. Connect again to see a later
    build.
    """

    def attempt(source: Source) -> duckdb.DuckDBPyConnection:
        connection = source.new_connection()
        define(connection, source, source.hold)
        return connection

    return while_current(path, attempt)


def scan(table: str, path: Location = None) -> "pl.LazyFrame":
    """A table or view of a dataset, as a polars LazyFrame."""
    source = open_source(path)
    if table in source.manifest.tables:
        return source.scan(source.manifest.tables[table].files)
    if table not in views():
        raise not_in_dataset(table, source)
    try:
        rows: pl.LazyFrame = connect(path).table(table).pl(lazy=True)
    except duckdb.CatalogException:
        raise not_in_dataset(table, source) from None
    return rows


def while_current(path: Location, attempt: Callable[[Source], T]) -> T:
    """Try again if a build took a file away after the manifest was read."""
    while True:
        source = open_source(path)
        try:
            return attempt(source)
        except duckdb.Error as error:
            if failure := source.failure():
                raise failure from error
            if not source.is_current():
                continue
            if any(file.path in str(error) for file in source.manifest.files):
                remedy = source.remedy("build", "repairs it")
                raise OddsbaseError(f"{first_line(error)}\n{remedy}") from error
            is_users = isinstance(error, duckdb.ProgrammingError) or "No files found" in str(error)
            kind = InputError if is_users else OddsbaseError
            raise kind(first_line(error)) from error


def define(
    connection: duckdb.DuckDBPyConnection,
    source: Source,
    locate: Locate,
    words: Collection[str] | None = None,
    keep: Callable[[FileEntry], bool] | None = None,
) -> list[str]:
    """Create the tables, views and queries that `words` name, or all. Returns the statements.

    What needs a table that the dataset lacks is left out, and a named query then says why when it
    is called. `keep` narrows the files that a table's view reads.
    """
    manifest = source.manifest
    asked = ["stack_1"] if words is None else words
    words = [*manifest.tables, *all_definitions()] if words is None else words
    definitions = needed_by(words)
    named = set(words).union(*(definition.words for definition in definitions))
    statements = list(_coverage_macros(manifest)) if definitions or "built_totals" in named else []
    for name, table in manifest.tables.items():
        if name in named:
            files = list(filter(keep, table.files)) or table.files[:1]
            rows = source.select(files, locate, asked)
            statements.append(f"CREATE VIEW {name} AS {rows};\n")
    lacks: dict[str, str] = {}
    for definition in definitions:
        absent = _tables_read(connection, definition) - {*manifest.tables, *all_definitions()}
        absent.update(lacks[word] for word in definition.words if word in lacks)
        if not absent:
            statements.append(definition.text)
            continue
        lacks[definition.name] = min(absent)
        if definition.is_table_macro:
            statements.append(_stand_in(definition, min(absent)))
    source.create(connection, "".join(statements))
    return statements


def not_in_dataset(name: str, source: Source) -> InputError:
    """Why there is no table or view of this name."""
    from oddsbase.tables.registry import all_tables

    words = {name}.union(*(definition.words for definition in needed_by([name])))
    if lacking := sorted(words & all_tables().keys() - source.manifest.tables.keys()):
        remedy = source.remedy(f"build --only {' --only '.join(lacking)}", "adds it")
        return InputError(f"{source.name} has no table {', '.join(lacking)}. {remedy}")
    return unknown("table", name, [*source.manifest.tables, *views()])


def missing_table(error: duckdb.Error) -> str | None:
    match = _MISSING_TABLE.search(str(error))
    return match[1] if match else None


def first_line(error: Exception) -> str:
    return str(error).partition("\n")[0]


def _tables_read(connection: duckdb.DuckDBPyConnection, definition: Definition) -> set[str]:
    """By DuckDB's parser. Creating a macro doesn't always reveal that it lacks a table."""
    if not definition.select:
        return set()
    [(tree,)] = connection.execute(
        f"SELECT json_serialize_sql({literal(definition.select)})"
    ).fetchall()
    tables, subqueries = (
        set(re.findall(rf'"{key}":"(\w+)"', tree)) for key in ("table_name", "key")
    )
    return tables - subqueries


def _stand_in(query: Definition, table: str) -> str:
    message = (
        f"{query.name} needs the table {table}, which this dataset lacks."
        f" `oddsbase build --only {table}` adds it."
    )
    # DuckDB evaluates this when the macro is called, and not now, because it holds a parameter.
    signature = ", ".join(filter(None, [query.signature, f"_lacks := {literal(message)}"]))
    return f"CREATE MACRO {query.name}({signature}) AS TABLE FROM range(error(_lacks)::BIGINT);\n"


def _coverage_macros(manifest: Manifest) -> Iterator[str]:
    """What is built, as constants, so that a query can check its parameters before it reads."""
    totals, games = [], []
    for name, table in manifest.tables.items():
        if spans := [list(span) for span in table.covers.totals]:
            totals.append(f"\n    WHEN '{name}' THEN {spans}")
        if pairs := [f"[{literal(g.board)}, {literal(g.rules)}]" for g in table.covers.games]:
            games.append(f"\n    WHEN '{name}' THEN [{', '.join(pairs)}]")
    for macro, cases, kind in ("built_totals", totals, "BIGINT"), ("built_games", games, "VARCHAR"):
        body = f"CASE table_name{''.join(cases)}\n    ELSE [] END" if cases else "[]"
        yield f"CREATE MACRO {macro}(table_name) AS ({body})::{kind}[][];\n"
    cubes = manifest.tables["snakes_cube"].covers.games if "snakes_cube" in manifest.tables else ()
    limits = [game.cube_limit or 1 for game in cubes]  # in the order of built_games
    yield f"CREATE MACRO built_cube_limits() AS {limits}::BIGINT[];\n"
