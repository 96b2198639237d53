"""The release's page: one for the version's own folder, and one for the folder above it."""

from pathlib import Path

import duckdb

from oddsbase.release.edition import Edition
from oddsbase.release.page import explorers

INDEX = "index.html"
ASSETS = "page"
FRONT_PAGE = f"{ASSETS}/front.html"
"""Copied to the published folder's index while this version is the latest."""
SNIPPETS = {"DuckDB": "duckdb.sql", "polars": "polars.txt", "pandas": "pandas.txt", "R": "r.txt"}


def write_page(folder: Path, edition: Edition, connection: duckdb.DuckDBPyConnection) -> None:
    from oddsbase.release.page.findings import write_findings  # Matplotlib is slow to import

    assets, manifest = folder / ASSETS, edition.manifest
    assets.mkdir()
    covered = {
        "totals": explorers.write_totals(assets, manifest, connection),
        "games": explorers.write_games(assets, manifest, connection),
    }
    findings = write_findings(assets, manifest, connection)
    example = "tower3" if "tower3" in manifest.tables else next(iter(manifest.tables))
    first = manifest.tables[example].files[0].spec
    has_nine = example == "tower3" and first["first"] <= 9 <= first["last"]
    for path, prefix in (INDEX, "./"), (FRONT_PAGE, f"{edition.version}/"):
        base = edition.address or prefix
        snippets = {
            tool: edition.render(f"snippets/{name}", base=base, table=example, has_nine=has_nine)
            for tool, name in SNIPPETS.items()
        }
        page = edition.render(
            "page.html",
            prefix=prefix,
            base=base,
            covered=covered,
            findings=findings,
            snippets=snippets,
            example=example,
            size_of=lambda name: (folder / name).stat().st_size,
            limits=explorers,
        )
        (folder / path).write_text(page, encoding="utf-8")


def is_our_page(path: Path) -> bool:
    return path.is_file() and is_our_text(path.read_bytes())


def is_our_text(page: bytes) -> bool:
    return b'<meta name="generator" content="oddsbase' in page
