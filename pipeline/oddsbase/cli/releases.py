"""`oddsbase publish` and `oddsbase fetch`."""

from contextlib import closing
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from oddsbase.cli.output import notice, print_records, print_rows
from oddsbase.cli.parsing import DataOption, FormatOption
from oddsbase.dataset.manifest import command_for, folder_named, read_manifest
from oddsbase.dataset.sizes import counted, size_text
from oddsbase.errors import InputError


def publish(
    site: Annotated[
        str | None, Argument(metavar="DIR", help="Where to write it (default: the config's).")
    ] = None,
    data: Annotated[
        str | None,
        Option(envvar="ODDSBASE_DATA", metavar="DIR", help="The dataset's folder (default: data)."),
    ] = None,
    config: Annotated[
        Path | None,
        Option(metavar="FILE", help="Title, creator and so on (default: oddsbase.toml, if any)."),
    ] = None,
    keep: Annotated[
        int | None, Option(metavar="N", help="Delete all but the newest N versions.")
    ] = None,
    latest: Annotated[
        str | None, Option(metavar="V", help="Only point the release at this earlier version.")
    ] = None,
    force: Annotated[
        bool, Option("--force", help="Write a new version even if the data is unchanged.")
    ] = False,
    format: FormatOption = "table",
) -> None:
    """Verify the dataset, then write a release that any static web host can serve."""
    from oddsbase.dataset.build.settings import load_settings
    from oddsbase.report.release.publish import publish_dataset, set_latest

    settings = load_settings(config, {"data": data, "publish": site, "keep": keep})
    if settings.publish is None:
        raise InputError("Name the folder to publish in, as in `oddsbase publish site`.")
    if latest is None:
        outcome = publish_dataset(settings.publish, settings, notice, force=force)
    elif force or keep:
        raise InputError("--latest only moves the pointer. Leave out --force and --keep.")
    else:
        outcome = set_latest(settings.publish, latest)
    if format == "table":
        print(outcome.message)
    else:
        print_records([outcome._asdict()], format)


def fetch(
    source: Annotated[str, Argument(metavar="URL|PATH", help="The release, or one version of it.")],
    table: Annotated[
        list[str] | None, Option(metavar="T", help="Take just this table. Repeatable.")
    ] = None,
    max_total: Annotated[
        int | None, Option(metavar="N", help="Take just the files with totals up to this.")
    ] = None,
    version: Annotated[
        str | None, Option(metavar="V", help="Such as v2 (default: the latest).")
    ] = None,
    prune: Annotated[
        bool, Option("--prune", help="Delete the dataset's other tables and totals.")
    ] = False,
    data: DataOption = "data",
    format: FormatOption = "table",
) -> None:
    """Download a release, or part of one. Only what the folder lacks is downloaded."""
    from oddsbase.cli.progress import FetchProgress
    from oddsbase.dataset.transfer.fetch import fetch_into

    folder = folder_named(data)
    with closing(FetchProgress()) as watcher:
        fetched = fetch_into(folder, source, table or [], max_total, version, prune, watcher)
    if format == "table":
        tables = read_manifest(folder).tables.items()
        rows = [(name, t.rows, size_text(t.bytes), t.coverage) for name, t in tables]
        print_rows(["table_name", "rows", "size", "coverage"], rows, format)
    else:
        print_records([asdict(fetched)], format)
    if fetched.changed:
        amount = (
            f"{counted(fetched.files_downloaded, 'file')}, {size_text(fetched.bytes_downloaded)}"
        )
        notice(f"Fetched {fetched.source} ({amount}). Try `{command_for(folder, 'tables')}`.")
    else:
        notice(f"{folder} is up to date with {fetched.source}.")
