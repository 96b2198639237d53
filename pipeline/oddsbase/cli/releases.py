"""`oddsbase publish` and `oddsbase fetch`."""

from dataclasses import asdict
from typing import Annotated

from typer import Argument, Option

from oddsbase.cli.output import Output, prints_rows
from oddsbase.cli.parsing import ConfigOption, DataOption, PluginOption
from oddsbase.dataset.manifest import command_for, folder_named, read_manifest
from oddsbase.errors import InputError
from oddsbase.phrases import counted, size_text
from oddsbase.progress import ShownProgress, notice


@prints_rows
def publish(
    site: Annotated[
        str | None,
        Argument(metavar="DIR|s3://BUCKET/PATH", help="Where to write it (default: the config's)."),
    ] = None,
    data: Annotated[
        str | None,
        Option(envvar="ODDSBASE_DATA", metavar="DIR", help="The dataset's folder (default: data)."),
    ] = None,
    config: ConfigOption = None,
    plugin: PluginOption = None,
    keep: Annotated[
        int | None, Option(metavar="N", help="Delete all but the newest N versions.")
    ] = None,
    latest: Annotated[
        str | None, Option(metavar="V", help="Only point the release at this earlier version.")
    ] = None,
    force: Annotated[
        bool, Option("--force", help="Write a new version even if the data is unchanged.")
    ] = False,
    archive: Annotated[
        str | None, Option(metavar="FILE.zip", help="Also write the latest version as one file.")
    ] = None,
    no_prove: Annotated[
        bool, Option("--no-prove", help="Don't prove the error of new files. The release says so.")
    ] = False,
    *,
    output: Output,
) -> None:
    """Verify and prove the dataset, then write a release in a folder or a bucket."""
    from oddsbase.dataset.settings import load_settings
    from oddsbase.release.publish import publish_dataset, set_latest

    flags = {"data": data, "publish": site, "keep": keep, "plugin": plugin, "archive": archive}
    settings = load_settings(config, flags | {"no_prove": no_prove or None})
    if not settings.publish:
        raise InputError("Name the folder to publish in, as in `oddsbase publish site`.")
    if latest is None:
        outcome = publish_dataset(settings, ShownProgress(), force=force)
    elif force or keep:
        raise InputError("--latest only moves the pointer. Leave out --force and --keep.")
    else:
        outcome = set_latest(settings, latest, ShownProgress())
    if output.is_for_eyes:
        print(outcome.message)
    else:
        output.records([outcome._asdict()])


@prints_rows
def fetch(
    source: Annotated[
        str,
        Argument(
            metavar="URL|PATH",
            help="The release or one version of it: a web, Hugging Face or s3:// address, a folder"
            " or a zip.",
        ),
    ],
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
    *,
    output: Output,
) -> None:
    """Download a release, or part of one. Only what the folder lacks is downloaded."""
    from oddsbase.release.fetch import fetch_into

    folder = folder_named(data)
    fetched = fetch_into(folder, source, table or [], max_total, version, prune, ShownProgress())
    if output.is_for_eyes:
        tables = read_manifest(folder).tables.items()
        rows = [(name, t.rows, size_text(t.bytes), t.coverage) for name, t in tables]
        output.rows(["table_name", "rows", "size", "coverage"], rows)
    else:
        output.records([asdict(fetched)])
    if fetched.changed:
        amount = (
            f"{counted(fetched.files_downloaded, 'file')}, {size_text(fetched.bytes_downloaded)}"
        )
        notice(f"Fetched {fetched.source} ({amount}). Try `{command_for(folder, 'tables')}`.")
    else:
        notice(f"{folder} is up to date with {fetched.source}.")
