"""Write the files of one version into a folder."""

import os
import re
import shutil
from contextlib import suppress
from pathlib import Path

import duckdb

from oddsbase.dataset.layout import CHECKSUMS, INDEX, RECORD
from oddsbase.dataset.manifest import MANIFEST
from oddsbase.errors import OddsbaseError
from oddsbase.files import require_space, sha256_of
from oddsbase.release import metadata
from oddsbase.release.edition import Edition
from oddsbase.release.page.bundle import bundle
from oddsbase.release.page.documents import as_page, methods_text
from oddsbase.release.page.games import choose_games, write_game
from oddsbase.release.version import FRONT_PAGE, PROOFS, Checksums, checksums_text, paths_in
from oddsbase.sql.connections import connect
from oddsbase.sql.export import export
from oddsbase.sql.portable import OLDEST_DUCKDB, release_sql, write_release_catalog
from oddsbase.sql.syntax import first_line


def write_version(edition: Edition, data: Path, folder: Path, link_from: list[Path]) -> Checksums:
    """A file that a folder in `link_from` has too becomes a hard link to that one."""
    _copy_tables(edition, data, folder, link_from)
    try:
        _write_descriptions(edition, folder)
        with connect(folder) as connection:
            for name in edition.small_tables:
                (folder / "csv").mkdir(exist_ok=True)
                export(connection, connection.table(name), "csv", folder / f"csv/{name}.csv")
            _write_page(edition, folder, connection)
    except duckdb.Error as error:  # it words some failures, such as a full disk's, as JSON
        cause = re.search(r'"exception_message":"(.*?)(?<!\\)"', str(error))
        raise OSError(cause[1] if cause else first_line(error)) from error
    _write(folder / "datapackage.json", metadata.data_package(edition, folder))
    checksums = {file.path: file.sha256 for file in edition.manifest.files}
    for path in set(paths_in(folder)) - checksums.keys():
        checksums[path] = sha256_of(folder / path)
        _link(folder, path, checksums[path], link_from)
    _write(folder / CHECKSUMS, checksums_text(checksums))
    return checksums


def _copy_tables(edition: Edition, data: Path, folder: Path, link_from: list[Path]) -> None:
    for name in edition.manifest.tables:
        (folder / name).mkdir(parents=True)
    new = [f for f in edition.manifest.files if not _link(folder, f.path, f.sha256, link_from)]
    remedy = "Free some space, and publish again."
    require_space(folder, sum(file.bytes for file in new), "version", remedy)
    for file in new:
        shutil.copyfile(data / file.path, folder / file.path)
        if sha256_of(folder / file.path) != file.sha256:
            raise OddsbaseError(f"{data / file.path} changed while it was copied. Try again.")


def _link(folder: Path, path: str, sha256: str, link_from: list[Path]) -> bool:
    for same in (version / path for version in link_from):
        # Its content is checked, so that damage to an old version isn't inherited.
        if same.is_file() and sha256_of(same) == sha256:
            with suppress(OSError):  # not every file system has links
                os.link(same, folder / ".link")
                os.replace(folder / ".link", folder / path)
                return True
            return False
    return False


def _write_descriptions(edition: Edition, folder: Path) -> None:
    manifest = edition.manifest
    sql = release_sql(manifest, edition.address or f"path/to/{edition.version}/")
    dictionary = edition.render("dictionary.md", sql=sql, oldest_duckdb=OLDEST_DUCKDB)
    methods = edition.render("methods.md", manual=methods_text())
    texts = {
        MANIFEST: manifest.to_json(),
        "sql/oddsbase.sql": sql.script,
        "DICTIONARY.md": dictionary,
        "dictionary.html": as_page(edition, "Data dictionary", "DICTIONARY.md", dictionary),
        "METHODS.md": methods,
        "methods.html": as_page(edition, "Methods", "METHODS.md", methods),
        "README.md": metadata.dataset_card(edition),
        "CITATION.cff": metadata.citation_file(edition),
        "croissant.json": metadata.croissant(edition),
        PROOFS: metadata.as_json(edition.checks.records),
        RECORD: metadata.release_record(edition),
    }
    for name, table in manifest.tables.items():
        texts[f"files/{name}.txt"] = "".join(f"{file.path}\n" for file in table.files)
    for path, text in texts.items():
        _write(folder / path, text)
    write_release_catalog(folder / "sql/oddsbase.duckdb", sql.script)


def _write_page(edition: Edition, folder: Path, connection: duckdb.DuckDBPyConnection) -> None:
    """Twice: for the version's folder, and for the top of the release."""
    from oddsbase.release.page.findings import write_findings  # Matplotlib is slow to import

    assets, manifest = folder / "page", edition.manifest
    assets.mkdir(exist_ok=True)  # a plugin may have a table of that name
    games, left_out = choose_games(manifest)
    shared = {
        "games": [write_game(assets, game, connection) for game in games],
        "left_out": left_out,
        "findings": write_findings(assets, manifest, games, connection),
        "script": bundle("main.mjs"),
        "dataset": metadata.schema_org(edition),
        "size_of": lambda path: (folder / path).stat().st_size,
        "sha256_of": lambda path: sha256_of(folder / path),
    }
    for path, prefix in (INDEX, "./"), (FRONT_PAGE, f"{edition.version}/"):
        _write(folder / path, edition.render("page.html", prefix=prefix, **shared))


def _write(path: Path, text: str) -> None:
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(text.encode())
