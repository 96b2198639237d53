"""The views and queries for DuckDB without this package: a script, a catalog and the shell."""

import signal
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from importlib.resources import files
from pathlib import Path
from typing import NamedTuple

import duckdb

from oddsbase.dataset.layout import refuse_inside_dataset
from oddsbase.dataset.manifest import Manifest
from oddsbase.errors import InputError
from oddsbase.files import replacing
from oddsbase.sql.compiler import OUR_MARK, compile_definitions, compile_tables, create, rows_macro
from oddsbase.sql.connections import Location, is_remote, open_source
from oddsbase.sql.definitions import (
    Definition,
    Library,
    all_definitions,
    named_queries,
    public_macros,
    views,
)
from oddsbase.sql.interrupts import exit_on_sigterm
from oddsbase.sql.source import Source, new_connection, read_parquet
from oddsbase.sql.syntax import identifier, literal, without_sql

OLDEST_DUCKDB = "1.3"
_STORAGE = f"v{OLDEST_DUCKDB}.0"

_PREAMBLE = """\
-- oddsbase's tables, views and named queries, for plain DuckDB {oldest} or later.
--
-- In the version's folder:
--
--     duckdb -init sql/oddsbase.sql
--
-- From anywhere else, first say where that folder is, as a path or an address:
--
--     SET VARIABLE release = {address};
--
-- A stored database remembers that folder. Load this file again when the folder moves, or for
-- another version. Loading reads no table, so you need to download only those that you query.

-- A variable ends with its connection, and DuckDB stores this type's one value.
CREATE OR REPLACE TYPE release_folder AS ENUM (SELECT concat(getvariable('release')));
"""
_RELEASE_FILES = """read_parquet(list_transform({}, lambda path: regexp_replace(
    coalesce(getvariable('release'), enum_first(NULL::release_folder)), '([^/])$', '\\1/'
) || path), hive_partitioning := false)"""


class ReleaseSql(NamedTuple):
    script: str
    views: list[Definition]
    queries: list[Definition]
    macros: list[Definition]
    """These three lists have only what works with the release's tables."""


def release_sql(manifest: Manifest, address: str) -> ReleaseSql:
    """A version's `sql/oddsbase.sql`. `address` is its folder, for the comment at the top."""
    library = all_definitions()
    with new_connection() as db:
        compiled = compile_definitions(db, manifest, library, library)
    paths = {
        name: f"[{', '.join(literal(file.path) for file in table.files)}]"
        for name, table in manifest.tables.items()
    }
    parts = [
        _PREAMBLE.format(oldest=OLDEST_DUCKDB, address=literal(" ".join(address.splitlines()))),
        compile_tables(manifest),
        *(definition.comments + sql for definition, sql, _ in compiled if sql),
        rows_macro(paths, _RELEASE_FILES),
    ]
    usable = [definition for definition, _, lacks in compiled if not lacks]
    kinds = (views(), named_queries(), public_macros())
    return ReleaseSql("\n".join(parts), *([d for d in k.values() if d in usable] for k in kinds))


def write_release_catalog(file: Path, script: str) -> None:
    """A version's script as a database. With `release` unset, it holds no path of this machine."""
    with _catalog(file) as db:
        db.execute(script)


def write_catalog(file: Path, data: Location, library: Library) -> None:
    """Write a database of the views and macros. One that exists keeps what its user added."""
    refuse_inside_dataset(file)
    _store(file, _local_source(data), library)


def open_shell(data: Location, library: Library) -> int:
    """Start DuckDB's own command line on a temporary catalog. Returns its exit code."""
    source = _local_source(data, is_long_lived=True)
    with exit_on_sigterm(), tempfile.TemporaryDirectory(prefix="oddsbase-") as scratch:
        _store(database := Path(scratch, "oddsbase.duckdb"), source, library, storage="latest")
        # The package's own launcher would download the program if it were missing.
        program = str(files("duckdb_cli") / "duckdb")
        settings = "SET autoinstall_known_extensions = false"
        before = signal.signal(signal.SIGINT, lambda *_: None)  # Ctrl-C is the shell's
        try:
            code = subprocess.call([program, "-cmd", settings, database])
        finally:
            signal.signal(signal.SIGINT, before)
    return code if code >= 0 else 128 - code


def _local_source(data: Location, is_long_lived: bool = False) -> Source:
    if is_remote(data):
        raise InputError(
            f"DuckDB's own programs need the dataset in a folder. `oddsbase fetch {data}` copies it"
            " to one."
        )
    return open_source(data, is_long_lived=is_long_lived)


def _store(file: Path, source: Source, library: Library, storage: str = _STORAGE) -> None:
    # Another program will read the files, so they can't be checked later.
    rows = {
        name: literal(read_parquet(source.checked_paths(table.files, however_slow=True)))
        for name, table in source.manifest.tables.items()
    }
    with _catalog(file, storage) as db:
        db.execute(compile_tables(source.manifest))
        for name, problem in create(db, source.manifest, library, library).items():
            if library[name].is_users:
                raise InputError(problem)
        db.execute(rows_macro(rows))


@contextmanager
def _catalog(file: Path, storage: str = _STORAGE) -> Iterator[duckdb.DuckDBPyConnection]:
    """A transaction on a database, new or old, that has none of our views."""
    is_new = not file.is_file()
    options = "TYPE duckdb" + f", STORAGE_VERSION '{storage}', BLOCK_SIZE 16384" * is_new
    with replacing(file) if is_new else nullcontext(file) as path, new_connection() as db:
        try:
            db.execute(f"ATTACH {literal(path.absolute())} AS stored ({options})")
        except duckdb.Error as error:
            raise InputError(
                f"Can't update {file}: {without_sql(error)}\n"
                "Close any program that has it open, or choose another name."
            ) from error
        db.execute("USE stored; BEGIN")
        ours = f"SELECT view_name FROM duckdb_views() WHERE contains(comment, '{OUR_MARK}')"
        for (name,) in db.execute(ours).fetchall():
            db.execute(f"DROP VIEW {identifier(name)}")
        # DuckDB 2 stores if() as a call of a function, which older clients don't have.
        db.execute('CREATE OR REPLACE MACRO "if"(a, b, c) AS CASE WHEN a THEN b ELSE c END')
        yield db
        db.execute("COMMIT; USE memory; DETACH stored")
