"""Compile a dataset's tables and the .sql files into DuckDB's CREATE statements.

Every table is a view over one macro, `oddsbase_rows`. As compiled, that macro gives the table's
columns and opens no file. Each user of the statements then replaces it with one that reads the
files, by `rows_macro`. So the statements don't depend on where the files are, and can be cached.
"""

import hashlib
import re
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from typing import NamedTuple

import duckdb
from platformdirs import user_cache_path

from oddsbase import __version__
from oddsbase.dataset.manifest import Manifest, TableEntry
from oddsbase.errors import InputError
from oddsbase.files import replacing
from oddsbase.sql.definitions import Definition, Library, all_definitions
from oddsbase.sql.syntax import identifier, literal, without_sql
from oddsbase.tables import COLUMN_TYPES

OUR_MARK = "(oddsbase)"
"""Ends the comment on each of our views, which tells them from the user's in a catalog."""
LACKS_TABLE = "which this dataset lacks"

_ROWS_MACRO = "CREATE OR REPLACE MACRO oddsbase_rows(table_name, shape) AS TABLE"


class Compiled(NamedTuple):
    definition: Definition
    sql: str
    lacks: list[str]
    """The tables that it needs and the dataset doesn't have."""


def compile_tables(manifest: Manifest) -> str:
    return _table_views(manifest) + _coverage_macros(manifest)


def compile_definitions(
    db: duckdb.DuckDBPyConnection, manifest: Manifest, library: Library, names: Iterable[str]
) -> list[Compiled]:
    """The definitions of these names and all that they use, each after those that it uses."""
    waiting = dict(library)
    done: dict[str, Compiled] = {}

    def visit(name: str) -> None:
        if definition := waiting.pop(name, None):
            tables, functions = _names_used(db, definition)
            lacks = tables - library.keys() - manifest.tables.keys()
            for used in sorted(tables | functions):
                visit(used)
                lacks.update(done[used].lacks if used in done else ())
            sql = _stub(definition, sorted(lacks)) if lacks else _commented(definition)
            done[name] = Compiled(definition, sql, sorted(lacks))

    for name in names:
        visit(name)
    return list(done.values())


def rows_macro(by_table: Mapping[str, str], source: str = "query({})") -> str:
    """The last statement. `source` is a table function of the expression for each table.

    DuckDB evaluates a table's expression only when a query reads that table.
    """
    return f"{_ROWS_MACRO}\nFROM {source.format(_by_table(by_table))};\n" if by_table else ""


def create(
    db: duckdb.DuckDBPyConnection, manifest: Manifest, library: Library, names: Iterable[str]
) -> dict[str, str]:
    """Create these definitions one at a time. Returns, by name, why any was refused."""
    names, problems = list(names), {}
    for definition, sql, _ in compile_definitions(db, manifest, library, names):
        if definition.name in manifest.tables:
            raise InputError(f"{definition.path} defines {definition.name}, a table. Rename it.")
        try:
            if definition.problem:
                problems[definition.name] = definition.problem
            elif definition.name in names:
                db.execute(sql)
        except duckdb.Error as error:
            problems[definition.name] = f"{definition.path}: {without_sql(error)}"
    return problems


def load(db: duckdb.DuckDBPyConnection, manifest: Manifest, library: Library) -> dict[str, str]:
    """Fill an empty database in memory, and return what `create` does.

    Creating our definitions takes ten times as long as copying them from a cached database.
    """
    ours, problems = all_definitions(), {}
    texts = (definition.text for definition in ours.values())
    inputs = [__version__, duckdb.__version__, _table_views(manifest), *texts]
    key = hashlib.sha256("\0".join(inputs).encode()).hexdigest()[:32]
    cache = user_cache_path("oddsbase") / "sql" / f"{key}.duckdb"

    def copy(file: object, options: str, direction: str) -> None:
        db.execute(f"ATTACH {literal(file)} AS cache ({options})")
        try:
            db.execute(f"COPY FROM DATABASE {direction} (SCHEMA)")
        finally:
            db.execute("DETACH cache")

    try:
        copy(cache, "READ_ONLY", "cache TO memory")
        db.execute(_coverage_macros(manifest))  # the cache has another dataset's
    except duckdb.Error:
        db.execute(compile_tables(manifest))
        if not (problems := create(db, manifest, ours, ours)):
            with suppress(OSError, duckdb.Error):  # the cache's folder may be read-only
                cache.parent.mkdir(parents=True, exist_ok=True)
                with replacing(cache) as temporary:
                    copy(temporary, "STORAGE_VERSION 'latest', BLOCK_SIZE 16384", "memory TO cache")
    return problems | create(db, manifest, library, (n for n, d in library.items() if d.is_users))


def _by_table(values: Mapping[str, object], otherwise: str = "NULL") -> str:
    cases = "".join(f"\n    WHEN '{name}' THEN {sql}" for name, sql in values.items())
    return f"CASE table_name{cases}\n    ELSE {otherwise} END" if cases else otherwise


