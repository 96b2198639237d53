"""Open a dataset in DuckDB or polars, through its manifest."""

import os
import re
from collections.abc import Callable, Collection, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

import duckdb

from oddsbase.dataset.manifest import (
    FileEntry,
    Manifest,
    TableEntry,
    command_for,
    folder_named,
    is_address,
    or_default,
    read_manifest,
)
from oddsbase.dataset.query.definitions import Definition, all_definitions, needed_by, views
from oddsbase.dataset.query.pins import pinned
from oddsbase.dataset.query.sqltext import literal, unglobbed
from oddsbase.dataset.transfer.releases import dataset_in
from oddsbase.errors import InputError, OddsbaseError, unknown
from oddsbase.spans import merged_spans

if TYPE_CHECKING:
    import polars as pl

Location = str | os.PathLike[str] | None
Locate = Callable[[FileEntry], str]
T = TypeVar("T")

_MISSING_TABLE = re.compile(r'Table with name "?(\w+)"? does not exist')
_STACK = re.compile(r"stack_[1-9]")
_MAX_UNION = 400  # DuckDB limits a statement's depth


class Source:
    """A dataset as one manifest lists it."""

    is_remote = False

    def __init__(self, folder: Path) -> None:
        self.name = str(folder)
        self.manifest = read_manifest(folder)
        self._folder = folder.absolute()

    def locate(self, file: FileEntry) -> str:
        """Where DuckDB finds the file."""
        return unglobbed(f"{self._folder}/{file.path}")

    def hold(self, file: FileEntry) -> str:
        """The same, but still good after a build has replaced the file, where that can be had."""
        return pinned(self._folder / file.path) or self.locate(file)

    def new_connection(self) -> duckdb.DuckDBPyConnection:
        # DuckDB would otherwise download extensions unasked.
        return duckdb.connect(config={"autoinstall_known_extensions": False})

    def create(self, connection: duckdb.DuckDBPyConnection, statements: str) -> None:
        connection.execute(statements)

    def scan(self, files: list[FileEntry]) -> "pl.LazyFrame":
        import polars as pl

        paths = [self._folder / file.path for file in files]
        return pl.scan_parquet(paths, glob=False, hive_partitioning=False)

    def is_current(self) -> bool:
        return read_manifest(self._folder) == self.manifest

    def remedy(self, command: str, effect: str) -> str:
        return f"`{command_for(self.name, command)}` {effect}."

    def failure(self) -> OddsbaseError | None:
        """Why a read failed, if more is known than DuckDB says."""
        return None


def open_source(path: Location) -> Source:
    name = or_default(path)
    if is_address(name):
        from oddsbase.dataset.query.remote import RemoteSource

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
    # Only where a look-up may come, since it makes even count(*) read the stacks.
    by_stacks = source.is_remote and (words is None or "stack_1" in words)
    words = [*manifest.tables, *all_definitions()] if words is None else words
    definitions = needed_by(words)
    named = set(words).union(*(definition.words for definition in definitions))
    statements = list(_coverage_macros(manifest)) if definitions or "built_totals" in named else []
    for name, table in manifest.tables.items():
        if name in named:
            files = list(filter(keep, table.files)) or table.files[:1]
            rows = _by_stacks(table, files, locate) if by_stacks else _read(files, locate)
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
    from oddsbase.tables import all_tables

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


def _read(files: list[FileEntry], locate: Locate) -> str:
    # The last file is the one that a build most often replaces, so it is located first.
    paths = ",\n    ".join(reversed([literal(locate(file)) for file in reversed(files)]))
    return f"FROM read_parquet([\n    {paths}\n], hive_partitioning := false)"


def _by_stacks(table: TableEntry, files: list[FileEntry], locate: Locate) -> str:
    """The same rows, with each file's totals as a test on the sum of the stacks.

    Given the stacks but no total, DuckDB then skips the files of other totals.
    """
    stacks = " + ".join(filter(_STACK.fullmatch, table.key))
    if not stacks or not 1 < len(files) <= _MAX_UNION:
        return _read(files, locate)
    return " UNION ALL ".join(
        f"{_read([file], locate)} WHERE {stacks} BETWEEN {file.totals[0]} AND {file.totals[1]}"
        for file in files
    )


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
        if "total" in table.key:
            spans = merged_spans(file.totals for file in table.files)
            totals.append(f"\n    WHEN '{name}' THEN {spans}")
        elif table.key[:2] == ["board", "rules"]:
            pairs = (f"[{', '.join(map(literal, file.first_key[:2]))}]" for file in table.files)
            games.append(f"\n    WHEN '{name}' THEN [{', '.join(pairs)}]")
    for macro, cases, kind in ("built_totals", totals, "BIGINT"), ("built_games", games, "VARCHAR"):
        body = f"CASE table_name{''.join(cases)}\n    ELSE [] END" if cases else "[]"
        yield f"CREATE MACRO {macro}(table_name) AS ({body})::{kind}[][];\n"
    cubes = manifest.tables["snakes_cube"].files if "snakes_cube" in manifest.tables else []
    # In the order of built_games. A manifest may be a stranger's, so only numbers reach the SQL.
    limits = [int(file.spec["rules"]["cube_limit"]) for file in cubes]
    yield f"CREATE MACRO built_cube_limits() AS {limits}::BIGINT[];\n"
