"""Write the files of one version into a folder."""

import json
import os
import shutil
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path

import duckdb

from oddsbase import __version__
from oddsbase.dataset.manifest import MANIFEST
from oddsbase.dataset.query.catalog import define
from oddsbase.dataset.query.definitions import named_queries, views
from oddsbase.dataset.query.export import write_rows
from oddsbase.dataset.source import Source
from oddsbase.dataset.versions import CHECKSUMS, RECORD
from oddsbase.errors import OddsbaseError
from oddsbase.files import sha256_of, sync
from oddsbase.release.edition import Edition
from oddsbase.release.metadata import citation_file, data_package, dataset_card
from oddsbase.release.page.writing import write_page


def write_version(folder: Path, edition: Edition, data: Path, earlier: list[Path]) -> None:
    """A file that one of the `earlier` versions has too becomes a hard link to that one.

    Nothing is linked to the dataset itself, where a stray write would spoil the release as well.
    """
    checksums = {}
    for file in edition.manifest.files:
        (folder / file.table).mkdir(parents=True, exist_ok=True)
        if not _link(folder, file.path, file.sha256, earlier):
            shutil.copyfile(data / file.path, folder / file.path)
            if sha256_of(folder / file.path) != file.sha256:
                raise OddsbaseError(f"{data / file.path} changed while it was copied. Try again.")
        checksums[file.path] = file.sha256
    _write(folder / MANIFEST, edition.manifest.to_json())
    source = Source(folder)
    with source.new_connection() as connection:
        connection.execute("SET enable_progress_bar = false")
        statements = define(connection, source, source.locate)
        _write_csv_copies(folder, edition, connection)
        for path, text in _descriptions(edition, statements):
            _write(folder / path, text)
        write_page(folder, edition, connection)

    written = (path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file())
    for path in set(written) - checksums.keys():
        checksums[path] = sha256_of(folder / path)
        _link(folder, path, checksums[path], earlier)
    _write(folder / "datapackage.json", data_package(edition, checksums))
    checksums["datapackage.json"] = sha256_of(folder / "datapackage.json")
    _write(folder / CHECKSUMS, "".join(f"{checksums[p]}  {p}\n" for p in sorted(checksums)))
    for entry in (*folder.rglob("*"), folder):
        sync(entry)


def first_damaged(version: Path) -> str | None:
    """The first file of a published version that fails its checksum."""
    path = CHECKSUMS
    try:
        for line in (version / CHECKSUMS).read_text(encoding="utf-8").splitlines():
            checksum, _, path = line.partition("  ")
            if sha256_of(version / path) != checksum:
                return path
    except (OSError, ValueError):
        return path
    return None


def _link(folder: Path, path: str, sha256: str, earlier: list[Path]) -> bool:
    for twin in (version / path for version in earlier):
        # Its content is checked, so that damage to an old version isn't handed on.
        if twin.is_file() and sha256_of(twin) == sha256:
            with suppress(OSError):  # not every file system has links
                os.link(twin, folder / ".link")
                os.replace(folder / ".link", folder / path)
                return True
            return False
    return False


def _write_csv_copies(
    folder: Path, edition: Edition, connection: duckdb.DuckDBPyConnection
) -> None:
    for name in edition.small_tables:
        (folder / "csv").mkdir(exist_ok=True)
        write_rows(connection.table(name), folder / "csv" / f"{name}.csv")


def _descriptions(edition: Edition, statements: list[str]) -> Iterator[tuple[str, str]]:
    tables = edition.manifest.tables
    for name, table in tables.items():
        yield f"files/{name}.txt", "".join(f"{file.path}\n" for file in table.files)
    # The catalog's own views of the tables hold this machine's paths.
    local = tuple(f"CREATE VIEW {name} AS" for name in tables)
    portable = [statement for statement in statements if not statement.startswith(local)]
    yield "sql/oddsbase.sql", edition.render("oddsbase.sql", statements=portable)
    usable = {
        kind: [definition for definition in group.values() if definition.text in statements]
        for kind, group in (("views", views()), ("queries", named_queries()))
    }
    yield "DICTIONARY.md", edition.render("dictionary.md", **usable)
    yield "README.md", dataset_card(edition)
    yield "CITATION.cff", citation_file(edition)
    record = {"version": edition.version, "date": edition.date.isoformat()}
    record |= {"oddsbase_version": __version__, **asdict(edition.credits)}
    yield RECORD, json.dumps(record, indent=1) + "\n"


def _write(path: Path, text: str) -> None:
    path.parent.mkdir(exist_ok=True)
    path.write_text(text, encoding="utf-8")