def _names_used(db: duckdb.DuckDBPyConnection, definition: Definition) -> tuple[set[str], set[str]]:
    """The tables and the functions, by DuckDB's parser."""
    parse = f"SELECT lower(json_serialize_sql({literal(definition.select)}))"
    [(tree,)] = db.execute(parse).fetchall()
    tables, ctes, functions = (
        set(re.findall(rf'{field}:"(\w+)"', tree))
        for field in ('"schema_name":"","table_name"', '"key"', '"function_name"')
    )
    return tables - ctes, functions


def _table_views(manifest: Manifest) -> str:
    sql = (
        "-- Until the last statement replaces it, this gives a table's columns and opens no file.\n"
        f"{_ROWS_MACRO} SELECT unnest(shape);\n\n"
    )
    for name, table in manifest.tables.items():
        types = (f"{identifier(c['name'])} {COLUMN_TYPES[c['type']].sql}" for c in table.columns)
        rows = f"FROM oddsbase_rows('{name}', NULL::STRUCT({', '.join(types)}))"
        columns = {column["name"]: column["description"] for column in table.columns}
        comments = _view_comments(name, f"{table.description} Accuracy: {table.accuracy}", columns)
        sql += f"CREATE OR REPLACE VIEW {identifier(name)} AS {rows};\n{comments}\n"
    return sql


def _coverage_macros(manifest: Manifest) -> str:
    """What is built, as constants, so that a query can check its parameters before it reads."""

    def macro(signature: str, value: Callable[[TableEntry], object], otherwise: str) -> str:
        values = {name: sql for name, table in manifest.tables.items() if (sql := value(table))}
        return f"CREATE OR REPLACE MACRO {signature} AS {_by_table(values, otherwise)};\n"

    def any_run(test: str) -> Callable[[TableEntry], str]:
        return lambda table: " OR ".join(test.format(*run) for run in table.covers.totals)

    def cube_limits(table: TableEntry) -> str:
        cases = "".join(
            f"\n        WHEN [{literal(board)}, {literal(rules)}] THEN {cube_limit or 1}"
            for board, rules, cube_limit in table.covers.games
        )
        return cases and f"CASE [board::VARCHAR, rules::VARCHAR]{cases} END"

    is_within, divides = "try_cast(n AS BIGINT) BETWEEN {0} AND {1}", "{1} // n * n >= {0}"
    statements = [
        macro("largest_total(table_name)", lambda t: t.covers.largest_total, "NULL::BIGINT"),
        macro("is_built(table_name, n)", any_run(is_within), "false"),
        macro("is_multiple_built(table_name, n)", any_run(divides), "false"),
        macro("built_cube_limit(table_name, board, rules)", cube_limits, "NULL::BIGINT"),
        "CREATE OR REPLACE MACRO is_game_built(t, b, r) AS built_cube_limit(t, b, r) NOTNULL;\n",
        macro("built_text(table_name)", lambda table: literal(table.coverage), "'nothing'"),
    ]
    return "".join(statements)


def _commented(definition: Definition) -> str:
    name, columns = definition.name, definition.columns
    if definition.is_view:
        return definition.statement + _view_comments(name, definition.summary, columns)
    # DuckDB has no comment for a macro's column, so the macro's own lists them.
    lines = [definition.summary]
    lines += (f"{key} := {text}" for key, text in definition.parameter_help.items())
    lines += (f"{key}: {text}" for key, text in columns.items())
    kind, text = "MACRO TABLE" if definition.is_table_macro else "MACRO", literal("\n".join(lines))
    return f"{definition.statement}COMMENT ON {kind} {identifier(name)} IS {text};\n"


def _view_comments(name: str, text: str, columns: Mapping[str, str]) -> str:
    comments = {f"VIEW {identifier(name)}": f"{text} {OUR_MARK}"}
    comments |= {f"COLUMN {identifier(name)}.{identifier(c)}": columns[c] for c in columns}
    return "".join(f"COMMENT ON {on} IS {literal(comment)};\n" for on, comment in comments.items())


def _stub(definition: Definition, lacks: list[str]) -> str:
    """A named query that says which table it lacks. A view that lacks one is left out."""
    if not definition.is_table_macro:
        return ""
    message = (
        f"{definition.name} needs the table {' and '.join(lacks)}, {LACKS_TABLE}."
        f" `oddsbase build --only {' --only '.join(lacks)}` adds it"
        + (", if it is one of oddsbase's." if definition.is_users else ".")
    )
    # DuckDB evaluates a parameter when the macro is called, and a constant when it is created.
    signature = ", ".join(filter(None, [definition.signature, f"_lacks := {literal(message)}"]))
    return (
        f"CREATE OR REPLACE MACRO {identifier(definition.name)}({signature}) AS TABLE"
        " FROM range(error(_lacks)::BIGINT);\n"
    )
